//! Whether a policy takes a session, when it is new and each time it is resumed. No I/O.

use std::time::Duration;

use cloche_api::{BrowserSessionSpec, Reason};
use cloche_policy::{Placement, Policy, Target, web_url};

use super::decide::Step;
use super::observed::Observed;
use crate::cause::Cause;
use crate::ledger::Turn;

/// What stands between a session that is not yet bound and its browser.
pub(super) fn gate(seen: &Observed, spec: &BrowserSessionSpec, policy: &Policy) -> Option<Step> {
    let status = &seen.session.status;
    let refusal = (seen.outdated_crds.clone())
        .or_else(|| seen.foreign_opening())
        .or_else(|| check_spec(spec, policy).err())
        .or_else(|| {
            // A resumed session opens its saved tabs, and the browser judges each of those.
            let is_new = !status.resumed && !status.is_suspended();
            check_start_url(spec.start_url.as_deref().filter(|_| is_new)?, policy).err()
        });
    let needs_place = status.policy_uid.is_none() || status.is_suspended();
    refusal.map(Step::Fail).or_else(|| needs_place.then(|| place(seen, spec, policy)))
}

fn place(seen: &Observed, spec: &BrowserSessionSpec, policy: &Policy) -> Step {
    let (name, most) = (&policy.name, policy.limits.max_sessions);
    let full = || format!("policy {name:?} already runs its limits.maxSessions of {most}");
    match &seen.place {
        // It is suspended before it gets a pod.
        _ if spec.suspended => Step::Admit,
        None => Step::Count,
        Some(Turn::Now) => Step::Admit,
        Some(Turn::Later(again)) => queued(&full(), *again),
        Some(Turn::Refused(why)) => {
            let message = format!("{}{why}. Close a session first.", full());
            Step::Fail(Cause::new(Reason::LimitExceeded, message))
        }
    }
}

/// For a session that has no pod, and has been admitted.
pub(super) fn within_quota(seen: &Observed) -> Step {
    let full = "the namespace's ResourceQuota has no room for its pod";
    match &seen.quota {
        None | Some((Turn::Now, _)) => Step::CreatePod,
        Some((Turn::Later(again), _)) => queued(full, *again),
        Some((Turn::Refused(why), words)) => {
            let message =
                format!("{full}{why}. Close a session, or ask for more. It says: {words}");
            Step::Fail(Cause::new(Reason::QuotaExceeded, message))
        }
    }
}

fn queued(full: &str, again: Duration) -> Step {
    Step::Wait(Cause::new(Reason::Queued, format!("{full}, so it waits its turn")), again)
}

fn check_spec(spec: &BrowserSessionSpec, policy: &Policy) -> Result<(), Cause> {
    spec.setup(false).check().map_err(|cause| Cause::new(Reason::InvalidSpec, cause.message))?;
    (spec.auth_profile.iter().try_for_each(|name| policy.check_profile(name)))
        .map_err(|refusal| Cause::new(Reason::ProfileRefused, refusal.to_string()))?;
    (spec.proxy_persona.iter().try_for_each(|name| policy.check_persona(name)))
        .map_err(|refusal| Cause::new(Reason::PersonaRefused, refusal.to_string()))
}

fn check_start_url(address: &str, policy: &Policy) -> Result<(), Cause> {
    let target = web_url(address)
        .and_then(|url| Target::of_url(&url))
        .map_err(|cause| Cause::new(Reason::InvalidSpec, format!("spec.startUrl: {cause}")))?;
    let route = policy.route(&target, Placement::Cluster);
    route.map(drop).map_err(|refusal| Cause::new(Reason::StartUrlRefused, refusal.to_string()))
}
