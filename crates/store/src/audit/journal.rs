//! Where PostgreSQL's writers put events, so that none waits for another.
//!
//! ```text
//! each process --> its own part: numbered, signed batches --merge--> the one chain
//! ```
//!
//! A batch is as durable as the chain. The chain's signed ends list every open part, and a part's
//! signed head names its last batch, so the loss of a batch or of a whole part is found.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::json;

use super::Event;
use super::chain::Ends;
use crate::database::{Database, Sql, Transaction};
use crate::error::Result;
use crate::{Keys, fresh_id, now};

/// Bounds the memory of one merge.
const BATCHES_PER_MERGE: i64 = 256;
/// A part whose writer has gone is closed after this. A writer that is only quiet opens another.
pub(crate) const MAX_IDLE: Duration = Duration::from_secs(3600);
/// The status of the `audit` event that stands in the chain for what a part has lost.
pub(super) const MISSING: &str = "missing";

/// For each open part, its last batch that has joined the chain.
pub(super) type Positions = BTreeMap<String, i64>;

/// The writer's end of a part.
pub(super) struct Part {
    id: String,
    last_batch: i64,
}

#[derive(sqlx::FromRow)]
struct Head {
    id: String,
    last_batch: i64,
    written_at: i64,
    signature: String,
}

impl Head {
    fn is_of(&self, part: &str, keys: &Keys) -> bool {
        self.id == part
            && keys.signed("audit part", &head_text(part, self.last_batch), &self.signature)
    }
}

#[derive(sqlx::FromRow)]
struct Batch {
    number: i64,
    written_at: i64,
    events: String,
    signature: String,
}

fn head_text(part: &str, last_batch: i64) -> String {
    json!([part, last_batch]).to_string()
}

fn batch_text(part: &str, number: i64, events: &str) -> String {
    format!("{part} {number} {events}")
}

impl Part {
    pub async fn open(database: &Database, keys: &Keys) -> Result<Self> {
        let (id, mut transaction) = (fresh_id(), database.begin().await?);
        let mut ends = Ends::read(&mut transaction, keys).await?;
        ends.parts.insert(id.clone(), 0);
        ends.write(&mut transaction, keys).await?;
        let head = Sql::new("INSERT INTO audit_parts VALUES ($1, 0, $2, $3)").bind(&id);
        let signature = keys.sign("audit part", &head_text(&id, 0));
        transaction.execute(head.bind(now().as_millisecond()).bind(signature)).await?;
        transaction.commit().await?;
        Ok(Self { id, last_batch: 0 })
    }

    /// One statement, which locks only this part's head. False if the part has been closed, or its
    /// head is not as this writer left it.
    pub async fn write(&mut self, database: &Database, keys: &Keys, events: &str) -> Result<bool> {
        let (id, number) = (&self.id, self.last_batch + 1);
        let sql = Sql::new(
            "WITH head AS (UPDATE audit_parts SET last_batch = $2, written_at = $3, signature = $4 \
             WHERE id = $1 AND last_batch = $2 - 1 RETURNING id) \
             INSERT INTO audit_batches SELECT id, $2, \
             CAST(extract(epoch FROM clock_timestamp()) * 1000000 AS BIGINT), $5, $6 FROM head",
        );
        let sql = (sql.bind(id).bind(number).bind(now().as_millisecond()))
            .bind(keys.sign("audit part", &head_text(id, number)))
            .bind(events)
            .bind(keys.sign("audit batch", &batch_text(id, number, events)));
        let is_written = database.execute(sql).await? > 0;
        self.last_batch += i64::from(is_written);
        Ok(is_written)
    }
}

/// Whether a merge would add an event, or report a loss.
pub(super) async fn is_ahead_of_chain(database: &Database, keys: &Keys) -> Result<bool> {
    let mut snapshot = database.snapshot().await?;
    let positions = Ends::read(&mut snapshot, keys).await?.parts;
    let heads: Vec<Head> = snapshot.all(Sql::new("SELECT * FROM audit_parts")).await?;
    snapshot.commit().await?;
    let is_level = |(part, position): (&String, &i64)| {
        heads.iter().any(|head| head.is_of(part, keys) && head.last_batch == *position)
    };
    Ok(!positions.iter().all(is_level))
}

/// What the parts hold beyond their positions.
#[derive(Default)]
pub(super) struct Waiting {
    /// In the order of their writing. Each flaw is among them, as an event.
    pub events: Vec<Event>,
    pub flaws: Vec<String>,
    pub has_more: bool,
    /// The parts that gave batches, each with the last.
    taken: Vec<(String, i64)>,
    /// The parts that have given all, each with its last batch and when it was written.
    drained: Vec<(String, i64, i64)>,
}

