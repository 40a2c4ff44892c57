//! Local browsers that pass for a cluster's, so that they belong to no one gateway.

use std::sync::Arc;

use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::Failure;
use cloche_protocol::tokens::SigningKey;
use cloche_sessions::{
    Backend, LocalBackend, NewSession, PersonaSource, Reported, Session, SessionSettings,
};
use secrecy::SecretString;
use tokio::sync::mpsc::Receiver;

pub struct AsCluster(pub Arc<LocalBackend>);

#[async_trait::async_trait]
impl Backend for AsCluster {
    fn placement(&self) -> Placement {
        Placement::Cluster
    }

    fn gateway_key(&self) -> &SigningKey {
        self.0.gateway_key()
    }

    fn policies(&self) -> Vec<Arc<Policy>> {
        self.0.policies()
    }

    async fn secret(&self, policy: &Policy, rule: &SecretRule) -> Result<SecretString, Failure> {
        self.0.secret(policy, rule).await
    }

    fn take_verdicts(&self) -> Option<Receiver<Reported>> {
        self.0.take_verdicts()
    }

    fn use_personas(&self, source: Arc<dyn PersonaSource>) {
        self.0.use_personas(source);
    }

    async fn open_with(&self, new: NewSession, with: SessionSettings) -> Result<Session, Failure> {
        self.0.open_with(new, with).await
    }

    async fn suspend(&self, id: &str) -> Result<(), Failure> {
        self.0.suspend(id).await
    }

    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure> {
        self.0.resume(id, headed).await
    }

    async fn get(&self, id: &str) -> Result<Session, Failure> {
        self.0.get(id).await
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        self.0.list().await
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        self.0.close(id).await
    }

    async fn shut_down(&self) {
        self.0.shut_down().await;
    }
}
