//! Schedules: the calls that keep them. `starting` turns them into jobs.

mod authors;
mod settings;
mod starting;
mod timetable;

pub use authors::{Authors, Standing};
use cloche_policy::identity::Role;
use cloche_protocol::{Code, Failure};
use cloche_store::jobs::JobFilter;
use cloche_store::schedules::{MAX_SCHEDULES, Schedule};
use cloche_tools::unattended::{Recorded, store_failure};
use cloche_tools::{Arguments, Call};
use jiff::Timestamp;
use serde_json::{Value, json};
pub use settings::schedule_schema;
pub use starting::Signed;

use self::authors::Mandate;
use self::settings::{Settings, schedule_json};
use crate::Jobs;
use crate::jobs::changed_meanwhile;
use crate::jobs::order::{encode, job_json};

fn missing() -> Failure {
    Failure::new(Code::NotFound, "there is no such schedule. /crons lists them.")
}

impl Jobs {
    pub async fn create_schedule(&self, fields: Arguments, call: &Call) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("crons.create", call)?;
        let created = self.save_schedule(None, fields, call, &mut record).await;
        record.finish(created)
    }

    pub async fn update_schedule(
        &self,
        id: &str,
        changes: Arguments,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("crons.update", call)?;
        let updated = match self.find_schedule(id, &mut record).await {
            Ok(schedule) => self.save_schedule(Some(schedule), changes, call, &mut record).await,
            Err(failure) => Err(failure),
        };
        record.finish(updated)
    }

    pub async fn schedules(&self, call: &Call) -> Result<Value, Failure> {
        let record = self.agents.tools.recorded("crons.list", call)?;
        let listed = async {
            let all = self.store().schedules(&record.reach(Role::Operator)?).await;
            let mut listed = Vec::new();
            for schedule in all.map_err(store_failure)? {
                listed.push(self.describe_schedule(&schedule).await?);
            }
            Ok(listed.into())
        };
        let listed = listed.await;
        record.finish_poll("", listed)
    }

    pub async fn schedule(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("crons.get", call)?;
        let found =
            async { self.describe_schedule(&self.find_schedule(id, &mut record).await?).await };
        let found = found.await;
        record.finish_poll(id, found)
    }

    pub async fn schedule_runs(
        &self,
        id: &str,
        limit: Option<u32>,
        call: &Call,
    ) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("crons.runs", call)?;
        let listed = async {
            let schedule_id = Some(self.find_schedule(id, &mut record).await?.id);
            let filter = JobFilter { schedule_id, limit, ..JobFilter::default() };
            let jobs = self.store().jobs(&filter, &self.agents.tools.visibility(call)).await;
            jobs.map_err(store_failure)?.iter().map(job_json).collect()
        };
        let listed = listed.await;
        record.finish_poll(id, listed)
    }

    pub async fn delete_schedule(&self, id: &str, call: &Call) -> Result<Value, Failure> {
        let mut record = self.agents.tools.recorded("crons.delete", call)?;
        let deleted = async {
            let schedule = self.find_schedule(id, &mut record).await?;
            self.store().delete_schedule(&schedule, &call.caller).await.map_err(store_failure)?;
            Ok(json!({ "deleted": true, "job_id": id }))
        };
        let deleted = deleted.await;
        record.finish(deleted)
    }

    async fn mandate(&self, schedule: &Schedule, settings: &Settings) -> Mandate {
        Mandate::of(schedule, &settings.saved_by.name, &*self.authors).await
    }

    async fn describe_schedule(&self, schedule: &Schedule) -> Result<Value, Failure> {
        let Mandate { renew_by, stopped } = self.mandate(schedule, &Settings::of(schedule)?).await;
        let mut json = schedule_json(schedule)?;
        (json["renew_by"], json["stopped"]) = (json!(renew_by), json!(stopped));
        Ok(json)
    }

    async fn find_schedule(
        &self,
        id: &str,
        record: &mut Recorded<'_>,
    ) -> Result<Schedule, Failure> {
        let schedule =
            self.store().schedule(id).await.map_err(store_failure)?.ok_or_else(missing)?;
        record.enter((&schedule.namespace, &schedule.policy), Role::Operator, missing())?;
        Ok(schedule)
    }

    async fn save_schedule(
        &self,
        stored: Option<Schedule>,
        changes: Arguments,
        call: &Call,
        record: &mut Recorded<'_>,
    ) -> Result<Value, Failure> {
        record.reach(Role::Operator)?;
        let before = stored.as_ref().map(Settings::of).transpose()?;
        let mut fields = before.as_ref().map(Settings::fields).unwrap_or_default();
        let only_disables = changes.len() == 1 && changes.get("enabled") == Some(&false.into());
        fields.extend(changes);
        let old_key = before.as_ref().and_then(|before| before.webhook_key.clone());
        let mut settings = Settings::read(fields, old_key.clone(), &call.caller)?;
        let is_new = stored.is_none();
        let mut schedule = match stored {
            // One whose provider, policy or profile has gone must still be stoppable.
            Some(schedule) if only_disables => schedule,
            stored => {
                let tenant = record.check_opening(settings.session.clone()).await?;
                record.enter((&tenant.namespace, &tenant.policy), Role::Operator, missing())?;
                self.agents.check(&settings.task)?;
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
        if settings.saved_by.name == call.caller.name {
            schedule.renewed_at = Timestamp::now();
        }
        let timetable = settings.timetable()?.filter(|_| settings.enabled);
        schedule.next_run_at = timetable.and_then(|it| it.next_after(Timestamp::now()));
        schedule.settings = encode(&settings);
        match self.store().save_schedule(&schedule, &call.caller).await.map_err(store_failure)? {
            true => {}
            false if is_new => {
                let message = format!("this namespace has {MAX_SCHEDULES} schedules. Delete one.");
                return Err(Failure::new(Code::LimitExceeded, message));
            }
            false => return Err(changed_meanwhile()),
        }
        let mut json = self.describe_schedule(&schedule).await?;
        json["webhook_key"] = json!(settings.webhook_key.filter(|_| old_key.is_none()));
        Ok(json)
    }
}
