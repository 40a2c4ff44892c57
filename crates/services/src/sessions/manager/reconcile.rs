//! Restoring and suspending the sessions that their backend asks it for. Every replica looks, and
//! one acts.

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Phase, Session};
use cloche_store::Event;
use serde_json::json;
use tokio::time::sleep;
use tokio_util::task::TaskTracker;

use super::SessionManager;
use crate::audit::session_event;

const INTERVAL: Duration = Duration::from_secs(1);
/// Each holds a session's whole state in memory.
const MAX_CHANGES_AT_ONCE: usize = 8;

impl SessionManager {
    pub async fn reconcile_forever(self: Arc<Self>) {
        let changes = TaskTracker::new();
        loop {
            sleep(INTERVAL).await;
            let Ok(mut live) = self.backend.list().await else { continue };
            self.notes.prune(&live, |id| self.locks.is_held_here(id));
            self.locks.prune();
            live.retain(|session| self.is_due(session));
            live.sort_by_key(|it| (!it.is_evicted, !it.wants_suspend, Reverse(it.created_at)));
            for session in live {
                if changes.len() < MAX_CHANGES_AT_ONCE && !self.holds_a_write(&session).await {
                    changes.spawn(self.clone().reconcile(session));
                }
            }
        }
    }

    /// An evicted browser goes in any case, so it waits for no call.
    fn is_due(&self, session: &Session) -> bool {
        let id = &session.id;
        session.endpoint.is_some()
            && (session.wants_suspend || !self.notes.is_ready(session))
            && match session.is_evicted {
                true => !self.locks.is_exclusive_here(id),
                false => !self.locks.is_held_here(id) && !self.notes.is_backing_off(id),
            }
    }

    /// Asked before the lease is taken, so that a session that must wait costs no write.
    async fn holds_a_write(&self, session: &Session) -> bool {
        match session.endpoint.as_ref().filter(|_| session.wants_suspend && !session.is_evicted) {
            Some(it) => !matches!(self.store.count_open_approvals(&it.pod_id).await, Ok(0)),
            None => false,
        }
    }

    async fn reconcile(self: Arc<Self>, session: Session) {
        let Some(lock) = self.locks.try_exclusive(&session.id, session.is_evicted).await else {
            return;
        };
        let Err(Failure { code, message, .. }) =
            lock.run(self.clone().apply(session.clone())).await
        else {
            return;
        };
        let passes_by_itself =
            matches!(code, Code::HumanInControl | Code::ApprovalRequired | Code::SessionNotFound);
        if !passes_by_itself && self.notes.set_error(&session.id, Some(message)) {
            tracing::warn!(session = session.id, %code, "not restored, or not suspended");
            let details = json!({ "code": code });
            self.store.note(Event { details, ..session_event("session", "stuck", &session) });
        }
    }

    async fn apply(self: Arc<Self>, session: Session) -> Result<(), Failure> {
        let (now, nobody) = (self.refresh(&session).await?, Identity::default());
        if now.phase != Phase::Active {
            return Ok(());
        }
        let now = self.make_ready(now, None, &nobody).await?;
        // A person may have been asked for since the backend looked.
        if now.is_evicted
            || now.wants_suspend && self.check_unattended(&now).await?.reason.is_none()
        {
            self.save_and_suspend(&now, &nobody).await?;
        }
        Ok(())
    }
}
