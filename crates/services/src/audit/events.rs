//! The events that are no call's own: a session's, the guard's and the proxy's.

use cloche_policy::identity::Identity;
use cloche_policy::redaction::Scrubber;
use cloche_protocol::Guarded;
use cloche_protocol::egress::{Reported, Verdict};
use cloche_sessions::Session;
use cloche_store::{Event, Store};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc::Receiver;

use super::redact::{host_of, without_port, without_query};

pub(crate) fn session_event(event_type: &str, status: &str, session: &Session) -> Event {
    Event::new(event_type, status).in_session(&session.namespace, &session.policy, &session.id)
}

/// The fields that are set, but for those that have a place of their own in the event.
fn details_of(source: &impl Serialize, placed: &[&str]) -> Value {
    let mut details = json!(source);
    if let Some(fields) = details.as_object_mut() {
        fields.retain(|name, value| !value.is_null() && !placed.contains(&name.as_str()));
    }
    details
}

pub(crate) fn guard_events(
    session: &Session,
    all: &[Guarded],
    scrubber: &Scrubber,
    caller: &Identity,
) -> impl Iterator<Item = Event> {
    all.iter().map(|guarded| {
        let mut details = details_of(guarded, &["method", "fate", "delivery"]);
        details["url"] = without_query(&guarded.url).into();
        details["host"] = json!(host_of(&guarded.url));
        let mut status = json!(guarded.disposition);
        if let Some(delivery) = &guarded.delivery {
            details["outcome"] = json!(delivery);
            status = details["outcome"]["state"].clone();
        }
        scrubber.json(&mut details);
        let event = session_event("write", status.as_str().unwrap_or_default(), session);
        Event { action: Some(guarded.method.clone()), details, ..event.by(caller) }
    })
}

/// A batch that is not acknowledged comes again.
pub(crate) async fn record_verdicts(store: Store, mut reports: Receiver<Reported>) {
    while let Some(Reported { verdicts, lost, stored }) = reports.recv().await {
        let mut events: Vec<_> = verdicts.into_iter().map(verdict_event).collect();
        if lost > 0 {
            events
                .push(Event { details: json!({ "count": lost }), ..Event::new("egress", "lost") });
        }
        if store.record(events).await.is_ok() {
            let _ = stored.send(());
        }
    }
}

fn verdict_event(verdict: Verdict) -> Event {
    let placed = ["time", "target", "namespace", "policy", "session", "verdict"];
    let mut details = details_of(&verdict, &placed);
    details["reason"] = Scrubber::default().text(&verdict.reason).into();
    details["host"] = json!(verdict.target.as_deref().and_then(without_port));
    Event {
        timestamp: verdict.time,
        action: verdict.target,
        namespace: verdict.namespace,
        policy: verdict.policy,
        session_id: verdict.session,
        details,
        ..Event::new("egress", verdict.verdict)
    }
}
