// What waits for a person. One poll feeds the inbox, the menu's counts, the tab's title and notifications.

import { call, every } from "./api.js";
import { asksForPerson } from "./session/model.js";

const POLL_MS = 2000;
/** A list of sessions asks each of their browsers. */
const SESSIONS_POLL_MS = 6000;
export const MOST_PENDING = 100;

export class Pending extends EventTarget {
  /** @type {import("./approval.js").Approval[] | null} Oldest first. Null until the first answer. */
  approvals = null;
  /** @type {import("./session/model.js").Session[] | null} Those that ask for a person. */
  askers = null;
  /** @type {unknown} Why the last poll failed. */
  error = null;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    super();
    every(POLL_MS, signal, () => this.#poll());
    // The other poll reports a failure, and tells the listeners.
    every(SESSIONS_POLL_MS, signal, () => call("GET", "/sessions").then((all) => (this.askers = all.filter(asksForPerson)), () => {}));
  }

  /**
   * Calls `listener` now, and after every poll.
   * @param {AbortSignal} signal
   * @param {() => void} listener
   */
  watch(signal, listener) {
    this.addEventListener("polled", listener, { signal });
    listener();
  }

  async #poll() {
    try {
      this.approvals = (await call("GET", `/approvals?status=pending&limit=${MOST_PENDING}`)).reverse();
      this.error = null;
    } catch (error) {
      this.error = error;
    }
    this.dispatchEvent(new Event("polled"));
  }
}
