// Form fields: finding one, whether it can be used, and choosing options.

/** Inputs whose parts take keys in an order that depends on the locale, or take none. */
const PICKER_FORMATS = new Map([
  ['date', '2026-12-31'], ['time', '23:59'], ['datetime-local', '2026-12-31T23:59'], ['month', '2026-12'],
  ['week', '2026-W52'], ['color', '#ff8800'], ['range', 'a number within its range and step'],
]);
const TEXT_FIELD = 'textarea,input:not([type=hidden],[type=checkbox],[type=radio],[type=file],[type=button],[type=submit],'
  + '[type=reset],[type=image]),[contenteditable]:not([contenteditable=false])';

/**
 * The control that a label or a wrapper stands for.
 * @param {number} ref
 * @param {string} selector
 */
function controlOf(ref, selector) {
  const element = elementOf(ref);
  if (element instanceof HTMLLabelElement && element.control) return element.control;
  if (matches(element, selector) || isEditable(element)) return element;
  const inner = Element.prototype.querySelectorAll.call(element, selector);
  const inRoot = rootOf(element)?.querySelectorAll(selector) ?? [];
  const all = [...inner, ...inRoot];
  return all.length === 1 ? all[0] : element;
}

/** @param {{ref: number}} request */
function fieldKind({ ref }) {
  const field = controlOf(ref, 'input,select,textarea');
  if (field instanceof HTMLSelectElement) return { kind: 'select', checked: false };
  if (field instanceof HTMLInputElement && field.type === 'file') return { kind: 'file', checked: false };
  const checked = checkedState(field);
  return { kind: checked === null ? 'text' : 'check', checked: checked === true };
}

/**
 * Whether a box is checked, even if checking it changed its row.
 * @param {{ref: number}} request
 */
function isChecked({ ref }) {
  const element = /** @type {Element} */ (nodeOf(ref));
  const field = element instanceof HTMLLabelElement ? element.control : firstWithin(element, 'input') ?? element;
  return checkedState(checkedState(element) === null ? field ?? element : element) === true;
}

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}

/** @param {Element} field */
const heldText = (field) => (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement
  ? field.value : /** @type {HTMLElement} */ (field).innerText);

/**
 * Why a person could not use this field now, if they could not. A field's own decoration, such as
 * a floating label, is no cover.
 * @param {Element} field
 * @returns {{problem: string, lasting?: boolean} | null}
 */
function fieldProblem(field) {
  const fail = (/** @type {string} */ problem) => ({ problem: `${describe(field)} ${problem}` });
  if (!checkVisibility(field, { visibilityProperty: true })) {
    const widget = field instanceof HTMLSelectElement && widgetOver(field);
    return widget ? { ...fail(`is hidden, and drawn as ${mention(widget)}. Click that, and then the option`), lasting: true } : fail('is not visible');
  }
  if (isDisabled(field)) return fail('is disabled');
  if (matches(field, 'input[readonly],textarea[readonly],[aria-readonly=true]')) return fail('is read-only');
  if ('point' in pointOn(field, field)) return null;
  scrollToShow(field, { block: 'center', inline: 'nearest', behavior: 'instant' });
  const box = boxOf(field);
  const hit = elementAt(box.left + box.width / 2, box.top + box.height / 2);
  const overlay = hit && lineage(hit).find((at) => getComputedStyle(at).position === 'fixed' && !isWithin(field, at));
  const found = overlay && pointOn(field, field);
  return found && 'problem' in found ? { ...found, ...fail(found.problem) } : null;
}

/** @param {{ref: number}} request */
const fieldReady = ({ ref }) => fieldProblem(controlOf(ref, `${TEXT_FIELD},select`)) ?? {};

/** @param {{ref: number}} request */
function focusElement({ ref }) {
  const element = controlOf(ref, FOCUSABLE);
  actedOn = element;
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus();
  return isWithin(focusedElement() ?? document, element) ? {} : { problem: `${describe(element)} does not take the focus` };
}

