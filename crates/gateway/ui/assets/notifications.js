// The browser's own notifications, for a person who is in another window.

import { approvalPath } from "./approval.js";
import { el } from "./dom.js";
import { sessionName, sessionPath } from "./session/model.js";

/**
 * Gives the button that asks for the permission.
 * @param {import("./pending.js").Pending} pending
 * @param {AbortSignal} signal
 * @param {(address: string) => void} go
 */
export function notifications(pending, signal, go) {
  const permission = () => globalThis.Notification?.permission;
  const button = el("button", { hidden: permission() !== "default", onclick: () => Notification.requestPermission().then(() => (button.hidden = true)) }, "Notify me");
  /** @type {Map<string, Notification?>} By the address that each leads to. */
  const told = new Map();

  /** @type {(address: string, title: string, body: string) => Notification?} */
  function notify(address, title, body) {
    if (permission() !== "granted") return null;
    try {
      // With the tag, several tabs show one.
      return Object.assign(new Notification(title, { body, tag: address }), { onclick: () => [focus(), go(address)] });
    } catch {
      // Phones show them only for a service worker.
      return null;
    }
  }

  pending.watch(signal, () => {
    const waiting = [
      ...(pending.approvals ?? []).map((it) => [`/ui${approvalPath(it.id)}`, "An approval waits", it.summary]),
      ...(pending.askers ?? []).map((it) => [`/ui${sessionPath(it.id)}`, `${sessionName(it)} asks for a person`, it.takeover?.reason ?? ""]),
    ];
    for (const [address, title, body] of waiting) if (!told.has(address)) told.set(address, notify(address, title, body));
    for (const [address, notification] of told) {
      if (waiting.some(([own]) => own === address)) continue;
      notification?.close();
      told.delete(address);
    }
  });
  return button;
}
