//! What must happen next to bring one session to its spec.

use std::time::Duration;

use cloche_policy::Policy;
use cloche_protocol::{DOMAIN_VERSION, Isolation, StartPage, Status};
use jiff::Timestamp;

use crate::{
    Cause, Observed, Phase, PodState, PolicyState, Reason, Spec, Turn, Unreachable, between,
};

/// Keeps a browser that lies about its idle time from spinning its owner.
const MIN_IDLE_CHECK: Duration = Duration::from_millis(500);
/// A browser repeats its proof of isolation, and is asked this often what came of it.
const PROOF_CHECK: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    /// From first sight of a session until its browser is bound.
    pub start_timeout: Duration,
    /// How long a bound browser may give no answer before its session fails.
    pub unreachable_timeout: Duration,
    /// For what nothing announces, such as a call to a browser that was idle.
    pub recheck: Duration,
    pub isolation_proof: bool,
}

/// A duration says when to look again, unless something changes sooner.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Ask [`crate::Capacity`] for room.
    AskForRoom,
    /// Record that it starts under its policy, and choose a warm pod if there is one.
    Admit,
    /// Become the owner of the warm pod that is chosen.
    ClaimPod,
    CreatePod,
    /// Ask the browser for its status.
    Contact,
    /// Record the browser's certificate, before anything is entrusted to it.
    Pin,
    Bind,
    /// It is active.
    Serve(Serving, Duration),
    /// Record that it is suspended, which closes its tunnels. Its pod goes next.
    Suspend(Cause),
    /// It is suspended, and its pod is gone.
    StaySuspended(Cause, Duration),
    /// It is not ready.
    Wait(Cause, Duration),
    /// Leave all as it is.
    Requeue(Duration),
    Fail(Cause),
    RemovePod,
    End(Cause),
}

/// What an active session needs from the gateway, which alone can open the store.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Serving {
    /// It takes no calls until this is false.
    pub awaits_restore: bool,
    /// Why its pod is to go. [`Reason::asks_for_save`] says whether that may go ahead now.
    pub suspension: Option<Cause>,
}

pub fn next_step(seen: &Observed, timing: &Timing, now: Timestamp) -> Step {
    if now >= seen.expires_at {
        return Step::End(Cause::new(Reason::Expired, "its ttl has run out"));
    }
    if seen.phase == Phase::Failed {
        let has_pod = seen.pod.exists() && !seen.is_pod_terminating;
        return if has_pod { Step::RemovePod } else { Step::Requeue(Duration::MAX) };
    }
    let step = match towards_ready(seen, timing, now) {
        Step::Wait(cause, again) if seen.phase != Phase::Active => {
            match timing.start_timeout.checked_sub(waited(seen, now)) {
                Some(left) => Step::Wait(cause, again.min(left)),
                None => Step::Fail(overdue(&cause, timing)),
            }
        }
        step => step,
    };
    match step {
        // What was saved is still there, so a resume that fails loses nothing.
        Step::Fail(cause) if seen.is_resumed && seen.phase != Phase::Active => {
            Step::Suspend(Cause::new(Reason::ResumeFailed, cause.to_string()))
        }
        step => step,
    }
}

