// Roles and states, after HTML-AAM and WAI-ARIA.

/** @param {string} text */
const words = (text) => new Set(text.split(' '));

const CONTROL_ROLES = words('button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio '
  + 'searchbox slider spinbutton switch tab textbox treeitem gridcell scrollbar');
/** Parts of a page that are worth a ref, to scope a snapshot by or to scroll. */
const SCOPE_ROLES = words('alertdialog application banner complementary contentinfo dialog form grid list main menu '
  + 'navigation region search table tabpanel tree treegrid iframe canvas video audio');
const STRUCTURE_ROLES = words('alert article blockquote cell columnheader definition feed figure group heading img '
  + 'listitem log menubar meter note progressbar radiogroup row rowheader status tablist term timer toolbar tooltip');
const CELL_ROLES = words('cell gridcell columnheader rowheader');
const RANGE_ROLES = words('meter progressbar slider spinbutton');
/** Valid roles that get no line of their own. */
const QUIET_ROLES = words('caption code deletion document emphasis generic insertion mark marquee math none paragraph '
  + 'presentation rowgroup separator strong subscript superscript time');

/** @type {Record<string, string>} */
const TAG_ROLES = Object.assign(Object.create(null), {
  article: 'article', aside: 'complementary', audio: 'audio', blockquote: 'blockquote', button: 'button',
  canvas: 'canvas', dd: 'definition', details: 'group', dialog: 'dialog', dt: 'term', fieldset: 'group',
  figure: 'figure', form: 'form', frame: 'iframe', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading',
  h5: 'heading', h6: 'heading', iframe: 'iframe', li: 'listitem', main: 'main', menu: 'list', meter: 'meter',
  nav: 'navigation', ol: 'list', optgroup: 'group', option: 'option', output: 'status', progress: 'progressbar',
  search: 'search', summary: 'button', table: 'table', textarea: 'textbox', ul: 'list', video: 'video',
});
/** @type {Record<string, string>} */
const INPUT_ROLES = Object.assign(Object.create(null), {
  button: 'button', checkbox: 'checkbox', file: 'button', image: 'button', number: 'spinbutton', radio: 'radio',
  range: 'slider', reset: 'button', search: 'searchbox', submit: 'button',
});
const FOCUSABLE = 'a[href],button,input,select,textarea,summary,[tabindex]';
const CONTROL = `a[href],button,input,select,textarea,summary,${[...CONTROL_ROLES].filter((role) => role !== 'gridcell').map((role) => `[role=${role}]`)}`;

/**
 * The role, or '' for an element that only holds other things.
 * @type {(element: Element) => string}
 */
const roleOf = memoized((element) => {
  if (FRAME_TAGS.has(tagOf(element))) return 'iframe';
  for (const word of attr(element, 'role')?.toLowerCase().split(/\s+/) ?? []) {
    const role = word === 'image' ? 'img' : word;
    if (CONTROL_ROLES.has(role) || STRUCTURE_ROLES.has(role) || (SCOPE_ROLES.has(role) && role !== 'iframe')) return role;
    if (QUIET_ROLES.has(role)) return matches(element, FOCUSABLE) ? implicitRole(element) : '';
  }
  return implicitRole(element);
});

/** @param {Element} element */
function implicitRole(element) {
  const tag = tagOf(element);
  if (element instanceof HTMLInputElement) {
    const role = INPUT_ROLES[element.type] ?? 'textbox';
    return element.list && role.endsWith('box') && role !== 'checkbox' ? 'combobox' : role;
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? 'listbox' : 'combobox';
  if (isEditorRoot(element)) return 'textbox';
  switch (tag) {
    case 'a': case 'area':
      return matches(element, ':any-link') ? 'link' : '';
    case 'img':
      return attr(element, 'alt') === '' && !hasOwnLabel(element) ? '' : 'img';
    case 'svg':
      return hasOwnLabel(element) || firstWithin(element, ':scope > title') ? 'img' : '';
    case 'section':
      return hasOwnLabel(element) ? 'region' : '';
    case 'header': case 'footer':
      if (element.closest('article,aside,main,nav,section')) return '';
      return tag === 'header' ? 'banner' : 'contentinfo';
    case 'tr': case 'td': case 'th':
      return tablePartRole(element, tag);
    default:
      return TAG_ROLES[tag] ?? '';
  }
}

/**
 * @param {Element} element
 * @param {string} tag
 */
function tablePartRole(element, tag) {
  const table = element.closest('table');
  const tableRole = table ? roleOf(table) : '';
  if (!tableRole) return '';
  if (tag === 'tr') return 'row';
  if (tag === 'td') return tableRole === 'table' ? 'cell' : 'gridcell';
  const scope = attr(element, 'scope');
  const headsRow = scope ? scope.startsWith('row') : matches(element, ':not(thead) > tr:has(> td) > th');
  return headsRow ? 'rowheader' : 'columnheader';
}

/** @param {Element} element */
const hasOwnLabel = (element) => ['aria-label', 'aria-labelledby', 'title'].some((name) => attr(element, name)?.trim());

/**
 * @param {Element} element
 * @returns {element is HTMLElement}
 */
const isEditable = (element) => element instanceof HTMLElement && element.isContentEditable === true;

/** @param {Element} element */
function isEditorRoot(element) {
  if (attr(element, 'contenteditable') === null && tagOf(element) !== 'body') return false;
  return Boolean(isEditable(element));
}

/** @param {Element} element */
const isDisabled = (element) => matches(element, ':disabled,[aria-disabled=true],[aria-disabled=true] *');

/**
 * @param {Element} element
 * @returns {boolean | 'mixed' | null} Null where the element cannot be checked.
 */
function checkedState(element) {
  if (element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type)) {
    return element.indeterminate ? 'mixed' : element.checked;
  }
  const state = attr(element, 'aria-checked');
  return state === 'mixed' ? state : (state === null ? null : state === 'true');
}

