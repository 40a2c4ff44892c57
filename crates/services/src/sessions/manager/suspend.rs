//! Freeing a session's browser, and changing it for a headed or a headless one.

use std::sync::Arc;

use cloche_policy::identity::Identity;
use cloche_protocol::commands::{Freeze, PageInfo};
use cloche_protocol::live::Takeover;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure, Notice};
use cloche_sessions::{Phase, Session, endpoint_of};
use cloche_store::Event;
use serde_json::json;

use super::SessionManager;
use crate::audit::session_event;
use crate::unavailable;

const MAX_NOTICES: usize = 20;

impl SessionManager {
    pub async fn suspend(
        self: &Arc<Self>,
        session: Session,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        let (lock, this, caller) =
            (self.locks.exclusive(&session.id).await?, self.clone(), caller.clone());
        Ok(lock.run(async move { this.ensure_suspended(&session, &caller).await }).await?.0)
    }

    pub async fn set_headed(
        self: &Arc<Self>,
        session: Session,
        headed: bool,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        let (lock, this, caller) =
            (self.locks.exclusive(&session.id).await?, self.clone(), caller.clone());
        Ok(lock.run(async move { this.change_mode(&session, headed, &caller).await }).await?.0)
    }

    async fn change_mode(
        &self,
        session: &Session,
        headed: bool,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        let session = self.refresh(session).await?;
        if session.settings.headed == headed {
            return self.make_ready(session, None, caller).await;
        }
        let suspended = self.ensure_suspended(&session, caller).await?;
        let Err(failure) = self.make_ready(suspended, Some(headed), caller).await else {
            return self.refresh(&session).await;
        };
        let back = async {
            let mut now = self.refresh(&session).await?;
            if now.phase == Phase::Active {
                // It started, and took no state. The saved one is still the last.
                self.backend.suspend(&now.id).await?;
                now = self.refresh(&now).await?;
            }
            endpoint_of(&self.make_ready(now, Some(!headed), caller).await?).map(drop)
        };
        let left = match back.await {
            Ok(()) => "The session goes on as it was, with its logins and tabs.".to_owned(),
            Err(Failure { message, .. }) => format!("Going back failed too: {message}"),
        };
        let cause = failure.message.trim_end_matches('.');
        Err(Failure::new(Code::Unavailable, format!("the switch failed: {cause}. {left}")))
    }

    async fn ensure_suspended(
        &self,
        session: &Session,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        let now = self.refresh(session).await?;
        if now.phase != Phase::Suspended {
            self.save_and_suspend(&self.make_ready(now, None, caller).await?, caller).await?;
        }
        self.refresh(session).await
    }

    /// Needs the exclusive lock. The browser goes only once its state is stored.
    pub(super) async fn save_and_suspend(
        &self,
        session: &Session,
        caller: &Identity,
    ) -> Result<(), Failure> {
        self.check_suspendable(session).await?;
        // It stays frozen until a call that it refuses has it unfrozen.
        self.client.ask(session, &Freeze { frozen: true }).await?;
        // A call through another replica may have run until now.
        let takeover_reason = self.check_suspendable(session).await?.reason;
        let (state, mut notices) = self.take_state(session).await?;
        self.vault.put_start_state(session, &state, takeover_reason).await?;
        // Any response brings the notices that nobody has been given yet.
        notices.extend(self.recorder.run(session, PageInfo {}.into(), caller).await.report.notices);
        self.recorder.flush(session, caller).await;
        if !session.is_evicted {
            self.check_unattended(session).await?;
        }
        self.backend.suspend(&session.id).await?;
        self.notes.set_error(&session.id, None);
        self.notes.add_notices(&session.id, notices);
        let details = json!({ "evicted": session.is_evicted });
        self.store
            .note(Event { details, ..session_event("session", "suspended", session).by(caller) });
        Ok(())
    }

    /// Also gives what could not be saved.
    pub async fn take_state(
        &self,
        session: &Session,
    ) -> Result<(SavedState, Vec<Notice>), Failure> {
        let run = |save| async move { self.client.ask(session, &save).await };
        let (state, mut notices) = SavedState::take(run).await?;
        notices.truncate(MAX_NOTICES);
        Ok((state, notices))
    }

    async fn check_suspendable(&self, session: &Session) -> Result<Takeover, Failure> {
        if session.is_evicted {
            return Ok(self
                .client
                .try_status(session)
                .await
                .map(|it| it.takeover)
                .unwrap_or_default());
        }
        let takeover = self.check_unattended(session).await?;
        let browser = &endpoint_of(session)?.pod_id;
        if self.store.count_open_approvals(browser).await.map_err(unavailable)? > 0 {
            let message = "a write is held in this browser, and would be lost with it. Have its \
                approval executed or rejected first.";
            return Err(Failure::new(Code::ApprovalRequired, message));
        }
        Ok(takeover)
    }

    pub async fn check_unattended(&self, session: &Session) -> Result<Takeover, Failure> {
        endpoint_of(session)?;
        let Some(status) = self.client.try_status(session).await else {
            let message = "the browser does not answer, and is left as it is. Try again.";
            return Err(Failure::new(Code::Unavailable, message));
        };
        if status.takeover.person.is_some() {
            let message = "a person has control of this session. Wait until they hand it back.";
            return Err(Failure::new(Code::HumanInControl, message));
        }
        Ok(status.takeover)
    }
}
