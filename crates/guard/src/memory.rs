//! What earlier requests, steps and approvals mean for later requests.

use std::collections::{HashMap, HashSet, VecDeque};

use cloche_policy::{AllowRule, Kind, Site};
use cloche_protocol::AllowedBy;
use url::{Position, Url};

use crate::sign_ins::{SignIns, assertion};
use crate::{Context, Credential, Flows, Messages, Pages, Request, push_bounded};

const MAX_WRITE_URLS: usize = 200;
const MAX_SHAPES: usize = 200;

#[derive(Default)]
pub struct Memory {
    pub pages: Pages,
    pub flows: Flows,
    pub messages: Messages,
    pub(crate) sign_ins: SignIns,
    /// The addresses of pages whose GET was approved as a write.
    pub write_urls: VecDeque<(String, Kind)>,
    /// The endpoints that an approver has allowed for the rest of the session.
    pub(crate) approved_endpoints: HashSet<String>,
    /// The same for what pages need to load, and the holds whose later needs count too.
    pub(crate) approved_needs: (Vec<AllowRule>, HashSet<String>),
    /// What approvers have allowed for good.
    pub(crate) remembered: Vec<AllowRule>,
    /// The shapes of the writes that pages made with no action running.
    unprompted: VecDeque<u64>,
    /// Each frame's latest request for a document: its id, which a redirect keeps, and its site.
    documents: HashMap<String, (String, Site)>,
}

impl Memory {
    pub fn kind_of_url(&self, url: &Url) -> Option<Kind> {
        let url = &url[..Position::AfterQuery];
        self.write_urls.iter().find(|(own, _)| own == url).map(|(_, kind)| *kind)
    }

    pub(crate) fn note_write_url(&mut self, url: &Url, kind: Kind) {
        push_bounded(
            &mut self.write_urls,
            (url[..Position::AfterQuery].to_owned(), kind),
            MAX_WRITE_URLS,
        );
    }

    pub(crate) fn note_unprompted(&mut self, request: &Request) {
        push_bounded(&mut self.unprompted, request.shape(), MAX_SHAPES);
    }

    /// Whether its page has been sending it by itself.
    pub(crate) fn is_periodic(&self, request: &Request) -> bool {
        let shape = request.shape();
        self.unprompted.iter().filter(|seen| **seen == shape).count() >= 2
    }

    pub fn note_credential(&mut self, credential: Credential) {
        let site = credential.site.clone();
        self.sign_ins.note_typed(credential, self.flows.has_login(&site));
        self.flows.note_login(site);
    }

    /// The site that sends a frame on by itself: by a redirect, or from a page that has had no input.
    pub(crate) fn sender_of(&self, request: &Request) -> Option<&Site> {
        match self.documents.get(&request.frame.id) {
            Some((id, site)) if *id == request.network_id => Some(site),
            _ if self.pages.of(request).is_some_and(|page| page.has_input) && request.is_page() => {
                None
            }
            _ => self.pages.site_of(&request.frame.id),
        }
    }

    /// A request is leaving. `allowed_by` is set for a write.
    pub(crate) fn note_leaving(
        &mut self,
        request: &Request,
        allowed_by: Option<AllowedBy>,
        cx: &Context,
    ) {
        let Some(to) = request.site() else { return };
        if let Some(page) =
            self.pages.of(request).and_then(|page| page.site.clone()).filter(|_| !request.is_page())
        {
            self.flows.note_request(&page, to.clone());
        }
        if request.is_document() {
            self.note_hop(request, &to, cx);
            self.sign_ins.note_page_request(request);
            self.documents
                .insert(request.frame.id.clone(), (request.network_id.clone(), to.clone()));
        }
        if let Some(by) = allowed_by
            && let Some(from) = self.sign_ins.note_write(request, by, cx.now)
        {
            self.pages.set_steering(false);
            self.join(&[from], to);
        }
        if allowed_by == Some(AllowedBy::LoadApproval)
            && let Some(learned) = self.pages.sent_while_loading(request, cx.now)
            && self.approved_needs.1.contains(&learned.hold)
        {
            self.approved_needs.0.push(learned.rule);
        }
    }

    fn note_hop(&mut self, request: &Request, to: &Site, cx: &Context) {
        let Some(sender) =
            self.sender_of(request).filter(|_| assertion(request).is_some()).cloned()
        else {
            return;
        };
        let mut sites = self.sign_ins.carried_on(request, Some(&sender), cx.now).to_vec();
        sites.extend(cx.person_has_control.then(|| sender.clone()));
        if !sites.is_empty() {
            self.join(&sites, to.clone());
        } else if self.flows.has_login(&sender) {
            self.flows.note_login(to.clone());
        }
    }

    fn join(&mut self, sites: &[Site], to: Site) {
        sites.iter().for_each(|site| self.flows.join(site, &to));
        self.flows.note_login(to.clone());
        self.sign_ins.add_peer(to);
    }

    /// A file is shown too, though no page follows.
    pub(crate) fn note_answer(&mut self, network_id: &str, cx: &Context) {
        let found = self.documents.iter().find(|(_, (id, _))| id == network_id);
        if let Some((_, (_, site))) = found.filter(|(frame, _)| !self.pages.is_inner_frame(frame)) {
            self.flows.note_loaded(site.clone(), None, cx.policy);
        }
    }

    pub(crate) fn note_commit(&mut self, tab: &str, frame: &str, url: Option<&Url>, cx: &Context) {
        self.documents.remove(frame);
        self.pages.committed(tab, frame, url, cx.now);
        if let Some(site) = url.and_then(Site::of_url) {
            self.flows.note_loaded(
                site,
                self.pages.site_of_tab(tab).filter(|_| tab != frame),
                cx.policy,
            );
        }
        if cx.person_has_control {
            self.note_person(tab);
        }
    }

    pub(crate) fn forget_frame(&mut self, frame: &str) {
        self.documents.remove(frame);
        self.pages.frame_removed(frame);
    }

    /// A person may sign in on any page that they are shown.
    pub fn note_person(&mut self, tab: &str) {
        self.pages.set_steering(false);
        if let Some(site) = self.pages.site_of_tab(tab) {
            self.flows.note_login(site.clone());
        }
    }
}
