//! `approvals.hosts`: the hosts that a person may open, and the policy with those that they have.

use crate::{
    AddressClass, AllowRule, Host, HostPattern, Placement, Policy, Ports, Refusal, Target, classify,
};

impl AllowRule {
    /// The usual two ports go together, since one mostly redirects to the other.
    pub fn for_target(Target { host, port }: &Target) -> Self {
        let ports = Some(Ports::default()).filter(|usual| usual.contains(*port));
        Self::new(HostPattern::Exact(host.clone()), ports.unwrap_or_else(|| Ports(vec![*port])))
    }
}

impl Policy {
    /// Whether a person may be asked to open this. Addresses and blocklists are checked for each
    /// connection, as for any host.
    pub fn check_access_request(
        &self,
        asked: &AllowRule,
        placement: Placement,
    ) -> Result<(), Refusal> {
        let (name, pattern) = (&self.name, &asked.host);
        let refuse = |cause: &str| {
            Err(Refusal::new(format!(
                "{pattern} {cause}. Ask the owner of policy {name:?} to list it."
            )))
        };
        let host = match pattern {
            _ if !self.approvals.hosts => {
                return refuse("cannot be asked for, since approvals.hosts is off");
            }
            HostPattern::Exact(host) => host.clone(),
            HostPattern::Subdomains(apex) if psl::domain_str(apex).is_some() => {
                Host::Name(format!("a.{apex}"))
            }
            _ => return refuse("stands for more than one site"),
        };
        self.check_deny(&host, &host)?;
        let class = match host {
            Host::Ip(ip) => classify(ip),
            _ if host.is_localhost() => AddressClass::Loopback,
            _ => AddressClass::Public,
        };
        if class != AddressClass::Public
            && (class, placement) != (AddressClass::Loopback, Placement::Local)
        {
            return refuse(&format!("is a {} address, which no approval opens", class.noun()));
        }
        let restricts =
            |own: &AllowRule| !own.is_opened && own.is_restricted() && own.host.matches(&host);
        match self.egress.allow.iter().any(restricts) {
            true => refuse("is restricted in egress.allow, which no approval widens"),
            false => Ok(()),
        }
    }

    /// Leaves out those that the policy has come to forbid.
    pub fn with_opened(&self, opened: &[AllowRule], placement: Placement) -> Self {
        let mut policy = self.clone();
        policy.egress.allow.retain(|rule| !rule.is_opened);
        let allowed = opened.iter().filter(|it| self.check_access_request(it, placement).is_ok());
        policy.egress.allow.extend(allowed.map(|rule| AllowRule {
            assets_only: rule.assets_only,
            is_opened: true,
            ..AllowRule::new(rule.host.clone(), rule.ports.clone())
        }));
        policy
    }
}
