//! Which session a call means.

mod connection;
mod planning;

use std::sync::Arc;

use cloche_policy::Policy;
use cloche_policy::identity::Visibility;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Session, choose_policy};
use cloche_store::SessionRecord;
pub use connection::Connection;
pub(crate) use planning::{CreateSession, Place};
use uuid::Uuid;

use crate::audit::Entry;
use crate::{Call, Tools};

pub(crate) fn record_of(session: &Session) -> SessionRecord {
    let Session { id, created_at, namespace, policy, name, owner, expires_at, .. } =
        session.clone();
    SessionRecord {
        id,
        created_at,
        namespace,
        policy,
        name,
        created_by: owner,
        expires_at,
        ending: None,
    }
}

pub(crate) fn random_hex() -> String {
    hex::encode(&Uuid::new_v4().as_bytes()[..6])
}

fn needs_session_id() -> Failure {
    Failure::invalid(
        "session_id is missing, and this connection has no session of its own. Pass the one that \
         browser_navigate or browser_create_session gave.",
    )
}

pub(crate) fn sees(visible: &Visibility, session: &Session) -> bool {
    visible.sees(&session.namespace, &session.policy, session.owner.as_deref())
}

fn own_session_name(call: &Call) -> Option<String> {
    call.connection.as_ref().map(|connection| connection.session_name(&call.caller.name))
}

impl Tools {
    /// Closes a connection's own session, if it has one.
    pub async fn hang_up(&self, call: &Call) -> Result<(), Failure> {
        let mut entry = self.begin("connection.close", call)?;
        let closed = match self.existing_session(call, &mut entry).await {
            Ok(session) => self.close(&session, &call.caller).await,
            Err(failure) => Err(failure),
        };
        entry.finish(match closed {
            Err(failure) if failure.code != Code::SessionNotFound => Err(failure),
            _ => Ok(()),
        })
    }

    /// No caller gets at a session but through here.
    pub(crate) async fn session(
        &self,
        id: &str,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Session, Failure> {
        let in_a_name = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.');
        if id.len() <= 253 && id.starts_with(char::is_alphanumeric) && id.chars().all(in_a_name) {
            match self.backend.get(id).await {
                Ok(session) if sees(&self.visibility(call), &session) => {
                    entry.place(&session.namespace, &session.policy, id);
                    self.policy_of(&session).iter().for_each(|policy| entry.redact_as(policy));
                    return Ok(session);
                }
                Err(failure) if failure.code != Code::SessionNotFound => return Err(failure),
                _ => {}
            }
        }
        let shown: String = id.chars().take(64).collect();
        let message = match Box::pin(self.ended(id, call)).await {
            Some(SessionRecord { namespace, policy, ending: Some(ending), .. }) => {
                entry.place(&namespace, &policy, id);
                format!("session {shown} has ended: {}. Open a new one.", ending.reason)
            }
            _ => {
                entry.detail("session", &shown);
                format!("there is no session {shown:?}. It may have ended. Open a new one.")
            }
        };
        Err(Failure::new(Code::SessionNotFound, message))
    }

    pub(crate) async fn ended(&self, id: &str, call: &Call) -> Option<SessionRecord> {
        self.store.ended_sessions(Some(id), &self.visibility(call)).await.ok()?.into_iter().next()
    }

    /// The session that a call names, or else its connection's. Opens none.
    pub(crate) async fn existing_session(
        &self,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Session, Failure> {
        let id = match &call.session_id {
            Some(id) => id.clone(),
            None => {
                self.own_session_id(&own_session_name(call).ok_or_else(needs_session_id)?, call)
                    .await
            }
        };
        self.session(&id, call, entry).await
    }

    /// A connection's session is in the namespace of the caller's default policy, unless the
    /// caller's policies have changed since it was opened.
    async fn own_session_id(&self, name: &str, call: &Call) -> String {
        let policies = self.policies_of(&call.caller);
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

    /// Whether this browser is no longer the session's. A backend that cannot say counts as no.
    pub(crate) async fn has_lost_browser(&self, session: &Session) -> bool {
        match self.backend.get(&session.id).await {
            Ok(now) => now.endpoint != session.endpoint,
            Err(failure) => failure.code == Code::SessionNotFound,
        }
    }

    pub(crate) fn policy_named(&self, namespace: &str, name: &str) -> Option<Arc<Policy>> {
        self.backend.policies().into_iter().find(|it| it.name == name && it.namespace == namespace)
    }

    pub(crate) fn policy_of(&self, session: &Session) -> Result<Arc<Policy>, Failure> {
        self.policy_named(&session.namespace, &session.policy).ok_or_else(|| {
            let message = format!("the session's policy {:?} is gone or invalid.", session.policy);
            Failure::new(Code::BlockedByPolicy, message)
        })
    }
}
