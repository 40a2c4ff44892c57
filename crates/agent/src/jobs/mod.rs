//! Jobs: runs that nobody waits for. This file takes the calls about them, and `worker` runs them.
//!
//! ```text
//! queued --> running <--> approval_required
//!    ^          \--> completed | failed | cancelled | interrupted --resume--> queued
//! ```

mod dispatcher;
mod own_session;
pub(crate) mod spec;
mod worker;

use std::sync::Arc;

use cloche_protocol::{Code, Failure};
use cloche_services::{Context, Services, unavailable};
use cloche_store::Store;
use cloche_store::jobs::{Job, JobFilter, JobStatus, MAX_OPEN_JOBS};
pub use dispatcher::Workers;
use tokio::sync::Notify;

use self::spec::{JobSpec, JobView, Kind, encode};
use crate::task::TaskInput;
use crate::{Agents, AuthorStatus, Authors, Task};

/// A worker may store a step between our reading a job and our changing it.
const ATTEMPTS: usize = 10;

cloche_services::inputs! {
    JobId { id: String, }
    Resume {
        id: String,
        ..
        /// To go on in another session
        session_id: String,
    }
}

/// Cheap to clone.
#[derive(Clone)]
pub struct Jobs {
    pub(crate) agents: Agents,
    pub(crate) authors: Arc<dyn Authors>,
    /// Spares new work the wait for the next look at the store.
    pub(crate) wake: Arc<Notify>,
}

impl Jobs {
    pub(crate) fn services(&self) -> &Services {
        &self.agents.tools.services
    }

    pub(crate) fn store(&self) -> &Store {
        &self.services().store
    }

    pub(crate) async fn queue_step(
        &self,
        cx: &Context,
        task: TaskInput,
    ) -> Result<JobView, Failure> {
        self.queue(cx, Kind::AgentStep, task).await
    }

    pub(crate) async fn queue_run(
        &self,
        cx: &Context,
        task: TaskInput,
    ) -> Result<JobView, Failure> {
        self.queue(cx, Kind::AgentRun, task).await
    }

    async fn queue(
        &self,
        cx: &Context,
        kind: Kind,
        TaskInput(task): TaskInput,
    ) -> Result<JobView, Failure> {
        let session = self.services().resolver.of(cx).await?;
        let mut task = Task::parse(task)?;
        if kind == Kind::AgentStep {
            task.max_steps = 1;
        }
        self.agents.check(&task)?;
        let mut spec = JobSpec::new(kind, task, cx.caller().clone());
        spec.for_operator = cx.caller().operates(&session.namespace, &session.policy);
        let mut job = Job::new(
            &session.namespace,
            &session.policy,
            self.services().is_local(),
            encode(&spec),
        );
        (job.created_by, job.session_id) = (Some(cx.caller().name.clone()), Some(session.id));
        if !self.store().add_job(&job, cx.caller()).await.map_err(unavailable)? {
            return Err(queue_full());
        }
        self.wake.notify_one();
        JobView::of(&job)
    }

    pub(crate) async fn list(
        &self,
        cx: &Context,
        filter: JobFilter,
    ) -> Result<Vec<JobView>, Failure> {
        cx.scope()?;
        let jobs = self.store().jobs(&filter, &cx.visibility()).await;
        jobs.map_err(unavailable)?.iter().map(JobView::of).collect()
    }

    pub(crate) async fn get(&self, cx: &Context, JobId { id }: JobId) -> Result<JobView, Failure> {
        JobView::of(&self.find(cx, &id).await?)
    }

    pub(crate) async fn cancel(
        &self,
        cx: &Context,
        JobId { id }: JobId,
    ) -> Result<JobView, Failure> {
        for _ in 0..ATTEMPTS {
            let mut job = self.find(cx, &id).await?;
            if job.status == JobStatus::Cancelled {
                return JobView::of(&job);
            }
            if !job.status.is_open() {
                let message = format!("this job has ended: it is {}.", job.status.name());
                return Err(Failure::new(Code::NotActionable, message));
            }
            let why = format!("{} cancelled it.", cx.caller().name);
            JobSpec::of(&job)?.end(&mut job, JobStatus::Cancelled, why);
            if self.save(&mut job, cx.caller()).await? {
                self.withdraw_approval_of(&job).await;
                self.wake.notify_one();
                return JobView::of(&job);
            }
        }
        Err(changed_meanwhile())
    }

    pub(crate) async fn resume(
        &self,
        cx: &Context,
        Resume { id, session_id }: Resume,
    ) -> Result<JobView, Failure> {
        let mut job = self.find(cx, &id).await?;
        let mut spec = JobSpec::of(&job)?;
        spec.check_resumable(&job)?;
        self.agents.check(&spec.task)?;
        if job.owns_session {
            let message = "this job's session is being closed. Try again in a moment.";
            return Err(Failure::new(Code::NotActionable, message));
        }
        if spec.scheduled.is_some() {
            job.owns_session = session_id.is_none() && self.has_kept_session(cx, &spec, &job).await;
            job.session_id.take_if(|_| !job.owns_session);
        }
        job.session_id = session_id.or(job.session_id);
        if let Some(session_id) = &job.session_id {
            let session = self
                .services()
                .resolver
                .get(cx, session_id)
                .await
                .map_err(offer_another_session)?;
            if (&session.namespace, &session.policy) != (&job.namespace, &job.policy) {
                let policy = &job.policy;
                return Err(Failure::invalid(format!("give a session of policy {policy:?}.")));
            }
        }
        self.check_requester(&spec, &job).await?;
        // It goes on as whoever wrote its goal, or they could approve its writes.
        spec.for_operator |= cx.caller().operates(&job.namespace, &job.policy);
        (spec.error, spec.is_resumed) = (None, true);
        (job.status, job.order) = (JobStatus::Queued, encode(&spec));
        job.local = self.services().is_local();
        if !self.save(&mut job, cx.caller()).await? {
            let is_same = self.load(&id).await?.is_some_and(|it| it.version() == job.version());
            return Err(if is_same { queue_full() } else { changed_meanwhile() });
        }
        self.wake.notify_one();
        JobView::of(&job)
    }

    async fn has_kept_session(&self, cx: &Context, spec: &JobSpec, job: &Job) -> bool {
        match job.session_id.as_ref().filter(|_| spec.awaits_person()) {
            Some(id) => self.services().resolver.get(cx, id).await.is_ok(),
            None => false,
        }
    }

    async fn check_requester(&self, spec: &JobSpec, job: &Job) -> Result<(), Failure> {
        let name = &spec.requester.name;
        match self.authors.status(name).await {
            AuthorStatus::Unknown => Ok(()),
            AuthorStatus::Current(now) if now.role_in(&job.namespace, &job.policy).is_some() => {
                Ok(())
            }
            _ => {
                let message =
                    format!("this job acts as {name}, who has lost that right. Queue a new one.");
                Err(Failure::new(Code::Forbidden, message))
            }
        }
    }

    pub(super) async fn withdraw_approval_of(&self, job: &Job) {
        if let Some(id) = &job.approval_id {
            self.services().writes.withdraw(id, "its job was cancelled").await;
        }
    }

    async fn find(&self, cx: &Context, id: &str) -> Result<Job, Failure> {
        let is_visible = |job: &Job| {
            cx.visibility().sees(&job.namespace, &job.policy, job.created_by.as_deref())
        };
        let missing =
            || Failure::new(Code::NotFound, "there is no such job. /agent/jobs lists them.");
        let job = self.load(id).await?.filter(is_visible).ok_or_else(missing)?;
        cx.enter(&job.namespace, &job.policy).map(|()| job)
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
