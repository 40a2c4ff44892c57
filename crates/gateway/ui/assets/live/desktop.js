// A headed session's whole display, through noVNC. The gateway serves noVNC's modules from disk.

import { el, empty, fill } from "../dom.js";
import { socketAddress } from "./link.js";

const NOVNC = "/ui/novnc/core/rfb.js";
const RETRY_MS = 2000;

/**
 * @param {HTMLElement} holder
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {() => void} onLeave
 */
export async function showDesktop(holder, path, signal, onLeave) {
  const module = await import(NOVNC).catch(() => null);
  if (signal.aborted) return;
  signal.addEventListener("abort", () => fill(holder));
  if (!module) {
    const how = ["On the gateway's machine, run ", el("code", {}, "apt install novnc"), ", or set ", el("code", {}, "CLOCHE_NOVNC_DIR"), " to a copy of noVNC. Then reload."];
    return fill(holder, empty("noVNC is not installed", ...how));
  }

  /** @param {KeyboardEvent} event */
  function leave(event) {
    if (!event.shiftKey || event.key !== "Escape") return;
    event.preventDefault();
    event.stopPropagation();
    onLeave();
  }
  holder.addEventListener("keydown", leave, { capture: true, signal });

  function connect() {
    if (signal.aborted) return;
    const waiting = el("p", { className: "veil" }, "Connecting to the desktop…");
    fill(holder, waiting);
    const rfb = new module.default(holder, socketAddress(path));
    const disconnect = () => rfb.disconnect();
    Object.assign(rfb, { scaleViewport: true, background: "none" });
    rfb.addEventListener("connect", () => {
      waiting.remove();
      holder.querySelector("canvas")?.setAttribute("tabindex", "0");
      rfb.focus({ preventScroll: true });
    });
    rfb.addEventListener("disconnect", () => {
      signal.removeEventListener("abort", disconnect);
      setTimeout(connect, RETRY_MS);
    });
    signal.addEventListener("abort", disconnect);
  }
  connect();
}
