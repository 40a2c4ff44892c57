//! Listing sessions, live and ended.

use std::collections::HashSet;
use std::time::Duration;

use cloche_protocol::{Code, Failure, PageState};
use cloche_sessions::Session;
use futures::StreamExt;

use crate::audit::{Entry, unavailable};
use crate::outcome::Outcome;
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
            let page = self.page_of(&session).await;
            (session, page)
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
                outcome.sessions = Some(vec![(session.clone(), self.page_of(&session).await)]);
                outcome.policy = self.policy_of(&session).ok();
                outcome.session = Some(session);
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

    /// Does not count as use of the session, nor wait for a call that runs in it.
    async fn page_of(&self, session: &Session) -> Option<PageState> {
        let status = async {
            let link = self.links.get(session.endpoint.as_ref()?, self.backend.gateway_key()).await;
            link.ok()?.status(STATUS_DEADLINE).await.ok()?.page
        };
        let mut page = tokio::time::timeout(STATUS_DEADLINE, status).await.ok()??;
        bounds::page(&mut page);
        Some(page)
    }
}
