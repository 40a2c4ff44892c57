//! Jobs. Of all who change one from the same version, only one succeeds, so it runs once.

mod duties;
mod record;

use cloche_policy::identity::{Identity, Visibility};
pub use duties::{Duties, JOB_SILENCE};
pub use record::{Job, JobStatus};
use serde::Deserialize;

use self::record::{LISTED_COLUMNS, Row};
use crate::audit::append;
use crate::database::{Sql, Transaction, push_equal, push_visible};
use crate::error::Result;
use crate::{Store, now};

/// In each namespace.
pub const MAX_OPEN_JOBS: i64 = 1000;
const MAX_LISTED: u32 = 200;
pub(crate) const OPEN: &str = "status IN ('queued', 'running', 'approval_required')";
/// A session's jobs take turns.
const SESSION_IS_FREE: &str = "NOT EXISTS (SELECT 1 FROM jobs AS other \
    WHERE other.session_id = jobs.session_id AND other.id <> jobs.id \
    AND other.status IN ('running', 'approval_required'))";

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct JobFilter {
    pub status: Option<JobStatus>,
    pub session_id: Option<String>,
    pub schedule_id: Option<String>,
    pub limit: Option<u32>,
}

impl Store {
    /// False if its namespace has too many open jobs.
    pub async fn add_job(&self, job: &Job, caller: &Identity) -> Result<bool> {
        let mut transaction = self.database.begin().await?;
        let has_room = has_room(&mut transaction, &job.namespace).await?;
        if has_room {
            self.insert_job(&mut transaction, job, caller).await?;
        }
        transaction.commit().await?;
        Ok(has_room)
    }

    pub(crate) async fn insert_job(
        &self,
        transaction: &mut Transaction,
        job: &Job,
        caller: &Identity,
    ) -> Result<()> {
        let (order, run) = job.sealed(&self.keys)?;
        let mut sql =
            Sql::new(format!("INSERT INTO jobs ({LISTED_COLUMNS}, sealed_run, alive_at) VALUES ("));
        (sql.separated(", ").push_bind(&job.id))
            .push_bind(&job.namespace)
            .push_bind(&job.policy)
            .push_bind(&job.session_id)
            .push_bind(&job.schedule_id)
            .push_bind(job.status.name())
            .push_bind(&job.approval_id)
            .push_bind(job.owns_session)
            .push_bind(self.job_owner(job))
            .push_bind(job.version)
            .push_bind(job.created_at.as_millisecond())
            .push_bind(job.updated_at.as_millisecond())
            .push_bind(&job.created_by)
            .push_bind(order)
            .push_bind(run);
        sql.push(", 0)");
        transaction.execute(sql).await?;
        append(transaction, &self.keys, vec![job.event(caller)]).await.map(drop)
    }

    /// False if another has changed it since it was read, if it is to start while another job has
    /// its session, or if it is to join a full queue. A new status is recorded in the audit trail.
    pub async fn save_job(&self, job: &mut Job, caller: &Identity) -> Result<bool> {
        let ((order, run), updated_at) = (job.sealed(&self.keys)?, now());
        let mut sql = Sql::new("UPDATE jobs SET version = version + 1, status = ");
        sql.push_bind(job.status.name());
        sql.push(", session_id = ").push_bind(&job.session_id);
        sql.push(", approval_id = ").push_bind(&job.approval_id);
        sql.push(", owns_session = ").push_bind(job.owns_session);
        sql.push(", updated_at = ").push_bind(updated_at.as_millisecond());
        sql.push(", sealed_order = ").push_bind(order);
        sql.push(", sealed_run = coalesce(").push_bind(run).push(", sealed_run)");
        if job.status.is_open() {
            sql.push(", owner = ").push_bind(self.job_owner(job));
        }
        sql.push(format_args!(", alive_at = {} WHERE id = ", self.database.clock()));
        sql.push_bind(&job.id).push(" AND version = ").push_bind(job.version);
        if (job.stored_status, job.status) == (JobStatus::Queued, JobStatus::Running) {
            sql.push(format_args!(" AND {SESSION_IS_FREE}"));
        }
        if !job.stored_status.is_open() && job.status.is_open() {
            let open =
                format!("SELECT count(*) FROM jobs AS other WHERE {OPEN} AND other.namespace");
            sql.push(format_args!(" AND ({open} = jobs.namespace) < {MAX_OPEN_JOBS}"));
        }
        let saved = match job.status == job.stored_status {
            true => self.database.execute(sql).await? > 0,
            false => self.change_once(sql, job.event(caller)).await?,
        };
        if saved {
            (job.version, job.stored_status) = (job.version + 1, job.status);
            job.updated_at = updated_at;
        }
        Ok(saved)
    }

    pub async fn job(&self, id: &str) -> Result<Option<Job>> {
        let sql = Sql::new("SELECT * FROM jobs WHERE id = $1").bind(id);
        self.database.optional::<Row>(sql).await?.map(|row| row.open(&self.keys)).transpose()
    }

    /// Newest first, and without their runs.
    pub async fn jobs(&self, filter: &JobFilter, visible: &Visibility) -> Result<Vec<Job>> {
        let mut sql = Sql::new(format!("SELECT {LISTED_COLUMNS} FROM jobs WHERE "));
        push_visible(&mut sql, visible);
        push_equal(&mut sql, "status", &filter.status.map(JobStatus::name));
        push_equal(&mut sql, "session_id", &filter.session_id);
        push_equal(&mut sql, "schedule_id", &filter.schedule_id);
        let limit = filter.limit.unwrap_or(50).min(MAX_LISTED);
        sql.push(format_args!(" ORDER BY created_at DESC LIMIT {limit}"));
        self.database.all::<Row>(sql).await?.into_iter().map(|row| row.open(&self.keys)).collect()
    }

    fn job_owner(&self, job: &Job) -> &str {
        if job.local { &self.owner.id } else { "" }
    }
}

pub(crate) async fn has_room(transaction: &mut Transaction, namespace: &str) -> Result<bool> {
    let open = Sql::new(format!("SELECT count(*) FROM jobs WHERE {OPEN} AND namespace = $1"));
    Ok(transaction.one::<(i64,)>(open.bind(namespace)).await?.0 < MAX_OPEN_JOBS)
}
