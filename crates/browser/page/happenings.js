// What happened during an action, and does not show in the difference between two snapshots.

const MAX_NOTED_NODES = 200;
const MAX_HAPPENINGS = 5;
const ANNOUNCER = 'output,[role=alert],[role=status],[role=log],[aria-live]:not([aria-live=off]),'
  + '[class*=toast i],[class*=snack i],[class*=alert i],[class*=notif i],[class*=flash i],[class*=error i]';
/** These follow the pointer, the focus or an animation. */
const PASSING_CLASS = /hover|focus|ripple|animat|transition|dirty|touched|pristine/i;
/** @type {Record<string, string>} */
const ASKED = {
  print: 'the page asked to print, and nothing was printed. Save it as a PDF instead',
  copy: 'the page copied to the clipboard',
  picker: 'the page asked for the picker of a field, which stays closed. Fill in the field instead',
  passkey: 'the page asked for a passkey, and was refused. Choose another way to sign in',
  window: "the page asked for a window of the browser's own, which was cancelled",
};

/** What the action has pressed or typed into. @type {Element | null} */
let actedOn = null;
const newNotes = () => ({
  /** As drawn, and masked only when they are told. @type {Set<string>} */
  announced: new Set(),
  /** @type {Set<Element>} */
  refusedFields: new Set(),
  /** @type {Set<string>} */
  asked: new Set(),
  /** Each changed attribute's first value. @type {Map<Element, Map<string, string | null>>} */
  attributes: new Map(),
  /** Those whose children or text changed. @type {Set<Node>} */
  rewritten: new Set(),
  /** @type {WeakSet<Node>} */
  removed: new WeakSet(),
  /** @type {Set<Element>} */
  moved: new Set(),
  focused: /** @type {Element | null} */ (null),
  selection: '',
});
let noted = newNotes();

function beginHappenings() {
  noted = { ...newNotes(), focused: focusedElement(), selection: selectedText() };
  actedOn = null;
  addEventListener('invalid', noteRefusedField, true);
}

/** @param {Event} event */
function noteRefusedField({ target }) {
  if (target instanceof Element && noted.refusedFields.size < MAX_NOTED_NODES) noted.refusedFields.add(target);
}

/** @param {string} what */
function noteAsked(what) {
  if (Object.hasOwn(ASKED, what)) noted.asked.add(ASKED[what]);
}

/** @param {MutationRecord[]} records */
function noteHappenings(records) {
  /** @type {Set<Element | null>} */
  const announcers = new Set();
  for (const { target, attributeName, oldValue, addedNodes, removedNodes } of records.slice(0, MAX_NOTED_NODES + 1)) {
    const element = target instanceof Element ? target : parentOf(target);
    if (!element) continue;
    if (attributeName === null && noted.rewritten.size <= MAX_NOTED_NODES) noted.rewritten.add(element);
    if (attributeName !== null && noted.attributes.size < MAX_NOTED_NODES) {
      const first = noted.attributes.get(element) ?? new Map();
      noted.attributes.set(element, first.has(attributeName) ? first : first.set(attributeName, oldValue));
    }
    announcers.add(Element.prototype.closest.call(element, ANNOUNCER));
    for (const node of removedNodes[Symbol.iterator]().take(MAX_NOTED_NODES)) noted.removed.add(node);
    for (const node of addedNodes[Symbol.iterator]().take(MAX_NOTED_NODES)) {
      if (!(node instanceof Element)) continue;
      if (noted.removed.has(node) && noted.moved.size < MAX_NOTED_NODES) noted.moved.add(node);
      announcers.add(matches(node, ANNOUNCER) ? node : firstWithin(node, '[role=alert],[role=status]'));
    }
  }
  if (records.length > MAX_NOTED_NODES) noted.rewritten.add(document);
  for (const announcer of announcers) {
    const isDrawn = announcer instanceof HTMLElement && bareText(announcer).length < 2000 && checkVisibility(announcer, { visibilityProperty: true });
    if (isDrawn && noted.announced.size < MAX_NOTED_NODES && announcer.innerText.trim()) noted.announced.add(announcer.innerText);
  }
}

/**
 * Whether the rows beside this one are as they were.
 * @param {Element} row
 */
function changedOnlyWithin(row) {
  const list = parentOf(row);
  if (noted.rewritten.size > MAX_NOTED_NODES || noted.rewritten.has(document) || !list) return false;
  const isNeighbour = (/** @type {Node} */ node) => node === list || lineage(node).some((at) => at !== row && parentOf(at) === list && tagOf(at) === tagOf(row));
  return ![...noted.rewritten].some(isNeighbour);
}

/** @param {Element} element */
function mention(element) {
  const hint = !visibleText(element, 1) && !nameOf(element, roleOf(element)) && hintOf(element);
  return `${describe(element)}${hint ? ` [hint=${quote(hint, 50)}]` : ''} [ref=e${refOf(element)}]`;
}

/**
 * @param {Element} element
 * @param {Map<string, string | null>} first
 */
