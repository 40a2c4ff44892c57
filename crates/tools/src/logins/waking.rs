//! Giving a session a browser again, and loading its logins into a browser that waits for them.

use cloche_policy::identity::{Identity, Reach, Role, Visibility};
use cloche_protocol::commands::RequestTakeover;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Phase, Session};
use cloche_store::Event;
use cloche_store::vault::Shelf;
use futures::FutureExt;
use serde_json::json;

use super::beds::InUse;
use super::saved::{corrupt, own_slot, shared_slot};
use super::saving::session_event;
use crate::audit::Entry;
use crate::outcome::Outcome;
use crate::{Call, Tools};

const RESUMED: &str = "The session was resumed in a new browser, with its logins and tabs. The \
    pages were loaded again, so earlier refs are gone: take a new snapshot.";

/// What a new browser is given.
#[derive(Default)]
pub(super) struct Start {
    pub state: SavedState,
    pub resumed: bool,
    /// A request for a person that the last browser had open.
    pub takeover_reason: Option<String>,
}

/// The id may have passed to another session, which the caller was not checked for.
fn same_tenant(session: &Session, now: Session) -> Result<Session, Failure> {
    if (&now.namespace, &now.policy, &now.owner)
        == (&session.namespace, &session.policy, &session.owner)
    {
        return Ok(now);
    }
    let message = format!("session {} has ended. Open a new one.", session.id);
    Err(Failure::new(Code::SessionNotFound, message))
}

impl Tools {
    /// Resumes and restores the session if it needs that.
    pub(crate) async fn awake(&self, session: &Session, call: &Call) -> Result<Session, Failure> {
        Ok(self.keep_awake(session, call).await?.0)
    }

    /// It is not suspended until the guard is dropped.
    pub(crate) async fn keep_awake(
        &self,
        session: &Session,
        call: &Call,
    ) -> Result<(Session, InUse), Failure> {
        match self.is_changing_elsewhere(&session.id).await {
            true => self.wake_in_turn(session, call, false).await,
            false => self.keep_ready(session, call).await,
        }
    }

    /// Spares the store a query, for a command that a frozen browser refuses by itself.
    pub(crate) async fn keep_ready(
        &self,
        session: &Session,
        call: &Call,
    ) -> Result<(Session, InUse), Failure> {
        let in_use = self.beds.share(&session.id).await?;
        let session = same_tenant(session, self.backend.get(&session.id).await?)?;
        if session.phase == Phase::Failed || self.needs_nothing(&session).await {
            return Ok((session, in_use));
        }
        drop(in_use);
        self.wake_in_turn(&session, call, false).boxed().await
    }

    /// Waits for the suspension that froze the browser. Then either the session is resumed, or
    /// that suspension has failed or lost its gateway, and the same browser goes on.
    pub(crate) async fn thaw(
        &self,
        session: &Session,
        call: &Call,
    ) -> Result<(Session, InUse), Failure> {
        self.wake_in_turn(session, call, true).await
    }

    async fn wake_in_turn(
        &self,
        session: &Session,
        call: &Call,
        thaw: bool,
    ) -> Result<(Session, InUse), Failure> {
        let turn = self.take_turn(&session.id).await?;
        let (tools, session, caller) = (self.clone(), session.clone(), call.caller.clone());
        let work = async move {
            let now = tools.as_it_is_now(&session).await?;
            let now = tools.bring_up(now, None, &caller).await?;
            if thaw {
                tools.set_frozen(&now, false).await?;
            }
            Ok(now)
        };
        turn.run(work.boxed()).await
    }

    /// Most browsers that are new to this replica are not new at all.
    async fn needs_nothing(&self, session: &Session) -> bool {
        if !self.beds.is_ready(session)
            && self.status_of(session).boxed().await.is_some_and(|status| !status.awaits_restore)
        {
            self.beds.set_ready(session);
        }
        self.beds.is_ready(session)
    }

