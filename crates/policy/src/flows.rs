//! Sites, which of them are private, and `egress.flows`.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use crate::text_form::{Invalid, serde_as_text};
use crate::{AllowRule, Egress, Host, HostPattern};

/// A registrable domain, or an IP address. Its hosts and ports can share cookies.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Site(String);

impl Site {
    pub fn of(host: &Host) -> Self {
        match host {
            Host::Name(name) => Self(psl::domain_str(name).unwrap_or(name).to_owned()),
            Host::Ip(_) => Self(host.to_string()),
        }
    }

    /// None for an address with no host, such as `about:blank`.
    pub fn of_url(url: &Url) -> Option<Self> {
        match url.origin() {
            url::Origin::Tuple(_, host, _) => host.to_string().parse().ok(),
            url::Origin::Opaque(_) => None,
        }
    }

    /// Whether the pattern names this site, or a host of it.
    pub fn is_named_by(&self, pattern: &HostPattern) -> bool {
        match pattern {
            HostPattern::Any => true,
            HostPattern::Exact(host) => Self::of(host) == *self,
            HostPattern::Subdomains(apex) => {
                psl::domain_str(apex) == Some(&self.0)
                    || pattern.matches(&Host::Name(self.0.clone()))
            }
        }
    }
}

/// Reads any of its hosts.
impl FromStr for Site {
    type Err = Invalid;

    fn from_str(text: &str) -> Result<Self, Invalid> {
        text.parse().map(|host| Self::of(&host))
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

serde_as_text!(Site);

/// Lets the agent carry what it has read on one site to another. Each end stands for its whole
/// registrable domain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    /// The private site, written as a host in egress.allow.
    pub from: HostPattern,
    /// Where its data may go, written in the same way.
    pub to: HostPattern,
}

impl Flow {
    pub fn between(from: &Site, to: &Site) -> Option<Self> {
        let exact = |site: &Site| site.0.parse().ok().map(HostPattern::Exact);
        Some(Self { from: exact(from)?, to: exact(to)? })
    }

    pub fn opens(&self, from: &Site, to: &Site) -> bool {
        from.is_named_by(&self.from) && to.is_named_by(&self.to)
    }
}

impl Egress {
    /// What the rules say of a site's being private. One that names it wins over `"*"`.
    pub fn marks_private(&self, site: &Site) -> Option<bool> {
        let own =
            self.allow.iter().filter(|rule| rule.private.is_some() && site.is_named_by(&rule.host));
        own.max_by_key(|rule| (rule.host != HostPattern::Any, rule.private))?.private
    }

    /// Whether a rule other than `"*"` allows the host.
    pub fn names(&self, host: &Host) -> bool {
        let is_direct =
            matches!(host, Host::Ip(ip) if self.direct.iter().any(|it| it.cidr.contains(*ip)));
        is_direct || self.rules_of(host).any(|rule| rule.host != HostPattern::Any)
    }

    pub fn serves_assets(&self, host: &Host) -> bool {
        self.rules_of(host).any(|rule| rule.assets_only)
    }

    fn rules_of<'a>(&'a self, host: &'a Host) -> impl Iterator<Item = &'a AllowRule> {
        self.allow.iter().filter(move |rule| rule.host.matches(host))
    }
}
