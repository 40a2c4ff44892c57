//! Keeps a policy's `warmBrowsers` started and proven, for sessions to claim.
//!
//! ```text
//! created, owned by the policy --> isolation proven --> in the pool --> owned by a session
//! ```

mod inspect;
mod pool;

use std::time::{Duration, Instant};

use cloche_api::{Reason, StoredPolicy, WarmStatus};
use cloche_lifecycle::Cause;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::{DeleteParams, Patch, PatchParams, PostParams, Preconditions};
use kube::runtime::controller::Action;
use serde_json::json;

use self::inspect::{Finding, RECHECK, inspect};
pub(crate) use self::pool::{Reservation, WarmPool};
use crate::children::{network_policy, pod};
use crate::context::{Context, Error, refusal};
use crate::metrics::METRICS;

const INSPECTIONS_AT_ONCE: usize = 16;
/// The rest follow in the next pass, so that a large pool neither floods the API server nor runs
/// past a pass's deadline.
const WRITES_PER_PASS: usize = 16;
const QUOTA_RECHECK: Duration = Duration::from_secs(1);

/// A pool whose pods are refused or die is refilled ever more slowly.
pub(crate) struct Backoff {
    count: u32,
    until: Instant,
    cause: Cause,
    /// An edit of the policy may be the cure, so it ends the wait.
    generation: Option<i64>,
}

#[derive(Default)]
struct Inventory {
    reserved: usize,
    starting: Vec<Pod>,
    ready: Vec<Pod>,
    unwanted: Vec<Pod>,
    problem: Option<Cause>,
    again: Duration,
}

pub(crate) async fn reconcile(cached: &StoredPolicy, context: &Context) -> Result<Action, Error> {
    let Some(policy) = context.policy(&cached.name_any()).await? else {
        return Ok(Action::await_change());
    };
    let asked = policy.spec.as_ref().map_or(0, |spec| spec.warm_browsers);
    let existing = context.network_policies.state();
    let is_isolated = network_policy::are_applied(&policy, &context.settings, &existing)
        && crate::policy::obstacle(&policy, context).is_none();
    let wanted = if is_isolated {
        let uid = policy.uid().unwrap_or_default();
        let probes =
            context.settings.isolation_probe && context.enforcement.lock().needs_probe(&uid);
        asked.max(probes.into()) as usize
    } else {
        context.release_probe(&policy);
        0
    };
    let model = match wanted {
        0 => None,
        _ => Some(pod::warm(
            &policy,
            &context.proxy_ports().await?,
            &context.settings,
            &context.keys,
        )),
    };
    let mut inventory = take_inventory(&policy, model.as_ref(), context).await?;
    inventory.trim(wanted);
    for pod in inventory.unwanted.iter().take(WRITES_PER_PASS) {
        context.warm.invalidate(&pod.name_any());
        discard(pod, context).await?;
    }
    if inventory.unwanted.len() > WRITES_PER_PASS {
        inventory.again = Duration::ZERO;
    }
    let missing = wanted.saturating_sub(inventory.count());
    let mut problem = inventory.problem.take();
    if let Some(model) = model.as_ref().filter(|_| missing > 0) {
        inventory.again = inventory.again.min(refill(&policy, model, missing, context).await?);
    }
    if inventory.ready.len() + inventory.reserved < wanted {
        problem = backoff(&policy, context).map(|(cause, _)| cause).or(problem);
    }
    let problem = problem.map(|cause| cause.to_string());
    let status = WarmStatus { ready: inventory.ready.len() as u32, problem };
    report(&policy, (asked > 0).then_some(status), asked, context).await?;
    let is_idle = wanted == 0 && inventory.unwanted.is_empty();
    Ok(if is_idle { Action::await_change() } else { Action::requeue(inventory.again) })
}

async fn take_inventory(
    policy: &StoredPolicy,
    model: Option<&Pod>,
    context: &Context,
) -> Result<Inventory, Error> {
    let (uid, template) = (policy.uid().unwrap_or_default(), model.and_then(pod::template_of));
    let entries = context.warm.of(&uid).into_iter();
    let looks: Vec<_> = entries.map(|entry| inspect(entry, policy, template, context)).collect();
    let findings: Vec<_> =
        stream::iter(looks).buffer_unordered(INSPECTIONS_AT_ONCE).try_collect().await?;
    let mut inventory = Inventory { again: RECHECK, ..Inventory::default() };
    let (mut broken, mut problems) = (None, Vec::new());
    for finding in findings {
        match finding {
            Finding::Gone => {}
            Finding::Reserved => inventory.reserved += 1,
            Finding::Outdated(pod) => inventory.unwanted.push(*pod),
            Finding::Broken(pod, cause) => {
                inventory.unwanted.push(*pod);
                broken = Some(cause);
            }
            Finding::Starting(pod, cause, again) => {
                inventory.starting.push(*pod);
                inventory.again = inventory.again.min(again);
                problems.extend(cause);
            }
            Finding::Ready { pod, is_new } => {
                inventory.ready.push(*pod);
                if is_new {
                    context.retries.lock().entry(uid.clone()).or_default().backoff = None;
                }
            }
        }
    }
    problems.retain(|it| !matches!(it.reason, Reason::PodStarting | Reason::BrowserStarting));
    // The same one each time, or the status would be written again and again.
    inventory.problem = problems.into_iter().min_by(|one, other| one.message.cmp(&other.message));
    if let Some(cause) = broken {
        back_off(policy, cause, context);
    }
    Ok(inventory)
}

