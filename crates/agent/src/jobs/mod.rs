//! Jobs: runs that nobody waits for. This file takes the calls about them, and `worker` runs them.
//!
//! ```text
//! queued --> running <--> approval_required
//!    ^          \--> completed | failed | cancelled | interrupted --resume--> queued
//! ```

pub(crate) mod order;
mod own_session;
mod tending;
mod worker;

use std::sync::Arc;

use cloche_policy::identity::Role;
use cloche_protocol::{Code, Failure};
use cloche_store::Store;
use cloche_store::jobs::{Job, JobFilter, JobStatus, MAX_OPEN_JOBS};
use cloche_tools::unattended::{Recorded, store_failure};
use cloche_tools::{Arguments, Call};
pub use order::Kind;
use serde_json::Value;
pub use tending::Workers;
use tokio::sync::Notify;

use self::order::{Order, encode, job_json};
use crate::{Agents, Authors, Standing, Task};

/// A worker may store a step between our reading a job and our changing it.
const ATTEMPTS: usize = 10;

/// Jobs and schedules. Cheap to clone.
#[derive(Clone)]
pub struct Jobs {
    pub(crate) agents: Agents,
    pub(crate) authors: Arc<dyn Authors>,
    /// Spares new work the wait for the next look at the store.
    pub(crate) wake: Arc<Notify>,
}

impl Jobs {
    pub fn new(agents: Agents, authors: Arc<dyn Authors>) -> Self {
        Self { agents, authors, wake: Arc::default() }
    }

    pub(crate) fn store(&self) -> &Store {
        self.agents.tools.store()
    }

    pub async fn queue(
        &self,
        kind: Kind,
        session_id: &str,
        body: Arguments,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("jobs.queue", call)?;
        let queued = async {
            let tenant = record.tenant_of(session_id).await?;
            let mut task = Task::parse(body)?;
            if kind == Kind::AgentStep {
                task.max_steps = 1;
            }
            self.agents.check(&task)?;
            let mut order = Order::new(kind, task, call.caller.clone());
            order.for_operator = call.caller.operates(&tenant.namespace, &tenant.policy);
            let local = self.agents.tools.is_local();
            let mut job = Job::new(&tenant.namespace, &tenant.policy, local, encode(&order));
            job.created_by = Some(call.caller.name.clone());
            job.session_id = Some(session_id.to_owned());
            if !self.store().add_job(&job, &call.caller).await.map_err(store_failure)? {
                return Err(queue_full());
            }
            self.wake.notify_one();
            job_json(&job)
        };
        let queued = queued.await;
        record.finish(queued)
    }

    pub async fn list(&self, filter: &JobFilter, call: &Call) -> Result<Value, Failure> {
        let record = self.agents.tools.recorded("jobs.list", call)?;
        let listed = async {
            record.reach(Role::Agent)?;
            let jobs = self.store().jobs(filter, &self.agents.tools.visibility(call)).await;
            jobs.map_err(store_failure)?.iter().map(job_json).collect()
        };
        let listed = listed.await;
        record.finish_poll("", listed)
    }

    pub async fn get(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("jobs.get", call)?;
        let found = self.find(id, &mut record).await.and_then(|job| job_json(&job));
        record.finish_poll(id, found)
    }

    pub async fn cancel(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("jobs.cancel", call)?;
        let cancelled = async {
            for _ in 0..ATTEMPTS {
                let mut job = self.find(id, &mut record).await?;
                if job.status == JobStatus::Cancelled {
                    return job_json(&job);
                }
                if !job.status.is_open() {
                    let message = format!("this job has ended: it is {}.", job.status.name());
                    return Err(Failure::new(Code::NotActionable, message));
                }
                let why = format!("{} cancelled it.", call.caller.name);
                Order::of(&job)?.end(&mut job, JobStatus::Cancelled, why);
                if self.save(&mut job, &call.caller).await? {
                    self.withdraw_approval_of(&job).await;
                    self.wake.notify_one();
                    return job_json(&job);
                }
            }
            Err(changed_meanwhile())
        };
        let cancelled = cancelled.await;
        record.finish(cancelled)
    }

    /// With `session_id`, the job goes on in that session.
    pub async fn resume(
        &self,
        id: &str,
        session_id: Option<String>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("jobs.resume", call)?;
        let resumed = async {
            let mut job = self.find(id, &mut record).await?;
            let mut order = Order::of(&job)?;
            order.check_resumable(&job)?;
            self.agents.check(&order.task)?;
            if job.owns_session {
                let message = "this job's session is being closed. Try again in a moment.";
                return Err(Failure::new(Code::NotActionable, message));
            }
            job.session_id = session_id.or(job.session_id.filter(|_| order.scheduled.is_none()));
            if let Some(session_id) = &job.session_id {
                let tenant = record.tenant_of(session_id).await.map_err(offer_another_session)?;
                if (&tenant.namespace, &tenant.policy) != (&job.namespace, &job.policy) {
                    let policy = &job.policy;
                    return Err(Failure::invalid(format!("give a session of policy {policy:?}.")));
                }
            }
            self.check_requester(&order, &job).await?;
            // It goes on as whoever wrote its goal, or they could approve its writes.
            order.for_operator |= call.caller.operates(&job.namespace, &job.policy);
            (order.error, order.is_resumed) = (None, true);
            (job.status, job.order) = (JobStatus::Queued, encode(&order));
            job.local = self.agents.tools.is_local();
            if !self.save(&mut job, &call.caller).await? {
                let is_same = self.load(id).await?.is_some_and(|it| it.version() == job.version());
                return Err(if is_same { queue_full() } else { changed_meanwhile() });
            }
            self.wake.notify_one();
            job_json(&job)
        };
        let resumed = resumed.await;
        record.finish(resumed)
    }

    async fn check_requester(&self, order: &Order, job: &Job) -> Result<(), Failure> {
        let name = &order.requester.name;
        match self.authors.standing(name).await {
            Standing::Unknown => Ok(()),
            Standing::Current(now) if now.role_in(&job.namespace, &job.policy).is_some() => Ok(()),
            _ => {
                let message =
                    format!("this job acts as {name}, who has lost that right. Queue a new one.");
                Err(Failure::new(Code::Forbidden, message))
            }
        }
    }

    pub(super) async fn withdraw_approval_of(&self, job: &Job) {
        if let Some(id) = &job.approval_id {
            self.agents.tools.withdraw_approval(id, "its job was cancelled").await;
        }
    }

    async fn find(&self, id: &str, record: &mut Recorded<'_>) -> Result<Job, Failure> {
        let missing = Failure::new(Code::NotFound, "there is no such job. /agent/jobs lists them.");
        let job = self.load(id).await?.ok_or_else(|| missing.clone())?;
        record.enter_owned((&job.namespace, &job.policy), job.created_by.as_deref(), missing)?;
        Ok(job)
    }
}

fn offer_another_session(mut failure: Failure) -> Failure {
    if failure.code == Code::SessionNotFound {
        failure.message += " To resume the job in another, give its session_id.";
    }
    failure
}

pub(crate) fn queue_full() -> Failure {
    let message = format!("this namespace has {MAX_OPEN_JOBS} open jobs. Wait, or cancel some.");
    Failure::new(Code::LimitExceeded, message)
}

pub(crate) fn changed_meanwhile() -> Failure {
    Failure::new(Code::NotActionable, "it has changed meanwhile. Look at it, and try again.")
}
