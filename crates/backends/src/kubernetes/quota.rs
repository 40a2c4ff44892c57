//! Waiting for a quota on the number of `BrowserSession`s. The controller queues for all else.

use cloche_lifecycle::{Capacity, QueueLimits, Turn};
use cloche_protocol::{Code, Failure};
use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::timeout;

use crate::Wakeup;

pub(super) struct Quota(Mutex<Capacity<Wakeup>>);

/// Leaves the queue when it is dropped.
struct Request<'a>(&'a Quota, String);

impl Quota {
    pub fn new(limits: QueueLimits) -> Self {
        Self(Mutex::new(Capacity::new(limits)))
    }

    /// Repeats `attempt` while it fails with `limit_exceeded`, after those who came earlier.
    pub async fn in_turn<T, F>(&self, attempt: impl Fn() -> F) -> Result<T, Failure>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let request = Request(self, uuid::Uuid::new_v4().to_string());
        let wakeup = self.0.lock().enter(&request.1, Wakeup::default).clone();
        loop {
            let mut turn = self.0.lock().ask_quota((&request.1, None), Timestamp::now());
            if turn == Turn::Now {
                let refusal = match attempt().await {
                    Err(failure) if failure.code == Code::LimitExceeded => failure.message,
                    outcome => return outcome,
                };
                turn = self.0.lock().wait_for_quota((&request.1, None), &refusal, Timestamp::now());
            }
            match turn {
                Turn::Now => {}
                Turn::Later(again) => drop(timeout(again, wakeup.0.notified()).await),
                Turn::Refused(why) => {
                    let words = self.0.lock().quota_refusal.trim_end_matches('.').to_owned();
                    return Err(Failure::new(Code::LimitExceeded, format!("{words}{why}.")));
                }
            }
        }
    }
}

impl Drop for Request<'_> {
    fn drop(&mut self) {
        self.0.0.lock().forget(&self.1);
    }
}

#[cfg(test)]
mod tests {
    use std::future::ready;
    use std::pin::pin;
    use std::time::Duration;

    use futures::poll;
    use tokio::sync::Semaphore;

    use super::*;

    async fn enter(quota: &Quota, room: &Semaphore) -> Result<(), Failure> {
        let take = || room.try_acquire().map(|permit| permit.forget());
        let full = |_| Failure::new(Code::LimitExceeded, "It is full.");
        quota.in_turn(|| ready(take().map_err(full))).await
    }

    fn quota(timeout: Duration) -> Quota {
        Quota::new(QueueLimits { length: 2, timeout })
    }

    #[tokio::test]
    async fn room_goes_to_whoever_came_first_and_one_too_many_is_refused_at_once() {
        let (quota, room) = (quota(Duration::from_secs(600)), Semaphore::new(0));
        let (mut first, mut second) = (pin!(enter(&quota, &room)), pin!(enter(&quota, &room)));
        assert!(poll!(&mut first).is_pending());
        room.add_permits(1);
        assert!(poll!(&mut second).is_pending());
        let third = enter(&quota, &room).await.unwrap_err();
        assert_eq!(third.message, "It is full, and the queue of 2 is full.");
        first.await.unwrap();
        assert!(poll!(&mut second).is_pending());
        room.add_permits(1);
        second.await.unwrap();
    }

    #[tokio::test]
    async fn a_wait_ends_with_its_cause() {
        let late = enter(&quota(Duration::from_millis(5)), &Semaphore::new(0)).await.unwrap_err();
        assert_eq!(late.message, "It is full, and no room came within 5ms.");
    }
}
