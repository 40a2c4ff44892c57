//! One call's record. However the call ends, even by its caller leaving, an event says so.

use std::time::Instant;

use cloche_policy::redaction::Scrubber;
use cloche_policy::{Grant, Policy};
use cloche_protocol::{Code, Command, Effect, Failure, Reply};
use cloche_store::{Approval, Event, Store};
use serde_json::{Value, json};

use super::{redact, unavailable};
use crate::{Call, Tools};

pub(crate) struct Entry {
    store: Store,
    event: Event,
    /// What the caller or a page chose, and so is scrubbed.
    untrusted: Value,
    scrubber: Scrubber,
    started: Instant,
    status: String,
    is_repeat: bool,
}

impl Tools {
    /// Every call starts here, or at [`Self::begin_for_approver`].
    pub(crate) fn begin(&self, action: &str, call: &Call) -> Result<Entry, Failure> {
        let entry = self.begin_for_approver(action, call);
        if self.only_approvals {
            let message = "this port serves approvals only. For the rest, run cloche serve.";
            return entry.finish(Err(Failure::new(Code::NotFound, message)));
        }
        Ok(entry)
    }

    pub(crate) fn begin_for_approver(&self, action: &str, call: &Call) -> Entry {
        let event = Event::new("call", "").by(&call.caller);
        Entry {
            store: self.store.clone(),
            event: Event { action: Some(action.to_owned()), ..event },
            untrusted: json!({}),
            scrubber: Scrubber::default(),
            started: Instant::now(),
            status: "abandoned".to_owned(),
            is_repeat: false,
        }
    }
}

impl Entry {
    /// Gives the call to a tenant. Until then, only an admin would see it.
    pub fn place(&mut self, namespace: &str, policy: &str, session_id: &str) {
        self.event = std::mem::take(&mut self.event).in_session(namespace, policy, session_id);
    }

    /// For a call that concerns no session.
    pub fn place_in(&mut self, namespace: &str, policy: Option<&str>) {
        self.event.namespace = Some(namespace.to_owned());
        self.event.policy = policy.map(str::to_owned);
    }

    /// Leaves out a poll that was recorded a moment ago.
    pub fn discard(mut self) {
        self.is_repeat = true;
    }

    pub fn redact_as(&mut self, policy: &Policy) {
        self.scrubber = policy.redaction.scrubber();
    }

    pub fn concerns(&mut self, approval: &Approval) {
        self.place(&approval.namespace, &approval.policy, &approval.session_id);
        self.event.approval_id = Some(approval.id.clone());
    }

    pub fn detail(&mut self, name: &str, text: &str) {
        self.untrusted[name] = redact::shortened(text).into();
    }

    pub fn command(&mut self, command: &Command) {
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

    pub fn grant(&mut self, grant: Grant) {
        match &mut self.event.details["grants"] {
            Value::Array(grants) if grants.contains(&json!(grant)) => {}
            Value::Array(grants) => grants.push(json!(grant)),
            none => *none = json!([grant]),
        }
    }

    pub fn reply(&mut self, reply: &Reply) {
        if let Some(page) = &reply.page {
            self.detail("page", redact::without_query(&page.url));
        }
        if reply.downloads.iter().any(|download| download.saved) {
            self.grant(Grant::Downloads);
        }
    }

    /// Must succeed before the call changes anything.
    pub async fn record_start(&mut self) -> Result<(), Failure> {
        let event = self.stamped(self.event.clone(), self.untrusted.clone(), "started");
        self.store.record(vec![event]).await.map_err(unavailable)
    }

    pub fn finish<T>(mut self, result: Result<T, Failure>) -> Result<T, Failure> {
        self.status = "ok".to_owned();
        if let Err(Failure { code, message, .. }) = &result {
            self.status = code.to_string();
            // Other messages may quote what was typed, or the page.
            if matches!(code, Code::BlockedByPolicy | Code::Forbidden | Code::LimitExceeded) {
                self.detail("message", message);
            }
        }
        result
    }

    fn stamped(&self, mut event: Event, mut untrusted: Value, status: &str) -> Event {
        self.scrubber.json(&mut untrusted);
        if let (Value::Object(details), Value::Object(more)) = (&mut event.details, untrusted) {
            details.extend(more);
        }
        Event { timestamp: jiff::Timestamp::now(), status: status.to_owned(), ..event }
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        if self.is_repeat {
            return;
        }
        self.event.details["millis"] = (self.started.elapsed().as_millis() as u64).into();
        let (event, untrusted) = (std::mem::take(&mut self.event), self.untrusted.take());
        self.store.note(self.stamped(event, untrusted, &self.status));
    }
}

/// The most that a command, or any step of a batch, can do.
pub(crate) fn effect(command: &Command) -> Effect {
    let any = |effect: &Effect| redact::steps(command).iter().any(|it| it.effect() == *effect);
    [Effect::Acts, Effect::Moves].into_iter().find(any).unwrap_or(Effect::Reads)
}
