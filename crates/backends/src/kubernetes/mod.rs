//! Sessions as `BrowserSession` resources. The controller does the rest, so any replica of the
//! gateway knows every session.

mod cache;
mod calls;
mod opening;
mod quota;
mod secrets;
mod suspension;
mod tenant;
mod view;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use cloche_api::Tenants;
use cloche_egress::{Lookup, LookupSource, Reported};
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::Failure;
use cloche_protocol::egress::ClientCertificate;
use cloche_protocol::tokens::SigningKey;
use cloche_sessions::{
    Backend, EgressLink, NewSession, PolicySource, Session, SessionControl, SessionSettings,
    SessionSource, not_found,
};
use futures::future::select_all;
use jiff::Timestamp;
use kube::{Api, Client};
use parking_lot::Mutex;
use secrecy::SecretString;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::task::TaskTracker;

use self::cache::Cache;
use self::quota::Quota;
use self::tenant::Tenant;
use crate::QueueLimits;

const SHUTDOWN_DEADLINE: Duration = Duration::from_secs(1);

pub struct KubernetesBackend {
    client: Client,
    tenants: Tenants,
    by_namespace: BTreeMap<String, Tenant>,

    verdicts: Mutex<Option<mpsc::Receiver<Reported>>>,
    lookup: Lookup,
    key: SigningKey,
    tasks: TaskTracker,
}

impl KubernetesBackend {
    /// Returns once it has listed a namespace's policies and sessions, and has tried every other's.
    /// It logs each failure, and goes on trying.
    pub async fn connect(
        client: Client,
        tenants: impl Into<Tenants>,
        key: SigningKey,
        open_timeout: Duration,
    ) -> Self {
        let (tenants, tasks) = (tenants.into(), TaskTracker::new());
        let (mut by_namespace, mut fillings) = (BTreeMap::new(), Vec::new());
        for namespace in tenants.namespaces() {
            let tenant = Tenant {
                namespace: namespace.clone(),
                api: Api::namespaced(client.clone(), namespace),
                cache: Cache::start(&client, namespace, &tenants),
                open_timeout,
                quota: Quota::new(QueueLimits::default()),
                tasks: tasks.clone(),
            };
            by_namespace.insert(namespace.clone(), tenant);
        }
        for Tenant { cache, .. } in by_namespace.values() {
            cache.failed.run_until_cancelled(cache.filled()).await;
            fillings.push(Box::pin(cache.filled()));
        }
        select_all(fillings).await;

        let (verdicts, lookup) = Default::default();
        Self { client, tenants, by_namespace, verdicts, lookup, key, tasks }
    }

    /// For a quota on the number of sessions. The controller queues for all else.
    pub fn with_queue(mut self, limits: QueueLimits) -> Self {
        self.by_namespace.values_mut().for_each(|tenant| tenant.quota = Quota::new(limits));
        self
    }

    /// Hands on what `cloche_egress::serve_proxies` receives.
    pub fn with_verdicts(self, verdicts: mpsc::Receiver<Reported>) -> Self {
        Self { verdicts: Mutex::new(Some(verdicts)), ..self }
    }

    /// What `cloche_egress::serve_proxies` answers from.
    pub fn with_lookup(self, lookup: Lookup) -> Self {
        Self { lookup, ..self }
    }

    fn tenant(&self, namespace: &str) -> Result<&Tenant, Failure> {
        self.by_namespace.get(namespace).ok_or_else(|| {
            Failure::invalid(format!("this gateway does not serve the namespace {namespace:?}."))
        })
    }

    /// The tenant, and the session's name there.
    fn locate<'a>(&'a self, id: &'a str) -> Result<(&'a Tenant, &'a str), Failure> {
        let (namespace, name) = self.tenants.locate(id).ok_or_else(|| not_found(id))?;
        Ok((self.tenant(namespace)?, name))
    }

    /// A tenant knows a session by its name, which another tenant may use too.
    fn identified(&self, session: Session) -> Session {
        Session { id: self.session_id(&session.namespace, &session.id), ..session }
    }
}

