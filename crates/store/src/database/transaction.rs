//! Transactions. One that is dropped is rolled back.

use futures::future::BoxFuture;
use sqlx::Sqlite;

use super::postgres::Borrowed;
use super::sql::Rows;
use super::{Database, Record, Sql, in_time};
use crate::error::Result;

pub(crate) struct Transaction(Open);

enum Open {
    Sqlite(sqlx::Transaction<'static, Sqlite>),
    Postgres(Borrowed),
}

impl Database {
    /// Takes the one write lock of all replicas at once, so that what it reads stays true.
    pub async fn begin(&self) -> Result<Transaction> {
        self.begin_locked(None).await
    }

    /// Shuts out only those of the same `subject`, where the database can. It may add no event.
    pub async fn begin_on(&self, subject: &str) -> Result<Transaction> {
        self.begin_locked(Some(subject)).await
    }

    fn begin_locked<'a>(&'a self, subject: Option<&'a str>) -> BoxFuture<'a, Result<Transaction>> {
        in_time(async move {
            Ok(Transaction(match self {
                Self::Sqlite(pools) => {
                    Open::Sqlite(pools.writer.begin_with("BEGIN IMMEDIATE").await?)
                }
                Self::Postgres(pool) => Open::Postgres(pool.begin(subject).await?),
            }))
        })
    }

    /// Reads one state of the database, and holds up no writer.
    pub fn snapshot(&self) -> BoxFuture<'_, Result<Transaction>> {
        in_time(async move {
            Ok(Transaction(match self {
                Self::Sqlite(pools) => Open::Sqlite(pools.readers.begin().await?),
                Self::Postgres(pool) => Open::Postgres(pool.snapshot().await?),
            }))
        })
    }
}

impl Transaction {
    pub fn is_remote(&self) -> bool {
        matches!(self.0, Open::Postgres(_))
    }

    /// Gives how many rows it changed.
    pub fn execute(&mut self, sql: Sql) -> BoxFuture<'_, Result<u64>> {
        in_time(async move {
            match &mut self.0 {
                Open::Sqlite(open) => {
                    Ok(sql.query::<Sqlite>().execute(&mut **open).await?.rows_affected())
                }
                Open::Postgres(open) => open.execute(sql).await,
            }
        })
    }

    pub async fn all<T: Record>(&mut self, sql: Sql) -> Result<Vec<T>> {
        self.rows(sql).await?.all()
    }

    pub async fn optional<T: Record>(&mut self, sql: Sql) -> Result<Option<T>> {
        self.rows(sql).await?.optional()
    }

    pub async fn one<T: Record>(&mut self, sql: Sql) -> Result<T> {
        self.rows(sql).await?.one()
    }

    fn rows(&mut self, sql: Sql) -> BoxFuture<'_, Result<Rows>> {
        in_time(async move {
            match &mut self.0 {
                Open::Sqlite(open) => {
                    Ok(Rows::Sqlite(sql.query::<Sqlite>().fetch_all(&mut **open).await?))
                }
                Open::Postgres(open) => open.rows(sql).await,
            }
        })
    }

    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        in_time(async move {
            match self.0 {
                Open::Sqlite(open) => Ok(open.commit().await?),
                Open::Postgres(open) => open.commit().await,
            }
        })
    }
}
