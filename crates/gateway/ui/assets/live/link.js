// The socket of a live view. It connects again by itself until its signal is aborted.

const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 8000;
const MAX_TEXT_BYTES = 1024 * 1024;
const MAX_QUEUED_BYTES = 1024 * 1024;

/**
 * @typedef {object} State
 * @property {{index: number, url: string, title: string, active: boolean}[]} tabs
 * @property {{width: number, height: number}} viewport
 * @property {{reason: string?, person: string?}} takeover
 * @property {boolean} inControl
 * @property {{kind: string, message: string, default_text?: string}?} dialog
 * @property {string?} loadFailure
 * @property {string?} challenge The origin that asks for a user name and a password.
 * @property {boolean?} chooser While a file chooser is open: whether it takes several files.
 * @property {boolean} hasDesktop
 */

/** @typedef {{state: State?, frame: Blob, notice: string, copied: string, closed: string}} Events */

/** @param {string} path */
export const socketAddress = (path) => `${location.origin.replace(/^http/, "ws")}${path}`;

export class Link {
  /** @type {State?} Null while there is no connection. */
  state = null;
  #events = new EventTarget();
  /** @type {WebSocket | undefined} */
  #socket;

  /**
   * @param {string} path
   * @param {AbortSignal} signal
   * @param {string[]} [protocols]
   */
  constructor(path, signal, protocols) {
    this.signal = signal;
    signal.addEventListener("abort", () => this.#socket?.close());
    this.#connect(() => new WebSocket(socketAddress(path), protocols), FIRST_RETRY_MS);
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(detail: Events[Name]) => void} listener
   */
  on(name, listener) {
    this.#events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail), { signal: this.signal });
  }

  /** @param {string} text Shown as the browser's own notices are. */
  tell(text) {
    this.#emit("notice", text);
  }

  /**
   * Input is dropped while there is no connection: sent late, it would land on a page unseen.
   * @param {{type: string} & Record<string, unknown>} input
   */
  send(input) {
    if (typeof input.text === "string" && new Blob([JSON.stringify(input.text)]).size > MAX_TEXT_BYTES) return this.tell("That text is over 1 MiB.");
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify(input));
  }

  /** Waits until little is queued. False if the connection was lost meanwhile. */
  async drain() {
    const socket = this.#socket;
    const isOpen = () => socket?.readyState === WebSocket.OPEN;
    while (isOpen() && Number(socket?.bufferedAmount) > MAX_QUEUED_BYTES) await new Promise((resolve) => setTimeout(resolve, 50));
    return isOpen();
  }

  /**
   * @param {() => WebSocket} open
   * @param {number} retryMs
   */
  #connect(open, retryMs) {
    if (this.signal.aborted) return;
    const socket = (this.#socket = open());
    socket.onmessage = ({ data }) => {
      if (data instanceof Blob) return this.#emit("frame", data);
      const message = JSON.parse(data);
      if (message.type !== "state") return this.#emit(message.type, message.text);
      retryMs = FIRST_RETRY_MS;
      this.#emit("state", (this.state = message));
    };
    socket.onclose = ({ reason }) => {
      this.#emit("state", (this.state = null));
      this.#emit("closed", reason);
      setTimeout(() => this.#connect(open, Math.min(retryMs * 2, LAST_RETRY_MS)), retryMs);
    };
  }

  /**
   * @param {string} name
   * @param {unknown} detail
   */
  #emit(name, detail) {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
