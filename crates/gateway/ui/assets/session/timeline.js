// A session's steps, with the page before and after each. They outlast the session.

import { call } from "../api.js";
import { badge, el, empty, facts, fill, redraw } from "../dom.js";
import { words } from "../format.js";
import { picture } from "../modal.js";
import { consoleList, requestList, withRefusals } from "./logs.js";

const REPLAY_MS = 1500;
const MOST_STEPS = 2000;

/**
 * @typedef {object} Step
 * @property {number} number
 * @property {string} command
 * @property {string?} element
 * @property {Record<string, unknown>?} arguments
 * @property {number} started
 * @property {number} ended
 * @property {{code: string, message: string}?} failure
 * @property {{url: string, title: string}} page
 * @property {string?} before_url
 * @property {string?} after_url
 * @property {import("./logs.js").Line[]} console
 * @property {import("./logs.js").Request[]} requests
 * @property {number} left_out
 * @property {string} [identity]
 */

export class Timeline {
  element = el("div");
  /** @type {Step[]} */
  steps = [];
  /** @type {import("./logs.js").Refusal[]} */
  refusals = [];
  /** @type {string?} */
  forkedFrom = null;
  #list = el("ol", { ariaLabel: "Steps" });
  #detail = el("div", { className: "step" });
  #play = el("button", { onclick: () => (this.#timer ? this.#stop() : this.#replay(0)) }, "Replay");
  #note = el("p", { className: "muted" });
  #whole = el("div", { className: "timeline" }, el("header", {}, this.#play, this.#note), this.#list, this.#detail);
  /** @type {Step | undefined} */
  #chosen;
  #timer = 0;
  #source = "";

  /**
   * @param {string} path The session's.
   * @param {AbortSignal} signal
   */
  constructor(path, signal) {
    this.path = path;
    signal.addEventListener("abort", () => this.#stop());
    fill(this.element, empty("No steps yet", "Each thing that the agent does will be listed here."));
  }

  get hasTrace() {
    return this.#source === "trace";
  }

  async load() {
    const last = this.steps.at(-1);
    const { steps, more, source, refusals, forked_from: from } = await call("GET", `${this.path}/timeline?after=${last?.number ?? 0}`);
    [this.refusals, this.forkedFrom] = [refusals, from];
    // The two sources number their steps differently.
    const isAnew = last && source !== this.#source;
    this.#source = source;
    if (isAnew) {
      this.steps = [];
      fill(this.#list);
    } else if (steps.length > 0) this.#add(steps, this.#chosen === last && !this.#whole.contains(document.activeElement));
    if (isAnew || (more && steps.length > 0)) await this.load();
    else this.#mark();
  }

  /** @param {number} at Its requests, and the refusals from its start until the next step's. */
  #requestsOf(at) {
    const [{ started, requests }, next] = [this.steps[at], this.steps[at + 1]];
    return withRefusals(requests, this.refusals.filter(({ time }) => time >= started && time < (next?.started ?? Infinity)));
  }

  #mark() {
    this.#list.querySelectorAll(".marks").forEach((marks, at) => {
      const blocked = this.steps[at].failure ? 0 : this.#requestsOf(at).filter((it) => it.blocked).length;
      redraw(/** @type {HTMLElement} */ (marks), blocked, () => [blocked > 0 && badge(`${blocked} blocked`, "bad")]);
    });
  }

  /**
   * @param {Step[]} steps
   * @param {boolean} follow Whether to move on to the newest.
   */
  #add(steps, follow) {
    if (!this.element.contains(this.#whole)) fill(this.element, this.#whole);
    this.steps.push(...steps);
    this.#list.append(...steps.map((step) => this.#row(step)));
    for (; this.steps.length > MOST_STEPS; this.steps.shift()) this.#list.firstChild?.remove();
    const count = this.steps.length === 1 ? "1 step." : `${this.steps.length} steps.`;
    fill(this.#note, count, this.#source === "audit" && " They come from the audit log: only a session with a trace has pictures.");
    if (follow || !this.#chosen || !this.steps.includes(this.#chosen)) this.#choose(this.steps[this.steps.length - 1]);
  }

  /** @param {Step} step */
  #row(step) {
    const onclick = () => {
      this.#stop();
      this.#choose(step);
    };
    const what = el("span", { className: "what muted" }, [step.element, ...Object.values(given(step)).filter((it) => !step.element || !/^e\d+$/.test(text(it)))].filter(Boolean).map(text).join(" "));
    const outcome = step.failure ? badge(step.failure.code, "bad") : el("time", {}, new Date(step.started).toLocaleTimeString());
    return el("li", {}, el("button", { onclick }, el("strong", {}, name(step), " ", el("span", { className: "marks" })), outcome, what));
  }

  /** @param {Step} step */
  #choose(step) {
    this.#chosen = step;
    this.#list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = this.#list.children[this.steps.indexOf(step)];
    if (row instanceof HTMLElement) {
      row.ariaCurrent = "step";
      const { scrollTop, clientHeight } = this.#list;
      this.#list.scrollTop = Math.min(row.offsetTop, Math.max(scrollTop, row.offsetTop + row.offsetHeight - clientHeight));
    }
    fill(this.#detail, ...detail({ ...step, requests: this.#requestsOf(this.steps.indexOf(step)) }, this.hasTrace));
  }

  /** @param {number} index */
  #replay(index) {
    if (index >= this.steps.length) return this.#stop();
    this.#choose(this.steps[index]);
    this.#play.textContent = "Stop";
    this.#timer = setTimeout(() => this.#replay(index + 1), REPLAY_MS);
  }

  #stop() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#play.textContent = "Replay";
  }
}

/** @param {Step} step */
const name = ({ command }) => words(command.replace(/^browser[_.]/, "").replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`));

/** @param {unknown} value */
const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** @param {Step} step */
function given(step) {
  // The audit keeps a whole command, and a trace only its parameters.
  const all = Object.entries((step.arguments?.command ? step.arguments.params : step.arguments) ?? {});
  return Object.fromEntries(all.filter(([, value]) => value != null && value !== false && !["", "[]", "{}"].includes(text(value))));
}

/**
 * @param {Step} step
 * @param {boolean} hasPictures
 */
function detail(step, hasPictures) {
  /** @type {(label: string, url: string?) => HTMLElement} */
  const figure = (label, url) =>
    el("figure", {}, el("figcaption", {}, label), url ? picture(new URL(url, location.href).pathname, `${label} the step`) : el("p", { className: "picture muted" }, "No picture."));
  const rows = Object.entries(given(step)).map(([key, value]) => `${key}: ${text(value)}`);
  return [
    hasPictures && el("div", { className: "pair" }, figure("Before", step.before_url), figure("After", step.after_url)),
    step.failure && el("p", { className: "rule" }, step.failure.message),
    facts([["Step", name(step)], ["On", step.element], ["With", rows.length > 0 && el("code", {}, rows.join(", "))], ["Page", step.page?.title], ["Address", step.page?.url], ["By", step.identity], ["Took", `${step.ended - step.started} ms`]]),
    step.console.length > 0 && consoleList(step.console),
    step.requests.length > 0 && requestList(step.requests),
    step.left_out > 0 && el("p", { className: "muted" }, `${step.left_out} older lines and requests were left out.`),
  ];
}