impl Backend for KubernetesBackend {
    fn placement(&self) -> Placement {
        Placement::Cluster
    }

    fn gateway_key(&self) -> &SigningKey {
        &self.key
    }
}

#[async_trait]
impl PolicySource for KubernetesBackend {
    fn policies(&self) -> Vec<Arc<Policy>> {
        self.by_namespace.values().flat_map(|tenant| tenant.cache.policies()).collect()
    }

    async fn secret(&self, policy: &Policy, rule: &SecretRule) -> Result<SecretString, Failure> {
        self.tenant(&policy.namespace)?;
        secrets::read(&self.client, policy, rule).await
    }

    async fn client_certificate(
        &self,
        policy: &Policy,
        secret: &str,
    ) -> Result<ClientCertificate, Failure> {
        self.tenant(&policy.namespace)?;
        secrets::read_certificate(&self.client, policy, secret).await
    }
}

#[async_trait]
impl SessionSource for KubernetesBackend {
    fn session_id(&self, namespace: &str, name: &str) -> String {
        self.tenants.session_id(namespace, name)
    }

    async fn get(&self, id: &str) -> Result<Session, Failure> {
        let (tenant, name) = self.locate(id)?;
        Ok(self.identified(tenant.get(name).await?))
    }

    async fn get_fresh(&self, id: &str) -> Result<Session, Failure> {
        let (tenant, name) = self.locate(id)?;
        Ok(self.identified(view::describe(&tenant.live(name).await?)))
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        let all = self.by_namespace.values().flat_map(Tenant::list);
        let mut all: Vec<_> = all.map(|session| self.identified(session)).collect();
        all.sort_unstable_by(|one, other| one.id.cmp(&other.id));
        Ok(all)
    }

    fn why_ended(&self, id: &str, policy: &str, created_at: Timestamp) -> Option<&'static str> {
        let is_deleted = self.locate(id).ok()?.0.cache.has_deleted_policy(policy, created_at);
        is_deleted.then_some("its BrowserPolicy was deleted")
    }
}

#[async_trait]
impl SessionControl for KubernetesBackend {
    async fn open_with(
        &self,
        session: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure> {
        let tenant = self.tenant(&session.namespace)?;
        let located = self.tenants.locate(&session.id).filter(|(it, _)| *it == session.namespace);
        let Some(name) = located.map(|(_, name)| name.to_owned()) else {
            let NewSession { id, namespace, .. } = session;
            return Err(Failure::invalid(format!("{id:?} is no id of namespace {namespace:?}.")));
        };
        if let Some(policy) = tenant.cache.policies().iter().find(|it| it.name == session.policy) {
            session.spec(settings.clone()).check(policy, Placement::Cluster, false)?;
        }
        let resource = view::resource(NewSession { id: name, ..session }, settings)?;
        Ok(self.identified(tenant.open(resource).await?))
    }

    async fn suspend(&self, id: &str) -> Result<(), Failure> {
        let (tenant, name) = self.locate(id)?;
        tenant.release_pod(name).await
    }

    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure> {
        let (tenant, name) = self.locate(id)?;
        Ok(self.identified(tenant.ask_for_pod(name, headed).await?))
    }

    async fn show_activity(
        &self,
        id: &str,
        refused: &[String],
        pending: &[String],
    ) -> Result<(), Failure> {
        let (tenant, name) = self.locate(id)?;
        tenant.show_activity(name, refused, pending).await
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        let (tenant, name) = self.locate(id)?;
        tenant.close(name).await
    }

    /// Sessions outlive the gateway. Only those that were given up while opening are removed.
    async fn shut_down(&self) {
        self.tasks.close();
        let _ = timeout(SHUTDOWN_DEADLINE, self.tasks.wait()).await;
    }
}

impl EgressLink for KubernetesBackend {
    fn take_verdicts(&self) -> Option<mpsc::Receiver<Reported>> {
        self.verdicts.lock().take()
    }

    fn answer_lookups_from(&self, source: Arc<dyn LookupSource>) {
        self.lookup.set(source);
    }
}