fn towards_ready(seen: &Observed, timing: &Timing, now: Timestamp) -> Step {
    let is_active = seen.phase == Phase::Active;
    let spec = match &seen.spec {
        Ok(spec) => spec,
        Err(_) if seen.phase == Phase::Suspended => return Step::Requeue(Duration::MAX),
        Err(problem) => return fail(Reason::InvalidSpec, problem),
    };
    let policy = match &seen.policy {
        PolicyState::Valid { policy, version, needs_sandbox } => {
            Ok((&**policy, *version, *needs_sandbox))
        }
        PolicyState::Invalid(name) => Err(wait(
            Reason::PolicyInvalid,
            format!("policy {name:?} is invalid or over a cap. Its Ready condition says why."),
        )),
        // A new session waits, since `kubectl apply` may create it a moment before its policy.
        PolicyState::NotFound(Some(name)) => {
            let message = format!("there is no BrowserPolicy {name:?} in this namespace");
            return wait(Reason::PolicyNotFound, message);
        }
        PolicyState::NotFound(None) => {
            let message = "no BrowserPolicy is named default, or is the only one. Apply one, or \
                set spec.policy.";
            return wait(Reason::PolicyNotFound, message);
        }
        PolicyState::Deleted(name) => {
            let message = format!("policy {name:?} was deleted");
            return Step::End(Cause::new(Reason::PolicyDeleted, message));
        }
    };
    if seen.phase == Phase::Suspended {
        let admission = policy.map_or_else(|step| step, |(it, ..)| admission(seen, spec, it));
        return while_suspended(seen, spec, admission, timing);
    }
    // A browser that was never bound has nothing to save.
    let is_unwanted = spec.suspended || spec.settings.headed != seen.is_headed;
    if seen.is_admitted && if is_active { seen.is_saved } else { is_unwanted } {
        return Step::Suspend(suspended(seen));
    }
    if is_active && seen.pod.exists() && has_lost_isolation(seen) {
        return unisolated(seen, spec, timing, now);
    }
    match &seen.pod {
        PodState::Evicted(_) if is_active => return evicted(seen, spec, timing),
        PodState::Evicted(cause) | PodState::Ended(cause) | PodState::Missing(cause) => {
            return Step::Fail(cause.clone());
        }
        _ => {}
    }
    let (policy, version, needs_sandbox) = match policy {
        Ok(valid) => valid,
        Err(step) => return step,
    };
    if !is_active {
        match (admission(seen, spec, policy), &seen.pending) {
            (Step::Admit, None) if seen.is_admitted => {}
            (Step::Admit, Some(cause)) if seen.is_admitted => {
                return Step::Wait(cause.clone(), Duration::MAX);
            }
            (step, _) => return step,
        }
    }
    let status = match (&seen.pod, &seen.browser) {
        (PodState::Running, Some(Ok(status))) => status,
        (PodState::Running, Some(Err(error))) => return unreachable(seen, error, timing, now),
        (pod, _) => return towards_running(pod),
    };
    if let Err(cause) = check_version(status) {
        return Step::Fail(cause);
    }
    if !seen.is_pinned {
        return Step::Pin;
    }
    if let Some(cause) = unproven(status.isolation, timing.isolation_proof && !is_active) {
        return Step::Wait(cause, poll(seen, now));
    }
    if !is_active && needs_sandbox && !status.chromium_sandbox {
        let message = "the policy asks for Chromium's sandbox, and this pod runs without it. Open \
            a new session.";
        return fail(Reason::PodRefused, message);
    }
    if status.bound.as_ref().is_none_or(|bound| bound.policy_version < version) {
        return Step::Bind;
    }
    match start_page(seen, status) {
        StartPage::Loading if !is_active => Step::Wait(
            Cause::new(Reason::BrowserStarting, "it loads spec.startUrl"),
            poll(seen, now),
        ),
        StartPage::Refused(why) => fail(Reason::StartUrlRefused, why),
        _ => serve(seen, spec, policy, status, timing, now),
    }
}

/// It counts only until a new session is first ready.
fn start_page<'a>(seen: &Observed, status: &'a Status) -> &'a StartPage {
    let counts = seen.awaits_start_page && !seen.is_ready && !seen.is_resumed;
    if counts { &status.start_page } else { &StartPage::Done }
}

/// Gives [`Step::Admit`] if nothing stands in its way, also for one that has its room already.
fn admission(seen: &Observed, spec: &Spec, policy: &Policy) -> Step {
    let is_suspended = seen.phase == Phase::Suspended;
    let checked = || spec.check(policy, seen.placement, seen.is_resumed || is_suspended).err();
    if let Some(cause) = seen.refusal.clone().or_else(checked) {
        return Step::Fail(cause);
    }
    let (name, most) = (&policy.name, policy.limits.max_sessions);
    let full = || format!("policy {name:?} already runs its limits.maxSessions of {most}");
    match &seen.turn {
        // One that is to be suspended gets no pod, and so needs no room.
        _ if spec.suspended || seen.is_admitted && !is_suspended => Step::Admit,
        None => Step::AskForRoom,
        Some(Turn::Now) => Step::Admit,
        Some(Turn::Later(again)) => queued(&full(), *again),
        Some(Turn::Refused(why)) => {
            fail(Reason::LimitExceeded, format!("{}{why}. Close a session first.", full()))
        }
    }
}

