//! Bringing under the current key all that an older key sealed or signed.

mod columns;

use std::time::Duration;

use crate::audit::{countersign, merge};
use crate::database::Sql;
use crate::error::{Error, Result};
use crate::{Event, Store};

const MAX_NAMED: usize = 20;

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Rotated {
    pub records: u64,
    pub files: u64,
    pub events: u64,
    /// How many things were left as they are, since no listed key opens them or the bucket refuses.
    pub left: u64,
    /// The first of them, each with its cause.
    pub problems: Vec<String>,
}

impl Rotated {
    fn leave(&mut self, problem: String) {
        self.left += 1;
        if self.problems.len() < MAX_NAMED {
            self.problems.push(problem);
        }
    }
}

impl Store {
    /// Safe while gateways run, and safe to cut short. With nothing `left`, older keys can go.
    pub async fn rotate(&self) -> Result<Rotated> {
        let lease = self.lease("rotation").await?.ok_or(Error::Busy("another rotation"))?;
        let rotated = tokio::select! {
            rotated = self.rotate_all() => rotated,
            () = lease.lost() => Err(Error::LeaseLost),
        };
        lease.release().await;
        rotated
    }

    async fn rotate_all(&self) -> Result<Rotated> {
        let mut rotated = Rotated::default();
        self.reseal_columns(columns::FEW, &mut rotated).await?;
        self.reseal_columns(columns::MANY, &mut rotated).await?;
        self.reseal_files(&mut rotated).await?;
        // The parts' heads may be signed with an older key, so all are closed.
        merge(&self.database, &self.keys, Duration::ZERO).await?;
        let flaw;
        (rotated.events, flaw) = countersign(&self.database, &self.keys).await?;
        if let Some(flaw) = flaw {
            rotated.leave(format!("the audit trail, from where {flaw}"));
        }
        let Rotated { records, files, events, left, .. } = rotated;
        let details = serde_json::json!({
            "records": records, "files": files, "events": events, "left": left,
        });
        // This also signs the chain's ends with the current key.
        self.record(vec![Event { details, ..Event::new("keys", "rotated") }]).await?;
        self.flush().await?;
        self.database.forget_old_pages().await?;
        Ok(rotated)
    }

    /// The part that is quick enough for every start.
    pub(crate) async fn reseal_few(&self) -> Result<()> {
        let mut rotated = Rotated::default();
        self.reseal_columns(columns::FEW, &mut rotated).await?;
        for problem in rotated.problems {
            tracing::warn!(problem, "a record stays shut");
        }
        if rotated.records > 0 {
            self.database.forget_old_pages().await?;
            tracing::info!(count = rotated.records, "sealed records again, with the current key");
        }
        Ok(())
    }

    async fn reseal_files(&self, rotated: &mut Rotated) -> Result<()> {
        let next = "SELECT id, size FROM artifacts WHERE size > 0 AND id > $1 ORDER BY id LIMIT 1";
        let mut after = String::new();
        while let Some((id, size)) =
            self.database.optional::<(String, i64)>(Sql::new(next).bind(&after)).await?
        {
            match self.reseal_file(&id, size).await {
                Ok(resealed) => rotated.files += u64::from(resealed),
                // Cleanup has just removed it, or it is lost. Either way it needs no key.
                Err(Error::FileMissing) => {}
                Err(cause @ (Error::UnknownKey | Error::Unsealed | Error::FileRefused(_))) => {
                    rotated.leave(format!("the file {id}: {cause}"));
                }
                Err(cause) => return Err(cause),
            }
            after = id;
        }
        Ok(())
    }
}
