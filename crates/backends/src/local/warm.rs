//! Browsers that are started before anyone asks. One is of no policy until it is bound.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::Notify;
use tokio::time::sleep;

use super::Machine;
use super::child::Child;

/// Leaves the processor to the first page of the session that has just begun.
const REFILL_DELAY: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Warm {
    /// The oldest first.
    children: Mutex<Vec<Child>>,
    taken: Notify,
}

impl Warm {
    /// It may still be starting, which is sooner than starting another.
    pub async fn take(&self) -> Option<Child> {
        loop {
            let mut child = {
                let mut children = self.children();
                (!children.is_empty()).then(|| children.remove(0))
            }?;
            self.taken.notify_one();
            if child.is_running() {
                return Some(child);
            }
            child.finish().await;
        }
    }

    pub fn listens_on(&self, port: u16) -> bool {
        self.children().iter().any(|child| child.ports().contains(&port))
    }

    fn children(&self) -> MutexGuard<'_, Vec<Child>> {
        self.children.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Keeps `count` until the machine stops. Only a session brings a refill, so a browser that cannot
/// start is not started over and over.
pub(super) async fn keep(machine: Arc<Machine>, count: usize, only_when_idle: bool) {
    let warm = &machine.warm;
    let is_in_use = || machine.slots().values().any(|slot| !slot.ports.borrow().is_empty());
    let refill = async {
        loop {
            let held = warm.children().len();
            for _ in held..count {
                match Child::spawn(&machine, "warm", false) {
                    Ok(child) => warm.children().push(child),
                    Err(cause) => tracing::warn!(%cause, "cannot start a warm browser"),
                }
            }
            warm.taken.notified().await;
            sleep(REFILL_DELAY).await;
            while only_when_idle && is_in_use() {
                sleep(REFILL_DELAY).await;
            }
        }
    };
    machine.stop.run_until_cancelled(refill).await;
    let unused = std::mem::take(&mut *warm.children());
    join_all(unused.into_iter().map(Child::finish)).await;
}
