//! Connections to PostgreSQL.
//!
//! sqlx's pool retries a server that is down until its deadline, and then reports only the
//! deadline. This one fails at once with the cause, and reuses no connection that is in doubt.
//!
//! A pooler such as PgBouncer may give each transaction another server. Behind one, nothing is left
//! on a server: every statement is unnamed, and runs in a transaction that brings its own settings.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use sqlx::postgres::{PgConnectOptions, PgConnection};
use sqlx::{AssertSqlSafe, Connection, Executor, Postgres};
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use super::sql::Rows;
use super::{DEADLINE, DatabaseUrl, Sql, in_time, unmigrated};
use crate::error::{Error, Result};

const MAX_CONNECTIONS: usize = 10;
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const PING_DEADLINE: Duration = Duration::from_secs(2);
const MIGRATION_DEADLINE: Duration = Duration::from_secs(300);
/// A connection that has rested for longer may have outlived its server.
const TRUSTED_REST: Duration = Duration::from_millis(100);

/// A server has these from the client itself. A pooler sets them later, or not at all.
const IS_DIRECT: &str = "SELECT count(*) = 2 FROM pg_settings \
    WHERE name IN ('application_name', 'TimeZone') AND source = 'client'";
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED";
/// The lock's number is "cloche" in ASCII.
const WRITE_LOCK: &str = "SELECT pg_advisory_xact_lock(109317376403557)";

/// The server gives up first, so that it names the cause. It also cuts off a replica that hangs
/// with the write lock. What it acknowledges must be on its disk.
fn settings(for_one_transaction: bool) -> String {
    let scope = if for_one_transaction { "LOCAL" } else { "SESSION" };
    format!(
        "SET {scope} statement_timeout = '15s'; \
         SET {scope} idle_in_transaction_session_timeout = '10s'; \
         SELECT set_config('synchronous_commit', 'on', {for_one_transaction}) \
         WHERE current_setting('synchronous_commit') = 'off'"
    )
}

pub(crate) struct Pool {
    options: PgConnectOptions,
    /// Found out by the first connection.
    has_pooler: OnceLock<bool>,
    resting: Mutex<Vec<(PgConnection, Instant)>>,
    seats: Arc<Semaphore>,
    /// So that writers queue here, and leave the connections to readers.
    turn: Arc<tokio::sync::Mutex<()>>,
}

pub(super) struct Borrowed {
    /// Absent while a statement runs, so that one that fails or is cancelled closes it.
    connection: Option<Box<PgConnection>>,
    in_transaction: bool,
    pool: Arc<Pool>,
    seat: Option<OwnedSemaphorePermit>,
    turn: Option<OwnedMutexGuard<()>>,
}

impl Pool {
    fn new(url: &DatabaseUrl) -> Arc<Self> {
        let seats = Semaphore::new(MAX_CONNECTIONS).into();
        let (has_pooler, resting, turn) = Default::default();
        Arc::new(Self { options: url.0.clone(), has_pooler, resting, seats, turn })
    }

    pub(super) async fn migrated(url: &DatabaseUrl) -> Result<Arc<Self>> {
        let pool = Self::new(url);
        let mut connection = pool.connect().await?;
        let migrate = async {
            // The migrator's own lock would outlast its transaction, which no pooler allows.
            let mut migrator = sqlx::migrate!();
            migrator.set_locking(false);
            let mut transaction = connection.begin_with(BEGIN).await?;
            let start = "SET LOCAL statement_timeout = 0; SET LOCAL client_min_messages = error";
            transaction.execute(AssertSqlSafe(format!("{start}; {WRITE_LOCK}"))).await?;
            migrator.run_direct(None, &mut *transaction, false).await.map_err(unmigrated)?;
            Ok(transaction.commit().await?)
        };
        let late = Error::Silent(MIGRATION_DEADLINE.as_secs());
        timeout(MIGRATION_DEADLINE, migrate).await.unwrap_or(Err(late))?;
        let _ = timeout(PING_DEADLINE, connection.close()).await;
        Ok(pool)
    }

    pub(super) async fn existing(url: &DatabaseUrl) -> Result<Arc<Self>> {
        let (pool, made) = (Self::new(url), "SELECT to_regclass('_sqlx_migrations') IS NOT NULL");
        let _ = timeout(PING_DEADLINE, pool.connect().await?.close()).await;
        let rows = in_time(pool.rows(Sql::new(made))).await?;
        if rows.one::<(bool,)>()?.0 { Ok(pool) } else { Err(Error::Missing) }
    }

