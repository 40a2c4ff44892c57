//! Starting a schedule's run: by its timetable, by a webhook, or by hand.

use std::time::Duration;

use aws_lc_rs::hmac;
use cloche_policy::identity::{Identity, Reach, Role};
use cloche_protocol::{Code, Failure};
use cloche_services::Context;
use cloche_services::unavailable;
use cloche_store::jobs::{Job, JobStatus};
use cloche_store::schedules::{Obstacle, Schedule};
use jiff::Timestamp;

use super::settings::Settings;
use super::{ScheduleId, Schedules};
use crate::jobs::spec::{JobSpec, JobView, Kind, Trigger, encode};
use crate::jobs::{changed_meanwhile, queue_full};

/// How far a webhook's timestamp may be from our clock.
const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);
/// Longer than any signature is good for, also between replicas whose clocks differ.
const REMEMBERED: Duration = Duration::from_secs(15 * 60);

/// A webhook's request.
pub struct Signed<'a> {
    pub timestamp: &'a str,
    pub signature: &'a str,
    pub body: &'a [u8],
}

impl Signed<'_> {
    /// Gives the signature in one spelling, if it is right.
    fn verify(&self, key: &str) -> Option<String> {
        let key = hmac::Key::new(hmac::HMAC_SHA256, key.as_bytes());
        let given = self.signature.to_ascii_lowercase();
        let tag = hex::decode(given.strip_prefix("sha256=")?).ok()?;
        hmac::verify(&key, &[self.timestamp.as_bytes(), b".", self.body].concat(), &tag).ok()?;
        Some(given)
    }

    fn is_recent(&self) -> bool {
        let now = Timestamp::now().as_second();
        self.timestamp.parse().is_ok_and(|then| now.abs_diff(then) <= CLOCK_SKEW.as_secs())
    }
}

fn refusal(obstacle: Obstacle) -> Failure {
    match obstacle {
        Obstacle::Changed => changed_meanwhile(),
        Obstacle::QueueFull => queue_full(),
        Obstacle::Overlap => Failure::new(
            Code::LimitExceeded,
            "this schedule's last run has not ended. Wait for it, or cancel it.",
        ),
    }
}

cloche_services::outputs! {
    Triggered {
        triggered: bool,
        job_id: String,
        queued_job: JobView,
    }
}

impl Schedules {
    pub(crate) async fn run(
        &self,
        cx: &Context,
        ScheduleId { id }: ScheduleId,
    ) -> Result<Triggered, Failure> {
        self.start_now(&self.find(cx, &id).await?, Trigger::Manual, cx.caller()).await
    }

    /// For the sender that [`Self::authenticate`] gave.
    pub async fn trigger(
        &self,
        cx: &Context,
        ScheduleId { id }: ScheduleId,
    ) -> Result<Triggered, Failure> {
        self.start_now(&self.find(cx, &id).await?, Trigger::Webhook, cx.caller()).await
    }

    /// Gives a webhook's sender. Without the key, a caller does not learn whether the schedule exists.
    pub async fn authenticate(&self, id: &str, signed: Signed<'_>) -> Result<Identity, Failure> {
        let refuse = |message: &str| Failure::new(Code::Unauthorized, message);
        let wrong = || {
            refuse(
                "no schedule takes this signature. Send X-Cloche-Timestamp, and X-Cloche-Signature: \
                 sha256= with the HMAC of TIMESTAMP.BODY under the schedule's webhook_key.",
            )
        };
        let schedule =
            self.jobs.store().schedule(id).await.map_err(unavailable)?.ok_or_else(wrong)?;
        let settings = Settings::of(&schedule)?;
        let signature =
            settings.webhook_key.and_then(|key| signed.verify(&key)).ok_or_else(wrong)?;
        if !signed.is_recent() {
            return Err(refuse("the timestamp is not within 5 minutes of now, in Unix seconds."));
        }
        // Spent even if no run starts, or it could be replayed once one can.
        let name = format!("webhook {id} {signature}");
        if !self.jobs.store().spend_once(&name, REMEMBERED).await.map_err(unavailable)? {
            return Err(refuse("this signature has been used. Sign each request anew."));
        }
        if !settings.enabled {
            return Err(Failure::new(
                Code::Forbidden,
                "this schedule is disabled. Enable it first.",
            ));
        }
        let reach = vec![Reach {
            role: Role::Agent,
            namespace: Some(schedule.namespace),
            policy: Some(schedule.policy),
        }];
        Ok(Identity { name: format!("webhook:{id}"), reach, ..Identity::default() })
    }

    async fn start_now(
        &self,
        schedule: &Schedule,
        trigger: Trigger,
        by: &Identity,
    ) -> Result<Triggered, Failure> {
        let settings = Settings::of(schedule)?;
        if let Some(why) = self.authority(schedule, &settings).await.stopped {
            return Err(Failure::new(Code::Forbidden, format!("this schedule is stopped: {why}")));
        }
        let (job, _) = self.job_of(schedule, settings, trigger);
        let queued = self.jobs.store().trigger_schedule(schedule, &job, by).await;
        queued.map_err(unavailable)?.map(refusal).map_or(Ok(()), Err)?;
        self.jobs.wake.notify_one();
        Ok(Triggered { triggered: true, queued_job: JobView::of(&job)?, job_id: job.id })
    }

    pub(crate) async fn start_due_runs(&self) -> Result<(), Failure> {
        for id in self.jobs.store().due_schedules().await.map_err(unavailable)? {
            if let Err(failure) = self.start_due(&id).await {
                tracing::warn!(schedule = id, %failure, "a schedule cannot start");
            }
        }
        Ok(())
    }

    async fn start_due(&self, id: &str) -> Result<(), Failure> {
        let (found, now) = (self.jobs.store().schedule(id).await, Timestamp::now());
        let is_due = |schedule: &Schedule| schedule.next_run_at.is_some_and(|at| at <= now);
        let Some(schedule) = found.map_err(unavailable)?.filter(is_due) else { return Ok(()) };
        let settings = Settings::of(&schedule)?;
        let timetable = settings.timetable()?;
        let next = timetable.as_ref().and_then(|it| it.next_after(now));
        let is_missed = !timetable.is_some_and(|it| it.is_fresh(now));
        let stopped = self.authority(&schedule, &settings).await.stopped;
        let (mut job, mut spec) = self.job_of(&schedule, settings, Trigger::Schedule);
        let job = |obstacle: Option<Obstacle>| {
            let missed =
                is_missed.then(|| "no gateway was running within 10 minutes of its time.".into());
            if let Some(why) = stopped.or(missed).or(obstacle.map(|it| refusal(it).message)) {
                spec.end(&mut job, JobStatus::Skipped, why);
            }
            job
        };
        let nobody = Identity::default();
        self.jobs.store().run_due_schedule(&schedule, next, job, &nobody).await.map_err(unavailable)
    }

    fn job_of(&self, schedule: &Schedule, settings: Settings, trigger: Trigger) -> (Job, JobSpec) {
        let Settings { name, task, mut session, saved_by, .. } = settings;
        session.insert("name".into(), name.into());
        let mut spec = JobSpec::new(Kind::AgentRun, task, saved_by);
        (spec.scheduled, spec.for_operator) = (Some((trigger, session)), true);
        let local = self.jobs.services().is_local();
        let mut job = Job::new(&schedule.namespace, &schedule.policy, local, encode(&spec));
        job.schedule_id = Some(schedule.id.clone());
        job.created_by = Some(spec.requester.name.clone());
        (job, spec)
    }
}
