//! What callers do with a session as a whole.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use cloche_policy::identity::Role;
use cloche_protocol::commands::{Navigate, PageInfo};
use cloche_protocol::live::Takeover;
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Code, Command, Effect, Failure, Notice, PageState, Standing};
use cloche_sessions::{
    BrowserClient, Policies, Session, SessionSettings, SessionSource, endpoint_of,
};
use cloche_store::{Event, SessionRecord, Store};
use futures::{FutureExt, StreamExt, stream};
use serde_json::json;
use tokio::time::timeout;

use super::opener::Plan;
use super::{CreateSession, History, SessionManager, SessionNotes, SessionOpener, SessionResolver};
use crate::audit::session_event;
use crate::logins::Vault;
use crate::pages::{Execution, Pages};
use crate::secrets::SecretName;
use crate::standing::Standings;
use crate::{Context, Nothing, Outcome, Reply, Spec, unavailable};

/// Of [`Sessions::hang_up`].
pub const HANG_UP: Spec = Spec::new("connection.close", Role::Agent, Effect::Acts);

const LIST_DEADLINE: Duration = Duration::from_secs(5);
const MAX_STATUS_CALLS: usize = 64;

crate::inputs! {
    Fork {
        ..
        name: String,
        /// In place of the tabs
        start_url: String,
    }
    Switch {
        ..
        /// The default is the other mode
        headed: bool,
    }
}

/// A session, and what its browser says of itself.
pub struct LiveSession {
    pub session: Session,
    pub page: Option<PageState>,
    pub takeover: Takeover,
    pub has_desktop: bool,
}

pub enum Described {
    Live(Box<LiveSession>, Vec<SecretName>),
    Ended(SessionRecord),
}

pub struct Forked {
    pub session: LiveSession,
    pub source: String,
}

/// Which part of the list is asked for.
pub struct ListRange {
    pub with_ended: bool,
    pub offset: usize,
    pub limit: usize,
}

pub struct SessionList {
    pub live: Vec<LiveSession>,
    pub ended: Vec<SessionRecord>,
}

pub struct Sessions {
    pub(crate) backend: Arc<dyn SessionSource>,
    pub(crate) policies: Policies,
    pub(crate) store: Store,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) notes: Arc<SessionNotes>,
    pub(crate) vault: Arc<Vault>,
    pub(crate) history: Arc<History>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) manager: Arc<SessionManager>,
    pub(crate) opener: Arc<SessionOpener>,
    pub(crate) pages: Arc<Pages>,
    pub(crate) standings: Arc<Standings>,
}

impl Sessions {
    /// Opens a session, and reports what `first` finds in it.
    pub async fn create(
        &self,
        cx: &Context,
        (asked, first): (CreateSession, Command),
    ) -> Result<Reply<LiveSession>, Failure> {
        self.open(cx, self.opener.plan(cx, asked).await?, first).await
    }

    pub async fn fork(
        &self,
        cx: &Context,
        Fork { name, start_url }: Fork,
    ) -> Result<Reply<Forked>, Failure> {
        let source = self.resolver.of(cx).await?;
        cx.audit().detail("forked_from", &source.id);
        let Session { policy, namespace, viewport, .. } = source.clone();
        let (policy, namespace, viewport) = (Some(policy), Some(namespace), Some(viewport));
        let asked =
            CreateSession { name, start_url, policy, namespace, viewport, ..Default::default() };
        let (new, policy) = self.opener.plan_bare(cx, &asked)?;
        let settings = SessionSettings { restores: true, ..source.settings.clone() };
        settings.auth_profile.iter().try_for_each(|name| policy.check_profile(name))?;
        if let Some(name) = &settings.proxy_persona {
            self.vault.check_persona(name, &policy).await?;
        }
        let (source, lock) = self.manager.acquire(&source, cx.caller()).await?;
        self.manager.check_unattended(&source).await?;
        let (state, notices) = self.manager.take_state(&source).await?;
        drop(lock);
        self.standings.inherit(cx, &source.id).await?;
        let logins = state.logins.clone();
        let state =
            if new.start_url.is_some() { state.without_tabs() } else { state.without_history() };
        let state = SavedState { logins, ..state };
        let plan =
            Plan { new, settings, state: Some(state), totp: self.vault.totp(&source).await? };
        let opened = self.open(cx, plan, PageInfo {}.into()).await?;
        if let Some(fork) = &opened.session {
            let event = session_event("session", "forked", fork).by(cx.caller());
            self.store.note(Event { details: json!({ "from": source.id }), ..event });
        }
        Ok(opened.after(notices).map(|session| Forked { session, source: source.id }))
    }

