//! The smallest policy that would have allowed a run.

use std::collections::{BTreeMap, BTreeSet};

use url::Url;

use crate::unmatchable::leads_to_one_of;
use crate::{
    ActionMode, AllowRule, Content, Flow, Grant, HostPattern, Invalid, Kind, Method, PathPrefix,
    Policy, Ports, PrivateRange, Target,
};

const MAX_PATHS: usize = 64;
const MAX_RULES: usize = 1000;

/// Why a write was sent, or that it was not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consent {
    Approved(Kind),
    /// It is ordinary, so a rule that lists it is enough.
    Listed,
    /// It left under `Allow`, and `Confirm` might have held it even if listed.
    Unasked,
    /// A GraphQL query or a sign-in, which passes wherever its method and path do.
    Exempt,
    /// Its page sent it as it loaded, and nobody was asked.
    Dropped,
}

/// What a run reached and did.
#[derive(Default)]
pub struct Run {
    /// By host and port, so that the order of events does not matter.
    targets: BTreeMap<String, BTreeSet<u16>>,
    writes: Vec<(AllowRule, Consent)>,
    asset_hosts: Vec<HostPattern>,
    flows: Vec<Flow>,
    private_ranges: BTreeMap<String, PrivateRange>,
    grants: Vec<Grant>,
    acted: bool,
}

impl Run {
    /// `through` is the private range that its address needed.
    pub fn reached(&mut self, target: &Target, through: Option<PrivateRange>) {
        self.targets.entry(target.host.to_string()).or_default().insert(target.port);
        self.private_ranges.extend(through.map(|range| (range.to_string(), range)));
    }

    /// `rule` is the narrowest that covers it, if its record has one.
    pub fn wrote(&mut self, method: &str, url: &Url, rule: Option<AllowRule>, consent: Consent) {
        let Ok(target) = Target::of_url(url) else { return };
        let by_address = || AllowRule::narrowest(method, url, &Content::default());
        let rule = rule.or_else(by_address).unwrap_or_else(|| {
            let paths = Vec::from_iter(PathPrefix::generalised(url));
            let methods = Vec::from_iter(method.parse::<Method>().ok().filter(|it| it.is(method)));
            let whole =
                AllowRule::new(HostPattern::Exact(target.host.clone()), Ports(vec![target.port]));
            AllowRule { methods, exact_paths: !paths.is_empty(), paths, ..whole }
        });
        if consent != Consent::Dropped {
            self.reached(&target, None);
        }
        // Under Allow, what is said on a socket is not read.
        if consent == Consent::Unasked && rule.lists(Method::WEBSOCKET) {
            let methods = Vec::from_iter(Method::MESSAGE.parse());
            self.add(AllowRule { methods, fields: Default::default(), ..rule.clone() }, consent);
        }
        self.add(rule, consent);
    }

    /// A rule that an approver's `always` has kept.
    pub fn remembered(&mut self, rule: AllowRule) {
        match rule.methods.is_empty() {
            true => self.asset_hosts.extend(rule.assets_only.then_some(rule.host)),
            false => self.add(rule, Consent::Listed),
        }
    }

    pub fn revoked(&mut self, rule: &AllowRule) {
        self.writes.retain(|(own, consent)| own != rule || *consent != Consent::Listed);
    }

