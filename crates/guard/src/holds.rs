//! Writes that wait for a decision.
//!
//! Most stay paused in Chromium. A page cannot be read while its own navigation is paused, so that
//! one is cancelled instead, and started again with the same body once approved.

use std::time::{Duration, Instant};

use cloche_policy::risk::{Finding, Source};
use cloche_policy::{AllowRule, Flow, Kind, RequestClass};
use cloche_protocol::{Advice, AllowedBy, Code, Delivery, Disposition, Failure, Notice};

use crate::decision::{Decision, Judge, classify};
use crate::messages::{MAX_WAITING, MAX_WAITING_BYTES};
use crate::sign_ins::is_callback;
use crate::{AgentAction, Context, Effect, Guard, Request};

const MAX_HELD: usize = 32;
/// Many providers take a sign-on's code for a minute, and some for half of that.
pub(crate) const CALLBACK_LIFE: Duration = Duration::from_secs(25);
/// The gateway's clock starts a moment after ours, and is the one that people see.
const GRACE: Duration = Duration::from_secs(5);

pub struct Held {
    pub id: String,
    pub action: AgentAction,
    pub request: Request,
    /// For a message, those of the same action that came after it on its socket.
    pub followers: Vec<Request>,
    pub finding: Finding,
    /// For a disclosure: what it opens, and the write that it is as well.
    pub flows: Vec<Flow>,
    pub also: Option<Finding>,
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

    /// What `always` would keep. Empty if any of it cannot be written as a rule.
    pub fn rules(&self) -> Vec<AllowRule> {
        let all: Option<Vec<_>> = self.requests().map(Request::narrowest_rule).collect();
        let mut rules = Vec::new();
        for rule in all.filter(|_| self.finding.kind == Kind::Write).into_iter().flatten() {
            rules.extend(Some(rule).filter(|rule| !rules.contains(rule)));
        }
        rules
    }

    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        std::iter::once(&self.request).chain(&self.followers)
    }

    /// As an approver is shown it: a socket's messages, one on each line.
    pub fn joined(&self) -> Request {
        let mut all = self.request.clone();
        for message in &self.followers {
            all.body.push(b'\n');
            all.body.extend(&message.body);
            all.whole &= message.whole;
        }
        all
    }

    /// Whether its answer is likely to be a file.
    pub fn is_export(&self) -> bool {
        self.request.evidence(&self.request.method, &self.action.source, true).is_export()
    }
}

pub(crate) fn deadline(cx: &Context) -> Instant {
    cx.now + cx.policy.approvals.ttl.duration() + GRACE
}

