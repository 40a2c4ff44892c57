//! What the reconcilers share, and the writes that both make.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Mutex, MutexGuard, PoisonError};

use jiff::Timestamp;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::api::{Patch, PatchParams};
use kube::runtime::events::{Event, EventType, Recorder};
use kube::runtime::reflector::Store;
use kube::{Api, Client, Resource, ResourceExt};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::cause::Cause;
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
    pub settings: Settings,
    pub keys: Keys,
    pub recorder: Recorder,
    pub network_policies: Store<NetworkPolicy>,
    /// Set while the installed CRDs lack something.
    pub outdated_crds: tokio::sync::watch::Receiver<Option<Cause>>,
    /// Held from counting a policy's sessions until the new one is recorded.
    pub admission: tokio::sync::Mutex<()>,
    pub troubles: Mutex<HashMap<String, Trouble>>,
}

/// What has been going wrong with one object. Losing it only delays a retry or a verdict.
#[derive(Default)]
pub(crate) struct Trouble {
    pub errors_in_a_row: u32,
    pub silent_since: Option<Timestamp>,
}

impl Context {
    pub fn api<K>(&self) -> Api<K>
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    {
        Api::namespaced(self.client.clone(), &self.settings.session_namespace)
    }

    /// By the object's UID.
    pub fn troubles(&self) -> MutexGuard<'_, HashMap<String, Trouble>> {
        self.troubles.lock().unwrap_or_else(PoisonError::into_inner)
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
    pub async fn tell<K>(&self, object: &K, severity: EventType, cause: &Cause)
    where
        K: Resource<DynamicType = ()>,
    {
        let (kind, name) = (K::kind(&()), object.name_any());
        tracing::info!(%kind, name, reason = %cause.reason, "{}", cause.message);
        let event = Event {
            type_: severity,
            reason: cause.reason.to_string(),
            note: Some(cause.message.clone()),
            action: "Reconcile".into(),
            secondary: None,
        };
        if let Err(error) = self.recorder.publish(&event, &object.object_ref(&())).await {
            tracing::warn!(%kind, name, %error, "an Event was not published");
        }
    }
}

/// The API server's words, when it has refused an object for good: by admission, quota or schema.
pub(crate) fn refusal(error: &kube::Error) -> Option<&str> {
    match error {
        kube::Error::Api(status) if matches!(status.code, 400 | 403 | 422) => Some(&status.message),
        _ => None,
    }
}
