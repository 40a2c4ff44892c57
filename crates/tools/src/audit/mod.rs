//! What the one path tells the audit trail, and who may read it.

mod entry;
mod polls;
mod redact;
mod refusals;

use cloche_policy::identity::{Identity, Role};
use cloche_policy::redaction::Scrubber;
use cloche_protocol::egress::{Reported, Verdict};
use cloche_protocol::{Code, Failure, Guarded};
use cloche_sessions::Session;
use cloche_store::{Event, EventFilter, Store};
pub(crate) use entry::{Entry, effect};
pub(crate) use polls::Polls;
pub(crate) use refusals::Refusals;
use serde_json::json;
use tokio::sync::mpsc::Receiver;

use crate::reach::{reach_as, too_low};
use crate::{Call, Tools};

/// The whole cause may name the gateway's files and hosts, so it goes to the log alone.
pub fn unavailable(cause: cloche_store::Error) -> Failure {
    tracing::error!(%cause, "the store failed");
    let message = format!(
        "the gateway cannot use its store: {}. It does nothing that it cannot record. Try again. \
         Its log has more.",
        cause.in_brief()
    );
    Failure::new(Code::Unavailable, message)
}

impl Tools {
    /// A page of the events where the caller is an operator.
    pub async fn audit_events(
        &self,
        filter: &EventFilter,
        call: &Call,
    ) -> Result<Vec<Event>, Failure> {
        let entry = self.begin("audit.read", call)?;
        // Waits for what is noted. A store that cannot be written can still be read.
        let _ = self.store.record(Vec::new()).await;
        entry.finish(self.more_audit_events(filter, call).await)
    }

    /// A later page of an export, which is one call however many pages it has.
    pub async fn more_audit_events(
        &self,
        filter: &EventFilter,
        Call { caller, .. }: &Call,
    ) -> Result<Vec<Event>, Failure> {
        let reach = reach_as(caller, Role::Operator);
        if reach.is_empty() {
            return Err(too_low(caller, "the role operator"));
        }
        self.store.events(filter, &reach, self.administers(caller)).await.map_err(unavailable)
    }

    pub(crate) fn note_guarded(
        &self,
        session: &Session,
        guarded: &[Guarded],
        scrubber: &Scrubber,
        caller: &Identity,
    ) {
        for Guarded { method, url, fate, reason, count, delivery, allowed_by } in guarded {
            let url = redact::without_query(url);
            let mut details = json!({ "url": url, "reason": reason, "count": count });
            if let Some(allowed_by) = allowed_by {
                details["allowed_by"] = json!(allowed_by);
            }
            let mut status = json!(fate);
            if let Some(delivery) = delivery {
                details["outcome"] = json!(delivery);
                status = details["outcome"]["state"].clone();
            }
            scrubber.json(&mut details);
            let event = Event::new("write", status.as_str().unwrap_or_default()).by(caller);
            let event = event.in_session(&session.namespace, &session.policy, &session.id);
            self.store.note(Event { action: Some(method.clone()), details, ..event });
        }
    }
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
    let mut details = json!({ "reason": Scrubber::default().text(&verdict.reason) });
    if let Some(count) = verdict.count {
        details["count"] = count.into();
    }
    if let Some(range) = verdict.private_range {
        details["private_range"] = range.into();
    }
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