    async fn open(
        &self,
        cx: &Context,
        mut plan: Plan,
        first: Command,
    ) -> Result<Reply<LiveSession>, Failure> {
        let totp_hosts = plan.totp.as_ref().map(|totp| totp.hosts.clone());
        let start = Box::pin(self.take_start_url(cx, &mut plan)).await?;
        let session = Box::pin(self.opener.open(cx, plan)).await?;
        let mut notices = Vec::new();
        if let Some(url) = start {
            let opened =
                self.pages.execute(cx, &session, Execution::internal(Navigate { url })).await;
            let failure = opened.outcome.failure(&cx.call);
            notices.extend(failure.map(|it| Notice {
                text: format!("The start address did not load: {it}"),
                advice: it.advice,
            }));
            notices.extend(opened.report.notices);
            notices.extend(opened.report.blocked.into_iter().map(|blocked| blocked.reason.into()));
        }
        let mut reply =
            self.pages.execute(cx, &session, Execution::internal(first)).await.after(notices);
        reply.opened =
            Some(SecretName::all(self.policies.of(&session).ok().as_deref(), totp_hosts));
        // The session exists, so its caller must learn of it whatever its first page does.
        if let Some(failure) = reply.outcome.failure(&cx.call) {
            reply = reply.noting(Notice { text: failure.to_string(), advice: failure.advice });
        }
        Ok(reply.with(Outcome::Done(self.inspect(session).await)))
    }

    /// A browser opens its start address before any call, and so with no standing. Where that would
    /// matter, the address is opened by a call.
    async fn take_start_url(
        &self,
        cx: &Context,
        Plan { new, .. }: &mut Plan,
    ) -> Result<Option<String>, Failure> {
        let (Some(url), Some(policy)) =
            (&new.start_url, self.policies.named(&new.namespace, &new.policy))
        else {
            return Ok(None);
        };
        let standing = self.standings.of(Some(cx), &policy, None).await?;
        self.opener.check_opened(url, &policy, &standing.hosts)?;
        Ok(new.start_url.take_if(|_| standing != Standing::default()))
    }

    /// One session, live or ended.
    pub async fn get(&self, cx: &Context, _: Nothing) -> Result<Reply<Described>, Failure> {
        let described = match self.resolver.of(cx).await {
            Ok(session) => {
                let totp_hosts = self.vault.totp(&session).await.ok().flatten().map(|it| it.hosts);
                let secrets =
                    SecretName::all(self.policies.of(&session).ok().as_deref(), totp_hosts);
                Described::Live(self.inspect(session).await.into(), secrets)
            }
            Err(failure) if failure.code == Code::SessionNotFound => {
                self.history.sync().await?;
                let id = cx.call.session_id.as_deref().unwrap_or_default();
                Described::Ended(self.resolver.ended(cx, id).await.ok_or(failure)?)
            }
            Err(failure) => return Err(failure),
        };
        Ok(Reply::done(described, None))
    }

    /// The caller's live sessions, oldest first.
    pub async fn visible(&self, cx: &Context) -> Result<Vec<Session>, Failure> {
        let (mut live, visible) = (self.backend.list().await?, cx.visibility());
        live.retain(|it| visible.sees(&it.namespace, &it.policy, it.owner.as_deref()));
        live.sort_unstable_by(|a, b| (a.created_at, &a.id).cmp(&(b.created_at, &b.id)));
        Ok(live)
    }

    /// One page: the live sessions, and then those that have ended.
    pub async fn list(
        &self,
        cx: &Context,
        ListRange { with_ended, offset, limit }: ListRange,
    ) -> Result<Reply<SessionList>, Failure> {
        let all = self.visible(cx).await?;
        let (total, end) = (all.len(), offset.saturating_add(limit));
        let ended = async {
            match with_ended && end > total {
                true => self.ended_besides(cx, &all).await,
                false => Ok(Vec::new()),
            }
        };
        let page = all.iter().skip(offset).take(limit).cloned().collect();
        let (live, ended) = tokio::join!(self.inspect_all(page), ended);
        let ended = ended?
            .into_iter()
            .skip(offset.saturating_sub(total))
            .take(limit - live.len())
            .collect();
        let more = (end < total)
            .then(|| format!("There are {total}. For more, pass offset {end}.").into());
        Ok(Reply::done(SessionList { live, ended }, None).after(more))
    }

