//! `spec.egress`: where a browser may connect.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blocklist::BlocklistSource;

use crate::text_form::{Invalid, deserialize_from_text, one_of};
use crate::{AllowRule, DirectCidr, Flow, HostPattern, Ports, PrivateRange};

/// Where the browser may connect. Empty: nowhere.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Egress {
    /// Enforce, the default, refuses unlisted hosts. Audit lets unlisted public hosts through,
    /// and records them.
    pub mode: EgressMode,
    /// The hosts that are reachable through the egress proxy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub allow: Vec<AllowRule>,
    /// Hosts that are refused on every port. Wins over allow.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1000))]
    pub deny: Vec<HostPattern>,
    /// Blocklists of further hosts to refuse.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 16))]
    pub deny_from: Vec<BlocklistSource>,
    /// Private address ranges that allowed hosts may resolve to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub private_ranges: Vec<PrivateRange>,
    /// Address ranges that are opened in the NetworkPolicy itself. Traffic to them skips the
    /// proxy, and so its deny list and its log. Pages reach them by IP address only.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub direct: Vec<DirectRange>,
    /// The sites to which the agent may carry what it has read on a private one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 64))]
    pub flows: Vec<Flow>,
    /// Public addresses that are inside the cluster, and so count as private. The administrator
    /// sets them, and no policy can.
    #[serde(skip)]
    pub cluster_ranges: Vec<PrivateRange>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub enum EgressMode {
    #[default]
    Enforce,
    Audit,
}

impl FromStr for EgressMode {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        one_of(text, "an egress mode", &[Self::Enforce, Self::Audit])
    }
}

deserialize_from_text!(EgressMode);

/// A range that the browser's pod may connect to without the proxy.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DirectRange {
    /// The range, such as 10.30.0.0/24. Not /0, loopback, link-local or a metadata address.
    pub cidr: DirectCidr,
    /// The TCP ports. The default is 80 and 443.
    #[serde(default)]
    pub ports: Ports,
}
