//! Applies to one session what its lifecycle decides.

mod browser;
mod observe;
mod pod_state;
mod pods;
mod record;
mod snapshot;
mod status;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::time::Duration;

use cloche_api::StoredSession;
use cloche_lifecycle::{Reason, Step, Turn, Unreachable, between, next_step};
use cloche_protocol::link::LinkError;
use jiff::Timestamp;
use k8s_openapi::NamespaceResourceScope;
use kube::api::{DeleteParams, Preconditions};
use kube::runtime::controller::Action;
use kube::runtime::events::EventType;
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;

pub(crate) use self::browser::Browser;
use self::observe::observe;
pub(crate) use self::pod_state::{pod_address, pod_state};
use self::record::record;
pub(crate) use self::snapshot::BrowserReport;
use self::snapshot::{Snapshot, WarmPod};
use self::status::readiness;
use crate::context::{Context, Error};
use crate::metrics::METRICS;
use crate::warm::Reservation;

/// More than the longest path, from asking for room through lost claims to serving.
const MAX_STEPS: usize = 20;
/// After losing this many warm pods to others, a session starts cold.
const MAX_CLAIMS: usize = 3;
const POD_RECHECK: Duration = Duration::from_secs(1);
const SHORT_GRACE_SECONDS: u32 = 2;

pub(crate) async fn reconcile(cached: &StoredSession, context: &Context) -> Result<Action, Error> {
    let Some(mut seen) = observe(cached, context).await? else { return Ok(Action::await_change()) };
    let (mut browser, mut reservations) = (None, Vec::new());
    for _ in 0..MAX_STEPS {
        let now = Timestamp::now();
        let observed = seen.observed(&context.settings);
        let step = next_step(&observed, &context.settings.timing(), now);
        if step == Step::Admit {
            (seen.warm_pod, seen.browser, browser) = (None, None, None);
            if reservations.len() < MAX_CLAIMS {
                reservations.extend(choose_warm(&mut seen, &mut browser, context));
            }
        }
        record(&mut seen, &step, context, now).await?;
        if readiness(&step).is_some_and(|(_, cause)| cause.reason != Reason::Queued) {
            context.index.lock().leave_queue(&seen.session);
        }
        match step {
            Step::AskForRoom => seen.turn = Some(ask_for_room(&seen, context, now)),
            Step::Admit | Step::Pin | Step::Suspend(_) | Step::Fail(_) => {}
            Step::ClaimPod => pods::claim(&mut seen, context).await?,
            Step::CreatePod => pods::create(&mut seen, context, now).await?,
            Step::Contact => {
                let address = seen.pod.as_ref().and_then(|pod| pod_address(pod, &context.settings));
                let address = address.ok_or(Error::Unsettled)?;
                let pod_uid = seen.pod.as_ref().and_then(ResourceExt::uid);
                let fingerprint = seen.session.status.fingerprint.clone();
                let answer = match Browser::connect(address, pod_uid, fingerprint, context).await {
                    Ok(connected) => browser.insert(connected).status(context).await,
                    Err(error) => Err(error),
                };
                note_report(&mut seen, answer, context);
            }
            Step::Bind => {
                if let Some(browser) = &browser
                    && let Some(signed) = browser.sign_binding(
                        &observed,
                        seen.session.uid().unwrap_or_default(),
                        context,
                    )?
                {
                    note_report(&mut seen, browser.bind(signed, context).await, context);
                }
            }
            Step::RemovePod => {
                if let Some(pod) = seen.pod.take() {
                    delete(&pod, None, context).await?;
                }
                // The pod is not gone yet, and must be before another is asked for.
                return Ok(Action::requeue(POD_RECHECK));
            }
            Step::End(cause) => {
                delete(&seen.session, None, context).await?;
                // Without its NetworkPolicy the pod cannot learn from the proxy that no save is coming.
                if let Some(pod) =
                    seen.pod.as_ref().filter(|_| cause.reason == Reason::PolicyDeleted)
                {
                    delete(pod, Some(SHORT_GRACE_SECONDS), context).await?;
                }
                if !seen.session.status.has_failed() {
                    METRICS.endings.with_label_values(&[cause.reason.to_string()]).inc();
                }
                context.publish_event(&seen.session, EventType::Normal, &cause).await;
                return Ok(Action::await_change());
            }
            Step::Serve(_, again)
            | Step::StaySuspended(_, again)
            | Step::Wait(_, again)
            | Step::Requeue(again) => {
                return Ok(Action::requeue(again.min(between(now, seen.expiry()))));
            }
        }
    }
    Err(Error::Unsettled)
}

fn ask_for_room(seen: &Snapshot, context: &Context, now: Timestamp) -> Turn {
    let policy = seen.policy.as_ref();
    let uid = policy.and_then(ResourceExt::uid).unwrap_or_default();
    let most = policy.and_then(|it| it.spec.as_ref().ok()).map_or(0, |it| it.limits.max_sessions);
    // A refused resume stays suspended and keeps asking, but has had its time in the queue.
    let may_wait = seen.still_says(Reason::LimitExceeded).is_none();
    context.index.lock().ask(&seen.session, |all, it| all.ask(it, (&uid, most), may_wait, now))
}

fn choose_warm<'a>(
    seen: &mut Snapshot,
    browser: &mut Option<Browser>,
    context: &'a Context,
) -> Option<Reservation<'a>> {
    seen.session.spec.as_ref().ok().filter(|spec| !spec.headed && !spec.suspended)?;
    let (reservation, pod, proof) = context.warm.reserve(seen.policy.as_ref()?)?;
    seen.warm_pod = Some(WarmPod::Free(pod.into()));
    seen.browser = Some(Ok(proof.answer));
    *browser = Some(proof.browser);
    Some(reservation)
}

/// Only a browser that holds the current policy has answered in full, so one that gives its status
/// and refuses every new policy still runs out of time.
fn note_report(seen: &mut Snapshot, answer: Result<BrowserReport, LinkError>, context: &Context) {
    let generation = seen.policy.as_ref().and_then(|policy| policy.metadata.generation);
    let current = answer.as_ref().is_ok_and(|answer| answer.policy_version() >= generation);
    let now = Timestamp::now();
    let mut retries = context.retries.lock();
    let since =
        &mut retries.entry(seen.session.uid().unwrap_or_default()).or_default().unreachable_since;
    *since = (seen.is_active() && !current).then(|| since.unwrap_or(now));
    let since = since.unwrap_or(now);
    seen.browser = Some(answer.map_err(|error| Unreachable { since, error: error.to_string() }));
}

/// Deletes that very object, and not a newer one of its name.
async fn delete<K>(
    object: &K,
    grace_period_seconds: Option<u32>,
    context: &Context,
) -> Result<(), Error>
where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    K: DeserializeOwned + Clone + Debug,
{
    let same = Preconditions { uid: object.uid(), resource_version: None };
    let params =
        DeleteParams { grace_period_seconds, ..DeleteParams::background().preconditions(same) };
    match context.api::<K>().delete(&object.name_any(), &params).await {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
        outcome => Ok(outcome.map(drop)?),
    }
}
