//! Where requests wait for room: in order, and bounded in number and in time.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use cloche_protocol::{Code, Failure};
use tokio::sync::{Semaphore, watch};
use tokio::time::{Instant, sleep, timeout_at};

/// The default lets nobody wait.
#[derive(Clone, Copy, Debug, Default)]
pub struct QueueLimits {
    pub length: u16,
    pub timeout: Duration,
}

pub(crate) struct Queues {
    limits: QueueLimits,
    /// How often the first in line asks.
    pause: Duration,
    /// By policy or by namespace, so there are few.
    lines: Mutex<HashMap<String, Arc<Line>>>,
}

struct Line {
    seats: Semaphore,
    /// Tokio hands a lock on in the order in which it was asked for.
    front: tokio::sync::Mutex<()>,
    last_refusal: watch::Sender<String>,
}

impl Queues {
    pub fn new(limits: QueueLimits, pause: Duration) -> Self {
        Self { limits, pause, lines: Mutex::default() }
    }

    /// Repeats `attempt` while it fails with `limit_exceeded`, after those who came earlier.
    pub async fn in_turn<T, F>(&self, key: &str, attempt: impl Fn() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let (QueueLimits { length, timeout }, line) = (self.limits, self.line(key));
        if length == 0 {
            return attempt().await;
        }
        if line.seats.available_permits() == usize::from(length)
            && let Some(outcome) = line.unless_full(attempt().await)
        {
            return outcome;
        }
        let Ok(_seat) = line.seats.try_acquire() else {
            return Err(line.refusal(&format!("The queue of {length} is full.")));
        };
        let deadline = Instant::now() + timeout;
        if let Ok(_front) = timeout_at(deadline, line.front.lock()).await {
            while Instant::now() < deadline {
                if let Some(outcome) = line.unless_full(attempt().await) {
                    return outcome;
                }
                sleep(self.pause).await;
            }
        }
        Err(line.refusal(&format!("No room came within {timeout:?}.")))
    }

    fn line(&self, key: &str) -> Arc<Line> {
        let mut lines = self.lines.lock().unwrap_or_else(PoisonError::into_inner);
        let line = lines.entry(key.to_owned()).or_insert_with(|| {
            let seats = Semaphore::new(self.limits.length.into());
            Arc::new(Line { seats, front: Default::default(), last_refusal: Default::default() })
        });
        line.clone()
    }
}

impl Line {
    fn unless_full<T>(&self, outcome: Result<T, Failure>) -> Option<Result<T, Failure>> {
        match outcome {
            Err(failure) if failure.code == Code::LimitExceeded => {
                self.last_refusal.send_replace(failure.message);
                None
            }
            outcome => Some(outcome),
        }
    }

    fn refusal(&self, why: &str) -> Failure {
        Failure::new(Code::LimitExceeded, format!("{} {why}", *self.last_refusal.borrow()))
    }
}

#[cfg(test)]
mod tests {
    use std::future::ready;
    use std::pin::pin;

    use futures::poll;

    use super::*;

    async fn enter(queues: &Queues, room: &Semaphore) -> Result<(), Failure> {
        let take = || room.try_acquire().map(|place| place.forget());
        let full = |_| Failure::new(Code::LimitExceeded, "It is full.");
        queues.in_turn("shop", || ready(take().map_err(full))).await
    }

    fn queues(timeout: Duration) -> Queues {
        Queues::new(QueueLimits { length: 2, timeout }, Duration::from_millis(1))
    }

    #[tokio::test]
    async fn room_goes_to_whoever_came_first_and_one_too_many_is_refused_at_once() {
        let (queues, room) = (queues(Duration::from_secs(600)), Semaphore::new(0));
        let (mut first, mut second) = (pin!(enter(&queues, &room)), pin!(enter(&queues, &room)));
        assert!(poll!(&mut first).is_pending());
        room.add_permits(1);
        assert!(poll!(&mut second).is_pending());
        let third = enter(&queues, &room).await.unwrap_err();
        assert_eq!(third.message, "It is full. The queue of 2 is full.");
        first.await.unwrap();
        assert!(poll!(&mut second).is_pending());
        room.add_permits(1);
        second.await.unwrap();
    }

    #[tokio::test]
    async fn a_wait_ends_with_its_cause() {
        let late = enter(&queues(Duration::from_millis(5)), &Semaphore::new(0)).await.unwrap_err();
        assert_eq!(late.message, "It is full. No room came within 5ms.");
    }
}