    pub(super) async fn resume(
        &self,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let session = self.existing_session(call, entry).await?;
        entry.record_start().await?;
        let session = self.awake(&session, call).await?;
        crate::drive::endpoint_of(&session)?;
        outcome.reply.notices.extend(self.beds.untold(&session.id));
        self.show(session, outcome).await;
        Ok(())
    }

    /// For whoever has the turn, which another replica may have had a moment ago.
    pub(super) async fn as_it_is_now(&self, session: &Session) -> Result<Session, Failure> {
        same_tenant(session, self.backend.get_fresh(&session.id).await?)
    }

    /// The caller has the session to itself.
    pub(super) async fn bring_up(
        &self,
        mut session: Session,
        headed: Option<bool>,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        if session.phase == Phase::Suspended {
            // No browser is started for a state that does not open.
            let state = self.start_state(&session).await?;
            session = self.backend.resume(&session.id, headed).await?;
            self.restore(&session, state, caller).await?;
        } else if session.endpoint.is_some() && !self.beds.is_ready(&session) {
            // Where the browser does not answer, the call itself will say why.
            match self.status_of(&session).await {
                Some(status) if status.awaits_restore => {
                    self.restore(&session, self.start_state(&session).await?, caller).await?;
                }
                Some(_) => self.beds.set_ready(&session),
                None => {}
            }
        }
        Ok(session)
    }

    async fn start_state(&self, session: &Session) -> Result<Start, Failure> {
        let slot = own_slot(Shelf::Start, session, "");
        if let Some((label, json)) = self.unseal(&slot).await? {
            let state = SavedState::from_json(&json).map_err(|_| corrupt(&slot))?;
            let takeover_reason = label.about["takeover_reason"].as_str().map(str::to_owned);
            return Ok(Start { state, resumed: true, takeover_reason });
        }
        if session.settings.restores {
            let message = "the state that this session starts from is not in the store. Try \
                again, or open a new session.";
            return Err(Failure::new(Code::Unavailable, message));
        }
        let Some(name) = &session.settings.auth_profile else { return Ok(Start::default()) };
        self.policy_of(session)?.check_profile(name)?;
        let slot = shared_slot(Shelf::Profile, &session.namespace, name);
        let state = match session.owner {
            // Its owner was checked when it was opened.
            Some(_) => self.load(&slot).await?.1,
            // A shared session would give an agent's own login to every other.
            None => self.load_for(&slot, &self.any_agent_of(session)).await.map_err(unshared)?,
        };
        Ok(Start { state, ..Start::default() })
    }

    fn any_agent_of(&self, session: &Session) -> Visibility {
        let (namespace, policy) = (Some(session.namespace.clone()), Some(session.policy.clone()));
        let reach = vec![Reach { role: Role::Agent, namespace, policy }];
        self.visibility(&Call {
            caller: Identity { reach, ..Identity::default() },
            ..Call::default()
        })
    }

    pub(super) async fn restore(
        &self,
        session: &Session,
        Start { state, resumed, takeover_reason }: Start,
        caller: &Identity,
    ) -> Result<(), Failure> {
        let mut notices = Vec::from_iter(resumed.then(|| RESUMED.to_owned()));
        let ask_again = takeover_reason.map(|reason| RequestTakeover { reason }.into());
        for command in state.restore_commands().into_iter().chain(ask_again) {
            let reply = self.tell(session, &command, caller).await?;
            notices.extend(reply.notices);
            notices.extend(reply.blocked.into_iter().map(|blocked| blocked.reason));
        }
        self.beds.set_ready(session);
        self.beds.tell(&session.id, notices);
        let event = session_event(if resumed { "resumed" } else { "restored" }, session);
        let Session { settings, .. } = session;
        let details = json!({ "profile": settings.auth_profile, "headed": settings.headed });
        self.store.note(Event { details, ..event.by(caller) });
        Ok(())
    }
}

fn unshared(mut failure: Failure) -> Failure {
    if failure.code == Code::NotFound {
        failure.message += " A session from kubectl loads only a shared profile, so have an \
                            operator share one that an agent has saved.";
    }
    failure
}
