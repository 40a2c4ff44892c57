//! Gets a session its pod: a warm one, or else a new one.
//!
//! A claim records the pod on the session and then makes the session its owner, each under the
//! resource version that was read. A session therefore names one pod, and a pod gets one owner,
//! whoever else claims meanwhile. Nothing is bound before both have been written.

use cloche_api::StoredSession;
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams, PostParams};

use super::observed::{Observed, Spare, between};
use crate::children::pod;
use crate::context::{Context, Error, refusal};
use crate::ledger::Turn;
use crate::warm;

/// Takes the pod that the session's status names as its own, or as one that it has only chosen.
pub(super) fn sort(session: &StoredSession, pod: Option<Pod>) -> (Option<Pod>, Option<Spare>) {
    let Some(pod) = pod else { return (None, None) };
    let is_owner =
        pod.owner_references().iter().any(|it| Some(&it.uid) == session.metadata.uid.as_ref());
    if is_owner || pod.name_any() == pod::name(session) {
        return (Some(pod), None);
    }
    (None, Some(if pod::is_free(&pod) { Spare::Free(pod.into()) } else { Spare::Lost }))
}

/// False when no warm pod can be claimed at all, as under Roles from an older chart.
pub(super) async fn adopt(seen: &mut Observed, context: &Context) -> Result<bool, Error> {
    let Some(Spare::Free(spare)) = seen.spare.replace(Spare::Lost) else { return Ok(true) };
    let (api, name) = (context.api::<Pod>(), spare.name_any());
    let patch = Patch::Merge(pod::adoption(&spare, &seen.session, seen.expiry()));
    let pod = match api.patch(&name, &PatchParams::default(), &patch).await {
        Ok(pod) => Some(pod),
        Err(kube::Error::Api(status)) if status.is_conflict() || status.is_not_found() => {
            api.get_opt(&name).await?.filter(|pod| pod.uid() == spare.uid())
        }
        Err(error) => {
            let Some(words) = refusal(&error) else { return Err(error.into()) };
            tracing::warn!(pod = name, words, "a warm pod cannot be claimed");
            return Ok(false);
        }
    };
    if pod.is_some() {
        (seen.pod, seen.spare) = sort(&seen.session, pod);
    }
    Ok(true)
}

pub(super) async fn create(
    seen: &mut Observed,
    context: &Context,
    now: Timestamp,
) -> Result<(), Error> {
    let Context { settings, keys, .. } = context;
    let Some(policy) = &seen.policy else { return Ok(()) };
    let mut turn = context.ledger().turn_at_quota(&seen.session, now);
    if turn == Turn::Now {
        let (exits, time_left) = (context.exits().await?, between(now, seen.expiry()));
        let pod = pod::build(&seen.session, policy, time_left, &exits, settings, keys);
        let error = match context.api().create(&PostParams::default(), &pod).await {
            Ok(pod) => {
                seen.pod = Some(pod);
                return Ok(());
            }
            Err(error) => error,
        };
        let Some(words) = refusal(&error) else { return Err(error.into()) };
        let Some(start) = words.find("exceeded quota") else {
            seen.pod_refusal = Some(words.to_owned());
            return Ok(());
        };
        context.ledger().quota_refusal = words[start..].to_owned();
        turn = context.ledger().wait_for_quota(&seen.session, now);
        make_room(&seen.session, context).await?;
    }
    seen.quota = Some((turn, context.ledger().quota_refusal.clone()));
    Ok(())
}

/// A session comes before a warm pod, but one that can never fit must not empty the pools.
async fn make_room(session: &StoredSession, context: &Context) -> Result<(), Error> {
    let spare = {
        let mut troubles = context.troubles();
        let made_room =
            &mut troubles.entry(session.uid().unwrap_or_default()).or_default().made_room;
        let spare = if *made_room { None } else { context.shelf.give_up_one() };
        *made_room |= spare.is_some();
        spare
    };
    match spare {
        Some(spare) => warm::discard(&spare, context).await,
        None => Ok(()),
    }
}
