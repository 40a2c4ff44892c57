//! Adding to the chain's end, and trimming its start.
//!
//! Both ends are in one signed row. Neither step signs anything that it has not checked, or it
//! would cover up what was tampered with.

use jiff::Timestamp;
use serde_json::json;

use super::countersign;
use super::event::{Event, Row};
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
    signature: String,
}

impl Ends {
    pub async fn read(transaction: &mut Transaction, keys: &Keys) -> Result<Self> {
        let rows: Vec<Self> = transaction.all(Sql::new("SELECT * FROM audit_ends LIMIT 2")).await?;
        let [ends] = <[Self; 1]>::try_from(rows).map_err(|_| Error::Tampered)?;
        keys.check("audit ends", &ends.signed_text(), &ends.signature)?;
        Ok(ends)
    }

    async fn write(&self, transaction: &mut Transaction, keys: &Keys) -> Result<()> {
        let update = Sql::new(
            "UPDATE audit_ends SET trimmed_id = $1, trimmed_hash = $2, last_id = $3, \
             last_hash = $4, signature = $5",
        )
        .bind(self.trimmed_id)
        .bind(&self.trimmed_hash)
        .bind(self.last_id)
        .bind(&self.last_hash)
        .bind(keys.sign("audit ends", &self.signed_text()));
        transaction.execute(update).await.map(drop)
    }

    fn signed_text(&self) -> String {
        json!([self.trimmed_id, self.trimmed_hash, self.last_id, self.last_hash]).to_string()
    }
}

/// Starts the chain in a store that has never been used, and checks its ends in any other.
pub(crate) async fn start_chain(database: &Database, keys: &Keys) -> Result<()> {
    let start = Sql::new(
        "INSERT INTO audit_ends SELECT 0, '', 0, '', '' \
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

/// The transaction must hold the write lock.
pub(crate) async fn append(
    transaction: &mut Transaction,
    keys: &Keys,
    events: Vec<Event>,
) -> Result<()> {
    let mut ends = Ends::read(transaction, keys).await?;
    let mut events = events.into_iter();
    while events.len() > 0 {
        let mut sql = Sql::new("INSERT INTO audit_events VALUES ");
        for (index, event) in events.by_ref().take(ROWS_PER_INSERT).enumerate() {
            let mut row = Row::of(event, ends.last_id + 1);
            row.hash = keys.sign("audit event", &row.signed_text(&ends.last_hash));
            (ends.last_id, ends.last_hash) = (row.id, row.hash.clone());
            push_row(sql.push(if index == 0 { "" } else { ", " }), row);
        }
        transaction.execute(sql).await?;
    }
    ends.write(transaction, keys).await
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
    checked.err().map(|cause| match cause {
        Error::UnknownKey => format!("event {next} was changed, or its key is no longer listed"),
        _ => format!("event {next} was changed or moved"),
    })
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
