// Finding a point where the pointer really reaches an element, and making sure that it did.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{point: Point} | {problem: string, lasting?: boolean}} Aim `lasting`: waiting is
 *   unlikely to help, because the cover has controls of its own.
 */

/** Tried in turn, since a sticky bar may cover any one of them. @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];
const SAMPLE_POINTS = [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.1], [0.5, 0.9], [0.02, 0.05], [0.98, 0.95]];

/**
 * What a person would point at: the element, or the label of one that is drawn too small to hit.
 * @param {Element} element
 * @returns {Element}
 */
function surfaceOf(element) {
  if (element instanceof HTMLAreaElement) return imageOf(element) ?? element;
  const box = boxOf(element);
  if (isVisible(element) && box.width > 1 && box.height > 1 && box.right + scrollX > 0) return element;
  const inner = checkVisibility(element) || getComputedStyle(element).display === 'contents' ? childrenOf(element) : [];
  return [...labelsOf(element), ...inner.filter((child) => child instanceof Element)].find(isVisible) ?? element;
}

/**
 * @param {Element | null} hit
 * @param {Element} element
 */
function reaches(hit, element) {
  if (!hit) return false;
  return isWithin(hit, element) || labelsOf(element).some((label) => isWithin(hit, label) && !isOtherControl(hit, label));
}

/**
 * Whether a click on `hit` would go to a control inside `element`, and not to the element.
 * @param {Element} hit
 * @param {Element} element
 */
function isOtherControl(hit, element) {
  for (const at of lineage(hit)) {
    if (at === element) break;
    if (matches(at, CONTROL)) return true;
  }
  return false;
}

/**
 * @param {Element} element
 * @param {Element} surface
 * @returns {Aim}
 */
function pointOn(element, surface) {
  /** @type {Point | undefined} */
  let onInnerControl;
  /** @type {Element | null} */
  let cover = null;
  const boxes = element instanceof HTMLAreaElement ? [boxOfArea(element, surface)] : [...boxesOf(surface)];
  for (const box of boxes.slice(0, 5).filter(touchesViewport)) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    for (const [across, down] of SAMPLE_POINTS) {
      const point = { x: left + across * width, y: top + down * height };
      const hit = elementAt(point.x, point.y);
      if (!hit || !reaches(hit, element)) cover ??= hit;
      else if (isWithin(hit, element) && isOtherControl(hit, element)) onInnerControl ??= point;
      else return { point };
    }
  }
  if (onInnerControl) return { point: onInnerControl };
  return cover ? coveredBy(cover, element) : { problem: 'is outside the viewport, and scrolling does not bring it in' };
}

/**
 * @param {Element} cover
 * @param {Element} element
 * @returns {Aim}
 */
function coveredBy(cover, element) {
  if (isWithin(element, cover)) return { problem: 'takes no pointer events, or is clipped' };
  const layer = lineage(cover).filter((at) => !isWithin(element, at)).toArray()
    .findLast((at) => ['fixed', 'absolute', 'sticky'].includes(getComputedStyle(at).position)) ?? cover;
  return { problem: `is covered by ${describe(layer)}`, lasting: Boolean(firstWithin(layer, CONTROL)) };
}

/** Whether nothing is under way that could move an element by the next frame. */
const isAtRest = () => document.readyState === 'complete' && !askHooks('ticks')
  && !document.getAnimations().some(({ playState }) => playState === 'running');

/**
 * Scrolls an element into view, and finds a point on it once it stands still.
 * @param {{ref: number, attempt: number, needsEnabled: boolean, dragging: boolean, hasFrames: boolean}} request
 *   `dragging`: the ref was checked before the drag began, and a drop zone may change as it waits.
 * @returns {Promise<Aim>}
 */
async function aim({ ref, attempt, needsEnabled, dragging, hasFrames }) {
  const current = () => (dragging ? /** @type {Element} */ (nodeOf(ref)) : elementOf(ref));
  const element = current();
  if (element instanceof HTMLOptionElement && element.closest('select')) {
    throw new Refusal('not_actionable', `${describe(element)} is in a select.`, 'select_option');
  }
  const fail = (/** @type {string} */ problem) => ({ problem: `${describe(element)} ${problem}` });
  const surface = surfaceOf(element);
  if (!isVisible(surface)) return fail('is not visible');
  const control = element instanceof HTMLLabelElement ? element.control : lineage(element).find((at) => matches(at, CONTROL));
  if (needsEnabled && (isDisabled(element) || (control && isDisabled(control)))) return fail('is disabled');
  const atOnce = attempt === 0 && pointOn(element, surface);
  if (!atOnce || 'problem' in atOnce) {
    scrollToShow(surface, { block: ALIGNMENTS[attempt % ALIGNMENTS.length], inline: 'center', behavior: 'instant' });
  } else if (!hasFrames && isAtRest()) {
    // Among frames, Chromium routes a press by what it last drew, so there a drawing is awaited.
    return atOnce;
  }
  const before = JSON.stringify(boxOf(surface));
  // An animation's clock can stand still for a frame, so one is given a few.
  const animated = document.getAnimations().some(({ playState, effect }) =>
    playState === 'running' && effect instanceof KeyframeEffect && effect.target && isWithin(surface, effect.target));
  for (let frames = animated ? 3 : 1; frames > 0; frames--) await nextFrame();
  if (JSON.stringify(boxOf(surface)) !== before) return fail('keeps moving');
  const found = pointOn(current(), surface);
  return 'problem' in found ? { ...found, ...fail(found.problem) } : found;
}

