// One held write, and the buttons that decide it.

import { call, now, operates } from "./api.js";
import { badge, el, facts, fill, problem } from "./dom.js";
import { fieldList } from "./fields.js";
import { statusBadge, time, timeLeft, words } from "./format.js";
import { jobAddress, runsAddress } from "./jobs/model.js";
import { field } from "./modal.js";
import { ruleText } from "./rules.js";

/**
 * @typedef {object} Approval
 * @property {string} id
 * @property {string} session_id
 * @property {string} namespace
 * @property {string} policy
 * @property {string} kind
 * @property {string} status
 * @property {string} summary
 * @property {import("./fields.js").Field[]} fields
 * @property {boolean} fields_cut
 * @property {{id: string, schedule_id: string?, schedule_name: string?}?} job
 * @property {string} reason
 * @property {string} action
 * @property {string} origin
 * @property {{method: string, url: string, headers: Record<string, unknown>, body: string?}} request
 * @property {boolean} redacted Whether `request` is the copy for those who cannot approve it.
 * @property {string[]} hidden What an approver's copy leaves out.
 * @property {import("./rules.js").Rule[]} rules What "always" would keep, or the hosts that it would open.
 * @property {string[]} already_sent
 * @property {string[]} scopes Those that may be chosen.
 * @property {Delivery?} outcome
 * @property {string?} screenshot_url
 * @property {string} requester
 * @property {string?} scope
 * @property {string} created_at
 * @property {string} expires_at
 * @property {string?} decided_by
 * @property {string?} decision_comment
 */

/** @typedef {{state: "not_sent" | "sent" | "unknown", reason?: string, status?: number?, failure?: string?}} Delivery */

/** @type {Record<string, string>} */
const OUTCOMES = {
  approved: "It is sent when the agent goes on.",
  rejected: "It will never be sent.",
  expired: "Its time ran out, so it was never sent.",
};

/** @type {Record<string, string>} */
const SCOPES = { session: " for the session", always: " for good" };

/** @param {Delivery} delivery */
export function deliveryText({ state, reason, status, failure }) {
  if (state === "not_sent") return `It was not sent: ${reason}.`;
  if (state === "unknown") return `It may have left: ${reason}.`;
  if (failure) return `It was sent, and then failed: ${failure}. The site may have acted on it.`;
  return status ? `It was sent. The site answered HTTP ${status}.` : "It was sent.";
}

/** @param {string} id */
export const approvalPath = (id) => `/approvals/${encodeURIComponent(id)}`;

/** @param {Approval} approval */
export const kindBadge = ({ kind }) => badge(words(kind), ["payment", "destructive"].includes(kind) ? "bad" : kind === "write" ? "quiet" : "warn");

export class ApprovalCard {
  #clock = el("span", { className: "clock", role: "timer" });
  #footer = el("footer", { tabIndex: -1, ariaLive: "polite" });
  /** @type {Map<string, HTMLInputElement>} */
  #assetsOnly = new Map();

