// Finding a point where the pointer really reaches an element, and making sure that it did.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{point: Point} | {problem: string, lasting?: boolean, hover?: Point}} Aim `lasting`: waiting is
 *   unlikely to help, because the cover has controls of its own. `hover`: the pointer there may bring it out.
 */

/** Tried in turn, since a sticky bar may cover any one of them. @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ['center', 'end', 'start'];
const SAMPLE_POINTS = [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.1], [0.5, 0.9], [0.02, 0.05], [0.98, 0.95]];

/**
 * The link or button that holds all of a tab's or a menu item's text, and mostly its handler too.
 * @param {Element} element
 */
function twinWithin(element) {
  const inner = matches(element, CONTROL) && firstWithin(element, 'a[href],button');
  return inner && bareText(inner).trim() && bareText(inner).trim() === bareText(element).trim() ? inner : null;
}

/**
 * What a person would point at: the element, or the label of one that is drawn too small to hit.
 * @param {Element} element
 * @returns {Element}
 */
function surfaceOf(element) {
  if (element instanceof HTMLAreaElement) return imageOf(element) ?? element;
  const twin = twinWithin(element);
  if (twin && isVisible(twin)) return twin;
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
    if (matches(at, CONTROL) && at !== twinWithin(element)) return true;
  }
  return false;
}

/**
 * @param {Element} element
 * @param {Element} surface
 * @param {Point | null} offset From its top left corner.
 * @returns {Aim}
 */
function pointOn(element, surface, offset = null) {
  if (offset) return pointWithin(element, boxOf(surface), offset);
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
 * @param {Element} element
 * @param {DOMRect} box
 * @param {Point} offset
 * @returns {Aim}
 */
function pointWithin(element, { left, top, width, height }, { x, y }) {
  if (!(x >= 0 && x < width && y >= 0 && y < height)) {
    throw new Refusal('invalid_argument', `${x},${y} is outside ${describe(element)}, which is ${Math.round(width)} by ${Math.round(height)} px. With target, x and y count from its top left corner.`);
  }
  const point = { x: left + x, y: top + y };
  const hit = elementAt(point.x, point.y);
  if (!hit) return { problem: 'has that point outside the viewport' };
  return reaches(hit, element) ? { point } : coveredBy(hit, element);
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
 * @param {{ref: number, attempt: number, needsEnabled: boolean, dragging: boolean, hasFrames: boolean, offset: Point | null}} request
 *   `dragging`: the ref was checked before the drag began, and a drop zone may change as it waits.
 * @returns {Promise<Aim>}
 */
async function aim({ ref, attempt, needsEnabled, dragging, hasFrames, offset }) {
  const current = () => (dragging ? /** @type {Element} */ (nodeOf(ref)) : elementOf(ref));
  const element = current();
  if (element instanceof HTMLOptionElement && element.closest('select')) {
    throw new Refusal('not_actionable', `${describe(element)} is in a select.`, 'select_option');
  }
  const fail = (/** @type {string} */ problem) => ({ problem: `${describe(element)} ${problem}` });
  const surface = surfaceOf(element);
  if (!isVisible(surface)) return { ...fail('is not visible'), hover: pointAround(element) };
  const control = element instanceof HTMLLabelElement ? element.control : lineage(element).find((at) => matches(at, CONTROL));
  if (needsEnabled && (isDisabled(element) || (control && isDisabled(control)))) return fail('is disabled');
  const atOnce = attempt === 0 && pointOn(element, surface, offset);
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
  const found = pointOn(current(), surface, offset);
  return 'problem' in found ? { ...found, ...fail(found.problem), hover: found.lasting ? undefined : pointAround(element) } : found;
}

/**
 * A point on the row or the menu around an element, many of which show only under the pointer.
 * @param {Element} element
 */
function pointAround(element) {
  for (const at of lineage(element).drop(1).take(6)) {
    if (at === document.body) break;
    if (!isVisible(at) || boxOf(at).right < 0) continue;
    scrollToShow(at, { block: 'nearest', inline: 'nearest', behavior: 'instant' });
    const found = pointOn(at, at);
    if ('point' in found) return found.point;
  }
  return undefined;
}

/**
 * How far past the middle of a neighbour to drop, since a sortable list moves nothing before that.
 * @param {{ref: number, heading: Point}} request
 */
function pastMiddle({ ref, heading }) {
  const target = /** @type {Element} */ (nodeOf(ref));
  const carried = actedOn ? lineage(actedOn).take(4).toArray() : [];
  const isNeighbour = lineage(target).take(3).some((at) => carried.some((own) => own !== at && tagOf(own) === tagOf(at)
    && parentOf(own) === parentOf(at) && attr(own, 'class')?.split(' ')[0] === attr(at, 'class')?.split(' ')[0]));
  const { width, height } = boxOf(target);
  const share = isNeighbour ? 0.3 : 0;
  return Math.abs(heading.x) > Math.abs(heading.y) ? { x: Math.sign(heading.x) * share * width, y: 0 } : { x: 0, y: Math.sign(heading.y) * share * height };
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
