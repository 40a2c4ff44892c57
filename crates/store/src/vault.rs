//! Logins and credentials. Each is sealed to its place and its date, so it opens under no other
//! name, and cannot be made younger.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::audit::append;
use crate::database::{Sql, push_equal};
use crate::error::Result;
use crate::{Event, Store, now, time};

const LABELS: &str = "SELECT namespace, session_id, session_created_at, name, saved_at, about, \
    CAST(length(sealed) AS BIGINT) AS size FROM vault WHERE kind = ";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Profile,
    Persona,
    /// What a session saved under a name. It outlives the session.
    State,
    /// What a suspended session's next browser starts from.
    Start,
    Totp,
}

impl EntryKind {
    /// Stored, so never changed.
    fn as_str(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Persona => "persona",
            Self::State => "state",
            Self::Start => "start",
            Self::Totp => "totp",
        }
    }
}

#[derive(Clone, Debug)]
pub struct EntryKey {
    pub kind: EntryKind,
    pub namespace: String,
    /// The id of the session that owns it, and when that was made.
    pub session: Option<(String, Timestamp)>,
    pub name: String,
}

/// What is known of a record without opening it.
#[derive(Clone, Debug)]
pub struct Label {
    pub entry: EntryKey,
    pub saved_at: Timestamp,
    pub about: Value,
    pub size: u64,
}

#[derive(sqlx::FromRow)]
struct LabelRow {
    namespace: String,
    session_id: String,
    session_created_at: i64,
    name: String,
    saved_at: i64,
    about: String,
    size: i64,
}

/// The columns of the primary key.
pub(crate) type Key<'a> = (&'a str, &'a str, &'a str, i64, &'a str);

pub(crate) fn place(key: Key, saved_at: i64, about: &str) -> String {
    json!(["vault", key, saved_at, about]).to_string()
}

impl EntryKey {
    fn key(&self) -> Key<'_> {
        let session = self.session.as_ref().map(|(id, made)| (id.as_str(), made.as_millisecond()));
        let (id, made) = session.unwrap_or_default();
        (self.kind.as_str(), &self.namespace, id, made, &self.name)
    }

    fn query(&self, start: &'static str) -> Sql {
        let ((kind, namespace, id, made, name), mut sql) = (self.key(), Sql::new(start));
        sql.push(" FROM vault WHERE kind = ").push_bind(kind);
        sql.push(" AND namespace = ").push_bind(namespace);
        sql.push(" AND session_id = ").push_bind(id);
        sql.push(" AND session_created_at = ").push_bind(made);
        sql.push(" AND name = ").push_bind(name);
        sql
    }
}

impl Store {
    /// Replaces what the entry held, whole or not at all, and never without its `event`.
    pub async fn put(
        &self,
        entry: EntryKey,
        about: Value,
        secret: Vec<u8>,
        event: Option<Event>,
    ) -> Result<Label> {
        self.put_dated(entry, now(), about, secret, event).await
    }

    /// For a record whose content stays, and so must not get younger.
    pub async fn put_dated(
        &self,
        entry: EntryKey,
        saved_at: Timestamp,
        about: Value,
        secret: Vec<u8>,
        event: Option<Event>,
    ) -> Result<Label> {
        let (key, text) = (entry.key(), about.to_string());
        let sealed = self.keys.seal(&place(key, saved_at.as_millisecond(), &text), secret)?;
        let size = sealed.len() as u64;
        let mut sql = Sql::new("INSERT INTO vault VALUES (");
        (sql.separated(", ").push_bind(key.0).push_bind(key.1).push_bind(key.2))
            .push_bind(key.3)
            .push_bind(key.4)
            .push_bind(saved_at.as_millisecond())
            .push_bind(text)
            .push_bind(sealed);
        sql.push(
            ") ON CONFLICT (kind, namespace, session_id, session_created_at, name) DO UPDATE SET \
             saved_at = excluded.saved_at, about = excluded.about, sealed = excluded.sealed",
        );
        let mut transaction = self.database.begin().await?;
        transaction.execute(sql).await?;
        if let Some(event) = event {
            append(&mut transaction, &self.keys, vec![event]).await?;
        }
        transaction.commit().await?;
        Ok(Label { entry, saved_at, about, size })
    }

    /// Fails with `UnknownKey` or `Unsealed`, and changes nothing.
    pub async fn unseal(&self, entry: &EntryKey) -> Result<Option<(Label, Vec<u8>)>> {
        let sql = entry.query("SELECT saved_at, about, sealed");
        let row: Option<(i64, String, Vec<u8>)> = self.database.optional(sql).await?;
        let Some((saved_at, about, sealed)) = row else { return Ok(None) };
        let secret = self.keys.open(&place(entry.key(), saved_at, &about), &sealed)?;
        let (about, size) = (serde_json::from_str(&about)?, sealed.len() as u64);
        Ok(Some((Label { entry: entry.clone(), saved_at: time(saved_at), about, size }, secret)))
    }

    /// Those of one session id, or else those that no session owns.
    pub async fn labels(&self, kind: EntryKind, session_id: Option<&str>) -> Result<Vec<Label>> {
        let mut sql = Sql::new(LABELS);
        sql.push_bind(kind.as_str());
        sql.push(" AND session_id = ").push_bind(session_id.unwrap_or_default());
        let mut rows: Vec<LabelRow> = self.database.all(sql).await?;
        // PostgreSQL would go by its locale.
        rows.sort_by(|a, b| (&a.name, &a.namespace).cmp(&(&b.name, &b.namespace)));
        let label = |row: LabelRow| {
            let session = session_id.map(|_| (row.session_id, time(row.session_created_at)));
            Label {
                entry: EntryKey { kind, namespace: row.namespace, session, name: row.name },
                saved_at: time(row.saved_at),
                // A damaged record is still listed, so that it can be deleted.
                about: serde_json::from_str(&row.about).unwrap_or_default(),
                size: row.size.unsigned_abs(),
            }
        };
        Ok(rows.into_iter().map(label).collect())
    }

    pub async fn remove(&self, entry: &EntryKey, event: Event) -> Result<()> {
        self.change_once(entry.query("DELETE"), event).await.map(drop)
    }

    /// Removes what only a running session needs, for those that have ended, or for those of one id.
    pub(crate) async fn forget_ended(&self, session_id: Option<&str>) -> Result<()> {
        let mut sql = Sql::new(
            "DELETE FROM vault WHERE kind IN ('start', 'totp') AND EXISTS (SELECT 1 FROM sessions \
             WHERE id = session_id AND created_at = session_created_at AND ended_at IS NOT NULL)",
        );
        push_equal(&mut sql, "session_id", &session_id.map(str::to_owned));
        self.database.execute(sql).await.map(drop)
    }
}
