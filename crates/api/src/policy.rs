//! `BrowserPolicy`: what a family of browsers may reach and do.

use cloche_policy::redaction::Redaction;
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Actions, Approvals, Egress, Limits, NamePattern, Policy};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use kube::core::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::PodSettings;

/// What the policy's browsers may reach and do. An edit reaches live sessions.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "cloche.dev",
    version = "v1alpha1",
    kind = "BrowserPolicy",
    doc = "What a family of browsers may reach and do. Deleting it ends its sessions.",
    namespaced,
    category = "cloche",
    status = "BrowserPolicyStatus",
    derive = "PartialEq",
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = ".status.conditions[?(@.type=='Ready')].status"
    ),
    printcolumn(
        name = "Reason",
        type_ = "string",
        json_path = ".status.conditions[?(@.type=='Ready')].reason"
    ),
    printcolumn(name = "Actions", type_ = "string", json_path = ".spec.actions.mode"),
    printcolumn(name = "Max sessions", type_ = "integer", json_path = ".spec.limits.maxSessions"),
    printcolumn(name = "Warm", type_ = "integer", json_path = ".status.warm.ready"),
    printcolumn(name = "TTL", type_ = "string", json_path = ".spec.limits.ttl"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct BrowserPolicySpec {
    /// Where the browser may connect. Empty: nowhere.
    pub egress: Egress,
    /// What the agent may do in a page.
    pub actions: Actions,
    /// Which writes wait for a person, and for how long.
    pub approvals: Approvals,
    /// Values that the agent may type and never see.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub secrets: Vec<SecretRule>,
    /// The saved logins that its sessions may load and save, such as shop-*. Empty: none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    pub auth_profiles: Vec<NamePattern>,
    /// The upstream proxies that its sessions may use, such as eu-*. Empty: none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    pub proxy_personas: Vec<NamePattern>,
    /// Lets its agents see and use each other's sessions, files, approvals, jobs and logins.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shared: bool,
    /// What is scrubbed from all that leaves the browser.
    pub redaction: Redaction,
    /// How many sessions may run, and for how long.
    pub limits: Limits,
    /// How many started pods wait for new sessions, on top of limits.maxSessions.
    #[schemars(range(max = 1000))]
    pub warm_browsers: u32,
    /// The browser's pod. An edit here reaches new sessions only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod: Option<PodSettings>,
}

/// Written by the controller.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BrowserPolicyStatus {
    /// Ready is true while the policy takes new sessions, and no pod shows that NetworkPolicy is ignored.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The hosts and ranges whose requests the proxy does not read, so that only the guard in the
    /// browser's pod judges them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uninspected_hosts: Option<Vec<String>>,
    /// The pods that wait for new sessions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warm: Option<WarmStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct WarmStatus {
    /// How many have started and have proven their isolation.
    pub ready: u32,
    /// Why there are fewer than warmBrowsers, unless the rest are only starting.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl BrowserPolicySpec {
    pub(crate) fn of(&self, metadata: &ObjectMeta) -> Policy {
        let Self {
            egress,
            actions,
            approvals,
            secrets,
            auth_profiles,
            proxy_personas,
            redaction,
            limits,
            shared,
            warm_browsers: _,
            pod: _,
        } = self.clone();
        let name = metadata.name.clone().unwrap_or_default();
        let namespace = metadata.namespace.clone().unwrap_or_else(|| "default".to_owned());
        Policy {
            name,
            namespace,
            egress,
            actions,
            approvals,
            secrets,
            auth_profiles,
            proxy_personas,
            redaction,
            limits,
            shared,
        }
    }
}

impl BrowserPolicy {
    /// The part that binds a running browser.
    pub fn policy(&self) -> Policy {
        self.spec.of(&self.metadata)
    }
}
