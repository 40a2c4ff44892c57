// Keys, input methods and paste. They land in an unseen field, and go on to the page.

import { el } from "../dom.js";

export const LEAVE = "Shift+Esc";
/** A phone's keyboard reports Backspace only if there is something to delete. */
const FILLER = "\u200b";
/** The `keyCode` of a key that an input method has taken. */
const COMPOSING = 229;

/** @param {KeyboardEvent | MouseEvent} event */
export const modifiers = ({ altKey, ctrlKey, metaKey, shiftKey }) => Number(altKey) + 2 * Number(ctrlKey) + 4 * Number(metaKey) + 8 * Number(shiftKey);

/**
 * @param {import("./link.js").Link} link
 * @param {() => void} onLeave
 * @returns {HTMLTextAreaElement} The field, to be put in the view.
 */
export function relayKeyboard(link, onLeave) {
  const field = el("textarea", { className: "keys", ariaLabel: `Keys for the page. ${LEAVE} leaves.`, autocomplete: "off", autocapitalize: "off", spellcheck: false });
  field.setAttribute("autocorrect", "off");
  /** @type {Map<string, object>} */
  const held = new Map();

  function clear() {
    field.value = FILLER;
    field.setSelectionRange(1, 1);
  }

  function releaseAll() {
    for (const key of held.values()) link.send({ type: "key", down: false, ...key });
    held.clear();
  }

  /**
   * @param {string} key
   * @param {number} keyCode
   */
  function press(key, keyCode) {
    for (const down of [true, false]) link.send({ type: "key", down, key, code: key, keyCode });
  }

  function sendText() {
    const text = field.value.replaceAll(FILLER, "");
    if (text === "\n") press("Enter", 13);
    else if (text) link.send({ type: "text", text });
    else if (!field.value) press("Backspace", 8);
    clear();
  }

  field.onkeydown = (event) => {
    const { key, code, keyCode, altKey, ctrlKey, metaKey, shiftKey } = event;
    if (event.isComposing || keyCode === COMPOSING || ["Dead", "Unidentified"].includes(key)) return;
    const shortcut = (ctrlKey || metaKey) && !altKey ? String.fromCharCode(keyCode) : "";
    // Left alone, these raise the paste event, which alone may read the clipboard.
    if (shortcut === "V" || (shiftKey && key === "Insert")) return;
    event.preventDefault();
    if (shiftKey && key === "Escape") return onLeave();
    if (["C", "X"].includes(shortcut)) link.send({ type: "copy" });
    // On a Mac, Option types characters such as @.
    const isTyped = altKey && !ctrlKey && !metaKey && key.length === 1 && navigator.userAgent.includes("Mac");
    held.set(code, { key, code, keyCode });
    link.send({ type: "key", down: true, key, code, keyCode, modifiers: isTyped ? 0 : modifiers(event) });
  };
  field.onkeyup = (event) => {
    const key = held.get(event.code);
    if (held.delete(event.code)) link.send({ type: "key", down: false, ...key, modifiers: modifiers(event) });
    // A Mac reports no release of the keys that were pressed with Command.
    if (event.key === "Meta") releaseAll();
  };
  field.onpaste = (event) => {
    event.preventDefault();
    link.send({ type: "paste", text: event.clipboardData?.getData("text/plain") ?? "" });
  };
  field.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || sendText());
  field.addEventListener("compositionend", sendText);
  field.onfocus = clear;
  field.onblur = releaseAll;
  return field;
}
