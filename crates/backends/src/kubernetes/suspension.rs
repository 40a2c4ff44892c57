//! The gateway's half of suspending and resuming. It edits the resource, and the controller acts.

use cloche_api::{READY, Reason, SAVED_ANNOTATION, StoredSession};
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Phase, Session, not_found, nothing_to_suspend};
use serde_json::json;
use tokio::time::timeout;

use super::tenant::Tenant;
use super::view::{describe, refusal};

impl Tenant {
    pub(super) async fn release_pod(&self, id: &str) -> Result<(), Failure> {
        let session = self.live(id).await?;
        match describe(&session).phase {
            Phase::Active => {}
            Phase::Suspended => return Ok(()),
            Phase::Starting | Phase::Failed => return Err(nothing_to_suspend()),
        }
        let is_switch = session.spec.iter().any(|spec| spec.headed != session.status.headed);
        let spec = if is_switch { json!({}) } else { json!({ "suspended": true }) };
        let pod = &session.status.pod_uid;
        self.edit(&session, spec, json!({ SAVED_ANNOTATION: pod })).await?;
        let shows = |it: &StoredSession| it.is_saved() || it.status.pod_uid != *pod;
        self.cache.until(id, |cached| cached.is_none_or(shows)).await;
        Ok(())
    }

    pub(super) async fn ask_for_pod(
        &self,
        id: &str,
        headed: Option<bool>,
    ) -> Result<Session, Failure> {
        let before = self.live(id).await?;
        let spec = before.spec.clone().map_err(Failure::invalid)?;
        let is_suspended = describe(&before).phase == Phase::Suspended;
        let mut generation = before.metadata.generation;
        if is_suspended {
            // The controller tries again only after an edit.
            if !spec.suspended && is_refused(&before, generation) {
                self.edit(&before, json!({ "suspended": true }), json!({})).await?;
            }
            let wanted = json!({ "suspended": false, "headed": headed.unwrap_or(spec.headed) });
            generation = self.edit(&before, wanted, json!({})).await?.metadata.generation;
        }
        let late = |_| {
            let message = format!("the session did not resume within {:?}.", self.open_timeout);
            Failure::new(Code::Unavailable, format!("{message} Try again."))
        };
        let settled = timeout(self.open_timeout, self.settled(id, generation)).await;
        let settled = settled.map_err(late)??;
        let session = describe(&settled);
        if session.phase == Phase::Active {
            // So that this replica lists what it has resumed.
            let shows = |it: &StoredSession| {
                it.status.pod_uid == settled.status.pod_uid && it.status.is_serving()
            };
            self.cache.until(id, |cached| cached.is_none_or(shows)).await;
            return Ok(session);
        }
        if is_suspended && session.phase == Phase::Suspended {
            // Or it would take up room later, when nobody is asking.
            let as_before = json!({ "suspended": true, "headed": spec.headed });
            self.edit(&settled, as_before, json!({})).await?;
        }
        Err(refusal(&settled).unwrap_or_else(|| not_found(id)))
    }

    /// Waits until it is ready, or the controller has said no to this `generation` or a later one.
    async fn settled(&self, id: &str, generation: Option<i64>) -> Result<StoredSession, Failure> {
        let mut changes = self.cache.changes(id);
        loop {
            let session = self.live(id).await?;
            if matches!(describe(&session).phase, Phase::Active | Phase::Failed)
                || is_refused(&session, generation)
                || session.status.is_suspended() && session.spec.iter().any(|it| it.suspended)
            {
                return Ok(session);
            }
            changes.next().await;
        }
    }
}

fn is_refused(session: &StoredSession, generation: Option<i64>) -> bool {
    session.status.is_suspended()
        && session.status.condition(READY).is_some_and(|ready| {
            let is_no_verdict = [Reason::Suspended, Reason::Queued]
                .map(|it| it.to_string())
                .contains(&ready.reason);
            ready.observed_generation >= generation && !is_no_verdict
        })
}
