//! Writes that wait for a decision.
//!
//! Most stay paused in Chromium. A page cannot be read while its own navigation is paused, so that
//! one is parked instead: it is cancelled, and started again with the same body once approved.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::Kind;
use cloche_policy::risk::Finding;
use cloche_protocol::{Binding, Code, Delivery, Failure, Fate, Hold};
use tokio::time::Instant;
use url::{Position, Url};

use super::judge::{Verdict, passage};
use super::permits::{APPROVED, Permit};
use super::{Claim, Guard, Outgoing};
use crate::state::{Browser, State, push_bounded};

const MAX_HELD: usize = 32;
const MAX_WRITE_URLS: usize = 200;
/// The gateway's clock starts a moment after ours, and is the one that people see.
const GRACE: Duration = Duration::from_secs(5);
/// For a parked navigation to start again.
const RESTART_DEADLINE: Duration = Duration::from_secs(30);

pub(super) struct Held {
    pub id: String,
    pub claim: Claim,
    pub request: Outgoing,
    pub finding: Finding,
    since: Instant,
    deadline: Instant,
    place: Place,
    offered: bool,
    /// It was to be sent while its page had given it up.
    awaits_repeat: bool,
}

impl Held {
    pub fn is_repeat(&self) -> bool {
        self.awaits_repeat && self.place == Place::Paused
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Paused,
    Parked,
    /// The page gave it up, as pages do after a time. The very same request takes its place.
    Abandoned,
}

impl Guard {
    pub fn holds(&self, network_id: &str) -> bool {
        self.held.iter().any(|held| held.request.network_id == network_id)
    }

    pub fn holds_frame(&self, frame: &str) -> bool {
        self.paused().any(|held| held.request.is_document() && held.request.frame == frame)
    }

    /// Whether a person has been asked, and the session is waiting for them and not idle.
    pub fn has_offered(&self) -> bool {
        self.held.iter().any(|held| held.offered) || self.awaits_recipe()
    }

    pub fn has_paused(&self) -> bool {
        self.paused().next().is_some()
    }

    pub fn claim_of(&self, hold: &str) -> Option<Claim> {
        self.held.iter().find(|held| held.id == hold).map(|held| held.claim.clone())
    }

    pub fn request_of(&self, hold: &str) -> Option<&Outgoing> {
        self.paused().find(|held| held.id == hold).map(|held| &held.request)
    }

    pub fn held_request(&self, hold: &str) -> Option<&Outgoing> {
        self.held.iter().find(|held| held.id == hold).map(|held| &held.request)
    }

    /// Whether its page has given it up. If so, it now waits for the page to make it again.
    pub fn await_repeat(&mut self, hold: &str) -> bool {
        let abandoned = |held: &&mut Held| held.id == hold && held.place == Place::Abandoned;
        self.held.iter_mut().find(abandoned).map(|held| held.awaits_repeat = true).is_some()
    }

    /// What became of a write that a person was asked about. None while it is held.
    pub fn delivery_of(&self, hold: &str) -> Option<Delivery> {
        if self.held_request(hold).is_some() || self.holds_recipe(hold) {
            return None;
        }
        let ended = self.deliveries.ended_holds().find(|ended| ended.id == hold);
        Some(ended.map_or_else(|| Delivery::not_sent("it has expired"), |it| it.delivery.clone()))
    }

    pub fn kind_of_url(&self, url: &Url) -> Option<Kind> {
        let url = &url[..Position::AfterQuery];
        self.write_urls.iter().find(|(own, _)| own == url).map(|(_, kind)| *kind)
    }

