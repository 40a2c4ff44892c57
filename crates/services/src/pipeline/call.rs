//! What is known about a call besides its operation's own input.

use std::sync::Arc;

use cloche_policy::Kind;
use cloche_policy::identity::Identity;
use cloche_store::AskingJob;
use tokio_util::sync::CancellationToken;

use crate::approvals::Answered;
use crate::sessions::Connection;

#[derive(Clone, Default)]
pub struct Call {
    pub caller: Identity,
    pub channel: Channel,
    pub session_id: Option<String>,
    pub connection: Option<Connection>,
    /// The id in its path, whatever that names.
    pub subject: Option<String>,
    pub idempotency_key: Option<String>,
    /// The model's own label for the action.
    pub risk: Option<Kind>,
    /// It repeats an action that was held, to send the write of this approval.
    pub approval_id: Option<String>,
    /// What the user said to the question that this same call raised before.
    pub answered: Option<Answered>,
    /// Where the caller reaches this gateway over HTTP. Without it, files are MCP resources.
    pub base_url: Option<String>,
    /// Where people reach it, as configured. The caller has no say in this one.
    pub public_url: Option<String>,
    pub remote_access: RemoteAccess,
    /// It is a job's, and sees what the operator who started that sees.
    pub for_operator: bool,
    pub job: Option<Arc<AskingJob>>,
    /// Once cancelled, the command does not start, a wait ends, and a write that it holds is dropped.
    pub cancel: Option<Arc<CancellationToken>>,
}

/// Whether advice names tools or routes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Channel {
    #[default]
    Mcp,
    Rest,
}

crate::outputs! {
    /// How the gateway is reached from outside.
    #[derive(Default)]
    RemoteAccess {
        /// With a tunnel, whether it is up. Without, whether there is a public address.
        active: bool,
        api_url: Option<String>,
        /// The tunnel's state, if there is one.
        tunnel: Option<&'static str>,
    }
}

impl Call {
    /// A page of the dashboard. The link carries no credential.
    pub fn link(&self, path: &str) -> String {
        let base = self.base_url.as_deref().or(self.public_url.as_deref());
        format!("{}/ui/{path}", base.unwrap_or_default())
    }

    /// Where a person watches a session, or takes it over.
    pub fn session_link(&self, id: &str) -> String {
        self.link(&format!("sessions/{id}"))
    }

    pub fn approval_link(&self, id: &str) -> String {
        self.link(&format!("approvals/{id}"))
    }
}
