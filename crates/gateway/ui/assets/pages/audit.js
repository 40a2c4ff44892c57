// The audit log. The filter and the page are in the address, so a view can be linked to.

import { ApiError, call } from "../api.js";
import { approvalPath } from "../approval.js";
import { el, empty, facts, fill, loading, problem } from "../dom.js";
import { statusBadge, time } from "../format.js";

const PAGE_SIZE = 50;
const FILTERS = [
  { name: "event_type", label: "Type", hints: ["call", "approval", "write", "egress", "session", "job", "schedule"] },
  { name: "status", label: "Status", hints: ["ok", "blocked", "blocked_by_policy", "approved", "rejected", "unauthorized"] },
  { name: "identity", label: "Who" },
  { name: "policy", label: "Policy" },
  { name: "session_id", label: "Session" },
  { name: "action", label: "Action" },
  { name: "since", label: "From", isTime: true },
  { name: "until", label: "Until", isTime: true },
];

/**
 * @typedef {object} AuditEvent
 * @property {number} id
 * @property {string} timestamp
 * @property {string} event_type
 * @property {string} status
 * @property {string?} action
 * @property {string?} namespace
 * @property {string?} policy
 * @property {string?} session_id
 * @property {string?} approval_id
 * @property {string?} identity
 * @property {{id: string?, name: string?}} operator
 * @property {{method?: string, url?: string}} details
 * @property {string} hash
 */

/** @param {Record<string, string>} query */
const address = (query) => `/ui/audit?${new URLSearchParams(query)}`;

/** @type {import("../routes.js").Page} */
export function audit({ go }) {
  const { before, ...asked } = Object.fromEntries(new URLSearchParams(location.search));
  const filter = Object.fromEntries(FILTERS.filter(({ name }) => asked[name]).map(({ name }) => [name, asked[name]]));
  const results = el("div", {}, loading());
  const href = `/audit/events?${new URLSearchParams({ ...filter, format: "jsonl" })}`;
  const download = el("a", { className: "button", href, download: "cloche-audit.jsonl", hidden: true }, "Export");
  const filters = form(filter, go);

  async function load() {
    try {
      const query = new URLSearchParams({ ...filter, ...(before && { before }), limit: String(PAGE_SIZE + 1) });
      /** @type {AuditEvent[]} */
      const events = await call("GET", `/audit/events?${query}`);
      const older = events.length > PAGE_SIZE && address({ ...filter, before: String(events[PAGE_SIZE - 1].id) });
      const pages = el(
        "nav",
        { className: "pager", ariaLabel: "Pages" },
        before && el("a", { className: "button", href: address(filter) }, "Newest"),
        older && el("a", { className: "button", href: older }, "Older"),
      );
      const none = Object.keys(filter).length > 0 ? "No event matches this filter. A value must match whole." : "Every call, decision and egress verdict will be listed here.";
      const rows = events.slice(0, PAGE_SIZE).map(row);
      fill(results, rows.length > 0 ? el("ol", { className: "card events", ariaLabel: "Events" }, ...rows) : empty("No events", none), pages);
      download.hidden = rows.length === 0;
    } catch (error) {
      const isForbidden = error instanceof ApiError && error.status === 403;
      filters.hidden = isForbidden;
      fill(results, isForbidden ? empty("The audit log is for operators", "Sign in with a name that has that role.") : problem(error, load));
    }
  }
  load();
  return [el("div", { className: "title" }, el("h1", {}, "Audit"), download), filters, results];
}

/**
 * @param {Record<string, string>} filter
 * @param {(address: string) => void} go
 */
function form(filter, go) {
  const fields = FILTERS.map(({ name, label, hints, isTime }) => {
    const value = filter[name] ?? "";
    const input = el("input", { name, type: isTime ? "datetime-local" : "text", value: isTime ? localTime(value) : value, autocapitalize: "off" });
    const list = hints && el("datalist", { id: `hints-${name}` }, ...hints.map((hint) => el("option", { value: hint })));
    if (list) input.setAttribute("list", list.id);
    const read = () => [name, isTime && input.value ? new Date(input.value).toISOString() : input.value.trim()];
    return { read, element: el("label", {}, label, input, list) };
  });
  const isSet = Object.keys(filter).length > 0;
  const buttons = el("div", { className: "buttons" }, el("button", { className: "primary" }, "Apply"), isSet && el("a", { className: "button", href: "/ui/audit" }, "Clear"));
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    go(address(Object.fromEntries(fields.map(({ read }) => read()).filter(([, value]) => value))));
  };
  const open = isSet || matchMedia("(min-width: 48rem)").matches;
  return el("details", { className: "card filters", open }, el("summary", {}, "Filter"), el("form", { onsubmit }, ...fields.map((it) => it.element), buttons));
}

/** @param {string} timestamp */
function localTime(timestamp) {
  const date = new Date(timestamp);
  return Number.isNaN(date.getTime()) ? "" : new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @param {AuditEvent} event */
function row(event) {
  const { session_id: session, approval_id: approval, operator } = event;
  const summary = el(
    "summary",
    {},
    time(event.timestamp),
    el("span", { className: "muted type" }, event.event_type),
    el("span", { className: "what" }, [event.action ?? event.details.method, event.details.url].filter(Boolean).join(" ")),
    el("span", { className: "muted who" }, event.identity),
    statusBadge(event.status),
  );
  const about = facts([
    ["Event", String(event.id)],
    ["Who", event.identity],
    ["Claims to act for", [operator.name, operator.id].filter(Boolean).join(", ")],
    ["Policy", event.policy && `${event.namespace}/${event.policy}`],
    ["Session", session && el("a", { href: address({ session_id: session }) }, session)],
    ["Approval", approval && el("a", { href: `/ui${approvalPath(approval)}` }, approval)],
    ["Hash", el("code", {}, event.hash)],
  ]);
  return el("li", {}, el("details", {}, summary, about, el("pre", { tabIndex: 0 }, JSON.stringify(event.details, null, 2))));
}
