// Refs. A ref stands for an element together with what it meant when it was shown: its name,
// its link, and the row that it is in. A node that a list reuses for other data keeps its
// place in the DOM and loses its ref.

/**
 * @typedef {object} Meaning
 * @property {string} own
 * @property {string} row The row's text outside its controls.
 * @property {string} lead The first of that text, which mostly names the row.
 * @property {WeakRef<Element> | null} container The row itself.
 * @property {string[]} rowControls A row may gain controls, as many do under the pointer.
 * @property {{field: WeakRef<HTMLInputElement>, value: string}[]} rowFields
 */

const MAX_REFS = 50_000;
const MAX_ROW_CHARS = 600;
const ITEM = 'tr,li,article,[role=row],[role=listitem],[role=article],[role=treeitem],[role=option]';
const HEADING = 'h1,h2,h3,h4,h5,h6,[role=heading]';
const DIALOG = 'dialog,[role=dialog],[role=alertdialog]';
/** Text that changes while the row stays the same. */
const FLEETING = 'time,output,progress,textarea,select,script,style,[contenteditable],[aria-live],'
  + '[role=timer],[role=status],[role=alert],[role=progressbar],[role=tooltip]';

/** @type {Map<number, {node: WeakRef<Node>, meaning: Meaning | null}>} */
const refs = new Map();
/** @type {WeakMap<Node, number>} */
const latestRef = new WeakMap();
/** The supervisor numbers refs for the whole session, so that no two documents share one. */
let nextRef = 0;

/**
 * @param {number} first The next free number.
 * @param {number} acknowledged Refs from here on were in answers that never arrived.
 */
function resumeRefs(first, acknowledged) {
  if (nextRef > acknowledged) {
    for (const number of refs.keys()) if (number >= acknowledged) refs.delete(number);
  }
  nextRef = first;
}

/**
 * @param {Node} node
 * @param {Meaning | null} meaning
 */
function newRef(node, meaning) {
  if (refs.size >= MAX_REFS) refs.delete(/** @type {number} */ (refs.keys().next().value));
  refs.set(nextRef, { node: new WeakRef(node), meaning });
  return nextRef++;
}

/** @param {Element} element */
function knownRef(element) {
  const number = latestRef.get(element) ?? -1;
  const known = refs.get(number);
  return known?.meaning && known.node.deref() === element ? { number, meaning: known.meaning } : null;
}

/** @param {Element} element */
function refOf(element) {
  const [meaning, known] = [meaningOf(element), knownRef(element)];
  if (known && stillMeans(known.meaning, meaning)) return known.number;
  latestRef.set(element, nextRef);
  return newRef(element, meaning);
}

/**
 * A place to go on reading from. It cannot be acted on.
 * @param {Node} node
 */
const cursorOf = (node) => newRef(node, null);

/**
 * The node, whatever it has come to mean.
 * @param {number} ref
 */
function nodeOf(ref) {
  const node = refs.get(ref)?.node.deref();
  if (node && isConnected(node) && document.contains(hostInDocument(node))) return node;
  throw new Refusal('stale_ref', `e${ref} is no longer in the page. Take a new snapshot.`);
}

/** @param {Node} node */
function hostInDocument(node) {
  let at = node;
  for (let tree; (tree = treeOf(at)) instanceof ShadowRoot;) at = tree.host;
  return at;
}

/**
 * The element, if it still means what was shown.
 * @param {number} ref
 */
function elementOf(ref) {
  const element = nodeOf(ref);
  const meant = refs.get(ref)?.meaning;
  if (!meant || !(element instanceof Element)) {
    throw new Refusal('invalid_argument', `e${ref} is a cursor, not a ref.`, 'pass_as_cursor');
  }
  const meaning = meaningOf(element);
  if (stillMeans(meant, meaning)) return element;
  const row = meaning.row ? ` beside ${quote(meaning.row, 80)}` : '';
  throw new Refusal('stale_ref', `e${ref} has changed since it was shown: it is now ${describe(element)}${row}. Take a new snapshot.`);
}

/**
 * @param {Meaning} then
 * @param {Meaning} now
 */
function stillMeans(then, now) {
  const unchanged = then.rowFields.every(({ field, value }) => {
    const input = field.deref();
    return input && [value, typedValues.get(input)].includes(input.value);
  });
  return unchanged && then.own === now.own && then.row === now.row && then.rowControls.every((text) => now.rowControls.includes(text));
}

