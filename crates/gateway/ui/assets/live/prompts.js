// What a frame leaves out: the page's dialogs, its file chooser, a challenge, and why it did not load.

import { el, fill } from "../dom.js";
import { field } from "../modal.js";

const PIECE_BYTES = 384 * 1024;
const MAX_BYTES = 100 * 1024 * 1024;

/** @typedef {import("./link.js").Link} Link */

/**
 * @param {Link} link
 * @param {() => void} onAnswered
 */
export function prompts(link, onAnswered) {
  const holder = el("div", { className: "prompt" });
  let shown = "";
  link.on("state", (state) => {
    const wanted = JSON.stringify([state?.dialog, state?.chooser, state?.challenge, state?.loadFailure, state?.inControl]);
    if (wanted === shown) return;
    shown = wanted;
    const hadFocus = holder.contains(document.activeElement);
    fill(holder, state && foremost(link, state));
    // Not a button: a person who is typing must not answer a dialog that they have not read.
    if (state?.inControl && holder.firstChild) (holder.querySelector("input") ?? holder.querySelector("form"))?.focus();
    else if (hadFocus) onAnswered();
  });
  return holder;
}

/**
 * @param {Link} link
 * @param {import("./link.js").State} state
 */
function foremost(link, state) {
  if (state.dialog) return dialog(link, state.dialog);
  if (state.inControl && state.challenge) return challenge(link, state.challenge);
  if (state.inControl && state.chooser != null) return chooser(link, state.chooser);
  if (state.loadFailure == null) return null;
  const again = state.inControl && el("div", { className: "buttons" }, el("button", { onclick: () => link.send({ type: "reload" }) }, "Try again"));
  return el("div", { className: "card", role: "status" }, el("h2", {}, "The page did not load"), el("p", { className: "message" }, state.loadFailure), again);
}

/**
 * @param {Link} link
 * @param {string} origin
 */
function challenge(link, origin) {
  const [user, password] = [el("input", { autocomplete: "off", autocapitalize: "off" }), el("input", { type: "password", autocomplete: "off" })];
  const cancel = el("button", { type: "button", onclick: () => link.send({ type: "credentials" }) }, "Cancel");
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    link.send({ type: "credentials", user: user.value, password: password.value });
    password.value = "";
  }
  const title = `Sign in to ${origin}`;
  const buttons = el("div", { className: "buttons" }, cancel, el("button", { className: "primary" }, "Sign in"));
  return el("form", { className: "card", role: "dialog", ariaLabel: title, onsubmit }, el("h2", {}, title), field("User name", user), field("Password", password), buttons);
}

/**
 * @param {Link} link
 * @param {{kind: string, message: string, default_text?: string}} dialog
 */
function dialog(link, { kind, message, default_text: offered = "" }) {
  const text = kind === "prompt" ? el("input", { ariaLabel: "Answer", autocomplete: "off", value: offered }) : null;
  text?.select();
  /** @param {boolean} accept */
  const answer = (accept) => link.send({ type: "dialog", accept, text: text?.value });
  const cancel = kind !== "alert" && el("button", { type: "button", onclick: () => answer(false) }, "Cancel");
  const controls = link.state?.inControl
    ? [text, el("div", { className: "buttons" }, cancel, el("button", { className: "primary" }, "OK"))]
    : [el("p", { className: "muted" }, "Whoever has control can answer.")];
  /** @param {SubmitEvent} event */
  function onsubmit(event) {
    event.preventDefault();
    answer(true);
  }
  const title = kind === "beforeunload" ? "Leave this page?" : "The page says";
  return el("form", { className: "card", role: "alertdialog", ariaLabel: title, tabIndex: -1, onsubmit }, el("h2", {}, title), el("p", { className: "message" }, message), ...controls);
}

/**
 * @param {Link} link
 * @param {boolean} multiple
 */
function chooser(link, multiple) {
  const title = multiple ? "The page asks for files" : "The page asks for a file";
  const progress = el("progress", { ariaLabel: "Sent", hidden: true });
  const input = el("input", { type: "file", multiple, ariaLabel: "File", onchange: send });
  const cancel = el("button", { type: "button", onclick: () => link.send({ type: "choose" }) }, "Cancel");

  async function send() {
    const files = [...(input.files ?? [])];
    const total = files.reduce((sum, { size }) => sum + size, 0);
    if (total > MAX_BYTES) return link.tell("A session takes at most 100 MiB of files from people.");
    Object.assign(progress, { max: total || 1, value: 0, hidden: false });
    input.disabled = cancel.disabled = true;
    try {
      for (const file of files) await sendFile(link, file, (bytes) => (progress.value += bytes));
      if (files.length > 0) link.send({ type: "choose" });
    } catch {
      link.tell("The file did not get through. Choose it again.");
    }
    input.disabled = cancel.disabled = false;
  }

  return el("form", { className: "card", role: "dialog", ariaLabel: title }, el("h2", {}, title), input, progress, el("div", { className: "buttons" }, cancel));
}

/**
 * @param {Link} link
 * @param {File} file
 * @param {(bytes: number) => void} onSent
 */
async function sendFile(link, file, onSent) {
  for (let offset = 0, last = false; !last; offset += PIECE_BYTES) {
    const piece = new Uint8Array(await file.slice(offset, offset + PIECE_BYTES).arrayBuffer());
    last = offset + PIECE_BYTES >= file.size;
    link.send({ type: "file", name: file.name, offset, last, base64: btoa(Array.from(piece, (byte) => String.fromCharCode(byte)).join("")) });
    if (!(await link.drain())) throw new Error("the connection was lost");
    onSent(piece.length);
  }
}
