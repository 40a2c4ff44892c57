// The writes that wait for a person, and the latest that no longer do.

import { call, every } from "../api.js";
import { ApprovalCard, approvalPath, kindBadge } from "../approval.js";
import { el, empty, fill, loading, redraw } from "../dom.js";
import { statusBadge, time } from "../format.js";
import { MOST_PENDING } from "../pending.js";

/** How long a decided card stays, to show what became of it. */
const LINGER_MS = 6000;
/** How long buttons take no click once they have moved. */
const SETTLE_MS = 800;
const HISTORY_MS = 10_000;

/** @type {import("../routes.js").Page} */
export function inbox({ identity, pending, signal }) {
  /** @type {Map<string, {card: ApprovalCard, decidedAt?: number}>} */
  const shown = new Map();
  const list = el("fieldset", { className: "cards", ariaLabel: "Waiting" });
  const notice = el("div", {}, loading());
  const history = el("section");
  const nothing = empty("Nothing is waiting", "When an agent's click would change something on a site, the request is held and appears here.");
  const more = el("p", { className: "muted" }, `These are the newest ${MOST_PENDING}. Older ones appear as you decide.`);

  const showNotice = () => {
    if (!pending.approvals) return;
    const wanted = shown.size === 0 ? nothing : pending.approvals.length >= MOST_PENDING && more;
    if (notice.firstChild !== (wanted || null)) fill(notice, wanted);
  };
  const showHistory = () =>
    call("GET", "/approvals?limit=30").then(
      (approvals) => earlier(history, approvals.filter((/** @type {any} */ it) => it.status !== "pending" && !shown.has(it.id))),
      // The shell reports it, since its poll of the same route fails too.
      () => {},
    );

  // New cards go last, so that no button slides under a pointer that was aimed at another.
  pending.watch(signal, () => {
    if (!pending.approvals || pending.error) return;
    for (const approval of pending.approvals.filter(({ id }) => !shown.has(id))) {
      const card = new ApprovalCard(approval, identity, { whole: false });
      shown.set(approval.id, { card });
      list.append(card.element);
    }
    const waiting = new Set(pending.approvals.map(({ id }) => id));
    for (const [id, { card }] of shown) {
      // A failure is tried again at the next poll, which also reports it.
      if (!card.isFinal && !waiting.has(id)) card.refresh().catch(() => {});
    }
    showNotice();
  });

  every(1000, signal, () => {
    const before = shown.size;
    for (const [id, entry] of shown) {
      entry.card.tick();
      if (!entry.card.isPending) entry.decidedAt ??= Date.now();
      if (Date.now() - (entry.decidedAt ?? Infinity) < LINGER_MS) continue;
      entry.card.element.remove();
      shown.delete(id);
    }
    if (shown.size === before) return;
    list.classList.add("settling");
    setTimeout(() => list.classList.remove("settling"), SETTLE_MS);
    showNotice();
    showHistory();
  });
  every(HISTORY_MS, signal, showHistory);

  return [el("h1", {}, "Approvals"), list, notice, history];
}

/**
 * @param {HTMLElement} section
 * @param {import("../approval.js").Approval[]} approvals
 */
function earlier(section, approvals) {
  const draw = () => (approvals.length > 0 ? [el("h2", { className: "section" }, "Earlier"), el("ul", { className: "card earlier" }, ...approvals.map(row))] : []);
  redraw(section, approvals.map(({ id, status }) => [id, status]), draw);
}

/** @param {import("../approval.js").Approval} approval */
function row(approval) {
  const what = el("span", { className: "what" }, `${approval.request.method} ${approval.request.url}`);
  const href = `/ui${approvalPath(approval.id)}`;
  return el("li", {}, el("a", { href }, kindBadge(approval), what, statusBadge(approval.status), time(approval.created_at)));
}
