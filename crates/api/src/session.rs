//! `BrowserSession`: one disposable browser.

use std::collections::BTreeMap;

use cloche_lifecycle::{Cause, Reason};
use cloche_policy::Span;
use cloche_protocol::Viewport;
use cloche_protocol::emulation::{ColorScheme, Device, Geolocation};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::SandboxMode;

pub const READY: &str = "Ready";
pub const ISOLATED: &str = "Isolated";
pub const SUSPENDED: &str = "Suspended";

/// The UID of the pod whose logins and tabs the gateway has saved. That pod may then go.
pub const SAVED_ANNOTATION: &str = "cloche.dev/saved-pod";
/// The identity that opened the session through the gateway. Without it, the session is shared.
pub const OWNER_ANNOTATION: &str = "cloche.dev/owner";
/// On a session whose first browser is to wait for a state from the gateway, as a fork's does.
pub const RESTORES_ANNOTATION: &str = "cloche.dev/restores";

/// What the gateway has seen of a session, as the JSON of an [`Activity`].
pub const ACTIVITY_ANNOTATION: &str = "cloche.dev/activity";

/// The browser that is wanted. Only suspended and headed can be changed.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "cloche.dev",
    version = "v1alpha1",
    kind = "BrowserSession",
    doc = "One disposable browser, held to a BrowserPolicy. Deleting it removes the browser.",
    namespaced,
    category = "cloche",
    status = "BrowserSessionStatus",
    printcolumn(name = "Policy", type_ = "string", json_path = ".status.policy"),
    printcolumn(name = "Phase", type_ = "string", json_path = ".status.phase"),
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
    printcolumn(name = "Sandbox", type_ = "string", json_path = ".status.sandbox"),
    printcolumn(name = "Expires", type_ = "string", json_path = ".status.expiresAt"),
    printcolumn(name = "Pod", type_ = "string", json_path = ".status.podName", priority = 1),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp"),
    printcolumn(name = "Owner", type_ = "string", json_path = ".status.owner"),
    printcolumn(name = "Approval", type_ = "string", json_path = ".status.pendingApprovals[0]"),
    printcolumn(name = "Refused", type_ = "string", json_path = ".status.refusedHosts[-1:]")
)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
// On the whole spec, since a rule on an optional field does not fire when it is added or removed.
#[schemars(extend("x-kubernetes-validations" = [{
    "rule": unchanged_rule(),
    "message": "a session's spec cannot be changed, but for suspended and headed. Delete the session and create another",
}]))]
pub struct BrowserSessionSpec {
    /// The BrowserPolicy, in this namespace. Left out: the one named default, or the only one.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), pattern(r"^[a-z0-9]([-.a-z0-9]*[a-z0-9])?$"))]
    pub policy: Option<String>,
    /// The http or https address to open first. The policy must allow it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 32768), extend("x-kubernetes-validations" = [{
        "rule": r"self.matches(r'(?i)^https?://([^\s/?#]*@)?(\[[0-9a-f:.]+\]|[-.\w\pL\pM\pN\p{So}]+)(:[0-9]{1,5})?([/?#].*)?$')",
        "message": "only http and https addresses open. Write one such as https://example.com/",
    }]))]
    pub start_url: Option<String>,
    /// The session ends this long after it was created, or at the policy's ttl if that is sooner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ttl: Option<Span>,
    /// The size of the page, in CSS pixels. The default is 1280 by 720.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,
    /// The user agent that pages and sites see.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 512), pattern(r"^[ -~]*[!-~][ -~]*$"))]
    pub user_agent: Option<String>,
    /// A language tag, such as de-DE.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 35), pattern(r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{2,8})*$"))]
    pub locale: Option<String>,
    /// An IANA time zone, such as Europe/Berlin.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64), pattern(r"^[A-Za-z][-+_/A-Za-z0-9]*$"))]
    pub timezone: Option<String>,
    /// An Android phone or tablet: its size, user agent, touch screen and mobile layout.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub device: Option<Device>,
    /// What pages see as prefers-color-scheme.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub color_scheme: Option<ColorScheme>,
    /// The position that pages get when they ask. With none, they are refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub geolocation: Option<Geolocation>,
    /// The saved login to start with. The policy's authProfiles must list it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 128), pattern(r"^[A-Za-z0-9][-._A-Za-z0-9]*$"))]
    pub auth_profile: Option<String>,
    /// The upstream proxy to connect through. The policy's proxyPersonas must list it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 128), pattern(r"^[A-Za-z0-9][-._A-Za-z0-9]*$"))]
    pub proxy_persona: Option<String>,
    /// Run full Chromium on a virtual display. A change keeps the logins and tabs.
    #[serde(default)]
    pub headed: bool,
    /// Save the logins and tabs, and free the pod. Clearing it, or the next call, resumes.
    #[serde(default)]
    pub suspended: bool,
    /// Record each step, for the timeline and for Playwright's trace viewer.
    #[serde(default)]
    pub trace: bool,
}