impl Inventory {
    fn count(&self) -> usize {
        self.reserved + self.starting.len() + self.ready.len()
    }

    fn trim(&mut self, wanted: usize) {
        for _ in wanted..self.count() {
            self.unwanted.extend(self.starting.pop().or_else(|| self.ready.pop()));
        }
    }
}

/// Deletes the pod only if it is as it was read, and so unclaimed.
pub(crate) async fn discard(pod: &Pod, context: &Context) -> Result<(), Error> {
    let as_read = Preconditions { uid: pod.uid(), resource_version: pod.resource_version() };
    let params = DeleteParams::background().preconditions(as_read);
    match context.api::<Pod>().delete(&pod.name_any(), &params).await {
        Err(kube::Error::Api(status)) if status.is_not_found() || status.is_conflict() => Ok(()),
        outcome => Ok(outcome.map(drop)?),
    }
}

/// Gives how soon to look again.
async fn refill(
    policy: &StoredPolicy,
    model: &Pod,
    missing: usize,
    context: &Context,
) -> Result<Duration, Error> {
    for _ in 0..missing.min(WRITES_PER_PASS) {
        if let Some((_, left)) = backoff(policy, context).filter(|(_, left)| !left.is_zero()) {
            return Ok(left);
        }
        if context.index.lock().capacity.is_quota_awaited() {
            return Ok(QUOTA_RECHECK);
        }
        let (mut pod, name) = (model.clone(), pod::warm_name(policy));
        pod.metadata.name = Some(name.clone());
        context.warm.expect(&name, &policy.uid().unwrap_or_default());
        if let Err(error) = context.api().create(&PostParams::default(), &pod).await {
            let Some(words) = refusal(&error) else { return Err(error.into()) };
            context.warm.remove(&name);
            let words = words.replace(&format!(" {name:?}"), "");
            back_off(policy, Cause::new(Reason::PodRefused, words), context);
            return Ok(Duration::ZERO);
        }
    }
    // The watch tells of the new pods, which brings the next pass.
    Ok(RECHECK)
}

/// Its cause, and how long the pool still waits.
fn backoff(policy: &StoredPolicy, context: &Context) -> Option<(Cause, Duration)> {
    let retries = context.retries.lock();
    let backoff = retries.get(&policy.uid()?)?.backoff.as_ref()?;
    let left = backoff.until.saturating_duration_since(Instant::now());
    (backoff.generation == policy.metadata.generation).then(|| (backoff.cause.clone(), left))
}

/// Waits from 1 s to about a minute, doubling each time.
fn back_off(policy: &StoredPolicy, cause: Cause, context: &Context) {
    let (namespace, name) = (&context.namespace, policy.name_any());
    tracing::warn!(namespace, policy = name, reason = %cause.reason, "no warm pod: {}", cause.message);
    let (mut retries, generation) = (context.retries.lock(), policy.metadata.generation);
    let slot = &mut retries.entry(policy.uid().unwrap_or_default()).or_default().backoff;
    let earlier = slot.take().filter(|last| last.generation == generation);
    let count = earlier.map_or(0, |last| (last.count + 1).min(6));
    let until = Instant::now() + Duration::from_secs(1 << count);
    *slot = Some(Backoff { count, until, cause, generation });
}

async fn report(
    policy: &StoredPolicy,
    status: Option<WarmStatus>,
    asked: u32,
    context: &Context,
) -> Result<(), Error> {
    let name = policy.name_any();
    METRICS.set_warm(&context.namespace, &name, status.as_ref().map(|it| (it.ready, asked)));
    // The write of its conditions would conflict with this one, and wakes the pool again.
    let mut conditions = policy.status.conditions.iter();
    let is_judged = conditions.any(|it| it.observed_generation == policy.metadata.generation);
    if is_judged && status != policy.status.warm {
        let warm = status.map(|it| json!({ "ready": it.ready, "problem": it.problem }));
        // This field has no other writer, so it needs no resource version.
        let patch = json!({ "metadata": { "uid": policy.uid() }, "status": { "warm": warm } });
        let api = context.api::<StoredPolicy>();
        api.patch_status(&name, &PatchParams::default(), &Patch::Merge(patch)).await?;
    }
    Ok(())
}
