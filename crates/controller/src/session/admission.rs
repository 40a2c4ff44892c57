//! Whether a policy takes a session, when it is new and each time it is resumed. No I/O.

use cloche_api::{BrowserSessionSpec, Reason};
use cloche_policy::{Placement, Policy, Target, web_url};

use super::decide::Step;
use super::observed::Observed;
use crate::cause::Cause;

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
    let most = policy.limits.max_sessions as usize;
    match seen.running {
        // It is suspended before it gets a pod.
        _ if spec.suspended => Step::Admit,
        None => Step::Count,
        Some(running) if running < most => Step::Admit,
        Some(_) => {
            let message = format!(
                "policy {:?} already runs its limits.maxSessions of {most}. Close a session first.",
                policy.name
            );
            Step::Fail(Cause::new(Reason::LimitExceeded, message))
        }
    }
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
