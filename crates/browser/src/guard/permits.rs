//! Approved navigations that were parked, and that their page has to start again.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::Delivery;
use serde_json::json;
use tokio::time::Instant;

use super::{Guard, Outgoing};
use crate::cdp::BROWSER;
use crate::state::State;

pub(super) const APPROVED: &str = "it was approved";

/// Lets one request pass that is the same as an approved one.
pub(super) struct Permit {
    pub hold: String,
    pub request: Outgoing,
    pub tab: String,
    pub deadline: Instant,
}

impl Permit {
    fn covers(&self, request: &Outgoing) -> bool {
        let approved = &self.request;
        let is_same = match approved.whole {
            // The approved body is put in place of whatever this one holds.
            true => {
                (&approved.resource, &approved.method, &approved.url, &approved.frame)
                    == (&request.resource, &request.method, &request.url, &request.frame)
            }
            false => approved.is_proven_same_as(request),
        };
        is_same && self.deadline > Instant::now()
    }
}

impl Guard {
    /// Whether a parked navigation that was approved has not left yet.
    pub fn awaits_restart(&self) -> bool {
        !self.permits.is_empty()
    }

    pub fn cancel_restart(&mut self) {
        self.drop_permits("its page would not submit the form again", |_| true);
    }

    pub(super) fn drop_permits(&mut self, reason: &str, is_over: impl Fn(&Permit) -> bool) {
        for permit in self.permits.extract_if(.., |permit| is_over(permit)) {
            self.deliveries.end_hold(&permit.hold, Delivery::not_sent(reason));
        }
    }
}

impl State {
    /// Sends the request if a permit covers it, and uses that up. What starts a navigation again
    /// may not look like what was approved, and may by itself need no approval.
    pub(super) fn resume_parked(&mut self, request: &Outgoing) -> bool {
        let found = self.guard.permits.iter().position(|permit| permit.covers(request));
        found.map(|at| self.send_permitted(at, request)).is_some()
    }

    fn send_permitted(&mut self, at: usize, request: &Outgoing) {
        let Permit { request: mut approved, hold, .. } = self.guard.permits.remove(at);
        approved.network_id.clone_from(&request.network_id);
        self.follow(&approved, APPROVED, Some(hold));
        if !approved.whole || approved.method == "GET" {
            return self.send(request);
        }
        let mut headers = request.headers.clone();
        for name in ["content-type", "origin"] {
            headers.remove(name);
            headers.extend(approved.headers.get(name).map(|value| (name.into(), value.clone())));
        }
        let headers = headers.iter().map(|(name, value)| json!({ "name": name, "value": value }));
        let same = json!({
            "requestId": request.paused_id,
            "postData": STANDARD.encode(&approved.body),
            "headers": headers.collect::<Vec<_>>(),
        });
        drop(self.cdp.send_raw(BROWSER, "Fetch.continueRequest", same));
    }
}
