// What an action set going in this document: changes to the DOM, timers and animations.

const MAX_CHANGED_NODES = 30;
const LONGEST_ANIMATION = 1000;
/** An animation of anything else, such as a colour, changes nothing that a snapshot shows. */
const MOVING_PROPERTY = /opacity|transform|translate|scale|height|width|top|left|right|bottom|visibility|display/i;

/** @type {Set<Node>} */
const changed = new Set();
let mutations = 0;
/** @type {WeakSet<Animation>} */
let earlierAnimations = new WeakSet();
const observer = new MutationObserver(noteMutations);

/** @param {MutationRecord[]} records */
function noteMutations(records) {
  mutations += records.length;
  noteHappenings(records);
  for (const record of records) {
    for (const node of record.addedNodes.length ? record.addedNodes : [record.target]) {
      if (changed.size >= MAX_CHANGED_NODES) return;
      if (record.attributeName !== 'style' || showsOrHides(record)) changed.add(node);
    }
  }
}

/** @param {MutationRecord} record */
function showsOrHides({ oldValue, target }) {
  const showing = (/** @type {string | null} */ style) => style?.match(/(display|visibility)\s*:\s*[\w-]+|opacity\s*:\s*0(?![.\d])/g)?.join().replace(/\s/g, '');
  return showing(oldValue) !== showing(bareAttr(/** @type {Element} */ (target), 'style'));
}

/** @param {Node} tree */
const watchTree = (tree) => observer.observe(tree, { subtree: true, childList: true, characterData: true, attributeOldValue: true });

// The protocol is silent about a link with `download` until the server has answered.
let downloadAsked = false;
const noteDownload = (/** @type {any} */ event) => { downloadAsked ||= event.downloadRequest !== null; };

function beginAction() {
  downloadAsked = false;
  /** @type {any} */ (window).navigation?.addEventListener('navigate', noteDownload);
  changed.clear();
  beginHappenings();
  mutations = 0;
  earlierAnimations = new WeakSet(document.getAnimations());
  watchTree(document);
  askHooks('begin');
}

/** Ends the action. Gives what it changed, with the first things inside, even far from the view. */
function changedNodes() {
  noteMutations(observer.takeRecords());
  observer.disconnect();
  askHooks('end');
  // One with no area and no text shows nothing, and would only look new.
  const showsNothing = (/** @type {Node} */ node) => node instanceof Element && !(boxOf(node).width * boxOf(node).height) && !firstChild(node);
  return [...changed].filter((node) => !showsNothing(node)).flatMap((node) => (node instanceof Element && node !== document.body && boxOf(node).height < innerHeight
    ? [node, ...Element.prototype.querySelectorAll.call(node, '*')[Symbol.iterator]().take(30)]
    : [node]));
}

/** Resolves once the next frame is drawn. A frame that is off screen may never draw, hence the timer. */
function nextFrame() {
  if (!hooks) return Promise.resolve();
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, 100);
  });
}

/** @param {Animation} animation */
function isPassingAnimation(animation) {
  const { playState, effect } = animation;
  return playState === 'running' && !earlierAnimations.has(animation)
    && effect instanceof KeyframeEffect && Number(effect.getComputedTiming().endTime) <= LONGEST_ANIMATION
    && effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVING_PROPERTY.test(property)));
}

/** Waits one frame, and says what is still going on. */
async function activity() {
  const before = { mutations, scroll: `${scrollX} ${scrollY}` };
  const isWaiting = () => askHooks('timers') || document.getAnimations().some(isPassingAnimation);
  // What ends during this frame counts as well: a timer may start a request, and an animation
  // reads as finished a frame before the page is told.
  const wasWaiting = isWaiting();
  await nextFrame();
  return {
    waiting: wasWaiting || isWaiting(),
    downloadAsked,
    changing: mutations > before.mutations || before.scroll !== `${scrollX} ${scrollY}`,
  };
}
