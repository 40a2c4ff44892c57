// Snapshots: chooses what to show within a budget, and writes the lines.

const MAX_INDENT = 24;
/** The most that a gap's line takes, without its indent. */
const GAP_BYTES = 44;
const END_CONTROLS = 150;
const LIVE_REGION = '[role=alert],[role=status],[role=dialog],[role=alertdialog],[aria-live]:not([aria-live=off]),dialog[open],:popover-open';

/**
 * @param {Entry} entry
 * @param {number} indent
 * @param {number | null} ref
 */
function lineOf(entry, indent, ref) {
  const start = `${'  '.repeat(Math.min(indent + entry.depth, MAX_INDENT))}- ${entry.role}`;
  if (entry.role === 'more') return `${start} (${entry.omitted} left out) [cursor=e${ref}]`;
  const name = entry.name ? ` ${quote(entry.name, 150)}` : '';
  const states = entry.states.map((state) => ` [${state}]`).join('');
  const clipped = entry.text.length > MAX_TEXT_CHARS ? ' [cut: read the page for the rest]' : '';
  const text = entry.text ? `: ${quote(entry.text, MAX_TEXT_CHARS)}${clipped}` : '';
  return `${start}${name}${states}${ref === null ? '' : ` [ref=e${ref}]`}${text}`;
}

/**
 * Cuts entries to the budget: first what is out of view, from the end, and then what is in view.
 * @param {Entry[]} entries
 * @param {number} bytes
 * @param {number} indent
 */
function fit(entries, bytes, indent) {
  const widestRef = nextRef + entries.length;
  const sizes = entries.map((entry) => 1 + byteLength(lineOf(entry, indent, entry.target || entry.role === 'more' ? widestRef : null)));
  const isGap = entries.map((entry) => entry.role === 'more');
  const gapSize = GAP_BYTES + 2 * Math.min(MAX_INDENT, indent + entries.reduce((most, { depth }) => Math.max(most, depth), 0));
  let total = sizes.reduce((sum, size, at) => sum + (isGap[at] ? gapSize : size), 0);
  for (const dropInView of [false, true]) {
    for (let at = entries.length - 1; at > 0 && total > bytes; at--) {
      if (isGap[at] || (entries[at].inView && !dropInView)) continue;
      isGap[at] = true;
      total += gapSize * (1 - Number(isGap[at - 1]) - Number(isGap[at + 1] ?? false)) - sizes[at];
    }
  }
  /** @type {Entry[]} */
  const fitted = [];
  entries.forEach((entry, at) => {
    const gap = fitted.at(-1);
    if (!isGap[at]) fitted.push(entry);
    else if (gap?.role !== 'more') fitted.push({ ...entry, role: 'more', target: null, omitted: entry.omitted || 1 });
    else if (entry.role === 'more' || entry.depth <= gap.depth) gap.omitted += entry.omitted || 1;
  });
  return fitted;
}

/**
 * @param {Entry[]} entries
 * @param {number} indent
 * @param {boolean} withControls Also list the controls, with their boxes.
 */
function write(entries, indent, withControls = false) {
  /** @type {{line: number, ref: number, inView: boolean, indent: number}[]} */
  const frames = [];
  /** @type {object[]} */
  const controls = [];
  const lines = entries.map((entry, line) => {
    const { role, target } = entry;
    if (!target) return lineOf(entry, indent, role === 'more' ? cursorOf(entry.node) : null);
    const ref = refOf(target);
    if (role === 'iframe') frames.push({ line, ref, inView: entry.inView, indent: indent + entry.depth + 1 });
    if (withControls && (CONTROL_ROLES.has(role) || entry.states.some((state) => USABLE_STATES.has(state)))) {
      const href = target instanceof HTMLAnchorElement ? clip(target.href, 500) : null;
      controls.push({ ref, role, label: clip(entry.name || entry.text, 150), href, bbox: plainBox(boxOf(target)) });
    }
    return lineOf(entry, indent, ref);
  });
  return { lines, frames, controls, complete: !entries.some(({ role }) => role === 'more') };
}

/** An open modal dialog makes the rest of the page inert. */
function pageRoot() {
  const modals = [...document.querySelectorAll('dialog:modal')];
  const focused = focusedElement();
  return (focused && lineage(focused).find((at) => matches(at, 'dialog:modal'))) ?? modals.at(-1) ?? document.body ?? document.documentElement;
}

/**
 * Elements to count as in view whatever their boxes say. An element can be on screen while its
 * ancestors' boxes are not, so the screen is sampled too.
 * @param {Node[]} also
 */