impl Waiting {
    /// Moves `positions` past what it has read. A part whose head is lost leaves them.
    pub async fn read(
        transaction: &mut Transaction,
        keys: &Keys,
        positions: &mut Positions,
    ) -> Result<Self> {
        let (mut waiting, mut timed) = (Self::default(), Vec::new());
        if positions.is_empty() {
            return Ok(waiting);
        }
        let heads: Vec<Head> = transaction.all(Sql::new("SELECT * FROM audit_parts")).await?;
        for (part, position) in positions.clone() {
            let is_sound = |head: &&Head| head.is_of(&part, keys) && head.last_batch >= position;
            let Some(head) = heads.iter().find(is_sound) else {
                waiting.flaws.push(format!("part {part} is missing or was changed"));
                positions.remove(&part);
                continue;
            };
            let end = head.last_batch.min(position + BATCHES_PER_MERGE);
            match end < head.last_batch {
                true => waiting.has_more = true,
                false => waiting.drained.push((part.clone(), end, head.written_at)),
            }
            if end > position {
                let batches = read_batches(transaction, keys, &part, (position, end)).await?;
                let lost = end - position - batches.len() as i64;
                if lost > 0 {
                    let flaw = format!("{lost} batches of part {part} are missing or were changed");
                    waiting.flaws.push(flaw);
                }
                timed.extend(batches);
                positions.insert(part.clone(), end);
                waiting.taken.push((part, end));
            }
        }
        timed.sort_by_key(|(at, _)| *at);
        let flaws = (waiting.flaws.iter())
            .map(|flaw| Event { details: json!({ "flaw": flaw }), ..Event::new("audit", MISSING) });
        waiting.events = timed.into_iter().flat_map(|(_, events)| events).chain(flaws).collect();
        Ok(waiting)
    }

    /// Deletes the batches that were read, and closes the parts that have been idle for `max_idle`.
    pub async fn remove(
        &self,
        transaction: &mut Transaction,
        positions: &mut Positions,
        max_idle: Duration,
    ) -> Result<()> {
        for (part, last) in &self.taken {
            let delete = Sql::new("DELETE FROM audit_batches WHERE part = $1 AND number <= $2");
            transaction.execute(delete.bind(part).bind(*last)).await?;
        }
        let cutoff = now().as_millisecond() - max_idle.as_millis() as i64;
        for (part, last, _) in self.drained.iter().filter(|it| max_idle.is_zero() || it.2 < cutoff)
        {
            // Its writer may have written since.
            let close = Sql::new("DELETE FROM audit_parts WHERE id = $1 AND last_batch = $2");
            if transaction.execute(close.bind(part).bind(*last)).await? > 0 {
                positions.remove(part);
            }
        }
        Ok(())
    }
}

/// The sound batches after `start` and up to `end`, each with its time.
async fn read_batches(
    transaction: &mut Transaction,
    keys: &Keys,
    part: &str,
    (start, end): (i64, i64),
) -> Result<Vec<(i64, Vec<Event>)>> {
    let sql = Sql::new(
        "SELECT DISTINCT ON (number) * FROM audit_batches \
         WHERE part = $1 AND number > $2 AND number <= $3 ORDER BY number",
    );
    let mut batches: Vec<Batch> = transaction.all(sql.bind(part).bind(start).bind(end)).await?;
    batches.retain(|it| {
        keys.signed("audit batch", &batch_text(part, it.number, &it.events), &it.signature)
    });
    // A clock that steps back must not reorder one writer's batches.
    let mut latest = i64::MIN;
    let read = |batch: Batch| {
        latest = latest.max(batch.written_at);
        Ok((latest, decode(&batch.events)?))
    };
    batches.into_iter().map(read).collect()
}

/// Details go as text, since JSON that is nested too deeply can be written and not read.
pub(super) fn encode(events: Vec<Event>) -> Result<String> {
    let flat = |event: Event| Event { details: event.details.to_string().into(), ..event };
    Ok(serde_json::to_string(&Vec::from_iter(events.into_iter().map(flat)))?)
}

fn decode(text: &str) -> Result<Vec<Event>> {
    let mut events: Vec<Event> = serde_json::from_str(text)?;
    for event in &mut events {
        if let Some(Ok(details)) = event.details.as_str().map(serde_json::from_str) {
            event.details = details;
        }
    }
    Ok(events)
}
