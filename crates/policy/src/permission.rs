//! What must wait for a person, and the hosts that one may open.

use crate::{
    ActionMode, AddressClass, AllowRule, Flow, Host, HostPattern, Kind, Placement, Policy, Ports,
    Refusal, RequestClass, Target, classify,
};

impl AllowRule {
    /// The usual two ports go together, since one mostly redirects to the other.
    pub fn for_target(Target { host, port }: &Target) -> Self {
        let ports = Some(Ports::default()).filter(|usual| usual.contains(*port));
        Self::new(HostPattern::Exact(host.clone()), ports.unwrap_or_else(|| Ports(vec![*port])))
    }
}

impl Policy {
    /// If not, every write that the rules cover leaves, whatever caused it.
    pub fn judges_writes(&self) -> bool {
        matches!(self.actions.mode, ActionMode::NoWrites | ActionMode::Confirm)
            || !self.approvals.require.is_empty()
    }

    /// Whether a write of this kind must wait for a person. Every write is also of kind `Write`.
    pub fn needs_approval(&self, kind: Kind, class: RequestClass) -> bool {
        let ordinary = kind == Kind::Write;
        if ordinary && class != RequestClass::Write {
            return false;
        }
        let require = &self.approvals.require;
        self.actions.mode == ActionMode::Confirm
            || require.contains(&kind)
            || require.contains(&Kind::Write) && kind != Kind::Disclosure
    }

    /// Whether these flows, which are not open, must wait for a person.
    pub fn holds_disclosure(&self, flows: &[Flow]) -> Result<bool, Refusal> {
        let mode = self.actions.mode;
        match flows.first().filter(|_| mode.refuses_writes()) {
            None => {
                Ok(!flows.is_empty() && self.needs_approval(Kind::Disclosure, RequestClass::Write))
            }
            Some(Flow { from, to }) => Err(Refusal::new(format!(
                "this could carry what you have read on {from}, which is private, to {to}, and policy \
                 {:?} is {mode:?}. Ask its owner to add {{from: \"{from}\", to: \"{to}\"}} to egress.flows.",
                self.name
            ))),
        }
    }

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