  /**
   * @param {Approval} approval
   * @param {import("./api.js").Identity} identity
   * @param {{whole: boolean}} options `whole` for the approval's own page.
   */
  constructor(approval, identity, { whole }) {
    this.approval = approval;
    this.identity = identity;
    this.comment = whole ? el("input", { maxLength: 500, placeholder: "Comment (optional)", ariaLabel: "Comment" }) : null;
    const { summary: title, job } = approval;
    const heading = el("h2", {}, whole ? title : el("a", { href: `/ui${approvalPath(approval.id)}` }, title));
    const about = facts([
      ["Action", approval.action],
      ["Why it is held", approval.reason],
      ["Page", approval.origin],
      ["Asked by", approval.requester],
      ["For", job && el("a", { href: jobAddress(job.id) }, "A job")],
      ["Schedule", job?.schedule_id && el("a", { href: runsAddress(job.schedule_id) }, job.schedule_name ?? job.schedule_id)],
      ["Policy", `${approval.namespace}/${approval.policy}`],
      ["Session", el("a", { href: `/ui/sessions/${encodeURIComponent(approval.session_id)}` }, approval.session_id)],
      ["Already sent", approval.already_sent.join(", ")],
      ["Always allows", approval.kind === "write" && approval.scopes.includes("always") && approval.rules.map(ruleText).join("; ")],
      ["Held at", whole && time(approval.created_at)],
    ]);
    this.element = el(
      "article",
      { className: "card approval", ariaLabel: title },
      el("header", {}, kindBadge(approval), heading, this.#clock),
      el("div", { className: "story" }, request(approval), about),
      screenshot(approval),
      this.#footer,
    );
    this.#showState();
  }

  get isPending() {
    return this.approval.status === "pending";
  }

  /** Whether nothing more will be known of it. */
  get isFinal() {
    const { outcome } = this.approval;
    return outcome?.state === "not_sent" || Boolean(outcome?.status || outcome?.failure);
  }

  /** @param {Approval} approval */
  update(approval) {
    // A poll that began before a decision may answer after it.
    const state = (/** @type {Approval} */ { status, outcome }) => JSON.stringify([status, outcome]);
    if (state(approval) === state(this.approval) || approval.status === "pending") return;
    this.approval = approval;
    const hadFocus = this.#footer.contains(document.activeElement);
    this.#showState();
    if (hadFocus) this.#footer.focus({ preventScroll: true });
  }

  async refresh() {
    this.update(await call("GET", approvalPath(this.approval.id)));
  }

  tick() {
    const left = Date.parse(this.approval.expires_at) - now();
    this.#clock.textContent = ["pending", "approved"].includes(this.approval.status) ? timeLeft(left) : "";
    this.#clock.classList.toggle("urgent", left < 60_000);
  }

  #showState() {
    const { status, scope, outcome, decided_by: by, decision_comment: comment } = this.approval;
    this.tick();
    if (this.isPending) return fill(this.#footer, this.#obstacle() ?? this.#buttons());
    const decision = by && `${status === "rejected" ? "Rejected" : "Allowed"}${SCOPES[scope ?? ""] ?? ""} by ${by}.`;
    const sentence = [decision, OUTCOMES[status] ?? (outcome && deliveryText(outcome)), comment && `“${comment}”`].filter(Boolean).join(" ");
    const shown = status === "executed" && (outcome?.failure || outcome?.state === "unknown") ? "unknown" : status;
    const mayDecide = operates(this.identity, this.approval);
    const audit = mayDecide && el("a", { href: `/ui/audit?${new URLSearchParams({ approval_id: this.approval.id })}` }, "Its audit");
    const buttons = el("fieldset");
    fill(buttons, mayDecide && status === "approved" && el("button", { className: "danger", onclick: () => this.#decide(buttons, "reject") }, "Withdraw"));
    fill(this.#footer, el("div", { className: "outcome" }, statusBadge(shown), el("span", {}, sentence, " ", audit), buttons));
  }

  /** Says beforehand what the gateway would refuse. */
  #obstacle() {
    return operates(this.identity, this.approval) ? null : el("p", { className: "outcome muted" }, "Only an operator of this policy can decide.");
  }

  #buttons() {
    const isOwn = this.identity.authenticated && this.identity.name === this.approval.requester;
    const buttons = el("fieldset", { className: "decision", ariaLabel: "Decide" }, this.comment);
    /** @type {(label: string, className: string, verb: string, scope?: string) => HTMLButtonElement} */
    const button = (label, className, verb, scope) => el("button", { className, onclick: () => this.#decide(buttons, verb, scope) }, label);
    buttons.append(...(isOwn ? [el("span", { className: "muted" }, "You asked for this, so someone else must allow it.")] : this.#waysToAllow(button)));
    buttons.append(button("Reject", "danger", "reject"));
    return buttons;
  }

  /** @param {(label: string, className: string, verb: string, scope?: string) => HTMLButtonElement} button */
  #waysToAllow(button) {
    const { kind, scopes, rules } = this.approval;
    // A host or a pair of sites is never opened for less than the session.
    const offered = scopes.filter((scope) => scope !== "once" || !["host", "disclosure"].includes(kind));
    const label = (/** @type {string} */ scope) => (scope === "always" ? "Always allow" : `Allow${SCOPES[scope] ?? " once"}`);
    for (const { host } of kind === "host" ? rules : []) this.#assetsOnly.set(host, el("input", { type: "checkbox" }));
    const boxes = [...this.#assetsOnly].map(([host, box]) => field(`${host} for assets only`, box));
    return [...boxes, ...offered.map((scope, at) => button(label(scope), at === 0 ? "primary" : "", "approve", scope))];
  }

  /**
   * @param {HTMLFieldSetElement} buttons
   * @param {string} verb
   * @param {string} [scope]
   */
  async #decide(buttons, verb, scope) {
    this.#footer.focus({ preventScroll: true });
    buttons.disabled = true;
    try {
      const comment = this.comment?.value.trim() || undefined;
      const assets = [...this.#assetsOnly].filter(([, box]) => box.checked).map(([host]) => host);
      this.update(await call("POST", `${approvalPath(this.approval.id)}/${verb}`, { scope, comment, assets_only: assets }));
    } catch (error) {
      buttons.disabled = false;
      if (this.isPending) fill(this.#footer, buttons);
      this.#footer.append(problem(error));
    }
  }
}

/** @param {Approval} approval */
function request({ request: { method, url, headers, body }, fields, fields_cut: isCut, hidden, redacted }) {
  const head = [`${method} ${url}`, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  return el(
    "div",
    { className: "request" },
    el("p", { className: "address-line" }, el("strong", {}, method), " ", url.split("?")[0]),
    fields.length > 0 && fieldList(fields),
    isCut && el("p", { className: "cut" }, "There is more than this. Read the raw request before you allow it."),
    hidden.length > 0 && el("p", { className: "muted" }, `Not shown: ${hidden.join("; ")}.`),
    redacted && el("p", { className: "muted" }, "This is the redacted copy, which may hide part of what is sent."),
    el("details", {}, el("summary", {}, "Raw request"), el("pre", { tabIndex: 0 }, [head.join("\n"), body].filter(Boolean).join("\n\n"))),
  );
}

/** @param {Approval} approval */
function screenshot({ id, screenshot_url: url }) {
  const missing = el("p", { className: "muted" }, "No picture of the page.");
  const figure = el("figure", {}, missing);
  if (!url) return figure;
  const image = () => el("img", { src: `${approvalPath(id)}/screenshot`, alt: "The page when the write was held", onerror: () => fill(figure, missing) });
  const large = el("dialog", { onclick: () => large.close() });
  const enlarge = () => {
    if (!large.firstChild) fill(large, image(), el("button", {}, "Close"));
    large.showModal();
  };
  fill(figure, el("button", { title: "Enlarge", onclick: enlarge }, image()), large);
  return figure;
}
