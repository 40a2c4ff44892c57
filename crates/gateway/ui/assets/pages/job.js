// One job: what it was asked, each step so far, and what that has cost.

import { ApiError, call, every } from "../api.js";
import { approvalPath, deliveryText } from "../approval.js";
import { el, empty, facts, fill, loading, problem, redraw } from "../dom.js";
import { time, words } from "../format.js";
import { OPEN_STATUSES, counted, jobBadge, jobPath, progressBadge, runsAddress } from "../jobs/model.js";
import { ask, explanation, field } from "../modal.js";
import { hasEnded, sessionName, sessionPath } from "../session/model.js";

const POLL_MS = 1500;

/** @typedef {import("../jobs/model.js").Job} Job */

/** @type {import("../routes.js").Page} */
export function job({ identity, parameters: [id], signal }) {
  const [header, notice, about] = [el("header"), el("div"), el("div", { className: "card about" })];
  const steps = el("ol", { className: "card events job-steps", ariaLabel: "Steps" });
  const stepsTitle = el("h2", { className: "section" });
  const holder = el("div", { className: "job-page" }, loading());
  let [shownAt, isMissing] = ["", false];

  /** @param {Job} job */
  function show(job) {
    // A poll that set out before a click may come back after it.
    if (Date.parse(job.updated_at) < Date.parse(shownAt)) return;
    if (!shownAt) fill(holder, header, notice, about, stepsTitle, steps);
    shownAt = job.updated_at;
    const buttons = [
      OPEN_STATUSES.includes(job.status) && el("button", { className: "danger", onclick: () => cancel(job, show) }, "Cancel job"),
      job.resumable && el("button", { className: "primary", onclick: () => resume(job, show) }, "Resume"),
    ];
    redraw(header, [job.status, job.outcome, job.resumable, job.session_id], () => [el("div", { className: "heading" }, el("h1", {}, "Job"), jobBadge(job)), el("div", { className: "actions" }, ...buttons)]);
    redraw(notice, [job.status, job.error, job.approval_id, job.answer, job.outcome], () => [outcome(job)]);
    redraw(about, { ...job, result: job.result?.model }, () => [el("p", { className: "prose" }, job.request.goal), summary(job)]);

    // Rows are kept, so that those which the person has opened stay open.
    const taken = job.result?.steps ?? (job.result && job.step_count > 0 ? [job.result] : []);
    const first = job.step_count - taken.length + 1;
    taken.forEach((step, index) => {
      const row = /** @type {HTMLElement} */ (steps.children[index] ?? steps.appendChild(el("li")));
      redraw(row, step, () => [stepDetails(step, first + index)]);
    });
    redraw(stepsTitle, taken.length > 0, () => [taken.length > 0 && "Steps"]);
  }

  every(POLL_MS, signal, async () => {
    if (isMissing) return;
    try {
      show(await call("GET", jobPath(id)));
    } catch (error) {
      isMissing = error instanceof ApiError && error.status === 404;
      if (isMissing) fill(holder, empty("No such job", `The link is wrong or old, or its policy is not one that ${identity.name} may see.`));
      else if (!shownAt) fill(holder, problem(error));
    }
  });
  return [el("p", { className: "back" }, el("a", { href: "/ui/jobs" }, "← All jobs")), holder];
}

/** @param {Job} job */
function outcome({ status, approval_id: approval, error, answer, outcome: how, session_id: session }) {
  if (status === "completed" && how === "takeover" && session) {
    const stepIn = el("a", { className: "button", href: `/ui${sessionPath(session)}` }, "Step in");
    return el("ul", { className: "asking-list" }, el("li", { className: "card" }, el("p", {}, "It needs a person. Take control of its session, hand back, and resume the job."), stepIn));
  }
  if (status === "approval_required" && approval) {
    const decide = el("a", { className: "button", href: `/ui${approvalPath(approval)}` }, "See the write");
    return el("ul", { className: "asking-list" }, el("li", { className: "card" }, el("p", {}, "A write is held. The job goes on once a person has decided."), decide));
  }
  if (error) return ["cancelled", "skipped"].includes(status) ? el("p", { className: "card ended" }, error) : problem(error);
  return answer && el("p", { className: "said prose", ariaLabel: "Answer" }, answer);
}

