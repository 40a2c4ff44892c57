// Covering hidden text while the page is drawn. The text itself is replaced, since a PDF keeps
// what is only painted over.

const DRAWN_ATTRIBUTES = new Set(['alt', 'aria-label', 'label', 'placeholder', 'title']);
const DOTS_PROPERTY = '-webkit-text-security';
/** A picture that was given up must not leave the page covered. */
const LONGEST_COVER = 120_000;
const REPAINT_PATIENCE = 2000;

/** As long as the text, to keep the layout. @type {Filler} */
const asDots = (length) => '•'.repeat(length);

/** @type {(() => void)[]} */
const undoings = [];
/** @type {Set<Node>} */
let coveredNodes = new Set();
/** What the page wrote while it was covered. @type {string[]} */
let written = [];
let coverTimer = 0;
const coverWatcher = new MutationObserver(noteWritten);

/** @param {MutationRecord[]} records */
function noteWritten(records) {
  for (const { type, target, addedNodes } of records) {
    for (const node of type === 'childList' ? addedNodes : [target]) written.push(bareText(node) ?? '');
  }
}

/**
 * The text nodes and attributes to rewrite, each with its new text.
 * @param {Filler} filler
 */
function rewrites(filler) {
  /** @type {Map<Text | Attr, string>} */
  const all = new Map();
  forgetTexts();
  for (const tree of allTrees()) {
    for (const node of textNodesIn(tree)) if (textOf(node, filler) !== node.data) all.set(node, textOf(node, filler));
    for (const element of tree.querySelectorAll('*')) {
      for (const attribute of attributesOf(element)) {
        const isDrawn = DRAWN_ATTRIBUTES.has(attribute.name) || (attribute.name === 'href' && tagOf(element) === 'a');
        if (isDrawn && hiddenIn(attribute.value)) all.set(attribute, masked(attribute.value, filler));
      }
    }
  }
  return all;
}

/**
 * @param {Text | Attr} node
 * @param {string} text
 */
function rewrite(node, text) {
  const original = node.nodeValue;
  node.nodeValue = text;
  undoings.push(() => { if (node.nodeValue === text) node.nodeValue = original; });
}

/** An approver sees what the agent only called sensitive. @param {Element} field */
const isKeptFromApprover = (field) => isPassword(field) || isSealed(field) || matches(field, '[autocomplete~=cc-csc]');

/**
 * Fields, and elements whose style draws one of their attributes.
 * @param {boolean} forApprover
 */
const elementsToDot = (forApprover) => selectAll('*').filter((element) => {
  const isMasked = forApprover ? isKeptFromApprover : isConcealed;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return isMasked(element) || hiddenIn(element.value);
  return [...attributesOf(element)].some(({ name, value }) => name.startsWith('data-') && hiddenIn(value))
    && ['::before', '::after'].some((pseudo) => hiddenIn(getComputedStyle(element, pseudo).content));
});

/** @param {Element} element */
function drawAsDots(element) {
  const { style } = /** @type {HTMLElement} */ (element);
  const [value, priority] = [style.getPropertyValue(DOTS_PROPERTY), style.getPropertyPriority(DOTS_PROPERTY)];
  style.setProperty(DOTS_PROPERTY, 'disc', 'important');
  undoings.push(() => style.setProperty(DOTS_PROPERTY, value, priority));
}

/**
 * Shows the part of a field that is not hidden, such as a card's last digits, on a label above it.
 * Changing the field's own value would reach the page.
 * @param {Element} field
 */
function labelWithRest(field) {
  if (!isTextBox(field) || isKeptFromApprover(field)) return;
  const { x, y, width, height } = field.getBoundingClientRect();
  const tree = /** @type {Document | ShadowRoot} */ (field.getRootNode());
  if (tree.elementFromPoint(x + width / 2, y + height / 2) !== field) return;
  const label = Object.assign(newElement('div'), { popover: 'manual', textContent: masked(field.value, asDots) });
  label.style.cssText = `all: initial; position: fixed; inset: ${y}px auto auto ${x}px; width: ${width}px; height: ${height}px; box-sizing: border-box;
    display: grid; align-content: safe center; padding: 0 4px; overflow: hidden; white-space: pre-wrap; border: 1px solid gray; background: white; color: black`;
  label.style.font = getComputedStyle(field).font;
  document.documentElement.append(label);
  label.showPopover();
  undoings.push(() => label.remove());
}

function restorePage() {
  if (coverTimer) noteWritten(coverWatcher.takeRecords());
  coverWatcher.disconnect();
  clearTimeout(coverTimer);
  coverTimer = 0;
  while (undoings.length) undoings.pop()?.();
  forgetTexts();
}

/** @param {string} name The call that is about to run. */
function endAbandonedCover(name) {
  if (!coverTimer || name === 'uncover') return;
  restorePage();
  coveredNodes = new Set();
}

/** Resolves once a change has been drawn. A frame that is off screen never draws, hence the timer. */
const repainted = () => new Promise((resolve) => {
  requestAnimationFrame(() => requestAnimationFrame(resolve));
  setTimeout(resolve, REPAINT_PATIENCE);
});

/**
 * Says whether there was anything to cover.
 * @param {{forApprover: boolean}} request
 */
async function cover({ forApprover }) {
  const [texts, elements] = [rewrites(asDots), elementsToDot(forApprover)];
  coveredNodes = new Set([...texts.keys(), ...elements]);
  elements.forEach(drawAsDots);
  if (forApprover) elements.forEach(labelWithRest);
  for (const [node, text] of texts) {
    // An editor would take a rewrite for input, and might save it.
    if (node instanceof Text && node.parentElement?.isContentEditable) drawAsDots(node.parentElement);
    else rewrite(node, text);
  }
  written = [];
  for (const tree of allTrees()) coverWatcher.observe(tree, { subtree: true, childList: true, characterData: true });
  coverTimer = setTimeout(endAbandonedCover, LONGEST_COVER, '');
  // A screenshot redraws the main frame, and takes a cross-site one as it last was.
  if (coveredNodes.size && hooks && window !== top) await repainted();
  return coveredNodes.size > 0;
}

/** Whether the approver's picture would differ from the agent's. It is asked under the agent's redaction. */
function showsApproverMore() {
  const isDottedForBoth = (/** @type {Element} */ element) => isKeptFromApprover(element) && isConcealed(element);
  return rewrites(asDots).size > 0 || ![...elementsToDot(false), ...selectAll('[autocomplete~=cc-csc]')].every(isDottedForBoth);
}

/**
 * Says whether all that is hidden stayed covered.
 * @param {{forApprover: boolean}} request
 */
function uncover({ forApprover }) {
  restorePage();
  const isCovered = [...rewrites(asDots).keys(), ...elementsToDot(forApprover)].every((node) => coveredNodes.has(node));
  return written.filter(hiddenIn).length === 0 && isCovered;
}

/**
 * Serialises with the hidden text out of the DOM, since tags may split it.
 * @param {() => string} serialise
 */
function withTextHidden(serialise) {
  if (!redactionEpoch) return serialise();
  try {
    for (const [node, text] of rewrites(asHidden)) if (node instanceof Text) rewrite(node, text);
    return serialise();
  } finally {
    restorePage();
  }
}
