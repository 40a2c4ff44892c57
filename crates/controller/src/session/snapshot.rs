//! What was read about one session, and what that means to its lifecycle.

use std::sync::Arc;
use std::time::Duration;

use cloche_api::{
    ISOLATED, OWNER_ANNOTATION, READY, SandboxMode, SessionPhase, StoredPolicy, StoredSession,
};
use cloche_lifecycle::{Cause, Observed, Phase, PodState, PolicyState, Reason, Turn, Unreachable};
use cloche_policy::{Limits, Placement};
use cloche_protocol::Status;
use cloche_protocol::link::Fingerprint;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;

use super::pod_state::{deleted, pod_state};
use crate::Settings;
use crate::children::{browser_labels, network_policy};

pub(super) struct Snapshot {
    pub session: StoredSession,
    /// The policy that admitted it, or else the one that it asks for.
    pub policy: Option<StoredPolicy>,
    pub pod: Option<Pod>,
    /// The warm pod that it has chosen and does not own.
    pub warm_pod: Option<WarmPod>,
    pub network_policies: Vec<Arc<NetworkPolicy>>,
    pub outdated_crds: Option<Cause>,
    /// Once it has asked for room under `limits.maxSessions`.
    pub turn: Option<Turn>,
    /// Once a quota has kept it from a pod, with the API server's words.
    pub quota: Option<(Turn, String)>,
    /// The API server's words, once it has refused the pod.
    pub pod_refusal: Option<String>,
    /// Once the browser has been asked.
    pub browser: Option<Result<BrowserReport, Unreachable>>,
}

pub(super) enum WarmPod {
    Free(Box<Pod>),
    /// It was never the session's, and now cannot be.
    Lost,
}

/// What a browser says of itself. A page may have taken it over, so it can cost only its own
/// session.
#[derive(Clone)]
pub(crate) struct BrowserReport {
    pub status: Status,
    pub address: String,
    pub fingerprint: Fingerprint,
}

impl BrowserReport {
    /// The generation of the policy that it holds, once bound.
    pub fn policy_version(&self) -> Option<i64> {
        self.status.bound.as_ref().map(|bound| bound.policy_version)
    }
}

impl Snapshot {
    pub fn observed(&self, settings: &Settings) -> Observed {
        let status = &self.session.status;
        let message =
            "its policy's NetworkPolicy is not in place. The policy's Ready condition says why.";
        let is_pending =
            |policy| !network_policy::are_applied(policy, settings, &self.network_policies);
        // These hold up only a session that is not active yet.
        let starting_under = self.policy.as_ref().filter(|_| !self.is_active());
        Observed {
            spec: self.session.lifecycle_spec(),
            policy: self.policy_state(),
            placement: Placement::Cluster,
            phase: match status.phase {
                None | Some(SessionPhase::Starting) => Phase::Starting,
                Some(SessionPhase::Active) => Phase::Active,
                Some(SessionPhase::Suspended) => Phase::Suspended,
                Some(SessionPhase::Failed) => Phase::Failed,
            },
            expires_at: self.expiry(),
            since: status.condition(READY).map(|ready| ready.last_transition_time.0),
            is_ready: status.is_true(READY),
            is_admitted: status.policy_uid.is_some(),
            is_resumed: status.resumed,
            awaits_start_page: !self.session.annotations().contains_key(OWNER_ANNOTATION),
            is_headed: status.headed,
            is_saved: self.session.is_saved(),
            is_pinned: status.fingerprint.is_some(),
            unisolated_since: (status.conditions.iter())
                .filter(|it| it.type_ != ISOLATED && it.reason == Reason::IsolationLost.to_string())
                .map(|it| it.last_transition_time.0)
                .max(),
            failed_resume: self.still_says(Reason::ResumeFailed),
            refusal: starting_under.and_then(|_| {
                self.outdated_crds.clone().or_else(|| self.foreign_opening(settings))
            }),
            pending: starting_under
                .is_some_and(is_pending)
                .then(|| Cause::new(Reason::NetworkPolicyPending, message)),
            turn: self.turn,
            pod: self.pod_state(),
            is_pod_terminating: self.pod.iter().any(|it| it.metadata.deletion_timestamp.is_some()),
            browser: self.browser.clone().map(|answer| answer.map(|it| it.status)),
        }
    }

    fn policy_state(&self) -> PolicyState {
        let Some(stored) = &self.policy else {
            let asked =
                || PolicyState::NotFound(self.session.spec.iter().find_map(|it| it.policy.clone()));
            return self.session.status.policy.clone().map_or_else(asked, PolicyState::Deleted);
        };
        let Some(policy) = stored.policy() else { return PolicyState::Invalid(stored.name_any()) };
        let mut pod = stored.spec.iter().flat_map(|spec| &spec.pod);
        PolicyState::Valid {
            policy: policy.into(),
            version: stored.metadata.generation.unwrap_or_default(),
            needs_sandbox: pod.any(|pod| pod.sandbox == SandboxMode::Chromium),
        }
    }

    fn pod_state(&self) -> PodState {
        if let Some(words) = &self.pod_refusal {
            let message = format!("its pod was refused: {words}");
            return PodState::Missing(Cause::new(Reason::PodRefused, message));
        }
        match (&self.pod, &self.warm_pod, &self.quota) {
            (Some(pod), ..) => pod_state(pod),
            (_, Some(WarmPod::Free(_)), _) if !self.is_active() => PodState::Unclaimed,
            (_, Some(WarmPod::Lost), _) if !self.is_active() => PodState::ClaimLost,
            _ if self.session.status.pod_uid.is_some() => PodState::Missing(deleted()),
            (.., Some((turn, words))) => PodState::OverQuota(*turn, words.clone()),
            _ => PodState::None,
        }
    }

    /// The message of its Ready condition, if that gives `reason` and the spec has not been edited since.
    pub fn still_says(&self, reason: Reason) -> Option<String> {
        let ready = self.session.status.condition(READY)?;
        let is_current = ready.observed_generation == self.session.metadata.generation;
        (is_current && ready.reason == reason.to_string()).then(|| ready.message.clone())
    }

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
        let seconds =
            self.session.lifecycle_spec().unwrap_or_default().ttl(cap).as_secs_f64().ceil();
        let end =
            self.created().checked_add(Duration::from_secs_f64(seconds)).unwrap_or(Timestamp::MAX);
        recorded.map_or(end, |recorded| recorded.min(end))
    }

    pub fn created(&self) -> Timestamp {
        self.session.creation_timestamp().map_or(Timestamp::UNIX_EPOCH, |time| time.0)
    }

    /// Goes by the pod's real labels where it can, since a webhook may have added some.
    pub fn foreign_opening(&self, settings: &Settings) -> Option<Cause> {
        let policy = self.policy.as_ref()?;
        let labels = self
            .pod
            .as_ref()
            .map_or_else(|| browser_labels(policy, settings), |pod| pod.labels().clone());
        network_policy::foreign_opening(policy, &labels, &self.network_policies)
    }
}

/// For a session that names no policy: `default`, or the only one there is.
pub(super) fn choose(mut policies: Vec<StoredPolicy>) -> Option<StoredPolicy> {
    if policies.len() > 1 {
        policies.retain(|policy| policy.name_any() == "default");
    }
    policies.pop()
}
