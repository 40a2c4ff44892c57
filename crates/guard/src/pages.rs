//! What the guard knows of each tab's page: its site, what the agent has done there, and what it
//! needs in order to load.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use cloche_policy::{AllowRule, Flow, Site};
use cloche_protocol::LoadRule;
use url::{Position, Url};

use crate::Request;

const MAX_NEEDS: usize = 30;
const MAX_NEED_BYTES: usize = 1000;
const MAX_SENT: usize = 200;
const MAX_FILES: usize = 20;
const MAX_POLLED: usize = 200;
/// How long an approved page counts as loading, if the agent gives it no input.
const LOADING: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Pages {
    by_tab: HashMap<String, Page>,
    /// The site and the tab of each frame within a page.
    frames: HashMap<String, (Site, String)>,
    /// The tab that was last loaded or acted in. A worker's requests count as its own.
    current: String,
    /// Whether the agent's own text leads to the next page.
    steers: bool,
    load_rules: Vec<LoadRule>,
}

#[derive(Default)]
pub(crate) struct Page {
    pub site: Option<Site>,
    address: String,
    pub has_input: bool,
    has_text: bool,
    /// Whether what it loads may have been chosen by the agent.
    pub is_steered: bool,
    /// The size of the smallest file that it was given, and has not sent.
    pub file_bytes: Option<u64>,
    /// The names of the latest of those files.
    files: Vec<String>,
    /// The endpoints that it reads by itself.
    polled: HashSet<String>,
    needs: Vec<Need>,
    load: Option<Load>,
    /// For when it loads again.
    next_load: Option<Load>,
}

/// A request that a page made by itself, and that was dropped.
#[derive(Clone)]
pub struct Need {
    pub name: String,
    pub method: String,
    pub url: Url,
    /// Its start.
    pub body: String,
    pub rule: Option<AllowRule>,
    /// Empty unless it is a disclosure.
    pub flows: Vec<Flow>,
}

/// A person has approved what a page needs in order to load.
struct Load {
    hold: String,
    until: Instant,
    /// Each request that it has sent while loading, and the rule that covers it.
    sent: Vec<(u64, Option<AllowRule>)>,
}

impl Page {
    pub fn polls(&self, request: &Request) -> bool {
        self.polled.contains(&request.endpoint())
    }

    pub fn has_needs(&self) -> bool {
        !self.needs.is_empty() || self.load.is_some()
    }

    fn is_loading(&self, now: Instant) -> bool {
        !self.has_input && self.load.as_ref().is_some_and(|load| now < load.until)
    }

    /// A site may read and write at one endpoint, so an action gets only an exact repeat.
    pub fn has_approval_for(&self, request: &Request, is_caused: bool, now: Instant) -> bool {
        let (identity, rule) =
            (request.identity(), request.narrowest_rule().filter(|_| !is_caused));
        let was_sent = |(own, own_rule): &(u64, _)| {
            request.whole && *own == identity || rule.is_some() && *own_rule == rule
        };
        self.is_loading(now) || self.load.iter().flat_map(|load| &load.sent).any(was_sent)
    }
}

impl Pages {
    pub(crate) fn of(&self, request: &Request) -> Option<&Page> {
        self.by_tab.get(request.frame.tab.as_ref().unwrap_or(&self.current))
    }

    fn of_mut(&mut self, request: &Request) -> Option<&mut Page> {
        self.by_tab.get_mut(request.frame.tab.as_ref().unwrap_or(&self.current))
    }

    /// Tabs can hand each other what the agent gave them.
    pub(crate) fn any_has_input(&self) -> bool {
        self.by_tab.values().any(|page| page.has_input)
    }

    pub(crate) fn site_of_tab(&self, tab: &str) -> Option<&Site> {
        self.by_tab.get(tab)?.site.as_ref()
    }

    pub fn site_of(&self, frame: &str) -> Option<&Site> {
        self.frames.get(frame).map(|(site, _)| site).or_else(|| self.site_of_tab(frame))
    }

    pub(crate) fn is_inner_frame(&self, frame: &str) -> bool {
        self.frames.contains_key(frame)
    }

    /// The sites that can see input to a frame. A blank tab may be scripted by the page that opened it.
    pub(crate) fn observers(&self, tab: &str, frame: &str, is_input: bool) -> Vec<Site> {
        let mut sites =
            Vec::from_iter([tab, frame].into_iter().filter_map(|it| self.site_of(it)).cloned());
        if sites.is_empty() && is_input {
            sites.extend(self.by_tab.values().filter_map(|page| page.site.clone()));
        }
        sites.sort_unstable();
        sites.dedup();
        sites
    }

    /// A frame with no address of its own belongs to its parent's site.
    pub(crate) fn frame_attached(&mut self, tab: &str, frame: &str, parent: &str) {
        if let Some(site) = self.site_of(parent).cloned() {
            self.frames.entry(frame.to_owned()).or_insert((site, tab.to_owned()));
        }
    }

