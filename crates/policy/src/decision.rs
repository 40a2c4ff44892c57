//! May this connection be made? First by name, then by each address that the name resolves to.

use std::collections::BTreeSet;
use std::fmt;
use std::net::{IpAddr, SocketAddr};

use serde::{Deserialize, Serialize};

use crate::address::{AddressClass, behind_nat64, classify};
use crate::host::{Host, HostPattern, Target};
use crate::{AllowRule, EgressMode, Policy, PrivateRange};

/// Where Cloche runs. On a laptop a rule may name the machine itself; in a cluster none can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Placement {
    Local,
    Cluster,
}

/// What the policy refused, why, and what to do next. Written for the agent.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    message: String,
    /// Set where a host is what was refused.
    pub host: Option<String>,
}

impl Refusal {
    pub(crate) fn new(message: String) -> Self {
        Self { message, host: None }
    }

    pub(crate) fn of(self, host: &Host) -> Self {
        Self { host: Some(host.to_string()), ..self }
    }
}

/// An address that passed every check, and the only kind that may be dialled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct AllowedAddress(SocketAddr);

impl AllowedAddress {
    pub fn socket(self) -> SocketAddr {
        self.0
    }

    /// In a company's network, where a site may trust whoever reaches it.
    pub fn is_private(self, policy: &Policy) -> bool {
        let ip = self.0.ip();
        matches!(classify(ip), AddressClass::Private | AddressClass::LinkLocal)
            || policy.egress.cluster_ranges.iter().any(|range| range.contains(ip))
    }
}

/// How a browser reaches a target. Displays as the rule that allows it.
#[derive(Debug)]
pub enum Route<'a> {
    Direct { address: AllowedAddress, rule: usize },
    Proxy(Permit<'a>),
}

impl fmt::Display for Route<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Direct { rule, .. } => write!(f, "egress.direct[{rule}]"),
            Self::Proxy(permit) => permit.fmt(f),
        }
    }
}

/// A target whose name is allowed. Its addresses are still to be checked.
#[derive(Debug)]
pub struct Permit<'a> {
    policy: &'a Policy,
    target: Target,
    placement: Placement,
    /// `None` when only Audit mode lets it through.
    rule: Option<usize>,
}

