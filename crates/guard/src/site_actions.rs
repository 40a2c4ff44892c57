//! Site actions that wait for approval as a whole, before their first step, and what approving one
//! lets out. A site may post by a GET or over an open WebSocket, where no request could be held.

use std::time::Instant;

use cloche_policy::{HostPattern, Kind, Target};
use cloche_protocol::commands::{Consent, Perform};
use cloche_protocol::{Code, Failure};
use serde_json::Value;

use crate::Request;

const MAX_HELD: usize = 32;

#[derive(Default)]
pub struct SiteActions {
    held: Vec<HeldSiteAction>,
    /// Approved ones that run when their command is sent again.
    approved: Vec<HeldSiteAction>,
    /// Set while an approved one runs.
    pub running: Option<ApprovedScope>,
}

pub struct HeldSiteAction {
    pub id: String,
    pub recipe: Perform,
    pub kind: Kind,
    pub page: ShownPage,
    /// What the post that it is about says.
    pub post: Value,
    pub deadline: Instant,
}

/// The page that the approver sees.
#[derive(PartialEq)]
pub struct ShownPage {
    pub frame: String,
    pub document: String,
    pub url: String,
}

/// The writes that an approved site action may make.
pub struct ApprovedScope {
    pub tab: String,
    pub hosts: Vec<HostPattern>,
    pub kind: Kind,
}

impl SiteActions {
    /// Gives its id, or that of the same one that waits already.
    pub fn hold(&mut self, new: HeldSiteAction, now: Instant) -> Result<String, Failure> {
        self.held.retain(|held| held.deadline > now);
        self.approved.retain(|held| held.deadline > now);
        let is_same = |it: &&HeldSiteAction| {
            (&it.recipe, &it.page, &it.post) == (&new.recipe, &new.page, &new.post)
        };
        if let Some(same) = self.held.iter().find(is_same) {
            return Ok(same.id.clone());
        }
        if self.held.len() + self.approved.len() >= MAX_HELD {
            let problem = format!("{MAX_HELD} site actions wait for approval already.");
            return Err(Failure::new(Code::LimitExceeded, problem));
        }
        let id = new.id.clone();
        self.held.push(new);
        Ok(id)
    }

    pub fn is_waiting(&self, hold: &str, now: Instant) -> bool {
        self.waiting(now).any(|held| held.id == hold)
    }

    /// For its decision, which can be made once.
    pub fn take(&mut self, hold: &str, now: Instant) -> Option<HeldSiteAction> {
        self.held.extract_if(.., |held| held.id == hold && held.deadline > now).next()
    }

    pub fn approve_repeat(&mut self, held: HeldSiteAction) {
        self.approved.push(held);
    }

    /// Uses the approval of this very recipe up, and gives its hold.
    pub fn take_approval(&mut self, recipe: &Perform, now: Instant) -> Option<String> {
        let mut own = self.approved.extract_if(.., |it| it.recipe == *recipe && it.deadline > now);
        own.next().map(|held| held.id)
    }

    pub(crate) fn waiting(&self, now: Instant) -> impl Iterator<Item = &HeldSiteAction> {
        self.held.iter().filter(move |held| held.deadline > now)
    }

    /// Gives their ids. One that opens its own page does not depend on the one that is shown.
    pub(crate) fn drop_those_of(&mut self, frame: &str) -> Vec<String> {
        let is_over = |held: &mut HeldSiteAction| {
            held.page.frame == frame && !matches!(held.recipe.consent, Consent::OnRepeat(_))
        };
        self.held.extract_if(.., is_over).map(|held| held.id).collect()
    }
}

impl ApprovedScope {
    /// A riskier write than the approver was told of, or one that leaves the site, is not covered.
    pub(crate) fn covers(&self, request: &Request, kind: Kind) -> bool {
        let is_own = |to: Target| self.hosts.iter().any(|host| host.matches(&to.host));
        kind <= self.kind
            && kind != Kind::Upload
            && request.may_be_from(&self.tab)
            && Target::of_url(&request.url).is_ok_and(is_own)
    }
}
