//! Which session a call means. No caller gets at a session but through here.

use std::sync::Arc;

use cloche_protocol::{Code, Failure};
use cloche_sessions::{Policies, Session, SessionSource, choose_policy};
use cloche_store::{SessionRecord, Store};

use super::record_of;
use crate::Context;

pub struct SessionResolver {
    pub(crate) backend: Arc<dyn SessionSource>,
    pub(crate) policies: Policies,
    pub(crate) store: Store,
}

pub(crate) fn needs_session_id() -> Failure {
    Failure::invalid(
        "session_id is missing, and this connection has no session of its own. Pass the one that \
         browser_navigate or browser_create_session gave.",
    )
}

/// The name of the session that belongs to the call's MCP connection.
pub(crate) fn connection_session(cx: &Context) -> Option<String> {
    cx.call.connection.as_ref().map(|connection| connection.session_name(&cx.caller().name))
}

impl SessionResolver {
    /// The session that a call names, or else its connection's. Opens none.
    pub async fn of(&self, cx: &Context) -> Result<Session, Failure> {
        match (&cx.call.session_id, connection_session(cx)) {
            (Some(id), _) => self.get(cx, id).await,
            (None, Some(name)) => self.get(cx, &self.id_of(cx, &name).await).await,
            (None, None) => Err(needs_session_id()),
        }
    }

    pub async fn get(&self, cx: &Context, id: &str) -> Result<Session, Failure> {
        let in_a_name = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.');
        if id.len() <= 253 && id.starts_with(char::is_alphanumeric) && id.chars().all(in_a_name) {
            match self.backend.get(id).await {
                Ok(session) if cx.sees(&session) => {
                    cx.enter_session(&session.namespace, &session.policy, id)?;
                    return Ok(session);
                }
                Err(failure) if failure.code != Code::SessionNotFound => return Err(failure),
                _ => {}
            }
        }
        let message = match Box::pin(self.ended(cx, id)).await {
            Some(SessionRecord { namespace, policy, ending: Some(ending), .. }) => {
                cx.enter_session(&namespace, &policy, id)?;
                format!("session {id:.64} has ended: {}. Open a new one.", ending.reason)
            }
            _ => {
                let shown = format!("{id:.64}");
                cx.audit().detail("session", &shown);
                format!("there is no session {shown:?}. It may have ended. Open a new one.")
            }
        };
        Err(Failure::new(Code::SessionNotFound, message))
    }

    /// The call's session if it is live, or else the last of its id that ended.
    pub(crate) async fn live_or_ended(
        &self,
        cx: &Context,
    ) -> Result<(SessionRecord, Option<Session>), Failure> {
        match (self.of(cx).await, &cx.call.session_id) {
            (Ok(session), _) => Ok((record_of(&session), Some(session))),
            (Err(failure), Some(id)) if failure.code == Code::SessionNotFound => {
                Ok((self.ended(cx, id).await.ok_or(failure)?, None))
            }
            (Err(failure), _) => Err(failure),
        }
    }

    pub(crate) async fn ended(&self, cx: &Context, id: &str) -> Option<SessionRecord> {
        self.store.ended_sessions(Some(id), &cx.visibility()).await.ok()?.into_iter().next()
    }

    /// A connection's session is in the namespace of the caller's default policy, unless the
    /// caller's policies have changed since it was opened.
    pub(crate) async fn id_of(&self, cx: &Context, name: &str) -> String {
        let policies = self.policies.usable_by(cx.caller());
        let mut ids = Vec::new();
        for policy in choose_policy(&policies, None).iter().chain(&policies) {
            let id = self.backend.session_id(&policy.namespace, name);
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        if ids.len() > 1 {
            for id in &ids {
                if self.backend.get(id).await.is_ok() {
                    return id.clone();
                }
            }
        }
        ids.into_iter().next().unwrap_or_else(|| name.to_owned())
    }
}