    async fn connect(&self) -> Result<PgConnection> {
        let connect = async {
            if self.has_pooler.get().is_none() {
                let mut first = PgConnection::connect_with(&self.options).await?;
                let is_direct =
                    Rows::Postgres(first.fetch_all(IS_DIRECT).await?).one::<(bool,)>()?.0;
                self.has_pooler.get_or_init(|| !is_direct);
                first.close().await?;
            }
            if self.has_pooler() {
                let unnamed = self.options.clone().statement_cache_capacity(0);
                return Ok(PgConnection::connect_with(&unnamed).await?);
            }
            let mut connection = PgConnection::connect_with(&self.options).await?;
            connection.execute(AssertSqlSafe(settings(false))).await?;
            Ok(connection)
        };
        let late = Error::Silent(CONNECT_DEADLINE.as_secs());
        timeout(CONNECT_DEADLINE, connect).await.unwrap_or(Err(late))
    }

    fn has_pooler(&self) -> bool {
        self.has_pooler.get() == Some(&true)
    }

    async fn rested(&self) -> Option<PgConnection> {
        let (mut connection, since) = self.resting.lock().pop()?;
        if since.elapsed() < TRUSTED_REST
            || matches!(timeout(PING_DEADLINE, connection.ping()).await, Ok(Ok(())))
        {
            return Some(connection);
        }
        // The others have rested for longer still.
        self.resting.lock().clear();
        None
    }

    pub(super) async fn rows(self: &Arc<Self>, sql: Sql) -> Result<Rows> {
        let mut connection = self.borrow().await?;
        let rows = connection.rows(sql).await?;
        connection.commit().await.map(|()| rows)
    }

    /// For one statement, which must then be committed.
    pub(super) async fn borrow(self: &Arc<Self>) -> Result<Borrowed> {
        if self.has_pooler() { self.open(BEGIN, "").await } else { self.take().await }
    }

    async fn take(self: &Arc<Self>) -> Result<Borrowed> {
        let seat = self.seats.clone().acquire_owned().await.ok();
        let connection = match self.rested().await {
            Some(connection) => connection,
            None => self.connect().await?,
        };
        let (connection, pool) = (Some(connection.into()), self.clone());
        Ok(Borrowed { connection, in_transaction: false, pool, seat, turn: None })
    }

    pub(super) async fn begin(self: &Arc<Self>, subject: Option<&str>) -> Result<Borrowed> {
        let Some(subject) = subject else {
            let turn = self.turn.clone().lock_owned().await;
            let mut open = self.open(BEGIN, WRITE_LOCK).await?;
            open.turn = Some(turn);
            return Ok(open);
        };
        let mut open = self.open(BEGIN, "").await?;
        open.execute(Sql::new("SELECT pg_advisory_xact_lock(1, hashtext($1))").bind(subject))
            .await?;
        Ok(open)
    }

    pub(super) async fn snapshot(self: &Arc<Self>) -> Result<Borrowed> {
        self.open("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", "").await
    }

    async fn open(self: &Arc<Self>, begin: &str, then: &str) -> Result<Borrowed> {
        let mut open = self.take().await?;
        let settings = if self.has_pooler() { settings(true) } else { String::new() };
        open.run(format!("{begin}; {settings}; {then}")).await?;
        open.in_transaction = true;
        Ok(open)
    }
}

impl Borrowed {
    pub async fn execute(&mut self, sql: Sql) -> Result<u64> {
        let mut connection = self.take()?;
        let done = sql.query::<Postgres>().execute(&mut *connection).await?;
        self.connection = Some(connection);
        Ok(done.rows_affected())
    }

    pub async fn rows(&mut self, sql: Sql) -> Result<Rows> {
        let mut connection = self.take()?;
        let rows = sql.query::<Postgres>().fetch_all(&mut *connection).await?;
        self.connection = Some(connection);
        Ok(Rows::Postgres(rows))
    }

    pub async fn commit(mut self) -> Result<()> {
        if self.in_transaction {
            self.run("COMMIT".into()).await?;
            self.in_transaction = false;
        }
        Ok(())
    }

    async fn run(&mut self, statements: String) -> Result<()> {
        let mut connection = self.take()?;
        (&mut *connection).execute(AssertSqlSafe(statements)).await?;
        self.connection = Some(connection);
        Ok(())
    }

    fn take(&mut self) -> Result<Box<PgConnection>> {
        let broken = || sqlx::Error::Io(std::io::ErrorKind::NotConnected.into()).into();
        self.connection.take().ok_or_else(broken)
    }
}

impl Drop for Borrowed {
    fn drop(&mut self) {
        let Some(mut connection) = self.connection.take() else { return };
        if !self.in_transaction {
            // Or it would keep buffers as large as the largest record that it has carried.
            connection.shrink_buffers();
            self.pool.resting.lock().push((*connection, Instant::now()));
        } else if let Ok(runtime) = tokio::runtime::Handle::try_current() {
            let (pool, seat) = (self.pool.clone(), self.seat.take());
            runtime.spawn(async move {
                if let Ok(Ok(_)) = timeout(DEADLINE, (&mut *connection).execute("ROLLBACK")).await {
                    pool.resting.lock().push((*connection, Instant::now()));
                }
                drop(seat);
            });
        }
    }
}
