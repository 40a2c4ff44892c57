//! Which jobs need something done, and showing that a worker is still at one.

use std::time::Duration;

use super::{OPEN, SESSION_IS_FREE};
use crate::database::{Database, Sql};
use crate::error::Result;
use crate::{Store, now};

/// A running job whose worker says nothing for this long has lost it.
pub const JOB_SILENCE: Duration = Duration::from_secs(15);

/// The ids of jobs, oldest first.
#[derive(Debug, Default)]
pub struct Duties {
    /// Queued, or with an approval that is no longer pending.
    pub runnable: Vec<String>,
    /// Their worker or their local process has gone. Each with the version that was seen.
    pub abandoned: Vec<(String, i64)>,
    /// Ended, with a session of their own that is still open.
    pub to_close: Vec<String>,
    /// How many are queued in all.
    pub queued: i64,
}

impl Store {
    /// Whether any job is open or has a session to close, or any schedule is due. It is one query,
    /// where finding out what to do takes five.
    pub async fn has_job_work(&self) -> Result<bool> {
        let any = Sql::new(format!(
            "SELECT CAST(CASE WHEN EXISTS (SELECT 1 FROM jobs WHERE {OPEN}) \
             OR EXISTS (SELECT 1 FROM jobs WHERE owns_session = TRUE) \
             OR EXISTS (SELECT 1 FROM schedules WHERE next_run_at <= $1) \
             THEN 1 ELSE 0 END AS BIGINT)"
        ));
        Ok(self.database.one::<(i64,)>(any.bind(now().as_millisecond())).await?.0 == 1)
    }

    pub async fn job_duties(&self) -> Result<Duties> {
        let ids = async |condition: String| {
            let sql = format!(
                "SELECT id FROM jobs WHERE {condition} AND owner IN ('', $1) \
                 ORDER BY created_at LIMIT 100"
            );
            let rows = self.database.all::<(String,)>(Sql::new(sql).bind(&self.owner.id)).await;
            rows.map(|rows| rows.into_iter().map(|(id,)| id).collect())
        };
        let is_decided = format!(
            "NOT EXISTS (SELECT 1 FROM approvals WHERE approvals.id = jobs.approval_id \
             AND approvals.status = 'pending' AND approvals.expires_at > {})",
            now().as_millisecond()
        );
        let runnable = format!(
            "(status = 'queued' AND {SESSION_IS_FREE} OR status = 'approval_required' AND {is_decided})"
        );
        let queued = Sql::new("SELECT count(*) FROM jobs WHERE status = 'queued'");
        Ok(Duties {
            runnable: ids(runnable).await?,
            abandoned: self.abandoned_jobs().await?,
            to_close: self.jobs_to_close().await?,
            queued: self.database.one::<(i64,)>(queued).await?.0,
        })
    }

    async fn abandoned_jobs(&self) -> Result<Vec<(String, i64)>> {
        let (clock, silence) = (self.database.clock(), JOB_SILENCE.as_millis());
        let silent = format!("status = 'running' AND alive_at < {clock} - {silence}");
        let suspects = Sql::new(format!(
            "SELECT id, version, owner, CAST(CASE WHEN {silent} THEN 1 ELSE 0 END AS BIGINT) \
             FROM jobs WHERE {OPEN} AND ({silent} OR owner NOT IN ('', $1))"
        ));
        let suspects: Vec<(String, i64, String, i64)> =
            self.database.all(suspects.bind(&self.owner.id)).await?;
        let abandoned = suspects
            .into_iter()
            .filter(|(_, _, owner, silent)| *silent == 1 || self.is_dead(owner));
        Ok(abandoned.map(|(id, version, ..)| (id, version)).collect())
    }

    /// Those of another local process are left to it, unless it has gone or does nothing.
    async fn jobs_to_close(&self) -> Result<Vec<String>> {
        let ended = format!(
            "SELECT id, owner, updated_at FROM jobs WHERE owns_session = TRUE AND NOT {OPEN} \
             ORDER BY updated_at LIMIT 100"
        );
        let ended: Vec<(String, String, i64)> = self.database.all(Sql::new(ended)).await?;
        let overdue = (now() - JOB_SILENCE).as_millisecond();
        let ours = ended.into_iter().filter(|(_, owner, at)| {
            owner.is_empty() || *owner == self.owner.id || *at < overdue || self.is_dead(owner)
        });
        Ok(ours.map(|(id, ..)| id).collect())
    }

    fn is_dead(&self, owner: &str) -> bool {
        // With PostgreSQL, an owner that has no lock here may be alive on another machine.
        let is_here = matches!(self.database, Database::Sqlite(_)) || self.owner.knows(owner);
        is_here && self.owner.is_gone(owner)
    }

    /// False once another has changed the job, by cancelling it or giving it up.
    pub async fn keep_job_alive(&self, id: &str, version: i64) -> Result<bool> {
        let clock = self.database.clock();
        let alive = format!("UPDATE jobs SET alive_at = {clock} WHERE id = $1 AND version = $2");
        Ok(self.database.execute(Sql::new(alive).bind(id).bind(version)).await? > 0)
    }
}
