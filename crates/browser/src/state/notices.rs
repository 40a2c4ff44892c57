//! What the agent is still to be told, and the events for whoever watches.

use std::mem::take;

use cloche_protocol::{Advice, Blocked, Event, Notice, Report};
use serde_json::{Value, json};
use tokio::sync::broadcast;

/// Of each kind of happening, a response tells at most this many.
pub(super) const MAX_REPORTED: usize = 10;

pub struct Notices {
    pending: Vec<Notice>,
    blocked: Vec<Blocked>,
    more_blocked: bool,
    /// A person has handed the session back.
    pub handed_back: bool,
    events: broadcast::Sender<Event>,
}

impl Default for Notices {
    fn default() -> Self {
        let (pending, blocked, events) = (Vec::new(), Vec::new(), broadcast::Sender::new(256));
        Self { pending, blocked, more_blocked: false, handed_back: false, events }
    }
}

impl Notices {
    /// For the next response.
    pub fn add(&mut self, notice: impl Into<Notice>) {
        let notice = notice.into();
        if self.pending.len() < MAX_REPORTED && !self.pending.contains(&notice) {
            self.pending.push(notice);
        }
    }

    pub fn announce(&self, kind: &str, data: Value) {
        let _ = self.events.send(Event { kind: kind.to_owned(), data });
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.events.subscribe()
    }

    pub fn withdraw(&mut self, advice: Advice) {
        self.pending.retain(|notice| notice.advice != Some(advice));
    }

    pub(super) fn has_none_like(&self, start: &str) -> bool {
        !self.pending.iter().any(|notice| notice.text.starts_with(start))
    }

    pub(super) fn add_blocked(&mut self, blocked: Blocked) {
        self.announce("blocked", json!(blocked));
        if !self.blocked.contains(&blocked) {
            self.blocked.push(blocked);
            self.more_blocked |= self.blocked.len() > MAX_REPORTED;
            self.blocked.truncate(MAX_REPORTED);
        }
    }

    pub(super) fn report(&mut self, report: &mut Report) {
        (report.blocked, report.handed_back) =
            (take(&mut self.blocked), take(&mut self.handed_back));
        report.notices.append(&mut self.pending);
        if take(&mut self.more_blocked) {
            report
                .notices
                .push(Notice::advising("More hosts were blocked.", Advice::ListBlockedRequests));
        }
    }
}
