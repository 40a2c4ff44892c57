// The audit log. The filter and the page are in the address, so a view can be linked to.

import { ApiError, call } from "../api.js";
import { approvalPath } from "../approval.js";
import { el, empty, facts, fill, loading, problem } from "../dom.js";
import { statusBadge, time } from "../format.js";
import { field } from "../modal.js";

const PAGE_SIZE = 50;
const FILTERS = [
  { name: "event_type", label: "Type", hints: ["call", "approval", "write", "egress", "session", "job", "schedule"] },
  { name: "status", label: "Status", hints: ["ok", "blocked", "blocked_by_policy", "approved", "rejected", "unauthorized"] },
  { name: "identity", label: "Who" },
  { name: "policy", label: "Policy" },
  { name: "session_id", label: "Session" },
  { name: "approval_id", label: "Approval" },
  { name: "action", label: "Action" },
  { name: "operator_id", label: "Claims to act for" },
  { name: "namespace", label: "Namespace" },
  { name: "since", label: "From", type: "datetime-local" },
  // The gateway leaves that moment out, and a person means the whole minute.
  { name: "until", label: "Until", type: "datetime-local", laterMs: 60_000 },
  { name: "refused", label: "Only what was refused", type: "checkbox" },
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
 * @property {{method?: string, url?: string, host?: string?}} details
 * @property {string} hash
 */

/** @param {Record<string, string>} query */
const address = (query) => `/ui/audit?${new URLSearchParams(query)}`;

/** @type {import("../routes.js").Page} */
export function audit({ go }) {
  const { before, ...asked } = Object.fromEntries(new URLSearchParams(location.search));
  const filter = Object.fromEntries(FILTERS.filter(({ name }) => asked[name]).map(({ name }) => [name, asked[name]]));
  const results = el("div", {}, loading());
  const { filters, typed } = form(filter, go);
  const download = el("a", { className: "button", download: "cloche-audit.jsonl", hidden: true }, "Export");
  const aim = () => (download.href = `/audit/events?${new URLSearchParams({ ...typed(), format: "jsonl" })}`);
  filters.addEventListener("input", aim);
  aim();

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
      const none = Object.keys(filter).length > 0 ? "No event matches this filter. Give each value whole." : "Every call, decision and egress verdict will be listed here.";
      const rows = events.slice(0, PAGE_SIZE).map(row);
      fill(results, rows.length > 0 ? el("ol", { className: "card events", ariaLabel: "Events" }, ...rows) : empty("No events", none), pages);
      download.hidden = false;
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
  const fields = FILTERS.map(({ name, label, hints, type = "text", laterMs = 0 }) => {
    const [given, isTime] = [filter[name] ?? "", type === "datetime-local"];
    const input = el("input", { name, type, value: isTime ? localTime(Date.parse(given) - laterMs) : given, checked: given === "true", autocapitalize: "off" });
    const list = hints && el("datalist", { id: `hints-${name}` }, ...hints.map((hint) => el("option", { value: hint })));
    if (list) input.setAttribute("list", list.id);
    const read = () => (type === "checkbox" ? input.checked && "true" : isTime && input.value ? new Date(Date.parse(input.value) + laterMs).toISOString() : input.value.trim());
    return { name, read, elements: [field(label, input), list] };
  });
  const typed = () => Object.fromEntries(fields.map(({ name, read }) => [name, read()]).filter(([, value]) => value));
  const isSet = Object.keys(filter).length > 0;
  const buttons = el("div", { className: "buttons" }, el("button", { className: "primary" }, "Apply"), isSet && el("a", { className: "button", href: "/ui/audit" }, "Clear"));
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    go(address(typed()));
  };
  const open = isSet || matchMedia("(min-width: 48rem)").matches;
  return { typed, filters: el("details", { className: "card filters", open }, el("summary", {}, "Filter"), el("form", { onsubmit }, ...fields.flatMap((it) => it.elements), buttons)) };
}

/** @param {number} ms */
function localTime(ms) {
  const date = new Date(ms);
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
    el("span", { className: "what" }, [event.action ?? event.details.method, event.details.url ?? (event.event_type === "call" && event.details.host)].filter(Boolean).join(" ")),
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