    pub(crate) fn frame_removed(&mut self, frame: &str) {
        self.frames.remove(frame);
    }

    pub(crate) fn committed(&mut self, tab: &str, frame: &str, url: Option<&Url>, now: Instant) {
        let site = url.and_then(Site::of_url);
        if frame != tab {
            self.frames.extend(site.map(|site| (frame.to_owned(), (site, tab.to_owned()))));
            return;
        }
        self.frames.retain(|_, (_, own)| own != tab);
        let left = self.by_tab.remove(tab).unwrap_or_default();
        let address = url.map(|url| url[..Position::AfterQuery].to_owned()).unwrap_or_default();
        let load = left.next_load.filter(|load| site == left.site && now < load.until);
        let page = Page {
            needs: if address == left.address && load.is_none() { left.needs } else { Vec::new() },
            site: site.or(left.site),
            address,
            is_steered: self.steers,
            load,
            ..Page::default()
        };
        self.by_tab.insert(tab.to_owned(), page);
        tab.clone_into(&mut self.current);
    }

    pub(crate) fn closed(&mut self, tab: &str) {
        self.by_tab.remove(tab);
        self.frames.retain(|_, (_, own)| own != tab);
    }

    pub(crate) fn note_input(&mut self, tab: &str, is_text: bool) {
        let page = self.by_tab.entry(tab.to_owned()).or_default();
        (page.has_input, page.is_steered) = (true, true);
        page.has_text |= is_text;
        self.steers = page.has_text;
        tab.clone_into(&mut self.current);
    }

    pub(crate) fn set_steering(&mut self, steers: bool) {
        self.steers = steers;
    }

    pub fn note_files(&mut self, tab: &str, names: &[String], smallest: u64) {
        let page = self.by_tab.entry(tab.to_owned()).or_default();
        page.file_bytes = Some(page.file_bytes.map_or(smallest, |known| known.min(smallest)));
        page.files.retain(|known| !names.contains(known));
        page.files.splice(0..0, names.iter().cloned());
        page.files.truncate(MAX_FILES);
    }

    pub fn files_of(&self, tab: &str) -> &[String] {
        self.by_tab.get(tab).map_or(&[], |page| &page.files)
    }

    pub(crate) fn forget_file(&mut self, request: &Request) {
        if let Some(page) = self.of_mut(request) {
            (page.file_bytes, page.files) = (None, Vec::new());
        }
    }

    pub(crate) fn note_poll(&mut self, request: &Request) {
        if let Some(page) = self.of_mut(request).filter(|page| page.polled.len() < MAX_POLLED) {
            page.polled.insert(request.endpoint());
        }
    }

    pub(crate) fn add_need(&mut self, request: &Request, name: String, flows: Vec<Flow>) {
        let Some(Page { needs, .. }) = self.of_mut(request) else { return };
        let is_known = |need: &Need| need.name == name || !flows.is_empty() && need.flows == flows;
        if needs.len() < MAX_NEEDS && !needs.iter().any(is_known) {
            let body =
                cloche_protocol::clip(&String::from_utf8_lossy(&request.body), MAX_NEED_BYTES);
            needs.push(Need {
                name,
                method: request.method.clone(),
                url: request.url.clone(),
                body,
                rule: request.narrowest_rule(),
                flows,
            });
        }
    }

    pub(crate) fn needs(&self, tab: &str) -> &[Need] {
        self.by_tab.get(tab).map_or(&[], |page| &page.needs)
    }

    /// Forgets those that a rule or a flow has come to allow.
    pub(crate) fn retain_needs(&mut self, is_open: impl Fn(&Need) -> bool) {
        self.by_tab.values_mut().for_each(|page| page.needs.retain(&is_open));
    }

    pub(crate) fn approve_load(&mut self, tab: &str, hold: String, now: Instant) {
        if let Some(page) = self.by_tab.get_mut(tab) {
            page.next_load = Some(Load { hold, until: now + LOADING, sent: Vec::new() });
        }
    }

    /// Gives the rule, if it is new.
    pub(crate) fn sent_while_loading(
        &mut self,
        request: &Request,
        now: Instant,
    ) -> Option<LoadRule> {
        let page = self.of_mut(request).filter(|page| page.is_loading(now))?;
        let load = page.load.as_mut().filter(|load| load.sent.len() < MAX_SENT)?;
        let rule = request.narrowest_rule();
        let is_new = load.sent.iter().all(|(_, own)| *own != rule);
        load.sent.push((request.identity(), rule.clone()));
        let learned = LoadRule { hold: load.hold.clone(), rule: rule.filter(|_| is_new)? };
        self.load_rules.push(learned.clone());
        Some(learned)
    }

    pub fn take_load_rules(&mut self) -> Vec<LoadRule> {
        std::mem::take(&mut self.load_rules)
    }
}
