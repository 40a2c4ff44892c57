//! Writes that wait for a decision.
//!
//! Most stay paused in Chromium. A page cannot be read while its own navigation is paused, so that
//! one is cancelled instead, and started again with the same body once approved.

use std::time::{Duration, Instant};

use cloche_policy::Kind;
use cloche_policy::risk::Finding;
use cloche_protocol::{AllowedBy, Code, Delivery, Disposition, Failure};
use url::Position;

use crate::decision::{Decision, classify};
use crate::{AgentAction, Context, Effect, Guard, Request, push_bounded};

const MAX_HELD: usize = 32;
const MAX_WRITE_URLS: usize = 200;
/// The gateway's clock starts a moment after ours, and is the one that people see.
const GRACE: Duration = Duration::from_secs(5);

pub struct Held {
    pub id: String,
    pub action: AgentAction,
    pub request: Request,
    pub finding: Finding,
    pub since: Instant,
    pub(crate) deadline: Instant,
    /// Whether a person has been asked.
    pub(crate) is_offered: bool,
    state: HoldState,
    /// It was to be sent while its page had given it up.
    awaits_repeat: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum HoldState {
    Paused,
    /// A navigation that we have cancelled.
    Cancelled,
    /// The page gave it up, as pages do after a time. The very same request takes its place.
    Abandoned,
}

impl Held {
    pub fn is_paused(&self) -> bool {
        self.state == HoldState::Paused
    }

    pub fn is_repeat(&self) -> bool {
        self.awaits_repeat && self.is_paused()
    }
}

fn deadline(cx: &Context) -> Instant {
    cx.now + cx.policy.approvals.ttl.duration() + GRACE
}

impl Guard {
    pub fn held(&self, hold: &str) -> Option<&Held> {
        self.held.iter().find(|held| held.id == hold)
    }

    pub fn holds_request(&self, network_id: &str) -> bool {
        self.held.iter().any(|held| held.request.network_id == network_id)
    }

    /// Oldest first.
    pub fn paused(&self) -> impl Iterator<Item = &Held> {
        self.held.iter().filter(|held| held.is_paused())
    }

    /// Gives the hold of this action that a person is asked about next: the riskiest, then the first.
    pub fn offer(&mut self, action: &str, cx: &Context) -> Option<String> {
        let own = self.held.iter_mut().filter(|held| held.action.id == action);
        let own = own.filter(|held| !held.awaits_repeat || held.is_repeat());
        let held = own.rev().max_by_key(|held| (held.is_offered, held.finding.kind))?;
        if !std::mem::replace(&mut held.is_offered, true) {
            held.deadline = deadline(cx);
        }
        Some(held.id.clone())
    }

    /// The action's other writes go with a rejected one.
    pub fn reject(&mut self, hold: &str, cx: &Context) {
        if let Some(action) = self.held(hold).map(|held| held.action.id.clone()) {
            self.drop_holds("it was rejected", |held| held.action.id == action, cx);
        }
    }

    /// Whether its page has given it up. If so, it now waits for the page to make it again.
    pub fn await_repeat(&mut self, hold: &str) -> bool {
        let abandoned = |held: &&mut Held| held.id == hold && held.state == HoldState::Abandoned;
        self.held.iter_mut().find(abandoned).map(|held| held.awaits_repeat = true).is_some()
    }

    /// Sends an approved write. For a cancelled navigation, gives what the page must start again.
    pub fn release(
        &mut self,
        hold: &str,
        remember: bool,
        cx: &Context,
    ) -> Result<Option<Request>, Failure> {
        self.drop_expired(cx);
        let Some(at) = self.held.iter().position(|held| held.id == hold && held.is_offered) else {
            return Err(Failure::new(Code::ApprovalClosed, "the write is no longer held."));
        };
        if self.held[at].state == HoldState::Abandoned {
            let problem = "the page gave the request up while it waited, so it has not been sent. \
                           It stays approved: do the action again, and that very request is sent once.";
            return Err(Failure::new(Code::NotActionable, problem));
        }
        if let Err(refusal) = classify(cx.policy, &self.held[at].request) {
            self.drop_holds("the policy has narrowed", |held| held.id == hold, cx);
            return Err(refusal.into());
        }
        let Held { id, action, request, finding, state, .. } = self.held.remove(at);
        if finding.kind >= Kind::Upload {
            self.memory.tabs_with_file.remove(&action.tab);
        }
        if request.is_document() && request.methods() == ["GET"] {
            let url = request.url[..Position::AfterQuery].to_owned();
            push_bounded(&mut self.memory.write_urls, (url, finding.kind), MAX_WRITE_URLS);
        }
        let endpoint = request.endpoint();
        let to_restart = (state == HoldState::Cancelled).then(|| request.clone());
        match to_restart {
            Some(_) => self.permit(id, request, action.tab, cx),
            None => self.send(request, AllowedBy::Approval, Some(id), cx),
        }
        if remember && finding.kind == Kind::Write {
            self.memory.approved_endpoints.insert(endpoint);
            self.send_now_allowed(&action.id, cx);
        }
        Ok(to_restart)
    }

