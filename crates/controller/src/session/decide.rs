//! What must happen next to bring one session to its spec. No I/O.

use std::net::SocketAddr;
use std::time::Duration;

use cloche_api::{BrowserPolicySpec, BrowserSessionSpec, Reason, SandboxMode, StoredPolicy};
use cloche_policy::Policy;
use cloche_protocol::Isolation;
use jiff::Timestamp;
use kube::ResourceExt;

use super::admission::{gate, within_quota};
use super::observed::{Answer, Observed, Silence, Spare, between};
use super::pod_state::{self, PodState, pod_state};
use super::suspension;
use crate::Settings;
use crate::cause::Cause;
use crate::children::network_policy;

#[derive(Debug, PartialEq)]
pub(super) enum Step {
    /// Ask for one of the policy's places.
    Count,
    /// Choose a warm pod if there is one, and record the policy and the pod's name.
    Admit,
    /// Become the owner of the warm pod that is recorded.
    Adopt,
    CreatePod,
    /// Ask the browser for its status.
    Contact(SocketAddr),
    /// Record the browser's certificate, before anything is entrusted to it.
    Pin,
    Bind,
    /// It is ready, and may have gone idle after this long.
    Serve(Duration),
    /// It is ready, and its pod is to go once the gateway has saved.
    AwaitSave(Cause, Duration),
    /// Record that it is suspended, which closes its tunnels. Its pod goes next.
    Release(Cause),
    /// It is suspended, and its pod is gone.
    Sleep(Cause, Duration),
    /// It is not ready. Look again after this long, or when something changes.
    Wait(Cause, Duration),
    /// Leave the status as it is for this long.
    Rest(Duration),
    Fail(Cause),
    RemovePod,
    End(Cause),
}

pub(super) fn next_step(seen: &Observed, settings: &Settings, now: Timestamp) -> Step {
    if now >= seen.expiry() {
        return Step::End(Cause::new(Reason::Expired, "its ttl has run out"));
    }
    if seen.session.status.has_failed() {
        let has_pod =
            seen.pod.as_ref().is_some_and(|pod| pod.metadata.deletion_timestamp.is_none());
        return if has_pod { Step::RemovePod } else { Step::Rest(Duration::MAX) };
    }
    let step = match towards_ready(seen, settings, now) {
        Step::Wait(cause, again) if !seen.is_active() => {
            match settings.start_timeout.checked_sub(seen.waited(now)) {
                Some(left) => Step::Wait(cause, again.min(left)),
                None => Step::Fail(overdue(&cause, settings)),
            }
        }
        step => step,
    };
    suspension::spare_resumed(seen, step)
}

/// Keeps a reason that says more than the timeout does.
fn overdue(cause: &Cause, settings: &Settings) -> Cause {
    let reason = match cause.reason {
        Reason::PodStarting | Reason::BrowserStarting => Reason::StartTimeout,
        Reason::Queued => Reason::LimitExceeded,
        telling => telling,
    };
    Cause::new(reason, format!("not ready within {:?}: {}", settings.start_timeout, cause.message))
}

fn wait(reason: Reason, message: impl AsRef<str>) -> Step {
    Step::Wait(Cause::new(reason, message), Duration::MAX)
}

fn fail(reason: Reason, message: impl AsRef<str>) -> Step {
    Step::Fail(Cause::new(reason, message))
}

fn towards_ready(seen: &Observed, settings: &Settings, now: Timestamp) -> Step {
    let status = &seen.session.status;
    let spec = match &seen.session.spec {
        Ok(spec) => spec,
        Err(_) if status.is_suspended() => return Step::Rest(Duration::MAX),
        Err(problem) => return fail(Reason::InvalidSpec, problem),
    };
    let Some(stored) = &seen.policy else { return without_policy(seen, spec) };
    let policy = stored.policy().map(|policy| policy.for_browser(spec.proxy_persona.is_some()));
    if status.is_suspended() {
        let admission = policy.and_then(|policy| gate(seen, spec, &policy));
        let admission = admission.unwrap_or_else(|| invalid(stored));
        return suspension::while_suspended(seen, spec, admission);
    }
    if let Some(step) = suspension::release(seen, spec) {
        return step;
    }
    let state = seen.pod.as_ref().map(pod_state);
    match &state {
        Some(PodState::Leaving(_)) if seen.is_active() && seen.spare.is_none() => {
            return suspension::evicted();
        }
        Some(PodState::Leaving(cause) | PodState::Ended(cause)) => {
            return Step::Fail(cause.clone());
        }
        None if status.pod_uid.is_some() && seen.spare.is_none() => {
            return Step::Fail(pod_state::deleted());
        }
        _ => {}
    }
    let Some(policy) = policy else { return invalid(stored) };
    if !seen.is_active()
        && let Some(step) =
            gate(seen, spec, &policy).or_else(|| wall_pending(seen, stored, settings))
    {
        return step;
    }
    match seen.spare {
        Some(_) if seen.is_active() => return Step::Fail(pod_state::deleted()),
        Some(Spare::Free(_)) => return Step::Adopt,
        Some(Spare::Lost) => return Step::Admit,
        None => {}
    }
    match (state, &seen.pod_refusal) {
        (Some(PodState::Running(ip)), _) => match &seen.browser {
            None => Step::Contact(SocketAddr::new(ip, settings.browser_port)),
            Some(Ok(answer)) => after_answer(seen, answer, stored, &policy, settings, now),
            Some(Err(silence)) => after_silence(seen, silence, settings, now),
        },
        (
            Some(PodState::Starting(cause) | PodState::Leaving(cause) | PodState::Ended(cause)),
            _,
        ) => Step::Wait(cause, Duration::MAX),
        (None, Some(words)) => fail(Reason::PodRefused, format!("its pod was refused: {words}")),
        (None, None) => within_quota(seen),
    }
}

