//! One job, as it is used and as it is stored.

use cloche_policy::identity::Identity;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::error::Result;
use crate::{Event, Keys, fresh_id, now, time};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobStatus {
    Queued,
    Running,
    ApprovalRequired,
    Completed,
    Failed,
    Cancelled,
    /// Its worker went away. Nobody knows whether its last action ran.
    Interrupted,
    /// A schedule's run that was not started.
    Skipped,
}

impl JobStatus {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::ApprovalRequired)
    }

    pub fn name(self) -> String {
        json!(self).as_str().unwrap_or_default().to_owned()
    }

    pub(crate) fn named(name: String) -> Self {
        serde_json::from_value(name.into()).unwrap_or(Self::Failed)
    }
}

#[derive(Clone, Debug)]
pub struct Job {
    pub id: String,
    pub namespace: String,
    pub policy: String,
    pub session_id: Option<String>,
    pub schedule_id: Option<String>,
    /// With none, it is shared.
    pub created_by: Option<String>,
    pub status: JobStatus,
    pub approval_id: Option<String>,
    /// Whether the session was opened for this job, and is still to be closed.
    pub owns_session: bool,
    /// Whether only this process can reach its session.
    pub local: bool,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// What was asked, and how it has gone. Small enough to be listed.
    pub order: Vec<u8>,
    /// The steps, and the model's memory. Lists leave it out.
    pub run: Option<Vec<u8>>,
    pub(super) version: i64,
    /// As it is in the database.
    pub(super) stored_status: JobStatus,
}

impl Job {
    pub fn new(namespace: &str, policy: &str, local: bool, order: Vec<u8>) -> Self {
        Self {
            id: fresh_id(),
            namespace: namespace.to_owned(),
            policy: policy.to_owned(),
            session_id: None,
            schedule_id: None,
            created_by: None,
            status: JobStatus::Queued,
            approval_id: None,
            owns_session: false,
            local,
            created_at: now(),
            updated_at: now(),
            order,
            run: None,
            version: 0,
            stored_status: JobStatus::Queued,
        }
    }

    /// For [`crate::Store::keep_job_alive`].
    pub fn version(&self) -> i64 {
        self.version
    }

    pub(super) fn event(&self, caller: &Identity) -> Event {
        Event {
            namespace: Some(self.namespace.clone()),
            policy: Some(self.policy.clone()),
            session_id: self.session_id.clone(),
            approval_id: self.approval_id.clone(),
            details: json!({ "job_id": self.id, "schedule_id": self.schedule_id }),
            ..Event::new("job", self.status.name()).by(caller)
        }
    }

    pub(super) fn sealed(&self, keys: &Keys) -> Result<(Vec<u8>, Option<Vec<u8>>)> {
        let run = self.run.clone().map(|run| keys.seal(&format!("run {}", self.id), run));
        Ok((keys.seal(&format!("job {}", self.id), self.order.clone())?, run.transpose()?))
    }
}

pub(super) const LISTED_COLUMNS: &str = "id, namespace, policy, session_id, schedule_id, status, \
    approval_id, owns_session, owner, version, created_at, updated_at, created_by, sealed_order";

#[derive(sqlx::FromRow)]
pub(super) struct Row {
    id: String,
    namespace: String,
    policy: String,
    session_id: Option<String>,
    schedule_id: Option<String>,
    status: String,
    approval_id: Option<String>,
    owns_session: bool,
    owner: String,
    version: i64,
    created_at: i64,
    updated_at: i64,
    created_by: Option<String>,
    sealed_order: Vec<u8>,
    #[sqlx(default)]
    sealed_run: Option<Vec<u8>>,
}

impl Row {
    pub fn open(self, keys: &Keys) -> Result<Job> {
        let Self { id, namespace, policy, session_id, schedule_id, approval_id, .. } = self;
        let status = JobStatus::named(self.status);
        Ok(Job {
            order: keys.open(&format!("job {id}"), &self.sealed_order)?,
            run: self.sealed_run.map(|run| keys.open(&format!("run {id}"), &run)).transpose()?,
            id,
            namespace,
            policy,
            session_id,
            schedule_id,
            status,
            approval_id,
            created_by: self.created_by,
            owns_session: self.owns_session,
            local: !self.owner.is_empty(),
            created_at: time(self.created_at),
            updated_at: time(self.updated_at),
            version: self.version,
            stored_status: status,
        })
    }
}
