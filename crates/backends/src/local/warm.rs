//! Browsers that are started before anyone asks. One is of no policy until it is bound.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::child::{Child, Launcher};

/// Leaves the processor to the first page of the session that has just begun.
const REFILL_DELAY: Duration = Duration::from_secs(3);

pub(super) struct WarmPool {
    launcher: Launcher,
    /// The oldest first.
    children: Mutex<VecDeque<Child>>,
    taken: Notify,
}

impl WarmPool {
    pub fn new(launcher: Launcher) -> Self {
        Self { launcher, children: Mutex::default(), taken: Notify::new() }
    }

    /// A warm one may still be starting, which is sooner than starting another.
    pub async fn take_or_spawn(&self, session: &str, headed: bool) -> io::Result<Child> {
        let oldest = || self.children.lock().pop_front();
        while !headed && let Some(mut child) = oldest() {
            self.taken.notify_one();
            if child.is_running() {
                return Ok(child);
            }
            child.finish().await;
        }
        Child::spawn(&self.launcher, session, headed)
    }

    /// Keeps `count` until `stop`. Only a session brings a refill, so a browser that cannot start
    /// is not started over and over.
    pub async fn keep(
        self: Arc<Self>,
        count: usize,
        only_when_idle: bool,
        stop: CancellationToken,
    ) {
        let warm = || self.children.lock().len();
        let running = || self.launcher.ports.lock().len();
        let refill = async {
            loop {
                for _ in warm()..count {
                    match Child::spawn(&self.launcher, "warm", false) {
                        Ok(child) => self.children.lock().push_back(child),
                        Err(cause) => tracing::warn!(%cause, "cannot start a warm browser"),
                    }
                }
                self.taken.notified().await;
                sleep(REFILL_DELAY).await;
                while only_when_idle && running() > warm() {
                    sleep(REFILL_DELAY).await;
                }
            }
        };
        stop.run_until_cancelled(refill).await;
        let unused = std::mem::take(&mut *self.children.lock());
        join_all(unused.into_iter().map(Child::finish)).await;
    }
}
