// What can be done to a session as a whole.

import { call } from "../api.js";
import { el } from "../dom.js";
import { ask, explanation, field } from "../modal.js";
import { hasEnded, sessionName, sessionPath } from "./model.js";
import { share } from "./share.js";

/**
 * @typedef {object} Stage
 * @property {boolean} isOperator
 * @property {(address: string) => void} go
 * @property {(doing: string, work: () => Promise<unknown>) => void} run Shows progress and failure.
 * @property {(...content: import("../dom.js").Child[]) => void} say
 */

/** @param {string} value */
export const profileNameInput = (value) =>
  el("input", { value, required: true, maxLength: 120, autocapitalize: "off", spellcheck: false, pattern: "[A-Za-z0-9][\\w.\\-]*", title: "Letters, digits, dots, dashes and underscores" });

/**
 * @param {import("./model.js").Session} session
 * @param {Stage} stage
 */
export function actions(session, { isOperator, go, run, say }) {
  const path = sessionPath(session.id);
  const trace = session.trace && el("a", { className: "button", href: `${path}/trace`, download: `${session.id}-trace.zip` }, "Download trace");
  if (hasEnded(session)) return [trace];

  /** @type {(label: string, onclick: () => void, className?: string) => HTMLButtonElement} */
  const button = (label, onclick, className = "") => el("button", { onclick, className }, label);
  /** @type {(label: string, doing: string, route: string, body?: object) => HTMLButtonElement} */
  const change = (label, doing, route, body = {}) => button(label, () => run(doing, () => call("POST", `${path}/${route}`, body)));

  function saveLogin() {
    const name = profileNameInput(session.auth_profile ?? "");
    async function submit() {
      const { profile_name: saved } = await call("POST", `${path}/auth-profiles`, { profile_name: name.value });
      say(`Saved as ${saved}. `, el("a", { href: "/ui/profiles" }, "See the profiles"));
    }
    const about = explanation("The session's cookies and storage are kept, encrypted, for new sessions to start from. A profile of the same name is replaced.");
    ask({ title: "Save the login as a profile", verb: "Save", submit }, about, field("Profile name", name));
  }

  const fork = () => run("Forking…", async () => go(`/ui${sessionPath((await call("POST", `${path}/fork`, {})).id)}`));

  function close() {
    const submit = () => call("DELETE", path).then(() => run("Closing…", async () => {}));
    ask({ title: `Close ${sessionName(session)}?`, verb: "Close the session", isDangerous: true, submit }, explanation("Its browser is thrown away, with any login that is not saved."));
  }

  const isActive = session.status === "active";
  const mode = session.headed ? "headless" : "headed";
  return [
    isActive && button("Save login", saveLogin),
    isOperator && button("Share", () => share(path)),
    isActive && button("Fork", fork),
    isActive && change(`Switch to ${mode}`, `Switching to ${mode}…`, "shadow-browse", { headed: !session.headed }),
    isActive && change("Suspend", "Suspending…", "suspend"),
    session.status === "suspended" && button("Resume", () => run("Resuming…", () => call("POST", `${path}/resume`, {})), "primary"),
    trace,
    button("Close", close, "danger"),
  ];
}
