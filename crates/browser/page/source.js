// What an action touches: the evidence, beside the request itself, for the kind of a write. And
// the form that a held navigation submitted, to start it again once it is approved.

const MAX_SOURCE_FIELDS = 100;
const PRESSABLE = 'a,button,input,select,textarea,summary,label,[role=button],[role=link],[role=menuitem],[contenteditable]';
const SUBMITTER = 'button:not([type=button],[type=reset]),input[type=submit],input[type=image]';
const TEXT_ENTRY = 'input:not([type=submit],[type=image],[type=button],[type=reset]),select,textarea,[contenteditable]:not([contenteditable=false])';
const MESSAGE_ENTRY = 'textarea,[contenteditable]';

/** @param {Element} element */
const labelOf = (element) => clip(nameOf(element, roleOf(element)) || visibleText(element, 100), 200);

/** @param {any} field */
const isFilled = (field) => (matches(field, '[type=checkbox],[type=radio]') ? field.checked : Boolean(field.value ?? rawText(field)?.trim()));

/** @param {{ref?: number, point?: Point, presses: boolean, clicks: boolean}} request */
function inputSource({ ref, point, presses, clicks }) {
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
  const filled = [...(form ? Element.prototype.querySelectorAll.call(form, TEXT_ENTRY) : [])].filter(isFilled);
  const sent = submits ? [...(isEntry ? [control] : []), ...filled].slice(0, MAX_SOURCE_FIELDS) : [];
  return {
    element: describe(control),
    source: {
      control: submits && pressed && pressed !== document.body ? labelOf(pressed) : '',
      fields: sent.filter((field) => attr(field, 'type') !== 'hidden').flatMap((field) =>
        [attr(field, 'name'), attr(field, 'autocomplete'), nameOf(field, 'textbox')].map((text) => cut(text ?? '', 100))),
      hasMessage: sent.some((field) => matches(field, MESSAGE_ENTRY) && !matches(field, '[role=combobox],[role=searchbox]') && isVisible(field)),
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
