//! Gets a session its pod: a warm one, or else a new one.
//!
//! A claim records the pod on the session and then makes the session its owner, each under the
//! resource version that was read. A session therefore names one pod, and a pod gets one owner,
//! whoever else claims meanwhile. Nothing is bound before both have been written.

use cloche_api::StoredSession;
use cloche_lifecycle::{Turn, between};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::{Patch, PatchParams, PostParams};

use super::snapshot::{Snapshot, WarmPod};
use crate::children::pod;
use crate::context::{Context, Error, refusal};
use crate::warm;

/// Takes the pod that the session's status names as its own, or as one that it has only chosen.
pub(super) fn sort(session: &StoredSession, pod: Option<Pod>) -> (Option<Pod>, Option<WarmPod>) {
    let Some(pod) = pod else { return (None, None) };
    let is_owner =
        pod.owner_references().iter().any(|it| Some(&it.uid) == session.metadata.uid.as_ref());
    if is_owner || pod.name_any() == pod::name(session) {
        return (Some(pod), None);
    }
    (None, Some(if pod::is_free(&pod) { WarmPod::Free(pod.into()) } else { WarmPod::Lost }))
}

pub(super) async fn claim(seen: &mut Snapshot, context: &Context) -> Result<(), Error> {
    let Some(WarmPod::Free(warm_pod)) = seen.warm_pod.replace(WarmPod::Lost) else { return Ok(()) };
    let (api, name) = (context.api::<Pod>(), warm_pod.name_any());
    let patch =
        Patch::Merge(pod::claim_patch(&warm_pod, &seen.session, seen.expiry(), &context.settings));
    let pod = match api.patch(&name, &PatchParams::default(), &patch).await {
        Ok(pod) => Some(pod),
        Err(kube::Error::Api(status)) if status.is_conflict() || status.is_not_found() => {
            api.get_opt(&name).await?.filter(|pod| pod.uid() == warm_pod.uid())
        }
        Err(error) => {
            let Some(words) = refusal(&error) else { return Err(error.into()) };
            seen.pod_refusal = Some(words.to_owned());
            None
        }
    };
    if pod.is_some() {
        (seen.pod, seen.warm_pod) = sort(&seen.session, pod);
    }
    Ok(())
}

pub(super) async fn create(
    seen: &mut Snapshot,
    context: &Context,
    now: Timestamp,
) -> Result<(), Error> {
    let Context { settings, keys, .. } = context;
    let Some(policy) = &seen.policy else { return Ok(()) };
    let mut turn = context.index.lock().ask(&seen.session, |all, it| all.ask_quota(it, now));
    if turn == Turn::Now {
        let (proxy_ports, time_left) = (context.proxy_ports().await?, between(now, seen.expiry()));
        let pod = pod::build(&seen.session, policy, time_left, &proxy_ports, settings, keys);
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
        turn = context
            .index
            .lock()
            .ask(&seen.session, |all, it| all.wait_for_quota(it, &words[start..], now));
        make_room(&seen.session, context).await?;
    }
    seen.quota = Some((turn, context.index.lock().capacity.quota_refusal.clone()));
    Ok(())
}

/// A session comes before a warm pod, but one that can never fit must not empty the pools.
async fn make_room(session: &StoredSession, context: &Context) -> Result<(), Error> {
    let warm_pod = {
        let mut retries = context.retries.lock();
        let made_room =
            &mut retries.entry(session.uid().unwrap_or_default()).or_default().made_room;
        let warm_pod = if *made_room { None } else { context.warm.give_up_one() };
        *made_room |= warm_pod.is_some();
        warm_pod
    };
    match warm_pod {
        Some(warm_pod) => warm::discard(&warm_pod, context).await,
        None => Ok(()),
    }
}