    /// The action's other writes to an endpoint that has just been allowed.
    fn send_now_allowed(&mut self, action: &str, cx: &Context) {
        for held in std::mem::take(&mut self.held) {
            let is_own = held.action.id == action && held.finding.kind == Kind::Write;
            match self.judge(cx).decide(&held.request) {
                Decision::Send(reason) if is_own && held.is_paused() => {
                    self.send(held.request, reason, held.is_offered.then_some(held.id), cx);
                }
                _ => self.held.push(held),
            }
        }
    }

    pub(crate) fn hold(&mut self, request: Request, finding: Finding, cx: &Context) {
        let Some(action) = self.action.clone().filter(|_| self.held.len() < MAX_HELD) else {
            self.stop(&request);
            self.outbox.not_sent(&request, Disposition::Dropped, "too many writes are waiting", cx);
            let notice = format!("{MAX_HELD} writes are waiting for approval, so one was dropped.");
            return self.outbox.effects.push(Effect::Notify(notice));
        };
        let frame = &request.frame;
        let blocks_page = request.is_document()
            && frame.has_own_session
            && (frame.has_document || frame.id == action.tab);
        if blocks_page {
            // A frame goes to one place, so its newest navigation replaces any other.
            let is_replaced = |held: &Held| {
                held.state == HoldState::Cancelled && held.request.frame.id == frame.id
            };
            self.drop_holds("the page began another navigation", is_replaced, cx);
            self.stop(&request);
            self.outbox.keep_cause(&request, "held for approval".to_owned());
        }
        let held = Held {
            id: self.new_hold_id(),
            action,
            request,
            finding,
            since: cx.now,
            deadline: deadline(cx),
            is_offered: false,
            state: if blocks_page { HoldState::Cancelled } else { HoldState::Paused },
            awaits_repeat: false,
        };
        self.held.push(held);
    }

    pub(crate) fn abandon(&mut self, network_id: &str, cx: &Context) {
        let is_it = |held: &Held| held.request.network_id == network_id && held.is_paused();
        self.drop_holds("the page gave it up", |held| is_it(held) && !held.is_offered, cx);
        if let Some(at) = self.held.iter().position(is_it) {
            self.held[at].state = HoldState::Abandoned;
            self.stop(&self.held[at].request.clone());
        }
    }

    /// Puts a request in the place of the very same one that its page gave up. It leaves only by
    /// `release`, so a page that tries again cannot send what the agent was told had not been sent.
    pub(crate) fn rejoin(&mut self, request: &Request, cx: &Context) -> bool {
        let is_caused = self.judge(cx).cause_of(request).is_some();
        let is_same = |held: &&mut Held| {
            // Chromium may tell of a retry before it tells that the first try was given up.
            let is_retried = !is_caused && held.is_offered && held.is_paused();
            let is_free =
                held.state == HoldState::Abandoned || is_retried || held.is_repeat() && is_caused;
            is_free && held.request.is_proven_same_as(request)
        };
        let Some(held) = self.held.iter_mut().find(is_same) else { return false };
        if let Some(action) = self.action.as_ref().filter(|_| is_caused || held.awaits_repeat) {
            held.action.id.clone_from(&action.id);
        }
        let earlier = std::mem::replace(&mut held.request, request.clone());
        if std::mem::replace(&mut held.state, HoldState::Paused) == HoldState::Paused {
            self.stop(&earlier);
        }
        true
    }

    /// An approval is about the page that its approver saw.
    pub(crate) fn end_approvals_of(&mut self, frame: &str, reason: &str, cx: &Context) {
        let is_over = |held: &Held| {
            // A socket that a page opens as it loads can be opened again only by loading it again.
            let awaits_reload = held.awaits_repeat && held.request.is_socket();
            (held.action.tab == frame || held.request.frame.id == frame) && !awaits_reload
        };
        self.drop_holds(reason, is_over, cx);
        self.drop_permits(reason, |permit| permit.tab == frame);
        for hold in self.site_actions.drop_those_of(frame) {
            self.deliveries.end_hold(&hold, Delivery::not_sent(reason));
        }
    }

    pub(crate) fn drop_expired(&mut self, cx: &Context) {
        self.drop_holds("its approval expired", |held| held.deadline <= cx.now, cx);
        self.drop_permits("its page did not submit the form again", |it| it.deadline <= cx.now);
    }

    pub(crate) fn drop_holds(
        &mut self,
        reason: &str,
        is_over: impl Fn(&Held) -> bool,
        cx: &Context,
    ) {
        let over: Vec<_> = self.held.extract_if(.., |held| is_over(held)).collect();
        for Held { id, request, state, is_offered, .. } in over {
            if state == HoldState::Paused {
                self.stop(&request);
            }
            self.outbox.not_sent(&request, Disposition::Dropped, reason, cx);
            if is_offered {
                self.deliveries.end_hold(&id, Delivery::not_sent(reason));
            } else {
                let notice = format!("{} was not sent: {reason}.", request.name(cx.redact));
                self.outbox.notify_once(&request, notice);
            }
        }
    }
}
