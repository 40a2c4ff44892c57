//! Keeps a policy's NetworkPolicies standing, and says whether it takes new sessions.

use std::sync::Arc;
use std::time::Duration;

use cloche_api::{READY, Reason, StoredPolicy};
use jiff::Timestamp;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::api::PostParams;
use kube::runtime::controller::Action;
use kube::runtime::events::EventType;

use crate::cause::Cause;
use crate::children::{browser_labels, network_policy};
use crate::context::{Context, Error, refusal};

/// A quota or an admission rule can change with no event that this controller sees.
const RETRY_REFUSED: Duration = Duration::from_secs(30);

pub(crate) async fn reconcile(name: &str, context: &Context) -> Result<Action, Error> {
    let policy = context.api::<StoredPolicy>().get_opt(name).await?;
    let Some(policy) = policy.filter(|policy| policy.metadata.deletion_timestamp.is_none()) else {
        return Ok(Action::await_change());
    };
    let (obstacle, action) = match build_wall(&policy, context).await {
        Ok(()) => {
            let outdated = context.outdated_crds.borrow().clone();
            let existing = context.network_policies.state();
            (outdated.or_else(|| obstacle(&policy, &existing)), Action::await_change())
        }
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
    let cause = obstacle.unwrap_or_else(|| Cause::new(Reason::Accepted, "it takes new sessions"));
    let mut status = policy.status.clone();
    cause.record(
        &mut status.conditions,
        (READY, ready),
        policy.metadata.generation,
        Timestamp::now(),
    );
    if status != policy.status {
        context.write_status(&policy, &status).await?;
        let severity = if ready { EventType::Normal } else { EventType::Warning };
        context.tell(&policy, severity, &cause).await;
    }
    Ok(action)
}

fn obstacle(policy: &StoredPolicy, existing: &[Arc<NetworkPolicy>]) -> Option<Cause> {
    match &policy.spec {
        Err(problem) => Some(Cause::new(
            Reason::InvalidSpec,
            format!("it allows nothing until mended: {problem}"),
        )),
        Ok(_) => network_policy::foreign_opening(policy, &browser_labels(policy), existing),
    }
}

/// Replaces rather than merges, so that a rule added by hand does not last.
async fn build_wall(policy: &StoredPolicy, context: &Context) -> kube::Result<()> {
    let api = context.api::<NetworkPolicy>();
    for wanted in network_policy::wall(policy, &context.settings) {
        let name = wanted.name_any();
        match api.get_opt(&name).await? {
            Some(existing) if network_policy::stands(&wanted, &existing) => continue,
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
