// What an action touches: the evidence, beside the request itself, for the kind of a write. And
// the form that a held navigation submitted, to start it again once it is approved.

const MAX_SOURCE_FIELDS = 100;
const PRESSABLE = 'a,button,input,select,textarea,summary,label,[role=button],[role=link],[role=menuitem],[contenteditable]';
const SUBMITTER = 'button:not([type=button],[type=reset]),input[type=submit],input[type=image]';
const TEXT_ENTRY = 'input:not([type=submit],[type=image],[type=button],[type=reset]),select,textarea,[contenteditable]:not([contenteditable=false])';
const MESSAGE_ENTRY = 'textarea,[contenteditable]';
// Editors of code switch the spelling check off.
const NOT_PROSE = '[role=combobox],[role=searchbox],[spellcheck=false]';
const CHOICE = 'select,[type=checkbox],[type=radio]';

/** @param {Element} element */
const labelOf = (element) => clip(nameOf(element, roleOf(element)) || visibleText(element, 100), 200);

/** @param {any} field */
const isFilled = (field) => (matches(field, '[type=checkbox],[type=radio]') ? field.checked : Boolean(field.value ?? rawText(field)?.trim()));

/** The fields that have had input. A script's framework may keep their defaults in step with them. */
const edited = new WeakSet();

/** @param {Event} event */
function noteEdit(event) {
  edited.add(event.composedPath()[0]);
}

/** @param {any} field */
function isChanged(field) {
  if (edited.has(field)) return true;
  if (matches(field, '[type=checkbox],[type=radio]')) return field.checked !== field.defaultChecked;
  return matches(field, 'input,textarea') && field.value !== field.defaultValue;
}

/** @param {{ref?: number, point?: Point, presses: boolean, clicks: boolean, types: boolean}} request */
function inputSource({ ref, point, presses, clicks, types }) {
  const hit = ref ? elementOf(ref) : point ? elementAt(point.x, point.y) : focusedElement();
  if (!hit) return {};
  if (FRAME_TAGS.has(tagOf(hit))) {
    const frame = refOf(hit);
    const { x, y, scale } = frameGeometry({ ref: frame });
    return { frame, point: point && { x: (point.x - x) / scale, y: (point.y - y) / scale } };
  }
  const around = (/** @type {string} */ selector) => lineage(hit).find((at) => at instanceof Element && matches(at, selector));
  const control = around(PRESSABLE) ?? hit;
  const isEntry = matches(control, TEXT_ENTRY);
  const owner = /** @type {any} */ (control).form;
  const form = (owner instanceof HTMLFormElement ? owner : around(`form,[role=form],${DIALOG}`));
  const submits = presses && !(isEntry && clicks);
  // Enter in a field presses its form's first button.
  const pressed = isEntry ? form && firstWithin(form, SUBMITTER) : control;
  const shown = [...(form ? Element.prototype.querySelectorAll.call(form, TEXT_ENTRY) : [])].filter((field) => attr(field, 'type') !== 'hidden');
  const all = submits ? [...(isEntry ? [control] : []), ...shown.filter(isFilled)] : [];
  const changed = all.filter((field) => isChanged(field) || field === control && types);
  // A form that is sent as it came, such as the last page of a checkout, is about all of its text.
  const sent = (changed.length ? changed : all.filter((field) => !matches(field, CHOICE))).slice(0, MAX_SOURCE_FIELDS);
  return {
    element: describe(control),
    source: {
      control: submits && pressed && pressed !== document.body ? labelOf(pressed) : '',
      fields: sent.flatMap((field) => [attr(field, 'name'), attr(field, 'autocomplete'), nameOf(field, 'textbox')].map((text) => cut(text ?? '', 100))),
      unchanged: all.filter((field) => !sent.includes(field)).slice(0, 5 * MAX_SOURCE_FIELDS).map((field) => cut(attr(field, 'name') ?? '', 100)),
      isSearch: changed.length > 0 && changed.every((field) => matches(field, '[type=search],[role=searchbox]')),
      hasMessage: sent.some((field) => matches(field, MESSAGE_ENTRY) && !matches(field, NOT_PROSE) && isVisible(field)),
    },
  };
}

/** @type {FormData | null} */
let submitted = null;

/** @type {any} */ (window).navigation?.addEventListener('navigate', (/** @type {any} */ event) => {
  submitted = event.formData ?? submitted;
});

/**
 * Submits the last form's entries from a form of our own, in a closed root, so that the page's
 * handlers do not run twice. The guard sees to it that only what was approved leaves.
 * @param {{url: string, type: string}} request
 */
function submitAgain({ url, type }) {
  const host = document.createElement('span');
  const form = Object.assign(document.createElement('form'), { action: url, method: 'post', target: '_self', enctype: type.split(';')[0], hidden: true });
  const entries = [...submitted ?? []];
  form.addEventListener('formdata', ({ formData }) => entries.forEach(([name, value]) => formData.append(name, value)));
  host.attachShadow({ mode: 'closed' }).append(form);
  document.documentElement.append(host);
  form.submit();
  setTimeout(() => host.remove(), 1000);
}
