//! `spec.egress`: where a browser may connect.

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use ipnet::IpNet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::address::overlap_with_host_only;
use crate::blocklist::BlocklistSource;
use crate::host::{HostPattern, split_port};
use crate::text_form::{Invalid, deserialize_from_text, not_empty, one_of, quoted, serde_as_text};
use crate::{Method, PathPrefix};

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
        let ports = port.map(|port| Ports(vec![port])).unwrap_or_default();
        Ok(Self { host: host.parse()?, ports, methods: Vec::new(), paths: Vec::new() })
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

/// Never empty: in a NetworkPolicy, no ports would mean every port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Ports(Vec<u16>);

impl Ports {
    pub fn as_slice(&self) -> &[u16] {
        &self.0
    }

    pub fn contains(&self, port: u16) -> bool {
        self.0.contains(&port)
    }
}

impl Default for Ports {
    fn default() -> Self {
        Self(vec![80, 443])
    }
}

impl fmt::Display for Ports {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

impl<'de> Deserialize<'de> for Ports {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        from.deserialize_seq(PortsVisitor)
    }
}

struct PortsVisitor;

impl<'de> serde::de::Visitor<'de> for PortsVisitor {
    type Value = Ports;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of ports, such as [443]")
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut items: A) -> Result<Ports, A::Error> {
        use serde::de::Error;
        let mut ports = Vec::new();
        while let Some(number) = items.next_element::<i64>()? {
            match u16::try_from(number) {
                Ok(port @ 1..) => ports.push(port),
                _ => return Err(Error::custom(format!("{number} is not a port from 1 to 65535"))),
            }
        }
        if ports.is_empty() {
            return Err(Error::custom("list at least one port, or leave ports out for 80 and 443"));
        }
        Ok(Ports(ports))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PrivateRange(IpNet);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DirectCidr(IpNet);

fn parse_range(text: &str) -> Result<IpNet, Invalid> {
    let range: IpNet = text.parse().map_err(|_| {
        Invalid(format!("{} is not an address range. Write one such as 10.20.0.0/16", quoted(text)))
    })?;
    if range.addr().to_canonical() != range.addr() {
        return Err(Invalid(format!("{range} is an IPv4 range in IPv6 form. Write it as IPv4")));
    }
    if range.trunc() != range {
        return Err(Invalid(format!(
            "{range} has bits set past its prefix. Write {} for the range, or {} for one address",
            range.trunc(),
            IpNet::from(range.addr())
        )));
    }
    Ok(range)
}

impl FromStr for PrivateRange {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        parse_range(text).map(Self)
    }
}

impl FromStr for DirectCidr {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let range = parse_range(text)?;
        if range.prefix_len() == 0 {
            return Err(Invalid(format!(
                "{range} would open every address past the proxy. List narrower ranges, or allow \
                 the host \"*\""
            )));
        }
        match overlap_with_host_only(&range) {
            Some((other, class)) => Err(Invalid(format!(
                "{range} overlaps the {} range {other}, which cannot be opened. List narrower ranges",
                class.noun()
            ))),
            None => Ok(Self(range)),
        }
    }
}

macro_rules! range {
    ($name:ty) => {
        impl $name {
            pub fn contains(&self, ip: IpAddr) -> bool {
                self.0.contains(&ip.to_canonical())
            }

            pub fn covers(&self, other: &Self) -> bool {
                self.0.contains(&other.0)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.0.fmt(f)
            }
        }

        serde_as_text!($name);
    };
}

range!(PrivateRange);
range!(DirectCidr);