    fn paused(&self) -> impl Iterator<Item = &Held> {
        self.held.iter().filter(|held| held.place == Place::Paused)
    }
}

impl State {
    pub(super) fn hold(&mut self, request: Outgoing, finding: Finding) {
        let Some(claim) = self.guard.claim.clone().filter(|_| self.guard.held.len() < MAX_HELD)
        else {
            self.stop(&request);
            self.note(&request, Fate::Dropped, "too many writes are waiting");
            let notice = format!("{MAX_HELD} writes are waiting for approval, so one was dropped.");
            return self.notice(notice);
        };
        let frame = self.frames.get(&request.frame).filter(|_| request.is_document());
        let parks = frame.is_some_and(|frame| {
            frame.has_own_session && (frame.committed.is_some() || request.frame == claim.tab)
        });
        if parks {
            // A frame goes to one place, so its newest navigation replaces any other.
            self.drop_holds("the page began another navigation", |held| {
                held.place == Place::Parked && held.request.frame == request.frame
            });
            self.stop(&request);
            self.guard.report.explain(&request, "held for approval");
        }
        self.guard.held.push(Held {
            id: uuid::Uuid::new_v4().to_string(),
            claim,
            request,
            finding,
            since: Instant::now(),
            deadline: self.hold_deadline(),
            place: if parks { Place::Parked } else { Place::Paused },
            offered: false,
            awaits_repeat: false,
        });
    }

    fn hold_deadline(&self) -> Instant {
        let ttl = self.binding.as_ref().map(|binding| binding.policy.approvals.ttl.duration());
        Instant::now() + ttl.unwrap_or_default() + GRACE
    }

    /// The write of this action that a person is asked about next: the gravest, and then the first.
    pub fn offer(&mut self, claim: &str) -> Option<Hold> {
        let deadline = self.hold_deadline();
        let own = self.guard.held.iter().enumerate().filter(|(_, held)| held.claim.id == claim);
        let own = own.filter(|(_, held)| !held.awaits_repeat || held.is_repeat());
        let (at, _) = own.rev().max_by_key(|(_, held)| (held.offered, held.finding.kind))?;
        let held = &mut self.guard.held[at];
        if !std::mem::replace(&mut held.offered, true) {
            held.deadline = deadline;
        }
        Some(self.describe_hold(&self.guard.held[at]))
    }

    /// The action whose paused write may be what keeps this tab from answering.
    pub fn claim_paused_in(&self, tab: &str) -> Option<String> {
        let loading = self.frames.get(tab)?.loading_since;
        let is_cause =
            |held: &&Held| held.claim.tab == tab && loading.is_none_or(|at| at < held.since);
        let newest = self.guard.paused().filter(is_cause).last();
        newest.map(|held| held.claim.id.clone())
    }

    /// The action's other writes go with a rejected one.
    pub fn reject(&mut self, hold: &str) {
        let claim = self.guard.claim_of(hold).map(|claim| claim.id);
        self.drop_holds("it was rejected", |held| Some(&held.claim.id) == claim.as_ref());
    }

    /// Gives the navigation to start again, if the write was parked.
    pub fn release(&mut self, hold: &str, remember: bool) -> Result<Option<Outgoing>, Failure> {
        self.drop_expired();
        let at = self.guard.held.iter().position(|held| held.id == hold && held.offered);
        let (Some(at), Some(binding)) = (at, self.binding.clone()) else {
            return Err(Failure::new(Code::ApprovalClosed, "the write is no longer held."));
        };
        if self.guard.held[at].place == Place::Abandoned {
            let problem = "the page gave the request up while it waited, so it has not been sent. \
                           It stays approved: do the action again, and that very request is sent once.";
            return Err(Failure::new(Code::NotActionable, problem));
        }
        if let Err(refusal) = passage(&binding.policy, &self.guard.held[at].request) {
            self.drop_holds("the policy has narrowed", |held| held.id == hold);
            return Err(refusal.into());
        }
        let Held { id, claim, request, finding, place, .. } = self.guard.held.remove(at);
        if finding.kind >= Kind::Upload {
            self.guard.given_file.remove(&claim.tab);
        }
        if request.is_document() && request.methods() == ["GET"] {
            let url = request.url[..Position::AfterQuery].to_owned();
            push_bounded(&mut self.guard.write_urls, (url, finding.kind), MAX_WRITE_URLS);
        }
        let parked = (place == Place::Parked).then(|| request.clone());
        match parked.clone() {
            Some(request) => {
                let pending = Delivery::unknown("its page is still to submit the form again");
                self.guard.deliveries.end_hold(&id, pending);
                let (tab, deadline) = (claim.tab.clone(), Instant::now() + RESTART_DEADLINE);
                self.guard.permits.push(Permit { hold: id, request, tab, deadline });
            }
            None => self.let_out(&request, APPROVED, Some(id)),
        }
        if remember && finding.kind == Kind::Write {
            self.guard.remembered.insert(request.endpoint());
            self.send_remembered(&binding, &claim);
        }
        Ok(parked)
    }

