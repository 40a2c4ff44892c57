//! Reading and checking a trail from outside, while a gateway may be writing to it.

use std::path::Path;

use super::Event;
use super::chain::{Ends, flaw, page_after};
use super::journal::Waiting;
use crate::database::Database;
use crate::error::{Error, Result};
use crate::{DatabaseUrl, Keys};

/// The schema that brought countersignatures. A trail is read as it is, and not migrated.
const COUNTERSIGNED_SINCE: i64 = 5;

pub struct Trail {
    database: Database,
    countersigned: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Holds every event after `trimmed`, up to `last`.
    Whole {
        trimmed: i64,
        last: i64,
        last_hash: String,
    },
    Broken(String),
}

impl Trail {
    /// The one at `url`, or else the one in `folder`.
    pub async fn open(folder: &Path, url: Option<&DatabaseUrl>) -> Result<Self> {
        let (database, schema) = Database::read(folder, url).await?;
        Ok(Self { database, countersigned: schema >= COUNTERSIGNED_SINCE })
    }

    /// Oldest first.
    pub async fn for_each(&self, mut each: impl FnMut(Event)) -> Result<()> {
        let (mut snapshot, mut after) = (self.database.snapshot().await?, i64::MIN);
        loop {
            let page = page_after(&mut snapshot, after, false).await?;
            let Some(last) = page.last() else { return Ok(()) };
            after = last.id;
            page.into_iter().map(Event::from).for_each(&mut each);
        }
    }

    pub async fn verify(&self, keys: &Keys) -> Result<Verdict> {
        match self.walk(keys).await {
            Err(Error::Tampered) => {
                Ok(Verdict::Broken("the record of its ends is missing or was changed".into()))
            }
            Err(Error::Sql(cause @ sqlx::Error::ColumnDecode { .. })) => {
                Ok(Verdict::Broken(format!("a row was changed: {cause}")))
            }
            verdict => verdict,
        }
    }

    async fn walk(&self, keys: &Keys) -> Result<Verdict> {
        let mut snapshot = self.database.snapshot().await?;
        let mut ends = Ends::read(&mut snapshot, keys).await?;
        loop {
            let mut waiting = Waiting::read(&mut snapshot, keys, &mut ends.parts).await?;
            match waiting.flaws.pop() {
                Some(flaw) => return Ok(Verdict::Broken(flaw)),
                None if waiting.has_more => {}
                None => break,
            }
        }
        let (mut id, mut hash) = (ends.trimmed_id, ends.trimmed_hash);
        let mut page = page_after(&mut snapshot, i64::MIN, self.countersigned).await?;
        while !page.is_empty() {
            for row in page {
                if let Some(flaw) = flaw(keys, id, &hash, &row) {
                    return Ok(Verdict::Broken(flaw));
                }
                (id, hash) = (row.id, row.hash);
            }
            page = page_after(&mut snapshot, id, self.countersigned).await?;
        }
        Ok(if hash == ends.last_hash {
            Verdict::Whole { trimmed: ends.trimmed_id, last: id, last_hash: hash }
        } else {
            Verdict::Broken(format!("it ends at event {id}, and should end at {}", ends.last_id))
        })
    }
}
