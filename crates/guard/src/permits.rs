//! Approved navigations that were cancelled, and that their page has to start again.

use std::time::{Duration, Instant};

use cloche_protocol::{AllowedBy, Delivery};

use crate::{Context, Effect, Guard, Request};

const RESTART_DEADLINE: Duration = Duration::from_secs(30);

/// Lets one request pass that is the same as an approved one.
pub(crate) struct Permit {
    hold: String,
    request: Request,
    pub tab: String,
    pub deadline: Instant,
}

impl Permit {
    pub fn covers(&self, request: &Request, now: Instant) -> bool {
        let approved = &self.request;
        let is_same = match approved.whole {
            // The approved body is put in place of whatever this one holds.
            true => {
                (&approved.resource, &approved.method, &approved.url, &approved.frame.id)
                    == (&request.resource, &request.method, &request.url, &request.frame.id)
            }
            false => approved.is_proven_same_as(request),
        };
        is_same && self.deadline > now
    }
}

impl Guard {
    /// Whether an approved navigation has not started again yet.
    pub fn awaits_restart(&self) -> bool {
        !self.permits.is_empty()
    }

    pub fn cancel_restart(&mut self) {
        self.drop_permits("its page would not submit the form again", |_| true);
    }

    pub(crate) fn permit(&mut self, hold: String, request: Request, tab: String, cx: &Context) {
        let pending = Delivery::unknown("its page is still to submit the form again");
        self.deliveries.end_hold(&hold, pending);
        self.permits.push(Permit { hold, request, tab, deadline: cx.now + RESTART_DEADLINE });
    }

    pub(crate) fn drop_permits(&mut self, reason: &str, is_over: impl Fn(&Permit) -> bool) {
        for permit in self.permits.extract_if(.., |permit| is_over(permit)) {
            self.deliveries.end_hold(&permit.hold, Delivery::not_sent(reason));
        }
    }

    /// Uses the permit up.
    pub(crate) fn send_permitted(&mut self, at: usize, request: Request, cx: &Context) {
        let Permit { request: mut approved, hold, .. } = self.permits.remove(at);
        approved.network_id.clone_from(&request.network_id);
        self.follow(&approved, AllowedBy::Approval, Some(hold), cx);
        if !approved.whole || approved.method == "GET" {
            return self.pass(request);
        }
        let Request { paused_id, mut headers, .. } = request;
        for name in ["content-type", "origin"] {
            headers.remove(name);
            headers.extend(approved.headers.get(name).map(|value| (name.into(), value.clone())));
        }
        self.outbox.effects.push(Effect::Replace { paused_id, headers, body: approved.body });
    }
}
