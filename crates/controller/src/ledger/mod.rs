//! Which of a namespace's sessions hold a place, and which wait for one. No I/O.
//!
//! It is filled from a full list when a replica begins to lead. A watch may lag, so its word can
//! give a session a place, but only a deletion or a live read takes one away. The count may thus
//! be too high for a moment, and is never too low.

#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use cloche_api::StoredSession;
use jiff::Timestamp;
use kube::ResourceExt;

use crate::Settings;
use crate::metrics::{Counted, METRICS};
use crate::session::between;
use crate::waker::Waker;

/// Nothing announces that a ResourceQuota has room again, so the first in line asks.
const QUOTA_RETRY: Duration = Duration::from_millis(500);

pub(crate) struct Ledger {
    namespace: String,
    queue_length: usize,
    queue_timeout: Duration,
    /// By the session's UID.
    members: HashMap<String, Member>,
    /// By the policy's UID.
    places_taken: HashMap<String, usize>,
    /// Each is sorted.
    lines: HashMap<Line, Vec<Ticket>>,
    arrivals: u64,
    waker: Waker<StoredSession>,
    /// The API server's words, when it last refused a pod for a quota.
    pub quota_refusal: String,
}

struct Member {
    name: String,
    /// Orders the sessions that were created within one second.
    arrival: u64,
    looked_at: bool,
    /// The UID of the policy whose place it holds.
    place: Option<String>,
    waits: Option<Waiting>,
    phase: Option<Counted>,
}

