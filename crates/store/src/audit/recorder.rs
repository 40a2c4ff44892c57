//! The task that writes events. All that queued up during one commit shares the next.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use serde_json::json;
use tokio::sync::{mpsc, oneshot};
use tokio::time::timeout;

use super::journal::is_ahead_of_chain;
use super::writer::Writer;
use super::{Event, MAX_IDLE, merge};
use crate::database::Database;
use crate::error::{Error, Result};
use crate::{Keys, Store, metrics};

const MAX_QUEUED: usize = 8192;
const MAX_PER_COMMIT: usize = 512;
/// How long noted events wait to share a commit. A commit of their own would often hold up the
/// next call, which comes right after the outcome of the last.
const GATHER: Duration = Duration::from_millis(10);
const RETRY: Duration = Duration::from_secs(1);
const DEADLINE: Duration = Duration::from_secs(30);

type Written = oneshot::Sender<std::result::Result<(), Arc<Error>>>;

enum Order {
    Soon(Box<Event>),
    Now(Vec<Event>, Written),
}

#[derive(Clone)]
pub(crate) struct Recorder {
    orders: mpsc::Sender<Order>,
    lost: Arc<AtomicU64>,
}

impl Recorder {
    pub fn start(database: Database, keys: Keys) -> Self {
        let (orders, queue) = mpsc::channel(MAX_QUEUED);
        let lost = Arc::<AtomicU64>::default();
        tokio::spawn(write(Writer::start(database, keys), queue, lost.clone()));
        Self { orders, lost }
    }
}

impl Store {
    /// Returns once these events, and all that were noted before, are on the disk.
    pub async fn record(&self, events: Vec<Event>) -> Result<()> {
        let (written, done) = oneshot::channel();
        let round_trip = async {
            self.recorder.orders.send(Order::Now(events, written)).await.ok()?;
            done.await.ok()
        };
        let outcome = timeout(DEADLINE, round_trip).await.ok().flatten();
        outcome
            .unwrap_or_else(|| Err(Error::Silent(DEADLINE.as_secs()).into()))
            .map_err(Error::Unrecorded)
    }

    /// Returns once all that was noted here, and all that any process has recorded, can be read.
    pub async fn flush(&self) -> Result<()> {
        let noted = self.record(Vec::new()).await;
        // Most reads find nothing to merge, and so take no lock.
        if self.database.has_journal() && is_ahead_of_chain(&self.database, &self.keys).await? {
            merge(&self.database, &self.keys, MAX_IDLE).await?;
        }
        noted
    }

    /// Does not wait. If the event has to be dropped, the trail says later how many were.
    pub fn note(&self, event: Event) {
        if self.recorder.orders.try_send(Order::Soon(event.into())).is_err() {
            self.recorder.lost.fetch_add(1, Ordering::Relaxed);
            metrics::EVENTS_LOST.inc();
        }
    }
}

async fn write(mut writer: Writer, mut queue: mpsc::Receiver<Order>, lost: Arc<AtomicU64>) {
    // Noted events that a failed commit left over.
    let mut backlog = Vec::new();
    loop {
        let mut orders = Vec::new();
        let receive = queue.recv_many(&mut orders, MAX_PER_COMMIT);
        let received =
            if backlog.is_empty() { Ok(receive.await) } else { timeout(RETRY, receive).await };
        if received == Ok(0) {
            return;
        }
        let _ = timeout(GATHER, gather(&mut queue, &mut orders)).await;
        let (mut events, mut waiting) = (backlog.clone(), Vec::new());
        for order in orders {
            match order {
                Order::Soon(event) => {
                    events.push(Event::clone(&event));
                    backlog.push(*event);
                }
                Order::Now(more, written) => {
                    events.extend(more);
                    waiting.push(written);
                }
            }
        }
        let count = lost.swap(0, Ordering::Relaxed);
        if count > 0 {
            events
                .push(Event { details: json!({ "count": count }), ..Event::new("audit", "lost") });
        }
        let outcome = writer.commit(events).await.map_err(Arc::new);
        match &outcome {
            Ok(()) => backlog.clear(),
            Err(cause) => {
                tracing::error!(%cause, "cannot write the audit trail");
                let over = backlog.len().saturating_sub(MAX_QUEUED);
                backlog.truncate(MAX_QUEUED);
                lost.fetch_add(count + over as u64, Ordering::Relaxed);
                metrics::EVENTS_LOST.inc_by(over as u64);
            }
        }
        for written in waiting {
            let _ = written.send(outcome.clone());
        }
    }
}

/// Takes more orders until somebody waits for one, or they fill a commit.
async fn gather(queue: &mut mpsc::Receiver<Order>, orders: &mut Vec<Order>) {
    let mut seen = 0;
    while orders[seen..].iter().all(|order| matches!(order, Order::Soon(_))) {
        seen = orders.len();
        if queue.recv_many(orders, MAX_PER_COMMIT - seen).await == 0 {
            return;
        }
    }
}
