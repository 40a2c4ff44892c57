//! A session's whole status, from what was seen and decided. No I/O.

use cloche_api::{
    Activity, BrowserSessionStatus, ISOLATED, OWNER_ANNOTATION, READY, Reason, SUSPENDED,
    SandboxMode, SessionPhase,
};
use cloche_lifecycle::{Cause, Serving, Step, one_line};
use cloche_protocol::Isolation;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;

use super::snapshot::{BrowserReport, Snapshot, WarmPod};
use crate::Settings;
use crate::children::pod;
use crate::conditions::set_condition;

/// What the Ready condition says after `step`, where the step has a say.
pub(super) fn readiness(step: &Step) -> Option<(bool, Cause)> {
    match step {
        Step::Serve(serving, _) if serving.awaits_restore => Some((
            false,
            Cause::new(
                Reason::Restoring,
                "the browser waits for the gateway to load its saved state",
            ),
        )),
        Step::Serve(..) => {
            Some((true, Cause::new(Reason::BrowserReady, "the browser takes calls")))
        }
        Step::Wait(cause, _)
        | Step::Fail(cause)
        | Step::Suspend(cause)
        | Step::StaySuspended(cause, _) => Some((false, cause.clone())),
        _ => None,
    }
}

pub(super) fn next_status(
    seen: &Snapshot,
    step: &Step,
    settings: &Settings,
    now: Timestamp,
) -> BrowserSessionStatus {
    let mut status = seen.session.status.clone();
    let answer = seen.browser.as_ref().and_then(|contact| contact.as_ref().ok());
    match (step, answer) {
        (Step::Admit, _) => {
            status.policy = seen.policy.as_ref().map(ResourceExt::name_any);
            status.policy_uid = seen.policy.as_ref().and_then(ResourceExt::uid);
            (status.pod_name, status.pod_uid) = match &seen.warm_pod {
                Some(WarmPod::Free(warm)) => (Some(warm.name_any()), warm.uid()),
                _ => (Some(pod::name(&seen.session)), None),
            };
            (status.address, status.fingerprint) = (None, None);
            answer.inspect(|answer| pin(&mut status, answer));
            status.headed = seen.session.spec.iter().any(|spec| spec.headed);
            if status.is_suspended() {
                // Without conditions, its time to start is counted afresh.
                status.conditions.clear();
                status.phase = Some(SessionPhase::Starting);
                status.resumed = true;
            }
        }
        (Step::Suspend(_), _) => {
            status.phase = Some(SessionPhase::Suspended);
            status.conditions.retain(|condition| condition.type_ == READY);
            (status.address, status.fingerprint, status.policy_generation) = (None, None, None);
        }
        (Step::StaySuspended(..), _) => (status.pod_name, status.pod_uid) = (None, None),
        (Step::Pin, Some(answer)) => pin(&mut status, answer),
        (Step::Serve(..), _) => {
            status.phase = Some(SessionPhase::Active);
            let generation = seen.policy.as_ref().and_then(|it| it.metadata.generation);
            // A browser that is being evicted is not asked, and keeps the policy that it has.
            status.policy_generation = answer.map_or(status.policy_generation, |_| generation);
        }
        (Step::Fail(_), _) => status.phase = Some(SessionPhase::Failed),
        (Step::Wait(..), _) => {}
        _ => return status,
    }
    status.phase.get_or_insert(SessionPhase::Starting);
    status.expires_at = Some(Time(seen.expiry()));
    status.owner = seen.session.annotations().get(OWNER_ANNOTATION).cloned();
    status.activity = Activity::of(seen.session.annotations());
    if status.phase != Some(SessionPhase::Active) {
        status.activity.pending_approvals.clear();
    }
    status.pod_uid = status.pod_uid.or_else(|| seen.pod.as_ref()?.uid());
    let suspended = match step {
        Step::Serve(serving, _) => serving.suspension.clone().map(|cause| (false, cause)),
        Step::StaySuspended(cause, _) => Some((true, cause.clone())),
        _ => None,
    };
    // The time to save an unisolated pod is counted from this condition's start.
    let is_lost = |reason: &str| reason == Reason::IsolationLost.to_string();
    status.conditions.retain(|old| {
        let goes_on =
            |(_, new): &(bool, Cause)| is_lost(&old.reason) == is_lost(&new.reason.to_string());
        old.type_ != SUSPENDED || suspended.as_ref().is_some_and(goes_on)
    });
    let isolated = isolation(seen, step, answer, settings).filter(|_| !status.is_suspended());
    for (kind, verdict) in [(READY, readiness(step)), (ISOLATED, isolated), (SUSPENDED, suspended)]
    {
        if let Some((holds, cause)) = verdict {
            set_condition(
                &mut status.conditions,
                (kind, holds),
                &cause,
                seen.session.metadata.generation,
                now,
            );
        }
    }
    status
}

/// Taken once, before any page has loaded, so a page cannot write to the status.
fn pin(status: &mut BrowserSessionStatus, answer: &BrowserReport) {
    status.address = Some(answer.address.clone());
    status.fingerprint = Some(answer.fingerprint.0.clone());
    status.browser = Some(one_line(&answer.status.browser, 100));
    status.sandbox =
        Some(if answer.status.chromium_sandbox { SandboxMode::Chromium } else { SandboxMode::Pod });
}

fn isolation(
    seen: &Snapshot,
    step: &Step,
    answer: Option<&BrowserReport>,
    settings: &Settings,
) -> Option<(bool, Cause)> {
    if let Step::Serve(Serving { suspension: Some(cause), .. }, _) | Step::Fail(cause) = step
        && cause.reason == Reason::IsolationLost
    {
        return Some((false, cause.clone()));
    }
    if let Some(opening) = seen.foreign_opening(settings) {
        return Some((false, opening));
    }
    match (answer?.status.isolation, step) {
        (Isolation::Proven, _) => {
            let message =
                "the pod reaches the proxy, and not the port that its NetworkPolicy closes";
            Some((true, Cause::new(Reason::IsolationProven, message)))
        }
        (Isolation::NotChecked, Step::Serve(..)) => {
            let message =
                "THE ISOLATION PROOF IS OFF: nothing shows that a NetworkPolicy holds this pod";
            Some((false, Cause::new(Reason::IsolationProofDisabled, message)))
        }
        (_, Step::Wait(cause, _)) => Some((false, cause.clone())),
        _ => None,
    }
}
