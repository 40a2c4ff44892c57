// The entry point. The files of this folder, but for hooks.js, evaluate.js and vitals.js, are joined
// into one script that runs in an isolated world of every frame, out of the page's reach.

/** @type {Record<string, (request: any) => unknown>} */
const CALLS = {
  activity, aim, beginTyping, boxInView, checkKey, chooseOptions, cover, destination, domOutline, drawRefs, drawnFrames, dropSelection, endTyping,
  expectPress, fieldKind, fieldReady, fileInput, find, focusElement, frameGeometry, getStorage, inputSource, isChecked, measures, nextFrame,
  pressLanded, query, read, replaceWhole, scrollPane, setStorage, showsText, snapshot, submitAgain, throughFrame, uncover,
  filledPasswords, focusIsSecret, hasPasswordField, locatorOf, seek, surveyPage,
  checkRef: ({ ref }) => describe(elementOf(ref)),
  dragStarted: () => dragStarted,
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
  if (name !== 'pressLanded') press = null;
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
}
