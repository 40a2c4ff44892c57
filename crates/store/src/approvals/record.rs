//! One approval, as it is used and as it is stored.

use std::fmt;

use cloche_policy::{AllowRule, Flow, Kind};
use cloche_protocol::{ApproverCopy, Delivery, clip};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::error::Result;
use crate::{Event, Keys, time};

const MAX_AUDITED_BYTES: usize = 4000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ApprovalStatus {
    Pending,
    Approved,
    Rejected,
    Executed,
    Expired,
    /// Its write was not sent, and never will be. `delivery` says why.
    Closed,
}

impl ApprovalStatus {
    /// Whether the write may yet be sent.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Approved)
    }
}

impl fmt::Display for ApprovalStatus {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug)]
pub struct Approval {
    pub id: String,
    pub namespace: String,
    pub policy: String,
    pub session_id: String,
    pub session_created_at: Timestamp,
    /// The pod that holds the write. A session's id can come back, and this cannot.
    pub browser: String,
    pub hold_id: String,
    pub requester: String,
    /// The requester, or none for one that is shared.
    pub created_by: Option<String>,
    pub status: ApprovalStatus,
    pub scope: Option<String>,
    /// The hosts that its approver opened for assets only.
    pub assets_only: Vec<String>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub expires_at: Timestamp,
    pub decided_at: Option<Timestamp>,
    pub decided_by: Option<String>,
    pub comment: Option<String>,
    pub executed_at: Option<Timestamp>,
    /// None until the write has left or was given up, and for one that an older release ended.
    pub delivery: Option<Delivery>,
    pub write: HeldWrite,
}

/// The sealed part of an approval.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeldWrite {
    pub kind: Kind,
    pub reason: String,
    pub action: String,
    pub origin: String,
    pub method: String,
    pub url: String,
    pub headers: Map<String, Value>,
    pub body: Option<String>,
    /// The screenshot's media type, if there is one.
    pub screenshot_type: Option<String>,
    /// A signature of the command that led to the write.
    pub command: String,
    /// With only the start of a long body, and no picture. [`crate::Store::approver_copy`] has all.
    #[serde(default)]
    pub for_approver: Option<ApproverCopy>,
    /// What `always` would keep, or for kind `Host` what would be opened.
    #[serde(default)]
    pub rules: Vec<AllowRule>,
    #[serde(default)]
    pub flows: Vec<Flow>,
    #[serde(default)]
    pub already_sent: Vec<String>,
    #[serde(default)]
    pub job: Option<AskingJob>,
}

/// The job whose step led to a write.
#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct AskingJob {
    pub id: String,
    pub schedule_id: Option<String>,
    pub schedule_name: Option<String>,
}

impl Approval {
    /// Says that it now has `status`. A query may hold typed text, so it stays sealed, unless the
    /// question is whether that text may leave.
    pub(super) fn event(&self, status: ApprovalStatus) -> Event {
        let HeldWrite { kind, origin, method, url, body, flows, rules, .. } = &self.write;
        let bare_url = url.split(['?', '#']).next();
        let mut details = json!({ "kind": kind.to_string(), "origin": origin, "method": method, "url": bare_url });
        if *kind == Kind::Disclosure {
            details["flows"] = json!(flows);
            details["disclosed"] =
                json!({ "url": url, "body": body.as_ref().map(|it| clip(it, MAX_AUDITED_BYTES)) });
        }
        if *kind == Kind::Host {
            details["hosts"] = json!(rules);
        }
        Event { approval_id: Some(self.id.clone()), details, ..Event::new("approval", status) }
            .in_session(&self.namespace, &self.policy, &self.session_id)
    }
}

pub(super) const COLUMNS: &str = "id, namespace, policy, session_id, session_created_at, browser, \
    hold_id, requester, status, scope, created_at, updated_at, expires_at, decided_at, decided_by, \
    comment, executed_at, created_by, delivery, assets_only, sealed_write";

#[derive(sqlx::FromRow)]
pub(super) struct Row {
    id: String,
    namespace: String,
    policy: String,
    session_id: String,
    session_created_at: i64,
    browser: String,
    hold_id: String,
    requester: String,
    status: String,
    scope: Option<String>,
    created_at: i64,
    updated_at: i64,
    expires_at: i64,
    decided_at: Option<i64>,
    decided_by: Option<String>,
    comment: Option<String>,
    executed_at: Option<i64>,
    created_by: Option<String>,
    delivery: Option<String>,
    assets_only: Option<String>,
    sealed_write: Vec<u8>,
}

impl Row {
    pub fn open(self, keys: &Keys) -> Result<Approval> {
        let write = keys.open(&format!("write {}", self.id), &self.sealed_write)?;
        let status: ApprovalStatus = serde_json::from_value(self.status.into())?;
        let overdue = status.is_open() && time(self.expires_at) <= Timestamp::now();
        Ok(Approval {
            id: self.id,
            namespace: self.namespace,
            policy: self.policy,
            session_id: self.session_id,
            session_created_at: time(self.session_created_at),
            browser: self.browser,
            hold_id: self.hold_id,
            requester: self.requester,
            status: if overdue { ApprovalStatus::Expired } else { status },
            scope: self.scope,
            assets_only: serde_json::from_str(self.assets_only.as_deref().unwrap_or("[]"))?,
            created_at: time(self.created_at),
            updated_at: time(self.updated_at),
            expires_at: time(self.expires_at),
            decided_at: self.decided_at.map(time),
            decided_by: self.decided_by,
            comment: self.comment,
            executed_at: self.executed_at.map(time),
            created_by: self.created_by,
            delivery: self.delivery.as_deref().map(serde_json::from_str).transpose()?,
            write: serde_json::from_slice(&write)?,
        })
    }
}
