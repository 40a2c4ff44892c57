//! The SQLite file: opening it, its migrations, and its transactions.

use std::fs::{DirBuilder, File, OpenOptions};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;
use std::time::Duration;

use cloche_policy::identity::Reach;
use sqlx::migrate::{MigrateError, Migrator};
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{QueryBuilder, Sqlite, SqlitePool};

use crate::Keys;
use crate::audit::start_chain;
use crate::error::{Error, Result};

const FILE: &str = "cloche.db";
/// How long to wait for another process's transaction.
const BUSY_DEADLINE: Duration = Duration::from_secs(5);
const POOL_DEADLINE: Duration = Duration::from_secs(20);

static MIGRATOR: Migrator = sqlx::migrate!();

pub(crate) type Transaction = sqlx::Transaction<'static, Sqlite>;
pub(crate) type Sql = QueryBuilder<Sqlite>;

#[derive(Clone)]
pub(crate) struct Database {
    pub readers: SqlitePool,
    /// One connection, since SQLite has one writer at a time.
    pub writer: SqlitePool,
}

impl Database {
    pub async fn open(folder: &Path, keys: &Keys) -> Result<Self> {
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
        MIGRATOR.run(&writer).await.map_err(|cause| match cause {
            MigrateError::VersionMissing(version) => Error::Newer(version),
            cause => Error::Migration(cause.to_string()),
        })?;
        let database = Self { readers: pool(4).connect_lazy_with(options), writer };
        let mut transaction = database.begin().await?;
        start_chain(&mut transaction, keys).await?;
        transaction.commit().await?;
        Ok(database)
    }

    /// Makes nothing and changes nothing.
    pub async fn read(folder: &Path) -> Result<SqlitePool> {
        if !folder.join(FILE).try_exists()? {
            return Err(Error::Missing);
        }
        let readers = pool(1).connect_with(options(folder).read_only(true)).await?;
        let newest = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations");
        let newest: i64 = newest.fetch_one(&readers).await?;
        if MIGRATOR.version_exists(newest) { Ok(readers) } else { Err(Error::Newer(newest)) }
    }

    /// Takes the write lock at once, so that what the transaction reads stays true.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(self.writer.begin_with("BEGIN IMMEDIATE").await?)
    }
}

fn options(folder: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new().filename(folder.join(FILE)).busy_timeout(BUSY_DEADLINE)
}

fn pool(size: u32) -> SqlitePoolOptions {
    SqlitePoolOptions::new()
        .max_connections(size)
        .acquire_timeout(POOL_DEADLINE)
        .test_before_acquire(false)
}

async fn lock(path: &Path) -> Result<File> {
    let (file, started) = (private_file(path)?, std::time::Instant::now());
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(std::fs::TryLockError::WouldBlock) if started.elapsed() < 3 * POOL_DEADLINE => {
                tokio::time::sleep(Duration::from_millis(20)).await;
            }
            Err(cause) => return Err(Error::File(cause.into())),
        }
    }
}

pub(crate) fn private_folder(path: &Path) -> Result<()> {
    Ok(DirBuilder::new().recursive(true).mode(0o700).create(path)?)
}

pub(crate) fn private_file(path: &Path) -> Result<File> {
    Ok(OpenOptions::new().write(true).create(true).truncate(false).mode(0o600).open(path)?)
}

/// Adds a condition that holds for the rows of these tenants, and never for a row of none.
pub(crate) fn push_reach(sql: &mut Sql, reach: &[Reach]) {
    sql.push("(1 = 0");
    for Reach { namespace, policy, .. } in reach {
        sql.push(" OR (namespace IS NOT NULL");
        push_equal(sql, "namespace", namespace);
        push_equal(sql, "policy", policy);
        sql.push(")");
    }
    sql.push(")");
}

pub(crate) fn push_equal(sql: &mut Sql, column: &'static str, value: &Option<String>) {
    if let Some(value) = value {
        sql.push(format_args!(" AND {column} = ")).push_bind(value);
    }
}
