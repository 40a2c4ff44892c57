// The entry point. The files of this folder, but for the hooks, evaluate.js and vitals.js, are joined
// into one script that runs in an isolated world of every frame, out of the page's reach.

/** @type {Record<string, (request: any) => unknown>} */
const CALLS = {
  activity, aim, aimWheel, awaitRoom, beginTyping, boxInView, checkKey, checkWidget, chooseOptions, commitField, cover, destination,
  domOutline, drawRefs, drawnFrames, dropSelection, endTyping, endWheel, expectPress, fieldKind, fieldReady, fileInput, fillBoxes,
  filledPasswords, focusElement, focusIsSecret, frameGeometry, getStorage, hasPasswordField, inputSource, isChecked, locatorOf,
  measures, nextFrame, pastMiddle, pasteText, pressResult, query, read, replaceWhole, seek, selectText, selectedText, setStorage,
  showsApproverMore, showsText, submitAgain, surveyPage, takesDrop, throughFrame, uncover, controlValue, formControls,
  checkRef: ({ ref }) => describe(elementOf(ref)),
  dragStarted: () => dragStarted,
  find: (request) => whileReading(() => find(request)),
  snapshot: (request) => whileReading(() => snapshot(request)),
};

/**
 * Answers in JSON text, which has no nesting for the protocol to stumble on.
 * @param {{name: string, request: unknown, firstRef: number, acknowledged: number, redaction: any}} call
 */
async function answerCall({ name, request, firstRef, acknowledged, redaction }) {
  endAbandonedCover(name);
  resumeRedaction(redaction);
  resumeRefs(firstRef, acknowledged);
  // A call that was cut short must not leave the page deaf to the next press.
  if (name !== 'pressResult') press = null;
  let outcome;
  try {
    outcome = { value: await CALLS[name](request) };
  } catch (error) {
    outcome = { failure: error instanceof Refusal ? { code: error.code, message: error.message, advice: error.advice } : { code: 'internal', message: clip(String(error), 300) } };
  }
  const title = clip(squeeze(document.title), 300);
  return JSON.stringify({ ...outcome, nextRef, suspects: suspects.length, title, hasShownPassword, touched: [...touched] });
}

/** @param {string} greeting */
function install(greeting) {
  if (Object.hasOwn(globalThis, 'cloche')) return;
  const takeSuspects = () => suspects.splice(0);
  Object.defineProperty(globalThis, 'cloche', { value: { answerCall, nodeOf, takeSuspects, adoptRoot } });
  awaitHooks(greeting);
  listenForPresses();
  addEventListener('beforeinput', guardEdit, true);
  addEventListener('input', noteEdit, true);
  addEventListener('focusin', noteFirstShown, true);
}
