//! Carries verdicts to the gateway's audit. A connection never waits for it: what does not fit in
//! the queue is counted, and the count goes with the next batch.
//!
//! ```text
//! Reporter -> queue -> Batches --hand_to----------------------> Reported
//!                              \--post_to--> serve_proxies -----/
//! ```

mod remote;
mod repeats;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

pub use cloche_protocol::egress::{Reported, Verdict};
use parking_lot::Mutex;
use prometheus::{IntCounter, register_int_counter};
use serde::{Deserialize, Serialize};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::{Instant, sleep, timeout};

pub(crate) use self::remote::client;
pub use self::remote::serve_proxies;
use self::repeats::Repeats;

const MAX_QUEUED: usize = 20_000;
const MAX_BATCH: usize = 200;
/// Anyone can reach the proxy's port, and must not crowd out the sessions or fill the store.
const MAX_STRANGERS_A_MINUTE: u32 = 60;
/// How long a batch gathers, so that a page's connections cost one write.
const GATHER: Duration = Duration::from_millis(100);
/// A count of lost verdicts waits this long for company.
const LOST_DELAY: Duration = Duration::from_secs(10);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);

static LOST: LazyLock<IntCounter> = LazyLock::new(|| {
    let help = "Verdicts that did not fit in the queue to the audit.";
    register_int_counter!("cloche_egress_verdicts_lost_total", help).expect("a new metric")
});

#[derive(Clone, Serialize, Deserialize)]
struct Batch {
    /// The same in every attempt.
    id: String,
    verdicts: Vec<Verdict>,
    lost: u64,
}

impl Batch {
    /// Whether it was stored.
    async fn offer(&self, to: &mpsc::Sender<Reported>) -> bool {
        let (stored, confirmed) = oneshot::channel();
        let reported = Reported { verdicts: self.verdicts.clone(), lost: self.lost, stored };
        to.send(reported).await.is_ok() && confirmed.await.is_ok()
    }
}

/// The proxy's end of the queue.
#[derive(Clone)]
pub struct Reporter {
    queue: mpsc::Sender<Verdict>,
    tally: Arc<Tally>,
}

/// The other end.
pub struct Batches {
    queue: mpsc::Receiver<Verdict>,
    /// Counts of repeats, which wait for a batch.
    counts: Vec<Verdict>,
    tally: Arc<Tally>,
}

struct Tally {
    lost: AtomicU64,
    /// Queued, or on their way.
    unstored: watch::Sender<usize>,
    /// When this minute began, and the strangers' verdicts in it.
    strangers: Mutex<(Instant, u32)>,
    repeats: Mutex<Repeats>,
}

impl Reporter {
    pub fn new() -> (Self, Batches) {
        let (sender, queue) = mpsc::channel(MAX_QUEUED);
        let tally = Arc::new(Tally {
            lost: AtomicU64::new(0),
            unstored: watch::Sender::new(0),
            strangers: Mutex::new((Instant::now(), 0)),
            repeats: Mutex::default(),
        });
        (Self { queue: sender, tally: tally.clone() }, Batches { queue, counts: Vec::new(), tally })
    }

    /// Waits until all that was queued is stored, and logs what is left at the deadline.
    pub async fn flush(&self, deadline: Duration) {
        let counts = self.tally.repeats.lock().take_counts(true);
        counts.into_iter().for_each(|count| self.enqueue(count));
        let mut unstored = self.tally.unstored.subscribe();
        tokio::select! {
            _ = timeout(deadline, unstored.wait_for(|count| *count == 0)) => {}
            () = self.queue.closed() => {}
        }
        let count = *self.tally.unstored.borrow() as u64 + self.tally.lost.load(Ordering::Relaxed);
        if count > 0 {
            tracing::warn!(count, "verdicts did not reach the audit");
        }
    }

    /// Says whether it is listed, and not only counted.
    pub(crate) fn add(&self, verdict: Verdict) -> bool {
        let listed = self.tally.repeats.lock().admit(verdict);
        listed.map(|verdict| self.enqueue(verdict)).is_some()
    }

    fn enqueue(&self, verdict: Verdict) {
        let wanted = verdict.session.is_some() || self.has_room_for_a_stranger();
        match self.queue.try_reserve() {
            Ok(room) if wanted => {
                self.tally.unstored.send_modify(|count| *count += 1);
                room.send(verdict);
            }
            _ => {
                LOST.inc();
                self.tally.lost.fetch_add(1, Ordering::Relaxed);
            }
        }
    }

    fn has_room_for_a_stranger(&self) -> bool {
        let mut minute = self.tally.strangers.lock();
        if minute.0.elapsed().as_secs() >= 60 {
            *minute = (Instant::now(), 0);
        }
        minute.1 = minute.1.saturating_add(1);
        minute.1 <= MAX_STRANGERS_A_MINUTE
    }
}

impl Batches {
    /// Delivers within this process, until either end is gone.
    pub async fn hand_to(mut self, audit: mpsc::Sender<Reported>) {
        let deliver = async {
            while let Some(batch) = self.next().await {
                self.until_stored(&batch, || batch.offer(&audit)).await;
            }
        };
        tokio::select! {
            () = deliver => {}
            () = audit.closed() => {}
        }
    }

    async fn next(&mut self) -> Option<Batch> {
        loop {
            if self.counts.is_empty() {
                self.counts = self.tally.repeats.lock().take_counts(false);
                self.tally.unstored.send_modify(|count| *count += self.counts.len());
            }
            let mut verdicts =
                self.counts.split_off(self.counts.len().saturating_sub(MAX_BATCH / 2));
            if verdicts.is_empty()
                && let Ok(first) = timeout(LOST_DELAY, self.queue.recv()).await
            {
                verdicts.push(first?);
            }
            if self.queue.len() < MAX_BATCH {
                sleep(GATHER).await;
            }
            let room = MAX_BATCH - verdicts.len();
            verdicts.extend(std::iter::from_fn(|| self.queue.try_recv().ok()).take(room));
            let lost = self.tally.lost.swap(0, Ordering::Relaxed);
            if lost > 0 || !verdicts.is_empty() {
                return Some(Batch { id: uuid::Uuid::new_v4().to_string(), verdicts, lost });
            }
        }
    }

    async fn until_stored<F: Future<Output = bool>>(&self, batch: &Batch, attempt: impl Fn() -> F) {
        let mut pause = GATHER;
        while !attempt().await {
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
        self.tally.unstored.send_modify(|count| *count -= batch.verdicts.len());
    }
}
