//! What the controller tells a browser, and what it reads back.

use cloche_policy::{Placement, Policy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Failure;

/// Ties a browser to its one session. Sent again, with a higher version, when the policy changes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Binding {
    pub session_uid: String,
    pub policy: Policy,
    pub policy_version: i64,
    pub placement: Placement,
    /// What the forwarder shows to the egress proxy.
    pub egress_token: String,
    pub start_url: Option<String>,
    pub viewport: Viewport,
    #[serde(default)]
    pub setup: crate::saved::Setup,
}

/// The size of the page, in CSS pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Viewport {
    /// From 100 to 4000.
    #[schemars(range(min = 100, max = 4000))]
    pub width: u32,
    /// From 100 to 4000.
    #[schemars(range(min = 100, max = 4000))]
    pub height: u32,
}

impl Viewport {
    pub fn check(self) -> Result<Self, Failure> {
        for (name, value) in [("width", self.width), ("height", self.height)] {
            if !(100..=4000).contains(&value) {
                return Err(Failure::invalid(format!("{name} is {value}. Use 100 to 4000.")));
            }
        }
        Ok(self)
    }
}

impl Default for Viewport {
    fn default() -> Self {
        Self { width: 1280, height: 720 }
    }
}

/// The answer to `Cloche.status` and `Cloche.bind`. A browser gives none until Chromium is up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub domain_version: u32,
    /// Such as `HeadlessChrome/156.0.8078.73`.
    pub browser: String,
    pub chromium_sandbox: bool,
    pub isolation: Isolation,
    pub bound: Option<Bound>,
    /// Since the last tool call ended, or since binding. Zero during a call.
    pub idle_millis: u64,
    /// The active tab, once bound.
    pub page: Option<crate::PageState>,
    /// Whether it refuses commands until `Cloche.restore` has come.
    #[serde(default)]
    pub awaits_restore: bool,
    #[serde(default)]
    pub takeover: crate::live::Takeover,
    /// Whether it draws on a virtual display, which noVNC can show.
    #[serde(default)]
    pub has_desktop: bool,
    /// The latest, so that their approvals end even if no call comes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ended_holds: Vec<crate::EndedHold>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Bound {
    pub session_uid: String,
    pub policy_version: i64,
}

/// A browser can be bound only when this is `Proven` or `NotChecked`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Isolation {
    /// The first probe has not finished.
    Checking,
    ProxyUnreachable,
    /// The canary answered, so no NetworkPolicy holds this pod. The browser keeps trying.
    NotEnforced,
    Proven,
    /// No canary was given: local mode, or the proof is switched off.
    NotChecked,
}

impl Isolation {
    pub fn permits_pages(self) -> bool {
        matches!(self, Self::Proven | Self::NotChecked)
    }
}