/**
 * What the page draws in place of a select that it has hidden.
 * @param {HTMLSelectElement} select
 */
function widgetOver(select) {
  const { width, height } = boxOf(select);
  if (checkVisibility(select, { visibilityProperty: true, opacityProperty: true }) && width > 2 && height > 2 && 'point' in pointOn(select, select)) return null;
  return [nextElement(select), previousElement(select)].find((other) => other && !matches(other, 'label,input,select') && isVisible(other) && visibleText(other, 1)) ?? null;
}

/**
 * Says so if that widget does not show what has been chosen.
 * @param {{ref: number}} request
 */
async function checkWidget({ ref }) {
  const select = actedOn;
  await nextFrame();
  const widget = select instanceof HTMLSelectElement && isConnected(select) && widgetOver(select);
  if (!widget || [...select.selectedOptions].every(({ label }) => folded(visibleText(widget, 5000)).includes(folded(masked(label))))
    && [...select.options].some(({ label }) => !folded(visibleText(widget, 5000)).includes(folded(masked(label))))) return null;
  return `e${ref} is set, but the page draws it as ${mention(widget)}, which may not have followed. Click that, and then the option.`;
}

/**
 * Says whether a widget is drawn in the select's place.
 * @param {{ref: number, values: string[], index: number | null, by: string}} request
 */
function chooseOptions({ ref, values, index, by }) {
  const select = controlOf(ref, 'select');
  if (!(select instanceof HTMLSelectElement)) {
    throw new Refusal('not_actionable', `${describe(select)} is not a select. Click it, and then click the option.`);
  }
  const options = [...select.options];
  const lookUp = (/** @type {string} */ wanted) => (by !== 'label' && options.find(({ value }) => value === wanted))
    || (by !== 'value' && (options.find(({ label }) => squeeze(label) === squeeze(wanted)) ?? options.find(({ label }) => folded(label) === folded(wanted))));
  const chosen = index === null ? values.map(lookUp) : [options[index]];
  const missing = chosen.findIndex((option) => !option);
  if (missing >= 0) {
    const labels = options.slice(0, 20).map(({ label }) => quote(label, 40)).join(', ');
    const wanted = index === null ? quote(values[missing]) : `at index ${index}`;
    throw new Refusal('not_found', `${describe(select)} has no option ${wanted}. Its ${options.length} options begin: ${labels}.`);
  }
  if (chosen.length > 1 && !select.multiple) throw new Refusal('invalid_argument', `${describe(select)} takes one value, and ${chosen.length} were given.`);
  const disabled = options.find((option) => chosen.includes(option) && matches(option, ':disabled'));
  if (disabled) throw new Refusal('not_actionable', `${describe(disabled)} is disabled.`);
  (actedOn = select).focus();
  for (const option of options) option.selected = chosen.includes(option);
  announceChange(select);
  if (isConnected(select) && options.some((option) => isConnected(option) && chosen.includes(option) && !option.selected)) {
    throw new Refusal('not_actionable', `the page put ${describe(select)} back to ${quote(shownValue(select) ?? '')}.`);
  }
  return isConnected(select) && widgetOver(select) !== null;
}

/**
 * As a snapshot shows it, so that waiting tells nothing about what is hidden.
 * @param {{ref: number}} request
 */
function controlValue({ ref }) {
  const element = /** @type {Element} */ (nodeOf(ref));
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  return clip(squeeze(shownValue(control) ?? String(checkedState(control) ?? visibleText(control, 5000))), 5000);
}

/** @param {{ref: number}} request */
function fileInput({ ref }) {
  const input = /** @type {HTMLInputElement} */ (controlOf(ref, 'input[type=file]'));
  if (isDisabled(input)) throw new Refusal('not_actionable', `${describe(input)} is disabled.`);
  return { ref: refOf(input), multiple: input.multiple };
}
