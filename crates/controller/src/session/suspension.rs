//! When a session gives up its pod, and when it gets another. No I/O.
//!
//! ```text
//! Active --gateway has saved--> Suspended --pod is gone, spec.suspended is false--> Starting
//! ```
//!
//! A session chooses another pod only once the last is gone, so there can never be two.

use std::time::Duration;

use cloche_api::{BrowserSessionSpec, READY, Reason};
use cloche_policy::Policy;

use super::decide::Step;
use super::observed::Observed;
use crate::cause::Cause;

/// Nothing announces that a place has come free, or that an idle browser was used again.
const RECHECK: Duration = Duration::from_secs(2);

fn suspended() -> Cause {
    Cause::new(Reason::Suspended, "it has no pod. The next call resumes it")
}

/// For a session that is starting or active. A browser that was never ready has nothing to save.
pub(super) fn release(seen: &Observed, spec: &BrowserSessionSpec) -> Option<Step> {
    let status = &seen.session.status;
    let is_unwanted = spec.suspended || spec.headed != status.headed;
    let may_go = if seen.is_active() { seen.session.is_saved() } else { is_unwanted };
    (may_go && status.policy_uid.is_some()).then(|| Step::Release(suspended()))
}

/// For a session that is ready, and keeps its pod until the gateway has saved.
pub(super) fn await_save(seen: &Observed, policy: &Policy, idle: Duration) -> Option<Step> {
    let spec = seen.session.spec.as_ref().ok()?;
    let why = match policy.limits.suspend_after {
        _ if spec.suspended => "spec.suspended is set".to_owned(),
        _ if spec.headed != seen.session.status.headed => "spec.headed has changed".to_owned(),
        Some(limit) if idle >= limit.duration() => format!("it had no call for {limit}"),
        _ => return None,
    };
    let message = format!("{why}. The pod stays until the gateway has saved its logins and tabs");
    Some(Step::AwaitSave(Cause::new(Reason::WaitingForSave, message), RECHECK))
}

/// For a session that is ready, and whose pod goes at the end of its grace period.
pub(super) fn evicted() -> Step {
    let message = "its pod has been told to stop, and stays until the gateway has saved its logins \
        and tabs";
    Step::AwaitSave(Cause::new(Reason::Evicted, message), RECHECK)
}

/// What was saved is still there, so a resume that fails leaves the session suspended.
pub(super) fn spare_resumed(seen: &Observed, step: Step) -> Step {
    match step {
        Step::Fail(cause) if seen.session.status.resumed && !seen.is_active() => {
            let message = format!("{}: {}", cause.reason, cause.message);
            Step::Release(Cause::new(Reason::ResumeFailed, message))
        }
        step => step,
    }
}

/// `admission` is what a new session would meet under the policy as it is now.
pub(super) fn while_suspended(seen: &Observed, spec: &BrowserSessionSpec, admission: Step) -> Step {
    if let Some(pod) = &seen.pod {
        let is_going = pod.metadata.deletion_timestamp.is_some();
        return if is_going { Step::Rest(RECHECK) } else { Step::RemovePod };
    }
    // Only an edit of the spec is worth another pod.
    let failed = seen.session.status.condition(READY).filter(|ready| {
        ready.reason == Reason::ResumeFailed.to_string()
            && ready.observed_generation == seen.session.metadata.generation
    });
    match (admission, failed) {
        _ if spec.suspended => Step::Sleep(suspended(), Duration::MAX),
        (_, Some(ready)) => {
            Step::Sleep(Cause::new(Reason::ResumeFailed, &ready.message), Duration::MAX)
        }
        (Step::Fail(cause) | Step::Wait(cause, _), _) => Step::Sleep(cause, RECHECK),
        (step, _) => step,
    }
}
