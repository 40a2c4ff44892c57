//! Keeps a namespace's [`Capacity`] in step with its sessions. No I/O.
//!
//! It is filled from a full list when a replica begins to lead. A watch may lag, so its word can
//! make a session count against its policy, but only a deletion or a live read ends that. The count
//! may thus be too high for a moment, and is never too low.

use std::collections::HashSet;

use cloche_api::StoredSession;
use cloche_lifecycle::{Capacity, QueueLimits, Turn, Waiter};
use jiff::Timestamp;
use kube::ResourceExt;

use crate::metrics::{Counted, METRICS};
use crate::waker::Waker;

pub(crate) struct SessionIndex {
    pub capacity: Capacity<Entry>,
    waker: Waker<StoredSession>,
}

pub(crate) struct Entry {
    name: String,
    waker: Waker<StoredSession>,
    looked_at: bool,
    phase: Option<Counted>,
    queued: Option<Counted>,
}

impl Waiter for Entry {
    fn wake(&self) {
        self.waker.wake(&self.name);
    }
}

impl SessionIndex {
    pub fn new(limits: QueueLimits, waker: Waker<StoredSession>) -> Self {
        Self { capacity: Capacity::new(limits), waker }
    }

    pub fn note_watched(&mut self, session: &StoredSession) {
        let entry = self.capacity.enter(uid(session), || Entry {
            name: session.name_any(),
            waker: self.waker.clone(),
            looked_at: false,
            phase: None,
            queued: None,
        });
        let phase = session.status.phase.map(|phase| format!("{phase:?}"));
        entry.phase = phase.map(|it| Counted::new(METRICS.sessions.with_label_values(&[it])));
        if let Some(policy) = counts_against(session) {
            self.capacity.set_running(uid(session), Some(policy));
        }
    }

    /// False for a session that the watch has not shown yet, or has shown to be gone.
    pub fn note_live(&mut self, session: &StoredSession) -> bool {
        self.capacity.set_running(uid(session), counts_against(session));
        self.capacity.waiter(uid(session)).is_some()
    }

    /// Forgets the sessions that were deleted while the watch was down.
    pub fn keep_only(&mut self, listed: &HashSet<String>) {
        let gone = self.capacity.sessions().filter(|uid| !listed.contains(*uid));
        Vec::from_iter(gone.cloned()).iter().for_each(|uid| self.capacity.forget(uid));
    }

    pub fn is_first_look(&mut self, session: &StoredSession) -> bool {
        let entry = self.capacity.waiter(uid(session));
        entry.is_some_and(|entry| !std::mem::replace(&mut entry.looked_at, true))
    }

    /// Asks for the session's turn, and keeps the metric of queued sessions.
    pub fn ask(
        &mut self,
        session: &StoredSession,
        ask: impl FnOnce(&mut Capacity<Entry>, (&str, Option<Timestamp>)) -> Turn,
    ) -> Turn {
        let is_new = !session.status.is_suspended() && !session.status.resumed;
        let created = session.creation_timestamp().filter(|_| is_new).map(|time| time.0);
        let turn = ask(&mut self.capacity, (uid(session), created));
        self.count_queued(session);
        turn
    }

    pub fn leave_queue(&mut self, session: &StoredSession) {
        self.capacity.leave_queue(uid(session));
        self.count_queued(session);
    }

    fn count_queued(&mut self, session: &StoredSession) {
        let gauge = || METRICS.queued.with_label_values(&[session.namespace().unwrap_or_default()]);
        let queued = self.capacity.is_queued(uid(session)).then(|| Counted::new(gauge()));
        if let Some(entry) = self.capacity.waiter(uid(session)) {
            entry.queued = queued;
        }
    }
}

fn uid(session: &StoredSession) -> &str {
    session.metadata.uid.as_deref().unwrap_or_default()
}

/// A session that only changes its pod keeps its room meanwhile.
fn counts_against(session: &StoredSession) -> Option<&str> {
    let is_changing = session.status.is_suspended()
        && session.status.pod_name.is_some()
        && session.metadata.deletion_timestamp.is_none()
        && session.spec.iter().any(|spec| !spec.suspended);
    if is_changing { session.status.policy_uid.as_deref() } else { session.running_under() }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    fn session(name: &str, status: Value) -> StoredSession {
        from_value(json!({"metadata": {"name": name, "uid": name}, "status": status})).unwrap()
    }

    fn has_room(index: &mut SessionIndex, name: &str) -> bool {
        let session = session(name, json!({}));
        index.ask(&session, |all, it| all.ask(it, ("p", 1), true, Timestamp::UNIX_EPOCH))
            == Turn::Now
    }

    /// Knows the sessions a and b, and has given the only room to a.
    fn full() -> SessionIndex {
        let mut index = SessionIndex::new(QueueLimits::default(), Waker::new("agents").0);
        ["a", "b"].iter().for_each(|name| index.note_watched(&session(name, json!({}))));
        assert!(has_room(&mut index, "a"));
        index
    }

    #[test]
    fn a_stale_watch_never_frees_room() {
        let mut index = full();
        index.note_watched(&session("a", json!({})));
        assert!(!has_room(&mut index, "b"));
        index.note_live(&session("a", json!({"policyUid": "p", "phase": "Failed"})));
        assert!(has_room(&mut index, "b"));
    }

    #[test]
    fn a_session_that_is_gone_takes_no_room_however_late_it_is_read() {
        let mut index = full();
        index.keep_only(&["b".to_owned()].into());
        assert!(!index.note_live(&session("a", json!({"policyUid": "p"}))));
        assert!(has_room(&mut index, "b"));
    }
}