/// A session gets another pod only once the last is gone, so there can never be two.
fn while_suspended(seen: &Observed, spec: &Spec, admission: Step, timing: &Timing) -> Step {
    match (admission, &seen.failed_resume) {
        _ if seen.pod.exists() && seen.is_pod_terminating => Step::Requeue(timing.recheck),
        _ if seen.pod.exists() => Step::RemovePod,
        _ if spec.suspended => Step::StaySuspended(suspended(seen), Duration::MAX),
        (_, Some(why)) => Step::StaySuspended(Cause::new(Reason::ResumeFailed, why), Duration::MAX),
        (Step::Fail(cause), _) => Step::StaySuspended(cause, timing.recheck),
        (Step::Wait(cause, again), _) => Step::StaySuspended(cause, again.min(timing.recheck)),
        (step, _) => step,
    }
}

fn towards_running(pod: &PodState) -> Step {
    let full = "the namespace's ResourceQuota has no room for its pod";
    match pod {
        PodState::None | PodState::OverQuota(Turn::Now, _) => Step::CreatePod,
        PodState::OverQuota(Turn::Later(again), _) => queued(full, *again),
        PodState::OverQuota(Turn::Refused(why), words) => fail(
            Reason::QuotaExceeded,
            format!("{full}{why}. Close a session, or ask for more. It says: {words}"),
        ),
        PodState::Unclaimed => Step::ClaimPod,
        PodState::ClaimLost => Step::Admit,
        PodState::Starting(cause) => Step::Wait(cause.clone(), Duration::MAX),
        PodState::Running => Step::Contact,
        PodState::Evicted(cause) | PodState::Ended(cause) | PodState::Missing(cause) => {
            Step::Fail(cause.clone())
        }
    }
}

fn unreachable(seen: &Observed, browser: &Unreachable, timing: &Timing, now: Timestamp) -> Step {
    let (Unreachable { since, error }, timeout) = (browser, timing.unreachable_timeout);
    if seen.phase != Phase::Active {
        return Step::Wait(Cause::new(Reason::BrowserStarting, error), poll(seen, now));
    }
    // One slow answer must not take a busy session away from its agent.
    if between(*since, now) < timeout {
        return Step::Requeue(poll(seen, now));
    }
    fail(Reason::BrowserUnreachable, format!("the browser was silent for {timeout:?}: {error}"))
}

fn serve(
    seen: &Observed,
    spec: &Spec,
    policy: &Policy,
    status: &Status,
    timing: &Timing,
    now: Timestamp,
) -> Step {
    // A browser is restored once, so it cannot make a ready session flap.
    // With a profile, the start page is the last part of that.
    let awaits_restore =
        status.awaits_restore && !seen.is_ready || *start_page(seen, status) == StartPage::Loading;
    let soon = match status.isolation {
        _ if awaits_restore => poll(seen, now),
        Isolation::Proven => PROOF_CHECK,
        _ => Duration::MAX,
    };
    let limit = policy.limits.suspend_after.unwrap_or(policy.limits.idle_timeout);
    let left = limit.duration().saturating_sub(Duration::from_millis(status.idle_millis));
    let idle = || format!("it had no call for {limit}");
    let why = match policy.limits.suspend_after {
        _ if spec.suspended => "spec.suspended is set".to_owned(),
        _ if spec.settings.headed != seen.is_headed => "spec.headed has changed".to_owned(),
        Some(_) if left.is_zero() => idle(),
        None if left.is_zero() => return Step::End(Cause::new(Reason::Idle, idle())),
        _ => {
            let serving = Serving { awaits_restore, suspension: None };
            return Step::Serve(serving, left.max(MIN_IDLE_CHECK).min(soon));
        }
    };
    // Suspended, it would no longer show people that it waits for one of them.
    let (reason, until) = match status.takeover.person.as_ref().or(status.takeover.reason.as_ref())
    {
        Some(_) => (Reason::WaitingForPerson, "a person has handed the browser back"),
        None => (Reason::WaitingForSave, "the gateway has saved its logins and tabs"),
    };
    let suspension = Some(Cause::new(reason, format!("{why}. The pod stays until {until}")));
    Step::Serve(Serving { awaits_restore, suspension }, timing.recheck.min(soon))
}

