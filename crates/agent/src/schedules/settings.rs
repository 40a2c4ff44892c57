//! What a schedule holds, read from a request's fields.

use cloche_policy::identity::Identity;
use cloche_protocol::Failure;
use cloche_store::jobs::JobStatus;
use cloche_store::schedules::Schedule;
use cloche_tools::{Arguments, Input};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::authors::Authority;
use super::timetable::{Timetable, time_zone};
use crate::jobs::spec::decode;
use crate::{Status, Task};

const MAX_NAME_CHARS: usize = 200;
const MAX_SETTING_BYTES: usize = 8192;
const OF_SESSION: [&str; 5] = ["policy", "namespace", "start_url", "auth_profile", "proxy_persona"];

#[derive(Serialize, Deserialize)]
pub(super) struct Settings {
    pub name: String,
    pub schedule: Option<String>,
    pub timezone: String,
    pub enabled: bool,
    pub webhook_key: Option<String>,
    pub task: Task,
    /// The arguments that open a run's session.
    pub session: Arguments,
    /// Whom it acts as: the last to change what it does.
    pub saved_by: Identity,
}

fn take<T: DeserializeOwned>(fields: &mut Arguments, name: &str) -> Result<Option<T>, Failure> {
    serde_json::from_value(fields.remove(name).unwrap_or_default())
        .map_err(|cause| Failure::invalid(format!("{name}: {:.200}.", cause.to_string())))
}

/// An empty text is none, as a form would send it.
fn take_text(fields: &mut Arguments, name: &str) -> Result<Option<String>, Failure> {
    match take::<String>(fields, name)? {
        Some(text) if text.len() > MAX_SETTING_BYTES => {
            Err(Failure::invalid(format!("{name} is over {MAX_SETTING_BYTES} bytes.")))
        }
        text => Ok(text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())),
    }
}

impl Settings {
    pub fn of(schedule: &Schedule) -> Result<Self, Failure> {
        decode(&schedule.settings)
    }

    /// `key` is kept if the webhook stays on.
    pub fn read(
        mut fields: Arguments,
        key: Option<String>,
        by: &Identity,
    ) -> Result<Self, Failure> {
        let name =
            take_text(&mut fields, "name")?.filter(|it| it.chars().count() <= MAX_NAME_CHARS);
        let name = name.ok_or_else(|| {
            Failure::invalid(format!("give a name of 1 to {MAX_NAME_CHARS} characters."))
        })?;
        let schedule = take_text(&mut fields, "schedule")?;
        let timezone = take_text(&mut fields, "timezone")?.unwrap_or("UTC".into());
        let timezone = time_zone(&timezone)?.iana_name().map_or(timezone, str::to_owned);
        let enabled = take(&mut fields, "enabled")?.unwrap_or(true);
        let has_webhook: bool = take(&mut fields, "webhook_enabled")?.unwrap_or_default();
        let fresh_key = || [(); 2].map(|()| uuid::Uuid::new_v4().simple().to_string()).concat();
        let mut session = Arguments::new();
        for name in OF_SESSION {
            session.extend(take_text(&mut fields, name)?.map(|text| (name.into(), text.into())));
        }
        fields.retain(|_, value| !value.is_null());
        fields.entry("provider").or_insert("openai".into());
        fields.entry("max_steps").or_insert(20.into());
        Ok(Self {
            name,
            schedule,
            timezone,
            enabled,
            webhook_key: has_webhook.then(|| key.unwrap_or_else(fresh_key)),
            task: Task::parse(fields)?,
            session,
            saved_by: by.clone(),
        })
    }

    /// What [`Self::read`] would make it from.
    pub fn fields(&self) -> Arguments {
        let own = json!({
            "name": self.name,
            "schedule": self.schedule,
            "timezone": self.timezone,
            "enabled": self.enabled,
            "webhook_enabled": self.webhook_key.is_some(),
        });
        let of_session = OF_SESSION.map(|name| (name.to_owned(), json!(self.session.get(name))));
        let parts = [own, json!(self.task), Value::from_iter(of_session)];
        parts.iter().filter_map(Value::as_object).flat_map(Arguments::clone).collect()
    }

