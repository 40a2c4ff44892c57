//! Schedules. A run's job is added in the transaction that moves its schedule on, so there is one.

use cloche_policy::identity::{Identity, Reach};
use jiff::Timestamp;
use serde_json::json;

use crate::audit::append;
use crate::database::{Sql, Transaction, push_reach};
use crate::error::Result;
use crate::jobs::{Job, JobStatus, OPEN, has_room};
use crate::{Event, Store, fresh_id, now, time};

/// In each namespace.
pub const MAX_SCHEDULES: i64 = 200;
const SELECT: &str = "SELECT schedules.*, latest.status AS last_status, latest.created_at AS last_run_at \
    FROM schedules LEFT JOIN jobs AS latest ON latest.id = (SELECT id FROM jobs \
    WHERE schedule_id = schedules.id AND status <> 'skipped' ORDER BY created_at DESC LIMIT 1)";

#[derive(Clone, Debug)]
pub struct Schedule {
    pub id: String,
    pub namespace: String,
    pub policy: String,
    pub next_run_at: Option<Timestamp>,
    pub run_count: i64,
    pub last_run: Option<(Timestamp, JobStatus)>,
    pub created_at: Timestamp,
    /// When its author last saved it.
    pub renewed_at: Timestamp,
    pub settings: Vec<u8>,
    /// Counts edits. 0 until it is stored.
    version: i64,
}

/// Why a schedule's job is not queued.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The schedule was edited or deleted, or another process has made this run.
    Changed,
    Overlap,
    QueueFull,
}

#[derive(sqlx::FromRow)]
struct Row {
    id: String,
    namespace: String,
    policy: String,
    next_run_at: Option<i64>,
    run_count: i64,
    version: i64,
    created_at: i64,
    renewed_at: i64,
    sealed_settings: Vec<u8>,
    last_status: Option<String>,
    last_run_at: Option<i64>,
}

impl Schedule {
    pub fn new(namespace: &str, policy: &str) -> Self {
        Self {
            id: fresh_id(),
            namespace: namespace.to_owned(),
            policy: policy.to_owned(),
            next_run_at: None,
            run_count: 0,
            last_run: None,
            created_at: now(),
            renewed_at: now(),
            settings: Vec::new(),
            version: 0,
        }
    }

    pub fn version(&self) -> i64 {
        self.version
    }

    fn event(&self, status: &str, caller: &Identity) -> Event {
        Event {
            namespace: Some(self.namespace.clone()),
            policy: Some(self.policy.clone()),
            details: json!({ "schedule_id": self.id }),
            ..Event::new("schedule", status).by(caller)
        }
    }
}

impl Store {
    /// False for a new one in a full namespace, and for one that has changed since it was read.
    pub async fn save_schedule(&self, schedule: &Schedule, caller: &Identity) -> Result<bool> {
        let Schedule { id, namespace, policy, version, .. } = schedule;
        let (text, status) = match version {
            0 => (
                format!(
                    "INSERT INTO schedules (id, namespace, policy, next_run_at, sealed_settings, \
                     version, renewed_at, run_count, created_at) \
                     SELECT $1, $2, $3, $4, $5, $6, $7, 0, {} \
                     WHERE (SELECT count(*) FROM schedules WHERE namespace = $2) < {MAX_SCHEDULES}",
                    schedule.created_at.as_millisecond()
                ),
                "created",
            ),
            _ => (
                "UPDATE schedules SET namespace = $2, policy = $3, next_run_at = $4, \
                 sealed_settings = $5, version = $6, renewed_at = $7 \
                 WHERE id = $1 AND version = $6 - 1"
                    .to_owned(),
                "updated",
            ),
        };
        let sql = (Sql::new(text).bind(id).bind(namespace).bind(policy))
            .bind(schedule.next_run_at.map(Timestamp::as_millisecond))
            .bind(self.keys.seal(&format!("schedule {id}"), schedule.settings.clone())?)
            .bind(version + 1)
            .bind(schedule.renewed_at.as_millisecond());
        self.change_once(sql, schedule.event(status, caller)).await
    }

    pub async fn delete_schedule(&self, schedule: &Schedule, caller: &Identity) -> Result<()> {
        let sql = Sql::new("DELETE FROM schedules WHERE id = $1").bind(&schedule.id);
        self.change_once(sql, schedule.event("deleted", caller)).await.map(drop)
    }

    pub async fn schedule(&self, id: &str) -> Result<Option<Schedule>> {
        let sql = Sql::new(format!("{SELECT} WHERE schedules.id = $1")).bind(id);
        Ok(self.fetch_schedules(sql).await?.pop())
    }