/// Its pod goes at the end of its grace period, whoever has control. The browser is not asked.
fn evicted(seen: &Observed, spec: &Spec, timing: &Timing) -> Step {
    let message = "its pod has been told to stop, and stays until the gateway has saved its logins \
        and tabs";
    let serving = Serving {
        awaits_restore: !seen.is_ready && spec.needs_restore(seen.is_resumed),
        suspension: Some(Cause::new(Reason::Evicted, message)),
    };
    Step::Serve(serving, timing.recheck)
}

fn has_lost_isolation(seen: &Observed) -> bool {
    seen.unisolated_since.is_some()
        || matches!(&seen.browser, Some(Ok(status)) if status.isolation == Isolation::NotEnforced)
}

/// Its pod goes once it is saved, whoever has control, and soon even if it is not.
fn unisolated(seen: &Observed, spec: &Spec, timing: &Timing, now: Timestamp) -> Step {
    if seen.unisolated_since.is_some_and(|since| between(since, now) >= timing.unreachable_timeout)
    {
        return Step::Fail(isolation_lost("It could not be saved in time"));
    }
    let serving = Serving {
        awaits_restore: !seen.is_ready && spec.needs_restore(seen.is_resumed),
        suspension: Some(isolation_lost(
            "The pod goes once the gateway has saved its logins and tabs",
        )),
    };
    Step::Serve(serving, timing.recheck)
}

fn isolation_lost(consequence: &str) -> Cause {
    let message = format!(
        "its pod has reached a port that its NetworkPolicy closes. Check the network plugin, and other \
         NetworkPolicies that select the pod. {consequence}"
    );
    Cause::new(Reason::IsolationLost, message)
}

pub fn check_version(status: &Status) -> Result<(), Cause> {
    let version = status.domain_version;
    if version >= DOMAIN_VERSION {
        return Ok(());
    }
    let message = format!(
        "its browser is of an older release: it speaks protocol {version}, and this release needs \
         {DOMAIN_VERSION}. Open a new session. If that fails too, upgrade the browser image."
    );
    Err(Cause::new(Reason::BrowserOutdated, message))
}

/// Why the browser may load nothing yet.
pub fn unproven(isolation: Isolation, proof_required: bool) -> Option<Cause> {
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

/// Keeps a reason that says more than the timeout does.
fn overdue(cause: &Cause, timing: &Timing) -> Cause {
    let reason = match cause.reason {
        Reason::PodStarting | Reason::BrowserStarting => Reason::StartTimeout,
        Reason::Queued => Reason::LimitExceeded,
        telling => telling,
    };
    Cause::new(reason, format!("not ready within {:?}: {}", timing.start_timeout, cause.message))
}

fn waited(seen: &Observed, now: Timestamp) -> Duration {
    seen.since.map_or(Duration::ZERO, |since| between(since, now))
}

/// A browser tells nobody when it is up or restored, so it is asked: often at first, and then less.
fn poll(seen: &Observed, now: Timestamp) -> Duration {
    (waited(seen, now) / 20).clamp(Duration::from_millis(150), Duration::from_secs(2))
}

fn suspended(seen: &Observed) -> Cause {
    match seen.unisolated_since {
        Some(_) => isolation_lost(
            "It was saved, and the next call resumes it in a pod that proves its isolation",
        ),
        None => Cause::new(Reason::Suspended, "it has no pod. The next call resumes it"),
    }
}

fn queued(full: &str, again: Duration) -> Step {
    Step::Wait(Cause::new(Reason::Queued, format!("{full}, so it waits its turn")), again)
}

fn wait(reason: Reason, message: impl AsRef<str>) -> Step {
    Step::Wait(Cause::new(reason, message), Duration::MAX)
}

fn fail(reason: Reason, message: impl AsRef<str>) -> Step {
    Step::Fail(Cause::new(reason, message))
}
