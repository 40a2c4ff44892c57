//! `spec.egress`: where a browser may connect.

use std::net::IpAddr;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::blocklist::BlocklistSource;
use crate::host::{HostPattern, split_port};
use crate::text_form::{Invalid, deserialize_from_text, not_empty, one_of, quoted};
use crate::{DirectCidr, Host, Method, PathPrefix, Ports, PrivateRange};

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

/// One reachable host, or family of hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AllowRule {
    /// A host name, an IP address, "*.example.com" for subdomains at any depth (not the apex),
    /// or "*" for every public host.
    pub host: HostPattern,
    /// The TCP ports. The default is 80 and 443.
    #[serde(default)]
    pub ports: Ports,
    /// The only methods that this rule allows, with WEBSOCKET for opening one. A write that is
    /// listed here needs no approval, and passes under ReadOnly.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 32))]
    pub methods: Vec<Method>,
    /// The only paths that this rule allows, each with all below it, such as /v1/catalog/.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 64))]
    pub paths: Vec<PathPrefix>,
}

/// Reads `HOST[:PORT]`, as `--allow` takes it.
impl FromStr for AllowRule {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let (host, port) = split_port(text.trim())?;
        let pattern = host.parse()?;
        // A browser reads 8080 as the address 0.0.31.144. In a list, it was meant as a port.
        if let HostPattern::Exact(Host::Ip(IpAddr::V4(ip))) = pattern
            && !host.contains(':')
            && host != ip.to_string()
        {
            return Err(Invalid(format!(
                "{} is no host name, and as an address it would mean {ip}. Commas separate hosts, \
                 so give each port with its host, as in localhost:3000,localhost:8080",
                quoted(host)
            )));
        }
        let ports = port.map(|port| Ports(vec![port])).unwrap_or_default();
        Ok(Self { host: pattern, ports, methods: Vec::new(), paths: Vec::new() })
    }
}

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