function pinnedElements(also) {
  const nodes = [...also, ...document.querySelectorAll(LIVE_REGION)[Symbol.iterator]().take(50)];
  for (const [across, down] of [[0.5, 0.03], [0.5, 0.5], [0.5, 0.95], [0.05, 0.5], [0.95, 0.5], [0.05, 0.95], [0.95, 0.95]]) {
    const hit = elementAt(across * innerWidth, down * innerHeight);
    if (hit) nodes.push(hit);
  }
  // What is fixed to the screen, such as a banner, nearly always stands near an end of the document.
  const controls = document.querySelectorAll('a,button,input,select,textarea,iframe');
  const nearEnds = [0, -END_CONTROLS].flatMap((from) => Array.prototype.slice.call(controls, from, from ? undefined : END_CONTROLS));
  nodes.push(...nearEnds.filter((control) => touchesViewport(boxOf(control))));
  /** @type {Set<Node>} */
  const pinned = new Set();
  for (const node of nodes) {
    for (const at of lineage(node)) {
      if (pinned.has(at)) break;
      pinned.add(at);
    }
  }
  return pinned;
}

/** What the last `before` snapshot showed. @type {Entry[]} */
let shownBefore = [];

/**
 * A gap is news only in a pane that the action has opened or filled.
 * @param {Entry[]} entries
 */
function withoutOldGaps(entries) {
  const old = new Set(shownBefore.map(({ node }) => node));
  const isInPane = (/** @type {Node} */ node) => lineage(node).some((at) => at !== document.body && isScrollPane(at) && boxOf(at).height < innerHeight);
  return entries.filter(({ role, node }, at) => role !== 'more' || (at > 0 && !old.has(entries[at - 1].node) && isInPane(node)));
}

/**
 * @param {Element} root
 * @param {'view' | 'before' | 'after'} extent
 * @param {number} bytes
 * @param {number} indent
 * @param {boolean} controls
 */
function snapshotOfView(root, extent, bytes, indent, controls) {
  const isAfter = extent === 'after';
  const pinned = pinnedElements(isAfter ? [...shownBefore.map(({ node }) => node), ...changedNodes()].filter(isConnected) : []);
  const walked = new Outline({ bytes, spareBytes: 0, pinned }).walk(root);
  const fitted = fit(isAfter ? withoutOldGaps(walked) : walked.filter(({ role }) => role !== 'more'), bytes, indent);
  const entries = fitted.filter((entry) => entry.role !== 'more' || walked.some(({ role, node }) => role === 'more' && node === entry.node));
  if (isAfter) keepRefs(shownBefore, entries);
  const written = { ...write(entries, indent, controls), complete: fitted.at(-1)?.role !== 'more' };
  if (extent === 'before') {
    beginAction();
    shownBefore = entries;
  }
  return isAfter ? { ...written, ...happenings(written.lines) } : written;
}

/**
 * @param {object} request
 * @param {'page' | 'view' | 'before' | 'after'} request.extent All but `page` keep to what is in
 *   view. `after` adds what `before` showed and what has changed since, so the two can be compared.
 * @param {number} request.bytes
 * @param {number} request.indent
 * @param {number | null} request.target
 * @param {number | null} request.cursor
 * @param {boolean} request.controls
 * @param {number[]} request.knownMenus
 */
function snapshot({ extent, bytes, indent, target, cursor, controls, knownMenus }) {
  const marked = target === null ? null : elementOf(target);
  const root = marked ?? pageRoot();
  if (!root) return write([], indent);
  if (extent !== 'page') return snapshotOfView(root, extent, bytes, indent, controls);
  const inOrder = (/** @type {Node | null} */ from) => fit(new Outline({ bytes, spareBytes: 0, from, marked }).walk(root), bytes, indent);
  if (cursor !== null) {
    const from = nodeOf(cursor);
    if (!isWithin(from, root)) throw new Refusal('stale_ref', `cursor e${cursor} is not in this part of the page. Take a new snapshot.`);
    return write(inOrder(from === root ? null : from), indent);
  }
  if (marked) return write(inOrder(null), indent);
  const { entries: viewFirst, menus, isFull } = outlineInView(root, bytes, indent, knownMenus);
  // What lies above the view was skipped, though the whole page may fit.
  const gaps = viewFirst.filter(({ role }) => role === 'more');
  const whole = !isFull && gaps.length && viewFirst.at(-1)?.role !== 'more' ? inOrder(null) : null;
  return { ...write(whole?.every(({ role }) => role !== 'more') ? whole : viewFirst, indent, controls), menus };
}

/** The frames that a person could see, wherever they are in the page. */
const drawnFrames = () => selectAll('iframe,frame').filter(isVisible).slice(0, 50).map(refOf);