    async fn ended_besides(
        &self,
        cx: &Context,
        live: &[Session],
    ) -> Result<Vec<SessionRecord>, Failure> {
        // What this has no time for, the next sync does.
        let _ = timeout(LIST_DEADLINE, self.history.sync()).await;
        let mut ended =
            self.store.ended_sessions(None, &cx.visibility()).await.map_err(unavailable)?;
        let mut listed: HashSet<_> = live.iter().map(|it| it.id.clone()).collect();
        ended.retain(|session| listed.insert(session.id.clone()));
        Ok(ended)
    }

    pub async fn suspend(&self, cx: &Context, _: Nothing) -> Result<Reply<LiveSession>, Failure> {
        let session = self.resolver.of(cx).await?;
        cx.record_start().await?;
        Ok(self.reply_with(self.manager.suspend(session, cx.caller()).await?).await)
    }

    pub async fn resume(&self, cx: &Context, _: Nothing) -> Result<Reply<LiveSession>, Failure> {
        let session = self.resolver.of(cx).await?;
        cx.record_start().await?;
        let (session, _) = self.manager.acquire(&session, cx.caller()).await?;
        endpoint_of(&session)?;
        let notices = self.notes.take_notices(&session.id);
        Ok(self.reply_with(session).await.after(notices))
    }

    pub async fn switch(
        &self,
        cx: &Context,
        Switch { headed }: Switch,
    ) -> Result<Reply<LiveSession>, Failure> {
        let session = self.resolver.of(cx).await?;
        let headed = headed.unwrap_or(!session.settings.headed);
        cx.audit().detail("mode", if headed { "headed" } else { "headless" });
        cx.record_start().await?;
        Ok(self.reply_with(self.manager.set_headed(session, headed, cx.caller()).await?).await)
    }

    pub async fn close(&self, cx: &Context, _: Nothing) -> Result<Reply, Failure> {
        let session = self.resolver.of(cx).await?;
        cx.record_start().await?;
        self.manager.close(&session, cx.caller()).await?;
        Ok(Reply::done((), session))
    }

    /// Closes a connection's own session, if it has one. It does so even while the store is down.
    pub async fn hang_up(&self, cx: &Context) -> Result<(), Failure> {
        let closed = async { self.manager.close(&self.resolver.of(cx).await?, cx.caller()).await };
        closed.await.or_else(|it| if it.code == Code::SessionNotFound { Ok(()) } else { Err(it) })
    }

    async fn reply_with(&self, session: Session) -> Reply<LiveSession> {
        Reply::done(self.inspect(session.clone()).await, session)
    }

    async fn inspect(&self, session: Session) -> LiveSession {
        let mut live = self.uninspected(session);
        self.ask_browser(&mut live).await;
        live
    }

    /// A browser that has not answered by the one deadline is listed without its page.
    async fn inspect_all(&self, sessions: Vec<Session>) -> Vec<LiveSession> {
        let mut all = Vec::from_iter(sessions.into_iter().map(|it| self.uninspected(it)));
        let calls = Vec::from_iter(all.iter_mut().map(|live| self.ask_browser(live).boxed()));
        let _ =
            timeout(LIST_DEADLINE, stream::iter(calls).buffer_unordered(MAX_STATUS_CALLS).count())
                .await;
        all
    }

    fn uninspected(&self, mut session: Session) -> LiveSession {
        session.reason = session.reason.or_else(|| self.notes.last_error(&session.id));
        LiveSession { session, page: None, takeover: Takeover::default(), has_desktop: false }
    }

    async fn ask_browser(&self, live: &mut LiveSession) {
        if let Some(status) = self.client.try_status(&live.session).await {
            (live.page, live.takeover, live.has_desktop) =
                (status.page, status.takeover, status.has_desktop);
        }
    }
}
