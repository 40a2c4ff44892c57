//! What one call's audit event will say.

use std::time::Duration;

use cloche_policy::redaction::Scrubber;
use cloche_policy::{Grant, Policy};
use cloche_protocol::{Code, Command, Effect, Failure};
use cloche_store::Event;
use serde_json::{Value, json};

use super::redact;
use crate::{Call, Outcome, Reply};

pub struct Entry {
    event: Event,
    /// What the caller or a page chose, and so is scrubbed.
    untrusted: Value,
    scrubber: Scrubber,
    status: Option<String>,
}

impl Entry {
    pub(crate) fn new(action: &str, call: &Call) -> Self {
        let event =
            Event { action: Some(action.to_owned()), ..Event::new("call", "").by(&call.caller) };
        let untrusted = call.risk.map_or(json!({}), |risk| json!({ "risk": risk.to_string() }));
        Self { event, untrusted, scrubber: Scrubber::default(), status: None }
    }

    /// Gives the call to a tenant. Until then, only an admin would see it.
    pub(crate) fn place(&mut self, namespace: &str, policy: Option<&str>) {
        self.event.namespace = Some(namespace.to_owned());
        self.event.policy = policy.map(str::to_owned);
    }

    pub(crate) fn set_session(&mut self, id: &str, policy: Option<&Policy>) {
        self.event.session_id = Some(id.to_owned());
        if let Some(policy) = policy {
            self.scrubber = policy.redaction.scrubber();
        }
    }

    pub(crate) fn set_approval(&mut self, id: &str) {
        self.event.approval_id = Some(id.to_owned());
    }

    pub fn detail(&mut self, name: &str, text: &str) {
        self.untrusted[name] = redact::shortened(text).into();
    }

    /// A control's name may be text that was typed, so the trail only points to the sealed step.
    pub(crate) fn set_recorded_step(&mut self, browser: &str, number: u64) {
        self.event.details["recorded_step"] = json!([browser, number]);
    }

    pub(crate) fn command(&mut self, command: &Command) {
        let steps = redact::steps(command);
        self.untrusted["commands"] = steps.iter().map(redact::command).collect();
        self.event.details["effect"] = format!("{:?}", effect(command)).to_lowercase().into();
        steps.iter().filter_map(Command::grant).for_each(|grant| self.grant(grant));
        let mut secrets = command.placeholders();
        secrets.truncate(redact::MAX_ITEMS);
        if !secrets.is_empty() {
            secrets.iter_mut().for_each(|it| it.name = redact::shortened(&it.name));
            self.event.details["secrets"] = json!(secrets);
        }
    }

    pub(crate) fn grant(&mut self, grant: Grant) {
        match &mut self.event.details["grants"] {
            Value::Array(grants) if grants.contains(&json!(grant)) => {}
            Value::Array(grants) => grants.push(json!(grant)),
            none => *none = json!([grant]),
        }
    }

    pub fn reply<T>(&mut self, Reply { outcome, report, .. }: &Reply<T>) {
        if let Some(page) = &report.page {
            self.detail("page", redact::without_query(&page.url));
        }
        if report.downloads.iter().any(|download| download.saved) {
            self.grant(Grant::Downloads);
        }
        outcome.approval().iter().for_each(|approval| self.set_approval(&approval.id));
        match outcome {
            Outcome::Done(_) => {}
            Outcome::Held(_) => self.status = Some(Code::ApprovalRequired.to_string()),
            Outcome::Failed(failure, _) => {
                // A link or a redirect is refused by the proxy, and all else is about the page.
                let blocked = report.blocked.last().and_then(|it| redact::without_port(&it.target));
                let host = blocked
                    .map(str::to_owned)
                    .or_else(|| redact::host_of(&report.page.as_ref()?.url));
                if let Some(host) = host.filter(|_| failure.code == Code::BlockedByPolicy) {
                    self.detail("host", &host);
                }
                self.finish(Some(failure));
            }
        }
    }

    pub(crate) fn finish(&mut self, failure: Option<&Failure>) {
        let Some(Failure { code, message, host, .. }) = failure else {
            self.status.get_or_insert_with(|| "ok".to_owned());
            return;
        };
        self.status = Some(code.to_string());
        host.iter().for_each(|host| self.detail("host", host));
        // Other messages may quote what was typed, or the page.
        if matches!(code, Code::BlockedByPolicy | Code::Forbidden | Code::LimitExceeded) {
            self.detail("message", message);
        }
    }

    pub(crate) fn event(&self, status: &str) -> Event {
        let (mut event, mut untrusted) = (self.event.clone(), self.untrusted.clone());
        self.scrubber.json(&mut untrusted);
        if let (Value::Object(details), Value::Object(more)) = (&mut event.details, untrusted) {
            details.extend(more);
        }
        Event { timestamp: jiff::Timestamp::now(), status: status.to_owned(), ..event }
    }

    pub(crate) fn last_event(&mut self, took: Duration) -> Event {
        self.event.details["millis"] = (took.as_millis() as u64).into();
        self.event(self.status.as_deref().unwrap_or("abandoned"))
    }
}

/// The most that a command, or any step of a batch, can do.
pub(crate) fn effect(command: &Command) -> Effect {
    let any = |effect: &Effect| redact::steps(command).iter().any(|it| it.effect() == *effect);
    [Effect::Acts, Effect::Moves].into_iter().find(any).unwrap_or(Effect::Reads)
}