    /// Oldest first.
    pub async fn schedules(&self, reach: &[Reach]) -> Result<Vec<Schedule>> {
        let mut sql = Sql::new(format!("SELECT * FROM ({SELECT}) AS listed WHERE "));
        push_reach(&mut sql, reach);
        sql.push(" ORDER BY created_at");
        self.fetch_schedules(sql).await
    }

    /// The ids of those whose time has come.
    pub async fn due_schedules(&self) -> Result<Vec<String>> {
        let due = "SELECT id FROM schedules WHERE next_run_at <= $1 ORDER BY next_run_at LIMIT 500";
        let due = self.database.all(Sql::new(due).bind(now().as_millisecond())).await?;
        Ok(due.into_iter().map(|(id,): (String,)| id).collect())
    }

    /// Queues a run that somebody has asked for. The timetable stays as it is.
    pub async fn trigger_schedule(
        &self,
        schedule: &Schedule,
        job: &Job,
        caller: &Identity,
    ) -> Result<Option<Obstacle>> {
        let mut transaction = self.database.begin().await?;
        let obstacle = obstacle(&mut transaction, schedule).await?;
        if obstacle.is_none() {
            self.add_run(&mut transaction, schedule, job, caller).await?;
            append(&mut transaction, &self.keys, vec![schedule.event("triggered", caller)]).await?;
        }
        transaction.commit().await?;
        Ok(obstacle)
    }

    /// Moves a due schedule on to `next`, and adds the job that `job` makes, unless another process
    /// has done so. Of several skipped runs in a row, only the first is kept.
    pub async fn run_due_schedule(
        &self,
        schedule: &Schedule,
        next: Option<Timestamp>,
        job: impl FnOnce(Option<Obstacle>) -> Job,
        caller: &Identity,
    ) -> Result<()> {
        let mut transaction = self.database.begin().await?;
        let moved = "UPDATE schedules SET next_run_at = $1 \
            WHERE id = $2 AND version = $3 AND next_run_at = $4";
        let moved = (Sql::new(moved).bind(next.map(Timestamp::as_millisecond)))
            .bind(&schedule.id)
            .bind(schedule.version)
            .bind(schedule.next_run_at.map(Timestamp::as_millisecond));
        if transaction.execute(moved).await? > 0 {
            let job = job(obstacle(&mut transaction, schedule).await?);
            let last =
                "SELECT status FROM jobs WHERE schedule_id = $1 ORDER BY created_at DESC LIMIT 1";
            let last: Option<(String,)> =
                transaction.optional(Sql::new(last).bind(&schedule.id)).await?;
            if job.status != JobStatus::Skipped || last != Some((job.status.name(),)) {
                self.add_run(&mut transaction, schedule, &job, caller).await?;
            }
        }
        transaction.commit().await
    }

    async fn add_run(
        &self,
        transaction: &mut Transaction,
        schedule: &Schedule,
        job: &Job,
        caller: &Identity,
    ) -> Result<()> {
        if job.status != JobStatus::Skipped {
            let count = Sql::new("UPDATE schedules SET run_count = run_count + 1 WHERE id = $1");
            transaction.execute(count.bind(&schedule.id)).await?;
        }
        self.insert_job(transaction, job, caller).await
    }

    async fn fetch_schedules(&self, sql: Sql) -> Result<Vec<Schedule>> {
        let open = |row: Row| {
            Ok(Schedule {
                settings: self.keys.open(&format!("schedule {}", row.id), &row.sealed_settings)?,
                id: row.id,
                namespace: row.namespace,
                policy: row.policy,
                next_run_at: row.next_run_at.map(time),
                run_count: row.run_count,
                last_run: row.last_run_at.map(time).zip(row.last_status.map(JobStatus::named)),
                created_at: time(row.created_at),
                renewed_at: time(row.renewed_at),
                version: row.version,
            })
        };
        self.database.all(sql).await?.into_iter().map(open).collect()
    }
}

async fn obstacle(transaction: &mut Transaction, schedule: &Schedule) -> Result<Option<Obstacle>> {
    let counts = Sql::new(format!(
        "SELECT (SELECT count(*) FROM schedules WHERE id = $1 AND version = $2), \
         (SELECT count(*) FROM jobs WHERE schedule_id = $1 AND {OPEN})"
    ));
    let counts = counts.bind(&schedule.id).bind(schedule.version);
    Ok(match transaction.one::<(i64, i64)>(counts).await? {
        (0, _) => Some(Obstacle::Changed),
        (_, 1..) => Some(Obstacle::Overlap),
        _ if has_room(transaction, &schedule.namespace).await? => None,
        _ => Some(Obstacle::QueueFull),
    })
}
