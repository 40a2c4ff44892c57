//! What the guard tells: the approver, the agent, the network log and the audit trail.

use std::collections::{HashSet, VecDeque};

use cloche_policy::Kind;
use cloche_policy::redaction::HIDDEN;
use cloche_protocol::{Delivery, Fate, Guarded, HeldRequest, Hold};
use serde_json::{Map, json};
use tokio::time::Instant;

use super::deliveries::Flight;
use super::holds::Held;
use super::{Guard, Outgoing};
use crate::cdp::Event;
use crate::secrets::is_credential_header;
use crate::state::{State, Unreached, push_bounded};
use crate::text::{clip, quote};

const MAX_UNTOLD: usize = 50;
const MAX_TOLD_ENDPOINTS: usize = 200;
const MAX_SHOWN_BODY_BYTES: usize = 60 * 1024;
const MAX_SHOWN_HEADERS: usize = 30;
/// The same on every request, and of no use to an approver.
pub(super) const DULL_HEADERS: [&str; 4] = ["sec-", "user-agent", "accept", "upgrade-insecure"];

#[derive(Default)]
pub(super) struct Report {
    untold: Vec<Guarded>,
    /// The endpoints that the agent has been told of on this page.
    told: HashSet<String>,
    /// Why requests were stopped, by network id, until Chromium reports them as failed.
    causes: VecDeque<(String, String)>,
}

impl Report {
    pub fn new_page(&mut self) {
        self.told.clear();
    }

    pub fn explain(&mut self, request: &Outgoing, cause: &str) {
        push_bounded(&mut self.causes, (request.network_id.clone(), cause.to_owned()), 200);
    }

    /// Past the limit only the count is kept, so that a page cannot hide how much it sent.
    fn add(&mut self, mut entry: Guarded) {
        let is_like =
            |one: &Guarded, other: &Guarded| Guarded { count: 1, ..one.clone() } == *other;
        if self.untold.len() >= MAX_UNTOLD && !self.untold.iter().any(|it| is_like(it, &entry)) {
            (entry.method, entry.url) = ("*".to_owned(), "*".to_owned());
            (entry.reason, entry.delivery) = ("too many to list".to_owned(), None);
        }
        match self.untold.iter_mut().find(|it| is_like(it, &entry)) {
            Some(like) => like.count = like.count.saturating_add(1),
            None => self.untold.push(entry),
        }
    }
}

impl Guard {
    /// `at_once`: the browser is about to go, so nothing is left for a later reply.
    pub fn take_untold(&mut self, at_once: bool) -> Vec<Guarded> {
        self.deliveries.take_untold(at_once).into_iter().for_each(|entry| self.report.add(entry));
        std::mem::take(&mut self.report.untold)
    }
}

impl State {
    pub(super) fn name(&self, request: &Outgoing) -> String {
        format!("{:.20} {}", request.likely_method(), quote(&self.redact(&request.place()), 200))
    }

    fn entry(&self, request: &Outgoing, fate: Fate, reason: &str) -> Guarded {
        let entry = Guarded {
            method: clip(&request.likely_method(), 20),
            url: clip(&self.redact(&request.place()), 300),
            fate,
            reason: clip(reason, 500),
            count: 1,
            delivery: None,
        };
        self.announce("write", json!(entry));
        entry
    }

    /// For a request that was dropped or refused.
    pub(super) fn note(&mut self, request: &Outgoing, fate: Fate, reason: &str) {
        let verb = if fate == Fate::Dropped { "dropped: " } else { "" };
        self.guard.report.explain(request, &format!("{verb}{reason}"));
        let entry = self.entry(request, fate, reason);
        self.guard.report.add(entry);
    }

    /// For a write that is let out. It is told once more is known of it.
    pub(super) fn follow(&mut self, request: &Outgoing, reason: &str, hold: Option<String>) {
        let flight = Flight {
            network_id: request.network_id.clone(),
            url: request.url.clone(),
            hold,
            entry: Some(self.entry(request, Fate::Sent, reason)),
            name: self.name(request),
            since: Instant::now(),
            has_left: false,
            was_told_as_unknown: false,
        };
        if let Some(crowded_out) = self.guard.deliveries.begin(flight) {
            self.guard.report.add(crowded_out);
        }
    }

