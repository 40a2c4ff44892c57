//! Removing what is old. It goes by its own rows, and never through folders, so it spares all else.

use std::time::Duration;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::audit::{MAX_IDLE, merge, trim};
use crate::database::Sql;
use crate::error::Result;
use crate::rules::OF_ENDED_SESSION;
use crate::{Store, approvals, jobs, metrics, now};

const VAULT: (&str, &str) = ("vault", "kind, namespace, session_id, session_created_at, name");
const STEPS: (&str, &str) = ("steps", "browser, browser_number");

#[derive(Clone, Copy)]
pub struct Retention {
    /// Also for ended sessions. `Duration::MAX` is for ever.
    pub events: Duration,
    /// Also for approvals, which hold a screenshot each, and for sessions' saved states.
    pub artifacts: Duration,
    pub uploads: Duration,
    /// Those of recorded steps.
    pub pictures: Duration,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct Removed {
    pub artifacts: u64,
    pub uploads: u64,
    pub approvals: u64,
    pub sessions: u64,
    pub events: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
pub struct CleanupReport {
    #[schemars(with = "String")]
    pub ran_at: Timestamp,
    pub removed: Removed,
    /// Where the audit trail is broken. Nothing from there on is removed.
    pub audit_flaw: Option<String>,
}

fn ago(age: Duration) -> Timestamp {
    now().checked_sub(age).unwrap_or(Timestamp::UNIX_EPOCH)
}

impl Store {
    pub async fn clean(&self, retention: Retention) -> Result<CleanupReport> {
        // Either half may free the disk that the other has failed on.
        let artifacts = self.clean_files(false, ago(retention.artifacts)).await;
        let uploads = self.clean_files(true, ago(retention.uploads)).await;
        let old = format!("updated_at < $1 AND NOT {}", approvals::OPEN);
        let approvals = self.delete(("approvals", "id"), &old, retention.artifacts).await?;
        self.interrupt_orphans().await?;
        self.owner.sweep()?;
        self.forget_ended(None).await?;
        self.database
            .execute(Sql::new(format!("DELETE FROM remembered_rules WHERE {OF_ENDED_SESSION}")))
            .await?;
        self.delete(("marks", "subject, site"), "expires_at < $1", retention.artifacts).await?;
        self.delete(VAULT, "kind = 'state' AND saved_at < $1", retention.artifacts).await?;
        let sessions =
            self.delete(("sessions", "id, created_at"), "ended_at < $1", retention.events).await?;
        merge(&self.database, &self.keys, MAX_IDLE).await?;
        let (events, audit_flaw) = trim(&self.database, &self.keys, ago(retention.events)).await?;
        self.delete(("shares", "id"), "expires_at < $1", retention.artifacts).await?;
        self.delete(("acts", "id"), "created_at < $1", retention.artifacts).await?;
        let old = format!("updated_at < $1 AND owns_session = FALSE AND NOT {}", jobs::OPEN);
        self.delete(("jobs", "id"), &old, retention.artifacts).await?;
        self.clean_steps(retention).await?;
        self.clean_leases().await?;
        self.clean_tickets().await?;
        let (artifacts, uploads) = (artifacts?, uploads?);
        let removed = Removed { artifacts, uploads, approvals, sessions, events };
        Ok(CleanupReport { ran_at: now(), removed, audit_flaw })
    }

    /// What `report_cleanup` was last given, by any process.
    pub async fn last_cleanup(&self) -> Result<Option<CleanupReport>> {
        let last = Sql::new("SELECT report FROM reports WHERE name = 'cleanup'");
        let last: Option<(String,)> = self.database.optional(last).await?;
        let last: Option<CleanupReport> = last.and_then(|(it,)| serde_json::from_str(&it).ok());
        metrics::CHAIN_BROKEN.set(last.as_ref().is_some_and(|it| it.audit_flaw.is_some()).into());
        Ok(last)
    }

    pub async fn report_cleanup(&self, report: &CleanupReport) -> Result<()> {
        metrics::CHAIN_BROKEN.set(report.audit_flaw.is_some().into());
        let keep = Sql::new(
            "INSERT INTO reports (name, report) VALUES ('cleanup', $1) \
             ON CONFLICT (name) DO UPDATE SET report = excluded.report",
        );
        self.database.execute(keep.bind(serde_json::to_string(report)?)).await.map(drop)
    }

    /// `$1` in `old` is the time that lies `age` back.
    async fn delete(&self, from: (&str, &str), old: &str, age: Duration) -> Result<u64> {
        let delete = format!("DELETE FROM {}", from.0);
        self.database.change_all(&delete, from, old, ago(age).as_millisecond()).await
    }

    async fn clean_steps(&self, retention: Retention) -> Result<()> {
        self.delete(STEPS, "created_at < $1", retention.artifacts).await?;
        let blank = "UPDATE steps SET sealed_before = NULL, sealed_after = NULL, \
            bytes = length(sealed_step)";
        let old = "created_at < $1 AND (sealed_before IS NOT NULL OR sealed_after IS NOT NULL)";
        let cutoff = ago(retention.pictures).as_millisecond();
        self.database.change_all(blank, STEPS, old, cutoff).await.map(drop)
    }

    async fn clean_files(&self, upload: bool, cutoff: Timestamp) -> Result<u64> {
        let old = "SELECT id FROM artifacts WHERE upload = $1 AND created_at < $2 LIMIT 500";
        let (old, mut count) = (Sql::new(old).bind(upload).bind(cutoff.as_millisecond()), 0);
        loop {
            let page: Vec<(String,)> = self.database.all(old.clone()).await?;
            if page.is_empty() {
                return Ok(count);
            }
            for (id,) in page {
                self.remove_artifact(&id).await?;
                count += 1;
            }
        }
    }
}
