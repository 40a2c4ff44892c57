//! Adding to the chain's end, and trimming its start.
//!
//! Both ends are in one signed row. Neither step signs anything that it has not checked, or it
//! would cover up what was tampered with.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::json;

use super::countersign;
use super::event::{Event, Row};
use super::journal::{MAX_IDLE, MISSING, Positions, Waiting};
use crate::Keys;
use crate::database::{Database, Sql, Transaction};
use crate::error::{Error, Result};

const PAGE_ROWS: i64 = 500;
/// SQLite takes quadratic time to bind a statement's values, and keeps one of each length.
const ROWS_PER_INSERT: usize = 16;

#[derive(Default, sqlx::FromRow)]
pub(super) struct Ends {
    pub trimmed_id: i64,
    pub trimmed_hash: String,
    pub last_id: i64,
    pub last_hash: String,
    /// As it is stored and signed. None while no part is open.
    #[sqlx(default, rename = "parts")]
    parts_text: Option<String>,
    #[sqlx(skip)]
    pub parts: Positions,
    signature: String,
}

impl Ends {
    pub async fn read(transaction: &mut Transaction, keys: &Keys) -> Result<Self> {
        let rows: Vec<Self> = transaction.all(Sql::new("SELECT * FROM audit_ends LIMIT 2")).await?;
        let [mut ends] = <[Self; 1]>::try_from(rows).map_err(|_| Error::Tampered)?;
        keys.check("audit ends", &ends.signed_text(), &ends.signature)?;
        ends.parts = serde_json::from_str(ends.parts_text.as_deref().unwrap_or("{}"))?;
        Ok(ends)
    }

    pub async fn write(&mut self, transaction: &mut Transaction, keys: &Keys) -> Result<()> {
        self.parts_text = (!self.parts.is_empty()).then(|| json!(self.parts).to_string());
        let update = Sql::new(
            "UPDATE audit_ends SET trimmed_id = $1, trimmed_hash = $2, last_id = $3, \
             last_hash = $4, parts = $5, signature = $6",
        )
        .bind(self.trimmed_id)
        .bind(&self.trimmed_hash)
        .bind(self.last_id)
        .bind(&self.last_hash)
        .bind(&self.parts_text)
        .bind(keys.sign("audit ends", &self.signed_text()));
        transaction.execute(update).await.map(drop)
    }

    fn signed_text(&self) -> String {
        let ends = json!([self.trimmed_id, self.trimmed_hash, self.last_id, self.last_hash]);
        format!("{ends}{}", self.parts_text.as_deref().unwrap_or_default())
    }

    /// Signs the event as the chain's new end.
    fn link(&mut self, keys: &Keys, event: Event) -> Row {
        let mut row = Row::of(event, self.last_id + 1);
        row.hash = keys.sign("audit event", &row.signed_text(&self.last_hash));
        (self.last_id, self.last_hash) = (row.id, row.hash.clone());
        row
    }
}

/// Starts the chain in a store that has never been used, and checks its ends in any other.
pub(crate) async fn start_chain(database: &Database, keys: &Keys) -> Result<()> {
    let start = Sql::new(
        "INSERT INTO audit_ends SELECT 0, '', 0, '', '', NULL \
         WHERE NOT EXISTS (SELECT 1 FROM audit_ends) AND NOT EXISTS (SELECT 1 FROM audit_events) \
         AND NOT EXISTS (SELECT 1 FROM sessions)",
    );
    let mut transaction = database.begin().await?;
    match transaction.execute(start).await? {
        0 => drop(Ends::read(&mut transaction, keys).await?),
        _ => Ends::default().write(&mut transaction, keys).await?,
    }
    transaction.commit().await
}

/// Adds what waits in the journal, and then `events`. The transaction must hold the write lock.
pub(crate) async fn append(
    transaction: &mut Transaction,
    keys: &Keys,
    events: Vec<Event>,
) -> Result<()> {
    extend(transaction, keys, events, MAX_IDLE).await.map(drop)
}

/// Brings the journal into the chain, and closes the parts that have been idle for `max_idle`.
pub(crate) async fn merge(database: &Database, keys: &Keys, max_idle: Duration) -> Result<()> {
    let mut has_more = database.has_journal();
    while has_more {
        let mut transaction = database.begin().await?;
        has_more = extend(&mut transaction, keys, Vec::new(), max_idle).await?;
        transaction.commit().await?;
    }
    Ok(())
}

/// Gives whether more waits in the journal.
async fn extend(
    transaction: &mut Transaction,
    keys: &Keys,
    events: Vec<Event>,
    max_idle: Duration,
) -> Result<bool> {
    let mut ends = Ends::read(transaction, keys).await?;
    let before = (ends.last_id, ends.parts.clone());
    let waiting = Waiting::read(transaction, keys, &mut ends.parts).await?;
    waiting.remove(transaction, &mut ends.parts, max_idle).await?;
    let rows = waiting.events.into_iter().chain(events).map(|event| ends.link(keys, event));
    insert(transaction, rows.collect()).await?;
    if (ends.last_id, &ends.parts) != (before.0, &before.1) {
        ends.write(transaction, keys).await?;
    }
    Ok(waiting.has_more)
}

