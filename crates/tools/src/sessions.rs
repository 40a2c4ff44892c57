//! Which session a call means, and opening one.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::digest::{SHA256, digest};
use cloche_policy::{Policy, Target, web_url};
use cloche_protocol::{Code, Command, Failure, PageState, Viewport};
use cloche_sessions::{NewSession, Phase, Session, choose_policy};
use futures::StreamExt;
use uuid::Uuid;

use crate::arguments::inputs;
use crate::outcome::Outcome;
use crate::{Call, Tools, bounds};

const MAX_NAME_CHARS: usize = 200;
const STATUS_DEADLINE: Duration = Duration::from_secs(5);

inputs! {
    CreateSession {
        ..
        name: String,
        policy: String,
        start_url: String,
        /// Such as 10m
        ttl: String,
        viewport: Viewport,
    }
}

/// An MCP connection. Its browser session is named after it, so no process has to remember it.
#[derive(Clone, PartialEq, Eq)]
pub struct Connection(Uuid);

impl Connection {
    pub fn generate() -> Self {
        Self(Uuid::new_v4())
    }

    /// Refuses what we cannot have made, such as a constant that two clients might share.
    pub fn from_id(id: &str) -> Option<Self> {
        Uuid::try_parse(id).ok().filter(|id| id.get_version_num() == 4).map(Self)
    }

    pub fn id(&self) -> String {
        self.0.to_string()
    }

    /// A hash, so that a list of sessions does not give their connections away.
    fn session_id(&self) -> String {
        format!("mcp-{}", hex(&digest(&SHA256, self.0.as_bytes()).as_ref()[..8]))
    }
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn fresh_id() -> String {
    format!("s-{}", hex(&Uuid::new_v4().as_bytes()[..6]))
}

/// The address that a command starts by opening.
fn first_url(command: &Command) -> Option<&str> {
    match command {
        Command::Navigate(navigate) => Some(&navigate.url),
        Command::Batch(batch) => batch.steps.first().and_then(first_url),
        _ => None,
    }
}

fn needs_session_id() -> Failure {
    Failure::invalid(
        "session_id is missing, and this connection has no session of its own. Pass the one that \
         browser_navigate or browser_create_session gave.",
    )
}

impl Tools {
    /// Closes a connection's own session, if it has one.
    pub async fn hang_up(&self, connection: &Connection) -> Result<(), Failure> {
        match self.backend.close(&connection.session_id()).await {
            Err(failure) if failure.code != Code::SessionNotFound => Err(failure),
            _ => Ok(()),
        }
    }

    pub async fn session_ids(&self) -> Result<Vec<String>, Failure> {
        Ok(self.backend.list().await?.into_iter().map(|session| session.id).collect())
    }

    pub(crate) async fn session(&self, id: &str) -> Result<Session, Failure> {
        let in_a_name = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '.');
        if id.len() > 253 || !id.starts_with(char::is_alphanumeric) || !id.chars().all(in_a_name) {
            let shown: String = id.chars().take(64).collect();
            let message = format!("there is no session {shown:?}. List the sessions, or open one.");
            return Err(Failure::new(Code::SessionNotFound, message));
        }
        self.backend.get(id).await
    }

    /// The session that a call names, or else its connection's. Opens none.
    pub(crate) async fn existing_session(&self, call: &Call) -> Result<Session, Failure> {
        let own = || call.connection.as_ref().map(Connection::session_id);
        self.session(&call.session_id.clone().or_else(own).ok_or_else(needs_session_id)?).await
    }

