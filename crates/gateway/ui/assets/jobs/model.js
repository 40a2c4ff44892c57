import { badge, el } from "../dom.js";
import { time, words } from "../format.js";

/**
 * @typedef {object} Job
 * @property {string} id
 * @property {"agent_run" | "agent_step"} kind
 * @property {string} status
 * @property {string?} session_id
 * @property {string?} schedule_id
 * @property {string?} schedule_name
 * @property {string?} trigger
 * @property {string} namespace
 * @property {string} policy
 * @property {string} requested_by
 * @property {{goal: string, provider: string}} request
 * @property {string?} approval_id
 * @property {number} step_count
 * @property {Usage} usage
 * @property {string?} outcome
 * @property {string?} answer
 * @property {string?} error
 * @property {boolean} resumable
 * @property {string} created_at
 * @property {string} updated_at
 * @property {(Step & {model: string, steps?: Step[]})?} result A run's steps, or the one step.
 */

/** @typedef {{input_tokens: number, output_tokens: number, total_tokens: number, requests: number}} Usage */

/**
 * @typedef {object} Step
 * @property {string} status
 * @property {{url?: string}} observation
 * @property {{action?: string, reason?: string?, arguments?: unknown}} decision
 * @property {{result: string, approval: {id: string, status: string}?, outcome?: import("../approval.js").Delivery?}?} execution
 * @property {Usage} usage
 * @property {string?} error
 */

/**
 * @typedef {object} Schedule
 * @property {string} id
 * @property {string} name
 * @property {string} goal
 * @property {string} provider
 * @property {number} max_steps
 * @property {string?} schedule
 * @property {string} timezone
 * @property {string} namespace
 * @property {string} policy
 * @property {string?} start_url
 * @property {string?} auth_profile
 * @property {string?} proxy_persona
 * @property {boolean} enabled
 * @property {boolean} webhook_enabled
 * @property {string?} [webhook_key] Only in the answer that switches the webhook on.
 * @property {string} saved_by
 * @property {string?} renew_by
 * @property {string?} stopped Why it does not run.
 * @property {string?} next_run_at
 * @property {string?} last_run_at
 * @property {string?} last_status
 * @property {string?} last_outcome
 * @property {number} version
 * @property {number} run_count
 */

export const OPEN_STATUSES = ["queued", "running", "approval_required"];
export const STATUSES = [...OPEN_STATUSES, "completed", "failed", "interrupted", "cancelled", "skipped"];

/** @type {Record<string, string>} */
const TONES = { running: "good", completed: "good", done: "good", approval_required: "warn", takeover: "warn", rejected: "bad", "not sent": "bad", interrupted: "bad", failed: "bad", error: "bad" };

/** @param {string} id */
export const jobPath = (id) => `/agent/jobs/${encodeURIComponent(id)}`;
/** @param {string} id */
export const schedulePath = (id) => `/crons/${encodeURIComponent(id)}`;
/** @param {string} id */
export const jobAddress = (id) => `/ui/jobs/${encodeURIComponent(id)}`;
/** @param {string} id */
export const runsAddress = (id) => `/ui/jobs?${new URLSearchParams({ schedule_id: id })}`;

/** @param {string} status Of a job or a step. */
export const statusName = (status) => (status === "approval_required" ? "needs approval" : status);

/** @param {string} status */
export const progressBadge = (status) => badge(statusName(status), TONES[status] ?? "quiet");

/** @param {{kind?: string, status: string, outcome: string?}} job One that stopped short of its goal must not look like a success. */
export function jobBadge({ kind, status, outcome }) {
  const didAsAsked = outcome === "done" || (kind === "agent_step" && outcome === "max_steps_reached");
  if (status !== "completed" || didAsAsked) return progressBadge(status);
  return badge(outcome === "takeover" ? "needs a person" : "at its limit", "warn");
}

/** @type {(count: number, noun: string) => string} */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Job} job */
export function jobRow(job) {
  const spent = el("span", { className: "muted who" }, `${counted(job.step_count, "step")} · ${counted(job.usage.total_tokens, "token")}`);
  const goal = el("span", { className: "who" }, job.request.goal, job.trigger && el("span", { className: "muted" }, ` · ${job.schedule_name ?? words(job.trigger)}`));
  return el("li", {}, el("a", { href: jobAddress(job.id) }, jobBadge(job), goal, spent, time(job.created_at)));
}
