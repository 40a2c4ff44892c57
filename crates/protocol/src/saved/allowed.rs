//! The part of a state that a policy lets a session load: what it could send or open anyway.

use std::collections::BTreeSet;

use cloche_policy::{Host, HostPattern, Placement, Policy, Target, web_url};

use super::{SavedCookie, SavedOrigin, SavedState};

const MAX_NAMED: usize = 10;
/// Stands for any subdomain that no rule names.
const SOME_SUBDOMAIN: &str = "any--subdomain";

struct Reach<'a> {
    policy: &'a Policy,
    placement: Placement,
    /// Cookies and sites know no ports, so one allowed port is enough.
    ports: BTreeSet<u16>,
    left_out: BTreeSet<String>,
}

impl SavedState {
    /// Removes the rest. If there was any, gives a sentence that names its sites.
    pub fn keep_allowed(&mut self, policy: &Policy, placement: Placement) -> Option<String> {
        let egress = &policy.egress;
        let listed = egress.allow.iter().map(|rule| &rule.ports);
        let listed = listed.chain(egress.direct.iter().map(|range| &range.ports));
        let ports = listed.flat_map(|ports| ports.as_slice()).copied().chain([80, 443]).collect();
        let mut reach = Reach { policy, placement, ports, left_out: BTreeSet::new() };
        self.cookies.retain(|cookie| reach.keeps_cookie(cookie));
        self.origins.retain(|origin| reach.keeps_origin(origin));
        self.partitioned_origins.retain(|origin| reach.keeps_origin(origin));
        self.tabs.retain_mut(|tab| {
            tab.origins.retain(|origin| reach.keeps_origin(origin));
            tab.url == "about:blank" || reach.keeps_address(&tab.url)
        });
        let count = reach.left_out.len();
        let mut names: Vec<_> = reach.left_out.into_iter().take(MAX_NAMED).collect();
        names.extend((count > MAX_NAMED).then(|| format!("and {} more", count - MAX_NAMED)));
        (count > 0).then(|| {
            format!(
                "What was saved for {} was not loaded, since policy {:?} does not allow it.",
                names.join(", "),
                policy.name
            )
        })
    }
}

impl Reach<'_> {
    fn keeps_cookie(&mut self, cookie: &SavedCookie) -> bool {
        let name = cookie.domain.trim_start_matches('.');
        let reached = if cookie.domain.starts_with('.') {
            self.has_domain(name)
        } else {
            self.has_host(name)
        };
        self.note(reached, name) && self.keeps_partition(cookie.partition_key.as_deref())
    }

    fn keeps_origin(&mut self, saved: &SavedOrigin) -> bool {
        self.keeps_address(&saved.origin) && self.keeps_partition(saved.top_level_site.as_deref())
    }

    fn keeps_address(&mut self, address: &str) -> bool {
        let Ok(url) = web_url(address) else {
            return self.note(false, "an address that is not http or https");
        };
        let reached = Target::of_url(&url).is_ok_and(|target| self.has(&target));
        self.note(reached, &url.origin().ascii_serialization())
    }

    fn keeps_partition(&mut self, site: Option<&str>) -> bool {
        let Some(site) = site else { return true };
        let url = web_url(site).ok();
        let reached = url.is_some_and(|url| url.host_str().is_some_and(|it| self.has_domain(it)));
        self.note(reached, &format!("frames within {site}"))
    }

    fn note(&mut self, reached: bool, name: &str) -> bool {
        if !reached {
            self.left_out.insert(name.to_owned());
        }
        reached
    }

    fn has(&self, target: &Target) -> bool {
        self.policy.route(target, self.placement).is_ok()
    }

    fn has_host(&self, name: &str) -> bool {
        name.parse::<Host>().is_ok_and(|host| {
            self.ports.iter().any(|&port| self.has(&Target { host: host.clone(), port }))
        })
    }

    /// Whether the domain, or any host under it, can be reached.
    fn has_domain(&self, domain: &str) -> bool {
        let named = self.policy.egress.allow.iter().filter_map(|rule| match &rule.host {
            HostPattern::Any => None,
            HostPattern::Subdomains(apex) => Some(format!("{SOME_SUBDOMAIN}.{apex}")),
            HostPattern::Exact(host) => Some(host.to_string()),
        });
        let suffix = format!(".{domain}");
        let mut under = named.chain([format!("{SOME_SUBDOMAIN}{suffix}")]);
        self.has_host(domain) || under.any(|name| name.ends_with(&suffix) && self.has_host(&name))
    }
}
