//! What only the gateway stores: personas, opened hosts, tickets and client certificates.
//!
//! ```text
//! Proxy -> Lookup -> LookupSource: the store, or a sealed request to the gateway
//! ```

mod remote;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use cloche_policy::{AllowRule, Policy};
use cloche_protocol::egress::{ClientCertificate, LookupSource, Upstream};
use futures::future::BoxFuture;
use tokio::time::{sleep, timeout};

pub(crate) use self::remote::routes;
use crate::verdict::Denial;

const LOOKUP_DEADLINE: Duration = Duration::from_secs(10);
/// How long a tunnel outlives its persona, or the approval of its host.
pub(crate) const RECHECK: Duration = Duration::from_secs(2);

/// A source that may be given after the proxy has started. Clones share it.
#[derive(Clone, Default)]
pub struct Lookup(Arc<OnceLock<Arc<dyn LookupSource>>>);

impl Lookup {
    /// Only the first source counts.
    pub fn set(&self, source: Arc<dyn LookupSource>) {
        self.0.get_or_init(|| source);
    }

    pub(crate) async fn ask<'a, T>(
        &'a self,
        question: impl FnOnce(&'a dyn LookupSource) -> BoxFuture<'a, Result<T, String>>,
    ) -> Result<T, String> {
        let source = self.0.get().ok_or("this proxy has no gateway to ask.")?;
        let answer = timeout(LOOKUP_DEADLINE, question(&**source)).await;
        answer.map_err(|_| format!("no answer came within {LOOKUP_DEADLINE:?}."))?
    }

    async fn persona(&self, namespace: &str, name: &str) -> Result<Option<Upstream>, String> {
        self.ask(|source| source.persona(namespace, name)).await
    }

    pub(crate) async fn client_certificate(
        &self,
        policy: &Policy,
        secret: &str,
    ) -> Result<ClientCertificate, Denial> {
        let found =
            self.ask(|source| source.client_certificate(&policy.namespace, &policy.name, secret));
        found.await.map_err(|cause| {
            Denial::Unreachable(format!("there is no client certificate to show: {cause}"))
        })
    }

    pub(crate) async fn opened_hosts(
        &self,
        policy: &Policy,
        session: &str,
    ) -> Result<Vec<AllowRule>, Denial> {
        let found =
            self.ask(|source| source.opened_hosts(&policy.namespace, &policy.name, session)).await;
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
