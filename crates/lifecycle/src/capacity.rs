//! Which sessions count against a policy's `maxSessions`, and in what order the others wait.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use jiff::Timestamp;

use crate::between;

/// Nothing announces that a ResourceQuota has room again, so the first in its queue asks.
const QUOTA_RETRY: Duration = Duration::from_millis(500);

/// For each policy, and for the quota. The default lets nobody wait.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueLimits {
    pub length: u16,
    pub timeout: Duration,
}

/// Told when it is worth asking again.
pub trait Waiter {
    fn wake(&self);
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Now,
    /// Ask again after this long, or when woken.
    Later(Duration),
    Refused(NoRoom),
}

/// Displays as the end of a sentence that says what is full.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NoRoom {
    NoQueue,
    QueueFull(u16),
    TimedOut(Duration),
}

/// Sessions and policies are known by any key that is never used again, such as a UID.
pub struct Capacity<W> {
    limits: QueueLimits,
    members: HashMap<String, Member<W>>,
    /// By policy.
    running: HashMap<String, usize>,
    /// Each is sorted, and none is empty.
    queues: HashMap<Queue, Vec<Ticket>>,
    arrivals: u64,
    /// The API server's words, when it last refused something for a quota.
    pub quota_refusal: String,
}

struct Member<W> {
    waiter: W,
    arrival: u64,
    /// The policy that it counts against.
    running_under: Option<String>,
    queued: Option<(Queue, Timestamp)>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Queue {
    Policy(String),
    Quota,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ticket {
    /// No finer than a resource's creation time.
    second: i64,
    arrival: u64,
    session: String,
}

impl<W: Waiter> Capacity<W> {
    pub fn new(limits: QueueLimits) -> Self {
        let (members, running, queues, quota_refusal) = Default::default();
        Self { limits, members, running, queues, arrivals: 0, quota_refusal }
    }

    /// A session that has not entered gets no room.
    pub fn enter(&mut self, session: &str, waiter: impl FnOnce() -> W) -> &mut W {
        self.arrivals += 1;
        let arrival = self.arrivals;
        let member = || Member { waiter: waiter(), arrival, running_under: None, queued: None };
        &mut self.members.entry(session.to_owned()).or_insert_with(member).waiter
    }

    pub fn waiter(&mut self, session: &str) -> Option<&mut W> {
        self.members.get_mut(session).map(|member| &mut member.waiter)
    }

    pub fn sessions(&self) -> impl Iterator<Item = &String> {
        self.members.keys()
    }

    pub fn forget(&mut self, session: &str) {
        self.leave_queue(session);
        self.set_running(session, None);
        self.members.remove(session);
    }

    /// On [`Turn::Now`] it counts against the policy, until [`Self::set_running`] says otherwise.
    /// It queues by `created`. With none, as when it resumes, it goes to the back.
    pub fn ask(
        &mut self,
        (session, created): (&str, Option<Timestamp>),
        (policy, most): (&str, u32),
        may_wait: bool,
        now: Timestamp,
    ) -> Turn {
        if self.members.get(session).is_some_and(|it| it.running_under.as_deref() == Some(policy)) {
            return Turn::Now;
        }
        let room = (most as usize).saturating_sub(self.running.get(policy).copied().unwrap_or(0));
        let queue = Queue::Policy(policy.into());
        let turn = self.queue_up((session, created), queue, room, may_wait && most > 0, now);
        if turn == Turn::Now {
            self.set_running(session, Some(policy));
            self.leave_queue(session);
        }
        turn
    }

    /// Whether it may try the quota, which it may not while others wait for that.
    pub fn ask_quota(&mut self, session: (&str, Option<Timestamp>), now: Timestamp) -> Turn {
        self.queue_up(session, Queue::Quota, 1, true, now)
    }

    /// For a session that the quota has just refused with these `words`.
    pub fn wait_for_quota(
        &mut self,
        session: (&str, Option<Timestamp>),
        words: &str,
        now: Timestamp,
    ) -> Turn {
        words.clone_into(&mut self.quota_refusal);
        match self.queue_up(session, Queue::Quota, 0, true, now) {
            Turn::Later(left) => Turn::Later(left.min(QUOTA_RETRY)),
            turn => turn,
        }
    }

    pub fn is_quota_awaited(&self) -> bool {
        self.queues.contains_key(&Queue::Quota)
    }

    pub fn is_queued(&self, session: &str) -> bool {
        self.members.get(session).is_some_and(|member| member.queued.is_some())
    }

    pub fn leave_queue(&mut self, session: &str) {
        let queued = self.members.get_mut(session).and_then(|member| member.queued.take());
        let Some((queue, _)) = queued else { return };
        let tickets = self.queues.entry(queue.clone()).or_default();
        tickets.retain(|ticket| ticket.session != session);
        if tickets.is_empty() {
            self.queues.remove(&queue);
        }
        self.wake_first(&queue);
    }

    pub fn set_running(&mut self, session: &str, policy: Option<&str>) {
        let member = self.members.get_mut(session);
        let Some(member) = member.filter(|it| it.running_under.as_deref() != policy) else {
            return;
        };
        let freed = std::mem::replace(&mut member.running_under, policy.map(str::to_owned));
        if let Some(policy) = policy {
            *self.running.entry(policy.to_owned()).or_default() += 1;
        }
        if let Some(freed) = freed {
            if let Some(count @ 2..) = self.running.remove(&freed) {
                self.running.insert(freed.clone(), count - 1);
            }
            self.wake_first(&Queue::Policy(freed));
        }
    }

    /// The first `room` of a queue may go ahead.
    fn queue_up(
        &mut self,
        (session, created): (&str, Option<Timestamp>),
        queue: Queue,
        room: usize,
        may_wait: bool,
        now: Timestamp,
    ) -> Turn {
        let QueueLimits { length, timeout } = self.limits;
        let queued = self.members.get(session).and_then(|member| member.queued.as_ref());
        if queued.is_some_and(|(other, _)| *other != queue) {
            self.leave_queue(session);
        }
        let Some(member) = self.members.get_mut(session) else {
            return Turn::Refused(NoRoom::NoQueue);
        };
        let tickets = self.queues.get(&queue).map_or(&[][..], Vec::as_slice);
        if let Some((_, since)) = member.queued {
            return match timeout.saturating_sub(between(since, now)) {
                _ if tickets.iter().take(room).any(|ticket| ticket.session == session) => Turn::Now,
                Duration::ZERO => Turn::Refused(NoRoom::TimedOut(timeout)),
                left => Turn::Later(left),
            };
        }
        self.arrivals += 1;
        let ticket = Ticket {
            second: created.unwrap_or(now).as_second(),
            arrival: if created.is_some() { member.arrival } else { self.arrivals },
            session: session.to_owned(),
        };
        let position = tickets.partition_point(|ahead| *ahead < ticket);
        if position < room {
            return Turn::Now;
        }
        if !may_wait || length == 0 {
            return Turn::Refused(NoRoom::NoQueue);
        }
        if tickets.len() >= length.into() {
            return Turn::Refused(NoRoom::QueueFull(length));
        }
        self.queues.entry(queue.clone()).or_default().insert(position, ticket);
        member.queued = Some((queue, now));
        Turn::Later(timeout)
    }

    /// It wakes the next in turn when it leaves the queue.
    fn wake_first(&self, queue: &Queue) {
        let first = self.queues.get(queue).and_then(|tickets| tickets.first());
        if let Some(member) = first.and_then(|ticket| self.members.get(&ticket.session)) {
            member.waiter.wake();
        }
    }
}

impl fmt::Display for NoRoom {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoQueue => Ok(()),
            Self::QueueFull(length) => write!(f, ", and the queue of {length} is full"),
            Self::TimedOut(timeout) => write!(f, ", and no room came within {timeout:?}"),
        }
    }
}
