// Searching the whole page, by text or by CSS selector.

const MAX_MATCHES = 10_000;
const ITEM_BYTES = 1500;
const TEXT_ATTRIBUTES = ['aria-label', 'placeholder', 'alt', 'title'];

/** @param {string} text */
const folded = (text) => squeeze(text).normalize('NFKC').toLowerCase();
/** @param {string} text */
const dense = (text) => text.replace(/\s+/g, '').normalize('NFKC').toLowerCase();

/**
 * The innermost drawn elements whose text holds `text`, in any letter case.
 * @param {string} text
 * @param {number} most
 */
function elementsWithText(text, most) {
  const [needle, denseNeedle] = [folded(text), dense(text)];
  /** @type {Element[]} */
  const found = [];
  /** @returns {boolean} */
  const search = (/** @type {Element | Document | ShadowRoot} */ at, /** @type {number} */ depth) => {
    let deeper = false;
    let ownText = '';
    for (let child = firstChild(at); child && found.length < most; child = nextSibling(child)) {
      if (child instanceof Text) ownText += textOf(child);
      if (!(child instanceof Element) || depth > MAX_DEPTH || !dense(rawText(child)).includes(denseNeedle)) continue;
      deeper = search(child, depth + 1) || deeper;
    }
    const element = at instanceof ShadowRoot ? at.host : at;
    if (!(element instanceof Element) || (deeper && !folded(ownText).includes(needle))) return deeper;
    const shown = tagOf(element) !== 'textarea' && folded(visibleText(element, 100_000)).includes(needle);
    if (shown) found.push(element);
    return shown || deeper;
  };
  for (const tree of allTrees()) if (tree === document || dense(rawText(tree)).includes(denseNeedle)) search(tree, 0);
  return found;
}

/**
 * Elements that show the text in a label, a value or an option, and not as their content.
 * @param {string} needle
 */
function elementsLabelled(needle) {
  return selectAll(`input,textarea,select,${TEXT_ATTRIBUTES.map((name) => `[${name}]`)}`).filter((element) => {
    const value = element instanceof HTMLSelectElement ? rawText(element) : shownValue(element) ?? (tagOf(element) === 'input' ? attr(element, 'value') : '');
    const texts = [isConcealed(element) ? '' : value, ...TEXT_ATTRIBUTES.map((name) => attr(element, name))];
    return texts.some((text) => text && folded(text).includes(needle)) && isVisible(element);
  });
}

/**
 * The row, list item or card around a match, or else its nearest control or block.
 * @param {Element} match
 */
function itemAround(match) {
  const path = lineage(match).take(12).filter((at) => at !== document.body && at !== document.documentElement)
    .filter((at) => at === match || rawText(at).length < 4000).toArray();
  const isRepeated = (/** @type {Element} */ at) => [nextElement(at), previousElement(at)].some((other) =>
    other && tagOf(other) === tagOf(at) && firstWithin(other, CONTROL) && attr(other, 'class')?.split(' ')[0] === attr(at, 'class')?.split(' ')[0]);
  const label = path.find((at) => at instanceof HTMLLabelElement);
  return path.find((at) => matches(at, ITEM) && squeeze(rawText(at)).length < 1000)
    ?? (label?.control && isVisible(label.control) ? label.control : null)
    ?? path.find((at) => firstWithin(at, CONTROL) && isRepeated(at) && squeeze(rawText(at)).length < 600)
    ?? path.find((at) => matches(at, CONTROL))
    ?? path.find((at) => !isInline(getComputedStyle(at)))
    ?? match;
}

/** @param {{text: string, skip: number, most: number, bytes: number}} request */
function find({ text, skip, most, bytes }) {
  const needle = folded(text);
  const all = [...new Set([...elementsWithText(text, MAX_MATCHES), ...elementsLabelled(needle).slice(0, MAX_MATCHES)])];
  const isExact = (/** @type {Element} */ match) => rawText(match).length < 4 * needle.length + 200 && folded(rawText(match)) === needle;
  /** @type {Map<Element, Element>} */
  const items = new Map();
  for (const match of [...all.filter(isExact), ...all]) {
    const item = itemAround(match);
    if (!items.has(item)) items.set(item, match);
  }
  const shown = [];
  let room = bytes;
  for (const [item, match] of items.entries().drop(skip).take(most)) {
    const plain = !lineage(match).some((at) => matches(at, `${CONTROL},label`)) && !firstWithin(match, CONTROL);
    const entries = new Outline({ bytes: ITEM_BYTES, spareBytes: 0, marked: plain ? match : null }).walk(item);
    const long = visibleText(match, 100_000);
    // A long text is cut, so show the part around the match.
    for (const entry of entries.filter(({ text: own }) => own.length > MAX_TEXT_CHARS)) {
      const at = long.toLowerCase().indexOf(needle);
      if (at > MAX_TEXT_CHARS / 2 && long.startsWith(entry.text.slice(0, 50))) entry.text = `…${long.slice(at - 150, at + 300)}`;
    }
    const { lines } = write(fit(entries, ITEM_BYTES, 0), 0);
    const block = lines.join('\n') || `- text: ${quote(long)}`;
    room -= byteLength(block) + 1;
    if (room < 0) break;
    shown.push(block);
  }
  return { total: items.size, shown, canvas: [...document.querySelectorAll('canvas')].some(isVisible) };
}

/** @param {{text: string}} request */
const showsText = ({ text }) => elementsWithText(text, 20).some((element) => !isUnseen(element));

/** @param {{selector: string, most: number}} request */
function query({ selector, most }) {
  checkSelector(selector);
  const all = selectAll(selector);
  const elements = all.slice(0, most).map((element) => ({
    ref: refOf(element),
    tag: cut(tagOf(element), 40),
    text: clip(visibleText(element, 300), 300),
    href: element instanceof HTMLAnchorElement && element.href ? clip(element.href, 500) : null,
    value: shownValue(element) === null ? null : clip(shownValue(element) ?? '', 300),
    bbox: plainBox(boxOf(element)),
    visible: isVisible(element),
  }));
  return { total: all.length, anyVisible: all.some(isVisible), elements };
}
