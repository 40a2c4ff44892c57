//! Vouching with the current key for events that an older one signed. No event is changed, so a
//! hash that was noted down elsewhere still matches.

use super::chain::{Ends, flaw, page_after};
use crate::Keys;
use crate::database::{Database, Sql};
use crate::error::Result;

pub(super) const PURPOSE: &str = "audit countersignature";

/// Gives how many it countersigned, and the flaw that it stopped at.
pub(crate) async fn countersign(database: &Database, keys: &Keys) -> Result<(u64, Option<String>)> {
    let (mut count, mut id, mut hash) = (0, i64::MIN, String::new());
    loop {
        // A page at a time, so that calls are recorded in between, and the start may be trimmed.
        let mut transaction = database.begin().await?;
        let ends = Ends::read(&mut transaction, keys).await?;
        if id < ends.trimmed_id {
            (id, hash) = (ends.trimmed_id, ends.trimmed_hash);
        }
        let page = page_after(&mut transaction, id, true).await?;
        let mut found = (page.is_empty() && hash != ends.last_hash)
            .then(|| format!("it ends at event {id}, and should end at {}", ends.last_id));
        let (mut sql, before) = (Sql::new("INSERT INTO audit_countersignatures VALUES "), count);
        for row in page {
            found = flaw(keys, id, &hash, &row);
            if found.is_some() {
                break;
            }
            let mut signatures = std::iter::once(&row.hash).chain(&row.countersignature);
            if !signatures.any(|signature| keys.is_current(signature)) {
                let signature = keys.sign(PURPOSE, &row.countersigned_text(&hash));
                sql.push(if count == before { "(" } else { ", (" }).push_bind(row.id);
                sql.push(", ").push_bind(signature).push(")");
                count += 1;
            }
            (id, hash) = (row.id, row.hash);
        }
        if count > before {
            sql.push(" ON CONFLICT (event_id) DO UPDATE SET signature = excluded.signature");
            transaction.execute(sql).await?;
        }
        transaction.commit().await?;
        if found.is_some() || (id >= ends.last_id && hash == ends.last_hash) {
            return Ok((count, found));
        }
    }
}
