// The approvals that wait. One poll feeds the inbox, the menu's count and the tab's title.

import { call, every } from "./api.js";

const POLL_MS = 2000;
export const MOST_PENDING = 100;

export class Pending extends EventTarget {
  /** @type {import("./approval.js").Approval[] | null} Oldest first. Null until the first answer. */
  approvals = null;
  /** @type {unknown} Why the last poll failed. */
  error = null;

  /** @param {AbortSignal} signal */
  constructor(signal) {
    super();
    every(POLL_MS, signal, () => this.#poll());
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
