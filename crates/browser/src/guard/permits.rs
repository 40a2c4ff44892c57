//! Approved requests that their page has to make again.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_protocol::Fate;
use serde_json::json;
use tokio::time::Instant;

use super::Outgoing;
use crate::cdp::BROWSER;
use crate::state::State;

/// Lets one request pass that is the same as an approved one.
pub(super) struct Permit {
    pub request: Outgoing,
    pub tab: String,
    pub deadline: Instant,
    pub parked: bool,
}

impl Permit {
    fn covers(&self, request: &Outgoing) -> bool {
        let approved = &self.request;
        if self.deadline <= Instant::now() || approved.resource != request.resource {
            return false;
        }
        if self.parked && approved.whole {
            // The approved body is put in place of whatever this one holds.
            return (&approved.method, &approved.url, &approved.frame)
                == (&request.method, &request.url, &request.frame);
        }
        // With no body at all to compare, nothing shows that the two are the same.
        approved.is_same_as(request) && (approved.whole || !approved.body.is_empty())
    }
}

impl State {
    /// Sends the request if an approval covers it, and uses that approval up.
    pub(super) fn use_permit(&mut self, request: &Outgoing) -> bool {
        let found = self.guard.permits.iter().position(|permit| permit.covers(request));
        found.map(|at| self.send_permitted(at, request)).is_some()
    }

    /// The same for a parked navigation. What starts it again may not look like what was approved,
    /// and may by itself need no approval.
    pub(super) fn resume_parked(&mut self, request: &Outgoing) -> bool {
        let covers = |permit: &Permit| permit.parked && permit.covers(request);
        let found = self.guard.permits.iter().position(covers);
        found.map(|at| self.send_permitted(at, request)).is_some()
    }

    fn send_permitted(&mut self, at: usize, request: &Outgoing) {
        let Permit { request: approved, parked, .. } = self.guard.permits.remove(at);
        self.note(&approved, Fate::Sent, "it was approved");
        if !parked || !approved.whole || approved.method == "GET" {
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

    /// Whether a parked navigation that was approved has not left yet.
    pub fn awaits_restart(&self) -> bool {
        self.guard.permits.iter().any(|permit| permit.parked)
    }

    pub fn cancel_restart(&mut self) {
        self.guard.permits.retain(|permit| !permit.parked);
    }
}
