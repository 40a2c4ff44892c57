// The form that opens a session.

import { call } from "../api.js";
import { el, fill, problem } from "../dom.js";
import { ask, field } from "../modal.js";
import { sessionPath } from "./model.js";

/** @returns {Promise<{namespace: string, name: string}[]>} */
export const ownPolicies = async () => (await call("GET", "/pii-scrubber")).policies;

/**
 * @param {import("../routes.js").Go} go
 * @param {import("../pages/profiles.js").Profile} [from]
 */
export function openSession(go, from) {
  const policy = el("select", { required: true, onchange: offerProfiles });
  const address = el("input", { inputMode: "url", autocapitalize: "off", spellcheck: false, placeholder: "https://example.com/", autofocus: true });
  const [profile, trouble] = [el("select"), el("div")];
  const name = el("input", { maxLength: 200, placeholder: "Optional" });
  const [trace, headed] = [el("input", { type: "checkbox" }), el("input", { type: "checkbox" })];
  /** @type {{namespace: string, name: string}[]} */
  let policies = [];
  /** @type {import("../pages/profiles.js").Profile[]} */
  let profiles = [];

  /** @type {(profile: import("../pages/profiles.js").Profile, policy: {namespace: string, name: string}) => boolean} */
  const fits = (profile, policy) => profile.namespace === policy.namespace && profile.policies.includes(policy.name);

  function offerProfiles() {
    const names = profiles.filter((it) => fits(it, policies[policy.selectedIndex])).map((it) => it.profile_name);
    fill(profile, el("option", { value: "" }, "None"), ...names.map((value) => el("option", { value, selected: value === from?.profile_name }, value)));
  }

  async function load() {
    try {
      [policies, profiles] = await Promise.all([ownPolicies(), call("GET", "/auth-profiles")]);
      policies = policies.filter((it) => !from || fits(from, it));
      fill(policy, ...policies.map((it) => el("option", {}, `${it.namespace}/${it.name}`)));
      fill(trouble, policies.length === 0 && problem("There is no policy that you may use. Ask an admin for one."));
      if (policies.length > 0) offerProfiles();
    } catch (error) {
      fill(trouble, problem(error, load));
    }
  }

  /** @param {AbortSignal} cancelled */
  async function submit(cancelled) {
    const { namespace, name: policyName } = policies[policy.selectedIndex];
    const typed = address.value.trim();
    const session = await call("POST", "/sessions", {
      namespace,
      policy: policyName,
      name: name.value.trim() || null,
      start_url: typed ? `${typed.includes("://") ? "" : "https://"}${typed}` : null,
      auth_profile: profile.value || null,
      trace: trace.checked,
      headed: headed.checked,
    });
    if (cancelled.aborted) await call("DELETE", sessionPath(session.id));
    else go(`/ui${sessionPath(session.id)}`, session.notices);
  }

  const choices = [field("Record a trace, with pictures of each step", trace), field("Headed: full Chromium, with a desktop", headed)];
  ask({ title: "Open a session", verb: "Open", submit }, trouble, field("Address", address), field("Policy", policy), field("Profile", profile), field("Name", name), ...choices);
  load();
}
