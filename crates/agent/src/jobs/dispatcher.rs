//! The loop of every gateway that works on jobs: start what is due, and clear up what has ended.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::Failure;
use cloche_services::unavailable;
use cloche_store::jobs::{Job, JobStatus};
use prometheus::{IntCounterVec, IntGauge, register_int_counter_vec, register_int_gauge};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::Jobs;
use super::spec::JobSpec;
use super::worker::Worker;
use crate::Schedules;

/// For what other processes queue or decide, and for timetables.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// For workers to record that they were cut off.
const CUT_OFF_DEADLINE: Duration = Duration::from_secs(2);

static ENDINGS: LazyLock<IntCounterVec> = LazyLock::new(|| {
    let help = "Jobs that have ended, by how.";
    register_int_counter_vec!("cloche_jobs_total", help, &["status"]).expect("a new metric")
});
static QUEUED: LazyLock<IntGauge> = LazyLock::new(|| {
    register_int_gauge!("cloche_jobs_queued", "Jobs that wait for a worker, on any replica.")
        .expect("a new metric")
});

pub struct Workers {
    pub count: usize,
    /// For the links in approvals.
    pub public_url: Option<String>,
    /// How long a step may go on after the stop.
    pub drain: Duration,
}

impl Jobs {
    /// Works on jobs and schedules until `stop`.
    pub async fn work(
        &self,
        Workers { count, public_url, drain }: Workers,
        stop: CancellationToken,
    ) {
        let (permits, tasks) = (Arc::new(Semaphore::new(count)), TaskTracker::new());
        let cut = CancellationToken::new();
        let worker =
            Worker { jobs: self.clone(), public_url, stop: stop.clone(), cut: cut.clone() };
        for status in ["completed", "failed", "cancelled", "interrupted"] {
            ENDINGS.with_label_values(&[status]);
        }
        while count > 0 && !stop.is_cancelled() {
            // A failure of the store is in the log already, and the next look tries again.
            let _ = stop.run_until_cancelled(self.dispatch(&worker, &permits, &tasks)).await;
            stop.run_until_cancelled(timeout(POLL_INTERVAL, self.wake.notified())).await;
        }
        tasks.close();
        let _ = timeout(drain, tasks.wait()).await;
        cut.cancel();
        let _ = timeout(CUT_OFF_DEADLINE, tasks.wait()).await;
    }

    async fn dispatch(
        &self,
        worker: &Worker,
        permits: &Arc<Semaphore>,
        tasks: &TaskTracker,
    ) -> Result<(), Failure> {
        if !self.store().has_job_work().await.map_err(unavailable)? {
            QUEUED.set(0);
            return Ok(());
        }
        Schedules { jobs: self.clone() }.start_due_runs().await?;
        let duties = self.store().job_duties().await.map_err(unavailable)?;
        QUEUED.set(duties.queued);
        // One job that cannot be read must not hold up the others.
        for (id, version) in duties.abandoned {
            let _ = self.interrupt(&id, version).await;
        }
        for id in duties.to_close {
            let _ = self.close_own_session(&id).await;
        }
        for id in duties.runnable {
            let Ok(permit) = permits.clone().try_acquire_owned() else { break };
            if let Ok(Some(claimed)) = self.claim(&id).await {
                let worker = worker.clone();
                tasks.spawn(async move {
                    worker.work(claimed).await;
                    drop(permit);
                    worker.jobs.wake.notify_one();
                });
            }
        }
        Ok(())
    }

    pub(super) async fn load(&self, id: &str) -> Result<Option<Job>, Failure> {
        self.store().job(id).await.map_err(unavailable)
    }

    /// False if another has changed the job since it was read.
    pub(super) async fn save(&self, job: &mut Job, by: &Identity) -> Result<bool, Failure> {
        let saved = self.store().save_job(job, by).await.map_err(unavailable)?;
        if saved && !job.status.is_open() {
            ENDINGS.with_label_values(&[job.status.name()]).inc();
        }
        Ok(saved)
    }

    pub(super) async fn interrupt(&self, id: &str, version: i64) -> Result<(), Failure> {
        let Some(mut job) = self.load(id).await?.filter(|job| job.version() == version) else {
            return Ok(());
        };
        let why = "its gateway stopped. An action that is not among its steps may have run.";
        JobSpec::of(&job)?.end(&mut job, JobStatus::Interrupted, why);
        self.save(&mut job, &Identity::default()).await.map(drop)
    }
}
