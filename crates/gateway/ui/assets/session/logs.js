// The console and the network: live, and as a step recorded them.

import { badge, el } from "../dom.js";

/** @typedef {{level: string, text: string, location?: string}} Line */
/** @typedef {{method: string, url: string, status: number?, blocked: boolean, failure: string?}} Request */

/** @type {Record<string, string>} */
const TONES = { error: "bad", warning: "warn" };

/** @param {Line[]} lines */
export function consoleList(lines) {
  /** @param {Line} line */
  const row = ({ level, text, location }) =>
    el("li", {}, badge(level, TONES[level] ?? "quiet"), el("div", {}, el("code", {}, text), location && el("small", { className: "muted" }, location)));
  return el("ol", { className: "log", ariaLabel: "Console" }, ...lines.map(row));
}

/** @param {Request[]} requests */
export function requestList(requests) {
  /** @param {Request} request */
  function row({ method, url, status, blocked, failure }) {
    const outcome = blocked ? "blocked" : String(status ?? (failure ? "failed" : "open"));
    const tone = blocked || failure || Number(status) >= 400 ? "bad" : status ? "good" : "quiet";
    return el("li", {}, badge(outcome, tone), el("div", {}, el("code", {}, el("strong", {}, method), " ", url), failure && el("small", { className: "rule" }, failure)));
  }
  return el("ol", { className: "log", ariaLabel: "Requests" }, ...requests.map(row));
}

/** @typedef {{time: number, method: string?, url: string, reason: string}} Refusal */

/**
 * Adds what the audit alone has kept: the refusals of an earlier browser, or after the last step.
 * @param {Request[]} requests
 * @param {Refusal[]} refusals
 * @returns {Request[]}
 */
export function withRefusals(requests, refusals) {
  /** @param {string} address */
  function target(address) {
    const url = URL.parse(address);
    return url && `${url.hostname}:${url.port || (/^(https|wss):/.test(url.protocol) ? 443 : 80)}`;
  }
  /** @type {(request: Request, refusal: Refusal) => boolean} */
  const isSame = (request, { method, url }) => request.blocked && (method ? request.url.split("?")[0] : target(request.url)) === url;
  const more = refusals.filter((refusal) => !requests.some((request) => isSame(request, refusal)));
  return [...more.map(({ method, url, reason }) => ({ method: method ?? "CONNECT", url, status: null, blocked: true, failure: reason })), ...requests];
}
