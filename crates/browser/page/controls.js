// What a page's controls are called, and what they showed before they were changed. An approver
// reads a request's fields by these.

const MAX_CONTROLS = 200;
const MAX_CONTROL_TEXT = 300;
const TICKABLE = '[type=checkbox],[type=radio]';

/** @type {WeakMap<Element, string>} A script's framework may keep a field's default in step with it. */
const firstShown = new WeakMap();

/** @param {HTMLOptionElement[]} options */
const optionTexts = (options) => options.map(({ label }) => label).join(', ');

/** @param {any} field */
function shownBy(field) {
  if (field instanceof HTMLSelectElement) return optionTexts([...field.selectedOptions]);
  if (matches(field, TICKABLE)) return field.checked ? 'ticked' : 'not ticked';
  return String(field.value ?? rawText(field) ?? '');
}

/** @param {any} field */
function shownByDefault(field) {
  if (field instanceof HTMLSelectElement) {
    const chosen = [...field.options].filter(({ defaultSelected }) => defaultSelected);
    return optionTexts(chosen.length || field.multiple ? chosen : [...field.options].slice(0, 1));
  }
  if (matches(field, TICKABLE)) return field.defaultChecked ? 'ticked' : 'not ticked';
  return field.defaultValue ?? '';
}

/** @param {Event} event */
function noteFirstShown(event) {
  const field = event.composedPath()[0];
  if (!(field instanceof Element) || firstShown.has(field) || edited.has(field) || !matches(field, TEXT_ENTRY)) return;
  firstShown.set(field, shownBy(field));
}

/** @param {any} field */
function controlFacts(field) {
  const text = (/** @type {string} */ whole) => cut(whole, MAX_CONTROL_TEXT).toWellFormed();
  const named = { name: text(attr(field, 'name') ?? attr(field, 'id') ?? ''), label: text(nameOf(field, roleOf(field))) };
  if (isConcealed(field) || matches(field, '[type=file]')) return { ...named, value: '', was: edited.has(field) ? '' : null };
  const was = firstShown.get(field) ?? shownByDefault(field);
  const isChanged = (edited.has(field) || firstShown.has(field)) && was !== shownBy(field);
  const value = matches(field, TICKABLE) && !field.checked ? null : text(String(field.value ?? shownBy(field)));
  if (!matches(field, '[type=radio]')) return { ...named, value, choice: field instanceof HTMLSelectElement ? text(shownBy(field)) : null, was: isChanged ? text(was) : null };
  const first = /** @type {any[]} */ (selectAll('[type=radio]')).find((it) => it.name === field.name && it.form === field.form && it.defaultChecked);
  const legend = lineage(field).find((at) => at instanceof Element && matches(at, 'fieldset,[role=radiogroup]'));
  const before = first && first !== field ? nameOf(first, 'radio') : '';
  return { name: named.name, label: text(legend ? nameOf(legend, roleOf(legend)) : ''), value, choice: named.label, was: isChanged ? text(before) : null };
}

/** Those that have had input come first. */
function formControls() {
  const all = selectAll(TEXT_ENTRY).filter((field) => !matches(field, '[type=hidden],[type=radio]:not(:checked)'));
  return [...all.filter((field) => edited.has(field)), ...all.filter((field) => !edited.has(field))].slice(0, MAX_CONTROLS).map(controlFacts);
}
