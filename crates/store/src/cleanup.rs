//! Removing what is old. It goes by its own rows, and never through folders, so it spares all else.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use crate::audit::trim;
use crate::error::Result;
use crate::{Store, now};

#[derive(Clone, Copy)]
pub struct Retention {
    /// Also for ended sessions.
    pub events: Duration,
    /// Also for approvals, which hold a screenshot each, and for sessions' saved states.
    pub artifacts: Duration,
    pub uploads: Duration,
    /// Those of recorded steps.
    pub pictures: Duration,
}

#[derive(Debug, Default, PartialEq, Eq, Serialize)]
pub struct Removed {
    pub artifacts: u64,
    pub uploads: u64,
    pub approvals: u64,
    pub sessions: u64,
    pub events: u64,
}

#[derive(Debug)]
pub struct Cleaned {
    pub removed: Removed,
    /// Where the audit trail is broken. Nothing from there on is removed.
    pub audit_flaw: Option<String>,
}

impl Store {
    pub async fn clean(&self, retention: Retention) -> Result<Cleaned> {
        let ago = |age: Duration| now().checked_sub(age).unwrap_or(Timestamp::UNIX_EPOCH);
        let delete = |statement: &'static str, age: Duration| {
            sqlx::query(statement).bind(ago(age).as_millisecond()).execute(&self.database.writer)
        };
        let artifacts = self.clean_files(false, ago(retention.artifacts)).await?;
        let uploads = self.clean_files(true, ago(retention.uploads)).await?;
        let old = "DELETE FROM approvals WHERE updated_at < $1 \
            AND status NOT IN ('pending', 'approved')";
        let approvals = delete(old, retention.artifacts).await?.rows_affected();
        self.forget_ended().await?;
        let old = "DELETE FROM vault WHERE kind = 'state' AND saved_at < $1";
        delete(old, retention.artifacts).await?;
        let old = "DELETE FROM sessions WHERE ended_at < $1";
        let sessions = delete(old, retention.events).await?.rows_affected();
        let (events, audit_flaw) = trim(&self.database, &self.keys, ago(retention.events)).await?;
        self.clean_steps(retention).await?;
        self.owner.sweep()?;
        let removed = Removed { artifacts, uploads, approvals, sessions, events };
        Ok(Cleaned { removed, audit_flaw })
    }

    async fn clean_files(&self, upload: bool, cutoff: Timestamp) -> Result<u64> {
        let old =
            sqlx::query_scalar("SELECT id FROM artifacts WHERE upload = $1 AND created_at < $2");
        let old = old.bind(upload).bind(cutoff.as_millisecond());
        let old: Vec<String> = old.fetch_all(&self.database.readers).await?;
        for id in &old {
            self.remove_artifact(id).await?;
        }
        Ok(old.len() as u64)
    }
}
