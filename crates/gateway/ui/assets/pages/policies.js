// What each policy allows, what approvers have added to it, and what it refuses most.

import { ApiError, call } from "../api.js";
import { approvalPath } from "../approval.js";
import { badge, el, empty, facts, fill, loading, problem } from "../dom.js";
import { time } from "../format.js";
import { ask, explanation } from "../modal.js";
import { ruleText } from "../rules.js";
import { sessionPath } from "../session/model.js";

/** @typedef {import("../rules.js").Rule} Rule */

/**
 * @typedef {object} Policy
 * @property {string} namespace
 * @property {string} name
 * @property {{mode: string, allow?: Rule[], deny?: string[], direct?: {cidr: string}[], privateRanges?: string[], flows?: {from: string, to: string}[]}} [egress] Missing once the policy has gone.
 * @property {{mode: string, grants?: string[]}} [actions]
 * @property {{hosts?: boolean}} [approvals]
 * @property {string[]} [secrets]
 * @property {{host: string, count: number}[]} [refused_hosts]
 */

/**
 * @typedef {object} Remembered
 * @property {string} id
 * @property {string} namespace
 * @property {string} policy
 * @property {string?} session_id
 * @property {Rule} rule
 * @property {string} approval_id
 * @property {string} created_by
 * @property {string} created_at
 */

/** @type {Record<string, string>} */
const MODES = {
  Confirm: "Each waits for a person's approval.",
  Allow: "They are sent unasked.",
  NoWrites: "None is sent. The agent may click and type.",
  ReadOnly: "None is sent, and the agent may not click or type.",
};

/** @type {import("../routes.js").Page} */
export function policies() {
  const list = el("div", { className: "cards" }, loading());

  async function load() {
    try {
      /** @type {[Policy[], Remembered[]]} */
      const [all, remembered] = await Promise.all([call("GET", "/policies"), call("GET", "/remembered-rules")]);
      const rulesOf = (/** @type {Policy} */ { namespace, name }) => remembered.filter((it) => it.namespace === namespace && it.policy === name);
      // A rule stays with its policy's name, so it can be revoked after the policy has gone.
      for (const rule of remembered) if (!all.some((it) => rulesOf(it).includes(rule))) all.push({ namespace: rule.namespace, name: rule.policy });
      fill(list, ...all.map((it) => card(it, rulesOf(it), load)), all.length === 0 && empty("No policies", "Those that you operate will be listed here."));
    } catch (error) {
      const isForbidden = error instanceof ApiError && error.status === 403;
      fill(list, isForbidden ? empty("Policies are for operators", "Sign in with a name that has that role.") : problem(error, load));
    }
  }

  load();
  return [el("h1", {}, "Policies"), list];
}

/** @param {string[]} [texts] */
const lines = (texts = []) => texts.length > 0 && el("ul", {}, ...texts.map((text) => el("li", {}, text)));

/** @type {(policy: Policy, remembered: Remembered[], onRevoked: () => Promise<void>) => HTMLElement} */
function card({ namespace, name, egress, actions, approvals, secrets, refused_hosts: refused = [] }, remembered, onRevoked) {
  const title = `${namespace}/${name}`;
  const allows = facts([
    ["Hosts", egress && (lines(egress.allow?.map(ruleText)) || "None is listed.")],
    ["Other hosts", egress && (egress.mode === "Audit" ? "Public ones are allowed, and recorded." : approvals?.hosts ? "Refused, until a person opens them." : "Refused.")],
    ["Never", egress?.deny?.join(", ")],
    ["Private ranges", egress?.privateRanges?.join(", ")],
    ["Past the proxy", egress?.direct?.map(({ cidr }) => cidr).join(", ")],
    ["Open flows", lines(egress?.flows?.map(({ from, to }) => `${from} to ${to}`))],
    ["Writes", actions && MODES[actions.mode]],
    ["Grants", actions?.grants?.join(", ")],
    ["Secrets", secrets?.join(", ")],
  ]);
  const audit = el("a", { href: `/ui/audit?${new URLSearchParams({ policy: title, refused: "true" })}` }, "Every refusal");
  return el(
    "article",
    { className: "card profile policy", ariaLabel: title },
    el("div", { className: "heading" }, el("h2", {}, title), badge(actions?.mode ?? "gone", actions?.mode === "Allow" ? "warn" : "quiet")),
    allows,
    el("h3", {}, "Remembered rules"),
    remembered.length > 0 ? el("ul", { className: "shares" }, ...remembered.map((it) => row(it, onRevoked))) : explanation("None. When you always allow a request or open a host, its rule appears here."),
    el("h3", {}, "Most often refused, in the last week"),
    refused.length > 0 ? facts(refused.map(({ host, count }) => [host, `${count.toLocaleString()}×`])) : explanation("Nothing."),
    refused.length > 0 && el("p", {}, audit),
  );
}

/** @type {(remembered: Remembered, onRevoked: () => Promise<void>) => HTMLElement} */
function row({ id, session_id: session, rule, approval_id: approval, created_by: by, created_at: at }, onRevoked) {
  const text = ruleText(rule);
  const submit = () => call("DELETE", `/remembered-rules/${encodeURIComponent(id)}`).then(onRevoked);
  const revoke = () => ask({ title: "Revoke this rule?", verb: "Revoke the rule", isDangerous: true, submit }, explanation(`${text} will need approval again.`));
  const reach = session ? el("a", { href: `/ui${sessionPath(session)}` }, "For one session") : "For good";
  const about = el("p", { className: "muted" }, reach, ", by ", el("a", { href: `/ui${approvalPath(approval)}` }, by), ", ", time(at));
  return el("li", { ariaLabel: text }, el("div", {}, el("code", {}, text), about), el("button", { className: "danger", onclick: revoke }, "Revoke"));
}
