//! Giving a session a browser again, and loading its saved state into a browser that waits for it.

use cloche_policy::identity::Identity;
use cloche_protocol::commands::RequestTakeover;
use cloche_protocol::{Extras, Failure, Notice, Response};
use cloche_sessions::{Phase, Session, output_of};
use cloche_store::Event;
use serde_json::{Value, json};

use super::SessionManager;
use crate::audit::session_event;
use crate::logins::StartState;

const RESUMED: &str = "The session was resumed in a new browser, with its logins and tabs. The \
    pages were loaded again, so earlier refs are gone: take a new snapshot.";
const NOTHING_SAVED: &str = "The session was resumed, and the store holds no saved state of it. Any tabs \
    and logins of its last browser are lost: open your page again.";

impl SessionManager {
    /// Needs the exclusive lock.
    pub(super) async fn make_ready(
        &self,
        mut session: Session,
        headed: Option<bool>,
        caller: &Identity,
    ) -> Result<Session, Failure> {
        if session.phase == Phase::Suspended {
            // No browser is started for a state that does not open.
            let state = self.vault.start_state(&session).await?;
            session = self.backend.resume(&session.id, headed).await?;
            self.restore(&session, StartState { is_resumed: true, ..state }, caller).await?;
        } else if session.endpoint.is_some() && !self.notes.is_ready(&session) {
            // Where the browser does not answer, the call itself will say why.
            match self.client.try_status(&session).await {
                Some(status) if status.awaits_restore => {
                    self.restore(&session, self.vault.start_state(&session).await?, caller).await?;
                }
                Some(_) => self.notes.set_restored(&session),
                None => {}
            }
        }
        Ok(session)
    }

    pub async fn restore(
        &self,
        session: &Session,
        StartState { state, is_resumed, is_saved, takeover_reason }: StartState,
        caller: &Identity,
    ) -> Result<(), Failure> {
        let mut notices = Vec::from_iter(
            is_resumed.then(|| Notice::from(if is_saved { RESUMED } else { NOTHING_SAVED })),
        );
        let extras = Extras {
            standing: Some(self.standings.of_session(None, session).await?),
            ..Extras::default()
        };
        let mut collect = |response: Response| {
            let (_, report) = output_of::<Value>(response)?;
            notices.extend(report.notices);
            notices.extend(report.blocked.into_iter().map(|blocked| blocked.reason.into()));
            Ok::<_, Failure>(())
        };
        for piece in state.restore_pieces() {
            let response = self.client.control_with(session, &piece, &extras).await;
            collect(self.recorder.record(session, None, response, caller).await)?;
        }
        if let Some(reason) = takeover_reason {
            collect(self.recorder.run(session, RequestTakeover { reason }.into(), caller).await)?;
        }
        self.notes.set_restored(session);
        self.notes.add_notices(&session.id, notices);
        let event =
            session_event("session", if is_resumed { "resumed" } else { "restored" }, session);
        let Session { settings, .. } = session;
        let mut details = json!({ "profile": settings.auth_profile, "headed": settings.headed });
        if is_resumed && !is_saved {
            details["state_missing"] = true.into();
        }
        self.store.note(Event { details, ..event.by(caller) });
        Ok(())
    }
}