    pub fn does_the_same_as(&self, other: &Self) -> bool {
        (json!(self.task), &self.session) == (json!(other.task), &other.session)
    }

    pub fn timetable(&self) -> Result<Option<Timetable>, Failure> {
        self.schedule.as_deref().map(|it| Timetable::new(it, &self.timezone)).transpose()
    }
}

/// Its fields stay JSON, since a change is merged with what is stored, and null clears one.
pub struct NewSchedule(pub Arguments);

pub struct ScheduleChanges {
    pub id: String,
    /// The one that the changes were made to.
    pub version: Option<i64>,
    pub changes: Arguments,
}

impl Input for NewSchedule {
    fn decode(fields: Arguments) -> Result<Self, Failure> {
        Ok(Self(fields))
    }

    fn schema() -> Value {
        let mut schema = Task::schema();
        for name in ["name", "schedule", "timezone"].into_iter().chain(OF_SESSION) {
            schema["properties"][name] = json!({ "type": "string" });
        }
        for name in ["enabled", "webhook_enabled"] {
            schema["properties"][name] = json!({ "type": "boolean" });
        }
        schema["required"] = json!(["name", "goal"]);
        schema
    }
}

impl Input for ScheduleChanges {
    fn decode(mut changes: Arguments) -> Result<Self, Failure> {
        let id = take(&mut changes, "id")?.unwrap_or_default();
        Ok(Self { id, version: take(&mut changes, "version")?, changes })
    }

    fn schema() -> Value {
        let mut schema = NewSchedule::schema();
        schema["required"] = json!([]);
        schema["properties"]["version"] = json!({ "type": "integer" });
        schema
    }
}

cloche_services::outputs! {
    #[schemars(rename = "Schedule")]
    ScheduleView {
        id: String,
        /// Rises with each edit. A change that names an older one is refused.
        version: i64,
        name: String,
        schedule: Option<String>,
        timezone: String,
        enabled: bool,
        webhook_enabled: bool,
        #[serde(flatten)]
        task: Task,
        namespace: String,
        policy: String,
        start_url: Option<String>,
        auth_profile: Option<String>,
        proxy_persona: Option<String>,
        saved_by: String,
        #[schemars(with = "String")]
        created_at: Timestamp,
        #[schemars(with = "Option<String>")]
        next_run_at: Option<Timestamp>,
        #[schemars(with = "Option<String>")]
        last_run_at: Option<Timestamp>,
        last_status: Option<JobStatus>,
        /// How that run ended, if it is completed.
        last_outcome: Option<Status>,
        run_count: i64,
        #[schemars(with = "Option<String>")]
        renew_by: Option<Timestamp>,
        /// Why it does not run.
        stopped: Option<String>,
    }
    SavedSchedule {
        #[serde(flatten)]
        schedule: ScheduleView,
        /// Only in the reply that made it.
        webhook_key: Option<String>,
    }
}

impl ScheduleView {
    pub(super) fn new(
        stored: Schedule,
        settings: Settings,
        Authority { renew_by, stopped }: Authority,
    ) -> Self {
        let Settings { name, schedule, timezone, enabled, webhook_key, task, session, saved_by } =
            settings;
        let setting = |name| session.get(name).and_then(Value::as_str).map(str::to_owned);
        let (last_run_at, last_status) = stored.last_run.unzip();
        Self {
            version: stored.version(),
            id: stored.id,
            name,
            schedule,
            timezone,
            enabled,
            webhook_enabled: webhook_key.is_some(),
            task,
            namespace: stored.namespace,
            policy: stored.policy,
            start_url: setting("start_url"),
            auth_profile: setting("auth_profile"),
            proxy_persona: setting("proxy_persona"),
            saved_by: saved_by.name,
            created_at: stored.created_at,
            next_run_at: stored.next_run_at,
            last_run_at,
            last_status,
            last_outcome: None,
            run_count: stored.run_count,
            renew_by,
            stopped,
        }
    }
}
