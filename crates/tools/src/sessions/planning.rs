//! Checking what is asked of a new session, and opening it.

use std::sync::Arc;

use cloche_policy::secrets::placeholders;
use cloche_policy::{Policy, Target, web_url};
use cloche_protocol::{Code, Command, Failure, Viewport};
use cloche_sessions::{NewSession, Phase, Session, SessionSettings, choose_policy};

use super::{needs_session_id, own_session_name, random_hex, sees};
use crate::arguments::inputs;
use crate::audit::Entry;
use crate::outcome::Outcome;
use crate::{Call, Tools};

const MAX_NAME_CHARS: usize = 200;

inputs! {
    #[derive(Default)]
    CreateSession {
        ..
        name: String,
        policy: String,
        namespace: String,
        start_url: String,
        /// Such as 10m
        ttl: String,
        viewport: Viewport,
        auth_profile: String,
        /// Playwright's storage state, or the saved_to of a saved one
        storage_state: String,
        proxy_persona: String,
        totp_secret: String,
        /// The default is the host of start_url
        totp_hosts: Vec<String>,
        /// Lets its codes go to plain http pages
        totp_allow_http: bool,
        user_agent: String,
        locale: String,
        timezone: String,
        trace: bool,
        headed: bool,
    }
}

/// Where a command is to run.
pub(crate) enum Place {
    Existing(Box<Session>),
    New(NewSession),
}

fn fresh_name() -> String {
    format!("s-{}", random_hex())
}

/// The address that a command starts by opening.
fn first_url(command: &Command) -> Option<&str> {
    match command {
        Command::Navigate(navigate) => Some(&navigate.url),
        Command::Batch(batch) => batch.steps.first().and_then(first_url),
        _ => None,
    }
}

impl Tools {
    /// One that another call is resuming must not pass for a new one.
    async fn settled_session(
        &self,
        name: &str,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<Session, Failure> {
        let id = self.own_session_id(name, call).await;
        let _settled = self.beds.share(&id).await?;
        self.session(&id, call, entry).await
    }

    pub(crate) async fn place_for(
        &self,
        command: &Command,
        call: &Call,
        entry: &mut Entry,
        outcome: &mut Outcome,
    ) -> Result<Place, Failure> {
        let name = match (&call.session_id, own_session_name(call)) {
            (Some(id), _) => {
                return Ok(Place::Existing(self.session(id, call, entry).await?.into()));
            }
            (None, None) => {
                first_url(command).map(|_| fresh_name()).ok_or_else(needs_session_id)?
            }
            (None, Some(name)) => match self.settled_session(&name, call, entry).await {
                Ok(session) if matches!(session.phase, Phase::Active | Phase::Suspended) => {
                    return Ok(Place::Existing(session.into()));
                }
                Ok(session) if session.phase == Phase::Failed => {
                    Box::pin(self.close(&session, &call.caller)).await?;
                    let reason = session.reason.unwrap_or_default();
                    let notice =
                        format!("The last browser failed, and its pages are lost: {reason}");
                    outcome.reply.notices.push(notice);
                    name
                }
                Err(failure) if failure.code != Code::SessionNotFound => return Err(failure),
                _ => name,
            },
        };
        let policy =
            choose_policy(&self.policies_of(&call.caller), None).map_err(|mut failure| {
                failure.message.push_str(" browser_create_session takes a policy.");
                failure
            })?;
        let new = self.new_session(&name, &policy, call, entry);
        // No browser is started for a call that is sure to be refused.
        command.check(&policy)?;
        if let Some(url) = first_url(command).filter(|url| web_url(url).is_ok()) {
            self.check_url(url, &policy)?;
        }
        Ok(Place::New(new))
    }

    /// Checks what a caller asks of a new session. It chooses among its own policies only.
    pub(crate) fn plan(
        &self,
        asked: &CreateSession,
        call: &Call,
        entry: &mut Entry,
    ) -> Result<(NewSession, Arc<Policy>), Failure> {
        let CreateSession { name, policy, namespace, start_url, ttl, viewport, .. } = asked;
        let mut own = self.policies_of(&call.caller);
        if let Some(namespace) = namespace {
            own.retain(|policy| policy.namespace == *namespace);
            if own.is_empty() {
                let message = format!("there is no policy in namespace \"{namespace:.64}\".");
                return Err(Failure::invalid(message));
            }
        }
        let policy = choose_policy(&own, policy.as_deref())?;
        let new = self.new_session(&fresh_name(), &policy, call, entry);
        if name.as_ref().is_some_and(|name| name.chars().count() > MAX_NAME_CHARS) {
            return Err(Failure::invalid(format!("name is over {MAX_NAME_CHARS} characters.")));
        }
        if start_url.as_ref().is_some_and(|url| !placeholders(url).is_empty()) {
            let message = "start_url is stored, so it takes no secret. Open the session, and then \
                navigate.";
            return Err(Failure::invalid(message));
        }
        let start_url = start_url.as_ref().map(|url| self.check_url(url, &policy)).transpose()?;
        let ttl = ttl.as_ref().map(|ttl| ttl.parse()).transpose();
        let ttl = ttl.map_err(|cause| Failure::invalid(format!("ttl: {cause}.")))?;
        let viewport = viewport.map(Viewport::check).transpose()?;
        if let Some(url) = start_url.clone() {
            entry.command(&cloche_protocol::commands::Navigate { url }.into());
        }
        Ok((NewSession { name: name.clone(), start_url, ttl, viewport, ..new }, policy))
    }

    pub(crate) async fn open(
        &self,
        new: NewSession,
        settings: SessionSettings,
        call: &Call,
        outcome: &mut Outcome,
    ) -> Result<Session, Failure> {
        let session = self.backend.open_with(new, settings).await?;
        // A backend gives the session that has this id already, whosever it is.
        if !sees(&self.visibility(call), &session) {
            let message = "this connection's session is out of your reach now. Connect again.";
            return Err(Failure::new(Code::SessionNotFound, message));
        }
        self.note_opened(&session, &call.caller).await;
        outcome.opened = true;
        outcome.policy = self.policy_of(&session).ok();
        Ok(outcome.session.insert(session).clone())
    }

    /// Gives the address in its normal form.
    fn check_url(&self, url: &str, policy: &Policy) -> Result<String, Failure> {
        let invalid = |cause| Failure::invalid(format!("{cause}."));
        let url = web_url(url).map_err(invalid)?;
        policy.route(&Target::of_url(&url).map_err(invalid)?, self.backend.placement())?;
        Ok(url.into())
    }

    fn new_session(
        &self,
        name: &str,
        policy: &Policy,
        call: &Call,
        entry: &mut Entry,
    ) -> NewSession {
        let id = self.backend.session_id(&policy.namespace, name);
        entry.place(&policy.namespace, &policy.name, &id);
        entry.redact_as(policy);
        let (namespace, policy) = (policy.namespace.clone(), policy.name.clone());
        let owner = Some(call.caller.name.clone());
        NewSession {
            id,
            name: None,
            owner,
            namespace,
            policy,
            start_url: None,
            ttl: None,
            viewport: None,
        }
    }
}
