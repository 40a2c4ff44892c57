// Calls to the gateway. The browser adds the cookie; no script ever holds a credential.

const READ_DEADLINE_MS = 30_000;
/** A change may have to wait for a new pod. */
const CHANGE_DEADLINE_MS = 300_000;

/**
 * @typedef {object} Identity
 * @property {string} name
 * @property {boolean} authenticated
 * @property {{role: "agent" | "operator" | "admin", namespace: string?, policy: string?}[]} reach
 */

/**
 * Whether the gateway will let this identity act as an operator there.
 * @param {Identity} identity
 * @param {{namespace: string, policy: string}} place
 */
export const operates = ({ reach }, { namespace, policy }) =>
  reach.some((it) => it.role !== "agent" && (it.namespace ?? namespace) === namespace && (it.policy ?? policy) === policy);

export class ApiError extends Error {
  /**
   * @param {number} status 0 if the gateway did not answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** Fires `signed-out` when the cookie no longer works. */
export const gateway = new EventTarget();

let clockOffset = 0;
let shownName = "";

/** @param {Identity} identity Tabs share one cookie, so the gateway refuses a call once that is another's. */
export const actAs = ({ name, authenticated }) => void (shownName = authenticated ? name : "");

/** The time by the gateway's clock, which is the one that approvals expire by. */
export const now = () => Date.now() + clockOffset;

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body] A Blob is sent as it is.
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const response = await fetch(path, {
    method,
    signal: AbortSignal.timeout(method === "GET" ? READ_DEADLINE_MS : CHANGE_DEADLINE_MS),
    headers: { ...(body && { "content-type": "application/json" }), ...(shownName && { "x-cloche-shown-name": encodeURIComponent(shownName) }) },
    body: body instanceof Blob ? body : body && JSON.stringify(body),
  }).catch(() => {
    throw new ApiError(0, "The gateway does not answer.");
  });
  const offset = Date.parse(response.headers.get("date") ?? "") - Date.now();
  // The header has whole seconds, so following small changes would make a countdown stutter.
  if (Math.abs(offset - clockOffset) > 3000) clockOffset = offset;
  if (response.ok) return response.status === 204 ? null : response.json();
  if (response.status === 401 && !path.startsWith("/ui/auth/")) gateway.dispatchEvent(new Event("signed-out"));
  const answer = await response.json().catch(() => null);
  throw new ApiError(response.status, answer?.error?.message ?? `The gateway answered ${response.status}.`);
}

/**
 * Runs `work` now, and again `ms` after each run, until `signal` is aborted.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @param {() => unknown} work
 */
export async function every(ms, signal, work) {
  while (!signal.aborted) {
    await work();
    await new Promise((resolve) => setTimeout(resolve, ms));
  }
}
