//! Restoring and suspending the sessions that no call does it for. Every replica looks, and one acts.

use std::cmp::Reverse;
use std::time::Duration;

use cloche_policy::identity::Identity;
use cloche_protocol::link::Link;
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Failure, Status};
use cloche_sessions::{Phase, Session};
use cloche_store::Event;
use futures::{FutureExt, StreamExt, stream};
use serde_json::json;
use tokio::time::sleep;
use tokio_util::task::TaskTracker;

use super::saving::session_event;
use crate::Tools;

const ROUND: Duration = Duration::from_secs(1);
const LOOK_DEADLINE: Duration = Duration::from_secs(3);
const MAX_LOOKS_AT_ONCE: usize = 32;
/// Each holds a session's whole state in memory.
const MAX_CHANGES_AT_ONCE: usize = 8;

impl Tools {
    pub(crate) async fn tend_sessions(self) {
        let changes = TaskTracker::new();
        loop {
            sleep(ROUND).await;
            let Ok(mut live) = self.backend.list().await else { continue };
            self.beds.keep_only(&live);
            live.retain(|it| {
                it.endpoint.is_some()
                    && !self.beds.is_changing(&it.id)
                    && (it.wants_suspend || !self.beds.is_ready(it))
                    && (it.is_evicted || !self.beds.is_left_alone(&it.id))
            });
            // A replica that has just started knows of no browser, and gets to the old ones last.
            live.sort_by_key(|it| (!it.is_evicted, !it.wants_suspend, Reverse(it.created_at)));
            let round = stream::iter(live).take_until(sleep(ROUND));
            round.for_each_concurrent(MAX_LOOKS_AT_ONCE, |it| self.look_after(it, &changes)).await;
        }
    }

    async fn look_after(&self, session: Session, changes: &TaskTracker) {
        let has_room = || changes.len() < MAX_CHANGES_AT_ONCE;
        if !(has_room() && self.needs_change(&session).await && has_room()) {
            return;
        }
        let tools = self.clone();
        changes.spawn(async move {
            let turn = match session.is_evicted {
                true => tools.take_turn_soon(&session.id).await,
                false => tools.take_turn_if_free(&session.id).await,
            };
            if let Some(turn) = turn {
                let work = tools.clone().tend(session.clone()).boxed();
                if let Err(failure) = turn.run(work).await {
                    tools.note_stuck(&session, failure);
                }
            }
        });
    }

    /// Asked before the turn is taken, so that a session at rest costs no write.
    async fn needs_change(&self, session: &Session) -> bool {
        let status = self.passing_look(session).await;
        self.beds.set_silent(&session.id, status.is_none());
        let (Some(status), Some(endpoint)) = (status, &session.endpoint) else { return false };
        if status.awaits_restore {
            return true;
        }
        self.beds.set_ready(session);
        session.is_evicted
            || session.wants_suspend
                && status.takeover.person.is_none()
                && status.takeover.reason.is_none()
                && matches!(self.store.count_open_approvals(&endpoint.pod_id).await, Ok(0))
    }

    /// Keeps no link, since this replica may never have a call for that browser.
    async fn passing_look(&self, session: &Session) -> Option<Status> {
        let (endpoint, key) = (session.endpoint.as_ref()?, self.backend.gateway_key());
        let link = Link::connect(endpoint, key, Scope::Drive, LOOK_DEADLINE).await.ok()?;
        link.status(LOOK_DEADLINE).await.ok()
    }

    async fn tend(self, session: Session) -> Result<(), Failure> {
        let (now, nobody) = (self.as_it_is_now(&session).await?, Identity::default());
        if now.phase != Phase::Active {
            return Ok(());
        }
        let now = self.bring_up(now, None, &nobody).await?;
        // Suspended, it would no longer show people that it waits for one of them.
        if now.is_evicted
            || now.wants_suspend && self.check_unattended(&now).await?.reason.is_none()
        {
            self.put_to_sleep(&now, &nobody).await?;
        }
        Ok(())
    }

    fn note_stuck(&self, session: &Session, Failure { code, message, .. }: Failure) {
        let passes_by_itself =
            matches!(code, Code::HumanInControl | Code::ApprovalRequired | Code::SessionNotFound);
        if !passes_by_itself && self.beds.set_trouble(&session.id, Some(message)) {
            tracing::warn!(session = session.id, %code, "not restored, or not suspended");
            let details = json!({ "code": code });
            self.store.note(Event { details, ..session_event("stuck", session) });
        }
    }
}