    pub fn disclosed(&mut self, flow: Flow) {
        if !self.flows.contains(&flow) {
            self.flows.push(flow);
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
        self.targets.is_empty()
    }

    /// What pages tried to send as they loaded, and nobody allowed.
    pub fn candidates(&self) -> Vec<AllowRule> {
        let dropped = self.with(|consent| consent == Consent::Dropped);
        merged(
            dropped.filter(|rule| !self.has(rule, |consent| consent != Consent::Dropped)).cloned(),
        )
    }

    /// The policy has no name yet.
    pub fn suggest(&self) -> Result<Policy, Invalid> {
        let mut policy = Policy::default();
        policy.actions.grants = self.grants.clone();
        policy.actions.mode = self.mode();
        if policy.actions.mode == ActionMode::Allow {
            let is_approved =
                |kind: &&Kind| self.with(|it| it == Consent::Approved(**kind)).next().is_some();
            policy.approvals.require =
                Kind::WRITES[1..].iter().filter(is_approved).copied().collect();
        }
        policy.egress.private_ranges = self.private_ranges.values().copied().collect();
        let refuses_others = policy.actions.mode.refuses_writes();
        let writes = merged(self.writes.iter().filter_map(|it| self.rule_for(it, refuses_others)));
        for (host, ports) in &self.targets {
            let host = host.parse()?;
            // The proxy does not see the paths that were read, so reads get the whole host.
            let mut reads = AllowRule::new(
                HostPattern::Exact(host),
                Ports(Vec::from_iter(ports.iter().copied())),
            );
            reads.assets_only = self.asset_hosts.contains(&reads.host);
            if !refuses_others && !reads.assets_only {
                reads.methods = vec!["GET".parse()?, "HEAD".parse()?, "OPTIONS".parse()?];
            }
            let own = Vec::from_iter(writes.iter().filter(|rule| rule.host == reads.host).cloned());
            policy.egress.allow.extend([reads].into_iter().chain(own));
        }
        // One whose site the proxy never reached could not match.
        let is_reached = |flow: &&Flow| leads_to_one_of(flow, &policy.egress.allow);
        policy.egress.flows = self.flows.iter().filter(is_reached).cloned().collect();
        if policy.egress.allow.len() > MAX_RULES {
            return Err(Invalid(format!(
                "the run needs {} rules, and a policy holds {MAX_RULES}. Choose a shorter run",
                policy.egress.allow.len()
            )));
        }
        Ok(policy)
    }

    /// Under ReadOnly and NoWrites, a listed write passes whatever its kind.
    fn mode(&self) -> ActionMode {
        let is_free = |consent| matches!(consent, Consent::Listed | Consent::Unasked);
        let has_unnamed = self.with(is_free).any(|rule| rule.methods.is_empty());
        let asks = self
            .writes
            .iter()
            .any(|it| matches!(it.1, Consent::Approved(_)) && !self.is_needed(it));
        match (asks, self.acted) {
            _ if has_unnamed => ActionMode::Allow,
            (true, _) if self.with(|it| it == Consent::Unasked).next().is_some() => {
                ActionMode::Allow
            }
            (true, _) => ActionMode::Confirm,
            (false, true) => ActionMode::NoWrites,
            (false, false) => ActionMode::ReadOnly,
        }
    }

    /// An ordinary write that a page needs in order to load, and that a person has approved.
    fn is_needed(&self, (rule, consent): &(AllowRule, Consent)) -> bool {
        *consent == Consent::Approved(Kind::Write) && self.has(rule, |it| it == Consent::Dropped)
    }

    fn rule_for(&self, write: &(AllowRule, Consent), refuses_others: bool) -> Option<AllowRule> {
        let (rule, consent) = write;
        let is_covered = rule.lists("GET") || rule.lists(Method::MESSAGE) || refuses_others;
        match consent {
            Consent::Listed | Consent::Unasked => Some(rule.clone()),
            _ if self.is_needed(write) => Some(rule.clone()),
            Consent::Dropped => None,
            _ if is_covered => None,
            // To list the method of an approved write would spare it the approval.
            _ => Some(AllowRule {
                methods: Vec::new(),
                operations: Vec::new(),
                fields: Default::default(),
                ..rule.clone()
            }),
        }
    }

    fn add(&mut self, rule: AllowRule, consent: Consent) {
        if !self.has(&rule, |own| own == consent) {
            self.writes.push((rule, consent));
        }
    }

    fn with(&self, fits: impl Fn(Consent) -> bool) -> impl Iterator<Item = &AllowRule> {
        self.writes.iter().filter(move |(_, consent)| fits(*consent)).map(|(rule, _)| rule)
    }

    fn has(&self, rule: &AllowRule, fits: impl Fn(Consent) -> bool) -> bool {
        self.with(fits).any(|own| own == rule)
    }
}

/// Joins the rules that differ only in their paths.
fn merged(rules: impl Iterator<Item = AllowRule>) -> Vec<AllowRule> {
    let mut rules = Vec::from_iter(rules);
    rules.sort_by_cached_key(|rule| serde_json::json!(rule).to_string());
    rules.dedup();
    let mut all = Vec::<AllowRule>::new();
    for rule in rules {
        let takes_it = |own: &&mut AllowRule| {
            (1..MAX_PATHS).contains(&own.paths.len())
                && !rule.paths.is_empty()
                && AllowRule { paths: rule.paths.clone(), ..(**own).clone() } == rule
        };
        match all.iter_mut().find(takes_it) {
            Some(own) => own.paths.extend(rule.paths),
            None => all.push(rule),
        }
    }
    all
}
