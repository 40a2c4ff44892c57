//! Raw CDP clients, such as Playwright. The gateway admits one and records what the browser
//! reports of it. The browser judges each call.

mod link;

use std::time::Duration;

use cloche_policy::Grant;
use cloche_protocol::commands::PageInfo;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use futures::FutureExt;
pub use link::{RawCalls, RawLink, RawMessages};
use serde_json::Value;
use tokio::time::sleep;

use crate::arguments::{decode, inputs};
use crate::audit::Entry;
use crate::outcome::Outcome;
use crate::sessions::CreateSession;
use crate::{Arguments, Call, Tools};

const BETWEEN_CHECKS: Duration = Duration::from_secs(1);

inputs! {
    /// An address is logged, so it holds nothing secret.
    #[allow(dead_code, reason = "it only says which fields of a new session are allowed")]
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

/// Which browser a raw client asks for.
pub enum RawTarget {
    Session(String),
    /// One that lasts as long as the connection, opened with these arguments.
    New(Arguments),
}

fn creation(arguments: &Arguments) -> Result<CreateSession, Failure> {
    decode::<NewRawSession>(arguments.clone())?;
    decode(arguments.clone())
}

/// Closes a session that was opened for a connection, however that ends.
struct Tenure {
    tools: Tools,
    call: Call,
}

impl Drop for Tenure {
    fn drop(&mut self) {
        let (tools, call) = (self.tools.clone(), self.call.clone());
        tokio::spawn(async move { tools.hang_up(&call).await });
    }
}

impl Tools {
    /// Whether the caller could connect. Opens and wakes nothing.
    pub async fn check_raw(&self, target: &RawTarget, call: &Call) -> Result<(), Failure> {
        let mut entry = self.begin("cdp.discover", call)?;
        let checked = self.raw_session(target, call, &mut entry).await;
        entry.finish(checked.map(drop))
    }

    pub async fn connect_raw(&self, target: RawTarget, call: Call) -> Result<RawLink, Failure> {
        let mut entry = self.begin("cdp.connect", &call)?;
        let tools = self.clone();
        let connect = async move {
            let linked = tools.link_raw(&target, &call, &mut entry).boxed().await;
            entry.finish(linked)
        };
        // Goes on if the caller leaves, so that a new session gets its tenure, and is closed.
        let connected = tokio::spawn(connect).await;
        connected.map_err(|cause| Failure::new(Code::Internal, cause.to_string()))?
    }

    /// Checks the grant, and gives the session if it exists already.
    async fn raw_session(
        &self,
        target: &RawTarget,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Option<Session>, Failure> {
        entry.grant(Grant::RawCdp);
        let (session, policy) = match target {
            RawTarget::Session(id) => {
                let session = self.session(id, call, entry).await?;
                let policy = self.policy_of(&session)?;
                (Some(session), policy)
            }
            RawTarget::New(arguments) => (None, self.plan(&creation(arguments)?, call, entry)?.1),
        };
        policy.check_grant(Grant::RawCdp)?;
        Ok(session)
    }

    async fn link_raw(
        &self,
        target: &RawTarget,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<RawLink, Failure> {
        let (mut session, mut tenure) = (self.raw_session(target, call, entry).await?, None);
        if let RawTarget::New(arguments) = target {
            let plan = self.plan_with_login(creation(arguments)?, call, entry).await?;
            let mut outcome = Outcome::default();
            self.create(plan, PageInfo {}.into(), call, entry, &mut outcome).boxed().await?;
            let call = Call { session_id: Some(outcome.session_id().to_owned()), ..call.clone() };
            (session, tenure) = (outcome.session, Some(Tenure { tools: self.clone(), call }));
        } else {
            entry.record_start().await?;
        }
        let gone = || Failure::new(Code::SessionNotFound, "the session has ended. Connect again.");
        let session = self.awake(&session.ok_or_else(gone)?, call).await?;
        RawLink::open(self.clone(), session, call, tenure).await
    }

    /// Resolves once the browser is no longer the session's, or its policy drops the grant.
    async fn until_raw_ends(self, session: Session) -> Failure {
        loop {
            sleep(BETWEEN_CHECKS).await;
            if self.has_lost_browser(&session).await {
                return link::browser_gone();
            }
            let policy = self.policy_of(&session);
            if let Err(failure) = policy.and_then(|it| Ok(it.check_grant(Grant::RawCdp)?)) {
                return failure;
            }
        }
    }
}

/// For the OpenAPI document.
pub fn new_raw_session_schema() -> Value {
    crate::schema::schema_of::<NewRawSession>()
}
