//! What the agent is about to do, and what a person is asked about before it does.

use cloche_policy::{Flow, Kind, Site};
use cloche_protocol::{AllowedBy, Code, Delivery, Disposition, Failure, Guarded, Standing};
use url::Url;

use crate::{Context, Guard, Need, Proposal, Subject};

impl Guard {
    pub fn take_standing(&mut self, Standing { rules, marks, .. }: &Standing) {
        self.memory.remembered.clone_from(rules);
        self.memory.flows.of_caller.clone_from(marks);
        self.memory
            .pages
            .retain_needs(|need| !need.rule.as_ref().is_some_and(|it| rules.contains(it)));
    }

    /// The running action gives its page input. `is_text`: that is of the agent's own writing.
    pub fn note_input(&mut self, is_text: bool) {
        if let Some(action) = &self.action {
            self.memory.pages.note_input(&action.tab, is_text);
            self.memory.sign_ins.note_choice(false);
            self.last_input = Some(action.clone());
        }
    }

    /// Gives the flows that a person must open before the agent opens this address.
    pub fn check_address(&mut self, url: &Url, cx: &Context) -> Result<Vec<Flow>, Failure> {
        let flows = self.check_sites(Site::of_url(url).as_slice(), cx)?;
        if flows.is_empty() {
            // A page may show what its address says, a picture's address too.
            let has_text =
                url.query().is_some() || url.fragment().is_some() || url.path().contains('%');
            self.memory.pages.set_steering(has_text && self.memory.flows.has_marks());
            self.memory.sign_ins.note_choice(true);
        }
        Ok(flows)
    }

    /// The same before it gives input to a frame, or moves within it.
    pub fn check_frame(
        &mut self,
        tab: &str,
        frame: &str,
        is_input: bool,
        cx: &Context,
    ) -> Result<Vec<Flow>, Failure> {
        self.check_sites(&self.memory.pages.observers(tab, frame, is_input), cx)
    }

    pub fn check_sites(&mut self, sites: &[Site], cx: &Context) -> Result<Vec<Flow>, Failure> {
        let sites = sites.iter().filter(|_| !cx.is_restoring);
        let flows =
            Vec::from_iter(sites.flat_map(|to| self.memory.flows.needed(to, None, cx.policy)));
        let Some(Flow { to, .. }) = flows.first() else { return Ok(flows) };
        match cx.policy.holds_disclosure(&flows) {
            Ok(true) => Ok(flows),
            Ok(false) => {
                self.pass_disclosure(flows, AllowedBy::Mode);
                Ok(Vec::new())
            }
            Err(refusal) => {
                let entry = Guarded::new(
                    DISCLOSURE.into(),
                    to.to_string(),
                    Disposition::Refused,
                    refusal.to_string(),
                );
                self.outbox.audit(Guarded { flows, ..entry });
                Err(refusal.into())
            }
        }
    }

    /// Records each pair once.
    pub(crate) fn pass_disclosure(&mut self, flows: Vec<Flow>, allowed_by: AllowedBy) {
        if allowed_by == AllowedBy::Approval {
            self.memory.flows.open(&flows);
            let (pages, opened) = (&mut self.memory.pages, &self.memory.flows);
            pages.retain_needs(|need| {
                need.flows.is_empty() || !need.flows.iter().all(|it| opened.has_opened(it))
            });
        }
        for flow in flows {
            if self.outbox.is_new_flow(&flow) {
                let entry = Guarded::new(
                    DISCLOSURE.into(),
                    flow.to.to_string(),
                    Disposition::Sent,
                    allowed_by.reason().into(),
                );
                self.outbox.audit(Guarded {
                    allowed_by: Some(allowed_by),
                    flows: vec![flow],
                    ..entry
                });
            }
        }
    }

    /// What the tab's page has been denied. Disclosures are asked about first, and apart.
    pub fn needs_of(&self, tab: &str) -> Option<Subject> {
        let needs = self.memory.pages.needs(tab).iter().cloned();
        let (writes, disclosures): (Vec<Need>, _) = needs.partition(|need| need.flows.is_empty());
        [disclosures, writes].into_iter().find(|needs| !needs.is_empty()).map(Subject::Needs)
    }

    pub fn propose(
        &mut self,
        tab: &str,
        subject: Subject,
        cx: &Context,
    ) -> Result<Proposal, Failure> {
        let (id, tab, deadline) = (self.new_hold_id(), tab.to_owned(), crate::holds::deadline(cx));
        self.proposals.add(Proposal { id, tab, subject, deadline }, cx.now)
    }

    pub(crate) fn reject_proposal(&mut self, hold: &str, cx: &Context) {
        if self.proposals.take(hold, cx.now).is_some() {
            self.end_hold(hold, Delivery::not_sent("it was rejected"));
        }
    }

    /// Gives what the browser must now do. `remember`: its like passes for the rest of the session.
    pub fn approve(
        &mut self,
        hold: &str,
        remember: bool,
        cx: &Context,
    ) -> Result<Proposal, Failure> {
        let expired =
            || Failure::new(Code::ApprovalClosed, "it is no longer held. Nothing was done.");
        let proposal = self.proposals.take(hold, cx.now).ok_or_else(expired)?;
        self.end_hold(hold, Delivery::not_sent("the policy has narrowed"));
        let flows = proposal.subject.flows();
        cx.policy.holds_disclosure(&flows)?;
        self.pass_disclosure(flows, AllowedBy::Approval);
        if proposal.subject.kind() == Kind::Write {
            self.memory.pages.approve_load(&proposal.tab, hold.to_owned(), cx.now);
            self.memory.approved_needs.1.extend(remember.then(|| hold.to_owned()));
        }
        self.end_hold(hold, Delivery::unknown("it was cut short"));
        Ok(proposal)
    }
}

/// Stands in the audit trail where a request's method would.
const DISCLOSURE: &str = "DISCLOSURE";
