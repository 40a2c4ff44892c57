//! Schedules: the calls that keep them. `starting` turns them into jobs.

mod authors;
mod settings;
mod starting;
mod timetable;

pub use authors::{AuthorStatus, Authors};
use cloche_protocol::{Code, Failure};
use cloche_services::sessions::CreateSession;
use cloche_services::{Context, Nothing, unavailable};
use cloche_store::jobs::{JobFilter, JobStatus};
use cloche_store::schedules::{MAX_SCHEDULES, Schedule};
use cloche_tools::{Arguments, Input};
use jiff::Timestamp;
pub use starting::{Signed, Triggered};

use self::authors::Authority;
use self::settings::{NewSchedule, SavedSchedule, ScheduleChanges, ScheduleView, Settings};
use crate::Jobs;
use crate::jobs::changed_meanwhile;
use crate::jobs::spec::{JobView, encode};

cloche_services::inputs! {
    ScheduleId { id: String, }
    RunsOf { id: String, .. limit: u32, }
}

cloche_services::outputs! {
    DeletedSchedule {
        deleted: bool,
        job_id: String,
    }
}

pub struct Schedules {
    pub(crate) jobs: Jobs,
}

impl Schedules {
    pub(crate) async fn create(
        &self,
        cx: &Context,
        NewSchedule(fields): NewSchedule,
    ) -> Result<SavedSchedule, Failure> {
        self.save(cx, None, fields).await
    }

    pub(crate) async fn update(
        &self,
        cx: &Context,
        ScheduleChanges { id, version, changes }: ScheduleChanges,
    ) -> Result<SavedSchedule, Failure> {
        let stored = self.find(cx, &id).await?;
        if version.is_some_and(|seen| seen != stored.version()) {
            let message = "someone has changed this schedule since you read it. Nothing was saved. \
                Read it again, and repeat your change.";
            return Err(Failure::new(Code::NotActionable, message));
        }
        self.save(cx, Some(stored), changes).await
    }

    pub(crate) async fn list(
        &self,
        cx: &Context,
        _: Nothing,
    ) -> Result<Vec<ScheduleView>, Failure> {
        let mut listed = Vec::new();
        for schedule in self.jobs.store().schedules(&cx.scope()?).await.map_err(unavailable)? {
            listed.push(self.view(cx, schedule).await?);
        }
        Ok(listed)
    }

    pub(crate) async fn get(
        &self,
        cx: &Context,
        ScheduleId { id }: ScheduleId,
    ) -> Result<ScheduleView, Failure> {
        self.view(cx, self.find(cx, &id).await?).await
    }

    pub(crate) async fn runs(
        &self,
        cx: &Context,
        RunsOf { id, limit }: RunsOf,
    ) -> Result<Vec<JobView>, Failure> {
        let schedule_id = Some(self.find(cx, &id).await?.id);
        self.jobs.list(cx, JobFilter { schedule_id, limit, ..JobFilter::default() }).await
    }

    pub(crate) async fn delete(
        &self,
        cx: &Context,
        ScheduleId { id }: ScheduleId,
    ) -> Result<DeletedSchedule, Failure> {
        let schedule = self.find(cx, &id).await?;
        self.jobs.store().delete_schedule(&schedule, cx.caller()).await.map_err(unavailable)?;
        Ok(DeletedSchedule { deleted: true, job_id: id })
    }

    async fn authority(&self, schedule: &Schedule, settings: &Settings) -> Authority {
        Authority::of(schedule, &settings.saved_by.name, &*self.jobs.authors).await
    }

    async fn view(&self, cx: &Context, schedule: Schedule) -> Result<ScheduleView, Failure> {
        let settings = Settings::of(&schedule)?;
        let authority = self.authority(&schedule, &settings).await;
        let mut view = ScheduleView::new(schedule, settings, authority);
        if let status @ Some(JobStatus::Completed) = view.last_status {
            let last = JobFilter {
                status,
                schedule_id: Some(view.id.clone()),
                limit: Some(1),
                session_id: None,
            };
            view.last_outcome = self.jobs.list(cx, last).await?.pop().and_then(|job| job.outcome);
        }
        Ok(view)
    }

    async fn find(&self, cx: &Context, id: &str) -> Result<Schedule, Failure> {
        let found = self.jobs.store().schedule(id).await.map_err(unavailable)?;
        let found = found.filter(|it| cx.caller().role_in(&it.namespace, &it.policy).is_some());
        let schedule = found.ok_or_else(|| {
            Failure::new(Code::NotFound, "there is no such schedule. /crons lists them.")
        })?;
        cx.enter(&schedule.namespace, &schedule.policy).map(|()| schedule)
    }

    async fn save(
        &self,
        cx: &Context,
        stored: Option<Schedule>,
        changes: Arguments,
    ) -> Result<SavedSchedule, Failure> {
        let before = stored.as_ref().map(Settings::of).transpose()?;
        let mut fields = before.as_ref().map(Settings::fields).unwrap_or_default();
        let only_disables = changes.len() == 1 && changes.get("enabled") == Some(&false.into());
        fields.extend(changes);
        let old_key = before.as_ref().and_then(|before| before.webhook_key.clone());
        let mut settings = Settings::read(fields, old_key.clone(), cx.caller())?;
        let is_new = stored.is_none();
        let mut schedule = match stored {
            // One whose provider, policy or profile has gone must still be stoppable.
            Some(schedule) if only_disables => schedule,
            stored => {
                let tenant = self
                    .jobs
                    .services()
                    .opener
                    .check(cx, CreateSession::decode(settings.session.clone())?)
                    .await?;

                self.jobs.agents.check(&settings.task)?;
                let new = || Schedule::new(&tenant.namespace, &tenant.policy);
                let mut schedule = stored.unwrap_or_else(new);
                (schedule.namespace, schedule.policy) = (tenant.namespace, tenant.policy);
                schedule
            }
        };
        settings.session.insert("namespace".into(), schedule.namespace.as_str().into());
        settings.session.insert("policy".into(), schedule.policy.as_str().into());
        // Or whoever wrote it could have another disable it, and then approve its writes.
        if let Some(before) = before.filter(|before| before.does_the_same_as(&settings)) {
            settings.saved_by = before.saved_by;
        }
        if settings.saved_by.name == cx.caller().name {
            schedule.renewed_at = Timestamp::now();
        }
        let timetable = settings.timetable()?.filter(|_| settings.enabled);
        schedule.next_run_at = timetable.and_then(|it| it.next_after(Timestamp::now()));
        schedule.settings = encode(&settings);
        match self.jobs.store().save_schedule(&schedule, cx.caller()).await.map_err(unavailable)? {
            true => {}
            false if is_new => {
                let message = format!("this namespace has {MAX_SCHEDULES} schedules. Delete one.");
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            false => return Err(changed_meanwhile()),
        }
        let webhook_key = settings.webhook_key.filter(|_| old_key.is_none());
        let version = schedule.version() + 1;
        Ok(SavedSchedule {
            schedule: ScheduleView { version, ..self.view(cx, schedule).await? },
            webhook_key,
        })
    }
}