function attributeChanges(element, first) {
  return [...first].filter(([name, old]) => old !== bareAttr(element, name)).flatMap(([name, old]) => {
    const [then, now] = [masked(old ?? ''), masked(bareAttr(element, name) ?? '')];
    const [gained, lost] = [[now, then], [then, now]].map((texts) => {
      const [own, other] = texts.map((text) => text.split(name === 'style' ? ';' : /\s+/).map((part) => part.trim()));
      return own.filter((part) => part && !other.includes(part) && !PASSING_CLASS.test(part));
    });
    if (name === 'class') {
      const signed = [...gained.map((it) => `+${it}`), ...lost.map((it) => `-${it}`)];
      return signed.length ? [`class ${quote(signed.join(' '), 80)}`] : [];
    }
    if (name === 'style' ? /\b(left|top|width|height|transform|translate):/.test([...gained, ...lost].join()) : /^(c?[xy]|transform|points|d)$/.test(name)) {
      const { x, y, width, height } = boxOf(element);
      return [`now at ${Math.round(x)},${Math.round(y)}, ${Math.round(width)} by ${Math.round(height)} px`];
    }
    if (name === 'style') return gained.length + lost.length ? [`style ${quote(gained.join('; '), 80)}`] : [];
    // The snapshot's own lines show these.
    if (/^(aria-.*|value|hidden|disabled|open|checked|selected|tabindex)$/.test(name)) return [];
    return [`${quote(name, 30)} is ${bareAttr(element, name) === null ? 'gone' : quote(now, 60)}`];
  });
}

/** @param {Element} list */
function orderIn(list) {
  const items = childrenOf(list).filter((child) => child instanceof Element).filter(isVisible);
  const from = Math.max(0, items.findIndex((item) => noted.moved.has(item)) - 4);
  const shown = items.slice(from, from + 10).map((item, at) => `${from + at + 1} ${quote(visibleText(item, 30) || hintOf(item), 30)}`);
  return items.length > 1 ? [`order of ${items.length}: ${shown.join(', ')}`] : [];
}

/**
 * `happened` is always told, and `details` only where nothing else is.
 * @param {string[]} lines The snapshot after the action.
 */
function happenings(lines) {
  const shown = dense(lines.join(' '));
  const isShown = (/** @type {string} */ text) => text.split('\n').every((line) => shown.includes(dense(quote(line, 100).slice(1, -1).replace(/…$/, ''))));
  // A live region that is written again says the same thing anew.
  const announced = [...noted.announced].map((text) => ({ line: `announced: ${quote(text, 300)}`, isShown: isShown(masked(text)) }));
  const refused = [...noted.refusedFields].filter((field) => isConnected(field) && matches(field, ':user-invalid'))
    .map((field) => `the browser refused ${mention(field)}${complaintOf(field) && `: ${quote(complaintOf(field))}`}`);
  const lists = new Set([...noted.moved].filter(isConnected).flatMap((item) => parentOf(item) ?? []));
  const [focused, selection] = [focusedElement(), selectedText()];
  const isOwn = (/** @type {Element} */ element) => actedOn !== null && element !== document.body
    && (isWithin(element, actedOn) || lineage(actedOn).take(4).some((at) => at === element));
  const hasMoved = focused !== null && focused !== noted.focused && focused !== document.body && !FRAME_TAGS.has(tagOf(focused));
  const restyled = [...noted.attributes].filter(([element]) => isConnected(element)).sort(([a], [b]) => Number(isOwn(b)) - Number(isOwn(a)))
    .slice(0, 4 * MAX_HAPPENINGS).flatMap(([element, first]) => {
      if (!checkVisibility(element, { visibilityProperty: true })) {
        const isHidden = changed.has(element) && parentOf(element) && isVisible(/** @type {Element} */ (parentOf(element)));
        return isHidden && squeeze(rawText(element)) ? [{ isTold: false, line: () => `hidden: ${quote(rawText(element).slice(0, 5000), 80)}` }] : [];
      }
      const changes = attributeChanges(element, first);
      const isTold = isOwn(element) && changes.some((change) => /^(class|now at)/.test(change));
      return changes.length ? [{ isTold, line: () => `${element === document.body || element === document.documentElement ? 'the page' : mention(element)}: ${[...new Set(changes)].join(', ')}` }] : [];
    });
  const some = (/** @type {boolean} */ isTold) => restyled.filter((it) => it.isTold === isTold).slice(0, MAX_HAPPENINGS).map(({ line }) => line());
  const happened = [
    ...announced.filter((it) => !it.isShown).slice(-MAX_HAPPENINGS).map(({ line }) => line),
    ...noted.asked,
    ...[...lists].slice(0, 2).flatMap(orderIn),
    ...some(true),
    ...(hasMoved && !isOwn(focused) ? [`focus: ${mention(focused)}`] : []),
    ...(selection && selection !== noted.selection ? [`selected: ${quote(selection)}`] : []),
  ];
  const details = [
    ...announced.filter((it) => it.isShown).slice(-MAX_HAPPENINGS).map(({ line }) => line),
    ...refused.slice(0, MAX_HAPPENINGS),
    ...some(false),
    ...(hasMoved && isOwn(focused) && matches(focused, TEXT_FIELD) ? [`focus: ${mention(focused)}`] : []),
    ...(actedOn instanceof HTMLCanvasElement ? ['what the canvas shows is not known. Take a screenshot'] : []),
    ...([...noted.rewritten].some((node) => node instanceof Element && isVisible(node) && !touchesViewport(boxOf(node))) ? ['the page changed outside the view'] : []),
  ];
  return { happened, details };
}
