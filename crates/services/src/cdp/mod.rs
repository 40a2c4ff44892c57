//! Raw CDP clients, such as Playwright. The gateway admits one and records what the browser
//! reports of it. The browser judges each call.

mod link;

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Grant;
use cloche_protocol::commands::PageInfo;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{BrowserClient, Policies, Session};
use cloche_store::Store;
pub use link::{RawCalls, RawLink, RawMessages};
use tokio::time::sleep;

use crate::sessions::{
    Activity, CreateSession, HANG_UP, SessionManager, SessionOpener, SessionResolver, Sessions,
};
use crate::{Call, Context, Pipeline, detached, inputs};

const BETWEEN_CHECKS: Duration = Duration::from_secs(1);

inputs! {
    /// An address is logged, so it holds nothing secret.
    NewRawSession {
        ..
        name: String,
        policy: String,
        namespace: String,
        ttl: String,
        auth_profile: String,
        proxy_persona: String,
        user_agent: String,
        locale: String,
        timezone: String,
    }
}

impl From<NewRawSession> for CreateSession {
    fn from(asked: NewRawSession) -> Self {
        let NewRawSession {
            name,
            policy,
            namespace,
            ttl,
            auth_profile,
            proxy_persona,
            user_agent,
            locale,
            timezone,
        } = asked;
        Self {
            name,
            policy,
            namespace,
            ttl,
            auth_profile,
            proxy_persona,
            user_agent,
            locale,
            timezone,
            ..Self::default()
        }
    }
}

pub struct RawCdp {
    pub(crate) pipeline: Pipeline,
    pub(crate) store: Store,
    pub(crate) policies: Policies,
    pub(crate) client: Arc<BrowserClient>,
    pub(crate) activity: Arc<Activity>,
    pub(crate) resolver: Arc<SessionResolver>,
    pub(crate) opener: Arc<SessionOpener>,
    pub(crate) manager: Arc<SessionManager>,
    pub(crate) sessions: Arc<Sessions>,
}

/// Closes a session that was opened for a connection, however that ends.
struct CloseOnDrop(Arc<RawCdp>, Call);

impl Drop for CloseOnDrop {
    fn drop(&mut self) {
        let (cdp, call) = (self.0.clone(), self.1.clone());
        tokio::spawn(async move {
            let sessions = &cdp.sessions;
            cdp.pipeline.run(HANG_UP, call, |cx| async move { sessions.hang_up(&cx).await }).await
        });
    }
}

/// `new` is for a session that lasts as long as the connection. With none, the call names one.
impl RawCdp {
    /// Whether the caller could connect. Opens and resumes nothing. Gives the session, if it exists.
    pub async fn check(
        &self,
        cx: &Context,
        new: Option<&NewRawSession>,
    ) -> Result<Option<Session>, Failure> {
        cx.audit().grant(Grant::RawCdp);
        let (session, policy) = match new {
            Some(new) => (None, self.opener.plan_bare(cx, &new.clone().into())?.1),
            None => {
                let session = self.resolver.of(cx).await?;
                let policy = self.policies.of(&session)?;
                (Some(session), policy)
            }
        };
        policy.check_grant(Grant::RawCdp)?;
        Ok(session)
    }

    /// Goes on if the caller leaves, so that a new session is closed again.
    pub async fn connect(
        self: &Arc<Self>,
        cx: &Context,
        new: Option<NewRawSession>,
    ) -> Result<RawLink, Failure> {
        let (this, cx) = (self.clone(), cx.clone());
        detached(async move { this.open(&cx, new).await }).await?
    }

    async fn open(
        self: Arc<Self>,
        cx: &Context,
        new: Option<NewRawSession>,
    ) -> Result<RawLink, Failure> {
        let (mut session, mut close) = (self.check(cx, new.as_ref()).await?, None);
        if let Some(new) = new {
            session = self.sessions.create(cx, (new.into(), PageInfo {}.into())).await?.session;
            let session_id = session.as_ref().map(|it| it.id.clone());
            close = Some(CloseOnDrop(self.clone(), Call { session_id, ..cx.call.clone() }));
        } else {
            cx.record_start().await?;
        }
        let gone = || Failure::new(Code::SessionNotFound, "the session has ended. Connect again.");
        let (session, _) = self.manager.acquire(&session.ok_or_else(gone)?, cx.caller()).await?;
        RawLink::open(self, session, cx.caller().clone(), close).await
    }

    /// Resolves once the browser is no longer the session's, or its policy drops the grant.
    async fn until_ended(self: Arc<Self>, session: Session) -> Failure {
        loop {
            sleep(BETWEEN_CHECKS).await;
            if self.client.is_gone(&session).await {
                return link::browser_gone();
            }
            let policy = self.policies.of(&session);
            if let Err(failure) = policy.and_then(|it| Ok(it.check_grant(Grant::RawCdp)?)) {
                return failure;
            }
        }
    }
}
