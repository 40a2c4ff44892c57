// What can be done to a session as a whole.

import { call } from "../api.js";
import { el, warnings } from "../dom.js";
import { ask, explanation } from "../modal.js";
import { hasEnded, sessionName, sessionPath } from "./model.js";
import { profileName } from "./profile-name.js";
import { share } from "./share.js";

/**
 * @typedef {object} Stage
 * @property {boolean} isOperator
 * @property {import("../routes.js").Go} go
 * @property {(doing: string, work: () => Promise<any>) => void} run Shows progress, failure and the answer's notices.
 * @property {(...content: import("../dom.js").Child[]) => void} say
 */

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
    const name = profileName(session.auth_profile ?? "");
    async function submit() {
      const saved = await call("POST", `${path}/auth-profiles`, { profile_name: await name.confirmed(session.namespace) });
      const isWhole = saved.warnings.length === 0;
      const said = `Saved as ${saved.profile_name}${isWhole ? "" : ", but it may not be whole"}. `;
      say(el("p", { className: isWhole ? "said" : "said warn" }, said, el("a", { href: "/ui/profiles" }, "See the profiles")), warnings(saved.warnings));
    }
    const about = explanation("The session's cookies and storage are kept, encrypted, for new sessions to start from.");
    ask({ title: "Save the login as a profile", verb: "Save", submit }, about, ...name.elements);
  }

  const fork = () => run("Forking…", () => call("POST", `${path}/fork`, {}).then((copy) => go(`/ui${sessionPath(copy.id)}`, copy.notices)));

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
