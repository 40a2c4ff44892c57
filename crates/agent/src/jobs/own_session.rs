//! The session of a schedule's job, which is closed however the job ends.

use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};
use cloche_services::unavailable;
use cloche_store::jobs::Job;
use cloche_tools::{Arguments, Call};

use super::Jobs;
use super::spec::JobSpec;

/// A session that no stored job names yet. Dropping this closes it.
pub(super) struct Unrecorded {
    id: Option<String>,
    jobs: Jobs,
    call: Call,
}

impl Unrecorded {
    pub fn id(&self) -> Option<String> {
        self.id.clone()
    }

    /// Its job names it now, so whoever sees that job ended closes it.
    pub fn keep(mut self) {
        self.id = None;
    }
}

impl Drop for Unrecorded {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let (jobs, call) = (self.jobs.clone(), self.call.clone());
            tokio::spawn(async move { jobs.close_session(id, call).await });
        }
    }
}

impl Jobs {
    /// In a task of its own, so that a job which is cancelled meanwhile leaves no browser behind.
    pub(super) async fn open_session(
        &self,
        settings: Arguments,
        call: &Call,
    ) -> Result<Unrecorded, Failure> {
        let (jobs, call) = (self.clone(), call.clone());
        let opening = tokio::spawn(async move {
            let tools = &jobs.agents.tools;
            let opened = tools.call("browser.create_session", settings, call.clone()).await?;
            opened.error().cloned().map_or(Ok(()), Err)?;
            let id = opened.json.and_then(|session| Some(session["id"].as_str()?.to_owned()));
            Ok(Unrecorded { id, jobs, call })
        });
        opening
            .await
            .map_err(|_| Failure::new(Code::Internal, "its session could not be opened."))?
    }

    pub(super) async fn close_own_session(&self, id: &str) -> Result<(), Failure> {
        let has_ended = |job: &Job| job.owns_session && !job.status.is_open();
        let Some(mut job) = self.load(id).await?.filter(has_ended) else { return Ok(()) };
        if let Some(session_id) = job.session_id.clone() {
            self.close_session(session_id, JobSpec::of(&job)?.call(&job, None)).await?;
        }
        (job.owns_session, job.run) = (false, None);
        self.store().save_job(&mut job, &Identity::default()).await.map_err(unavailable).map(drop)
    }

    async fn close_session(&self, id: String, call: Call) -> Result<(), Failure> {
        let call = Call { session_id: Some(id), cancel: None, ..call };
        let closed = self.agents.tools.call("browser_close", Arguments::new(), call).await?;
        closed.error().cloned().filter(|it| it.code != Code::SessionNotFound).map_or(Ok(()), Err)
    }
}
