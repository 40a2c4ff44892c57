//! Running one job. A step begins only once the last is stored, and only while the job is ours.

use std::sync::atomic::{AtomicI64, Ordering};
use std::time::Duration;

use cloche_protocol::{Code, Failure};
use cloche_store::jobs::{JOB_SILENCE, Job, JobStatus};
use cloche_tools::{Arguments, Call};
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::sync::CancellationToken;

use super::Jobs;
use super::spec::{JobSpec, decode};
use crate::Run;

const HEARTBEAT: Duration = Duration::from_secs(1);
/// A worker that cannot reach the store stops this long before others give its job up.
const MARGIN: Duration = Duration::from_secs(3);

#[derive(Clone)]
pub(super) struct Worker {
    pub jobs: Jobs,
    pub public_url: Option<String>,
    /// No further step begins.
    pub stop: CancellationToken,
    /// The step under way is dropped.
    pub cut: CancellationToken,
}

pub(super) struct Claimed {
    job: Job,
    spec: JobSpec,
}

/// The version of the job that is ours.
struct Claim {
    version: AtomicI64,
    /// Held while the version changes, so that a heartbeat never goes by an old one.
    changing: Mutex<()>,
    /// Cancelled once the job is no longer ours, which drops a write that its step goes on to hold.
    lost: CancellationToken,
}

impl Jobs {
    pub(super) async fn claim(&self, id: &str) -> Result<Option<Claimed>, Failure> {
        let waits =
            |job: &Job| matches!(job.status, JobStatus::Queued | JobStatus::ApprovalRequired);
        let Some(mut job) = self.load(id).await?.filter(waits) else { return Ok(None) };
        let spec = JobSpec::of(&job)?;
        job.status = JobStatus::Running;
        let is_ours = self.save(&mut job, &spec.requester).await?;
        Ok(is_ours.then_some(Claimed { job, spec }))
    }
}

impl Worker {
    pub async fn work(&self, claimed: Claimed) {
        let id = claimed.job.id.clone();
        let (version, lost) = (claimed.job.version().into(), CancellationToken::new());
        let claim = Claim { version, changing: Mutex::new(()), lost };
        tokio::select! {
            () = self.run(claimed, &claim) => return,
            () = self.keep_alive(&id, &claim) => claim.lost.cancel(),
            () = self.cut.cancelled() => {}
        }
        // This changes nothing if it was cancelled.
        let _ = self.jobs.interrupt(&id, claim.version.into_inner()).await;
    }

    /// Ends when the job is no longer ours.
    async fn keep_alive(&self, id: &str, claim: &Claim) {
        let mut heard = Instant::now();
        loop {
            let beat = async {
                sleep(HEARTBEAT).await;
                let _still = claim.changing.lock().await;
                let (asked, version) = (Instant::now(), claim.version.load(Ordering::Relaxed));
                (asked, self.jobs.store().keep_job_alive(id, version).await)
            };
            match timeout_at(heard + JOB_SILENCE - MARGIN, beat).await {
                Ok((asked, Ok(true))) => heard = asked,
                Ok((_, Err(_))) => {}
                Ok((_, Ok(false))) | Err(_) => return,
            }
        }
    }

    async fn run(&self, Claimed { mut job, mut spec }: Claimed, claim: &Claim) {
        let cancel = Some(claim.lost.clone().into());
        let call = Call { cancel, ..spec.call(&job, self.public_url.clone()) };
        let mut run = match self.begin(&mut job, &spec, &call, claim).await {
            Ok(run) => run,
            Err(failure) => {
                spec.end(&mut job, JobStatus::Failed, failure);
                self.store(&mut job, &call, claim).await;
                return;
            }
        };
        loop {
            self.jobs.agents.advance(&mut run, &call).await;
            spec.follow(&run, &mut job);
            if job.status == JobStatus::Running && self.stop.is_cancelled() {
                match job.local {
                    true => spec.end(&mut job, JobStatus::Interrupted, "its gateway was stopped."),
                    false => job.status = JobStatus::Queued,
                }
            }
            if !self.store(&mut job, &call, claim).await {
                return self.jobs.withdraw_approval_of(&job).await;
            }
            if job.status != JobStatus::Running {
                return;
            }
        }
    }

    async fn begin(
        &self,
        job: &mut Job,
        spec: &JobSpec,
        call: &Call,
        claim: &Claim,
    ) -> Result<Run, Failure> {
        let session_id = match (job.session_id.clone(), &spec.scheduled) {
            (Some(id), _) => id,
            (None, settings) => {
                let settings = settings.as_ref().map(|(_, it)| it.clone()).unwrap_or_default();
                self.open_session(job, settings, call, claim).await?
            }
        };
        // With no step stored, a resumed job may still have been cut off in its first action.
        let mut run = match &job.run {
            Some(stored) => decode(stored)?,
            None => self.jobs.agents.start_job(spec.task.clone(), &session_id, call).await?,
        };
        if spec.is_resumed {
            run.session_id = session_id;
            run.resume();
        }
        Ok(run)
    }

    async fn open_session(
        &self,
        job: &mut Job,
        settings: Arguments,
        call: &Call,
        claim: &Claim,
    ) -> Result<String, Failure> {
        let session = self.jobs.open_session(settings, call).await?;
        (job.session_id, job.owns_session) = (session.id(), true);
        match session.id() {
            Some(id) if self.store(job, call, claim).await => {
                session.keep();
                Ok(id)
            }
            _ => Err(Failure::new(Code::Unavailable, "the job was given up while it started.")),
        }
    }

    /// False if the job is no longer ours. Tries until the heartbeat gives up.
    async fn store(&self, job: &mut Job, call: &Call, claim: &Claim) -> bool {
        loop {
            let changing = claim.changing.lock().await;
            if let Ok(saved) = self.jobs.save(job, &call.caller).await {
                claim.version.store(job.version(), Ordering::Relaxed);
                return saved;
            }
            drop(changing);
            sleep(HEARTBEAT).await;
        }
    }
}