/**
 * What a control holds, as a person would see it. A password never leaves the page.
 * @param {Element} element
 * @returns {string | null}
 */
function shownValue(element) {
  const value = heldValue(element);
  return value && (isConcealed(element) ? MASK : masked(value));
}

/** @param {Element} element */
function heldValue(element) {
  if (element instanceof HTMLInputElement) {
    if (element.type === 'file') return [...element.files ?? []].map((file) => file.name).join(', ');
    if (['button', 'checkbox', 'radio'].includes(INPUT_ROLES[element.type])) return null;
    return element.value;
  }
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(', ');
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (isEditorRoot(element)) return /** @type {HTMLElement} */ (element).innerText;
  return attr(element, 'aria-valuetext') ?? attr(element, 'aria-valuenow');
}

const TELLING_INPUT_TYPES = words('password file date time datetime-local month week color');

/**
 * @param {Element} element
 * @param {string} role
 */
function statesOf(element, role) {
  const states = [];
  if (role === 'heading') {
    const level = parseInt(attr(element, 'aria-level') ?? tagOf(element).slice(1), 10);
    if (level > 0 && level < 100) states.push(`level=${level}`);
  }
  if (element instanceof HTMLInputElement && TELLING_INPUT_TYPES.has(element.type)) states.push(`type=${element.type}`);
  const checked = checkedState(element);
  if (checked) states.push(checked === true ? 'checked' : 'checked=mixed');
  const expanded = tagOf(element) === 'summary' ? String(matches(element, '[open] > *')) : attr(element, 'aria-expanded');
  if (expanded === 'true' || expanded === 'false') states.push(expanded === 'true' ? 'expanded' : 'collapsed');
  if (matches(element, '[aria-pressed=true]')) states.push('pressed');
  if (matches(element, '[aria-selected=true],option:checked')) states.push('selected');
  if (matches(element, '[aria-current]:not([aria-current=false])')) states.push('current');
  if (CELL_ROLES.has(role)) states.push(...cellStates(element));
  if (RANGE_ROLES.has(role)) states.push(...rangeOf(element));
  if (!CONTROL_ROLES.has(role)) return states;
  if (isDisabled(element)) states.push('disabled');
  if (matches(element, ':required,[aria-required=true]')) states.push('required');
  if (matches(element, 'input[readonly],textarea[readonly],[aria-readonly=true]')) states.push('readonly');
  if (matches(element, ':user-invalid,[aria-invalid=true]')) states.push('invalid');
  if (matches(element, ':user-invalid') && complaintOf(element)) states.push(`message=${quote(complaintOf(element))}`);
  return states;
}

/**
 * Why the browser refuses a field's value. It may quote a part of that, which would escape masking.
 * @param {Element} field
 */
function complaintOf(field) {
  const { validationMessage, value } = /** @type {HTMLInputElement} */ (field);
  return value && (isConcealed(field) || hiddenIn(value)) ? '' : validationMessage;
}

/** @param {Element} cell */
function cellStates(cell) {
  if (!matches(cell, '[aria-sort],[rowspan],[colspan]')) return [];
  const sort = ['ascending', 'descending', 'other'].filter((order) => attr(cell, 'aria-sort') === order);
  const spans = ['rowspan', 'colspan'].filter((name) => Number(attr(cell, name)) > 1);
  return [...sort.map((order) => `sort=${order}`), ...spans.map((name) => `${name}=${Number(attr(cell, name))}`)];
}

/** @param {Element} element */
function rangeOf(element) {
  /** @type {Record<string, string>} */
  const defaults = matches(element, 'input[type=range]') ? { min: '0', max: '100' } : matches(element, 'progress,meter') ? { max: '1' } : {};
  return ['min', 'max', 'step'].flatMap((name) => {
    const bound = parseFloat(attr(element, name) ?? attr(element, `aria-value${name}`) ?? defaults[name]);
    return Number.isFinite(bound) ? [`${name}=${bound}`] : [];
  });
}
