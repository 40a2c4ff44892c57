// Schedules: when each runs next, how it last went, and changing it.

import { ApiError, call, every } from "../api.js";
import { badge, el, empty, facts, fill, loading, problem, redraw } from "../dom.js";
import { time } from "../format.js";
import { editSchedule } from "../jobs/form.js";
import { counted, jobAddress, jobBadge, runsAddress, schedulePath } from "../jobs/model.js";
import { ask, explanation } from "../modal.js";

const POLL_MS = 3000;
/** With the year and the reader's own zone, since the timetable may be in another. */
const NEXT_RUN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

/** @typedef {import("../jobs/model.js").Schedule} Schedule */

/** @type {import("../routes.js").Page} */
export function schedules({ signal, go }) {
  /** @type {Map<string, HTMLElement>} Each is drawn by itself, so that one's run takes no focus from another. */
  const cards = new Map();
  const list = el("div", { className: "cards" });
  const notice = el("div", {}, loading());
  const add = el("button", { className: "primary", onclick: () => editSchedule(load) }, "New schedule");

  /** @param {Schedule[]} all */
  function show(all) {
    for (const [id, card] of cards) {
      if (all.some((it) => it.id === id)) continue;
      card.remove();
      cards.delete(id);
    }
    for (const schedule of all) {
      const card = cards.get(schedule.id) ?? list.appendChild(el("article", { className: "card schedule" }));
      cards.set(schedule.id, card);
      card.ariaLabel = schedule.name;
      redraw(card, schedule, () => contents(schedule));
    }
    redraw(notice, all.length === 0, () => [all.length === 0 && empty("No schedules yet", "A schedule gives a model a goal and a new browser, by a timetable or a webhook.")]);
  }

  async function load() {
    try {
      show(await call("GET", "/crons"));
    } catch (error) {
      const isForbidden = error instanceof ApiError && error.status === 403;
      add.hidden = isForbidden;
      // The shell reports a gateway that does not answer.
      redraw(notice, String(error), () => [isForbidden ? empty("Schedules are for operators", "Sign in with a name that has that role.") : cards.size === 0 && problem(error)]);
    }
  }

  /** @param {Schedule} schedule */
  function contents(schedule) {
    const { name, enabled } = schedule;
    const [path, trouble] = [schedulePath(schedule.id), el("div")];
    /** @param {unknown} error */
    const report = (error) => fill(trouble, problem(error));
    const run = () => call("POST", `${path}/run`).then((it) => go(jobAddress(it.job_id)), report);
    const toggle = () => call("PATCH", path, { enabled: !enabled }).then(load, report);
    const submit = () => call("DELETE", path).then(load);
    const remove = () => ask({ title: `Delete ${name}?`, verb: "Delete the schedule", isDangerous: true, submit }, explanation("A run that has begun goes on, and its past runs stay among the jobs."));
    const buttons = el(
      "div",
      { className: "actions" },
      el("button", { onclick: run }, "Run now"),
      el("button", { onclick: toggle }, enabled ? "Disable" : "Enable"),
      el("button", { onclick: () => editSchedule(load, schedule) }, "Edit"),
      el("button", { className: "danger", onclick: remove }, "Delete"),
    );
    const heading = el("div", { className: "heading" }, el("h2", {}, name), enabled ? badge("enabled", "good") : badge("disabled", "quiet"));
    return [el("header", {}, heading, buttons), trouble, el("p", { className: "prose" }, schedule.goal), summary(schedule)];
  }

  // Each refusal is an event in the audit, so one is enough.
  every(POLL_MS, signal, () => add.hidden || load());
  return [el("div", { className: "title" }, el("h1", {}, "Schedules"), add), list, notice];
}

/** @param {Schedule} it */
function summary(it) {
  const runs = el("a", { href: runsAddress(it.id) }, counted(it.run_count, "run"));
  const last = it.last_run_at && it.last_status ? [" · last ", time(it.last_run_at), " ", jobBadge({ status: it.last_status, outcome: it.last_outcome })] : [];
  return facts([
    ["Timetable", it.schedule ? el("span", {}, el("code", {}, it.schedule), ` in ${it.timezone}`) : "None: it runs when asked"],
    ["Next run", it.next_run_at && el("time", { dateTime: it.next_run_at }, NEXT_RUN.format(new Date(it.next_run_at)))],
    ["Webhook", it.webhook_enabled && el("code", {}, `POST ${schedulePath(it.id)}/trigger`)],
    ["Model", `${it.provider}, at most ${counted(it.max_steps, "step")}`],
    ["Starts at", it.start_url],
    ["Policy", `${it.namespace}/${it.policy}`],
    ["Profile", it.auth_profile],
    ["Proxy persona", it.proxy_persona],
    ["Acts as", it.saved_by],
    ["Its author must save it by", !it.stopped && it.renew_by && time(it.renew_by)],
    ["Stopped", it.stopped && el("strong", {}, it.stopped)],
    ["History", el("span", {}, runs, ...last)],
  ]);
}