/** What the agent itself has left in a field, which changes no row's meaning. @type {WeakMap<Element, string>} */
const typedValues = new WeakMap();
const NO_ROW = { row: '', lead: '', container: null, rowControls: [], rowFields: [] };

/**
 * The title of the dialog, card or pane that an element is in.
 * @param {Element} element
 */
function headingOver(element) {
  const dialog = lineage(element).find((at) => matches(at, DIALOG));
  if (dialog) return nameOf(dialog, 'dialog') || (firstWithin(dialog, `${HEADING},p`)?.textContent ?? '');
  // Only the first children are looked at, since a block may hold a huge table.
  for (const block of lineage(element).drop(1).take(4)) {
    if (matches(block, 'body,main,[role=main]')) break;
    const first = firstWithin(block, ':scope > *');
    const heading = [first, first && nextElement(first), first && firstWithin(first, ':scope > *')].find((at) => at && matches(at, HEADING));
    if (heading) return squeeze(rawText(heading).slice(0, 200));
  }
  return '';
}

/**
 * @param {Element} element
 * @returns {Meaning}
 */
function meaningOf(element) {
  const role = roleOf(element);
  const text = SCOPE_ROLES.has(role) || CONTROL_ROLES.has(role) || firstWithin(element, CONTROL) ? '' : steadyText(element, null).row;
  // Not the role: a list may give one to the focused item alone.
  const own = [squeeze(`${nameOf(element, role)} ${text}`), attr(element, 'href')];
  if (SCOPE_ROLES.has(role)) return { own: own.join('\n'), ...NO_ROW };
  const row = rowAround(element);
  return { own: [...own, row ? '' : headingOver(element)].join('\n'), ...(row ?? NO_ROW) };
}

const likenessOf = memoized((element) => `${attr(element, 'aria-label')} ${attr(element, 'name')} ${rawText(element).slice(0, 200)}`);

/**
 * What tells this element from its like: the contents of its row or list item, or of any block
 * whose neighbour holds a duplicate of the element.
 * @param {Element} element
 */
function rowAround(element) {
  const holdsDuplicate = (/** @type {Element | null} */ neighbour, /** @type {Element} */ block) =>
    neighbour && !isEditorRoot(element) && tagOf(neighbour) === tagOf(block)
    && Element.prototype.getElementsByTagName.call(neighbour, tagOf(element))[Symbol.iterator]()
      .take(20).some((other) => likenessOf(other) === likenessOf(element));
  for (const at of lineage(element).take(12)) {
    if (at === document.body) break;
    const isRow = matches(at, ITEM)
      || (at !== element && (holdsDuplicate(nextElement(at), at) || holdsDuplicate(previousElement(at), at)
        || (rootOf(at) && [nextElement(at), previousElement(at)].some((other) => other && tagOf(other) === tagOf(at)))));
    if (!isRow) continue;
    // A row's own menu of buttons says nothing about the row.
    const contents = steadyText(at, element);
    const isOutermost = () => matches(at, 'tr,[role=row]') || !lineage(at).drop(1).take(6).some((up) => matches(up, ITEM));
    if (contents.row || (contents.rowControls.length + contents.rowFields.length > 0 && isOutermost())) return contents;
  }
  return null;
}

/**
 * @param {Element} container
 * @param {Element | null} except
 */
function steadyText(container, except) {
  let [row, lead] = ['', ''];
  let budget = 200;
  /** @type {string[]} */
  const rowControls = [];
  /** @type {Meaning['rowFields']} */
  const rowFields = [];
  (function collect(/** @type {Element} */ at) {
    for (const child of childrenOf(at)) {
      if (budget-- < 0 || row.length > MAX_ROW_CHARS) return;
      if (child instanceof Text) row += ` ${textOf(child).slice(0, MAX_ROW_CHARS).trim()}`;
      lead ||= squeeze(row);
      if (!(child instanceof Element) || child === except || matches(child, FLEETING)) continue;
      if (tagOf(child) === 'img') row += ` ${attr(child, 'alt') ?? ''}`;
      else if (child instanceof HTMLInputElement) rowFields.push({ field: new WeakRef(child), value: child.value });
      else if (matches(child, CONTROL) && !(except && isWithin(except, child))) rowControls.push(squeeze(rawText(child).slice(0, 200)));
      else collect(child);
    }
  })(container);
  return { row: squeeze(row), lead, container: new WeakRef(container), rowControls: rowControls.filter(Boolean), rowFields };
}