impl Policy {
    /// The browser's view: a `direct` range first, and otherwise the proxy's verdict.
    pub fn route(&self, target: &Target, placement: Placement) -> Result<Route<'_>, Refusal> {
        if let Host::Ip(ip) = target.host
            && classify(ip) != AddressClass::Reserved
            && let Some(rule) = (self.egress.direct.iter())
                .position(|range| range.cidr.contains(ip) && range.ports.contains(target.port))
        {
            let address = AllowedAddress(SocketAddr::new(ip, target.port));
            return Ok(Route::Direct { address, rule });
        }
        self.check(target, placement).map(Route::Proxy)
    }

    /// The proxy's verdict, as far as it can be given without a lookup.
    pub fn check(&self, target: &Target, placement: Placement) -> Result<Permit<'_>, Refusal> {
        self.permit(target, placement).map_err(|refusal| refusal.of(&target.host))
    }

    fn permit(&self, target: &Target, placement: Placement) -> Result<Permit<'_>, Refusal> {
        self.check_deny(&target.host, &target.host)?;
        let rule = self.egress.allow.iter().position(|rule| self.applies(rule, target));
        if rule.is_none() && !self.audits(&target.host) {
            return Err(self.not_listed(target, placement));
        }
        let permit = Permit { policy: self, target: target.clone(), placement, rule };
        match &target.host {
            Host::Ip(ip) => permit.check_address(*ip)?,
            host if host.is_localhost() => {
                let checked = permit.check_address([127, 0, 0, 1].into());
                checked.map_err(|it| {
                    rule.map_or_else(|| self.not_listed(target, placement), |_| it)
                })?;
            }
            Host::Name(_) => {}
        }
        Ok(permit)
    }

    /// Checks the addresses of a persona's upstream proxy, as those of a host that a rule lists.
    pub fn admit_upstream(
        &self,
        upstream: &Target,
        placement: Placement,
        resolved: &[IpAddr],
        is_own: impl Fn(SocketAddr) -> bool,
    ) -> Result<Vec<AllowedAddress>, Refusal> {
        self.check_deny(&upstream.host, &upstream.host)?;
        if resolved.iter().any(|ip| classify(*ip) == AddressClass::LinkLocal) {
            return Err(Refusal::new(format!("{} is a link-local address.", upstream.host)));
        }
        // The index of no rule, since this permit is not shown.
        let rule = Some(usize::MAX);
        let permit = Permit { policy: self, target: upstream.clone(), placement, rule };
        permit.admit(resolved, is_own)
    }

    pub(crate) fn rules_for<'a>(
        &'a self,
        target: &'a Target,
    ) -> impl Iterator<Item = &'a AllowRule> {
        self.egress.allow.iter().filter(|rule| self.applies(rule, target))
    }

    /// What a person opens never widens what the policy's author has restricted.
    fn applies(&self, rule: &AllowRule, Target { host, port }: &Target) -> bool {
        let restricts =
            |own: &AllowRule| !own.is_opened && own.is_restricted() && own.host.matches(host);
        rule.host.matches(host)
            && rule.ports.contains(*port)
            && !(rule.is_opened && self.egress.allow.iter().any(restricts))
    }

    /// Another port must not be a way round the methods and paths of a host's rules.
    fn audits(&self, host: &Host) -> bool {
        let mut rules = self.egress.allow.iter().filter(|rule| rule.host.matches(host));
        self.egress.mode == EgressMode::Audit
            && !matches!(host, Host::Ip(ip) if classify(*ip) != AddressClass::Public)
            && rules.all(|rule| !rule.is_restricted())
    }

    pub(crate) fn check_deny(&self, host: &Host, asked_for: &Host) -> Result<(), Refusal> {
        // In a deny list, "*" must not spare the hosts that are not public.
        let denies =
            |pattern: &&HostPattern| **pattern == HostPattern::Any || pattern.matches(host);
        match self.egress.deny.iter().find(denies) {
            None => Ok(()),
            Some(pattern) => Err(Refusal::new(format!(
                "{asked_for} is refused by \"{pattern}\" in egress.deny of policy {:?}.",
                self.name
            ))),
        }
    }

    fn not_listed(&self, target: &Target, placement: Placement) -> Refusal {
        let Target { host, port } = target;
        let (shown, rule) = match port {
            80 | 443 => (host.to_string(), format!("{{host: \"{host}\"}}")),
            _ => (target.to_string(), format!("{{host: \"{host}\", ports: [{port}]}}")),
        };
        let name = &self.name;
        let near = self.egress.allow.iter().filter(|rule| rule.host.matches(host));
        let ports = BTreeSet::from_iter(near.flat_map(|rule| rule.ports.as_slice()));
        let cause = match Vec::from_iter(ports)[..] {
            [] if self.egress.allow.is_empty() => {
                format!("{shown} is not in egress.allow of policy {name:?}, which is empty")
            }
            [] => format!("{shown} is not in egress.allow of policy {name:?}"),
            ref ports => format!(
                "{target} is not in egress.allow of policy {name:?}, which lists that host for ports {ports:?}"
            ),
        };
        let fix = match placement {
            Placement::Local => format!("add {rule}, or to start with --allow {shown}"),
            Placement::Cluster => format!("add {rule}"),
        };
        Refusal::new(match self.check_access_request(&AllowRule::for_target(target), placement) {
            Ok(()) => format!(
                "{cause}. A person can open {shown} for you. Otherwise ask its owner to {fix}."
            ),
            Err(_) => format!("{cause}. Ask its owner to {fix}."),
        })
    }
}

