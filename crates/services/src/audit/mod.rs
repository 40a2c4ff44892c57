//! The audit trail: what is written to it, and who may read it.

mod entry;
mod events;
mod redact;
mod refusals;

use cloche_policy::identity::Role;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Policies;
use cloche_store::{Event, EventFilter, Store};
pub use entry::Entry;
pub(crate) use entry::effect;
pub(crate) use events::{guard_events, record_verdicts, session_event};
pub(crate) use redact::host_of;
pub use refusals::Refusals;

use crate::Context;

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

pub struct AuditTrail {
    pub(crate) store: Store,
    pub(crate) policies: Policies,
}

impl AuditTrail {
    /// A page of the events where the caller is an operator.
    pub async fn read(&self, cx: &Context, filter: EventFilter) -> Result<Vec<Event>, Failure> {
        // Waits for what is noted. A store that cannot be written can still be read.
        let _ = self.store.flush().await;
        self.read_more(cx, &filter).await
    }

    /// A later page of an export, which is one call however many pages it has.
    pub async fn read_more(
        &self,
        cx: &Context,
        filter: &EventFilter,
    ) -> Result<Vec<Event>, Failure> {
        let mut scope = cx.caller().reach.clone();
        scope.retain(|reach| reach.role >= Role::Operator);
        let is_admin = self.policies.are_administered_by(cx.caller());
        self.store.events(filter, &scope, is_admin).await.map_err(unavailable)
    }
}
