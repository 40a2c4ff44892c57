//! What a job was asked to do, and how far it has come.

use cloche_policy::identity::{Identity, Reach, Role};
use cloche_protocol::{Code, Failure};
use cloche_store::jobs::{Job, JobStatus};
use cloche_tools::{Arguments, Call};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Run, Status, Task, Usage};

/// Each resume allows more steps, and all of them are stored.
const MAX_STEPS_IN_ALL: usize = 500;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    AgentStep,
    AgentRun,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Trigger {
    Schedule,
    Webhook,
    Manual,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Order {
    pub kind: Kind,
    pub task: Task,
    /// In whose name it acts.
    pub requester: Identity,
    /// An operator started or resumed it, so its session and its login may be another's.
    #[serde(default)]
    pub for_operator: bool,
    /// For a schedule's job: what started it, and the settings of its session.
    pub scheduled: Option<(Trigger, Arguments)>,
    pub error: Option<String>,
    /// From a resume until its first step: the run is to be told, and to count its limits anew.
    pub is_resumed: bool,
    progress: Progress,
}

/// What a list shows of a run.
#[derive(Default, Serialize, Deserialize)]
struct Progress {
    step_count: usize,
    usage: Usage,
    outcome: Option<Status>,
    answer: Value,
}

impl Order {
    pub fn new(kind: Kind, task: Task, requester: Identity) -> Self {
        let progress = Progress::default();
        Self {
            kind,
            task,
            requester,
            for_operator: false,
            scheduled: None,
            error: None,
            is_resumed: false,
            progress,
        }
    }

    pub fn of(job: &Job) -> Result<Self, Failure> {
        decode(&job.order)
    }

    /// The requester, with no more reach than the job needs.
    pub fn call(&self, job: &Job, public_url: Option<String>) -> Call {
        let (namespace, policy) = (Some(job.namespace.clone()), Some(job.policy.clone()));
        let reach = vec![Reach { role: Role::Agent, namespace, policy }];
        let caller = Identity { reach, ..self.requester.clone() };
        Call { caller, public_url, for_operator: self.for_operator, ..Call::default() }
    }

    /// Puts the run's state in the job.
    pub fn follow(&mut self, run: &Run, job: &mut Job) {
        job.status = match run.status {
            Status::Acted => JobStatus::Running,
            Status::ApprovalRequired => JobStatus::ApprovalRequired,
            Status::Error => JobStatus::Failed,
            _ => JobStatus::Completed,
        };
        job.approval_id = run.approval_id().map(str::to_owned);
        self.error = run.error.as_ref().map(ToString::to_string);
        self.is_resumed = false;
        self.progress = Progress {
            step_count: run.steps.len(),
            usage: run.usage,
            outcome: Some(run.status),
            answer: run.answer().into(),
        };
        (job.order, job.run) = (encode(self), Some(encode(run)));
    }

    pub fn end(&mut self, job: &mut Job, status: JobStatus, why: impl ToString) {
        self.error = Some(why.to_string());
        (job.status, job.order) = (status, encode(self));
    }

    pub fn check_resumable(&self, job: &Job) -> Result<(), Failure> {
        let why_not = match job.status {
            status if status.is_open() => "it has not ended",
            JobStatus::Skipped => "it was skipped. Run its schedule",
            _ if self.progress.outcome == Some(Status::Done) => {
                "its model is done. Queue a new job"
            }
            _ if self.progress.step_count >= MAX_STEPS_IN_ALL => {
                "it has taken 500 steps. Queue a new job"
            }
            _ => return Ok(()),
        };
        Err(Failure::new(Code::NotActionable, format!("this job cannot be resumed: {why_not}.")))
    }
}

pub(crate) fn job_json(job: &Job) -> Result<Value, Failure> {
    let order = Order::of(job)?;
    let result = job.run.as_deref().map(decode::<Run>).transpose()?.map(|run| match order.kind {
        Kind::AgentStep => run.step_json(),
        Kind::AgentRun => run.json(),
    });
    Ok(json!({
        "id": job.id,
        "kind": order.kind,
        "status": job.status,
        "session_id": job.session_id,
        "schedule_id": job.schedule_id,
        "trigger": order.scheduled.as_ref().map(|(trigger, _)| trigger),
        "namespace": job.namespace,
        "policy": job.policy,
        "requested_by": order.requester.name,
        "operator": { "id": order.requester.operator_id, "name": order.requester.operator_name },
        "request": order.task,
        "approval_id": job.approval_id,
        "step_count": order.progress.step_count,
        "usage": order.progress.usage,
        "outcome": order.progress.outcome,
        "answer": order.progress.answer,
        "error": order.error,
        "resumable": order.check_resumable(job).is_ok(),
        "created_at": job.created_at,
        "updated_at": job.updated_at,
        "result": result,
    }))
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).unwrap_or_default()
}

pub(crate) fn decode<T: DeserializeOwned>(stored: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(stored).map_err(|_| {
        Failure::new(Code::Internal, "this record is from a newer Cloche. Upgrade the gateway.")
    })
}
