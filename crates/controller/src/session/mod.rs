//! Brings one session from admission to its end.

mod admission;
mod browser;
mod decide;
mod observe;
mod observed;
mod pod_state;
mod pods;
mod record;
mod status;
mod suspension;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::time::Duration;

use cloche_api::{READY, Reason, StoredSession};
use cloche_protocol::link::LinkError;
use jiff::Timestamp;
use k8s_openapi::NamespaceResourceScope;
use kube::api::{DeleteParams, Preconditions};
use kube::runtime::controller::Action;
use kube::runtime::events::EventType;
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;

pub(crate) use self::browser::Browser;
pub(crate) use self::decide::unproven;
use self::decide::{Step, next_step};
use self::observe::observe;
pub(crate) use self::observed::{Answer, between};
use self::observed::{Observed, Silence, Spare};
pub(crate) use self::pod_state::{PodState, pod_state};
use self::record::record;
use self::status::readiness;
use crate::context::{Context, Error};
use crate::ledger::Turn;
use crate::metrics::METRICS;
use crate::warm::Reservation;

/// More than the longest path, from counting through lost claims to serving.
const MAX_STEPS: usize = 20;
/// After losing this many warm pods to others, a session starts cold.
const MAX_CLAIMS: usize = 3;
const POD_RECHECK: Duration = Duration::from_secs(1);

pub(crate) async fn reconcile(cached: &StoredSession, context: &Context) -> Result<Action, Error> {
    let Some(mut seen) = observe(cached, context).await? else { return Ok(Action::await_change()) };
    let (mut browser, mut reservations, mut may_claim) = (None, Vec::new(), true);
    for _ in 0..MAX_STEPS {
        let now = Timestamp::now();
        let step = next_step(&seen, &context.settings, now);
        if step == Step::Admit {
            (seen.spare, seen.browser, browser) = (None, None, None);
            if may_claim && reservations.len() < MAX_CLAIMS {
                reservations.extend(choose_warm(&mut seen, &mut browser, context));
            }
        }
        record(&mut seen, &step, context, now).await?;
        if readiness(&step).is_some_and(|(_, cause)| cause.reason != Reason::Queued) {
            context.ledger().leave_line(&seen.session.uid().unwrap_or_default());
        }
        match step {
            Step::Count => seen.place = Some(take_place(&seen, context, now)),
            Step::Admit | Step::Pin | Step::Release(_) | Step::Fail(_) => {}
            Step::Adopt => may_claim = pods::adopt(&mut seen, context).await?,
            Step::CreatePod => pods::create(&mut seen, context, now).await?,
            Step::Contact(address) => {
                let pod_uid = seen.pod.as_ref().and_then(ResourceExt::uid);
                let fingerprint = seen.session.status.fingerprint.clone();
                let answer = match Browser::connect(address, pod_uid, fingerprint, context).await {
                    Ok(connected) => browser.insert(connected).status(context).await,
                    Err(error) => Err(error),
                };
                hear(&mut seen, answer, context);
            }
            Step::Bind => {
                if let Some(browser) = &browser
                    && let Some(signed) = browser.sign_binding(&seen, context)?
                {
                    hear(&mut seen, browser.bind(signed, context).await, context);
                }
            }
            Step::RemovePod => {
                if let Some(pod) = seen.pod.take() {
                    delete(&pod, context).await?;
                }
                // The pod is not gone yet, and must be before another is asked for.
                return Ok(Action::requeue(POD_RECHECK));
            }
            Step::End(cause) => {
                delete(&seen.session, context).await?;
                if !seen.session.status.has_failed() {
                    METRICS.endings.with_label_values(&[cause.reason.to_string()]).inc();
                }
                context.tell(&seen.session, EventType::Normal, &cause).await;
                return Ok(Action::await_change());
            }
            Step::Serve(again)
            | Step::AwaitSave(_, again)
            | Step::Sleep(_, again)
            | Step::Wait(_, again)
            | Step::Rest(again) => {
                return Ok(Action::requeue(again.min(between(now, seen.expiry()))));
            }
        }
    }
    Err(Error::Unsettled)
}

fn take_place(seen: &Observed, context: &Context, now: Timestamp) -> Turn {
    let policy = seen.policy.as_ref();
    let uid = policy.and_then(ResourceExt::uid).unwrap_or_default();
    let most = policy.and_then(|it| it.spec.as_ref().ok()).map_or(0, |it| it.limits.max_sessions);
    // A refused resume stays suspended and keeps asking, but has had its time in the queue.
    let was_refused = seen.session.status.condition(READY).is_some_and(|ready| {
        ready.reason == Reason::LimitExceeded.to_string()
            && ready.observed_generation == seen.session.metadata.generation
    });
    context.ledger().take_place(&seen.session, (&uid, most as usize), !was_refused, now)
}

fn choose_warm<'a>(
    seen: &mut Observed,
    browser: &mut Option<Browser>,
    context: &'a Context,
) -> Option<Reservation<'a>> {
    seen.session.spec.as_ref().ok().filter(|spec| !spec.headed && !spec.suspended)?;
    let (reservation, pod, proof) = context.shelf.reserve(seen.policy.as_ref()?)?;
    seen.spare = Some(Spare::Free(pod.into()));
    seen.browser = Some(Ok(proof.answer));
    *browser = Some(proof.browser);
    Some(reservation)
}

/// Only a browser that holds the current policy has answered in full, so one that gives its status
/// and refuses every new policy still runs out of time.
fn hear(seen: &mut Observed, answer: Result<Answer, LinkError>, context: &Context) {
    let generation = seen.policy.as_ref().and_then(|policy| policy.metadata.generation);
    let current = answer.as_ref().is_ok_and(|answer| answer.policy_version() >= generation);
    let now = Timestamp::now();
    let mut troubles = context.troubles();
    let since =
        &mut troubles.entry(seen.session.uid().unwrap_or_default()).or_default().silent_since;
    *since = (seen.is_active() && !current).then(|| since.unwrap_or(now));
    let since = since.unwrap_or(now);
    seen.browser = Some(answer.map_err(|error| Silence { since, error: error.to_string() }));
}

/// Deletes that very object, and not a newer one of its name.
async fn delete<K>(object: &K, context: &Context) -> Result<(), Error>
where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    K: DeserializeOwned + Clone + Debug,
{
    let same = Preconditions { uid: object.uid(), resource_version: None };
    let params = DeleteParams::background().preconditions(same);
    match context.api::<K>().delete(&object.name_any(), &params).await {
        Err(kube::Error::Api(status)) if status.is_not_found() => Ok(()),
        outcome => Ok(outcome.map(drop)?),
    }
}
