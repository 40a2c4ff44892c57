//! The smallest policy that would have allowed a run.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use crate::{
    ActionMode, AllowRule, Grant, HostPattern, Invalid, Kind, Method, PathPrefix, Policy, Ports,
    PrivateRange, Target,
};

/// Past this many paths for one host, a list would be too brittle to help.
const MAX_PLACES: usize = 8;
const MAX_RULES: usize = 1000;

/// Why a write was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Approved(Kind),
    /// It is ordinary, so a rule that lists it is enough.
    Listed,
    /// It left under `Allow`, and `Confirm` might have held it even if listed.
    Unasked,
}

/// What a run reached and did.
#[derive(Default)]
pub struct Run {
    /// By host and port, so that the order of events does not matter.
    sites: BTreeMap<String, BTreeMap<u16, Site>>,
    private_ranges: BTreeMap<String, PrivateRange>,
    grants: Vec<Grant>,
    approved_kinds: BTreeSet<Kind>,
    acted: bool,
    unasked: bool,
    /// Whether a write had a method that no rule can name.
    unnamed: bool,
}

#[derive(Default, PartialEq)]
struct Site {
    /// The methods sent to each path with no approval. `None` is one that no rule can name.
    free: BTreeMap<String, BTreeSet<Option<Method>>>,
    approved: BTreeSet<String>,
}

impl Run {
    /// `through` is the private range that its address needed.
    pub fn reached(&mut self, target: &Target, through: Option<PrivateRange>) {
        self.site(target);
        self.private_ranges.extend(through.map(|range| (range.to_string(), range)));
    }

    pub fn wrote(&mut self, method: &str, url: &Url, consent: Consent) {
        let Ok(target) = Target::of_url(url) else { return };
        let (site, place) = (self.site(&target), place(url));
        if let Consent::Approved(kind) = consent {
            site.approved.insert(place);
            self.approved_kinds.insert(kind);
        } else {
            let named = method.parse::<Method>().ok().filter(|known| known.is(method));
            site.free.entry(place).or_default().insert(named);
            self.unasked |= consent == Consent::Unasked;
            self.unnamed |= named.is_none();
        }
    }

    /// The agent clicked, typed or otherwise changed a page.
    pub fn acted(&mut self) {
        self.acted = true;
    }

    pub fn used(&mut self, grant: Grant) {
        if !self.grants.contains(&grant) {
            self.grants.push(grant);
            self.grants.sort_by_key(|grant| *grant as u8);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// The policy has no name yet.
    pub fn suggest(&self) -> Result<Policy, Invalid> {
        let mut policy = Policy::default();
        policy.actions.grants = self.grants.clone();
        // Under ReadOnly a listed write passes whatever its kind.
        let only_read = !self.acted && !self.unnamed && self.approved_kinds.is_empty();
        policy.actions.mode = match (only_read, self.unasked || self.unnamed) {
            (true, _) => ActionMode::ReadOnly,
            (false, false) => ActionMode::Confirm,
            (false, true) => ActionMode::Allow,
        };
        if policy.actions.mode == ActionMode::Allow {
            let high_risk = self.approved_kinds.iter().filter(|kind| **kind != Kind::Write);
            policy.approvals.require = high_risk.copied().collect();
        }
        policy.egress.private_ranges = self.private_ranges.values().copied().collect();
        for (host, ports) in &self.sites {
            let host = HostPattern::Exact(host.parse()?);
            let mut alike: Vec<(&Site, Vec<u16>)> = Vec::new();
            for (port, site) in ports {
                match alike.iter_mut().find(|(other, _)| *other == site) {
                    Some((_, ports)) => ports.push(*port),
                    None => alike.push((site, vec![*port])),
                }
            }
            for (site, ports) in alike {
                for (methods, paths) in site.rules(policy.actions.mode)? {
                    let (host, ports) = (host.clone(), Ports(ports.clone()));
                    policy.egress.allow.push(AllowRule { host, ports, methods, paths });
                }
            }
        }
        if policy.egress.allow.len() > MAX_RULES {
            return Err(Invalid(format!(
                "the run needs {} rules, and a policy holds {MAX_RULES}. Choose a shorter run",
                policy.egress.allow.len()
            )));
        }
        Ok(policy)
    }

    fn site(&mut self, target: &Target) -> &mut Site {
        self.sites.entry(target.host.to_string()).or_default().entry(target.port).or_default()
    }
}

type Rule = (Vec<Method>, Vec<PathPrefix>);

impl Site {
    fn rules(&self, mode: ActionMode) -> Result<Vec<Rule>, Invalid> {
        // The proxy does not see the paths that were read, so reads get the whole host.
        let reads = match mode {
            ActionMode::ReadOnly => Vec::new(),
            _ => vec!["GET".parse()?, "HEAD".parse()?, "OPTIONS".parse()?],
        };
        let mut rules = vec![(reads, Vec::new())];
        let mut by_methods = BTreeMap::<_, Vec<&String>>::new();
        for (place, methods) in &self.free {
            let methods: Option<Vec<_>> = methods.iter().copied().collect();
            by_methods.entry(methods.unwrap_or_default()).or_default().push(place);
        }
        // To list the method of an approved write would spare it the approval.
        if !self.approved.is_empty() {
            by_methods.entry(Vec::new()).or_default().extend(&self.approved);
        }
        for (methods, mut places) in by_methods {
            places.sort();
            places.dedup();
            if places.len() > MAX_PLACES || places.iter().any(|place| *place == "/") {
                places.clear();
            }
            let paths = places.iter().map(|place| place.parse()).collect::<Result<_, _>>()?;
            rules.push((methods, paths));
        }
        let whole = (Vec::new(), Vec::new());
        if rules[1..].contains(&whole) {
            rules.remove(0);
        }
        Ok(rules)
    }
}

/// The path up to its first segment that looks like an id, which the next run will not repeat.
fn place(url: &Url) -> String {
    let is_word = |segment: &&str| {
        let version = segment.starts_with('v') && segment.len() <= 3;
        let fits =
            |c: char| c.is_ascii_alphabetic() || "-_.".contains(c) || version && c.is_ascii_digit();
        (1..=40).contains(&segment.len()) && segment.chars().all(fits)
    };
    let words = url.path().split('/').skip(1).take_while(is_word).take(16);
    let place = format!("/{}", words.collect::<Vec<_>>().join("/"));
    let holds = place.parse::<PathPrefix>().is_ok_and(|prefix| prefix.holds(url));
    if holds { place } else { "/".to_owned() }
}
