//! Wires the watches to the two reconcilers.

use std::fmt::Debug;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::{SessionPhase, StoredPolicy, StoredSession};
use futures::{Stream, StreamExt, TryStreamExt};
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::Pod;
use kube::runtime::controller::{self, Action};
use kube::runtime::events::Recorder;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{self, Store};
use kube::runtime::{Controller, WatchStreamExt, watcher};
use kube::{Client, Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio::sync::watch;

use crate::cause::Cause;
use crate::children::BROWSER_SELECTOR;
use crate::context::{Context, Error};
use crate::metrics::METRICS;
use crate::{Keys, Settings, crd_check, policy, session};

/// CRDs are polled, since a watch would need the right to list all of the cluster's.
const CRD_CHECK_INTERVAL: Duration = Duration::from_secs(10);
/// The API server's own limit for a request.
const API_ALLOWANCE: Duration = Duration::from_secs(60);
const SESSIONS_AT_ONCE: u16 = 64;

/// Returns only if one of its tasks ends, which none should.
pub(crate) async fn run(client: &Client, settings: &Settings, keys: &Keys) {
    let (network_policies, network_policy_writer) = reflector::store();
    let (crd_verdict, outdated_crds) = watch::channel(None);
    let context = Arc::new(Context {
        client: client.clone(),
        settings: settings.clone(),
        keys: keys.clone(),
        recorder: Recorder::new(client.clone(), "cloche-controller".into()),
        network_policies,
        outdated_crds,
        admission: Default::default(),
        troubles: Default::default(),
    });
    // Rules change seldom, so any change to them has everything looked at again.
    let rules = watch::Sender::new(());
    let watch_network = mirror(&context, network_policy_writer).for_each(|event| {
        match event {
            Ok(_) => rules.send_replace(()),
            Err(error) => tracing::warn!(%error, "cannot watch NetworkPolicies"),
        }
        ready(())
    });
    let mut first_verdict = crd_verdict.subscribe();
    let reconcile = async {
        let _ = first_verdict.changed().await;
        let _ = context.network_policies.wait_until_ready().await;
        tokio::select! {
            () = policies(&context, &rules) => {}
            () = sessions(&context, &rules) => {}
        }
    };
    tokio::select! {
        () = watch_network => {}
        () = poll_crds(client, &crd_verdict, &rules) => {}
        () = reconcile => {}
    }
}

async fn poll_crds(
    client: &Client,
    verdict: &watch::Sender<Option<Cause>>,
    rules: &watch::Sender<()>,
) {
    loop {
        match crd_check::outdated(client).await {
            Ok(now) if verdict.send_replace(now.clone()) == now => {}
            Ok(now) => {
                now.inspect(|cause| tracing::error!("{}", cause.message));
                rules.send_replace(());
            }
            Err(error) => tracing::warn!(%error, "cannot read the installed CRDs"),
        }
        tokio::time::sleep(CRD_CHECK_INTERVAL).await;
    }
}

async fn policies(context: &Arc<Context>, rules: &watch::Sender<()>) {
    let (store, writer) = reflector::store::<StoredPolicy>();
    let changed = rules.clone();
    let events = mirror(context, writer).inspect_ok(move |_| changed.send_replace(()));
    Controller::for_stream(events.applied_objects(), store)
        .reconcile_all_on(changes(rules))
        // Every policy looks after the one deny-all NetworkPolicy.
        .with_config(controller::Config::default().concurrency(1))
        .run(|policy, context| counted(policy, context, policy::reconcile), retry, context.clone())
        .for_each(log_watch_error)
        .await;
}

async fn sessions(context: &Arc<Context>, rules: &watch::Sender<()>) {
    let (store, writer) = reflector::store::<StoredSession>();
    let all = store.clone();
    let events = mirror(context, writer).inspect_ok(move |_| count_phases(&all));
    Controller::for_stream(events.applied_objects(), store)
        .owns(context.api::<Pod>(), watcher::Config::default().labels(BROWSER_SELECTOR))
        .reconcile_all_on(changes(rules))
        .with_config(controller::Config::default().concurrency(SESSIONS_AT_ONCE))
        .run(
            |session, context| counted(session, context, session::reconcile),
            retry,
            context.clone(),
        )
        .for_each(log_watch_error)
        .await;
}

fn mirror<K>(
    context: &Arc<Context>,
    writer: Writer<K>,
) -> impl Stream<Item = watcher::Result<watcher::Event<K>>> + use<K>
where
    K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
    K: DeserializeOwned + Clone + Debug + Send + 'static,
{
    let context = context.clone();
    let events = watcher(context.api(), watcher::Config::default()).default_backoff();
    events.reflect(writer).inspect_ok(move |event| {
        if let watcher::Event::Delete(gone) = event {
            context.troubles().remove(&gone.uid().unwrap_or_default());
        }
    })
}

fn changes(rules: &watch::Sender<()>) -> impl Stream<Item = ()> + use<> {
    futures::stream::unfold(rules.subscribe(), |mut rules| async {
        rules.changed().await.ok().map(|()| ((), rules))
    })
}

fn count_phases(sessions: &Store<StoredSession>) {
    let sessions = sessions.state();
    for phase in [
        SessionPhase::Starting,
        SessionPhase::Active,
        SessionPhase::Suspended,
        SessionPhase::Failed,
    ] {
        let count = sessions.iter().filter(|session| session.status.phase == Some(phase)).count();
        METRICS.sessions.with_label_values(&[format!("{phase:?}")]).set(count as i64);
    }
}

async fn counted<K: Resource<DynamicType = ()>>(
    object: Arc<K>,
    context: Arc<Context>,
    reconcile: impl AsyncFnOnce(&str, &Context) -> Result<Action, Error>,
) -> Result<Action, Error> {
    let (name, deadline) = (object.name_any(), API_ALLOWANCE + 3 * context.settings.link_timeout);
    let outcome = tokio::time::timeout(deadline, reconcile(&name, &context)).await;
    let action = outcome.map_err(|_| Error::Timeout(deadline))??;
    if let Some(trouble) = context.troubles().get_mut(&object.uid().unwrap_or_default()) {
        trouble.errors_in_a_row = 0;
    }
    METRICS.reconciles.with_label_values(&[&*K::kind(&()), "ok"]).inc();
    Ok(action)
}

/// Waits from 200 ms to about 25 s, doubling each time.
fn retry<K: Resource<DynamicType = ()>>(
    object: Arc<K>,
    error: &Error,
    context: Arc<Context>,
) -> Action {
    let kind = K::kind(&());
    tracing::warn!(%kind, name = object.name_any(), %error, "will try again");
    METRICS.reconciles.with_label_values(&[&*kind, "error"]).inc();
    let mut troubles = context.troubles();
    let errors = &mut troubles.entry(object.uid().unwrap_or_default()).or_default().errors_in_a_row;
    *errors = (*errors + 1).min(8);
    Action::requeue(Duration::from_millis(100 << *errors))
}

async fn log_watch_error<T>(outcome: Result<T, controller::Error<Error, watcher::Error>>) {
    if let Err(controller::Error::QueueError(error)) = outcome {
        tracing::warn!(%error, "a watch has failed, and will start again");
    }
}
