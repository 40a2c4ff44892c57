// The page can change between aiming and pressing, and again before the release. So both are checked
// before the page hears of them, and swallowed if they would land on anything else.

/**
 * `slipped`: the element moved from under the pointer while the button was down.
 * @type {{ref: number, result: 'unseen' | 'missed' | 'pressed' | 'slipped' | 'clicked', element?: Element, box?: string} | null}
 */
let press = null;

/** @param {Event} event */
function checkPress(event) {
  if (!press || !event.isTrusted || !(event instanceof MouseEvent)) return;
  const isOn = (/** @type {Element} */ element) => reaches(elementAt(event.clientX, event.clientY), element);
  const { element } = press;
  if (press.result === 'unseen') {
    press.result = 'missed';
    try {
      const meant = elementOf(press.ref);
      if (isOn(meant)) press = { ...press, result: 'pressed', element: meant, box: JSON.stringify(boxOf(surfaceOf(meant))) };
    } catch {
      // A stale ref is a miss, and the next attempt reports it.
    }
  } else if (press.result === 'pressed' && element) {
    const hasMoved = () => checkVisibility(surfaceOf(element), { visibilityProperty: true }) && JSON.stringify(boxOf(surfaceOf(element))) !== press?.box;
    if (event.type === 'pointerup' && !isOn(element) && hasMoved()) press.result = 'slipped';
    if (['click', 'auxclick', 'contextmenu'].includes(event.type) && isOn(element)) press.result = 'clicked';
  }
  // A page that has heard of the press must hear of the release.
  if (press.result === 'missed' || (press.result === 'slipped' && event.type.endsWith('click'))) {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}

let dragStarted = false;
const noteDrag = () => { dragStarted = true; };
/** @type {Event | null} */
let lastDragOver = null;
const noteDragOver = (/** @type {Event} */ event) => { lastDragOver = event; };

/** Called first of all, to come before the page's listeners, and again since document.open drops them. */
function listenForPresses() {
  for (const type of ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu']) {
    addEventListener(type, checkPress, true);
  }
  addEventListener('dragstart', noteDrag, true);
  addEventListener('dragover', noteDragOver, true);
}

/** @param {{ref: number}} request */
function expectPress({ ref }) {
  listenForPresses();
  actedOn = /** @type {Element} */ (nodeOf(ref));
  watchTree(treeOf(actedOn));
  press = { ref, result: hooks ? 'unseen' : 'clicked' };
  dragStarted = false;
  lastDragOver = null;
}

function pressResult() {
  // A select's popup takes the release.
  const result = press?.result === 'pressed' && press.element instanceof HTMLSelectElement ? 'clicked' : press?.result;
  press = null;
  return result === 'unseen' || !result ? 'missed' : result;
}

/** Whether the page has said that it takes what is dragged over it. */
const takesDrop = () => Boolean(lastDragOver?.defaultPrevented);
