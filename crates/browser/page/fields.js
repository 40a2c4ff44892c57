// Form fields: getting one ready for typing, choosing options, and reading back what it holds.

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

/** The field being typed into. @type {{field: Element, before: string, expected: string} | null} */
let typing = null;

/**
 * Why a person could not use this field now, if they could not. A field's own decoration, such as
 * a floating label, is no cover.
 * @param {Element} field
 * @returns {{problem: string, lasting?: boolean} | null}
 */
function fieldProblem(field) {
  const fail = (/** @type {string} */ problem) => ({ problem: `${describe(field)} ${problem}` });
  if (!checkVisibility(field, { visibilityProperty: true })) return fail('is not visible');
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

/**
 * Focuses a field and selects what the text will replace.
 * @param {{ref: number, text: string, append: boolean, sensitive: boolean}} request
 */
function beginTyping({ ref, text, append, sensitive }) {
  const field = controlOf(ref, TEXT_FIELD);
  if (!(field instanceof HTMLElement) || !(matches(field, TEXT_FIELD) || field.isContentEditable)) {
    const advice = field instanceof HTMLSelectElement ? 'select_option' : 'click_or_press';
    throw new Refusal('not_actionable', `${describe(field)} takes no text.`, advice);
  }
  const host = lineage(field).find(isEditorRoot) ?? field;
  if (sensitive) concealed.add(field);
  const isHidden = isConcealed(field);
  if (isSealed(host) && (append || host !== field)) throw onlyWhole(host);
  if (sealed.has(field)) return { entry: 'sealed', isHidden: isPassword(field) };
  watchTree(treeOf(field));
  /** @type {HTMLElement} */ (host).focus();
  if (!isWithin(focusedElement() ?? document, host)) throw new Refusal('not_actionable', `${describe(field)} does not take the focus.`);
  const before = heldText(field);
  typing = { field, before, expected: append ? before + text : text };
  if (field instanceof HTMLInputElement && PICKER_FORMATS.has(field.type)) {
    field.value = text;
    if (field.value.toLowerCase() !== text.toLowerCase()) {
      field.value = before;
      throw new Refusal('invalid_argument', `${describe(field)} does not take ${quote(text)}. Give it ${PICKER_FORMATS.get(field.type)}.`);
    }
    announceChange(field);
    return { entry: 'done', isHidden };
  }
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  if (field.isContentEditable) return { entry: 'editor', isHidden };
  const isHeard = !hooks || askHooks('hearsTyping') || lineage(field).some((at) => askHooks('hearsTyping', at));
  return { entry: isHeard ? 'input' : 'unheard', isHidden };
}

/**
 * Compares what the field holds with what was typed.
 * @returns {{notice?: string, problem?: string}}
 */
function endTyping() {
  if (!typing) return {};
  const { field, before, expected } = typing;
  const held = heldText(field);
  typedValues.set(field, held);
  const plain = (/** @type {string} */ text) => squeeze(text.replace(/[\u200b\ufeff]/g, ''));
  if (plain(held) === plain(expected)) return {};
  const holds = `${describe(field)} holds ${isConcealed(field) ? 'something else than was typed' : quote(held)}`;
  const letters = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const reformatted = letters(held).includes(letters(expected)) && letters(expected) !== '' && !held.includes(before || '\0');
  // Code inputs pass the focus on, and terminals and tag inputs empty themselves as they take text.
  const handedOn = !isConnected(field) || !isWithin(focusedElement() ?? document, lineage(field).find(isEditorRoot) ?? field);
  noteMutations(observer.takeRecords());
  // A field that cannot be seen only catches keys for something else, such as a canvas.
  const consumed = (!held && mutations > 0) || !checkVisibility(field, { opacityProperty: true });
  // A code editor draws only the lines near the caret.
  const [drawn, whole] = [plain(held), plain(expected)];
  const windowed = isEditable(field) && drawn.length >= 200 && drawn.length < whole.length && whole.endsWith(drawn.slice(-200));
  if (windowed) return { notice: 'The editor draws only a part of its text, so only the end was checked.' };
  return reformatted || handedOn || consumed ? { notice: `After typing, ${holds}.` } : { problem: `the page did not take the text as typed: ${holds}.` };
}

/** @param {{ref: number}} request */
function focusElement({ ref }) {
  const element = controlOf(ref, FOCUSABLE);
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus();
  return isWithin(focusedElement() ?? document, element) ? {} : { problem: `${describe(element)} does not take the focus` };
}

/** @param {{ref: number, values: string[], index: number | null, by: string}} request */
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
  select.focus();
  for (const option of options) option.selected = chosen.includes(option);
  announceChange(select);
  if (isConnected(select) && options.some((option) => isConnected(option) && chosen.includes(option) && !option.selected)) {
    throw new Refusal('not_actionable', `the page put ${describe(select)} back to ${quote(shownValue(select) ?? '')}.`);
  }
}

/** @param {{ref: number}} request */
function fileInput({ ref }) {
  const input = /** @type {HTMLInputElement} */ (controlOf(ref, 'input[type=file]'));
  if (isDisabled(input)) throw new Refusal('not_actionable', `${describe(input)} is disabled.`);
  return { ref: refOf(input), multiple: input.multiple };
}
