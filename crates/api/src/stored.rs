//! The resources as the API server holds them. One whose spec cannot be decoded still reads, so
//! it can be told why, and it does not stop a list or a watch of the others.

use std::borrow::Cow;

use cloche_lifecycle::{SessionSettings, Spec};
use cloche_policy::Policy;
use k8s_openapi::NamespaceResourceScope;
use kube::core::ObjectMeta;
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use crate::{
    BrowserPolicy, BrowserPolicySpec, BrowserPolicyStatus, BrowserSession, BrowserSessionSpec,
    BrowserSessionStatus, RESTORES_ANNOTATION, Reason, SAVED_ANNOTATION, bounds,
};

/// Why a policy allows nothing.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}")]
pub struct Unusable {
    pub reason: Reason,
    pub problem: String,
}

impl From<String> for Unusable {
    fn from(problem: String) -> Self {
        Self { reason: Reason::InvalidSpec, problem }
    }
}

#[derive(Deserialize)]
struct Raw {
    metadata: ObjectMeta,
    spec: Option<Value>,
    #[serde(default)]
    status: Value,
}

fn decode<T: DeserializeOwned>(spec: Option<Value>) -> Result<T, String> {
    serde_path_to_error::deserialize(spec.unwrap_or_else(|| json!({})))
        .map_err(|error| format!("spec.{}: {}", error.path(), error.inner()))
}

/// The installed CRDs may be older than this release, and the name of a Secret goes into a URL.
fn within_bounds(spec: BrowserPolicySpec) -> Result<BrowserPolicySpec, String> {
    bounds::check(&spec).map(|()| spec).map_err(|fault| fault.to_string())
}

macro_rules! stored {
    ($name:ident, $kind:ty, $spec:ty, $fault:ty, $status:ty, $check:expr) => {
        #[derive(Clone, Debug)]
        pub struct $name {
            pub metadata: ObjectMeta,
            /// The error names the field.
            pub spec: Result<$spec, $fault>,
            pub status: $status,
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let Raw { metadata, spec, status } = Raw::deserialize(from)?;
                let status = serde_json::from_value(status).unwrap_or_default();
                Ok(Self {
                    metadata,
                    spec: decode(spec).and_then($check).map_err(<$fault>::from),
                    status,
                })
            }
        }

        impl Resource for $name {
            type DynamicType = ();
            type Scope = NamespaceResourceScope;

            fn kind(_: &()) -> Cow<'_, str> {
                <$kind>::kind(&())
            }

            fn group(_: &()) -> Cow<'_, str> {
                <$kind>::group(&())
            }

            fn version(_: &()) -> Cow<'_, str> {
                <$kind>::version(&())
            }

            fn plural(_: &()) -> Cow<'_, str> {
                <$kind>::plural(&())
            }

            fn meta(&self) -> &ObjectMeta {
                &self.metadata
            }

            fn meta_mut(&mut self) -> &mut ObjectMeta {
                &mut self.metadata
            }
        }
    };
}

stored!(
    StoredPolicy,
    BrowserPolicy,
    BrowserPolicySpec,
    Unusable,
    BrowserPolicyStatus,
    within_bounds
);
stored!(StoredSession, BrowserSession, BrowserSessionSpec, String, BrowserSessionStatus, Ok);

impl StoredPolicy {
    /// `None` when it cannot be decoded, is over a cap or is being deleted. It then allows nothing.
    pub fn policy(&self) -> Option<Policy> {
        let spec = self.spec.as_ref().ok().filter(|_| self.metadata.deletion_timestamp.is_none());
        spec.map(|spec| spec.of(&self.metadata))
    }
}

impl StoredSession {
    pub fn lifecycle_spec(&self) -> Result<Spec, String> {
        let spec = self.spec.clone()?;
        let (device, color_scheme, geolocation) =
            (spec.device, spec.color_scheme, spec.geolocation);
        let emulation = cloche_protocol::emulation::Emulation { device, color_scheme, geolocation };
        Ok(Spec {
            start_url: spec.start_url,
            ttl: spec.ttl,
            viewport: spec.viewport.unwrap_or(emulation.viewport()),
            suspended: spec.suspended,
            settings: SessionSettings {
                user_agent: spec.user_agent,
                locale: spec.locale,
                timezone: spec.timezone,
                emulation,
                trace: spec.trace,
                auth_profile: spec.auth_profile,
                proxy_persona: spec.proxy_persona,
                headed: spec.headed,
                restores: self.annotations().contains_key(RESTORES_ANNOTATION),
            },
        })
    }

    /// Whether the gateway has saved what is in its present pod.
    pub fn is_saved(&self) -> bool {
        let saved = self.annotations().get(SAVED_ANNOTATION);
        saved.is_some() && saved == self.status.pod_uid.as_ref()
    }

    /// The UID of the policy that admitted it, unless it is suspended, failed or deleted.
    pub fn running_under(&self) -> Option<&str> {
        let over = self.status.has_failed()
            || self.status.is_suspended()
            || self.metadata.deletion_timestamp.is_some();
        self.status.policy_uid.as_deref().filter(|_| !over)
    }
}
