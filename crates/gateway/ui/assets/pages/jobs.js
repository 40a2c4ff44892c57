// The newest jobs. The filter is in the address, so a schedule can link to its runs.

import { call, every } from "../api.js";
import { el, empty, loading, problem, redraw } from "../dom.js";
import { words } from "../format.js";
import { STATUSES, jobRow, statusName } from "../jobs/model.js";

const POLL_MS = 2000;
const MOST_LISTED = 200;

/** @type {import("../routes.js").Page} */
export function jobs({ signal, go }) {
  const asked = [...new URLSearchParams(location.search)];
  const filter = Object.fromEntries(asked.filter(([name, value]) => value && ["status", "schedule_id", "session_id"].includes(name)));
  const results = el("div", {}, loading());
  const why = Object.keys(filter).length > 0 ? "No job matches this filter." : "A job is an agent's run that nobody waits for. Queue one through the API, or make a schedule.";

  /** @param {import("../jobs/model.js").Job[]} found */
  const list = (found) => [
    found.length > 0 ? el("ol", { className: "card earlier jobs", ariaLabel: "Jobs" }, ...found.map(jobRow)) : empty("No jobs", why),
    found.length === MOST_LISTED && el("p", { className: "section" }, `These are the newest ${MOST_LISTED}.`),
  ];

  let hasLoaded = false;
  every(POLL_MS, signal, async () => {
    try {
      const found = await call("GET", `/agent/jobs?${new URLSearchParams({ ...filter, limit: String(MOST_LISTED) })}`);
      redraw(results, found, () => list(found));
      hasLoaded = true;
    } catch (error) {
      // The shell reports a gateway that does not answer.
      if (!hasLoaded) redraw(results, String(error), () => [problem(error)]);
    }
  });

  const options = STATUSES.map((value) => el("option", { value, selected: value === filter.status }, words(statusName(value))));
  const status = el("select", { ariaLabel: "Status" }, el("option", { value: "" }, "Any status"), ...options);
  status.onchange = () => go(`/ui/jobs?${new URLSearchParams({ ...filter, status: status.value })}`);
  const back = filter.schedule_id && el("p", { className: "back" }, el("a", { href: "/ui/schedules" }, "← All schedules"));
  return [back, el("div", { className: "title" }, el("h1", {}, filter.schedule_id ? "Runs of a schedule" : "Jobs"), status), results];
}
