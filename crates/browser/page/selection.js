// Selecting text by its words, and reading the selection. Both see only what may be shown, so that
// neither tells a part of a secret.

const MAX_SELECTION_CHARS = 200_000;

/**
 * With its hidden parts as dots, each character in its place.
 * @param {string} text
 * @param {Span[]} spans
 */
const dotted = (text, spans) => spans.reduce((shown, [from, to]) => {
  const [start, end] = [Math.max(from, 0), Math.min(to, text.length)];
  return shown.slice(0, start) + asDots(end - start) + shown.slice(end);
}, text);

/** @param {Text} node */
function dottedText(node) {
  textOf(node);
  return dotted(node.data, spansByNode.get(node) ?? []);
}

/** @param {HTMLInputElement | HTMLTextAreaElement} field */
const dottedValue = (field) => dotted(field.value, isConcealed(field) ? [[0, Infinity]] : hiddenIn(field.value)?.ranges ?? []);

/**
 * The drawn text nodes under an element, with a line break for each block between them.
 * @param {Element} root
 * @returns {Generator<Text | null>}
 */
function* drawnTexts(root, depth = 0) {
  const style = getComputedStyle(root);
  if (depth > MAX_DEPTH || !isRendered(root, style) || matches(root, 'textarea')) return;
  const breaks = !isInline(style) || tagOf(root) === 'br';
  if (breaks) yield null;
  for (const child of childrenOf(root)) {
    if (child instanceof Element) yield* drawnTexts(child, depth + 1);
    else if (child instanceof Text && style.visibility === 'visible') yield child;
  }
  if (breaks) yield null;
}

function selectedText() {
  const [field, selection] = [focusedElement(), getSelection()];
  if (isTextBox(field)) {
    const { selectionStart: start, selectionEnd: end } = field;
    return start === end ? '' : isConcealed(field) ? MASK : dottedValue(field).slice(start ?? 0, end ?? 0);
  }
  if (selection?.type !== 'Range') return '';
  const range = selection.getRangeAt(0);
  const root = lineage(range.commonAncestorContainer).next().value;
  let text = '';
  for (const node of root ? drawnTexts(root) : []) {
    if (text.length > MAX_SELECTION_CHARS) break;
    if (!node) text += '\n';
    else if (range.intersectsNode(node)) {
      text += dottedText(node).slice(node === range.startContainer ? range.startOffset : 0, node === range.endContainer ? range.endOffset : undefined);
    }
  }
  return text.replace(/\s*\n\s*/g, '\n').trim().toWellFormed();
}

/**
 * From the start of `text` to the end of it, or of the next `through`.
 * @param {string} within
 * @param {{text: string | null, through: string | null, occurrence: number | null}} request
 * @returns {Span | null}
 */
function spanOfWords(within, { text, through, occurrence }) {
  if (text === null) return [within.search(/\S|$/), within.trimEnd().length];
  const pattern = (/** @type {string} */ sought) => new RegExp(squeeze(sought).replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replaceAll(' ', '\\s+'), 'g');
  const all = within.matchAll(pattern(text)).take(MAX_MATCHES).toArray();
  if (all.length > 1 && occurrence === null) {
    throw new Refusal('invalid_argument', `${quote(text, 80)} stands there ${all.length} times. Give target, more of the words, or occurrence.`);
  }
  const first = all[(occurrence ?? 1) - 1];
  const last = first && through !== null ? Object.assign(pattern(through), { lastIndex: first.index + first[0].length }).exec(within) : first;
  return last ? [first.index, last.index + last[0].length] : null;
}

/**
 * Says whether it found the words.
 * @param {{ref: number | null, text: string | null, through: string | null, occurrence: number | null}} request
 */
function selectText(request) {
  const root = request.ref === null ? pageRoot() : controlOf(request.ref, 'textarea');
  if (isTextBox(root)) {
    if (isConcealed(root)) throw new Refusal('blocked_by_policy', `${describe(root)} holds hidden text, which cannot be selected.`);
    const span = spanOfWords(dottedValue(root), request);
    if (!span) return false;
    (actedOn = root).focus();
    if (root.selectionStart !== null) root.setSelectionRange(...span);
    else if (request.text === null) root.select();
    else throw new Refusal('not_actionable', `${describe(root)} can be selected only as a whole. Leave out text.`);
    return true;
  }
  const nodes = drawnTexts(root).take(MAX_REFS).toArray();
  const span = spanOfWords(nodes.map((node) => (node ? dottedText(node) : '\n')).join(''), request);
  if (!span || span[0] >= span[1]) return false;
  const [range, [start, end]] = [new Range(), span];
  let offset = 0;
  for (const node of nodes) {
    const next = offset + (node?.length ?? 1);
    if (node && offset <= start && start < next) range.setStart(node, start - offset);
    if (node && offset < end && end <= next) range.setEnd(node, end - offset);
    offset = next;
  }
  const editor = lineage(range.startContainer).find(isEditorRoot);
  const focused = focusedElement();
  if (editor instanceof HTMLElement) (actedOn = editor).focus();
  else if (isTextBox(focused)) focused.blur();
  getSelection()?.setBaseAndExtent(range.startContainer, range.startOffset, range.endContainer, range.endOffset);
  scrollToShow(/** @type {Element} */ (parentOf(range.startContainer)), { block: 'nearest', behavior: 'instant' });
  return true;
}
