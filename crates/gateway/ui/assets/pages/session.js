// One session: the page that a takeover link leads to.

import { ApiError, call, every, operates } from "../api.js";
import { ApprovalCard } from "../approval.js";
import { el, empty, facts, fill, loading, problem, redraw, warnings } from "../dom.js";
import { time } from "../format.js";
import { Link } from "../live/link.js";
import { liveView } from "../live/view.js";
import { actions } from "../session/actions.js";
import { hasEnded, sessionBadge, sessionName, sessionPath } from "../session/model.js";
import { record } from "../session/record.js";

const POLL_MS = 2000;
const LINGER_MS = 6000;

/** @typedef {import("../session/model.js").Session} Session */

/** @type {import("../routes.js").Page} */
export function session({ identity, pending, parameters: [id], signal, go }) {
  const path = sessionPath(id);
  const [heading, about] = [el("div", { className: "heading" }), el("div", { className: "card about" })];
  const buttons = el("fieldset", { className: "actions", ariaLabel: "Session" });
  const message = el("div", { className: "message-line", role: "status" }, warnings(history.state?.notices));
  const stage = el("div", { className: "stage" });
  const held = heldWrites(id, identity, pending, signal);
  const page = el("div", { className: "session-page" }, loading());
  /** @type {Session | undefined} */
  let shown;
  let watching = new AbortController();
  let [asked, isFinal, hasTrace] = [0, false, false];
  /** @type {string?} */
  let forkedFrom = null;

  /** @param {import("../dom.js").Child[]} content */
  const say = (...content) => fill(message, ...content);

  /** @type {(doing: string, work: () => Promise<any>) => Promise<void>} */
  async function run(doing, work) {
    buttons.disabled = true;
    asked += 1;
    say(el("p", { className: "said" }, doing));
    await work().then((answer) => say(warnings(answer?.notices)), (error) => say(problem(error)));
    await load();
    buttons.disabled = false;
    if (document.activeElement === document.body) buttons.querySelector("button")?.focus({ preventScroll: true });
  }

  /** @param {import("../session/timeline.js").Timeline} timeline An ended session no longer says whether it was traced. */
  function onRecord(timeline) {
    ({ hasTrace, forkedFrom } = timeline);
    if (shown) show(shown);
  }

  /** @param {Session} found */
  function show(found) {
    const isFirst = !shown;
    const isOperator = operates(identity, found);
    shown = found;
    isFinal = hasEnded(found);
    if (isFirst) fill(page, el("header", {}, heading, buttons), message, held, stage, record(path, () => isOperator && shown?.status === "active", onRecord, signal), about);
    const { status, headed, reason } = found;
    redraw(heading, [status, found.takeover], () => [el("h1", {}, sessionName(found)), sessionBadge(found)]);
    redraw(buttons, [status, headed, hasTrace], () => actions({ ...found, trace: found.trace || hasTrace }, { isOperator, go, run, say }));
    redraw(about, [status, headed, reason, found.expires_at, forkedFrom], () => [details(found, forkedFrom)]);
    redraw(stage, [status, headed, status !== "active" && reason], () => {
      watching.abort();
      watching = new AbortController();
      if (status !== "active" || !isOperator) return [nothingToWatch(found)];
      return [liveView(new Link(`${path}/live`, AbortSignal.any([signal, watching.signal])), { desktopPath: `${path}/desktop` })];
    });
  }

  async function load() {
    const turn = ++asked;
    try {
      const found = await call("GET", path);
      // An answer from before a change must not undo it.
      if (turn === asked && !signal.aborted) show(found);
    } catch (error) {
      isFinal = error instanceof ApiError && error.status === 404 && !shown;
      if (isFinal) fill(page, empty("No such session", `The link is wrong or old, or its policy is not one that ${identity.name} may see.`));
      else if (!shown) fill(page, problem(error));
    }
  }

  every(POLL_MS, signal, () => isFinal || buttons.disabled || load());
  return [page];
}

/** @param {Session} session */
function nothingToWatch({ status, reason }) {
  if (status === "active") return empty("The live view is for operators", "Sign in with a name that has that role, to watch or take over.");
  if (status === "starting") return empty("The browser is starting", reason ?? "It will appear here.");
  if (status === "suspended") return empty("This session is suspended", "Its logins and tabs are saved. Resume it, or the agent's next call will. ", reason);
  return el("p", { className: "card ended" }, el("strong", {}, reason ? "This session has ended: " : "This session has ended."), reason);
}

/** @type {(session: Session, forkedFrom: string?) => HTMLElement} */
function details(session, forkedFrom) {
  const { ended_at: ended, expires_at: expires } = session;
  return facts([
    ["Id", el("code", {}, session.id)],
    ["Policy", `${session.namespace}/${session.policy}`],
    ["Forked from", forkedFrom && el("a", { href: `/ui${sessionPath(forkedFrom)}` }, forkedFrom)],
    ["Browser", !hasEnded(session) && (session.headed ? "Headed" : "Headless")],
    ["Profile", session.auth_profile],
    ["Proxy persona", session.proxy_persona],
    ["Opened", time(session.created_at)],
    ended ? ["Ended", time(ended)] : ["Ends", expires && time(expires)],
    ["Note", !hasEnded(session) && session.reason],
    ["Audit", el("a", { href: `/ui/audit?${new URLSearchParams({ session_id: session.id })}` }, "Every event of this session")],
  ]);
}

/**
 * A decided card stays for a while, and never goes from under the pointer.
 * @param {string} id
 * @param {import("../api.js").Identity} identity
 * @param {import("../pending.js").Pending} pending
 * @param {AbortSignal} signal
 */
function heldWrites(id, identity, pending, signal) {
  const list = el("section", { className: "cards", ariaLabel: "Held writes" });
  /** @type {Map<string, ApprovalCard>} */
  const cards = new Map();
  /** @type {Map<string, number>} */
  const endedAt = new Map();
  pending.watch(signal, () => {
    const waiting = (pending.approvals ?? []).filter((it) => it.session_id === id);
    for (const approval of waiting.filter((it) => !cards.has(it.id))) {
      const card = new ApprovalCard(approval, identity, { whole: false });
      cards.set(approval.id, card);
      list.append(card.element);
    }
    for (const [key, card] of cards) {
      if (waiting.some((it) => it.id === key)) continue;
      // A failure is tried again at the next poll, which also reports it.
      if (!card.isFinal) card.refresh().catch(() => {});
      if (card.isFinal && !endedAt.has(key)) endedAt.set(key, Date.now());
      if (Date.now() - (endedAt.get(key) ?? Infinity) > LINGER_MS && !list.matches(":hover")) card.element.remove();
    }
  });
  every(1000, signal, () => cards.forEach((card) => card.tick()));
  return list;
}
