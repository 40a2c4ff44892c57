// Getting a field ready for typing, and reading back what it and its neighbours then hold.

/** How long a full box is given to pass the focus on. */
const BOX_PATIENCE = 500;

/**
 * `taken` has each field that got a key, with the last text that it held.
 * @type {{field: Element, before: string, expected: string, taken: Map<Element, string>} | null}
 */
let typing = null;

/** @param {Element} field */
const takesText = (field) => matches(field, TEXT_FIELD) || isEditable(field) || Boolean(/** @type {any} */ (field).editContext);

/**
 * Whether it only catches the keys for something that draws its own text.
 * @param {Element} field
 */
const catchesKeys = (field) => field instanceof HTMLTextAreaElement && (boxOf(field).width < 20 || boxOf(field).height < 4 || isUnseen(field));

/**
 * Not a terminal's, where selecting all is a command and a paste cannot be taken back.
 * @param {Element} field
 */
const isEditorsInput = (field) => Boolean(/** @type {any} */ (field).editContext) || (catchesKeys(field) && attr(field, 'aria-multiline') !== 'false'
  && lineage(field).drop(1).take(3).some((at) => /editor|codemirror/i.test(attr(at, 'class') ?? '')));

/**
 * The lines that an editor draws around its input.
 * @param {Element} field
 */
const drawnAround = (field) => /** @type {HTMLElement | null} */ (parentOf(field))?.innerText ?? '';

function noteTyping() {
  const field = focusedElement();
  if (!typing || !field || !takesText(field)) return;
  typing.taken.set(field, '');
  readTaken();
}

/** A form may empty its boxes once it has sent them. */
function readTaken() {
  for (const [field, text] of typing?.taken ?? []) typing?.taken.set(field, (isTextBox(field) && field.value) || text);
}

/**
 * Focuses a field and selects what the text will replace.
 * @param {{ref: number, text: string, append: boolean, sensitive: boolean}} request
 */