/** @param {Job} job */
function summary({ usage, session_id: session, schedule_id: schedule, ...job }) {
  const unsent = (job.result?.steps ?? []).filter(({ execution }) => execution?.outcome?.state === "not_sent").length;
  const tokens = `${usage.input_tokens.toLocaleString()} tokens in, ${usage.output_tokens.toLocaleString()} out`;
  return facts([
    ["Model", [job.request.provider, job.result?.model].filter(Boolean).join(", ")],
    ["Usage", `${counted(job.step_count, "step")} · ${counted(usage.requests, "request")} · ${tokens}`],
    ["Outcome", job.status === "completed" && job.outcome && words(job.outcome)],
    ["Not sent", unsent > 0 && el("strong", {}, counted(unsent, "write"))],
    ["Acts as", job.requested_by],
    ["Policy", `${job.namespace}/${job.policy}`],
    ["Session", session && el("a", { href: `/ui${sessionPath(session)}` }, session)],
    ["Schedule", job.schedule_name],
    ["Started by", schedule && el("span", {}, `${words(job.trigger ?? "schedule")} · `, el("a", { href: runsAddress(schedule) }, "All runs of its schedule"))],
    ["Queued", time(job.created_at)],
    ["Last change", time(job.updated_at)],
  ]);
}

/**
 * @param {import("../jobs/model.js").Step} step
 * @param {number} number
 */
function stepDetails({ status, observation, decision, execution, usage, error }, number) {
  const given = decision.arguments;
  const told = execution?.outcome?.state === "not_sent" ? (execution.approval?.status === "rejected" ? "rejected" : "not sent") : status;
  const what = el("span", { className: "what" }, el("strong", {}, decision.action ?? "no action"), " ", given ? JSON.stringify(given) : (decision.reason ?? error));
  const head = el("summary", {}, el("span", { className: "muted" }, String(number)), what, el("span", { className: "muted who" }, counted(usage.total_tokens, "token")), progressBadge(told));
  const approval = execution?.approval?.id;
  const more = facts([
    ["Page", observation.url],
    ["The model said", decision.reason && el("p", { className: "prose" }, decision.reason)],
    ["Arguments", Boolean(given) && el("pre", { tabIndex: 0 }, JSON.stringify(given, null, 2))],
    ["Result", execution?.result && el("pre", { tabIndex: 0 }, execution.result)],
    ["Write", execution?.outcome && deliveryText(execution.outcome)],
    ["Approval", approval && el("a", { href: `/ui${approvalPath(approval)}` }, approval)],
    ["Error", error],
  ]);
  return el("details", {}, head, more);
}

/** @type {(job: Job, show: (job: Job) => void) => void} */
function cancel(job, show) {
  const submit = () => call("POST", `${jobPath(job.id)}/cancel`).then(show);
  ask({ title: "Cancel this job?", verb: "Stop the job", isDangerous: true, submit }, explanation("An action that has reached the browser still ends. You can resume the job later."));
}

/** @type {(job: Job, show: (job: Job) => void) => void} */
function resume(job, show) {
  const [session, trouble] = [el("select", { required: !job.schedule_id }), el("div")];
  const submit = () => call("POST", `${jobPath(job.id)}/resume`, session.value ? { session_id: session.value } : {}).then(show);
  const about = explanation("It goes on in your name, with its limits counted anew. The model is told that its last action may have run.");
  ask({ title: "Resume this job?", verb: "Resume the job", submit }, about, trouble, field("Session", session));

  /** @param {import("../session/model.js").Session[]} all */
  function offer(all) {
    const usable = all.filter((it) => !hasEnded(it) && it.namespace === job.namespace && it.policy === job.policy);
    const options = usable.map((it) => el("option", { value: it.id, selected: !job.schedule_id && it.id === job.session_id }, sessionName(it)));
    const isKept = job.outcome === "takeover" && usable.some((it) => it.id === job.session_id);
    const first = !job.schedule_id ? "Choose a session" : isKept ? "The one that it kept for a person" : "A new one, as its schedule had it";
    fill(session, el("option", { value: "" }, first), ...options);
    fill(trouble, !job.schedule_id && usable.length === 0 && problem(`Its session has ended. Open one under ${job.namespace}/${job.policy}, then come back.`));
  }
  call("GET", "/sessions").then(offer, (error) => fill(trouble, problem(error)));
}
