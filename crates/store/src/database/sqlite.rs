//! Opening the SQLite file.

mod batches;

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use sqlx::SqlitePool;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};

use self::batches::Batches;
use super::{DEADLINE, MIGRATOR, unmigrated};
use crate::error::{Error, Result};
use crate::private::{private_file, private_folder};

const FILE: &str = "cloche.db";
/// How long to wait for another process's transaction.
const BUSY_DEADLINE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct Pools {
    pub(super) readers: SqlitePool,
    /// One connection, since SQLite has one writer at a time.
    pub(super) writer: SqlitePool,
    batches: Batches,
}

impl Pools {
    fn new(readers: SqlitePool, writer: SqlitePool) -> Self {
        Self { readers, batches: Batches::start(writer.clone()), writer }
    }

    pub(super) async fn migrated(folder: &Path) -> Result<Self> {
        private_folder(folder)?;
        // sqlx does not lock SQLite while it migrates.
        let _alone = lock(&folder.join("opening.lock")).await?;
        // SQLite gives its other files the mode of this one.
        if !folder.join(FILE).try_exists()? {
            private_file(&folder.join(FILE))?;
        }
        let options = options(folder)
            .journal_mode(SqliteJournalMode::Wal)
            // Or a deleted login, and one under a retired key, would stay in free pages.
            .pragma("secure_delete", "ON")
            .synchronous(SqliteSynchronous::Full);
        let writer = pool(1).connect_with(options.clone()).await?;
        MIGRATOR.run(&writer).await.map_err(unmigrated)?;
        Ok(Self::new(pool(4).connect_lazy_with(options), writer))
    }

    pub(super) async fn read_only(folder: &Path) -> Result<Self> {
        if !folder.join(FILE).try_exists()? {
            return Err(Error::Missing);
        }
        let readers = pool(1).connect_with(options(folder).read_only(true)).await?;
        Ok(Self::new(readers.clone(), readers))
    }
}

fn options(folder: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(folder.join(FILE)).busy_timeout(BUSY_DEADLINE)
}

fn pool(size: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(size)
        .acquire_timeout(DEADLINE)
        .test_before_acquire(false)
}

async fn lock(path: &Path) -> Result<File> {
    let (file, started) = (private_file(path)?, std::time::Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(std::fs::TryLockError::WouldBlock) if started.elapsed() < 3 * DEADLINE => {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Err(cause) => return Err(Error::File(cause.into())),
        }
    }
}