fn unchanged_rule() -> String {
    let fixed = [
        "policy",
        "startUrl",
        "ttl",
        "viewport",
        "userAgent",
        "locale",
        "timezone",
        "device",
        "colorScheme",
        "geolocation",
        "authProfile",
        "proxyPersona",
        "trace",
    ];
    // Comparing optionals would be shorter, but the API server's estimate of its cost is unbounded.
    let same = |field| {
        let (new, old) = (format!("self.{field}"), format!("oldSelf.{field}"));
        format!("has({new}) == has({old}) && (!has({new}) || {new} == {old})")
    };
    fixed.map(same).join(" && ")
}

/// Written by the controller.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BrowserSessionStatus {
    /// Starting, Active once its browser is bound, Suspended, or Failed, which is final.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub phase: Option<SessionPhase>,
    /// Ready is true while the browser takes calls. Isolated is true when its NetworkPolicy is
    /// proven to hold it. Suspended is false while the pod waits for the gateway to save, and true
    /// once it is gone.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// The policy that admitted the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<String>,
    /// That policy's UID. A new policy of the same name does not inherit the session.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_uid: Option<String>,
    /// The generation of the policy that the browser holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_generation: Option<i64>,
    /// When the session is deleted, unless it goes idle first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Time>,
    /// The browser's pod.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_name: Option<String>,
    /// That pod's UID. A session gets another pod only by being resumed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pod_uid: Option<String>,
    /// Where the browser listens for the gateway and the controller.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub address: Option<String>,
    /// The SHA-256 of the browser's certificate, which every caller insists on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fingerprint: Option<String>,
    /// The sandbox that the browser reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sandbox: Option<SandboxMode>,
    /// The browser's name and version.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser: Option<String>,
    /// Whether the latest pod is headed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub headed: bool,
    /// Whether the session has been resumed, so that its browser starts from what was saved.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resumed: bool,
    /// The identity that opened it through the gateway. With none, it is shared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(flatten)]
    pub activity: Activity,
}

/// Each list holds ten at most, so that a page cannot keep the API server busy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Activity {
    /// The first ten hosts that the policy refused. The audit trail has all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused_hosts: Vec<String>,
    /// The ids of up to ten approvals that wait for a person.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pending_approvals: Vec<String>,
}

impl Activity {
    const MAX_LISTED: usize = 10;

    pub fn of(annotations: &BTreeMap<String, String>) -> Self {
        let read =
            annotations.get(ACTIVITY_ANNOTATION).and_then(|it| serde_json::from_str(it).ok());
        let Self { refused_hosts, pending_approvals } = read.unwrap_or_default();
        Self::default().with(&refused_hosts, &pending_approvals)
    }

    /// Adds to the hosts, and replaces the approvals.
    pub fn with(&self, refused_hosts: &[String], pending_approvals: &[String]) -> Self {
        let mut hosts = self.refused_hosts.clone();
        for host in refused_hosts {
            if hosts.len() < Self::MAX_LISTED && !hosts.contains(host) {
                hosts.push(host.clone());
            }
        }
        let pending_approvals = pending_approvals.iter().take(Self::MAX_LISTED).cloned().collect();
        Self { refused_hosts: hosts, pending_approvals }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SessionPhase {
    Starting,
    Active,
    Suspended,
    Failed,
}

impl BrowserSessionStatus {
    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions.iter().find(|condition| condition.type_ == kind)
    }

    pub fn is_true(&self, kind: &str) -> bool {
        self.condition(kind).is_some_and(|condition| condition.status == "True")
    }

    pub fn cause(&self, kind: &str) -> Option<Cause> {
        let Condition { reason, message, .. } = self.condition(kind)?;
        Some(Cause { reason: Reason::named(reason)?, message: message.clone() })
    }

    pub fn awaits_restore(&self) -> bool {
        self.cause(READY).is_some_and(|ready| ready.reason == Reason::Restoring)
    }

    /// Whether the gateway may use its browser, if only to restore it.
    pub fn is_serving(&self) -> bool {
        self.is_true(READY) || self.awaits_restore()
    }

    pub fn is_suspended(&self) -> bool {
        self.phase == Some(SessionPhase::Suspended)
    }

    pub fn has_failed(&self) -> bool {
        self.phase == Some(SessionPhase::Failed)
    }
}
