// Fields that are masked whatever they hold, and those among them that change only as a whole.

const MASK = '••••••••';
const CODE_NAME = /(^|[^a-z])(t?otp|2fa|mfa|one.?time.?(code|password))($|[^a-z])/i;

/** Every field that was seen as a password field, so that "show password" shows nothing. */
const passwordFields = new WeakSet();
let hasShownPassword = false;
const concealed = new WeakSet();
/** These were given a secret. What is left of one after an edit would no longer be recognised. */
const sealed = new WeakSet();

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
const isTextBox = (element) => element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && matches(element, TEXT_FIELD));

/** @param {Element} element */
function isPassword(element) {
  if (!(element instanceof HTMLInputElement)) return false;
  if (element.type === 'password' || /(current|new)-password/.test(element.autocomplete)) passwordFields.add(element);
  hasShownPassword ||= element.type !== 'password' && passwordFields.has(element);
  return passwordFields.has(element);
}

/** @param {Element} field */
const isForSecrets = (field) => isPassword(field) || (field instanceof HTMLInputElement
  && (field.autocomplete.includes('one-time-code') || CODE_NAME.test(`${field.name} ${field.id}`)));

/**
 * Also true of a field or an editor that the page has put a secret into.
 * @param {Element} element
 */
function isSealed(element) {
  if (!redactionEpoch) return false;
  if (!isTextBox(element)) return isEditorRoot(element) && Boolean(hiddenIn(heldText(element))?.secret);
  if (hiddenIn(element.value)?.secret) sealed.add(element);
  return sealed.has(element);
}

/** @param {Element} element */
const isConcealed = (element) => isPassword(element) || (isTextBox(element) && (concealed.has(element) || isSealed(element)));

/** The password fields that hold text, by which an approver's copy of a request is masked. */
function filledPasswords() {
  const controls = /** @type {HTMLInputElement[]} */ (selectAll('input,textarea,select'));
  const others = new Set(controls.filter((control) => !isPassword(control)).map(({ value }) => value));
  return controls.filter((control) => isPassword(control) && control.value).slice(0, 20)
    .map(({ name, id, value }) => ({ names: [name, id].filter(Boolean), value: value.toWellFormed(), isAnonymous: !name && !others.has(value) }));
}

const hasPasswordField = () => selectAll('input').some(isPassword);

/** @param {Element} field */
const onlyWhole = (field) => new Refusal('blocked_by_policy',
  `${describe(field)} holds a secret, so it cannot be edited in part.`, 'replace_text');

/**
 * Where a secret would go. This world's `origin` is Chromium's own, and no page can redefine it.
 * @param {{ref: number}} request
 */
function destination({ ref }) {
  // Where scripts are forbidden, so are the listeners that guard a sealed field.
  const field = controlOf(ref, TEXT_FIELD);
  return { origin: hooks ? origin : 'null', isForSecrets: isForSecrets(field), digitBoxes: digitBoxesFrom(field).length };
}

/** @param {Element} field */
const digitBoxesFrom = (field) => boxesFrom(field).filter((box) => box.maxLength === 1);

/**
 * Puts a code into one box for each digit. Says whether they took it.
 * @param {{ref: number, text: string}} request
 */
async function fillBoxes({ ref, text }) {
  const boxes = digitBoxesFrom(controlOf(ref, TEXT_FIELD));
  if (boxes.length !== text.length) throw new Refusal('not_actionable', `the code has ${text.length} digits, and there are ${boxes.length} boxes from this one on. Give the first.`);
  actedOn = boxes[0];
  for (const [at, box] of boxes.entries()) {
    box.focus();
    box.select();
    if (focusedElement() !== box) return false;
    sealed.delete(box);
    concealed.add(box);
    Document.prototype.execCommand.call(document, 'insertText', false, text[at]);
    sealed.add(box);
    typedValues.set(box, box.value);
    await nextFrame();
  }
  return boxes.every(({ value }, at) => value === text[at]) || boxes.every(({ value }) => !value);
}

/**
 * Checks the field and inserts the text in one task, so that the page cannot come in between.
 * Says whether the field took it.
 * @param {{ref: number, text: string, onlyForSecrets: boolean}} request
 */
function replaceWhole({ ref, text, onlyForSecrets }) {
  const field = controlOf(ref, TEXT_FIELD);
  const refusal = (/** @type {string} */ problem) => new Refusal('not_actionable', `${describe(field)} ${problem}. Nothing was typed.`);
  if (!isTextBox(field) || PICKER_FORMATS.has(field.type)) throw refusal('is not a text input or a text area');
  watchTree(treeOf(field));
  (actedOn = field).focus();
  field.select();
  if (focusedElement() !== field || (onlyForSecrets && !isForSecrets(field))) throw refusal('changed or lost the focus');
  if (field.maxLength >= 0 && text.length > field.maxLength) throw refusal('is too short for the whole text');
  if (field instanceof HTMLInputElement && /[\r\n]/.test(text)) throw refusal('takes only one line');
  if (field.type === 'number' && !/^\d*$/.test(text)) throw refusal('takes only digits');
  // Chromium's complaint about an address would quote it, in a bubble that no cover reaches.
  const probe = Object.assign(document.createElement('input'), { type: 'email', value: text });
  if (field.type === 'email' && probe.validity.typeMismatch) throw refusal('takes only an email address');
  sealed.add(field);
  // Once more, since document.open drops listeners.
  addEventListener('beforeinput', guardEdit, true);
  Document.prototype.execCommand.call(document, text ? 'insertText' : 'delete', false, text);
  typedValues.set(field, field.value);
  // A code's field may add a space, or send the code and empty itself.
  const letters = (/** @type {string} */ held) => held.replace(/[\s-]/g, '');
  return letters(field.value) === letters(text) || !field.value;
}

/** @param {Element} field */
const isAllSelected = (field) => isTextBox(field) && field.selectionStart === 0 && field.selectionEnd === field.value.length;

/** @param {{purpose: 'move' | 'enter' | 'erase' | 'edit'}} request */
function checkKey({ purpose }) {
  const field = focusedElement();
  if (!field || !isSealed(field) || purpose === 'move' || !heldText(field)) return;
  if (purpose === 'erase' && isAllSelected(field)) return;
  if (purpose !== 'enter' || !isTextBox(field)) throw onlyWhole(field);
  if (field instanceof HTMLTextAreaElement) field.setSelectionRange(field.value.length, field.value.length);
}

/**
 * For input that reaches a sealed field all the same, because the page has moved the focus.
 * @param {InputEvent} event
 */
function guardEdit(event) {
  const field = focusedElement();
  if (!isTextBox(field) || !sealed.has(field) || !field.value) return;
  const leavesWhole = event.inputType === 'insertLineBreak' && (field instanceof HTMLInputElement || field.selectionStart === field.value.length);
  if (leavesWhole || (event.inputType.startsWith('deleteContent') && isAllSelected(field))) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

function dropSelection() {
  const field = focusedElement();
  if (isTextBox(field) && field.selectionStart !== null) field.setSelectionRange(0, 0);
  getSelection()?.removeAllRanges();
}
