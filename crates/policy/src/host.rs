//! Host names in one normal form, and the patterns that match them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};
use std::str::FromStr;

use url::Url;

use crate::address::{AddressClass, classify};
use crate::text_form::{Invalid, quoted, serde_as_text};

const MAX_NAME_BYTES: usize = 253;
const MAX_URL_BYTES: usize = 32 * 1024;

/// A host as a browser would read it: lower case, IDNA applied, no trailing dot, and any spelling
/// of an IP address turned into that address.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Host {
    Name(String),
    Ip(IpAddr),
}

impl Host {
    /// `localhost` and its subdomains, which mean loopback without a lookup (RFC 6761).
    pub fn is_localhost(&self) -> bool {
        matches!(self, Self::Name(name) if name == "localhost" || name.ends_with(".localhost"))
    }
}

impl FromStr for Host {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        let invalid = || {
            Invalid(format!(
                "{} is not a host name or an IP address. Write one such as shop.example.com, \
                 with no scheme, port or path",
                quoted(text)
            ))
        };
        // A name's Unicode form can take four bytes for each of its ASCII form.
        if text.len() > 4 * MAX_NAME_BYTES {
            return Err(invalid());
        }
        if let Ok(bare) = text.parse::<Ipv6Addr>() {
            return Ok(Self::Ip(bare.to_canonical()));
        }
        match url::Host::parse(text).map_err(|_| invalid())? {
            url::Host::Ipv4(ip) => Ok(Self::Ip(ip.into())),
            url::Host::Ipv6(ip) => Ok(Self::Ip(ip.to_canonical())),
            url::Host::Domain(name) => {
                let name = name.strip_suffix('.').unwrap_or(&name);
                let well_formed = name.len() <= MAX_NAME_BYTES && name.split('.').all(is_label);
                well_formed.then(|| Self::Name(name.to_owned())).ok_or_else(invalid)
            }
        }
    }
}

fn is_label(label: &str) -> bool {
    (1..=63).contains(&label.len())
        && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => f.write_str(name),
            Self::Ip(IpAddr::V4(ip)) => write!(f, "{ip}"),
            Self::Ip(IpAddr::V6(ip)) => write!(f, "[{ip}]"),
        }
    }
}

/// The `host` of a rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HostPattern {
    /// `*`: every name, and every public IP address.
    Any,
    /// `*.example.net`: subdomains at any depth, and not the apex.
    Subdomains(String),
    Exact(Host),
}

impl HostPattern {
    /// Whether it matches every host that the other does.
    pub fn covers(&self, other: &Self) -> bool {
        match other {
            _ if self == other => true,
            Self::Any => false,
            Self::Subdomains(apex) => {
                !matches!(self, Self::Exact(_)) && self.matches(&Host::Name(format!("a.{apex}")))
            }
            Self::Exact(host) => self.matches(host),
        }
    }

    pub fn matches(&self, host: &Host) -> bool {
        match (self, host) {
            (Self::Any, Host::Name(_)) => !host.is_localhost(),
            (Self::Any, Host::Ip(ip)) => classify(*ip) == AddressClass::Public,
            (Self::Subdomains(apex), Host::Name(name)) => {
                name.strip_suffix(apex.as_str()).is_some_and(|rest| rest.ends_with('.'))
            }
            (Self::Subdomains(_), Host::Ip(_)) => false,
            (Self::Exact(exact), _) => exact == host,
        }
    }
}

impl FromStr for HostPattern {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        if text == "*" {
            return Ok(Self::Any);
        }
        if !text.contains('*') {
            return text.parse().map(Self::Exact);
        }
        match text.strip_prefix("*.").map(str::parse) {
            Some(Ok(Host::Name(apex))) => Ok(Self::Subdomains(apex)),
            _ => Err(Invalid(format!(
                "{} is not a valid wildcard. Write \"*.example.com\" for its subdomains, or \"*\" \
                 for every public host",
                quoted(text)
            ))),
        }
    }
}

impl fmt::Display for HostPattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Any => f.write_str("*"),
            Self::Subdomains(apex) => write!(f, "*.{apex}"),
            Self::Exact(host) => host.fmt(f),
        }
    }
}

serde_as_text!(HostPattern);

/// Where a connection is meant to go.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub host: Host,
    pub port: u16,
}

impl Target {
    pub fn of_url(url: &Url) -> Result<Self, Invalid> {
        let (host, port) = url
            .host_str()
            .zip(url.port_or_known_default())
            .ok_or_else(|| Invalid(format!("{} names no host", quoted(url.as_str()))))?;
        if port == 0 {
            return Err(not_a_port("0"));
        }
        Ok(Self { host: host.parse()?, port })
    }
}

/// Reads `HOST:PORT`.
impl FromStr for Target {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        match split_port(text)? {
            (host, Some(port)) => Ok(Self { host: host.parse()?, port }),
            _ => Err(Invalid(format!("{} has no port. Write HOST:PORT", quoted(text)))),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.host, self.port)
    }
}

/// Splits `HOST[:PORT]`. An IPv6 address takes a port only in brackets.
pub(crate) fn split_port(text: &str) -> Result<(&str, Option<u16>), Invalid> {
    match text.rsplit_once(':') {
        Some((host, port))
            if !text.contains('/') && (host.ends_with(']') || !host.contains(':')) =>
        {
            match port.parse() {
                Ok(number @ 1..) if !port.starts_with('+') => Ok((host, Some(number))),
                _ => Err(not_a_port(port)),
            }
        }
        _ => Ok((text, None)),
    }
}

fn not_a_port(text: &str) -> Invalid {
    Invalid(format!("{} is not a port from 1 to 65535", quoted(text)))
}

/// Whether the address names this machine, with no lookup: `localhost` itself, or a loopback IP.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}

/// Reads an address that a browser may open. Only http and https pass.
pub fn web_url(text: &str) -> Result<Url, Invalid> {
    if text.len() > MAX_URL_BYTES {
        return Err(Invalid(format!("the address is longer than {MAX_URL_BYTES} bytes")));
    }
    let url = Url::parse(text).map_err(|cause| {
        Invalid(format!(
            "{} is not a full address ({cause}). Write one such as https://example.com/",
            quoted(text)
        ))
    })?;
    if !matches!(url.scheme(), "http" | "https") {
        return Err(Invalid(format!(
            "only http and https addresses open, and this one starts with {}. Write one such as \
             https://example.com/",
            quoted(&format!("{}:", url.scheme()))
        )));
    }
    Target::of_url(&url)?;
    Ok(url)
}
