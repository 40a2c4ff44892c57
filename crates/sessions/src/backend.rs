//! What the gateway needs from whatever runs the browsers.

use std::sync::Arc;

use async_trait::async_trait;
use cloche_lifecycle::Spec;
pub use cloche_lifecycle::{Phase, SessionSettings};
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy, Span};
use cloche_protocol::egress::{ClientCertificate, LookupSource, Reported};
use cloche_protocol::link::Endpoint;
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure, Viewport};
use jiff::Timestamp;
use secrecy::SecretString;
use serde::Serialize;
use tokio::sync::mpsc;

pub trait Backend: PolicySource + SessionSource + SessionControl + EgressLink {
    fn placement(&self) -> Placement;

    /// Signs the tokens that let the gateway drive this backend's browsers.
    fn gateway_key(&self) -> &SigningKey;
}

#[async_trait]
pub trait PolicySource: Send + Sync {
    /// The policies as they are now. Cheap enough for every call.
    fn policies(&self) -> Vec<Arc<Policy>>;

    /// The value behind one of the policy's secrets, as it is now.
    async fn secret(&self, policy: &Policy, rule: &SecretRule) -> Result<SecretString, Failure>;

    /// From the Secret of that name, in the policy's namespace.
    async fn client_certificate(
        &self,
        policy: &Policy,
        secret: &str,
    ) -> Result<ClientCertificate, Failure>;
}

/// Reads sessions.
#[async_trait]
pub trait SessionSource: Send + Sync {
    /// The id of a session that is called `name` in its namespace. No two sessions share an id.
    fn session_id(&self, _namespace: &str, name: &str) -> String {
        name.to_owned()
    }

    /// Cheap enough for every call. Fails with `session_not_found`.
    async fn get(&self, id: &str) -> Result<Session, Failure>;

    /// As [`Self::get`], and never from a copy that may lag.
    async fn get_fresh(&self, id: &str) -> Result<Session, Failure> {
        self.get(id).await
    }

    /// In a cluster it may lack, for a moment, a session that another replica has just opened.
    async fn list(&self) -> Result<Vec<Session>, Failure>;

    /// Why a session that is gone has ended, if that is known here.
    fn why_ended(&self, id: &str, policy: &str, created_at: Timestamp) -> Option<&'static str>;
}

/// Changes sessions.
#[async_trait]
pub trait SessionControl: Send + Sync {
    /// Opens a session and waits until it is active. A session that does not get there is removed,
    /// also when the caller stops waiting. If `id` exists already, waits for that session instead,
    /// so that two replicas racing for one connection's session both get it.
    async fn open_with(
        &self,
        session: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure>;

    /// Opens a session with the default settings.
    async fn open(&self, session: NewSession) -> Result<Session, Failure> {
        self.open_with(session, SessionSettings::default()).await
    }

    /// Frees the browser, whose state the caller has saved. A session whose `spec.headed` was
    /// edited then starts again by itself.
    async fn suspend(&self, id: &str) -> Result<(), Failure>;

    /// Gives a suspended session a new browser, which awaits a restore, and waits until the session
    /// is active. It needs room under `maxSessions`. After a failure it is still suspended.
    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure>;

    /// Shows hosts that were newly refused, and all the approvals that wait, where `kubectl` looks.
    /// It writes only what has changed.
    async fn show_activity(
        &self,
        _id: &str,
        _refused: &[String],
        _pending: &[String],
    ) -> Result<(), Failure> {
        Ok(())
    }

    /// Ends a session. Fails with `session_not_found`.
    async fn close(&self, id: &str) -> Result<(), Failure>;

    /// Ends whatever cannot outlive this process.
    async fn shut_down(&self);
}

/// What the gateway and the egress proxy tell each other.
pub trait EgressLink: Send + Sync {
    /// The egress proxy's verdicts, for the first caller only.
    fn take_verdicts(&self) -> Option<mpsc::Receiver<Reported>>;