/**
 * Where a frame's content lies in this document, and how it is scaled.
 * @param {{ref: number}} request
 */
function frameGeometry({ ref }) {
  const frame = /** @type {HTMLElement} */ (nodeOf(ref));
  const [box, style] = [boxOf(frame), getComputedStyle(frame)];
  const scale = frame.offsetWidth ? box.width / frame.offsetWidth : 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/**
 * Carries a point from a frame out into this document, if nothing here covers it.
 * @param {{ref: number, point: Point}} request
 * @returns {Aim}
 */
function throughFrame({ ref, point: inner }) {
  const frame = /** @type {Element} */ (nodeOf(ref));
  const { x, y, scale } = frameGeometry({ ref });
  const point = { x: x + inner.x * scale, y: y + inner.y * scale };
  const hit = elementAt(point.x, point.y);
  if (hit === frame) return { point };
  const found = hit ? coveredBy(hit, frame) : { problem: 'is outside the viewport' };
  return 'problem' in found ? { ...found, problem: `its frame ${found.problem}` } : found;
}

// The page can change between aiming and pressing. So the press itself is checked, before the page
// hears of it, and swallowed if it would land on anything else.
/** @type {{ref: number, result: 'unseen' | 'landed' | 'missed'} | null} */
let press = null;

/** @param {Event} event */
function checkPress(event) {
  if (!press || !event.isTrusted || !(event instanceof MouseEvent)) return;
  if (press.result === 'unseen') {
    press.result = 'missed';
    try {
      if (reaches(elementAt(event.clientX, event.clientY), elementOf(press.ref))) press.result = 'landed';
    } catch {
      // A stale ref is a miss, and the next attempt reports it.
    }
  }
  if (press.result === 'missed') {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

let dragStarted = false;
const noteDrag = () => { dragStarted = true; };

/** Called first of all, to come before the page's listeners, and again since document.open drops them. */
function listenForPresses() {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) {
    addEventListener(type, checkPress, true);
  }
  addEventListener('dragstart', noteDrag, true);
}

/** @param {{ref: number}} request */
function expectPress({ ref }) {
  listenForPresses();
  watchTree(treeOf(nodeOf(ref)));
  press = { ref, result: hooks ? 'unseen' : 'landed' };
  dragStarted = false;
}

function pressLanded() {
  const landed = press?.result === 'landed';
  press = null;
  return landed;
}

/**
 * Scrolls the way a wheel over the element, or over the middle of the page, would.
 * @param {{ref: number | null, deltaX: number | null, deltaY: number | null}} request
 */
function scrollPane({ ref, deltaX, deltaY }) {
  const element = ref === null ? null : elementOf(ref);
  if (element && deltaX === null && deltaY === null) {
    if (!isVisible(surfaceOf(element))) throw new Refusal('not_actionable', `${describe(element)} is not visible.`);
    scrollToShow(surfaceOf(element), { block: 'center', inline: 'center', behavior: 'instant' });
    return { moved: true, position: Math.round(scrollY), end: document.documentElement.scrollHeight - innerHeight };
  }
  const [left, top] = [deltaX ?? 0, deltaY ?? (deltaX === null ? innerHeight * 0.9 : 0)];
  const page = document.scrollingElement ?? document.documentElement;
  const start = element ?? elementAt(innerWidth / 2, innerHeight / 2) ?? page;
  const panes = lineage(start).filter((at) => /auto|scroll/.test(getComputedStyle(at).overflow)).toArray();
  const candidates = element ? [...panes, page] : [page, ...panes];
  const moved = candidates.find((pane) => {
    const before = [pane.scrollLeft, pane.scrollTop].join();
    Element.prototype.scrollBy.bind(pane)({ left, top, behavior: 'instant' });
    return [pane.scrollLeft, pane.scrollTop].join() !== before;
  });
  const pane = moved ?? candidates.find((at) => at.scrollHeight > at.clientHeight) ?? page;
  return { moved: Boolean(moved), position: Math.round(pane.scrollTop), end: pane.scrollHeight - pane.clientHeight };
}
