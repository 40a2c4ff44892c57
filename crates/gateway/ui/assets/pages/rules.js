// What approvers have allowed beyond the policies.

import { ApiError, call } from "../api.js";
import { approvalPath } from "../approval.js";
import { badge, el, empty, facts, fill, loading, problem } from "../dom.js";
import { time } from "../format.js";
import { ask, explanation } from "../modal.js";
import { ruleText } from "../rules.js";

/**
 * @typedef {object} Remembered
 * @property {string} id
 * @property {string} namespace
 * @property {string} policy
 * @property {string?} session_id
 * @property {import("../rules.js").Rule} rule
 * @property {string} approval_id
 * @property {string} created_by
 * @property {string} created_at
 */

/** @type {import("../routes.js").Page} */
export function rules() {
  const list = el("div", { className: "cards" }, loading());

  async function load() {
    try {
      /** @type {Remembered[]} */
      const all = await call("GET", "/remembered-rules");
      fill(list, ...all.map(card), all.length === 0 && empty("No rules are remembered", "When you always allow a request or open a host, its rule appears here."));
    } catch (error) {
      const isForbidden = error instanceof ApiError && error.status === 403;
      fill(list, isForbidden ? empty("Rules are for operators", "Sign in with a name that has that role.") : problem(error, load));
    }
  }

  /** @param {Remembered} remembered */
  function card({ id, namespace, policy, session_id: session, rule, approval_id: approval, created_by: by, created_at: at }) {
    const text = ruleText(rule);
    const submit = () => call("DELETE", `/remembered-rules/${encodeURIComponent(id)}`).then(load);
    const revoke = () => ask({ title: "Revoke this rule?", verb: "Revoke the rule", isDangerous: true, submit }, explanation(`${text} will need approval again.`));
    const heading = el("div", { className: "heading" }, el("h2", {}, text), badge(session ? "one session" : "always", "quiet"));
    const about = facts([
      ["Policy", `${namespace}/${policy}`],
      ["Session", session && el("a", { href: `/ui/sessions/${encodeURIComponent(session)}` }, session)],
      ["Allowed by", el("a", { href: `/ui${approvalPath(approval)}` }, by)],
      ["Since", time(at)],
    ]);
    const buttons = el("div", { className: "actions" }, el("button", { className: "danger", onclick: revoke }, "Revoke"));
    return el("article", { className: "card profile", ariaLabel: text }, el("header", {}, heading, buttons), about);
  }

  load();
  return [el("h1", {}, "Remembered rules"), list];
}
