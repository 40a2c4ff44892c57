//! What the browser tells the guard, and what the guard makes of it.

use cloche_policy::risk::Finding;
use cloche_policy::{Flow, Kind, Method, Refusal, Target};
use cloche_protocol::{Advice, AllowedBy, Code, Delivery, Disposition, Failure, Guarded};
use url::Url;

use crate::decision::{Decision, Judge, host_refusal};
use crate::deliveries::InFlight;
use crate::outbox::entry;
use crate::{ConnectError, Context, Effect, Guard, REFUSED_CONNECTION, Request};

const MAX_NAMED_WRITES: usize = 20;
const SOCKET_CLOSED: &str = "its socket was closed";

pub enum Event<'a> {
    /// Chromium has paused a request.
    Paused(Box<Request>),
    /// A page has made a WebSocket, whose connection will wait in the forwarder.
    SocketCreated {
        session: &'a str,
        request: Box<Request>,
    },
    SocketClosed {
        network_id: &'a str,
    },
    /// A page has sent a message, which is on its way to the forwarder.
    MessageAnnounced,
    /// The forwarder has read one, on a connection that [`crate::Messages::open`] has numbered.
    Message {
        connection: u64,
        bytes: Vec<u8>,
        is_text: bool,
    },
    MessageSent {
        id: &'a str,
    },
    ConnectionClosed(u64),
    /// The forwarder is about to pass bytes on to a host.
    BytesLeaving(&'a Target),
    /// `redirect_of`: the address that answered, if the answer is a redirect.
    Answered {
        network_id: &'a str,
        status: Option<u16>,
        redirect_of: Option<&'a str>,
    },
    /// A request has failed, or its page has given it up. `error` is Chromium's code.
    Failed {
        network_id: &'a str,
        error: &'a str,
    },
    /// A frame shows a new document.
    PageLeft {
        session: &'a str,
        tab: &'a str,
        frame: &'a str,
        url: Option<Url>,
    },
    FrameAttached {
        tab: &'a str,
        frame: &'a str,
        parent: &'a str,
    },
    FrameRemoved(&'a str),
    TabCrashed {
        tab: &'a str,
    },
    /// A tab, a cross-site frame or a worker has gone. `tab` is set for the first.
    Detached {
        session: &'a str,
        tab: Option<&'a str>,
    },
    /// Time has passed.
    Tick,
}

impl Guard {
    pub fn handle(&mut self, event: Event, cx: &Context) {
        match event {
            Event::Paused(request) => self.on_request(*request, cx),
            Event::SocketCreated { session, request } => {
                self.sockets.created(session, &request, cx.now);
                self.on_request(*request, cx);
            }
            Event::SocketClosed { network_id } => {
                self.sockets.closed(|_, id| id == network_id, cx.now);
                self.abandon(network_id, cx);
            }
            Event::MessageAnnounced => self.memory.messages.announced(cx.now),
            Event::Message { connection, bytes, is_text } => {
                if let Some(request) =
                    self.memory.messages.arrived(connection, bytes, is_text, cx.now)
                {
                    self.on_message(request, cx);
                }
            }
            Event::MessageSent { id } => {
                let ended = self.deliveries.answered(id, None, None);
                self.report_delivery(ended, cx);
            }
            Event::ConnectionClosed(connection) => {
                for id in self.memory.messages.close(connection) {
                    let ended = self.deliveries.unsent(&id, SOCKET_CLOSED);
                    self.report_delivery(ended, cx);
                }
                self.drop_holds(
                    SOCKET_CLOSED,
                    |held| held.request.connection == Some(connection),
                    cx,
                );
            }
            Event::BytesLeaving(target) => self.deliveries.bytes_leaving(target),
            Event::Answered { network_id, status, redirect_of } => {
                if redirect_of.is_none() {
                    self.memory.note_answer(network_id, cx);
                }
                let ended = self.deliveries.answered(network_id, status, redirect_of);
                self.report_delivery(ended, cx);
            }
            Event::Failed { network_id, error } => {
                let ended = self.deliveries.failed(network_id, error, cx);
                self.report_delivery(ended, cx);
                self.abandon(network_id, cx);
                self.outbox.explain_failure(network_id);
            }
            Event::FrameAttached { tab, frame, parent } => {
                self.memory.pages.frame_attached(tab, frame, parent)
            }
            Event::FrameRemoved(frame) => self.memory.forget_frame(frame),
            Event::PageLeft { session, tab, frame, url } => {
                self.memory.note_commit(tab, frame, url.as_ref(), cx);
                if frame == tab {
                    self.sockets.closed(|own, _| own == session, cx.now);
                    self.outbox.new_page();
                }
                if let Some(action) = self.action.as_mut().filter(|action| action.tab == frame) {
                    (action.owns_scripts, action.revisits) = (false, false);
                }
                self.end_approvals_of(frame, "its page was left", cx);
            }
            Event::TabCrashed { tab } => self.end_approvals_of(tab, "its page crashed", cx),
            Event::Detached { session, tab } => {
                self.sockets.closed(|own, _| own == session, cx.now);
                if let Some(tab) = tab {
                    self.end_approvals_of(tab, "its tab was closed", cx);
                    self.drop_holds("its tab was closed", |held| held.action.tab == tab, cx);
                    self.memory.forget_frame(tab);
                    self.memory.pages.closed(tab);
                }
            }
            Event::Tick => self.drop_expired(cx),
        }
    }

    pub(crate) fn judge<'a>(&'a self, cx: &'a Context) -> Judge<'a> {
        let approved = self.site_actions.running.as_ref();
        Judge {
            cx,
            action: self.action.as_ref(),
            last_input: self.last_input.as_ref(),
            memory: &self.memory,
            approved,
        }
    }

    fn on_request(&mut self, request: Request, cx: &Context) {
        // What starts a navigation again may by itself need no approval, so this comes first.
        if let Some(at) = self.permits.iter().position(|permit| permit.covers(&request, cx.now)) {
            return self.send_permitted(at, request, cx);
        }
        let judge = self.judge(cx);
        let (decision, is_caused) = (judge.decide(&request), judge.cause_of(&request).is_some());
        let flows = judge.disclosure(&request, &decision);
        self.note_request(&request, is_caused);
        if flows.is_empty() || matches!(decision, Decision::Refuse(_)) {
            return self.carry_out(request, decision, cx);
        }
        match (host_refusal(cx, &request), cx.policy.holds_disclosure(&flows)) {
            (Some((_, refusal)), _) | (_, Err(refusal)) => self.refuse(&request, &refusal, cx),
            (_, Ok(false)) => {
                self.pass_disclosure(flows, AllowedBy::Mode);
                self.carry_out(request, decision, cx);
            }
            _ if self.rejoin(&request, cx) => {}
            _ if is_caused => {
                let also =
                    if let Decision::Hold(finding) = decision { Some(finding) } else { None };
                let finding = Finding { kind: Kind::Disclosure, sign: String::new() };
                self.hold(request, (finding, also), flows, cx);
            }
            _ => self.drop_need(&request, flows, cx),
        }
    }

    fn note_request(&mut self, request: &Request, is_caused: bool) {
        let is_polled = self.memory.pages.of(request).is_some_and(|page| page.polls(request));
        match self.action.as_mut().filter(|_| is_caused) {
            _ if !request.is_for_data() || is_polled || request.preflight_for().is_some() => {}
            Some(action) => action.has_requested = true,
            None if request.is_document() => {}
            None => self.memory.pages.note_poll(request),
        }
    }

    fn on_message(&mut self, request: Request, cx: &Context) {
        let judge = self.judge(cx);
        let (decision, is_pages_own) =
            (judge.decide(&request), judge.is_pages_own_message(&request));
        if is_pages_own && !cx.person_has_control {
            self.memory.messages.learn(&request);
        }
        self.carry_out(request.clone(), decision, cx);
        if self.memory.messages.are_over_the_limit() {
            self.refuse_waiting_messages(&request, cx);
        }
    }

    fn carry_out(&mut self, request: Request, decision: Decision, cx: &Context) {
        match decision {
            Decision::Read => self.pass_read(request, cx),
            Decision::Query => {
                let entry = entry(&request, Disposition::Sent, AllowedBy::Query.reason(), cx);
                self.outbox.audit(Guarded { allowed_by: Some(AllowedBy::Query), ..entry });
                self.pass_read(request, cx);
            }
            Decision::Send(_) if self.refuse_resubmission(&request, cx) => {}
            Decision::Send(reason) => self.send(request, reason, None, cx),
            Decision::Hold(_) | Decision::Need | Decision::Drop if self.rejoin(&request, cx) => {}
            Decision::Hold(finding) => self.hold(request, (finding, None), Vec::new(), cx),
            Decision::Need => self.drop_need(&request, Vec::new(), cx),
            Decision::Drop => self.drop_unprompted(&request, cx),
            Decision::Refuse(refusal) => self.refuse(&request, &refusal, cx),
        }
    }

    /// The agent can ask for it, together with all else that its page needs.
    fn drop_need(&mut self, request: &Request, flows: Vec<Flow>, cx: &Context) {
        let (reason, rule) = match flows.first() {
            Some(Flow { from, .. }) => {
                (format!("it could carry what was read on {from} to another site"), None)
            }
            None => ("its page sent it by itself".to_owned(), request.narrowest_rule()),
        };
        let (name, dropped) =
            (request.name(cx.redact), entry(request, Disposition::Dropped, &reason, cx));
        self.memory.note_unprompted(request);
        self.stop(request);
        self.outbox.not_sent_with(request, Guarded { rule, flows: flows.clone(), ..dropped });
        self.outbox.notify_once(
            request,
            None,
            format!("{name} was dropped: {reason}."),
            Some(Advice::AskForPageNeeds),
        );
        self.memory.pages.add_need(request, name, flows);
    }

    fn drop_unprompted(&mut self, request: &Request, cx: &Context) {
        let reason = "no action was waiting on it";
        let (method, source) = (request.likely_method(), Default::default());
        // An action that has sent a write has had its effect, and must not be repeated.
        let has_had_effect =
            self.last_input.as_ref().is_some_and(|action| action.id == self.sent.0);
        let is_noise =
            request.is_unanswered() || request.evidence(&method, &source, false).is_telemetry();
        let advice = (!has_had_effect && !is_noise).then_some(Advice::LabelAction);
        self.memory.note_unprompted(request);
        self.stop(request);
        self.outbox.not_sent(request, Disposition::Dropped, reason, cx);
        self.outbox.notify_once(
            request,
            None,
            format!("{} was dropped: {reason}.", request.name(cx.redact)),
            advice,
        );
    }

    /// Chromium sends a form again when its answer is reloaded, and asks nobody. True if this is that.
    fn refuse_resubmission(&mut self, request: &Request, cx: &Context) -> bool {
        let action = self.action.as_mut().filter(|it| it.revisits && it.navigates_by(request));
        let Some(action) = action.filter(|_| !Method::is_read(&request.method)) else {
            return false;
        };
        let problem = format!(
            "that page is the answer to {}, which loading it would send again. Nothing was \
             sent. Navigate to its address, or submit the form again if you mean to.",
            request.name(cx.redact)
        );
        action.refusal = Some(Failure::new(Code::NotActionable, problem));
        self.stop(request);
        self.outbox.not_sent(
            request,
            Disposition::Dropped,
            "a reload would have sent it again",
            cx,
        );
        true
    }

    fn refuse(&mut self, request: &Request, refusal: &Refusal, cx: &Context) {
        let reason = (cx.redact)(&refusal.to_string());
        let cause = self.judge(cx).cause_of(request).map(|action| action.id.clone());
        self.stop(request);
        self.outbox.not_sent(request, Disposition::Refused, &reason, cx);
        match (self.action.as_mut(), host_refusal(cx, request)) {
            (Some(action), _) if action.navigates_by(request) => {
                action.refusal = Some(Failure::new(Code::BlockedByPolicy, reason));
            }
            (_, Some((target, refusal))) => {
                self.outbox
                    .effects
                    .push(Effect::HostBlocked { target, reason: refusal.to_string() });
            }
            _ => self.outbox.notify_once(
                request,
                cause,
                format!("A request was refused: {reason}"),
                None,
            ),
        }
    }

    /// Lets a write leave, and follows it.
    pub(crate) fn send(
        &mut self,
        request: Request,
        reason: AllowedBy,
        hold: Option<String>,
        cx: &Context,
    ) {
        self.follow(&request, reason, hold, cx);
        self.pass(request);
    }

    pub(crate) fn pass_read(&mut self, request: Request, cx: &Context) {
        self.memory.note_leaving(&request, None, cx);
        self.pass(request);
    }

    pub(crate) fn pass(&mut self, request: Request) {
        if request.is_message() {
            return self.memory.messages.decide(&request, true);
        }
        if request.is_socket() {
            return self.sockets.decide(&request.network_id, true);
        }
        let Request { paused_id, headers, .. } = request;
        self.outbox.effects.push(Effect::Continue { paused_id, headers });
    }

    pub(crate) fn stop(&mut self, request: &Request) {
        if request.is_message() {
            return self.memory.messages.decide(request, false);
        }
        if request.is_socket() {
            return self.sockets.decide(&request.network_id, false);
        }
        let (paused_id, is_document) = (request.paused_id.clone(), request.is_document());
        self.outbox.effects.push(Effect::Fail { paused_id, is_document });
    }

    /// A write that leaves is audited once more is known of it.
    pub(crate) fn follow(
        &mut self,
        request: &Request,
        reason: AllowedBy,
        hold: Option<String>,
        cx: &Context,
    ) {
        let entry = self.outbox.announce(request, Disposition::Sent, reason.reason(), cx);
        let entry = Guarded { allowed_by: Some(reason), rule: request.narrowest_rule(), ..entry };
        let is_repeat = matches!(reason, AllowedBy::LoadApproval);
        if let Some(action) =
            self.judge(cx).cause_of(request).filter(|_| !is_repeat).map(|it| it.id.clone())
        {
            if self.sent.0 != action {
                self.sent = (action, Vec::new());
            }
            self.sent
                .1
                .extend((self.sent.1.len() < MAX_NAMED_WRITES).then(|| request.name(cx.redact)));
        }
        self.memory.note_leaving(request, Some(reason), cx);
        if let Some(oldest) = self.deliveries.begin(InFlight::new(request, hold, entry, cx)) {
            self.outbox.audit(oldest);
        }
    }

    fn report_delivery(&mut self, ended: Option<(InFlight, Delivery)>, cx: &Context) {
        let Some((InFlight { entry, name, hold, url, .. }, delivery)) = ended else { return };
        let is_blocked =
            matches!((cx.connect_error)(&url, REFUSED_CONNECTION), Some(ConnectError::Blocked(_)));
        let went_well = matches!(delivery, Delivery::Sent { failure: None, .. });
        // An approved write and a blocked host have their own lines.
        if !went_well && !is_blocked && hold.is_none() {
            self.outbox.effects.push(Effect::Notify(format!("{name} {delivery}.").into()));
        }
        if let Some(entry) = entry {
            self.outbox.audit(Guarded { delivery: Some(delivery), ..entry });
        }
    }
}