function beginTyping({ ref, text, append, sensitive }) {
  const field = controlOf(ref, TEXT_FIELD);
  if (!(field instanceof HTMLElement) || !takesText(field)) {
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
  if (isDisabled(field) || matches(field, '[readonly]')) throw new Refusal('not_actionable', `${describe(field)} was locked as it got the focus. Nothing was typed.`);
  const before = heldText(field);
  actedOn = field;
  typing = { field, before, expected: append ? before + text : text, taken: new Map() };
  for (const type of ['keydown', 'input']) addEventListener(type, noteTyping, true);
  if (isEditorsInput(field)) return { entry: 'drawn', isHidden };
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
  if (isTextBox(field) && field.maxLength > 0 && field.maxLength < text.length && boxesFrom(field).length > 1) return { entry: 'boxes', isHidden };
  const isHeard = !hooks || askHooks('hearsTyping') || lineage(field).some((at) => askHooks('hearsTyping', at));
  return { entry: isHeard ? 'input' : 'unheard', isHidden };
}

/**
 * A short field and those after it, as for a code or a card number.
 * @param {Element} field
 */
function boxesFrom(field) {
  const isBox = (/** @type {Element} */ other) => other instanceof HTMLInputElement && isTextBox(other) && other.maxLength > 0 && other.maxLength <= 6;
  for (const around of lineage(field).drop(1).take(isBox(field) ? 3 : 0)) {
    const boxes = [...Element.prototype.querySelectorAll.call(around, 'input')].filter(isBox).filter(isVisible);
    if (boxes.length > 1) return /** @type {HTMLInputElement[]} */ (boxes.slice(boxes.indexOf(field)));
  }
  return [];
}

/** Waits until the focus is in a box with room, and moves it there if the page does not. */
async function awaitRoom() {
  const isFull = (/** @type {Element | null} */ box) => isTextBox(box) && box.maxLength > 0 && box.value.length >= box.maxLength && box.selectionStart === box.selectionEnd;
  const last = [...typing?.taken.keys() ?? []].at(-1);
  readTaken();
  if (!last || !isFull(last)) return;
  for (const end = Date.now() + BOX_PATIENCE; focusedElement() === last && Date.now() < end;) {
    await nextFrame();
    if (!askHooks('timers') && focusedElement() === last) break;
  }
  if (focusedElement() === last) boxesFrom(last)[1]?.focus();
  const next = focusedElement();
  if (next !== last && isTextBox(next) && boxesFrom(last).includes(/** @type {HTMLInputElement} */ (next))) next.select();
}

/**
 * Offers the text as a paste, which no editor indents. Says whether the page took it.
 * @param {{text: string}} request
 */
async function pasteText({ text }) {
  const field = typing?.field;
  if (!field || (catchesKeys(field) && !isEditorsInput(field))) return false;
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const drawn = () => heldText(field) + drawnAround(field);
  const before = drawn();
  const isIgnored = field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  for (let frames = isIgnored ? 0 : 5; frames > 0 && drawn() === before; frames--) await nextFrame();
  return drawn() !== before;
}

/**
 * The first typed line that is drawn with other white space before it.
 * @param {string} drawn
 * @param {string} typed
 */
function reindented(drawn, typed) {
  const linesOf = (/** @type {string} */ text) => text.replace(/[\u200b\ufeff]/g, '').replaceAll('\u00a0', ' ').split('\n').map((line) => line.trimEnd());
  const lines = linesOf(drawn);
  const [whole, bare] = [new Set(lines), new Set(lines.map((line) => line.trim()))];
  return typed.includes('\n') ? linesOf(typed).findIndex((line) => line && !line.includes('\t') && !whole.has(line) && bare.has(line.trim())) : -1;
}

/**
 * Compares what the field holds with what was typed.
 * @returns {Promise<{notice?: string, problem?: string}>}
 */
async function endTyping() {
  if (!typing) return {};
  const { field, before, expected, taken } = typing;
  const isDrawn = isEditorsInput(field);
  if (isDrawn) await nextFrame();
  const held = isDrawn ? drawnAround(field) : heldText(field);
  readTaken();
  for (const other of [field, ...taken.keys()]) typedValues.set(other, heldText(other));
  const refused = (/** @type {string} */ what) => ({ problem: `the page did not take the text as typed: ${what}.` });
  const line = field instanceof HTMLInputElement ? -1 : reindented(held, expected);
  if (line >= 0) return refused(`${describe(field)} has changed the indentation of line ${line + 1}`);
  const plain = (/** @type {string} */ text) => squeeze(text.replace(/[\u200b\ufeff]/g, ''));
  if (plain(held) === plain(expected)) return {};
  // Its lines come in any order, with their numbers among them.
  if (isDrawn && expected.trim() && expected.split('\n').every((own) => plain(held).includes(plain(own)))) return {};
  const holds = `${describe(field)} holds ${isConcealed(field) ? 'something else than was typed' : quote(held)}`;
  const letters = (/** @type {string} */ text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const inBoxes = [...taken.values()].join('');
  if (taken.size > 1 && letters(inBoxes) === letters(expected)) return {};
  if (taken.size > 1) return refused(`it went into ${taken.size} fields, which hold ${inBoxes.length} of its ${expected.length} characters`);
  const reformatted = letters(held).includes(letters(expected)) && letters(expected) !== '' && !held.includes(before || '\0');
  const keptFocus = isWithin(focusedElement() ?? document, lineage(field).find(isEditorRoot) ?? field) && !isDisabled(field);
  // A form may send its field, and empty or replace it, at the last character.
  const sent = !keptFocus && letters(inBoxes) === letters(expected);
  noteMutations(observer.takeRecords());
  // Terminals and tag inputs empty themselves as they take text, and an unseen field only catches keys.
  const consumed = keptFocus && ((!held && mutations > 0) || isDrawn || isUnseen(field));
  // A code editor draws only the lines near the caret.
  const [drawn, whole] = [plain(held), plain(expected)];
  const windowed = isEditable(field) && drawn.length >= 200 && drawn.length < whole.length && whole.endsWith(drawn.slice(-200));
  if (windowed) return { notice: 'The editor draws only a part of its text, so only the end was checked.' };
  return reformatted || sent || consumed ? { notice: `After typing, ${holds}.` } : refused(holds);
}

/** Leaves the last field, as a person would, and comes back so that Enter still sends its form. */
function commitField() {
  const field = focusedElement();
  if (!(field instanceof HTMLElement) || !takesText(field)) return;
  field.blur();
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
}