    /// Where the egress proxy finds personas, opened hosts and tickets. Only the first source counts.
    fn answer_lookups_from(&self, source: Arc<dyn LookupSource>);
}

#[derive(Clone, Debug)]
pub struct NewSession {
    /// What [`SessionSource::session_id`] gives for a DNS label, so that it can name a resource.
    pub id: String,
    /// Free text of at most 200 characters, for people.
    pub name: Option<String>,
    /// The identity that it belongs to. With none, it is shared.
    pub owner: Option<String>,
    pub namespace: String,
    pub policy: String,
    pub start_url: Option<String>,
    pub ttl: Option<Span>,
    pub viewport: Option<Viewport>,
}

impl NewSession {
    pub fn spec(&self, settings: SessionSettings) -> Spec {
        let (start_url, viewport) =
            (self.start_url.clone(), self.viewport.unwrap_or(settings.emulation.viewport()));
        Spec { start_url, ttl: self.ttl, viewport, settings, suspended: false }
    }
}

#[derive(Clone, Debug)]
pub struct Session {
    pub id: String,
    pub name: Option<String>,
    pub owner: Option<String>,
    pub namespace: String,
    pub policy: String,
    pub phase: Phase,
    /// Why it is not active.
    pub reason: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Option<Timestamp>,
    pub sandbox: Option<Sandbox>,
    /// Whether a NetworkPolicy is proven to hold the browser.
    pub network_isolated: bool,
    /// Set while it is active, and always with a fingerprint.
    pub endpoint: Option<Endpoint>,
    pub settings: SessionSettings,
    pub viewport: Viewport,
    /// Whether the gateway must load saved state into its browser before any call. It may stay true
    /// for a moment after that, and is never false too soon.
    pub awaits_restore: bool,
    /// Whether it waits for the gateway to save it and call [`SessionControl::suspend`]. Unless it
    /// is evicted, this is false while a person has control or is asked for.
    pub wants_suspend: bool,
    /// Whether its browser goes shortly in any case, so that nothing may put that save off.
    pub is_evicted: bool,
}

/// What contains a renderer that has been taken over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, schemars::JsonSchema)]
pub enum Sandbox {
    Chromium,
    Pod,
    /// Local mode, run as root.
    None,
}

pub fn not_found(id: &str) -> Failure {
    let id = cloche_protocol::clip(id, 100);
    let message = format!("there is no session {id:?}. It may have ended. Open a new one.");
    Failure::new(Code::SessionNotFound, message)
}

pub fn nothing_to_suspend() -> Failure {
    let message = "the session has no running browser to suspend. Look at its status.";
    Failure::new(Code::Unavailable, message)
}

/// The policy called `NAME` or `NAMESPACE/NAME`. With no name: `default`, or the only one there is.
pub fn choose_policy(policies: &[Arc<Policy>], name: Option<&str>) -> Result<Arc<Policy>, Failure> {
    let wanted = name.unwrap_or("default");
    let in_full = |policy: &Policy| format!("{}/{}", policy.namespace, policy.name);
    let named: Vec<_> =
        policies.iter().filter(|it| it.name == wanted || in_full(it) == wanted).collect();
    let shown = |policy: &Arc<Policy>| {
        let alone = policies.iter().filter(|other| other.name == policy.name).count() == 1;
        if alone { policy.name.clone() } else { in_full(policy) }
    };
    let known = || policies.iter().map(shown).collect::<Vec<_>>();
    let problem = match (named.as_slice(), name, policies) {
        (&[policy], ..) | ([], None, [policy]) => return Ok(policy.clone()),
        (_, _, []) => "there is no BrowserPolicy yet. Ask the operator to apply one.".to_owned(),
        ([], Some(name), _) => format!("there is no policy {name:?}. Use one of {:?}.", known()),
        ([], None, _) => {
            format!("no policy is named \"default\". Set policy to one of {:?}.", known())
        }
        _ => format!("several namespaces have a policy {wanted:?}. Use one of {:?}.", known()),
    };
    Err(Failure::new(Code::InvalidArgument, problem))
}
