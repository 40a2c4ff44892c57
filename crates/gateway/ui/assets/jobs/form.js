// The form that makes or changes a schedule.

import { call } from "../api.js";
import { el, fill, problem } from "../dom.js";
import { ask, explanation, field, modal } from "../modal.js";
import { ownPolicies } from "../session/open.js";
import { schedulePath } from "./model.js";

const PROVIDERS = ["openai", "claude", "gemini"];

/** @typedef {import("./model.js").Schedule} Schedule */

/** @type {(value: string | null | undefined, placeholder: string) => HTMLInputElement} */
const exact = (value, placeholder) => el("input", { value: value ?? "", placeholder, autocapitalize: "off", spellcheck: false });

/** @param {HTMLElement[]} fields */
const row = (...fields) => el("div", { className: "row even" }, ...fields);

/**
 * @param {() => Promise<void>} onSaved
 * @param {Schedule} [old]
 */
export function editSchedule(onSaved, old) {
  const name = el("input", { required: true, maxLength: 200, value: old?.name ?? "", autofocus: true });
  const goal = el("textarea", { required: true, rows: 2, value: old?.goal ?? "" });
  const timetable = exact(old?.schedule, "30 7 * * MON-FRI");
  const timezone = exact(old?.timezone ?? Intl.DateTimeFormat().resolvedOptions().timeZone, "UTC");
  const zones = el("datalist", { id: "time-zones" }, ...Intl.supportedValuesOf("timeZone").map((value) => el("option", { value })));
  timezone.setAttribute("list", zones.id);
  const provider = el("select", {}, ...PROVIDERS.map((value) => el("option", { value, selected: value === old?.provider }, value)));
  const steps = el("input", { type: "number", required: true, min: "1", max: "100", value: String(old?.max_steps ?? 20) });
  const policy = el("select", { required: true }, old && el("option", {}, `${old.namespace}/${old.policy}`));
  const address = exact(old?.start_url, "https://example.com/");
  const [profile, persona] = [exact(old?.auth_profile, "None"), exact(old?.proxy_persona, "None")];
  const webhook = el("input", { type: "checkbox", checked: old?.webhook_enabled ?? false });
  const trouble = el("div");

  async function submit() {
    const [namespace, policyName] = policy.value.split("/");
    const typed = address.value.trim();
    const settings = {
      name: name.value.trim(),
      goal: goal.value,
      schedule: timetable.value.trim() || null,
      timezone: timezone.value.trim() || "UTC",
      provider: provider.value,
      max_steps: steps.valueAsNumber,
      namespace,
      policy: policyName,
      start_url: typed ? `${typed.includes("://") || typed === old?.start_url ? "" : "https://"}${typed}` : null,
      auth_profile: profile.value.trim() || null,
      proxy_persona: persona.value.trim() || null,
      webhook_enabled: webhook.checked,
    };
    const saved = await (old ? call("PATCH", schedulePath(old.id), { ...settings, version: old.version }) : call("POST", "/crons", settings));
    await onSaved();
    if (saved.webhook_key) showKey(saved);
  }

  ask(
    { title: old ? `Edit ${old.name}` : "New schedule", verb: "Save", submit },
    trouble,
    field("Name", name),
    field("Goal", goal),
    row(field("Timetable (cron)", timetable), field("Time zone", timezone), zones),
    row(field("Provider", provider), field("Most steps", steps)),
    row(field("Policy", policy), field("Address", address)),
    row(field("Profile", profile), field("Proxy persona", persona)),
    field("A signed webhook may start it", webhook),
    explanation("Its runs act in your name, until another person saves it."),
  );
  ownPolicies().then(
    (policies) => policy.append(...policies.map((it) => `${it.namespace}/${it.name}`).filter((it) => it !== policy.value).map((it) => el("option", {}, it))),
    (error) => fill(trouble, problem(error)),
  );
}

/** @param {Schedule} saved */
function showKey({ id, webhook_key: key }) {
  /** @param {string} value */
  function copyable(value) {
    const input = el("input", { value, readOnly: true });
    input.onfocus = () => input.select();
    return input;
  }
  const done = el("button", { className: "primary", onclick: () => dialog.close() }, "Done");
  const about = explanation("Copy the key now: it is not shown again. To get a new one, switch the webhook off and on.");
  const address = `${location.origin}${schedulePath(id)}/trigger`;
  const dialog = modal("The webhook's key", about, field("Key", copyable(key ?? "")), field("Send to", copyable(address)), el("div", { className: "buttons" }, done));
}
