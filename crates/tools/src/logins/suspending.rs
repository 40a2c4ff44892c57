//! Freeing a session's browser, and changing it for a headed or a headless one.

use cloche_policy::identity::Identity;
use cloche_protocol::commands::{Freeze, PageInfo};
use cloche_protocol::live::Takeover;
use cloche_protocol::{Code, Extras, Failure};
use cloche_sessions::{Phase, Session};
use cloche_store::Event;
use cloche_store::vault::Shelf;
use futures::FutureExt;
use serde_json::json;

use super::saved::own_slot;
use super::saving::session_event;
use crate::audit::{Entry, unavailable};
use crate::drive::endpoint_of;
use crate::outcome::Outcome;
use crate::{Call, Tools};

impl Tools {
    pub(super) async fn suspend(
        &self,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = self.existing_session(call, entry).await?;
        entry.record_start().await?;
        let turn = self.take_turn(&session.id).await?;
        let (tools, caller) = (self.clone(), call.caller.clone());
        let work = async move { tools.save_and_free(&session, &caller).await };
        let session = turn.run(work.boxed()).await?.0;
        self.show(session, outcome).await;
        Ok(())
    }

    pub(super) async fn switch(
        &self,
        headed: Option<bool>,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = self.existing_session(call, entry).await?;
        let headed = headed.unwrap_or(!session.settings.headed);
        entry.detail("mode", if headed { "headed" } else { "headless" });
        entry.record_start().await?;
        let turn = self.take_turn(&session.id).await?;
        let (tools, caller) = (self.clone(), call.caller.clone());
        let work = async move { tools.change_mode(&session, headed, &caller).await };
        let session = turn.run(work.boxed()).await?.0;
        self.show(session, outcome).await;
        Ok(())
    }

    async fn change_mode(
        &self,
        session: &Session,
        headed: bool,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        let session = self.as_it_is_now(session).await?;
        if session.settings.headed == headed {
            return self.bring_up(session, None, caller).await;
        }
        let asleep = self.save_and_free(&session, caller).await?;
        let Err(failure) = self.bring_up(asleep, Some(headed), caller).await else {
            return self.as_it_is_now(&session).await;
        };
        let back = async {
            let mut now = self.as_it_is_now(&session).await?;
            if now.phase == Phase::Active {
                // It started, and took no state. The saved one is still the last.
                self.backend.suspend(&now.id).await?;
                now = self.as_it_is_now(&now).await?;
            }
            endpoint_of(&self.bring_up(now, Some(!headed), caller).await?).map(drop)
        };
        let left = match back.await {
            Ok(()) => "The session goes on as it was, with its logins and tabs.".to_owned(),
            Err(Failure { message, .. }) => format!("Going back failed too: {message}"),
        };
        let cause = failure.message.trim_end_matches('.');
        Err(Failure::new(Code::Unavailable, format!("the switch failed: {cause}. {left}")))
    }

    async fn save_and_free(
        &self,
        session: &Session,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        let now = self.as_it_is_now(session).await?;
        if now.phase != Phase::Suspended {
            self.put_to_sleep(&self.bring_up(now, None, caller).await?, caller).await?;
        }
        self.as_it_is_now(session).await
    }

    /// The caller has the session to itself. The browser goes only once its state is stored.
    pub(super) async fn put_to_sleep(
        &self,
        session: &Session,
        caller: &Identity,
    ) -> Result<(), Failure> {
        self.check_can_sleep(session).await?;
        self.set_frozen(session, true).await?;
        // A call through another replica may have run until now.
        let mut reason = self.check_can_sleep(session).await?.reason;
        reason.iter_mut().for_each(|reason| crate::bounds::cut(reason, 4000));
        let (state, mut notices) = self.take_state(session).await?;
        let (slot, json) = (own_slot(Shelf::Start, session, ""), state.to_json().into_bytes());
        let stored = self.store.put(slot, json!({ "takeover_reason": reason }), json, None).await;
        stored.map_err(unavailable)?;
        // Any reply brings the writes and downloads that nobody has been told of yet.
        if let Ok(reply) = self.tell(session, &PageInfo {}.into(), caller).await {
            notices.extend(reply.notices);
        }
        self.keep_last_steps(session).await;
        self.flush_browser(session, caller).await;
        if !session.is_evicted {
            self.check_unattended(session).await?;
        }
        self.backend.suspend(&session.id).await?;
        self.beds.set_trouble(&session.id, None);
        self.beds.tell(&session.id, notices);
        let details = json!({ "evicted": session.is_evicted });
        self.store.note(Event { details, ..session_event("suspended", session).by(caller) });
        Ok(())
    }

    /// Only with the turn. A browser stays frozen until a call that it refuses has it thawed.
    pub(super) async fn set_frozen(&self, session: &Session, frozen: bool) -> Result<(), Failure> {
        match self.send(session, &Freeze { frozen }.into(), &Extras::default()).await {
            // A browser from before this command must still be suspended.
            Err(failure) if failure.code != Code::InvalidArgument => Err(failure),
            _ => Ok(()),
        }
    }

    async fn check_can_sleep(&self, session: &Session) -> Result<Takeover, Failure> {
        if session.is_evicted {
            return Ok(self.status_of(session).await.map(|it| it.takeover).unwrap_or_default());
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

    pub(super) async fn check_unattended(&self, session: &Session) -> Result<Takeover, Failure> {
        endpoint_of(session)?;
        let Some(status) = self.status_of(session).await else {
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
