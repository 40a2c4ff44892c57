//! Small writes that are in no hurry. SQLite has one writer, so a commit for each of them would
//! hold up the record that a call waits for.

use std::time::Duration;

use sqlx::{Sqlite, SqlitePool};
use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep;

use crate::database::{Database, Sql, in_time};
use crate::error::Result;

const GATHER: Duration = Duration::from_millis(10);
const MAX_PER_COMMIT: usize = 64;

/// The sender is fired once the statements are committed, and dropped if they are not.
type Order = (Vec<Sql>, oneshot::Sender<()>);

#[derive(Clone)]
pub(super) struct Batches(mpsc::Sender<Order>);

impl Batches {
    pub fn start(writer: SqlitePool) -> Self {
        let (orders, queue) = mpsc::channel(MAX_PER_COMMIT);
        tokio::spawn(write(writer, queue));
        Self(orders)
    }

    async fn has_written(&self, statements: Vec<Sql>) -> bool {
        let (written, done) = oneshot::channel();
        self.0.send((statements, written)).await.is_ok() && done.await.is_ok()
    }
}

impl Database {
    /// Runs statements that can be repeated, in one transaction on `subject` that others may share.
    pub async fn execute_soon(&self, subject: &str, statements: Vec<Sql>) -> Result<()> {
        if let Self::Sqlite(pools) = self
            && in_time(async { Ok(pools.batches.has_written(statements.clone()).await) }).await?
        {
            return Ok(());
        }
        // Also after a batch has failed, so that each caller gets an outcome of its own.
        let mut transaction = self.begin_on(subject).await?;
        for sql in statements {
            transaction.execute(sql).await?;
        }
        transaction.commit().await
    }
}

async fn write(writer: SqlitePool, mut queue: mpsc::Receiver<Order>) {
    while let Some(first) = queue.recv().await {
        if queue.len() < MAX_PER_COMMIT {
            sleep(GATHER).await;
        }
        let more = std::iter::from_fn(|| queue.try_recv().ok());
        let (statements, waiting): (Vec<_>, Vec<_>) =
            [first].into_iter().chain(more).take(MAX_PER_COMMIT).unzip();
        if commit(&writer, statements.concat()).await.is_ok() {
            for written in waiting {
                let _ = written.send(());
            }
        }
    }
}

async fn commit(writer: &SqlitePool, statements: Vec<Sql>) -> sqlx::Result<()> {
    let mut transaction = writer.begin_with("BEGIN IMMEDIATE").await?;
    for sql in statements {
        sql.query::<Sqlite>().execute(&mut *transaction).await?;
    }
    transaction.commit().await
}
