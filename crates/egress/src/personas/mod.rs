//! Named upstream proxies, chained behind this one. Only the gateway stores them.
//!
//! ```text
//! Proxy -> Personas -> PersonaSource: the store, or a sealed request to the gateway
//! ```

mod handshake;
mod remote;

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use async_trait::async_trait;
use cloche_policy::Target;
use reqwest::Url;
use serde::{Deserialize, Serialize};
use tokio::time::{sleep, timeout};

pub(crate) use self::handshake::tunnel;
pub(crate) use self::remote::routes;
use crate::verdict::Denial;

const LOOKUP_DEADLINE: Duration = Duration::from_secs(10);
/// How long a tunnel outlives its persona.
const RECHECK: Duration = Duration::from_secs(2);
/// What SOCKS5 can carry.
const MAX_CREDENTIAL_BYTES: usize = 255;

/// Where personas are kept. An error's text reaches the agent.
#[async_trait]
pub trait PersonaSource: Send + Sync {
    async fn find(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String>;
}

/// A proxy to connect through, and how to sign in to it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Upstream {
    protocol: Protocol,
    /// `HOST:PORT`.
    address: String,
    credentials: Option<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Protocol {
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
            "http" => (Protocol::Http, 80),
            "socks5" | "socks5h" => (Protocol::Socks5, 1080),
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
        if protocol == Protocol::Http && username.contains(':') {
            return Err("an HTTP proxy's username cannot hold a colon.".into());
        }
        let credentials = (!username.is_empty()).then(|| (username.into(), password.into()));
        Ok(Self { protocol, address, credentials })
    }

    pub(crate) fn server(&self) -> Result<Target, Denial> {
        self.address.parse().map_err(|cause| Denial::Unreachable(format!("{cause}.")))
    }
}

impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} proxy at {}", self.protocol, self.address)
    }
}

/// A source that may be given after the proxy has started. Clones share it.
#[derive(Clone, Default)]
pub struct Personas(Arc<OnceLock<Arc<dyn PersonaSource>>>);

impl Personas {
    /// Only the first source counts.
    pub fn set(&self, source: Arc<dyn PersonaSource>) {
        self.0.get_or_init(|| source);
    }

    async fn find(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String> {
        let source = self.0.get().ok_or("no gateway supplies personas.")?;
        let found = timeout(LOOKUP_DEADLINE, source.find(namespace, name)).await;
        found.map_err(|_| format!("no answer came within {LOOKUP_DEADLINE:?}."))?
    }

    pub(crate) async fn upstream(&self, namespace: &str, name: &str) -> Result<Upstream, Denial> {
        let cause = match self.find(namespace, name).await {
            Ok(Some(upstream)) => return Ok(upstream),
            Ok(None) => "it does not exist. Ask an operator to add it.".to_owned(),
            Err(cause) => format!("it cannot be looked up: {cause}"),
        };
        Err(Denial::Unreachable(cause))
    }

    /// Returns once the persona is deleted or changed. A gateway that restarts cuts no tunnel.
    pub(crate) async fn replaced(&self, namespace: &str, name: &str, known: &Upstream) {
        loop {
            sleep(RECHECK).await;
            if self.find(namespace, name).await.is_ok_and(|now| now.as_ref() != Some(known)) {
                return;
            }
        }
    }
}
