//! Listing sessions, live and ended.

use std::collections::HashSet;
use std::time::Duration;

use cloche_protocol::{Code, Failure, Status};
use cloche_sessions::Session;
use futures::StreamExt;

use crate::audit::{Entry, unavailable};
use crate::outcome::{Outcome, Seen};
use crate::sessions::reaches;
use crate::{Call, Tools, bounds};

const STATUS_DEADLINE: Duration = Duration::from_secs(5);

impl Tools {
    /// The caller's live sessions.
    pub async fn session_ids(&self, call: &Call) -> Result<Vec<String>, Failure> {
        let entry = self.begin("resources.list", call)?;
        let own =
            entry.finish(self.backend.list().await)?.into_iter().filter(|it| reaches(call, it));
        Ok(own.map(|session| session.id).collect())
    }

    pub(crate) async fn list(
        &self,
        with_ended: bool,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let mut sessions = self.catch_up().await?;
        sessions.retain(|session| reaches(call, session));
        sessions.sort_by_key(|session| session.created_at);
        if with_ended {
            let ended = self.store.ended_sessions(None, &call.caller.reach).await;
            let mut listed: HashSet<_> = sessions.iter().map(|it| it.id.clone()).collect();
            outcome.ended = ended.map_err(unavailable)?;
            outcome.ended.retain(|session| listed.insert(session.id.clone()));
        }
        let with_page = |session| async move {
            let seen = self.look_at(&session).await;
            (session, seen)
        };
        let listed = futures::stream::iter(sessions).map(with_page).buffered(64).collect().await;
        outcome.sessions = Some(listed);
        Ok(())
    }

    /// One session, live or ended.
    pub(crate) async fn describe(
        &self,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        match self.existing_session(call, entry).await {
            Ok(session) => {
                outcome.policy = self.policy_of(&session).ok();
                outcome.totp_hosts = self.totp_of(&session).await.ok().flatten().map(|it| it.hosts);
                self.show(session, outcome).await;
            }
            Err(failure) if failure.code == Code::SessionNotFound => {
                self.catch_up().await?;
                let ended = self.ended(&call.session_id.clone().unwrap_or_default(), call).await;
                outcome.ended = vec![ended.ok_or(failure)?];
            }
            Err(failure) => return Err(failure),
        }
        Ok(())
    }

    /// Makes the session itself the answer.
    pub(crate) async fn show(&self, session: Session, outcome: &mut Outcome) {
        let seen = self.look_at(&session).await;
        outcome.sessions = Some(vec![(session.clone(), seen.clone())]);
        (outcome.session, outcome.seen) = (Some(session), Some(seen));
    }

    pub(crate) async fn look_at(&self, session: &Session) -> Seen {
        let trouble = self.beds.trouble(&session.id);
        let Some(Status { mut page, mut takeover, has_desktop, .. }) =
            self.status_of(session).await
        else {
            return Seen { trouble, ..Seen::default() };
        };
        page.iter_mut().for_each(bounds::page);
        let texts = takeover.reason.iter_mut().chain(&mut takeover.person);
        texts.for_each(|text| bounds::cut(text, 2000));
        Seen { page, takeover, has_desktop, trouble }
    }

    /// Does not count as use of the session, nor wait for a call that runs in it.
    pub(crate) async fn status_of(&self, session: &Session) -> Option<Status> {
        let status = async {
            let link = self.links.get(session.endpoint.as_ref()?, self.backend.gateway_key()).await;
            link.ok()?.status(STATUS_DEADLINE).await.ok()
        };
        tokio::time::timeout(STATUS_DEADLINE, status).await.ok()?
    }
}
