//! Named upstream proxies, chained behind this one. Only the gateway stores them.
//!
//! ```text
//! Proxy -> Personas -> PersonaSource: the store, or a sealed request to the gateway
//! ```

mod handshake;
mod remote;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cloche_policy::Target;
use cloche_protocol::egress::{PersonaSource, Upstream};
use tokio::time::{sleep, timeout};

pub(crate) use self::handshake::tunnel;
pub(crate) use self::remote::routes;
use crate::verdict::Denial;

const LOOKUP_DEADLINE: Duration = Duration::from_secs(10);
/// How long a tunnel outlives its persona.
const RECHECK: Duration = Duration::from_secs(2);

pub(crate) fn server_of(upstream: &Upstream) -> Result<Target, Denial> {
    upstream.address.parse().map_err(|cause| Denial::Unreachable(format!("{cause}.")))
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
