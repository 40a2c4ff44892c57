// A question in front of the page.

import { el, fill, problem } from "./dom.js";

/**
 * @param {string} title
 * @param {import("./dom.js").Child[]} content
 */
export function modal(title, ...content) {
  const dialog = el("dialog", { className: "modal", ariaLabel: title, onclose: () => dialog.remove() }, el("h2", {}, title), ...content);
  document.querySelector("main")?.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Stays open, with what was entered, until `submit` succeeds. Its signal says that the person has cancelled.
 * @param {{title: string, verb: string, isDangerous?: boolean, submit: (cancelled: AbortSignal) => Promise<unknown>}} question
 * @param {import("./dom.js").Child[]} fields
 */
export function ask({ title, verb, isDangerous, submit }, ...fields) {
  const [message, closed] = [el("div"), new AbortController()];
  const confirm = el("button", { className: isDangerous ? "danger" : "primary" }, verb);
  const cancel = el("button", { type: "button", onclick: () => dialog.close() }, "Cancel");

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    fill(message, el("progress", { ariaLabel: "Working" }));
    try {
      await submit(closed.signal);
      dialog.close();
    } catch (error) {
      fill(message, problem(error));
    }
    confirm.disabled = false;
  }

  const dialog = modal(title, el("form", { onsubmit }, ...fields, message, el("div", { className: "buttons" }, cancel, confirm)));
  dialog.addEventListener("close", () => closed.abort());
}

/**
 * @param {string} label
 * @param {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} input
 */
export const field = (label, input) => (input.type === "checkbox" ? el("label", { className: "check" }, input, label) : el("label", {}, label, input));

/** @param {string} text */
export const explanation = (text) => el("p", { className: "muted" }, text);

/**
 * A picture that opens at full size.
 * @param {string} src
 * @param {string} alt
 */
export function picture(src, alt) {
  function enlarge() {
    const dialog = modal(alt, el("img", { src, alt }), el("div", { className: "buttons" }, el("button", {}, "Close")));
    dialog.classList.add("large");
    dialog.onclick = () => dialog.close();
  }
  const onerror = () => button.replaceWith(el("p", { className: "picture muted" }, "The picture is no longer kept."));
  const button = el("button", { className: "picture", title: "Enlarge", onclick: enlarge }, el("img", { src, alt, onerror }));
  return button;
}