    /// The action's other writes to an endpoint that has just been allowed.
    fn send_remembered(&mut self, binding: &Binding, claim: &Claim) {
        for held in std::mem::take(&mut self.guard.held) {
            let own = held.claim.id == claim.id && held.finding.kind == Kind::Write;
            match self.judge(binding, &held.request) {
                Verdict::Send(reason) if own && held.place == Place::Paused => {
                    self.let_out(&held.request, reason, held.offered.then_some(held.id));
                }
                _ => self.guard.held.push(held),
            }
        }
    }

    pub(super) fn abandon_hold(&mut self, network_id: &str) {
        let is_it =
            |held: &Held| held.request.network_id == network_id && held.place == Place::Paused;
        self.drop_holds("the page gave it up", |held| is_it(held) && !held.offered);
        if let Some(at) = self.guard.held.iter().position(is_it) {
            self.guard.held[at].place = Place::Abandoned;
            self.stop(&self.guard.held[at].request.clone());
        }
    }

    /// Puts a request in the place of the very same one that its page gave up. It leaves only by
    /// `release`, so a page that tries again cannot send what the agent was told had not been sent.
    pub(super) fn rejoin_hold(&mut self, request: &Outgoing) -> bool {
        let claim = self.guard.claim.clone().filter(|claim| self.belongs_to(claim, request));
        let is_same = |held: &Held| {
            // Chromium may tell of a retry before it tells that the first try was given up.
            let is_retried = claim.is_none() && held.offered && held.place == Place::Paused;
            let is_free =
                held.place == Place::Abandoned || is_retried || held.is_repeat() && claim.is_some();
            is_free && held.request.is_proven_same_as(request)
        };
        let Some(at) = self.guard.held.iter().position(is_same) else { return false };
        let held = &mut self.guard.held[at];
        let running = self.guard.claim.as_ref().filter(|_| held.awaits_repeat);
        if let Some(claim) = claim.as_ref().or(running) {
            held.claim.id.clone_from(&claim.id);
        }
        let earlier = std::mem::replace(&mut held.request, request.clone());
        if std::mem::replace(&mut held.place, Place::Paused) == Place::Paused {
            self.stop(&earlier);
        }
        true
    }

    /// An approval is about the page that its approver saw.
    pub(super) fn end_approvals_of(&mut self, frame: &str, reason: &str) {
        self.drop_holds(reason, |held| {
            // A socket that a page opens as it loads can be opened again only by loading it again.
            let awaits_reload = held.awaits_repeat && held.request.is_socket();
            (held.claim.tab == frame || held.request.frame == frame) && !awaits_reload
        });
        self.guard.drop_permits(reason, |permit| permit.tab == frame);
        self.guard.drop_recipes_of(frame, reason);
    }

    pub(super) fn drop_holds(&mut self, reason: &str, is_over: impl Fn(&Held) -> bool) {
        let over: Vec<_> = self.guard.held.extract_if(.., |held| is_over(held)).collect();
        for Held { id, request, place, offered, .. } in over {
            if place == Place::Paused {
                self.stop(&request);
            }
            self.note(&request, Fate::Dropped, reason);
            if offered {
                self.guard.deliveries.end_hold(&id, Delivery::not_sent(reason));
            } else {
                self.tell_once(
                    &request,
                    format!("{} was not sent: {reason}.", self.name(&request)),
                );
            }
        }
    }

    fn drop_expired(&mut self) {
        let now = Instant::now();
        self.drop_holds("its approval expired", |held| held.deadline <= now);
        self.guard.drop_permits("its page did not submit the form again", |it| it.deadline <= now);
    }
}

/// Runs for the life of the browser.
pub async fn expire_holds(browser: Arc<Browser>) {
    let first = |State { guard, .. }: &State| {
        let permits = guard.permits.iter().map(|permit| permit.deadline);
        guard.held.iter().map(|held| held.deadline).chain(permits).min()
    };
    loop {
        let deadline = browser.until(first).await;
        browser.until_at(deadline, |state| first(state).filter(|new| *new < deadline)).await;
        browser.update(State::drop_expired);
    }
}
