//! Local browsers that pass for a cluster's, so that they belong to no one gateway.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cloche_backends::LocalBackend;
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::egress::{ClientCertificate, LookupSource, Reported};
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{
    Backend, EgressLink, NewSession, PolicySource, Session, SessionControl, SessionSettings,
    SessionSource,
};
use secrecy::SecretString;
use tokio::sync::mpsc::Receiver;
use tokio::sync::{Mutex, Notify};

pub struct AsCluster {
    local: Arc<LocalBackend>,
    /// Listed beside the real ones.
    pub others: Vec<Session>,
    /// A call asks for its secret just before it goes to the browser.
    pub before_secret: Barrier,
    /// A suspension frees the browser once it has saved it.
    pub before_suspend: Barrier,
    pub fails_to_suspend: AtomicBool,
}

/// Holds whoever comes by while a test has it shut.
#[derive(Default)]
pub struct Barrier {
    pub shut: Mutex<()>,
    pub reached: Notify,
}

impl Barrier {
    async fn pass(&self) {
        self.reached.notify_one();
        drop(self.shut.lock().await);
    }
}

impl AsCluster {
    pub fn new(local: Arc<LocalBackend>) -> Self {
        let (others, before_secret, before_suspend, fails_to_suspend) = Default::default();
        Self { local, others, before_secret, before_suspend, fails_to_suspend }
    }
}

impl Backend for AsCluster {
    fn placement(&self) -> Placement {
        Placement::Cluster
    }

    fn gateway_key(&self) -> &SigningKey {
        self.local.gateway_key()
    }
}

#[async_trait::async_trait]
impl PolicySource for AsCluster {
    fn policies(&self) -> Vec<Arc<Policy>> {
        self.local.policies()
    }

    async fn secret(&self, _: &Policy, _: &SecretRule) -> Result<SecretString, Failure> {
        self.before_secret.pass().await;
        Ok("the-one-secret".into())
    }

    async fn client_certificate(
        &self,
        policy: &Policy,
        secret: &str,
    ) -> Result<ClientCertificate, Failure> {
        self.local.client_certificate(policy, secret).await
    }
}

#[async_trait::async_trait]
impl SessionSource for AsCluster {
    async fn get(&self, id: &str) -> Result<Session, Failure> {
        self.local.get(id).await
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        Ok([self.local.list().await?, self.others.clone()].concat())
    }

    fn why_ended(&self, _: &str, _: &str, _: jiff::Timestamp) -> Option<&'static str> {
        None
    }
}

#[async_trait::async_trait]
impl SessionControl for AsCluster {
    async fn open_with(&self, new: NewSession, with: SessionSettings) -> Result<Session, Failure> {
        self.local.open_with(new, with).await
    }

    async fn suspend(&self, id: &str) -> Result<(), Failure> {
        self.before_suspend.pass().await;
        if self.fails_to_suspend.load(Ordering::SeqCst) {
            return Err(Failure::new(Code::Unavailable, "the API server is down."));
        }
        self.local.suspend(id).await
    }

    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure> {
        self.local.resume(id, headed).await
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        self.local.close(id).await
    }

    async fn shut_down(&self) {
        self.local.shut_down().await;
    }
}

impl EgressLink for AsCluster {
    fn take_verdicts(&self) -> Option<Receiver<Reported>> {
        self.local.take_verdicts()
    }

    fn answer_lookups_from(&self, source: Arc<dyn LookupSource>) {
        self.local.answer_lookups_from(source);
    }
}
