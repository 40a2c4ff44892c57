//! Makes events durable: in the chain on SQLite, and in this process's part on PostgreSQL.

use std::time::Duration;

use tokio::sync::mpsc;
use tokio::time::sleep;

use super::journal::{Part, encode};
use super::{Event, MAX_IDLE, append, merge};
use crate::Keys;
use crate::database::Database;
use crate::error::{Error, Result};

/// How long batches gather before they join the chain. A reader does not wait for this.
const MERGE_DELAY: Duration = Duration::from_millis(200);

pub(super) struct Writer {
    database: Database,
    keys: Keys,
    part: Option<Part>,
    merges: mpsc::Sender<()>,
    failed_merges: mpsc::Receiver<()>,
}

impl Writer {
    pub fn start(database: Database, keys: Keys) -> Self {
        let ((merges, mut asked), (failed, failed_merges)) = (mpsc::channel(1), mpsc::channel(1));
        let (own_database, own_keys) = (database.clone(), keys.clone());
        tokio::spawn(async move {
            while asked.recv().await.is_some() {
                sleep(MERGE_DELAY).await;
                if let Err(cause) = merge(&own_database, &own_keys, MAX_IDLE).await {
                    tracing::error!(%cause, "recorded events cannot join the audit chain yet");
                    if matches!(cause, Error::Tampered | Error::UnknownKey) {
                        let _ = failed.try_send(());
                    }
                }
            }
        });
        Self { database, keys, part: None, merges, failed_merges }
    }

    pub async fn commit(&mut self, events: Vec<Event>) -> Result<()> {
        let Self { database, keys, part, .. } = self;
        if events.is_empty() {
            return Ok(());
        }
        if !database.has_journal() {
            let mut transaction = database.begin().await?;
            append(&mut transaction, keys, events).await?;
            return transaction.commit().await;
        }
        // Opening a part checks the chain's ends, so a broken chain takes no more events.
        if self.failed_merges.try_recv().is_ok() {
            *part = None;
        }
        let events = encode(events)?;
        for _ in 0..3 {
            let open = match part {
                Some(open) => open,
                None => part.insert(Part::open(database, keys).await?),
            };
            if open.write(database, keys, &events).await? {
                let _ = self.merges.try_send(());
                return Ok(());
            }
            *part = None;
        }
        Err(Error::Tampered)
    }
}
