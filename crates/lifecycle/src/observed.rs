//! All that a decision about one session may depend on.

use std::sync::Arc;

use cloche_policy::{Placement, Policy};
use cloche_protocol::Status;
use jiff::Timestamp;
use serde::Serialize;

use crate::{Cause, Spec, Turn};

#[derive(Clone, Debug)]
pub struct Observed {
    /// The error names the field that cannot be read.
    pub spec: Result<Spec, String>,
    pub policy: PolicyState,
    pub placement: Placement,
    pub phase: Phase,
    pub expires_at: Timestamp,
    /// When it last became ready or stopped being so. None until its owner has first seen it.
    pub since: Option<Timestamp>,
    /// Whether it took calls at the last look.
    pub is_ready: bool,
    /// Whether a policy has ever admitted it.
    pub is_admitted: bool,
    pub is_resumed: bool,
    /// Whether it is ready only once its start page has loaded. A gateway tells its caller instead.
    pub awaits_start_page: bool,
    /// Whether its latest pod is headed.
    pub is_headed: bool,
    /// Whether the gateway has saved what is in its present pod.
    pub is_saved: bool,
    /// Whether its browser's certificate is recorded.
    pub is_pinned: bool,
    /// Since when it is recorded that its latest pod has lost its isolation.
    pub unisolated_since: Option<Timestamp>,
    /// Why the last resume failed, until it is asked for again.
    pub failed_resume: Option<String>,
    /// Why the cluster takes no session of this policy.
    pub refusal: Option<Cause>,
    /// What the cluster must set up before any pod of this policy starts.
    pub pending: Option<Cause>,
    /// Once it has asked for room under `limits.maxSessions`.
    pub turn: Option<Turn>,
    pub pod: PodState,
    /// Whether the pod has been told to stop.
    pub is_pod_terminating: bool,
    /// Once the browser has been asked. A page may have taken it over, so what it says can cost
    /// only its own session.
    pub browser: Option<Result<Status, Unreachable>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Starting,
    Active,
    Suspended,
    Failed,
}

#[derive(Clone, Debug)]
pub enum PolicyState {
    Valid {
        policy: Arc<Policy>,
        version: i64,
        needs_sandbox: bool,
    },
    /// With its name.
    Invalid(String),
    /// With the name that the session asks for, if any.
    NotFound(Option<String>),
    /// With the name of the policy that had admitted the session.
    Deleted(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum PodState {
    None,
    /// A warm pod is chosen, and is not the session's yet.
    Unclaimed,
    /// The chosen warm pod has gone to another session.
    ClaimLost,
    /// With the quota's own words.
    OverQuota(Turn, String),
    /// It was refused, or has been deleted.
    Missing(Cause),
    Starting(Cause),
    Running,
    /// It has been told to stop, and its browser still runs, so that it can be saved.
    Evicted(Cause),
    Ended(Cause),
}

#[derive(Clone, Debug)]
pub struct Unreachable {
    pub since: Timestamp,
    pub error: String,
}

impl Observed {
    /// A session that nothing has been done for.
    pub fn new(spec: Spec, policy: Arc<Policy>, placement: Placement, created: Timestamp) -> Self {
        Self {
            expires_at: created.checked_add(spec.ttl(policy.limits.ttl)).unwrap_or(Timestamp::MAX),
            is_headed: spec.settings.headed,
            spec: Ok(spec),
            policy: PolicyState::Valid { policy, version: 1, needs_sandbox: false },
            placement,
            phase: Phase::Starting,
            since: None,
            is_ready: false,
            is_admitted: false,
            is_resumed: false,
            awaits_start_page: false,
            is_saved: false,
            is_pinned: false,
            unisolated_since: None,
            failed_resume: None,
            refusal: None,
            pending: None,
            turn: None,
            pod: PodState::None,
            is_pod_terminating: false,
            browser: None,
        }
    }
}

impl PodState {
    pub(crate) fn exists(&self) -> bool {
        matches!(self, Self::Starting(_) | Self::Running | Self::Evicted(_) | Self::Ended(_))
    }
}
