// Under the live view: the timeline, the console and the network, one at a time.

import { call, every } from "../api.js";
import { el, empty, fill, problem, redraw } from "../dom.js";
import { field } from "../modal.js";
import { consoleList, requestList, withRefusals } from "./logs.js";
import { Timeline } from "./timeline.js";

const POLL_MS = 2000;
const MOST_ROWS = 500;
const NAMES = ["Timeline", "Console", "Network"];

/**
 * @param {string} path The session's.
 * @param {() => boolean} isRunning Without a browser, the logs are those that the steps recorded.
 * @param {(timeline: Timeline) => void} onRead
 * @param {AbortSignal} signal
 */
export function record(path, isRunning, onRead, signal) {
  const timeline = new Timeline(path, signal);
  const [lines, requests, trouble] = [el("div"), el("div"), el("div")];
  const onlyBlocked = el("input", { type: "checkbox", onchange: showLogs });
  const bodies = [timeline.element, lines, el("div", {}, field("Only blocked requests", onlyBlocked), requests)];
  const panels = bodies.map((body, index) => el("div", { role: "tabpanel", ariaLabel: NAMES[index] }, body));
  const counts = NAMES.map(() => el("span", { className: "count" }));
  const tabs = NAMES.map((name, index) => el("button", { role: "tab", onclick: () => select(index) }, name, counts[index]));
  /** @type {{console: import("./logs.js").Line[], requests: import("./logs.js").Request[]}} */
  let logs = { console: [], requests: [] };

  /** @param {number} chosen */
  function select(chosen) {
    tabs.forEach((tab, index) => Object.assign(tab, { ariaSelected: String(index === chosen), tabIndex: index === chosen ? 0 : -1 }));
    panels.forEach((panel, index) => (panel.hidden = index !== chosen));
  }

  /** @param {KeyboardEvent} event */
  function onkeydown({ key, target }) {
    const by = { ArrowRight: 1, ArrowLeft: tabs.length - 1 }[key];
    if (!by) return;
    const next = (tabs.findIndex((tab) => tab === target) + by) % tabs.length;
    select(next);
    tabs[next].focus();
  }

  function showLogs() {
    const blocked = logs.requests.filter((it) => it.blocked);
    const errors = logs.console.filter((it) => it.level === "error");
    fill(counts[1], errors.length > 0 && String(errors.length));
    fill(counts[2], ...(blocked.length > 0 ? [String(blocked.length), el("span", {}, " blocked")] : []));
    const said = logs.console.slice(-MOST_ROWS).reverse();
    const sent = (onlyBlocked.checked ? blocked : logs.requests).slice(-MOST_ROWS).reverse();
    const why = isRunning() ? "The newest will come first." : "Only a trace keeps them once the browser has gone.";
    redraw(lines, [said, why], () => [said.length > 0 ? consoleList(said) : empty("No console messages", why)]);
    redraw(requests, [sent, why], () => [sent.length > 0 ? requestList(sent) : empty("No requests to show", why)]);
  }

  async function readLogs() {
    if (!isRunning()) return { console: timeline.steps.flatMap((it) => it.console), requests: timeline.steps.flatMap((it) => it.requests) };
    const live = await call("GET", `${path}/logs`);
    const thrown = live.page_errors.filter((/** @type {string} */ text) => !live.console.some((/** @type {any} */ it) => it.text === text));
    return {
      console: [...live.console, ...thrown.map((/** @type {string} */ text) => ({ level: "error", text }))],
      requests: live.requests.map((/** @type {any} */ it) => ({ ...it, failure: it.failure_text })),
    };
  }

  let failures = 0;
  every(POLL_MS, signal, async () => {
    if (document.hidden) return;
    try {
      await timeline.load();
      onRead(timeline);
      const read = await readLogs();
      logs = { ...read, requests: withRefusals(read.requests, timeline.refusals) };
      failures = 0;
      redraw(trouble, null, () => []);
    } catch (error) {
      // One failure is usual while a browser is being changed or freed.
      if (++failures > 1) redraw(trouble, String(error), () => [problem(error)]);
    }
    showLogs();
  });
  select(0);
  return el("section", { className: "card record", ariaLabel: "Record" }, el("div", { role: "tablist", onkeydown }, ...tabs), trouble, ...panels);
}
