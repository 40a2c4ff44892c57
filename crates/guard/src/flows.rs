//! Which sites are private, which of them the agent has been shown, and where that lets it go.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use cloche_policy::{EgressMode, Flow, Policy, Site, Target};
use cloche_protocol::saved::SavedState;
use cloche_protocol::{Mark, SavedFlows};

use crate::Request;
use crate::pages::Page;

/// Only what lets a request pass is ever forgotten.
const MAX_LOADED_FROM: usize = 5000;
const MAX_UNMARKED_SITES: usize = 5000;

#[derive(Default)]
pub struct Flows {
    /// True for a login that is certain, and false for a site that only has something in a profile.
    logins: BTreeMap<Site, bool>,
    intranet: BTreeSet<Site>,
    /// The sites of pages and frames. False for one that only a private page has embedded.
    loaded: BTreeMap<Site, bool>,
    /// The private ones among them, as of the last step.
    seen: BTreeSet<Site>,
    peers: BTreeSet<(Site, Site)>,
    /// What the caller has read elsewhere.
    pub(crate) of_caller: Vec<Mark>,
    opened: Vec<Flow>,
    /// A page's site, and another that it has loaded from.
    loaded_from: HashSet<(Site, Site)>,
}

impl Flows {
    pub(crate) fn is_private(&self, site: &Site, policy: &Policy) -> bool {
        let has_login = self.logins.contains_key(site) || self.intranet.contains(site);
        policy.egress.marks_private(site).unwrap_or(has_login)
    }

    pub(crate) fn has_login(&self, site: &Site) -> bool {
        self.logins.contains_key(site)
    }

    pub fn note_login(&mut self, site: Site) {
        self.logins.insert(site, true);
    }

    pub fn note_intranet(&mut self, site: Site) {
        self.intranet.insert(site);
    }

    pub(crate) fn note_loaded(&mut self, site: Site, within: Option<&Site>, policy: &Policy) {
        let is_embedded = within.is_some_and(|page| self.is_private(page, policy));
        if self.loaded.len() >= MAX_UNMARKED_SITES {
            self.show(policy);
            self.loaded.clear();
        }
        *self.loaded.entry(site).or_default() |= !is_embedded;
    }

    pub(crate) fn note_request(&mut self, page: &Site, to: Site) {
        if *page != to && self.loaded_from.len() < MAX_LOADED_FROM {
            self.loaded_from.insert((page.clone(), to));
        }
    }

    /// The agent is about to be told what the browser shows.
    pub fn show(&mut self, policy: &Policy) {
        // A private page's widgets leave their cookies in a profile too.
        let is_widget = |site: &Site, is_own: bool| {
            !is_own
                && self.logins.get(site) == Some(&false)
                && policy.egress.marks_private(site).is_none()
        };
        let loaded = self.loaded.iter().filter(|(site, is_own)| !is_widget(site, **is_own));
        let private = Vec::from_iter(
            loaded.map(|(site, _)| site).filter(|it| self.is_private(it, policy)).cloned(),
        );
        self.seen.extend(private);
    }

    pub fn marks(&self) -> Vec<Mark> {
        self.seen.iter().map(|site| self.mark(site)).collect()
    }

    pub(crate) fn has_marks(&self) -> bool {
        !self.seen.is_empty() || !self.of_caller.is_empty()
    }

    fn mark(&self, site: &Site) -> Mark {
        let own = self.peers.iter().filter(|(one, _)| one == site).map(|(_, other)| other);
        let given =
            self.of_caller.iter().filter(|mark| mark.site == *site).flat_map(|mark| &mark.peers);
        Mark {
            site: site.clone(),
            peers: Vec::from_iter(BTreeSet::from_iter(own.chain(given).cloned())),
        }
    }

    pub(crate) fn join(&mut self, one: &Site, other: &Site) {
        if one != other {
            self.peers.extend([(one.clone(), other.clone()), (other.clone(), one.clone())]);
        }
    }

    pub(crate) fn open(&mut self, flows: &[Flow]) {
        let new = Vec::from_iter(flows.iter().filter(|flow| !self.has_opened(flow)).cloned());
        self.opened.extend(new);
    }

    pub(crate) fn has_opened(&self, flow: &Flow) -> bool {
        self.opened.contains(flow)
    }

    fn is_open(&self, from: &Site, to: &Site, policy: &Policy) -> bool {
        let Mark { site, peers } = self.mark(from);
        let mut ends = peers.iter().chain([&site]);
        let flows = policy.egress.flows.iter().chain(&self.opened);
        ends.any(|end| end == to || flows.clone().any(|flow| flow.opens(end, to)))
            || policy.egress.marks_private(from) == Some(false)
    }

    /// The flows that must be opened before the agent does anything towards a site. `page` is the
    /// site that it acts on, which counts even if it has not been shown yet.
    pub(crate) fn needed(&self, to: &Site, page: Option<&Site>, policy: &Policy) -> Vec<Flow> {
        let marked = self.seen.iter().chain(self.of_caller.iter().map(|mark| &mark.site));
        let sources =
            BTreeSet::from_iter(marked.chain(page.filter(|it| self.is_private(it, policy))));
        let closed = sources.into_iter().filter(|from| !self.is_open(from, to, policy));
        closed.filter_map(|from| Flow::between(from, to)).collect()
    }

    /// The same for a request. `is_caused`: an action is waiting on it.
    pub(crate) fn needed_by(
        &self,
        request: &Request,
        page: Option<&Page>,
        is_caused: bool,
        policy: &Policy,
    ) -> Vec<Flow> {
        let own = page.and_then(|page| page.site.as_ref());
        let private = own.filter(|site| self.is_private(site, policy));
        if private.is_none() && !(request.is_page() && self.has_marks()) {
            return Vec::new();
        }
        let Ok(Target { host, .. }) = Target::of_url(&request.url) else { return Vec::new() };
        let (to, is_steered) = (Site::of(&host), page.is_some_and(|page| page.is_steered));
        let is_disclosure = match private {
            // A public page that moves on by itself knows nothing.
            None => is_caused || is_steered || own.is_none(),
            Some(_) if request.is_page() => true,
            Some(own) if *own == to || policy.egress.serves_assets(&host) => false,
            Some(own) => {
                let is_named =
                    policy.egress.names(&host) || policy.egress.mode == EgressMode::Audit;
                !is_named || is_steered && !self.loaded_from.contains(&(own.clone(), to.clone()))
            }
        };
        if is_disclosure { self.needed(&to, own, policy) } else { Vec::new() }
    }

    pub fn save(&self, saved: &mut SavedState) {
        saved.logins = Some(self.logins.keys().cloned().collect());
        saved.peers = self.peers.iter().cloned().collect();
        saved.history.flows =
            SavedFlows { seen: self.seen.iter().cloned().collect(), opened: self.opened.clone() };
    }

    pub fn restore(&mut self, saved: &SavedState) {
        let logins = saved.logins.clone().unwrap_or_else(|| saved.sites().collect());
        self.logins.extend(logins.into_iter().map(|site| (site, false)));
        self.peers.extend(saved.peers.iter().cloned());
        self.seen.extend(saved.history.flows.seen.iter().cloned());
        self.open(&saved.history.flows.opened);
    }
}