async fn insert(transaction: &mut Transaction, rows: Vec<Row>) -> Result<()> {
    if transaction.is_remote() {
        // Few statements, since each is a round trip under the lock.
        let insert = "INSERT INTO audit_events \
            SELECT * FROM json_populate_recordset(NULL::audit_events, $1::json)";
        for page in rows.chunks(PAGE_ROWS as usize) {
            transaction.execute(Sql::new(insert).bind(serde_json::to_string(page)?)).await?;
        }
        return Ok(());
    }
    let mut rows = rows.into_iter();
    while rows.len() > 0 {
        let mut sql = Sql::new("INSERT INTO audit_events VALUES ");
        for (index, row) in rows.by_ref().take(ROWS_PER_INSERT).enumerate() {
            push_row(sql.push(if index == 0 { "" } else { ", " }), row);
        }
        transaction.execute(sql).await?;
    }
    Ok(())
}

fn push_row(sql: &mut Sql, row: Row) {
    (sql.push("(").separated(", ").push_bind(row.id).push_bind(row.at))
        .push_bind(row.event_type)
        .push_bind(row.status)
        .push_bind(row.action)
        .push_bind(row.namespace)
        .push_bind(row.policy)
        .push_bind(row.session_id)
        .push_bind(row.approval_id)
        .push_bind(row.identity)
        .push_bind(row.operator_id)
        .push_bind(row.operator_name)
        .push_bind(row.details)
        .push_bind(row.hash);
    sql.push(")");
}

pub(super) async fn page_after(
    transaction: &mut Transaction,
    id: i64,
    with_countersignatures: bool,
) -> Result<Vec<Row>> {
    let also = match with_countersignatures {
        true => {
            ", (SELECT signature FROM audit_countersignatures WHERE event_id = id) \
             AS countersignature"
        }
        false => "",
    };
    let page = format!("SELECT *{also} FROM audit_events WHERE id > $1 ORDER BY id LIMIT $2");
    transaction.all(Sql::new(page).bind(id).bind(PAGE_ROWS)).await
}

/// Why `row` is not the event that follows the one with this id and hash.
pub(super) fn flaw(keys: &Keys, id: i64, hash: &str, row: &Row) -> Option<String> {
    let next = id + 1;
    if row.id < next {
        return Some(format!("event {} lies before the start of the chain", row.id));
    } else if row.id > next {
        return Some(format!("events {next} to {} are missing", row.id - 1));
    }
    let own = keys.check("audit event", &row.signed_text(hash), &row.hash);
    let checked = match (own, &row.countersignature) {
        (Err(Error::UnknownKey), Some(signature)) => {
            keys.check(countersign::PURPOSE, &row.countersigned_text(hash), signature)
        }
        (own, _) => own,
    };
    match checked {
        Err(Error::UnknownKey) => {
            Some(format!("event {next} was changed, or its key is no longer listed"))
        }
        Err(_) => Some(format!("event {next} was changed or moved")),
        Ok(()) if row.event_type == "audit" && row.status == MISSING => {
            Some(format!("event {next} says that events were lost: {}", row.details))
        }
        Ok(()) => None,
    }
}

/// Removes the events from before `cutoff`. Gives how many, and the flaw that it stopped at.
pub(crate) async fn trim(
    database: &Database,
    keys: &Keys,
    cutoff: Timestamp,
) -> Result<(u64, Option<String>)> {
    let mut removed = 0;
    loop {
        // A page at a time, so that calls are recorded in between.
        let mut transaction = database.begin().await?;
        let mut ends = Ends::read(&mut transaction, keys).await?;
        let (start, mut found) = (ends.trimmed_id, None);
        for row in page_after(&mut transaction, start, true).await? {
            if row.at >= cutoff.as_millisecond() {
                break;
            }
            found = flaw(keys, ends.trimmed_id, &ends.trimmed_hash, &row);
            if found.is_some() {
                break;
            }
            (ends.trimmed_id, ends.trimmed_hash) = (row.id, row.hash);
        }
        if ends.trimmed_id == start {
            return Ok((removed, found));
        }
        let delete = Sql::new("DELETE FROM audit_events WHERE id > $1 AND id <= $2");
        removed += transaction.execute(delete.bind(start).bind(ends.trimmed_id)).await?;
        let delete = Sql::new("DELETE FROM audit_countersignatures WHERE event_id <= $1");
        transaction.execute(delete.bind(ends.trimmed_id)).await?;
        ends.write(&mut transaction, keys).await?;
        transaction.commit().await?;
    }
}
