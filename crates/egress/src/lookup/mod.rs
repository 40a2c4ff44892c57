//! What only the gateway stores: personas, and the hosts that people have opened.
//!
//! ```text
//! Proxy -> Lookup -> LookupSource: the store, or a sealed request to the gateway
//! ```

mod remote;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cloche_policy::{AllowRule, Policy};
use cloche_protocol::egress::{LookupSource, Upstream};
use tokio::time::{sleep, timeout};

pub(crate) use self::remote::routes;
use crate::verdict::Denial;

const LOOKUP_DEADLINE: Duration = Duration::from_secs(10);
/// How long a tunnel outlives its persona, or the approval of its host.
pub(crate) const RECHECK: Duration = Duration::from_secs(2);

/// A source that may be given after the proxy has started. Clones share it.
#[derive(Clone, Default)]
pub struct Lookup(Arc<OnceLock<Arc<dyn LookupSource>>>);

async fn in_time<T>(answer: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let answer = timeout(LOOKUP_DEADLINE, answer).await;
    answer.map_err(|_| format!("no answer came within {LOOKUP_DEADLINE:?}."))?
}

impl Lookup {
    /// Only the first source counts.
    pub fn set(&self, source: Arc<dyn LookupSource>) {
        self.0.get_or_init(|| source);
    }

    fn source(&self) -> Result<&dyn LookupSource, String> {
        self.0.get().map(Arc::as_ref).ok_or_else(|| "this proxy has no gateway to ask.".to_owned())
    }

    async fn persona(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String> {
        in_time(self.source()?.persona(namespace, name)).await
    }

    async fn hosts(
        &self,
        namespace: &str,
        policy: &str,
        session: &str,
    ) -> Result<Vec<AllowRule>, String> {
        in_time(self.source()?.opened_hosts(namespace, policy, session)).await
    }

    pub(crate) async fn opened_hosts(
        &self,
        policy: &Policy,
        session: &str,
    ) -> Result<Vec<AllowRule>, Denial> {
        let found = self.hosts(&policy.namespace, &policy.name, session).await;
        found.map_err(|cause| {
            Denial::Unreachable(format!("the approved hosts cannot be looked up: {cause}"))
        })
    }

    pub(crate) async fn upstream(&self, namespace: &str, name: &str) -> Result<Upstream, Denial> {
        let cause = match self.persona(namespace, name).await {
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
            if self.persona(namespace, name).await.is_ok_and(|now| now.as_ref() != Some(known)) {
                return;
            }
        }
    }
}
