// Saved logins. No cookie or stored value is shown: only an export holds them.

import { call } from "../api.js";
import { badge, el, empty, facts, fill, loading, problem } from "../dom.js";
import { time } from "../format.js";
import { ask, explanation, field } from "../modal.js";
import { sessionPath } from "../session/model.js";
import { openSession, ownPolicies } from "../session/open.js";
import { profileName } from "../session/profile-name.js";

const MAX_FILE_BYTES = 32 * 1024 * 1024;

/**
 * @typedef {object} Profile
 * @property {string} profile_name
 * @property {string} namespace
 * @property {string[]} policies
 * @property {string?} owner With none, it is shared.
 * @property {{last_modified: string, max_age_hours: number?, stale: boolean, size: number}} auth_state
 * @property {Contents} metadata
 */

/**
 * @typedef {object} Contents
 * @property {string} saved_by
 * @property {string?} saved_from_session_id
 * @property {string[]} domains
 * @property {string[]} origins
 * @property {number} cookies
 * @property {number} local_storage_items
 * @property {number} session_storage_items
 * @property {number} indexed_db_records
 * @property {number?} earliest_expiry
 */

/** @type {(name: string, namespace: string, route?: string) => string} */
const profilePath = (name, namespace, route = "") => `/auth-profiles/${encodeURIComponent(name)}${route}?${new URLSearchParams({ namespace })}`;

/** @type {import("../routes.js").Page} */
export function profiles({ identity, go }) {
  const results = el("div", {}, loading());
  const isOperator = identity.reach.some(({ role }) => role !== "agent");
  const none = empty("No profiles yet", "Open a session, take control, log in and choose Save login. Agents can then start from that login.");

  async function load() {
    try {
      /** @type {Profile[]} */
      const found = await call("GET", "/auth-profiles");
      fill(results, found.length > 0 ? el("div", { className: "cards" }, ...found.map(card)) : none);
    } catch (error) {
      fill(results, problem(error, load));
    }
  }

  /** @param {Profile} profile */
  function card(profile) {
    const { profile_name: name, namespace, auth_state: state, metadata } = profile;
    const submit = () => call("DELETE", profilePath(name, namespace)).then(load);
    const remove = () => ask({ title: `Delete ${name}?`, verb: "Delete the profile", isDangerous: true, submit }, explanation("Someone will have to log in again. Sessions that started from it go on."));
    const open = () => call("POST", profilePath(name, namespace, "/share")).then(load);
    const share = () => ask({ title: `Share ${name}?`, verb: "Share the profile", submit: open }, explanation(`Every agent of ${profile.policies.join(", ")} can then use this login of ${profile.owner}.`));
    const buttons = el(
      "div",
      { className: "actions" },
      !state.stale && el("button", { onclick: () => openSession(go, profile) }, "Open a session"),
      isOperator && !state.stale && el("a", { className: "button", href: profilePath(name, namespace, "/export"), download: `${name}.json` }, "Export"),
      isOperator && profile.owner && el("button", { onclick: share }, "Share"),
      isOperator && el("button", { className: "danger", onclick: remove }, "Delete"),
    );
    const heading = el("div", { className: "heading" }, el("h2", {}, name), badge(namespace, "quiet"), profile.owner && badge(`only ${profile.owner}`, "quiet"), state.stale && badge("too old: log in again", "warn"));
    const summary = el("p", { className: "muted" }, metadata.domains.slice(0, 4).join(", ") || "No cookies", metadata.domains.length > 4 && " and more", ` · saved by ${metadata.saved_by}, `, time(state.last_modified));
    return el("article", { className: "card profile", ariaLabel: name }, el("header", {}, heading, buttons), summary, el("details", {}, el("summary", {}, "What it holds"), contents(profile)));
  }

  load();
  const add = isOperator && el("button", { onclick: () => importProfile(load) }, "Import");
  return [el("div", { className: "title" }, el("h1", {}, "Profiles"), add), results];
}

/** @param {Profile} profile */
function contents({ policies, auth_state: state, metadata }) {
  const { earliest_expiry: expiry, saved_from_session_id: session } = metadata;
  return facts([
    ["Cookies", `${metadata.cookies}${metadata.cookies ? `, of ${metadata.domains.join(", ")}` : ""}`],
    ["First cookie expires", expiry != null && new Date(expiry * 1000).toLocaleString()],
    ["Storage of", metadata.origins.join(", ")],
    ["localStorage items", String(metadata.local_storage_items)],
    ["sessionStorage items", String(metadata.session_storage_items)],
    ["IndexedDB records", String(metadata.indexed_db_records)],
    ["Size", `${Math.ceil(state.size / 1024)} KiB, encrypted`],
    ["Usable until", state.max_age_hours ? new Date(Date.parse(state.last_modified) + state.max_age_hours * 3_600_000).toLocaleString() : null],
    ["Policies that list it", policies.join(", ")],
    ["Saved from", session ? el("a", { href: `/ui${sessionPath(session)}` }, session) : "An imported file"],
  ]);
}

/** @param {() => Promise<void>} onImported */
function importProfile(onImported) {
  const [name, namespace, trouble] = [profileName(""), el("select", { required: true }), el("div")];
  const file = el("input", { type: "file", required: true, accept: ".json,application/json" });
  let suggested = "";
  // A name that the person has typed stays.
  file.onchange = () => {
    if (name.input.value && name.input.value !== suggested) return;
    name.input.value = suggested = (file.files?.[0]?.name ?? "").replace(/\.json$/i, "").replace(/[^\w.-]+/g, "-");
  };

  async function submit() {
    const chosen = file.files?.[0];
    if (!chosen || chosen.size > MAX_FILE_BYTES) throw new Error("Choose a file of at most 32 MiB.");
    await call("POST", profilePath(await name.confirmed(namespace.value), namespace.value, "/import"), chosen);
    await onImported();
  }

  const about = explanation("Takes Playwright's storage-state JSON.");
  ask({ title: "Import a profile", verb: "Import the file", submit }, about, trouble, field("File", file), ...name.elements, field("Namespace", namespace));
  ownPolicies().then(
    (policies) => fill(namespace, ...[...new Set(policies.map((it) => it.namespace))].map((it) => el("option", {}, it))),
    (error) => fill(trouble, problem(error)),
  );
}
