//! Keeps a policy's NetworkPolicies standing, and says whether it takes new sessions.

use std::time::Duration;

use cloche_api::{READY, Reason, StoredPolicy};
use cloche_lifecycle::Cause;
use cloche_policy::{Unmatchable, unmatchable};
use jiff::Timestamp;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::api::PostParams;
use kube::runtime::controller::Action;
use kube::runtime::events::EventType;

use crate::children::{browser_labels, network_policy};
use crate::conditions::set_condition;
use crate::context::{Context, Error, refusal};

/// A quota or an admission rule can change with no event that this controller sees.
const RETRY_REFUSED: Duration = Duration::from_secs(30);

pub(crate) async fn reconcile(cached: &StoredPolicy, context: &Context) -> Result<Action, Error> {
    let Some(policy) = context.policy(&cached.name_any()).await? else {
        return Ok(Action::await_change());
    };
    let (obstacle, action) = match apply_network_policies(&policy, context).await {
        Ok(()) => (
            obstacle(&policy, context).or_else(|| unenforced(&policy, context)),
            Action::await_change(),
        ),
        Err(error) => {
            let Some(words) = refusal(&error) else { return Err(error.into()) };
            let message = format!("its NetworkPolicy was refused: {words}");
            (
                Some(Cause::new(Reason::NetworkPolicyRefused, message)),
                Action::requeue(RETRY_REFUSED),
            )
        }
    };
    let ready = obstacle.is_none();
    let cause = obstacle
        .or_else(|| useless_rule(&policy))
        .unwrap_or_else(|| Cause::new(Reason::Accepted, "it takes new sessions"));
    let mut status = policy.status.clone();
    set_condition(
        &mut status.conditions,
        (READY, ready),
        &cause,
        policy.metadata.generation,
        Timestamp::now(),
    );
    status.uninspected_hosts =
        Some(policy.policy().map(|it| it.uninspected_hosts()).unwrap_or_default());
    if status != policy.status {
        context.write_status(&policy, &status).await?;
        let severity =
            if cause.reason == Reason::Accepted { EventType::Normal } else { EventType::Warning };
        context.publish_event(&policy, severity, &cause).await;
    }
    Ok(action)
}

/// Its sessions are still taken, since each proves its own isolation and the fault may have passed.
fn unenforced(policy: &StoredPolicy, context: &Context) -> Option<Cause> {
    let reason = Reason::NetworkPolicyNotEnforced;
    // A new leader keeps the last verdict until it has its own.
    let said_so = policy.status.conditions.iter().any(|it| it.reason == reason.to_string());
    let is_enforced = context.enforcement.lock().is_enforced.unwrap_or(!said_so);
    let message = "a browser's pod has reached a port that its NetworkPolicy closes, so none loads \
        a page. The cluster needs a network plugin that enforces NetworkPolicy.";
    (context.settings.isolation_proof && !is_enforced).then(|| Cause::new(reason, message))
}

/// In a file this is an error. A stored policy goes on, since an earlier release may have accepted it.
fn useless_rule(policy: &StoredPolicy) -> Option<Cause> {
    let spec = policy.spec.as_ref().ok()?;
    let Unmatchable { list, index, problem } = unmatchable(&spec.egress, &spec.approvals)?;
    Some(Cause::new(Reason::RuleNeverMatches, format!("spec.{list}[{index}]: {problem}")))
}

/// Why it takes no new session, though its own NetworkPolicy may stand.
pub(crate) fn obstacle(policy: &StoredPolicy, context: &Context) -> Option<Cause> {
    let outdated = context.outdated_crds.borrow().clone();
    outdated.or_else(|| match &policy.spec {
        Err(fault) => {
            Some(Cause::new(fault.reason, format!("it allows nothing until it is fixed: {fault}")))
        }
        Ok(_) => {
            let existing = context.network_policies.state();
            network_policy::foreign_opening(
                policy,
                &browser_labels(policy, &context.settings),
                &existing,
            )
        }
    })
}

/// Replaces rather than merges, so that a rule added by hand does not last.
async fn apply_network_policies(policy: &StoredPolicy, context: &Context) -> kube::Result<()> {
    let api = context.api::<NetworkPolicy>();
    for wanted in network_policy::required(policy, &context.settings) {
        let name = wanted.name_any();
        match api.get_opt(&name).await? {
            Some(existing) if network_policy::is_applied(&wanted, &existing) => continue,
            Some(mut existing) => {
                existing.spec = wanted.spec;
                existing.metadata.owner_references = wanted.metadata.owner_references;
                api.replace(&name, &PostParams::default(), &existing).await?
            }
            None => api.create(&PostParams::default(), &wanted).await?,
        };
    }
    Ok(())
}
