//! What a job was asked to do, and how far it has come.

use cloche_policy::identity::{Identity, Reach, Role};
use cloche_protocol::{Code, Failure};
use cloche_store::jobs::{Job, JobStatus};
use cloche_store::{AskingJob, Operator};
use cloche_tools::{Arguments, Call};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Run, RunView, Status, StepView, Task, Usage};

/// Each resume allows more steps, and all of them are stored.
const MAX_STEPS_IN_ALL: usize = 500;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    AgentStep,
    AgentRun,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trigger {
    Schedule,
    Webhook,
    Manual,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct JobSpec {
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
    answer: Option<String>,
}

impl JobSpec {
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
        let (id, schedule_id) = (job.id.clone(), job.schedule_id.clone());
        let job = Some(AskingJob { id, schedule_id, schedule_name: self.schedule_name() }.into());
        Call { caller, public_url, for_operator: self.for_operator, job, ..Call::default() }
    }

    /// As it was when the job was made. Its session has that name.
    fn schedule_name(&self) -> Option<String> {
        self.scheduled.as_ref()?.1.get("name")?.as_str().map(str::to_owned)
    }

    pub fn awaits_person(&self) -> bool {
        self.progress.outcome == Some(Status::Takeover)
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
        // The person needs that session, so its ttl ends it, or the job once it is resumed.
        job.owns_session &= run.status != Status::Takeover;
        self.error = run.error.as_ref().map(ToString::to_string);
        self.is_resumed = false;
        self.progress = Progress {
            step_count: run.steps.len(),
            usage: run.usage,
            outcome: Some(run.status),
            answer: run.answer().map(str::to_owned),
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

cloche_services::outputs! {
    #[schemars(rename = "Job")]
    JobView {
        id: String,
        kind: Kind,
        status: JobStatus,
        session_id: Option<String>,
        schedule_id: Option<String>,
        schedule_name: Option<String>,
        trigger: Option<Trigger>,
        namespace: String,
        policy: String,
        requested_by: String,
        operator: Operator,
        request: Task,
        approval_id: Option<String>,
        step_count: usize,
        usage: Usage,
        outcome: Option<Status>,
        answer: Option<String>,
        error: Option<String>,
        resumable: bool,
        #[schemars(with = "String")]
        created_at: Timestamp,
        #[schemars(with = "String")]
        updated_at: Timestamp,
        result: Option<JobResult>,
    }
}

#[derive(Clone, Serialize, JsonSchema)]
#[serde(untagged)]
pub enum JobResult {
    Step(StepView),
    Run(RunView),
}

impl JobView {
    pub(crate) fn of(job: &Job) -> Result<Self, Failure> {
        let spec = JobSpec::of(job)?;
        let result =
            job.run.as_deref().map(decode::<Run>).transpose()?.map(|run| match spec.kind {
                Kind::AgentStep => JobResult::Step(run.last_step()),
                Kind::AgentRun => JobResult::Run(run.view()),
            });
        let (resumable, schedule_name) = (spec.check_resumable(job).is_ok(), spec.schedule_name());
        let JobSpec { kind, task, requester, scheduled, error, progress, .. } = spec;
        Ok(Self {
            id: job.id.clone(),
            kind,
            status: job.status,
            session_id: job.session_id.clone(),
            schedule_id: job.schedule_id.clone(),
            schedule_name,
            trigger: scheduled.map(|(trigger, _)| trigger),
            namespace: job.namespace.clone(),
            policy: job.policy.clone(),
            requested_by: requester.name,
            operator: Operator { id: requester.operator_id, name: requester.operator_name },
            request: task,
            approval_id: job.approval_id.clone(),
            step_count: progress.step_count,
            usage: progress.usage,
            outcome: progress.outcome,
            answer: progress.answer,
            error,
            resumable,
            created_at: job.created_at,
            updated_at: job.updated_at,
            result,
        })
    }
}

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).unwrap_or_default()
}

pub(crate) fn decode<T: DeserializeOwned>(stored: &[u8]) -> Result<T, Failure> {
    serde_json::from_slice(stored).map_err(|_| {
        Failure::new(Code::Internal, "this record is from a newer Cloche. Upgrade the gateway.")
    })
}
