// A session's browser as a person sees it, and takes it over.

import { el, fill } from "../dom.js";
import { showDesktop } from "./desktop.js";
import { paintFrames } from "./frames.js";
import { LEAVE, relayKeyboard } from "./keyboard.js";
import { relayPointer } from "./pointer.js";
import { prompts } from "./prompts.js";
import { toolbar } from "./toolbar.js";

/**
 * @param {import("./link.js").Link} link
 * @param {{desktopPath: string}?} control Null for someone who may only watch.
 */
export function liveView(link, control) {
  const canvas = el("canvas", { role: "img", ariaLabel: "The page, live", width: 1280, height: 720 });
  const veil = el("p", { className: "veil", role: "status" }, "Connecting…");
  const desktop = el("div", { className: "desktop" });
  const keys = relayKeyboard(link, () => turn.focus());
  const focusPage = () => keys.focus({ preventScroll: true });
  const screen = el("div", { className: "screen" }, canvas, keys, prompts(link, focusPage), desktop, veil);
  const who = el("p", { className: "who-drives", role: "status" });
  const turn = el("button", { className: "primary", hidden: !control, disabled: true, onclick: changeTurn }, "Take control");
  const toggle = el("button", { hidden: true, ariaPressed: "false", onclick: () => setDesktop(!onDesktop) }, "Desktop");
  const aids = el("div", { className: "aids", hidden: true }, ...touchAids(link, focusPage));
  const hint = el("p", { className: "hint", hidden: true }, "Typing is not recorded. ", el("kbd", {}, LEAVE), " leaves the page.");
  const view = el("section", { className: "card view", ariaLabel: "Live view" });
  fill(view, el("header", {}, who, hint, toggle, turn), toolbar(link, focusPage), screen, aids, notices(link));
  /** @type {AbortController?} */
  let onDesktop = null;
  let wantsFocus = false;

  function changeTurn() {
    wantsFocus = !link.state?.inControl;
    link.send({ type: wantsFocus ? "take" : "release" });
  }

  /** @param {boolean} wanted */
  function setDesktop(wanted) {
    onDesktop?.abort();
    onDesktop = wanted ? new AbortController() : null;
    toggle.ariaPressed = String(wanted);
    view.classList.toggle("on-desktop", wanted);
    if (onDesktop && control) showDesktop(desktop, control.desktopPath, AbortSignal.any([link.signal, onDesktop.signal]), () => turn.focus());
  }

  paintFrames(link, canvas);
  relayPointer(link, canvas, focusPage);
  keys.hidden = true;
  canvas.onclick = () => control && link.state && !link.state.inControl && link.tell("You are watching. Take control to use the page.");
  link.on("closed", (reason) => fill(veil, `${reason || "There is no connection to the browser."} Trying again…`));
  link.on("state", (state) => {
    veil.hidden = Boolean(state);
    turn.disabled = !state;
    if (!state) return;
    const { inControl, takeover, viewport } = state;
    const sentence = whoDrives(state);
    if (who.textContent !== sentence.join("")) fill(who, el("strong", {}, sentence[0]), sentence[1]);
    turn.textContent = inControl ? "Hand back" : "Take control";
    view.dataset.turn = inControl ? "yours" : takeover.reason || takeover.person ? "person" : "agent";
    screen.style.setProperty("--ratio", String(viewport.width / viewport.height));
    screen.style.setProperty("--width", `${viewport.width}px`);
    keys.hidden = hint.hidden = aids.hidden = !inControl;
    toggle.hidden = !(inControl && state.hasDesktop);
    if (toggle.hidden && onDesktop) setDesktop(false);
    if (!inControl || !wantsFocus) return;
    wantsFocus = false;
    // On a phone it would raise the keyboard over the page.
    if (!state.dialog && !matchMedia("(pointer: coarse)").matches) focusPage();
  });
  return view;
}

/** @param {import("./link.js").State} state */
function whoDrives({ inControl, takeover: { person, reason } }) {
  if (inControl) return ["You have control. ", reason ?? "The agent waits until you hand back."];
  if (person) return [`${person} has control. `, reason ?? ""];
  return reason ? ["The agent asks for a person: ", reason] : ["The agent has control.", ""];
}

/**
 * What a phone has no keys for.
 * @param {import("./link.js").Link} link
 * @param {() => void} focusPage
 */
function touchAids(link, focusPage) {
  async function paste() {
    try {
      link.send({ type: "paste", text: await navigator.clipboard.readText() });
    } catch {
      link.tell("This browser does not let the dashboard read the clipboard. Paste from the keyboard.");
    }
  }
  return [el("button", { onclick: focusPage }, "Keyboard"), el("button", { onclick: () => link.send({ type: "copy" }) }, "Copy"), el("button", { onclick: paste }, "Paste")];
}

/** @param {import("./link.js").Link} link */
function notices(link) {
  const holder = el("div", { className: "notice", role: "status" });
  /** @param {import("../dom.js").Child[]} content */
  const show = (...content) => fill(holder, el("span", {}, ...content), el("button", { className: "icon", ariaLabel: "Dismiss", onclick: () => fill(holder) }, "×"));
  link.on("notice", show);
  link.on("copied", async (text) => {
    try {
      if (text) await navigator.clipboard.writeText(text);
    } catch {
      // There is no clipboard on plain HTTP, and Safari lends it only during the key press.
      show("Copy it from here: ", el("input", { value: text, readOnly: true, ariaLabel: "Copied text" }));
    }
  });
  link.on("state", (state) => state && !state.inControl && fill(holder));
  return holder;
}
