//! One entry of `egress.allow`, and the requests that it covers.

use std::net::IpAddr;
use std::ops::Not;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::host::split_port;
use crate::text_form::{Invalid, not_empty, quoted};
use crate::{Content, FieldValues, Host, HostPattern, Method, PathPrefix, Ports, Target};

/// One reachable host, or family of hosts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct AllowRule {
    /// A host name, an IP address, "*.example.com" for subdomains at any depth (not the apex),
    /// or "*" for every public host.
    pub host: HostPattern,
    /// The TCP ports. The default is 80 and 443.
    #[serde(default)]
    pub ports: Ports,
    /// The only methods that this rule allows, with WEBSOCKET for opening one and MESSAGE for what
    /// is sent on it. A write that is listed here needs no approval, and passes under ReadOnly.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 32))]
    pub methods: Vec<Method>,
    /// The only paths that this rule allows, each with all below it, such as /v1/catalog/. The
    /// segment :id stands for a number, a UUID or a hash.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 64))]
    pub paths: Vec<PathPrefix>,
    /// Allows the paths themselves, and nothing below them.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub exact_paths: bool,
    /// The only GraphQL operations that this rule allows. One with no name goes by its fields.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "not_empty")]
    #[schemars(length(min = 1, max = 32), inner(length(max = 100)))]
    pub operations: Vec<String>,
    /// Fields that the query or the body must have, each with the only values that it may take,
    /// such as {action: [list]}. Within JSON, write params.method.
    #[serde(default, skip_serializing_if = "FieldValues::is_empty")]
    pub fields: FieldValues,
    /// Pages may load from this host, and the agent cannot open it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub assets_only: bool,
    /// Whether what is read on this site must stay there. The default is true where the session
    /// has a login, and in a private address range.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub private: Option<bool>,
    /// With false, the proxy passes this host's bytes unread, and its requests are judged only in
    /// the browser's pod. For a site that works only with Chromium's own TLS and HTTP. With true,
    /// it reads them under Allow too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inspect: Option<bool>,
    /// The name of a Secret whose tls.crt and tls.key the proxy shows to this host. In a cluster it
    /// needs the label cloche.dev/client-certificate: "true".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 253))]
    pub client_certificate: Option<String>,
    /// A person opened it, and the policy's author did not.
    #[serde(skip)]
    pub is_opened: bool,
}

impl AllowRule {
    /// For all of a host.
    pub fn new(host: HostPattern, ports: Ports) -> Self {
        Self {
            host,
            ports,
            methods: Vec::new(),
            paths: Vec::new(),
            exact_paths: false,
            operations: Vec::new(),
            fields: FieldValues::default(),
            assets_only: false,
            private: None,
            inspect: None,
            client_certificate: None,
            is_opened: false,
        }
    }

    /// The narrowest rule that covers this request and its repeats with other ids. None if what
    /// the request does cannot be read from it, or cannot be written in a rule.
    pub fn narrowest(method: &str, url: &Url, content: &Content) -> Option<Self> {
        let Target { host, port } = Target::of_url(url).ok()?;
        let (operations, fields) = content.action()?;
        let rule = Self {
            methods: vec![method.parse().ok()?],
            paths: vec![PathPrefix::generalised(url)?],
            exact_paths: true,
            operations,
            fields,
            ..Self::new(HostPattern::Exact(host), Ports(vec![port]))
        };
        rule.covers(method, url, content).then_some(rule)
    }

    /// Whether it allows less than all of its host.
    pub(crate) fn is_restricted(&self) -> bool {
        self.assets_only || self.names_requests()
    }

    pub(crate) fn names_requests(&self) -> bool {
        !(self.methods.is_empty()
            && self.paths.is_empty()
            && self.operations.is_empty()
            && self.fields.is_empty())
    }

    pub(crate) fn lists(&self, method: &str) -> bool {
        self.methods.iter().any(|listed| listed.is(method))
    }

    pub(crate) fn covers(&self, method: &str, url: &Url, content: &Content) -> bool {
        self.covers_address(method, url) && content.has_only(&self.operations, &self.fields)
    }

    pub(crate) fn covers_address(&self, method: &str, url: &Url) -> bool {
        let has_path = |path: &PathPrefix| path.holds(url, self.exact_paths);
        let is_any_method =
            self.methods.is_empty() && (!self.assets_only || Method::is_read(method));
        (is_any_method || self.lists(method))
            && (self.paths.is_empty() || self.paths.iter().any(has_path))
    }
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
        Ok(Self::new(pattern, port.map(|port| Ports(vec![port])).unwrap_or_default()))
    }
}
