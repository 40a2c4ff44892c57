//! The hosts whose requests the egress proxy reads, and those that get a tunnel.

use crate::{ActionMode, AllowRule, EgressMode, Kind, Policy, Target};

impl Policy {
    /// Whether the proxy must judge each request to the target, and so gives it no tunnel.
    pub fn inspects(&self, target: &Target) -> bool {
        let rules = || self.rules_for(target);
        !rules().any(|rule| rule.inspect == Some(false))
            && (self.restricts_writes() || rules().any(asks_for_inspection))
    }

    /// The name of the Secret that holds the certificate to show to the target.
    pub fn client_certificate<'a>(&'a self, target: &'a Target) -> Option<&'a str> {
        self.rules_for(target).find_map(|rule| rule.client_certificate.as_deref())
    }

    /// The hosts and ranges where only the pod's guard stands between a program and the site.
    pub fn uninspected_hosts(&self) -> Vec<String> {
        let allow = &self.egress.allow;
        let is_inspected_on = |rule: &AllowRule, port: u16| {
            let is_alike =
                |other: &&AllowRule| other.host == rule.host && other.ports.contains(port);
            self.restricts_writes() || allow.iter().filter(is_alike).any(asks_for_inspection)
        };
        let tunnelled = allow.iter().filter(|rule| {
            rule.inspect == Some(false)
                || !rule.ports.as_slice().iter().all(|port| is_inspected_on(rule, *port))
        });
        let audited = self.egress.mode == EgressMode::Audit && !self.restricts_writes();
        let mut hosts = Vec::from_iter(tunnelled.map(|rule| rule.host.to_string()));
        hosts.extend(self.egress.direct.iter().map(|range| range.cidr.to_string()));
        hosts.extend(audited.then(|| "*".to_owned()));
        hosts.sort_unstable();
        hosts.dedup();
        hosts
    }

    fn restricts_writes(&self) -> bool {
        self.actions.mode != ActionMode::Allow
            || self.approvals.require.iter().any(|kind| Kind::WRITES.contains(kind))
    }
}

fn asks_for_inspection(rule: &AllowRule) -> bool {
    rule.is_restricted() || rule.inspect == Some(true)
}
