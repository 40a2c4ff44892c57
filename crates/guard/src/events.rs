//! What the browser tells the guard, and what the guard makes of it.

use cloche_policy::{Refusal, Target};
use cloche_protocol::{AllowedBy, Code, Delivery, Disposition, Failure, Guarded};

use crate::decision::{Decision, Judge, host_refusal};
use crate::deliveries::InFlight;
use crate::{ConnectError, Context, Effect, Guard, Request, push_bounded};

const REMEMBERED_SHAPES: usize = 200;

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
        frame: &'a str,
        is_tab: bool,
    },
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
            Event::BytesLeaving(target) => self.deliveries.bytes_leaving(target),
            Event::Answered { network_id, status, redirect_of } => {
                let ended = self.deliveries.answered(network_id, status, redirect_of);
                self.report_delivery(ended, cx);
            }
            Event::Failed { network_id, error } => {
                let ended = self.deliveries.failed(network_id, error, cx);
                self.report_delivery(ended, cx);
                self.abandon(network_id, cx);
                self.outbox.explain_failure(network_id);
            }
            Event::PageLeft { session, frame, is_tab } => {
                if is_tab {
                    self.sockets.closed(|own, _| own == session, cx.now);
                    self.memory.tabs_with_file.remove(frame);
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
                self.drop_holds("its tab was closed", |it| Some(&*it.action.tab) == tab, cx);
            }
            Event::Tick => self.drop_expired(cx),
        }
    }

    pub(crate) fn judge<'a>(&'a self, cx: &'a Context) -> Judge<'a> {
        let approved = self.site_actions.running.as_ref();
        Judge { cx, action: self.action.as_ref(), memory: &self.memory, approved }
    }

    fn on_request(&mut self, request: Request, cx: &Context) {
        // What starts a navigation again may by itself need no approval, so this comes first.
        if let Some(at) = self.permits.iter().position(|permit| permit.covers(&request, cx.now)) {
            return self.send_permitted(at, request, cx);
        }
        match self.judge(cx).decide(&request) {
            Decision::Read => self.pass(request),
            Decision::Send(_) if self.refuse_resubmission(&request, cx) => {}
            Decision::Send(reason) => self.send(request, reason, None, cx),
            Decision::Hold(_) | Decision::Drop if self.rejoin(&request, cx) => {}
            Decision::Hold(finding) => self.hold(request, finding, cx),
            Decision::Drop => {
                push_bounded(&mut self.memory.unprompted, request.shape(), REMEMBERED_SHAPES);
                self.stop(&request);
                self.outbox.dropped_unprompted(&request, cx);
            }
            Decision::Refuse(refusal) => self.refuse(&request, &refusal, cx),
        }
    }

    /// Chromium sends a form again when its answer is reloaded, and asks nobody. True if this is that.
    fn refuse_resubmission(&mut self, request: &Request, cx: &Context) -> bool {
        let action = self.action.as_mut().filter(|it| it.revisits && it.navigates_by(request));
        let Some(action) = action else { return false };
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
            _ => self.outbox.notify_once(request, format!("A request was refused: {reason}")),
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

    pub(crate) fn pass(&mut self, request: Request) {
        if request.is_socket() {
            return self.sockets.decide(&request.network_id, true);
        }
        let Request { paused_id, headers, .. } = request;
        self.outbox.effects.push(Effect::Continue { paused_id, headers });
    }

    pub(crate) fn stop(&mut self, request: &Request) {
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
        let entry = Guarded { allowed_by: Some(reason), ..entry };
        if let Some(oldest) = self.deliveries.begin(InFlight::new(request, hold, entry, cx)) {
            self.outbox.audit(oldest);
        }
    }

    fn report_delivery(&mut self, ended: Option<(InFlight, Delivery)>, cx: &Context) {
        let Some((InFlight { entry, name, hold, url, .. }, delivery)) = ended else { return };
        let is_blocked = matches!((cx.connect_error)(&url), Some(ConnectError::Blocked(_)));
        let went_well = matches!(delivery, Delivery::Sent { failure: None, .. });
        // An approved write and a blocked host have their own lines.
        if !went_well && !is_blocked && hold.is_none() {
            self.outbox.effects.push(Effect::Notify(format!("{name} {delivery}.")));
        }
        if let Some(entry) = entry {
            self.outbox.audit(Guarded { delivery: Some(delivery), ..entry });
        }
    }
}
