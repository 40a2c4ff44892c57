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