impl Permit<'_> {
    /// False when no rule lists the target, and only Audit mode lets it through.
    pub fn is_listed(&self) -> bool {
        self.rule.is_some()
    }

    fn is_opened(&self) -> bool {
        self.rule.and_then(|at| self.policy.egress.allow.get(at)).is_some_and(|rule| rule.is_opened)
    }

    /// The entry of `privateRanges` that a rule for this very host needs, to reach `address`.
    pub fn private_range(&self, address: AllowedAddress) -> Option<PrivateRange> {
        let (host, ip) = (&self.target.host, address.0.ip());
        let named = self.placement == Placement::Local
            && (host.is_localhost() || matches!(host, Host::Ip(_)));
        let mut ranges = self.policy.egress.private_ranges.iter().copied();
        ranges.find(|range| !named && classify(ip) != AddressClass::Public && range.contains(ip))
    }

    /// Checks all that the name resolved to. One bad address refuses the whole answer.
    /// `is_own` tells the sockets on which Cloche itself listens.
    pub fn admit(
        &self,
        resolved: &[IpAddr],
        is_own: impl Fn(SocketAddr) -> bool,
    ) -> Result<Vec<AllowedAddress>, Refusal> {
        let admit = |ip: &IpAddr| {
            let socket = SocketAddr::new(ip.to_canonical(), self.target.port);
            self.check_address(socket.ip())?;
            if is_own(socket) {
                return Err(Refusal::new(format!(
                    "{} is one of Cloche's own ports, which no rule of policy {:?} can open.",
                    self.target, self.policy.name
                )));
            }
            Ok(AllowedAddress(socket))
        };
        resolved.iter().map(admit).collect()
    }

    fn check_address(&self, ip: IpAddr) -> Result<(), Refusal> {
        let Self { policy, target, .. } = self;
        for form in [Some(ip), behind_nat64(ip).map(IpAddr::V4)].into_iter().flatten() {
            policy.check_deny(&Host::Ip(form), &target.host)?;
        }
        let inside = |range: &PrivateRange| {
            range.contains(ip) || behind_nat64(ip).is_some_and(|inner| range.contains(inner.into()))
        };
        let class = match classify(ip) {
            AddressClass::Public if policy.egress.cluster_ranges.iter().any(inside) => {
                AddressClass::Private
            }
            class => class,
        };
        let local = self.placement == Placement::Local;
        let is_opened = self.is_opened();
        let named =
            local && target.host == Host::Ip(ip) && (!is_opened || class == AddressClass::Loopback);
        let listed =
            !is_opened && policy.egress.private_ranges.iter().any(|range| range.contains(ip));
        let (open, can_be_listed) = match class {
            AddressClass::Public => (true, false),
            AddressClass::Private => (named || listed, true),
            AddressClass::Loopback => {
                let by_name = self.is_listed() && target.host.is_localhost();
                (named || local && (listed || by_name), local)
            }
            AddressClass::LinkLocal => (named, false),
            AddressClass::Reserved => (false, false),
        };
        if open {
            return Ok(());
        }
        // The address itself stays out: the reader may be an agent that is mapping the network.
        let verb = if matches!(target.host, Host::Ip(_)) { "is" } else { "resolves to" };
        let fact = format!("{} {verb} a {} address", target.host, class.noun());
        let name = &policy.name;
        Err(Refusal::new(if is_opened {
            format!("{fact}, which no approval opens. Ask the owner of policy {name:?} to list it.")
        } else if can_be_listed {
            format!(
                "{fact} outside egress.privateRanges of policy {name:?}. Ask its owner to add the range."
            )
        } else {
            format!("{fact}, which policy {name:?} cannot open.")
        }))
    }
}

impl fmt::Display for Permit<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Some(index) = self.rule else { return f.write_str("egress.mode: Audit") };
        let rule = &self.policy.egress.allow[index];
        if rule.is_opened {
            return write!(f, "a person's approval (host \"{}\", ports {})", rule.host, rule.ports);
        }
        write!(f, "egress.allow[{index}] (host \"{}\", ports {})", rule.host, rule.ports)
    }
}
