//! What a schedule holds, read from a request's fields.

use cloche_policy::identity::Identity;
use cloche_protocol::Failure;
use cloche_store::schedules::Schedule;
use cloche_tools::Arguments;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::timetable::{Timetable, time_zone};
use crate::Task;
use crate::jobs::order::decode;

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

/// The JSON schema of a schedule's fields.
pub fn schedule_schema() -> Value {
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

pub(super) fn schedule_json(schedule: &Schedule) -> Result<Value, Failure> {
    let settings = Settings::of(schedule)?;
    let mut json = Value::Object(settings.fields());
    json["id"] = schedule.id.as_str().into();
    json["saved_by"] = settings.saved_by.name.into();
    json["created_at"] = json!(schedule.created_at);
    json["next_run_at"] = json!(schedule.next_run_at);
    json["last_run_at"] = json!(schedule.last_run.map(|(at, _)| at));
    json["last_status"] = json!(schedule.last_run.map(|(_, status)| status));
    json["run_count"] = schedule.run_count.into();
    Ok(json)
}
