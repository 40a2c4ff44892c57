//! The history of sessions. What is live is the backend's to say.

use cloche_policy::identity::{Identity, Visibility};
use jiff::Timestamp;
use serde_json::json;

use crate::database::{Database, Sql, push_equal, push_visible};
use crate::error::Result;
use crate::{Event, Store, now, time};

const MAX_LISTED: i64 = 200;
const GRACE_MILLIS: i64 = 60_000;

#[derive(Clone, Debug)]
pub struct SessionRecord {
    pub id: String,
    /// Tells apart sessions that had the same id.
    pub created_at: Timestamp,
    pub namespace: String,
    pub policy: String,
    pub name: Option<String>,
    /// With none, it is shared.
    pub created_by: Option<String>,
    pub expires_at: Option<Timestamp>,
    pub ending: Option<Ending>,
}

#[derive(Clone, Debug)]
pub struct Ending {
    /// `closed`, `failed` or `interrupted`.
    pub status: String,
    pub reason: String,
    pub at: Timestamp,
}

impl Ending {
    pub fn now(status: &str, reason: impl Into<String>) -> Self {
        Self { status: status.to_owned(), reason: reason.into(), at: now() }
    }

    pub fn interrupted() -> Self {
        Self::now("interrupted", "Cloche stopped while it ran")
    }
}

#[derive(sqlx::FromRow)]
struct Row {
    id: String,
    created_at: i64,
    namespace: String,
    policy: String,
    name: Option<String>,
    expires_at: Option<i64>,
    owner: String,
    created_by: Option<String>,
    status: String,
    reason: Option<String>,
    ended_at: Option<i64>,
}

impl From<Row> for SessionRecord {
    fn from(row: Row) -> Self {
        let Row { id, namespace, policy, name, created_by, status, reason, .. } = row;
        let reason = reason.unwrap_or_default();
        let ending = row.ended_at.map(|at| Ending { status, reason, at: time(at) });
        let (created_at, expires_at) = (time(row.created_at), row.expires_at.map(time));
        Self { id, created_at, namespace, policy, name, created_by, expires_at, ending }
    }
}

impl SessionRecord {
    fn event(&self, status: &str, caller: &Identity) -> Event {
        Event::new("session", status).by(caller).in_session(&self.namespace, &self.policy, &self.id)
    }
}

impl Store {
    /// Does nothing if it is known. A `local` session lives no longer than this process.
    pub async fn add_session(
        &self,
        session: &SessionRecord,
        local: bool,
        caller: &Identity,
    ) -> Result<()> {
        let mut sql = Sql::new(
            "INSERT INTO sessions (id, created_at, namespace, policy, name, expires_at, owner, \
             created_by, status) VALUES (",
        );
        (sql.separated(", ").push_bind(&session.id))
            .push_bind(session.created_at.as_millisecond())
            .push_bind(&session.namespace)
            .push_bind(&session.policy)
            .push_bind(&session.name)
            .push_bind(session.expires_at.map(Timestamp::as_millisecond))
            .push_bind(self.owner_of(local))
            .push_bind(&session.created_by);
        sql.push(", 'active') ON CONFLICT (id, created_at) DO NOTHING");
        self.change_once(sql, session.event("opened", caller)).await.map(drop)
    }

    /// Only the first ending counts.
    pub async fn end_session(
        &self,
        session: &SessionRecord,
        Ending { status, reason, at }: Ending,
        caller: &Identity,
    ) -> Result<()> {
        let event =
            Event { details: json!({ "reason": reason }), ..session.event(&status, caller) };
        let mut sql = Sql::new("UPDATE sessions SET status = ");
        sql.push_bind(status).push(", reason = ").push_bind(reason);
        sql.push(", ended_at = ").push_bind(at.as_millisecond());
        sql.push(" WHERE ended_at IS NULL AND id = ").push_bind(&session.id);
        sql.push(" AND created_at = ").push_bind(session.created_at.as_millisecond());
        if self.change_once(sql, event).await? {
            self.forget_ended(Some(&session.id)).await?;
        }
        Ok(())
    }

    /// This process's sessions, or else the cluster's, that are not known to have ended. On the
    /// way, marks those of processes that are gone as interrupted.
    pub async fn running_sessions(&self, local: bool) -> Result<Vec<SessionRecord>> {
        self.interrupt_orphans().await?;
        let own = Sql::new("SELECT * FROM sessions WHERE ended_at IS NULL AND owner = $1");
        let rows: Vec<Row> = self.database.all(own.bind(self.owner_of(local))).await?;
        Ok(rows.into_iter().map(SessionRecord::from).collect())
    }

    pub(crate) async fn interrupt_orphans(&self) -> Result<()> {
        let others = "SELECT * FROM sessions WHERE ended_at IS NULL AND owner NOT IN ('', $1)";
        let one_machine = matches!(self.database, Database::Sqlite(_));
        for row in self.database.all::<Row>(Sql::new(others).bind(&self.owner.id)).await? {
            // An owner without a lock here may be alive on another machine, which ends its
            // sessions when they expire.
            let overdue = row.expires_at.is_some_and(|end| time(end + GRACE_MILLIS) < now());
            if (one_machine || overdue || self.owner.knows(&row.owner))
                && self.owner.is_gone(&row.owner)
            {
                self.end_session(&row.into(), Ending::interrupted(), &Identity::default()).await?;
            }
        }
        Ok(())
    }

    /// The last to end come first.
    pub async fn ended_sessions(
        &self,
        id: Option<&str>,
        visible: &Visibility,
    ) -> Result<Vec<SessionRecord>> {
        let mut sql = Sql::new("SELECT * FROM sessions WHERE ended_at IS NOT NULL AND ");
        push_visible(&mut sql, visible);
        push_equal(&mut sql, "id", &id.map(str::to_owned));
        sql.push(" ORDER BY ended_at DESC LIMIT ").push_bind(MAX_LISTED);
        let rows: Vec<Row> = self.database.all(sql).await?;
        Ok(rows.into_iter().map(SessionRecord::from).collect())
    }

    fn owner_of(&self, local: bool) -> &str {
        if local { &self.owner.id } else { "" }
    }
}