/// The policy may have changed while it waited.
fn check_again(
    Held { request, flows, .. }: &Held,
    cx: &Context,
) -> Result<(), cloche_policy::Refusal> {
    let (method, source) = (request.likely_method(), Source::default());
    let class = classify(cx.policy, request, &source, true)?;
    if class != RequestClass::ListedWrite {
        cx.policy.check_write(&request.evidence(&method, &source, true))?;
    }
    cx.policy.holds_disclosure(flows).map(drop)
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
        self.held.iter().filter(|held| held.is_paused() && !held.request.is_message())
    }

    /// Whether a message that came after its action waits, and nobody has been asked.
    pub fn has_late_message(&self) -> bool {
        self.held.iter().any(|held| self.is_next_message(held) && !held.is_offered)
    }

    fn is_next_message(&self, held: &Held) -> bool {
        let first = self.held.iter().find(|it| it.request.connection == held.request.connection);
        held.request.is_message() && first.is_some_and(|first| first.id == held.id)
    }

    /// The writes that have left during this action.
    pub fn sent_by(&self, action: &str) -> &[String] {
        if self.sent.0 == action { &self.sent.1 } else { &[] }
    }

    /// Gives the hold of this action that a person is asked about next: the riskiest, then the first.
    pub fn offer(&mut self, action: &str, cx: &Context) -> Option<String> {
        let is_own = |held: &Held| match held.request.connection {
            None => held.action.id == action && (!held.awaits_repeat || held.is_repeat()),
            socket => {
                let is_waiting =
                    |it: &Held| it.request.connection == socket && it.action.id == action;
                self.is_next_message(held) && (!held.is_offered || self.held.iter().any(is_waiting))
            }
        };
        let own = self.held.iter().enumerate().filter(|(_, held)| is_own(held));
        let (at, _) = own.rev().max_by_key(|(_, held)| (held.is_offered, held.finding.kind))?;
        let held = &mut self.held[at];
        if !std::mem::replace(&mut held.is_offered, true) {
            held.deadline = deadline(cx);
        }
        Some(held.id.clone())
    }

    /// The action's other writes go with a rejected one.
    pub fn reject(&mut self, hold: &str, cx: &Context) {
        self.reject_proposal(hold, cx);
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
                           It stays approved: do the action again, and that request is sent once.";
            return Err(Failure::new(Code::NotActionable, problem));
        }
        if let Err(refusal) = check_again(&self.held[at], cx) {
            self.drop_holds("the policy has narrowed", |held| held.id == hold, cx);
            return Err(refusal.into());
        }
        let held = self.held.remove(at);
        self.note_approval(&held, remember, cx);
        let Held { id, action, request, followers, state, .. } = held;
        let is_carried_out = request.is_message();
        let to_restart = (state == HoldState::Cancelled).then(|| request.clone());
        match to_restart {
            Some(_) => self.permit(id, request, action.tab, cx),
            None => self.send(request, AllowedBy::Approval, Some(id), cx),
        }
        followers.into_iter().for_each(|message| self.send(message, AllowedBy::Approval, None, cx));
        self.send_now_allowed(&action.id, is_carried_out, cx);
        Ok(to_restart)
    }

    /// What an approval means for later requests.
    fn note_approval(&mut self, held: &Held, remember: bool, cx: &Context) {
        let Held { request, finding, also, action, .. } = held;
        self.pass_disclosure(held.flows.clone(), AllowedBy::Approval);
        let Some(kind) =
            (if held.flows.is_empty() { Some(finding) } else { also.as_ref() }).map(|it| it.kind)
        else {
            return;
        };
        let actions = self.action.iter_mut().chain(&mut self.last_input);
        actions.filter(|own| own.id == action.id).for_each(|own| own.approved = true);
        if kind >= Kind::Upload {
            self.memory.pages.forget_file(request);
        }
        if request.is_document() && request.methods() == ["GET"] {
            self.memory.note_write_url(&request.url, kind);
        }
        if remember && finding.kind == Kind::Write {
            self.memory.approved_endpoints.extend(held.requests().map(Request::endpoint));
        }
        if is_callback(request) && cx.now > held.since + CALLBACK_LIFE {
            self.memory.sign_ins.note_lapsed(request);
            let notice = "This sign-on callback has waited, and its code may have lapsed. If the site \
                          refuses it, start the sign-in again: the next callback passes unasked.";
            self.outbox.effects.push(Effect::Notify(notice.into()));
        }
    }

    /// The action's other requests that a rule or a flow has just come to allow. If a message has
    /// carried the action out, its labels do not speak for the requests beside it.
    fn send_now_allowed(&mut self, action: &str, is_carried_out: bool, cx: &Context) {
        for mut held in std::mem::take(&mut self.held) {
            let is_own = held.action.id == action && held.is_paused() && held.followers.is_empty();
            let is_beside =
                is_own && is_carried_out && !held.request.is_message() && !held.is_offered;
            held.action.approved |= is_beside;
            let judge = Judge { action: Some(&held.action), ..self.judge(cx) };
            let decision = judge.decide(&held.request);
            let is_open = is_own && judge.disclosure(&held.request, &decision).is_empty();
            match decision {
                Decision::Send(reason) if is_open => {
                    self.send(held.request, reason, held.is_offered.then_some(held.id), cx);
                }
                Decision::Read if is_open && !held.is_offered && !held.flows.is_empty() => {
                    self.pass_read(held.request, cx)
                }
                Decision::Hold(finding) if is_beside && held.flows.is_empty() => {
                    self.held.push(Held { finding, ..held })
                }
                _ => self.held.push(held),
            }
        }
    }

    /// `also` is the write that a disclosure is as well.
    pub(crate) fn hold(
        &mut self,
        request: Request,
        (finding, also): (Finding, Option<Finding>),
        flows: Vec<Flow>,
        cx: &Context,
    ) {
        let action = self.judge(cx).cause_of(&request).cloned();
        let last = self
            .held
            .iter_mut()
            .rfind(|it| request.is_message() && it.request.connection == request.connection);
        if let Some(held) = last.filter(|it| {
            !it.is_offered && action.as_ref().is_some_and(|own| own.id == it.action.id)
        }) {
            if finding.kind > held.finding.kind {
                held.finding = finding;
            }
            return held.followers.push(request);
        }
        let Some(action) = action.filter(|_| self.held.len() < MAX_HELD) else {
            self.stop(&request);
            self.outbox.not_sent(&request, Disposition::Dropped, "too many writes are waiting", cx);
            let notice = format!("{MAX_HELD} writes are waiting for approval, so one was dropped.");
            return self.outbox.effects.push(Effect::Notify(notice.into()));
        };
        if self.action.is_none() {
            let notice =
                format!("{} came after the last action, and is held.", request.name(cx.redact));
            self.outbox
                .effects
                .push(Effect::Notify(Notice::advising(notice, Advice::AwaitMessage)));
        }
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
            followers: Vec::new(),
            finding,
            flows,
            also,
            since: cx.now,
            deadline: deadline(cx),
            is_offered: false,
            state: if blocks_page { HoldState::Cancelled } else { HoldState::Paused },
            awaits_repeat: false,
        };
        self.held.push(held);
    }

    /// All of them go, since some of them would mean something else.
    pub(crate) fn refuse_waiting_messages(&mut self, last: &Request, cx: &Context) {
        let reason =
            format!("over {MAX_WAITING} messages or {} MiB were waiting", MAX_WAITING_BYTES >> 20);
        self.drop_holds(&reason, |held| held.request.connection == last.connection, cx);
        if let Some(action) = &mut self.action {
            let problem = format!(
                "{reason} for approval, so those of this socket were dropped. Send less at a time."
            );
            action.refusal = Some(Failure::new(Code::LimitExceeded, problem));
        }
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
            is_free && !request.is_message() && held.request.is_proven_same_as(request)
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
        let asked = self.site_actions.drop_those_of(frame).into_iter();
        for hold in asked.chain(self.proposals.drop_those_of(frame)) {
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
        for Held { id, request, followers, state, is_offered, .. } in over {
            if state == HoldState::Paused {
                self.stop(&request);
            }
            followers.iter().for_each(|message| self.stop(message));
            self.outbox.not_sent(&request, Disposition::Dropped, reason, cx);
            if is_offered {
                self.deliveries.end_hold(&id, Delivery::not_sent(reason));
            } else {
                let notice = format!("{} was not sent: {reason}.", request.name(cx.redact));
                self.outbox.notify_once(&request, None, notice, None);
            }
        }
    }
}
