//! Brings one session from admission to its end.

mod admission;
mod browser;
mod decide;
mod observed;
mod pod_state;
mod status;
mod suspension;
#[cfg(test)]
mod tests;

use std::fmt::Debug;
use std::net::SocketAddr;
use std::time::Duration;

use cloche_api::{READY, Reason, StoredPolicy, StoredSession};
use cloche_protocol::link::LinkError;
use jiff::Timestamp;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::{Pod, Service};
use kube::api::{DeleteParams, ListParams, PostParams, Preconditions};
use kube::runtime::controller::Action;
use kube::runtime::events::EventType;
use kube::{Api, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use self::browser::Browser;
use self::decide::{Step, next_step};
use self::observed::{Answer, Observed, Silence, between, choose};
use self::status::{next_status, readiness};
use crate::children::pod::{self, Exits};
use crate::context::{Context, Error, refusal};
use crate::metrics::METRICS;

/// More than the longest path, from counting to serving.
const MAX_STEPS: usize = 12;
const POD_RECHECK: Duration = Duration::from_secs(1);

pub(crate) async fn reconcile(name: &str, context: &Context) -> Result<Action, Error> {
    let Some(mut seen) = observe(name, context).await? else { return Ok(Action::await_change()) };
    let (mut admission, mut browser) = (None, None);
    for _ in 0..MAX_STEPS {
        let now = Timestamp::now();
        let step = next_step(&seen, &context.settings, now);
        record(&mut seen, &step, context, now).await?;
        drop(admission.take());
        match step {
            Step::Count => {
                admission = Some(context.admission.lock().await);
                seen.running = Some(count_running(&seen, context).await?);
            }
            Step::Admit | Step::Pin | Step::Release(_) | Step::Fail(_) => {}
            Step::CreatePod => create_pod(&mut seen, context, now).await?,
            Step::Contact(address) => {
                let answer = match Browser::connect(address, &seen, context).await {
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

/// `None` when the session is gone or going. Its pod follows it by owner reference.
async fn observe(name: &str, context: &Context) -> Result<Option<Observed>, Error> {
    let session = context.api::<StoredSession>().get_opt(name).await?;
    let Some(session) = session.filter(|it| it.metadata.deletion_timestamp.is_none()) else {
        return Ok(None);
    };
    let status = &session.status;
    let asked = session.spec.as_ref().ok().and_then(|spec| spec.policy.as_deref());
    let policies = context.api::<StoredPolicy>();
    let policy = match status.policy.as_deref().or(asked) {
        _ if status.has_failed() => None,
        Some(name) => policies.get_opt(name).await?,
        None => choose(policies.list(&ListParams::default()).await?.items),
    };
    let policy = policy.filter(|policy| {
        policy.metadata.deletion_timestamp.is_none() && is_recorded(policy, &status.policy_uid)
    });
    let pod = match &status.pod_name {
        Some(name) => context.api::<Pod>().get_opt(name).await?,
        None => None,
    };
    Ok(Some(Observed {
        policy,
        pod: pod.filter(|pod| is_recorded(pod, &status.pod_uid)),
        session,
        network_policies: context.network_policies.state(),
        outdated_crds: context.outdated_crds.borrow().clone(),
        running: None,
        pod_refusal: None,
        browser: None,
    }))
}

/// False for a newer object of the same name.
fn is_recorded(object: &impl Resource, uid: &Option<String>) -> bool {
    uid.is_none() || object.meta().uid == *uid
}

/// Writes the status if it has changed, and tells of a new reason.
async fn record(
    seen: &mut Observed,
    step: &Step,
    context: &Context,
    now: Timestamp,
) -> Result<(), Error> {
    let status = next_status(seen, step, now);
    if status == seen.session.status {
        return Ok(());
    }
    let was_active = seen.is_active();
    let last_reason = seen.session.status.condition(READY).map(|ready| ready.reason.clone());
    let patch = merge_patch(json!(seen.session.status), json!(status));
    seen.session = context.write_status(&seen.session, &patch).await?;
    let Some((ready, cause)) = readiness(step) else { return Ok(()) };
    let reason = cause.reason.to_string();
    if status.has_failed() {
        METRICS.endings.with_label_values(&[&reason]).inc();
    } else if ready && !was_active && !status.resumed {
        METRICS.start_seconds.observe(between(seen.created(), now).as_secs_f64());
    }
    let routine = [Reason::NetworkPolicyPending, Reason::PodStarting, Reason::BrowserStarting];
    if status.has_failed() || last_reason != Some(reason) && !routine.contains(&cause.reason) {
        let is_normal = ready || cause.reason == Reason::Suspended;
        let severity = if is_normal { EventType::Normal } else { EventType::Warning };
        context.tell(&seen.session, severity, &cause).await;
    }
    Ok(())
}

/// A merge patch removes only the fields that it sets to null.
fn merge_patch(old: Value, mut new: Value) -> Value {
    if let (Value::Object(old), Some(fields)) = (old, new.as_object_mut()) {
        for (name, _) in old {
            fields.entry(name).or_insert(Value::Null);
        }
    }
    new
}

async fn count_running(seen: &Observed, context: &Context) -> Result<usize, Error> {
    let policy = seen.policy.as_ref().and_then(ResourceExt::uid);
    let sessions = context.api::<StoredSession>().list(&ListParams::default()).await?;
    let others = sessions.iter().filter(|other| other.uid() != seen.session.uid());
    Ok(others.filter(|other| other.status.policy_uid == policy && holds_place(other)).count())
}

/// A session that only changes its pod keeps its place meanwhile.
fn holds_place(session: &StoredSession) -> bool {
    let is_changing = session.status.is_suspended()
        && session.status.pod_name.is_some()
        && session.spec.iter().any(|spec| !spec.suspended);
    is_changing || session.running_under().is_some()
}

async fn create_pod(seen: &mut Observed, context: &Context, now: Timestamp) -> Result<(), Error> {
    let Context { client, settings, keys, .. } = context;
    let Some(policy) = &seen.policy else { return Ok(()) };
    let services = Api::<Service>::namespaced(client.clone(), &settings.system_namespace);
    let exits = exits(services.get(&settings.egress_service).await?)
        .ok_or_else(|| Error::EgressService(settings.egress_service.clone()))?;
    let pod =
        pod::build(&seen.session, policy, between(now, seen.expiry()), &exits, settings, keys);
    match context.api().create(&PostParams::default(), &pod).await {
        Ok(pod) => seen.pod = Some(pod),
        Err(error) => match refusal(&error) {
            Some(words) => seen.pod_refusal = Some(words.to_owned()),
            None => return Err(error.into()),
        },
    }
    Ok(())
}

fn exits(service: Service) -> Option<Exits> {
    let spec = service.spec?;
    let ip = spec.cluster_ip?.parse().ok()?;
    let port = |name| {
        let port = spec.ports.iter().flatten().find(|port| port.name.as_deref() == Some(name))?;
        Some(SocketAddr::new(ip, port.port.try_into().ok()?))
    };
    Some(Exits { proxy: port("proxy")?, canary: port("canary")? })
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