/// A new session waits, since `kubectl apply` may create it a moment before its policy.
fn without_policy(seen: &Observed, spec: &BrowserSessionSpec) -> Step {
    match (&seen.session.status.policy, &spec.policy) {
        (Some(name), _) => {
            Step::End(Cause::new(Reason::PolicyDeleted, format!("policy {name:?} was deleted")))
        }
        (None, Some(name)) => wait(
            Reason::PolicyNotFound,
            format!("there is no BrowserPolicy {name:?} in this namespace"),
        ),
        (None, None) => wait(
            Reason::PolicyNotFound,
            "no BrowserPolicy is named default, or is the only one. Apply one, or set spec.policy.",
        ),
    }
}

fn invalid(policy: &StoredPolicy) -> Step {
    let message = format!(
        "policy {:?} is invalid or over a cap. Its Ready condition says why.",
        policy.name_any()
    );
    wait(Reason::PolicyInvalid, message)
}

fn wall_pending(seen: &Observed, policy: &StoredPolicy, settings: &Settings) -> Option<Step> {
    let message =
        "its policy's NetworkPolicy is not in place. The policy's Ready condition says why.";
    let complete = network_policy::is_whole(policy, settings, &seen.network_policies);
    (!complete).then(|| wait(Reason::NetworkPolicyPending, message))
}

/// A browser tells nobody when it is up, so it is asked: often at first, and then less.
fn poll(seen: &Observed, now: Timestamp) -> Duration {
    (seen.waited(now) / 20).clamp(Duration::from_millis(150), Duration::from_secs(2))
}

fn after_silence(seen: &Observed, silence: &Silence, settings: &Settings, now: Timestamp) -> Step {
    let Silence { since, error } = silence;
    if !seen.is_active() {
        return Step::Wait(Cause::new(Reason::BrowserStarting, error), poll(seen, now));
    }
    // One slow answer must not take a busy session away from its agent.
    if between(*since, now) < settings.unreachable_timeout {
        return Step::Rest(poll(seen, now));
    }
    fail(
        Reason::BrowserUnreachable,
        format!("silent for {:?}: {error}", settings.unreachable_timeout),
    )
}

fn after_answer(
    seen: &Observed,
    answer: &Answer,
    stored: &StoredPolicy,
    policy: &Policy,
    settings: &Settings,
    now: Timestamp,
) -> Step {
    let status = &answer.status;
    if seen.session.status.fingerprint.is_none() {
        return Step::Pin;
    }
    if let Some(cause) = unproven(status.isolation, settings.isolation_proof && !seen.is_active()) {
        return Step::Wait(cause, poll(seen, now));
    }
    if !seen.is_active() && !status.chromium_sandbox && stored.spec.iter().any(wants_sandbox) {
        let message = "the policy asks for Chromium's sandbox, and this pod runs without it. Open a new session.";
        return fail(Reason::PodRefused, message);
    }
    if answer.policy_version() < stored.metadata.generation {
        return Step::Bind;
    }
    let idle = Duration::from_millis(status.idle_millis);
    if let Some(step) = suspension::await_save(seen, policy, idle) {
        return step;
    }
    let timeout = policy.limits.suspend_after.unwrap_or(policy.limits.idle_timeout);
    match timeout.duration().saturating_sub(idle) {
        Duration::ZERO => {
            Step::End(Cause::new(Reason::Idle, format!("it had no call for {timeout}")))
        }
        // The floor keeps a browser that lies from spinning the controller.
        left => Step::Serve(left.max(Duration::from_millis(500))),
    }
}

fn wants_sandbox(spec: &BrowserPolicySpec) -> bool {
    spec.pod.as_ref().is_some_and(|pod| pod.sandbox == SandboxMode::Chromium)
}

/// Why the browser may load nothing yet.
pub(crate) fn unproven(isolation: Isolation, proof_required: bool) -> Option<Cause> {
    let (reason, message) = match isolation {
        Isolation::Proven => return None,
        Isolation::NotChecked if !proof_required => return None,
        Isolation::Checking => (Reason::BrowserStarting, "the browser is testing its isolation"),
        Isolation::ProxyUnreachable => (
            Reason::ProxyUnreachable,
            "the pod cannot reach the egress proxy. Check that the proxy's pods are ready.",
        ),
        Isolation::NotEnforced | Isolation::NotChecked => (
            Reason::NetworkPolicyNotEnforced,
            "the pod has not shown that its NetworkPolicy holds it, so it loads nothing. The \
             cluster needs a network plugin that enforces NetworkPolicy.",
        ),
    };
    Some(Cause::new(reason, message))
}
