//! Reads what a decision about one session needs.

use cloche_api::{StoredPolicy, StoredSession};
use k8s_openapi::api::core::v1::Pod;
use kube::api::ListParams;
use kube::{Resource, ResourceExt};

use super::pods;
use super::snapshot::{Snapshot, choose};
use crate::context::{Context, Error};

/// `None` when the session is gone or going. Its pod follows it by owner reference.
pub(super) async fn observe(
    cached: &StoredSession,
    context: &Context,
) -> Result<Option<Snapshot>, Error> {
    // A new session's first step is a write under its resource version, so its copy will do.
    let is_new = context.index.lock().is_first_look(cached) && cached.status.phase.is_none();
    let session = match is_new {
        true => Some(cached.clone()),
        false => context.api::<StoredSession>().get_opt(&cached.name_any()).await?,
    };
    // One that the index does not know is looked at when the watch shows it.
    let session = session.filter(|it| is_new || context.index.lock().note_live(it));
    let Some(session) = session.filter(|it| it.metadata.deletion_timestamp.is_none()) else {
        context.index.lock().leave_queue(cached);
        return Ok(None);
    };
    let status = &session.status;
    let asked = session.spec.as_ref().ok().and_then(|spec| spec.policy.as_deref());
    let policy = match status.policy.as_deref().or(asked) {
        _ if status.has_failed() => None,
        Some(name) => context.policy(name).await?,
        None => {
            let all = context.api::<StoredPolicy>().list(&ListParams::default()).await?;
            choose(all.items).and_then(|policy| context.capped(policy))
        }
    };
    let pod = match &status.pod_name {
        Some(name) => context.api::<Pod>().get_opt(name).await?,
        None => None,
    };
    let (pod, warm_pod) = pods::sort(&session, pod.filter(|pod| is_recorded(pod, &status.pod_uid)));
    Ok(Some(Snapshot {
        policy: policy.filter(|policy| is_recorded(policy, &status.policy_uid)),
        pod,
        warm_pod,
        session,
        network_policies: context.network_policies.state(),
        outdated_crds: context.outdated_crds.borrow().clone(),
        turn: None,
        quota: None,
        pod_refusal: None,
        browser: None,
    }))
}

/// False for a newer object of the same name.
fn is_recorded(object: &impl Resource, uid: &Option<String>) -> bool {
    uid.is_none() || object.meta().uid == *uid
}
