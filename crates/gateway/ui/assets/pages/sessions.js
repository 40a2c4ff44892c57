// Who asks for a person, the sessions that run, and the latest that have ended.

import { call, every, operates } from "../api.js";
import { el, empty, loading, problem, redraw } from "../dom.js";
import { time } from "../format.js";
import { SessionCard } from "../session/card.js";
import { asksForPerson, hasEnded, sessionBadge, sessionName, sessionPath } from "../session/model.js";
import { openSession } from "../session/open.js";

const POLL_MS = 3000;
/** The most that `GET /sessions` gives at once. */
const MOST_LISTED = 500;

/** @typedef {import("../session/model.js").Session} Session */

/** @type {import("../routes.js").Page} */
export function sessions({ identity, signal, go }) {
  /** @type {Map<string, SessionCard>} */
  const cards = new Map();
  const asking = el("ul", { className: "asking-list", ariaLabel: "Asking for a person", ariaLive: "polite" });
  const grid = el("ul", { className: "sessions", ariaLabel: "Running" });
  const notice = el("div", {}, loading());
  const history = el("section");
  const more = el("p", { className: "muted", hidden: true }, `Only the first ${MOST_LISTED} are shown.`);

  /** @param {Session[]} all */
  function show(all) {
    const running = all.filter((it) => !hasEnded(it));
    for (const [id, card] of cards) {
      if (running.some((it) => it.id === id)) continue;
      card.remove();
      cards.delete(id);
    }
    for (const session of running) {
      const card = cards.get(session.id) ?? new SessionCard(session, operates(identity, session));
      if (!cards.has(session.id)) grid.append(card.element);
      cards.set(session.id, card);
      card.update(session);
    }
    more.hidden = all.length < MOST_LISTED;
    const [askers, ended] = [running.filter(asksForPerson), all.filter(hasEnded)];
    redraw(asking, askers.map((it) => [it.id, it.takeover]), () => askers.map(request));
    redraw(notice, running.length === 0, () => [running.length === 0 && empty("No session is running", "An agent's browser appears here as soon as it opens one. Or open one yourself, to log in for it.")]);
    redraw(history, ended, () => (ended.length > 0 ? [el("h2", { className: "section" }, "Ended"), el("ul", { className: "card earlier" }, ...ended.map(row))] : []));
  }

  every(POLL_MS, signal, async () => {
    try {
      const all = await call("GET", "/sessions");
      if (!signal.aborted) show(all);
    } catch (error) {
      // The shell reports a gateway that does not answer.
      redraw(notice, String(error), () => [cards.size === 0 && problem(error)]);
    }
  });
  signal.addEventListener("abort", () => cards.forEach((card) => card.remove()));

  const open = el("button", { className: "primary", onclick: () => openSession(go) }, "Open a session");
  return [el("div", { className: "title" }, el("h1", {}, "Sessions"), open), asking, grid, notice, history, more];
}

/** @param {Session} session */
function request(session) {
  const words = el("p", {}, el("strong", {}, `${sessionName(session)} asks for a person: `), session.takeover?.reason);
  return el("li", { className: "card" }, words, el("a", { className: "button", href: `/ui${sessionPath(session.id)}` }, "Step in"));
}

/** @param {Session} session */
function row(session) {
  const what = el("span", { className: "who" }, el("strong", {}, sessionName(session)), " ", el("span", { className: "muted" }, session.reason));
  const policy = el("span", { className: "muted who" }, `${session.namespace}/${session.policy}`);
  return el("li", {}, el("a", { href: `/ui${sessionPath(session.id)}` }, sessionBadge(session), what, policy, time(session.ended_at ?? session.created_at)));
}
