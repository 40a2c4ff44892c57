//! Listing sessions, live and ended.

use std::collections::HashSet;
use std::time::Duration;

use cloche_protocol::{Code, Failure, Status};
use cloche_sessions::Session;
use cloche_store::SessionRecord;
use futures::{FutureExt, StreamExt, stream};
use tokio::time::timeout;

use crate::audit::{Entry, unavailable};
use crate::outcome::{Outcome, Seen};
use crate::sessions::sees;
use crate::{Call, Tools, bounds};

const STATUS_DEADLINE: Duration = Duration::from_secs(5);
const MAX_LOOKS_AT_ONCE: usize = 64;

/// Which part of the list is asked for.
pub(crate) struct Page {
    pub with_ended: bool,
    pub offset: usize,
    pub limit: usize,
}

impl Tools {
    /// The caller's live sessions.
    pub async fn session_ids(&self, call: &Call) -> Result<Vec<String>, Failure> {
        let entry = self.begin("resources.list", call)?;
        let visible = self.visibility(call);
        let own =
            entry.finish(self.backend.list().await)?.into_iter().filter(|it| sees(&visible, it));
        Ok(own.map(|session| session.id).collect())
    }

    /// One page: the live sessions, oldest first, and then those that have ended.
    pub(crate) async fn list(
        &self,
        Page { with_ended, offset, limit }: Page,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<(), Failure> {
        let mut live = self.backend.list().await?;
        let visible = self.visibility(call);
        live.retain(|session| sees(&visible, session));
        live.sort_unstable_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
        let (total, end) = (live.len(), offset.saturating_add(limit));
        let ended = async {
            match with_ended && end > total {
                true => self.ended_besides(&live, call).await,
                false => Ok(Vec::new()),
            }
        };
        let shown = live.iter().skip(offset).take(limit).cloned().collect();
        let (shown, ended) = tokio::join!(self.look_at_all(shown), ended);
        let room = limit - shown.len();
        outcome.ended = ended?.into_iter().skip(offset.saturating_sub(total)).take(room).collect();
        outcome.sessions = Some(shown);
        if end < total {
            outcome.reply.notices.push(format!("There are {total}. For more, pass offset {end}."));
        }
        Ok(())
    }

    /// A browser that has not answered by the one deadline is listed without its page.
    async fn look_at_all(&self, sessions: Vec<Session>) -> Vec<(Session, Seen)> {
        let mut all = Vec::from_iter(sessions.into_iter().map(|it| (it, Seen::default())));
        let looks = Vec::from_iter(all.iter_mut().map(|(session, seen)| {
            seen.trouble = self.beds.trouble(&session.id);
            async move { *seen = self.look_at(session).await }.boxed()
        }));
        let looks = stream::iter(looks).buffer_unordered(MAX_LOOKS_AT_ONCE);
        let _ = timeout(STATUS_DEADLINE, looks.count()).await;
        all
    }

    async fn ended_besides(
        &self,
        live: &[Session],
        call: &Call,
    ) -> Result<Vec<SessionRecord>, Failure> {
        // What this has no time for, `follow_sessions` does.
        let _ = timeout(STATUS_DEADLINE, self.catch_up()).await;
        let ended = self.store.ended_sessions(None, &self.visibility(call)).await;
        let mut ended = ended.map_err(unavailable)?;
        let mut listed: HashSet<_> = live.iter().map(|it| it.id.clone()).collect();
        ended.retain(|session| listed.insert(session.id.clone()));
        Ok(ended)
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
        timeout(STATUS_DEADLINE, status).await.ok()?
    }
}
