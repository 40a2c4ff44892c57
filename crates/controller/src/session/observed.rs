//! All that a decision about one session may depend on.

use std::sync::Arc;
use std::time::Duration;

use cloche_api::{READY, SessionPhase, StoredPolicy, StoredSession};
use cloche_policy::Limits;
use cloche_protocol::Status;
use cloche_protocol::link::Fingerprint;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;

use crate::cause::Cause;
use crate::children::{browser_labels, network_policy};
use crate::ledger::Turn;

pub(super) struct Observed {
    pub session: StoredSession,
    /// The policy that admitted it, or else the one that it asks for.
    pub policy: Option<StoredPolicy>,
    pub pod: Option<Pod>,
    /// The warm pod that it has chosen and does not own.
    pub spare: Option<Spare>,
    pub network_policies: Vec<Arc<NetworkPolicy>>,
    pub outdated_crds: Option<Cause>,
    /// Once it has asked for one of the policy's places.
    pub place: Option<Turn>,
    /// Once a quota has kept it from a pod, with the API server's words.
    pub quota: Option<(Turn, String)>,
    /// The API server's words, once it has refused the pod.
    pub pod_refusal: Option<String>,
    /// Once the browser has been asked.
    pub browser: Option<Result<Answer, Silence>>,
}

pub(super) enum Spare {
    Free(Box<Pod>),
    /// It was never the session's, and now cannot be.
    Lost,
}

/// What a browser says of itself. A page may have taken it over, so it can cost only its own
/// session.
#[derive(Clone)]
pub(crate) struct Answer {
    pub status: Status,
    pub address: String,
    pub fingerprint: Fingerprint,
}

impl Answer {
    /// The generation of the policy that it holds, once bound.
    pub fn policy_version(&self) -> Option<i64> {
        self.status.bound.as_ref().map(|bound| bound.policy_version)
    }
}

pub(super) struct Silence {
    pub since: Timestamp,
    pub error: String,
}

impl Observed {
    pub fn is_active(&self) -> bool {
        self.session.status.phase == Some(SessionPhase::Active)
    }

    /// Once a session is admitted this only moves closer, because a pod's deadline cannot be put
    /// off. It is a whole second, as status holds it.
    pub fn expiry(&self) -> Timestamp {
        let status = &self.session.status;
        let settled = status.has_failed() || status.policy_uid.is_some();
        let recorded = status.expires_at.as_ref().map(|time| time.0).filter(|_| settled);
        let cap =
            self.policy.as_ref().and_then(|policy| Some(policy.spec.as_ref().ok()?.limits.ttl));
        let cap = match (cap, recorded) {
            (Some(cap), _) => cap,
            (None, Some(recorded)) => return recorded,
            (None, None) => Limits::default().ttl,
        };
        let asked = self.session.spec.as_ref().ok().and_then(|spec| spec.ttl);
        let seconds = asked.unwrap_or(cap).min(cap).duration().as_secs_f64().ceil();
        let end =
            self.created().checked_add(Duration::from_secs_f64(seconds)).unwrap_or(Timestamp::MAX);
        recorded.map_or(end, |recorded| recorded.min(end))
    }

    pub fn created(&self) -> Timestamp {
        self.session.creation_timestamp().map_or(Timestamp::UNIX_EPOCH, |time| time.0)
    }

    /// How long it has been known not to be ready. Time when no controller ran does not count
    /// against a session that none had seen.
    pub fn waited(&self, now: Timestamp) -> Duration {
        let ready = self.session.status.condition(READY);
        ready.map_or(Duration::ZERO, |ready| between(ready.last_transition_time.0, now))
    }

    /// Goes by the pod's real labels where it can, since a webhook may have added some.
    pub fn foreign_opening(&self) -> Option<Cause> {
        let policy = self.policy.as_ref()?;
        let labels =
            self.pod.as_ref().map_or_else(|| browser_labels(policy), |pod| pod.labels().clone());
        network_policy::foreign_opening(policy, &labels, &self.network_policies)
    }
}

/// Zero when `to` is the earlier.
pub(crate) fn between(from: Timestamp, to: Timestamp) -> Duration {
    to.duration_since(from).try_into().unwrap_or_default()
}

/// For a session that names no policy: `default`, or the only one there is.
pub(super) fn choose(mut policies: Vec<StoredPolicy>) -> Option<StoredPolicy> {
    if policies.len() > 1 {
        policies.retain(|policy| policy.name_any() == "default");
    }
    policies.pop()
}