    pub(super) fn note_landing(&mut self, event: &Event) {
        let mut deliveries = std::mem::take(&mut self.guard.deliveries);
        let landed = deliveries.land(event.method, event.params, |url| {
            let (Unreached::Blocked(why) | Unreached::Failed(why)) =
                self.why_unreached(url.as_str())?;
            Some(why)
        });
        self.guard.deliveries = deliveries;
        let Some((Flight { entry, name, hold, url, .. }, delivery)) = landed else { return };
        let is_blocked = matches!(self.why_unreached(url.as_str()), Some(Unreached::Blocked(_)));
        let went_well = matches!(delivery, Delivery::Sent { failure: None, .. });
        // An approved write and a blocked host have their own lines.
        if !went_well && !is_blocked && hold.is_none() {
            self.notice(format!("{name} {delivery}."));
        }
        if let Some(entry) = entry {
            self.guard.report.add(Guarded { delivery: Some(delivery), ..entry });
        }
    }

    /// A page that tries again and again costs the agent one line.
    pub(super) fn tell_once(&mut self, request: &Outgoing, sentence: String) {
        let told = &mut self.guard.report.told;
        if told.len() < MAX_TOLD_ENDPOINTS && told.insert(clip(&request.endpoint(), 300)) {
            self.notice(sentence);
        }
    }

    pub(super) fn drop_unasked(&mut self, request: &Outgoing) {
        self.stop(request);
        self.note(request, Fate::Dropped, "no action was waiting on it");
        let is_first = self.guard.report.told.is_empty();
        let next = " If the task needs it, repeat the action with risk: \"write\".";
        let (name, next) = (self.name(request), if is_first { next } else { "" });
        self.tell_once(request, format!("{name} was dropped: no action was waiting on it.{next}"));
    }

    /// Puts the guard's reason in the network log, in place of Chromium's error code.
    pub(super) fn explain_failure(&mut self, network_id: &str) {
        let cause = self.guard.report.causes.iter().rfind(|(id, _)| id == network_id);
        let request = self.requests.iter_mut().rfind(|request| request.id == network_id);
        if let Some(((_, cause), request)) = cause.zip(request) {
            (request.failure, request.blocked) = (Some(cause.clone()), true);
        }
    }

    pub(super) fn describe_hold(&self, held: &Held) -> Hold {
        let Held { id, claim, request, finding, .. } = held;
        let deed = match finding.kind {
            Kind::Write if request.is_socket() => "opens a WebSocket",
            Kind::Write => "is a write",
            Kind::Post => "looks like a post or a message",
            Kind::Upload => "looks like an upload",
            Kind::AccountChange => "looks like a change to an account",
            Kind::Destructive => "looks destructive",
            Kind::Payment => "looks like a payment",
        };
        let sign = (finding.kind > Kind::Write).then(|| format!(" ({})", finding.sign));
        Hold {
            id: id.clone(),
            kind: finding.kind,
            reason: format!("{} {deed}{}.", self.name(request), sign.unwrap_or_default()),
            action: clip(&self.redact(&claim.description), 300),
            origin: claim.origin.clone(),
            request: HeldRequest {
                method: clip(&request.method, 20),
                url: clip(&self.redact(request.url.as_str()), 2000),
                headers: self.shown_headers(request),
                body: self.shown_body(request),
            },
            screenshot: None,
            for_approver: None,
            is_repeat: held.is_repeat(),
        }
    }

    fn shown_headers(&self, request: &Outgoing) -> Map<String, serde_json::Value> {
        let is_shown = |name: &&String| !DULL_HEADERS.iter().any(|dull| name.starts_with(dull));
        let shown = |name: &String| {
            let value = if is_credential_header(name) {
                HIDDEN.to_owned()
            } else {
                clip(&self.redact(request.header(name)), 300)
            };
            (clip(&self.redact(name), 100), value.into())
        };
        request.headers.keys().filter(is_shown).take(MAX_SHOWN_HEADERS).map(shown).collect()
    }

    /// Says what it leaves out, since a page could put what matters there.
    fn shown_body(&self, request: &Outgoing) -> Option<String> {
        let text = self.redact(&String::from_utf8_lossy(&request.body));
        let mut shown = clip(&text, MAX_SHOWN_BODY_BYTES);
        if text.len() > MAX_SHOWN_BODY_BYTES {
            shown +=
                &format!("\n({} more bytes are not shown.)", text.len() - MAX_SHOWN_BODY_BYTES);
        }
        if !request.whole {
            shown += "\n(It also carries a file or a large body, which is not shown.)";
        }
        Some(shown).filter(|shown| !shown.is_empty())
    }
}