struct Waiting {
    line: Line,
    since: Timestamp,
    _counted: Counted,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Line {
    /// For a place of the policy with this UID.
    Place(String),
    Quota,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    asked: Timestamp,
    arrival: u64,
    session: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Turn {
    Now,
    /// Ask again after this long, or when woken.
    Later(Duration),
    /// With the end of a sentence on why it cannot wait, which may be empty.
    Refused(String),
}

impl Ledger {
    pub fn new(namespace: &str, settings: &Settings, waker: Waker<StoredSession>) -> Self {
        Self {
            namespace: namespace.to_owned(),
            queue_length: settings.queue_length,
            queue_timeout: settings.queue_timeout,
            members: HashMap::new(),
            places_taken: HashMap::new(),
            lines: HashMap::new(),
            arrivals: 0,
            waker,
            quota_refusal: String::new(),
        }
    }

    pub fn note_watched(&mut self, session: &StoredSession) {
        self.arrivals += 1;
        let member = self.members.entry(uid(session).to_owned()).or_insert_with(|| Member {
            name: session.name_any(),
            arrival: self.arrivals,
            looked_at: false,
            place: None,
            waits: None,
            phase: None,
        });
        let phase = session.status.phase.map(|phase| format!("{phase:?}"));
        member.phase = phase.map(|it| Counted::new(METRICS.sessions.with_label_values(&[it])));
        if let Some(policy) = place_of(session) {
            self.set_place(uid(session), Some(policy));
        }
    }

    /// False for a session that the watch has not shown yet, or has shown to be gone.
    pub fn note_live(&mut self, session: &StoredSession) -> bool {
        self.set_place(uid(session), place_of(session));
        self.members.contains_key(uid(session))
    }

    pub fn forget(&mut self, uid: &str) {
        self.leave_line(uid);
        self.set_place(uid, None);
        self.members.remove(uid);
    }

    /// Forgets the sessions that were deleted while the watch was down.
    pub fn keep_only(&mut self, listed: &HashSet<String>) {
        let gone: Vec<_> =
            self.members.keys().filter(|it| !listed.contains(*it)).cloned().collect();
        gone.iter().for_each(|uid| self.forget(uid));
    }

    pub fn is_first_look(&mut self, session: &StoredSession) -> bool {
        let member = self.members.get_mut(uid(session));
        member.is_some_and(|member| !std::mem::replace(&mut member.looked_at, true))
    }

    /// On [`Turn::Now`] the place is taken, until a live read shows that it is not.
    pub fn take_place(
        &mut self,
        session: &StoredSession,
        (policy, most): (&str, usize),
        may_wait: bool,
        now: Timestamp,
    ) -> Turn {
        if self.members.get(uid(session)).is_some_and(|it| it.place.as_deref() == Some(policy)) {
            return Turn::Now;
        }
        let room = most.saturating_sub(self.places_taken.get(policy).copied().unwrap_or(0));
        let turn =
            self.line_up(session, Line::Place(policy.into()), room, may_wait && most > 0, now);
        if turn == Turn::Now {
            self.set_place(uid(session), Some(policy));
            self.leave_line(uid(session));
        }
        turn
    }

    /// Whether it may ask for a pod, which it may not while others wait for the quota.
    pub fn turn_at_quota(&mut self, session: &StoredSession, now: Timestamp) -> Turn {
        self.line_up(session, Line::Quota, 1, true, now)
    }

    /// For a session whose pod a quota has just refused.
    pub fn wait_for_quota(&mut self, session: &StoredSession, now: Timestamp) -> Turn {
        match self.line_up(session, Line::Quota, 0, true, now) {
            Turn::Later(left) => Turn::Later(left.min(QUOTA_RETRY)),
            turn => turn,
        }
    }

    pub fn is_quota_awaited(&self) -> bool {
        self.lines.contains_key(&Line::Quota)
    }

    pub fn leave_line(&mut self, uid: &str) {
        let waits = self.members.get_mut(uid).and_then(|member| member.waits.take());
        let Some(Waiting { line, .. }) = waits else { return };
        let tickets = self.lines.entry(line.clone()).or_default();
        tickets.retain(|ticket| ticket.session != uid);
        if tickets.is_empty() {
            self.lines.remove(&line);
        }
        self.wake_first(&line);
    }

    /// The first `room` of a line may go ahead.
    fn line_up(
        &mut self,
        session: &StoredSession,
        line: Line,
        room: usize,
        may_wait: bool,
        now: Timestamp,
    ) -> Turn {
        let (uid, timeout) = (uid(session), self.queue_timeout);
        if self.members.get(uid).and_then(|it| it.waits.as_ref()).is_some_and(|it| it.line != line)
        {
            self.leave_line(uid);
        }
        let Some(member) = self.members.get_mut(uid) else { return Turn::Refused(String::new()) };
        let tickets = self.lines.get(&line).map_or(&[][..], Vec::as_slice);
        if let Some(Waiting { since, .. }) = &member.waits {
            return match timeout.saturating_sub(between(*since, now)) {
                _ if tickets.iter().take(room).any(|ticket| ticket.session == uid) => Turn::Now,
                Duration::ZERO => Turn::Refused(format!(", and no room came within {timeout:?}")),
                left => Turn::Later(left),
            };
        }
        // A session that resumes goes to the back, however old it is.
        let is_new = !session.status.is_suspended() && !session.status.resumed;
        let asked = session.creation_timestamp().filter(|_| is_new).map(|time| time.0);
        let ticket = Ticket {
            asked: asked.unwrap_or_else(|| whole_second(now)),
            arrival: if is_new { member.arrival } else { self.arrivals },
            session: uid.to_owned(),
        };
        let position = tickets.partition_point(|ahead| *ahead < ticket);
        if position < room {
            return Turn::Now;
        }
        if !may_wait || self.queue_length == 0 {
            return Turn::Refused(String::new());
        }
        if tickets.len() >= self.queue_length {
            return Turn::Refused(format!(", and the queue of {} is full", self.queue_length));
        }
        self.lines.entry(line.clone()).or_default().insert(position, ticket);
        let _counted = Counted::new(METRICS.queued.with_label_values(&[&self.namespace]));
        member.waits = Some(Waiting { line, since: now, _counted });
        Turn::Later(timeout)
    }

    fn set_place(&mut self, uid: &str, policy: Option<&str>) {
        let member = self.members.get_mut(uid).filter(|it| it.place.as_deref() != policy);
        let Some(member) = member else { return };
        let freed = std::mem::replace(&mut member.place, policy.map(str::to_owned));
        if let Some(policy) = policy {
            *self.places_taken.entry(policy.to_owned()).or_default() += 1;
        }
        if let Some(freed) = freed {
            if let Some(taken @ 2..) = self.places_taken.remove(&freed) {
                self.places_taken.insert(freed.clone(), taken - 1);
            }
            self.wake_first(&Line::Place(freed));
        }
    }

    /// It wakes the next in turn when it leaves the line.
    fn wake_first(&self, line: &Line) {
        let first = self.lines.get(line).and_then(|tickets| tickets.first());
        if let Some(member) = first.and_then(|ticket| self.members.get(&ticket.session)) {
            self.waker.wake(&member.name);
        }
    }
}

fn uid(session: &StoredSession) -> &str {
    session.metadata.uid.as_deref().unwrap_or_default()
}

/// As a creation time is.
fn whole_second(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// A session that only changes its pod keeps its place meanwhile.
fn place_of(session: &StoredSession) -> Option<&str> {
    let is_changing = session.status.is_suspended()
        && session.status.pod_name.is_some()
        && session.metadata.deletion_timestamp.is_none()
        && session.spec.iter().any(|spec| !spec.suspended);
    if is_changing { session.status.policy_uid.as_deref() } else { session.running_under() }
}
