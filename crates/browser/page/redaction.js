// Hiding secrets in page text, before anything searches or clips it.
//
// No document is told a secret. Each text that a call touches goes to the supervisor with the
// answer. If one holds something to hide, that answer is dropped, and the call is made again with a
// word on what that text hides.

/**
 * @typedef {[start: number, end: number]} Span
 * @typedef {{text: string, ranges: Span[], secret: boolean}} RedactedText `secret`: one of the policy's.
 * @typedef {(length: number) => string} Filler
 */

const MAX_REDACTIONS = 50_000;
/** Text goes on through these, and so can a secret. */
const PHRASING_TAGS = new Set('a abbr b bdi bdo cite code data del dfn em font i ins kbd label mark q s samp small span strong sub sup time tspan u var wbr'.split(' '));

/** Empty while there is nothing to hide. */
let redactionEpoch = '';
/** @type {Map<string, RedactedText>} */
const redactedTexts = new Map();
/** @type {Set<string>} */
const touched = new Set();
/** What is hidden of each text node. @type {Map<Node, Span[]>} */
const spansByNode = new Map();
/** @type {Map<Node, string>} */
const textByNode = new Map();

/** @param {{epoch: unknown[], texts: RedactedText[]} | null} redaction */
function resumeRedaction(redaction) {
  const epoch = redaction?.epoch.join() ?? '';
  if (epoch !== redactionEpoch || redactedTexts.size > MAX_REDACTIONS) redactedTexts.clear();
  redactionEpoch = epoch;
  for (const redacted of redaction?.texts ?? []) redactedTexts.set(redacted.text, redacted);
  touched.clear();
}

/** @param {string} text */
function hiddenIn(text) {
  if (!redactionEpoch || !text.trim()) return undefined;
  const wellFormed = text.toWellFormed();
  const redacted = redactedTexts.get(wellFormed);
  if (!redacted) touched.add(wellFormed);
  return redacted;
}

/** @type {Filler} */
const asHidden = () => '[hidden]';

/**
 * @param {string} text
 * @param {Span[]} spans One that starts below 0 goes on from an earlier node.
 * @param {Filler} filler
 */
function filled(text, spans, filler) {
  let [shown, done] = ['', 0];
  for (const [start, end] of spans) {
    if (start >= done) shown += text.slice(done, start) + filler(end - start);
    done = Math.max(done, end);
  }
  return shown + text.slice(done);
}

/** @param {string} text */
const masked = (text, filler = asHidden) => (redactionEpoch ? filled(text, hiddenIn(text)?.ranges ?? [], filler) : text);

/** @param {Node} node */
const isPhrasing = (node) => node instanceof Element && (PHRASING_TAGS.has(tagOf(node)) || tagOf(node).includes('-'));

/** What was worked out from the DOM holds only until the page runs again. */
function forgetSoon() {
  if (spansByNode.size + textByNode.size === 0) queueMicrotask(forgetTexts);
}

function forgetTexts() {
  spansByNode.clear();
  textByNode.clear();
}

/**
 * Judges each line of a block's own text as a whole.
 * @param {Node} block
 */
function judgeLines(block) {
  /** @type {Text[][]} */
  const lines = [[]];
  const pending = [firstChild(block)];
  while (pending.length) {
    const node = pending.pop();
    if (!node) continue;
    pending.push(nextSibling(node));
    if (node instanceof Text) lines.at(-1)?.push(node);
    else if (isPhrasing(node)) pending.push(firstChild(node));
    else if (node instanceof Element) lines.push([]);
  }
  for (const line of lines) {
    const ranges = hiddenIn(line.map(({ data }) => data).join(''))?.ranges ?? [];
    let offset = 0;
    for (const node of line) {
      const within = ranges.filter(([start, end]) => start < offset + node.length && end > offset);
      // Side by side, a label and a number read as one word, so a node is also judged alone.
      const alone = within.length || line.length === 1 ? undefined : hiddenIn(node.data);
      spansByNode.set(node, alone?.ranges ?? within.map(([start, end]) => [start - offset, end - offset]));
      offset += node.length;
    }
  }
}

/**
 * A text node's text, as it may be shown.
 * @param {Text} node
 */
function textOf(node, filler = asHidden) {
  if (!redactionEpoch) return node.data;
  if (!spansByNode.has(node)) {
    let block = parentNode(node);
    while (block && isPhrasing(block)) block = parentNode(block);
    if (!block) return masked(node.data, filler);
    // Never drawn, and often huge.
    if (block instanceof HTMLScriptElement || block instanceof HTMLStyleElement) return node.data;
    forgetSoon();
    judgeLines(block);
  }
  return filled(node.data, spansByNode.get(node) ?? [], filler);
}

/** @param {Node} root */
function* textNodesIn(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) yield /** @type {Text} */ (walker.currentNode);
}

/**
 * `textContent`, as it may be shown.
 * @param {Node} node
 */
function rawText(node) {
  if (!redactionEpoch) return bareText(node);
  if (node instanceof Text) return textOf(node);
  forgetSoon();
  const text = textByNode.get(node) ?? textNodesIn(node).reduce((all, part) => all + textOf(part), '');
  textByNode.set(node, text);
  return text;
}

/**
 * Refuses a selector that tests a part of an attribute which holds something hidden. The refusal
 * depends on the attribute's name alone, so it says nothing about a guess.
 * @param {string} selector
 */
function checkSelector(selector) {
  if (!/[~|^$*]\s*=|\/\*/.test(selector)) return;
  const mayName = (/** @type {string} */ name) => selector.includes('\\') || selector.toLowerCase().includes(name.toLowerCase());
  for (const element of selectAll(redactionEpoch ? '*' : 'input[value]')) {
    const hidden = [...attributesOf(element)].find(({ localName, value }) =>
      value && mayName(localName) && (hiddenIn(value) || (localName === 'value' && isConcealed(element))));
    if (hidden) {
      throw new Refusal('blocked_by_policy', `the attribute ${quote(hidden.name, 40)} holds hidden text on this page, so a selector cannot test a part of it. Use a ref.`);
    }
  }
}
