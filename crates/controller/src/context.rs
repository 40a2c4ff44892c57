//! What one namespace's reconcilers share, and the requests that several of them make.

use std::collections::HashMap;
use std::fmt::Debug;
use std::net::SocketAddr;

use cloche_api::{StoredPolicy, Tenants};
use cloche_lifecycle::Cause;
use jiff::Timestamp;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::Service;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::api::{Patch, PatchParams};
use kube::runtime::events::{Event, EventType, Recorder};
use kube::runtime::reflector::Store;
use kube::{Api, Client, Resource, ResourceExt};
use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::sync::Notify;

use crate::children::pod::ProxyPorts;
use crate::enforcement::Enforcement;
use crate::index::SessionIndex;
use crate::warm::{Backoff, WarmPool};
use crate::{Keys, Settings};

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error(transparent)]
    Api(#[from] kube::Error),
    #[error("Service {0} needs a cluster IP, and ports named proxy and canary")]
    EgressService(String),
    #[error(transparent)]
    Signing(#[from] cloche_protocol::tokens::TokenError),
    #[error("the status that was written does not read back. Apply this release's CRDs")]
    Unsettled,
    #[error("the API server did not answer within {0:?}")]
    Timeout(std::time::Duration),
}

pub(crate) struct Context {
    pub client: Client,
    pub namespace: String,
    pub settings: Settings,
    pub tenants: Tenants,
    pub keys: Keys,
    pub network_policies: Store<NetworkPolicy>,
    /// Set while the installed CRDs lack something.
    pub outdated_crds: tokio::sync::watch::Receiver<Option<Cause>>,
    pub index: Mutex<SessionIndex>,
    pub warm: WarmPool,
    pub enforcement: Mutex<Enforcement>,
    /// Asks for another look at every policy.
    pub policies_changed: Notify,
    /// By the object's UID.
    pub retries: Mutex<HashMap<String, RetryState>>,
}

/// What has been going wrong with one object. Losing it only delays a retry or a verdict.
#[derive(Default)]
pub(crate) struct RetryState {
    pub errors_in_a_row: u32,
    pub unreachable_since: Option<Timestamp>,
    /// Whether a warm pod was deleted so that this session would fit the quota.
    pub made_room: bool,
    pub backoff: Option<Backoff>,
}

impl Context {
    pub fn api<K>(&self) -> Api<K>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    {
        Api::namespaced(self.client.clone(), &self.namespace)
    }

    /// Read live, and held to its caps. `None` when it is gone or going.
    pub async fn policy(&self, name: &str) -> Result<Option<StoredPolicy>, Error> {
        Ok(self.api().get_opt(name).await?.and_then(|policy| self.capped(policy)))
    }

    pub fn capped(&self, mut policy: StoredPolicy) -> Option<StoredPolicy> {
        self.tenants.cap(&mut policy);
        policy.metadata.deletion_timestamp.is_none().then_some(policy)
    }

    pub fn release_probe(&self, policy: &StoredPolicy) {
        if self.enforcement.lock().release(&policy.uid().unwrap_or_default()) {
            self.policies_changed.notify_one();
        }
    }

    pub async fn proxy_ports(&self) -> Result<ProxyPorts, Error> {
        let Settings { system_namespace, egress_service, .. } = &self.settings;
        let services = Api::<Service>::namespaced(self.client.clone(), system_namespace);
        proxy_ports(services.get(egress_service).await?)
            .ok_or_else(|| Error::EgressService(egress_service.clone()))
    }

    /// Fails with a conflict if the object has changed since it was read.
    pub async fn write_status<K>(&self, object: &K, status: &impl Serialize) -> Result<K, Error>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
        K: DeserializeOwned + Clone + Debug,
    {
        let lock = json!({ "resourceVersion": object.resource_version() });
        let patch = Patch::Merge(json!({ "metadata": lock, "status": status }));
        Ok(self.api().patch_status(&object.name_any(), &PatchParams::default(), &patch).await?)
    }

    /// Logs, and publishes an Event. A lost Event is no reason to repeat the work.
    pub async fn publish_event<K>(&self, object: &K, severity: EventType, cause: &Cause)
    where
        K: Resource<DynamicType = ()>,
    {
        let (kind, name) = (K::kind(&()), object.name_any());
        tracing::info!(%kind, namespace = self.namespace, name, reason = %cause.reason, "{}", cause.message);
        let event = Event {
            type_: severity,
            reason: cause.reason.to_string(),
            note: Some(cause.message.clone()),
            action: "Reconcile".into(),
            secondary: None,
        };
        // One that is kept would hold each Event for minutes, and scan them all for the next.
        let recorder = Recorder::new(self.client.clone(), "cloche-controller".into());
        if let Err(error) = recorder.publish(&event, &object.object_ref(&())).await {
            tracing::warn!(%kind, name, %error, "an Event was not published");
        }
    }
}

fn proxy_ports(service: Service) -> Option<ProxyPorts> {
    let spec = service.spec?;
    let ip = spec.cluster_ip?.parse().ok()?;
    let port = |name| {
        let port = spec.ports.iter().flatten().find(|port| port.name.as_deref() == Some(name))?;
        Some(SocketAddr::new(ip, port.port.try_into().ok()?))
    };
    Some(ProxyPorts { proxy: port("proxy")?, canary: port("canary")? })
}

/// The API server's words, when it has refused an object for good: by admission, quota or schema.
pub(crate) fn refusal(error: &kube::Error) -> Option<&str> {
    match error {
        kube::Error::Api(status) if matches!(status.code, 400 | 403 | 422) => Some(&status.message),
        _ => None,
    }
}
