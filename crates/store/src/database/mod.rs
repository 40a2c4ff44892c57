//! SQLite or PostgreSQL, behind one set of calls. Each call has a deadline.

mod address;
mod postgres;
mod sql;
mod sqlite;
mod transaction;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

pub use address::DatabaseUrl;
use futures::future::BoxFuture;
pub(crate) use sql::{Record, Sql, Value, push_equal, push_reach, push_visible, storable};
use sqlx::migrate::{MigrateError, Migrator};
pub(crate) use transaction::Transaction;

use self::sql::Rows;
use crate::error::{Error, Result};
use crate::metrics;

const DEADLINE: Duration = Duration::from_secs(20);
/// So that no statement outlasts its deadline, however much there is to do.
const BATCH_ROWS: u64 = 500;

static MIGRATOR: Migrator = sqlx::migrate!();

#[derive(Clone)]
pub(crate) enum Database {
    Sqlite(sqlite::Pools),
    Postgres(Arc<postgres::Pool>),
}

impl Database {
    /// Makes the tables, or brings them up to date. Several processes may do so at once.
    pub async fn open(folder: &Path, url: Option<&DatabaseUrl>) -> Result<Self> {
        match url {
            Some(url) => postgres::Pool::migrated(url).await.map(Self::Postgres),
            None => sqlite::Pools::migrated(folder).await.map(Self::Sqlite),
        }
    }

    /// Makes nothing and changes nothing. Also gives the version of its schema.
    pub async fn read(folder: &Path, url: Option<&DatabaseUrl>) -> Result<(Self, i64)> {
        let database = match url {
            Some(url) => Self::Postgres(postgres::Pool::existing(url).await?),
            None => Self::Sqlite(sqlite::Pools::read_only(folder).await?),
        };
        let (newest,) = database.one(Sql::new("SELECT max(version) FROM _sqlx_migrations")).await?;
        match MIGRATOR.version_exists(newest) {
            true => Ok((database, newest)),
            false => Err(Error::Newer(newest)),
        }
    }

    /// Gives how many rows it changed.
    pub fn execute(&self, sql: Sql) -> BoxFuture<'_, Result<u64>> {
        in_time(async move {
            match self {
                Self::Sqlite(pools) => {
                    Ok(sql.query::<sqlx::Sqlite>().execute(&pools.writer).await?.rows_affected())
                }
                Self::Postgres(pool) => {
                    let mut connection = pool.borrow().await?;
                    let changed = connection.execute(sql).await?;
                    connection.commit().await.map(|()| changed)
                }
            }
        })
    }

    /// Runs `change` on the rows of `table` that meet `condition`, a batch at a time. The change
    /// must end the condition. `key` names the columns that tell the rows apart.
    pub async fn change_all(
        &self,
        change: &str,
        (table, key): (&str, &str),
        condition: &str,
        value: i64,
    ) -> Result<u64> {
        let sql = Sql::new(format!(
            "{change} WHERE ({key}) IN (SELECT {key} FROM {table} WHERE {condition} \
             LIMIT {BATCH_ROWS}) AND {condition}"
        ));
        let mut total = 0;
        loop {
            let changed = self.execute(sql.clone().bind(value)).await?;
            total += changed;
            if changed < BATCH_ROWS {
                return Ok(total);
            }
        }
    }

    pub async fn all<T: Record>(&self, sql: Sql) -> Result<Vec<T>> {
        self.rows(sql).await?.all()
    }

    pub async fn optional<T: Record>(&self, sql: Sql) -> Result<Option<T>> {
        self.rows(sql).await?.optional()
    }

    pub async fn one<T: Record>(&self, sql: Sql) -> Result<T> {
        self.rows(sql).await?.one()
    }

    fn rows(&self, sql: Sql) -> BoxFuture<'_, Result<Rows>> {
        in_time(async move {
            match self {
                Self::Sqlite(pools) => {
                    Ok(Rows::Sqlite(sql.query::<sqlx::Sqlite>().fetch_all(&pools.readers).await?))
                }
                Self::Postgres(pool) => pool.rows(sql).await,
            }
        })
    }

    /// SQLite has one writer at a time in any case, so its events go straight to the chain.
    pub fn has_journal(&self) -> bool {
        matches!(self, Self::Postgres(_))
    }

    /// An expression for the time in Unix milliseconds, on which all replicas agree.
    pub fn clock(&self) -> &'static str {
        match self {
            Self::Sqlite(_) => "CAST(unixepoch('subsec') * 1000 AS BIGINT)",
            Self::Postgres(_) => "CAST(extract(epoch FROM clock_timestamp()) * 1000 AS BIGINT)",
        }
    }

    /// Drops the pages that SQLite's write-ahead log still has of what was overwritten.
    pub async fn forget_old_pages(&self) -> Result<()> {
        if let Self::Sqlite(_) = self {
            self.execute(Sql::new("PRAGMA wal_checkpoint(TRUNCATE)")).await?;
        }
        Ok(())
    }
}

/// Boxed, and given out by plain functions. Or every crate that calls the store would compile sqlx's
/// futures again.
fn in_time<'a, T>(work: impl Future<Output = Result<T>> + Send + 'a) -> BoxFuture<'a, Result<T>> {
    Box::pin(async {
        let _timer = metrics::QUERY_SECONDS.start_timer();
        let outcome = tokio::time::timeout(DEADLINE, work).await;
        let outcome = outcome.unwrap_or(Err(Error::Silent(DEADLINE.as_secs())));
        outcome.inspect_err(|_| metrics::count_error("database"))
    })
}

fn unmigrated(cause: MigrateError) -> Error {
    match cause {
        MigrateError::VersionMissing(version) => Error::Newer(version),
        cause => Error::Migration(cause.to_string()),
    }
}