    /// The session to run `command` in, opened now if that is its first use.
    pub(crate) async fn session_for(
        &self,
        command: &Command,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<Session, Failure> {
        let id = match (&call.session_id, &call.connection) {
            (Some(id), _) => return self.session(id).await,
            (None, None) => first_url(command).map(|_| fresh_id()).ok_or_else(needs_session_id)?,
            (None, Some(connection)) => match self.backend.get(&connection.session_id()).await {
                Ok(session) if session.phase == Phase::Active => return Ok(session),
                Ok(Session { phase: Phase::Failed, reason, .. }) => {
                    self.hang_up(connection).await?;
                    let reason = reason.unwrap_or_default();
                    let notice =
                        format!("The last browser failed, and its pages are lost: {reason}");
                    outcome.reply.notices.push(notice);
                    connection.session_id()
                }
                Err(failure) if failure.code != Code::SessionNotFound => return Err(failure),
                _ => connection.session_id(),
            },
        };
        let policy = choose_policy(&self.backend.policies(), None).map_err(|mut failure| {
            failure.message.push_str(" browser_create_session takes a policy.");
            failure
        })?;
        // No browser is started for a call that is sure to be refused.
        command.check(&policy)?;
        if let Some(url) = first_url(command).filter(|url| web_url(url).is_ok()) {
            self.check_url(url, &policy)?;
        }
        let (namespace, policy) = (policy.namespace.clone(), policy.name.clone());
        let new = NewSession {
            id,
            name: None,
            namespace,
            policy,
            start_url: None,
            ttl: None,
            viewport: None,
        };
        let session = self.backend.open(new).await?;
        outcome.opened = true;
        Ok(session)
    }

    pub(crate) async fn create(&self, asked: CreateSession) -> Result<Session, Failure> {
        let CreateSession { name, policy, start_url, ttl, viewport } = asked;
        let policy = choose_policy(&self.backend.policies(), policy.as_deref())?;
        if name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            return Err(Failure::invalid(format!("name is over {MAX_NAME_CHARS} characters.")));
        }
        let start_url = start_url.map(|url| self.check_url(&url, &policy)).transpose()?;
        let ttl = ttl.map(|ttl| ttl.parse()).transpose();
        let ttl = ttl.map_err(|cause| Failure::invalid(format!("ttl: {cause}.")))?;
        let viewport = viewport.map(Viewport::check).transpose()?;
        let (id, namespace, policy) = (fresh_id(), policy.namespace.clone(), policy.name.clone());
        self.backend
            .open(NewSession { id, name, namespace, policy, start_url, ttl, viewport })
            .await
    }

    /// Gives the address in its normal form.
    fn check_url(&self, url: &str, policy: &Policy) -> Result<String, Failure> {
        let invalid = |cause| Failure::invalid(format!("{cause}."));
        let url = web_url(url).map_err(invalid)?;
        policy.route(&Target::of_url(&url).map_err(invalid)?, self.backend.placement())?;
        Ok(url.into())
    }

    pub(crate) fn policy_of(&self, session: &Session) -> Result<Arc<Policy>, Failure> {
        let policy = self.backend.policies().into_iter().find(|it| it.name == session.policy);
        policy.ok_or_else(|| {
            let message = format!("the session's policy {:?} is gone or invalid.", session.policy);
            Failure::new(Code::BlockedByPolicy, message)
        })
    }

    pub(crate) async fn list(&self) -> Result<Vec<(Session, Option<PageState>)>, Failure> {
        let mut sessions = self.backend.list().await?;
        sessions.sort_by_key(|session| session.created_at);
        let with_page = |session| async move {
            let page = self.page_of(&session).await;
            (session, page)
        };
        Ok(futures::stream::iter(sessions).map(with_page).buffered(64).collect().await)
    }

    /// Does not count as use of the session, nor wait for a call that runs in it.
    pub(crate) async fn page_of(&self, session: &Session) -> Option<PageState> {
        let status = async {
            let link = self.links.get(session.endpoint.as_ref()?, self.backend.gateway_key()).await;
            link.ok()?.status(STATUS_DEADLINE).await.ok()?.page
        };
        let mut page = tokio::time::timeout(STATUS_DEADLINE, status).await.ok()??;
        bounds::page(&mut page);
        Some(page)
    }
}
