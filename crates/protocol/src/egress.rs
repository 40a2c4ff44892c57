//! What passes between the egress proxy and the gateway: verdicts one way, and personas, opened
//! hosts, tickets and client certificates the other.

use std::fmt;

use async_trait::async_trait;
use cloche_policy::{AllowRule, Target};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;
use url::Url;

use crate::tickets::{Spending, Ticket, TicketScope};

/// What SOCKS5 can carry.
const MAX_CREDENTIAL_BYTES: usize = 255;

/// What became of one connection. One that showed no valid token has no session.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Verdict {
    pub time: Timestamp,
    pub namespace: Option<String>,
    pub policy: Option<String>,
    pub session: Option<String>,
    /// `HOST:PORT`.
    pub target: Option<String>,
    pub verdict: String,
    pub reason: String,
    /// The entry of `egress.privateRanges` that the connection needed.
    pub private_range: Option<String>,
    /// Set where it stands for repeats of one that was listed: how many there were.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub count: Option<u64>,
}

/// A batch for the audit. It comes again unless `stored` is fired.
#[derive(Debug)]
pub struct Reported {
    pub verdicts: Vec<Verdict>,
    /// How many verdicts were dropped since the last batch.
    pub lost: u64,
    pub stored: oneshot::Sender<()>,
}

/// What only the gateway stores. An error's text reaches the agent.
#[async_trait]
pub trait LookupSource: Send + Sync {
    async fn persona(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String>;

    /// The hosts that people have opened for this session, or for all of its policy.
    async fn opened_hosts(
        &self,
        namespace: &str,
        policy: &str,
        session: &str,
    ) -> Result<Vec<AllowRule>, String>;

    /// Those of the session's present browser.
    async fn tickets(&self, session: &str) -> Result<Vec<Ticket>, String>;

    /// True for one caller only, on any replica.
    async fn spend(&self, spending: &Spending) -> Result<bool, String>;

    /// For a request that the site is known not to have taken.
    async fn give_back(&self, spending: &Spending) -> Result<(), String>;

    /// Adds a ticket that follows from the use of another.
    async fn add_ticket(&self, session: &str, scope: &TicketScope) -> Result<(), String>;

    /// The Secret that a rule of the policy names.
    async fn client_certificate(
        &self,
        namespace: &str,
        policy: &str,
        secret: &str,
    ) -> Result<ClientCertificate, String>;
}

/// Both are PEM.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClientCertificate {
    pub chain: Vec<u8>,
    pub key: Vec<u8>,
}

impl ClientCertificate {
    /// Where a Secret of type `kubernetes.io/tls` keeps the two.
    pub const KEYS: [&str; 2] = ["tls.crt", "tls.key"];
}

/// A proxy to connect through, and how to sign in to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Upstream {
    pub protocol: ProxyProtocol,
    /// `HOST:PORT`.
    pub address: String,
    pub credentials: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum ProxyProtocol {
    Http,
    Socks5,
}

impl Upstream {
    /// An error quotes nothing, since a password may have been put in the wrong place.
    pub fn new(
        server: &str,
        username: Option<&str>,
        password: Option<&str>,
    ) -> Result<Self, String> {
        let wrong = || "the server must be http://HOST:PORT or socks5://HOST:PORT.".to_owned();
        let url = Url::parse(server.trim()).map_err(|_| wrong())?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err("the server holds credentials. Give them as username and password.".into());
        }
        let (protocol, usual_port) = match url.scheme() {
            "http" => (ProxyProtocol::Http, 80),
            "socks5" | "socks5h" => (ProxyProtocol::Socks5, 1080),
            _ => return Err(wrong()),
        };
        let host = url.host_str().ok_or_else(wrong)?;
        let address = format!("{host}:{}", url.port().unwrap_or(usual_port));
        let is_bare = url.path().len() <= 1 && url.query().is_none() && url.fragment().is_none();
        if !is_bare || address.parse::<Target>().is_err() {
            return Err(wrong());
        }
        let (username, password) = (username.unwrap_or_default(), password.unwrap_or_default());
        if username.len().max(password.len()) > MAX_CREDENTIAL_BYTES {
            return Err(format!(
                "a username or password has at most {MAX_CREDENTIAL_BYTES} bytes."
            ));
        }
        if username.is_empty() && !password.is_empty() {
            return Err("there is a password and no username. Give both.".into());
        }
        if protocol == ProxyProtocol::Http && username.contains(':') {
            return Err("an HTTP proxy's username cannot hold a colon.".into());
        }
        let credentials = (!username.is_empty()).then(|| (username.into(), password.into()));
        Ok(Self { protocol, address, credentials })
    }
}

impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} proxy at {}", self.protocol, self.address)
    }
}
