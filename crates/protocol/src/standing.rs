//! What the gateway knows beyond a session's policy, and sends with each command that can act.

use cloche_policy::{AllowRule, Flow, Site};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    /// The writes that approvers have allowed for good.
    pub rules: Vec<AllowRule>,
    /// The hosts that they have opened.
    pub hosts: Vec<AllowRule>,
    /// What the caller has read, in any session.
    pub marks: Vec<Mark>,
}

/// A private site that an agent has been shown.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    pub site: Site,
    /// The sites that a sign-in there has passed through.
    #[serde(default)]
    pub peers: Vec<Site>,
}

/// A write that an approved page has sent as it loaded.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LoadRule {
    pub hold: String,
    pub rule: AllowRule,
}

/// What a session's next browser takes over of its flows.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedFlows {
    pub seen: Vec<Site>,
    pub opened: Vec<Flow>,
}
