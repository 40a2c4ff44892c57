// Scrolling: where a wheel moves the pane that is meant, and what came of it.

/** How long a pane that could move is given to follow the wheel. */
const WHEEL_PATIENCE = 300;

/** @type {{panes: Element[], meant?: Element, before: string[], delta: ScrollToOptions, isAimed: boolean, event?: Event} | null} */
let turning = null;
const noteWheel = (/** @type {Event} */ event) => { if (turning) turning.event = event; };

/** @param {Element} pane */
const positionOf = (pane) => [pane.scrollLeft, pane.scrollTop].join();
/** @param {Element} element */
const panesAround = (element) => lineage(element).filter((at) => isScrollPane(at)).toArray();

/**
 * @param {Element} pane
 * @param {ScrollToOptions} delta
 */
function hasRoomToScroll(pane, { left = 0, top = 0 }) {
  const fits = (/** @type {number} */ by, /** @type {number} */ at, /** @type {number} */ end) => by !== 0 && (at < 0 || (by < 0 ? at > 0 : at < end - 1));
  return fits(top, pane.scrollTop, pane.scrollHeight - pane.clientHeight) || fits(left, pane.scrollLeft, pane.scrollWidth - pane.clientWidth);
}

/**
 * Gives no point where the pointer cannot reach the pane, or where there is nothing left to do.
 * @param {{ref: number | null, deltaX: number | null, deltaY: number | null}} request
 */
function aimWheel({ ref, deltaX, deltaY }) {
  const element = ref === null ? null : elementOf(ref);
  const page = document.scrollingElement ?? document.documentElement;
  if (element && deltaX === null && deltaY === null) {
    if (!isVisible(surfaceOf(element))) throw new Refusal('not_actionable', `${describe(element)} is not visible.`);
    scrollToShow(surfaceOf(element), { block: 'center', inline: 'center', behavior: 'instant' });
    turning = { panes: [page], before: [''], delta: {}, isAimed: true };
    return null;
  }
  const delta = { left: deltaX ?? 0, top: deltaY ?? (deltaX === null ? Math.round(innerHeight * 0.9) : 0) };
  const around = panesAround(element ?? elementAt(innerWidth / 2, innerHeight / 2) ?? page);
  const panes = element ? [...around, page] : [page, ...around];
  const meant = panes.find((pane) => hasRoomToScroll(pane, delta));
  turning = { panes, meant, before: panes.map(positionOf), delta, isAimed: element !== null };
  actedOn = element;
  addEventListener('wheel', noteWheel, { capture: true, passive: true });
  const box = element ? boxOf(element) : new DOMRect(0, 0, innerWidth, innerHeight);
  const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
  const point = SAMPLE_POINTS.map(([across, down]) => ({ x: left + across * width, y: top + down * height })).find(({ x, y }) => {
    const hit = elementAt(x, y);
    if (!hit || FRAME_TAGS.has(tagOf(hit)) || (element ? !isWithin(hit, element) : meant && matches(hit, 'canvas,input'))) return false;
    return [...panesAround(hit), page].find((pane) => hasRoomToScroll(pane, delta)) === meant;
  });
  return point && hooks ? { point, deltaX: delta.left, deltaY: delta.top } : null;
}

/**
 * Moves the pane by script if the wheel has not, unless its target took the wheel for itself.
 * @param {{wasTurned: boolean}} request
 */
async function endWheel({ wasTurned }) {
  if (!turning) return null;
  const { panes, meant, before, delta, isAimed } = turning;
  const movedPane = () => panes.find((pane, at) => positionOf(pane) !== before[at]);
  const isTaken = () => Boolean(turning?.event?.defaultPrevented) && (isAimed || !meant);
  const isOver = () => movedPane() || isTaken() || (!meant && turning?.event);
  for (const end = Date.now() + WHEEL_PATIENCE; wasTurned && !isOver() && Date.now() < end;) await nextFrame();
  if (meant && !movedPane() && !isTaken()) Element.prototype.scrollBy.bind(meant)({ ...delta, behavior: 'instant' });
  const pane = movedPane() ?? panes.find((at) => at.scrollHeight > at.clientHeight) ?? panes[0];
  return { moved: Boolean(movedPane()), isTaken: isTaken(), position: Math.round(pane.scrollTop), end: pane.scrollHeight - pane.clientHeight };
}
