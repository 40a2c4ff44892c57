//! Runs the three reconcilers in each namespace. Namespaces share nothing, so one whose Roles are
//! missing holds up no other.

use std::fmt::Debug;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::Tenants;
use cloche_lifecycle::Cause;
use futures::future::select_all;
use futures::{StreamExt, stream};
use kube::runtime::Controller;
use kube::runtime::controller::{self, Action};
use kube::runtime::reflector::{self, Store};
use kube::{Client, Resource, ResourceExt};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::context::{Context, Error};
use crate::index::SessionIndex;
use crate::metrics::METRICS;
use crate::waker::{Waker, Wakes};
use crate::warm::WarmPool;
use crate::watches::Watches;
use crate::{Keys, Settings, crd_check, policy, session, warm};

/// CRDs are polled, since a watch would need the right to list all of the cluster's.
const CRD_CHECK_INTERVAL: Duration = Duration::from_secs(10);
/// The API server's own limit for a request.
const API_ALLOWANCE: Duration = Duration::from_secs(60);
const SESSIONS_AT_ONCE: u16 = 64;
const POOLS_AT_ONCE: u16 = 4;

/// Returns only if one of its tasks ends, which none should.
pub(crate) async fn run(client: &Client, settings: &Settings, tenants: &Tenants, keys: &Keys) {
    let (crd_verdict, outdated_crds) = watch::channel(None);
    let mut namespaces = Vec::new();
    for namespace in tenants.namespaces() {
        let served = serve(namespace, client, settings, tenants, keys, outdated_crds.clone());
        namespaces.push(Box::pin(served));
    }
    tokio::select! {
        () = poll_crds(client, &crd_verdict) => {}
        _ = select_all(namespaces) => {}
    }
}

/// The first verdict is always announced, and later ones when they differ.
async fn poll_crds(client: &Client, verdict: &watch::Sender<Option<Cause>>) {
    let mut last = None;
    loop {
        match crd_check::outdated(client).await {
            Ok(now) if last.as_ref() == Some(&now) => {}
            Ok(now) => {
                now.iter().for_each(|cause| tracing::error!("{}", cause.message));
                verdict.send_replace(last.insert(now).clone());
            }
            Err(error) => tracing::warn!(%error, "cannot read the installed CRDs"),
        }
        tokio::time::sleep(CRD_CHECK_INTERVAL).await;
    }
}

async fn serve(
    namespace: &str,
    client: &Client,
    settings: &Settings,
    tenants: &Tenants,
    keys: &Keys,
    mut outdated_crds: watch::Receiver<Option<Cause>>,
) {
    let (network_policies, network_policy_writer) = reflector::store();
    let (policies, policy_writer) = reflector::store();
    let (sessions, session_writer) = reflector::store();
    let (policy_waker, policy_wakes) = Waker::new(namespace);
    let (pool_waker, pool_wakes) = Waker::new(namespace);
    let (session_waker, session_wakes) = Waker::new(namespace);
    let context = Arc::new(Context {
        client: client.clone(),
        namespace: namespace.to_owned(),
        settings: settings.clone(),
        tenants: tenants.clone(),
        keys: keys.clone(),
        network_policies,
        outdated_crds: outdated_crds.clone(),
        index: Mutex::new(SessionIndex::new(settings.queue, session_waker.clone())),
        warm: WarmPool::new(pool_waker),
        enforcement: Default::default(),
        policies_changed: Default::default(),
        retries: Default::default(),
    });
    let watches = Watches { context: &context, policies, sessions, policy_waker, session_waker };
    let (crds_checked, pods_listed) = (CancellationToken::new(), CancellationToken::new());
    let follow_crds = async {
        while outdated_crds.changed().await.is_ok() {
            crds_checked.cancel();
            watches.wake(None);
        }
    };
    let follow_enforcement = async {
        loop {
            context.policies_changed.notified().await;
            watches.wake_policies(|_| true);
        }
    };
    let reconcile = async {
        crds_checked.cancelled().await;
        pods_listed.cancelled().await;
        let _ = context.network_policies.wait_until_ready().await;
        // Every policy looks after the one deny-all NetworkPolicy.
        let policies = controller(&watches.policies, policy_wakes, 1).run(
            |it, context| counted(it, context, policy::reconcile),
            retry,
            context.clone(),
        );
        let pools = controller(&watches.policies, pool_wakes, POOLS_AT_ONCE).run(
            |it, context| counted(it, context, warm::reconcile),
            retry,
            context.clone(),
        );
        let sessions = controller(&watches.sessions, session_wakes, SESSIONS_AT_ONCE).run(
            |it, context| counted(it, context, session::reconcile),
            retry,
            context.clone(),
        );
        tokio::select! {
            () = policies.for_each(|_| ready(())) => {}
            () = pools.for_each(|_| ready(())) => {}
            () = sessions.for_each(|_| ready(())) => {}
        }
    };
    tokio::select! {
        () = watches.network_policies(network_policy_writer) => {}
        () = watches.policies(policy_writer) => {}
        () = watches.sessions(session_writer) => {}
        () = watches.pods(&pods_listed) => {}
        () = follow_crds => {}
        () = follow_enforcement => {}
        () = reconcile => {}
    }
}

fn controller<K>(store: &Store<K>, wakes: Wakes<K>, at_once: u16) -> Controller<K>
where
    K: Resource<DynamicType = ()> + DeserializeOwned + Clone + Debug + Send + Sync + 'static,
{
    Controller::for_stream(stream::pending(), store.clone())
        .reconcile_on(wakes)
        .with_config(controller::Config::default().concurrency(at_once))
}

async fn counted<K: Resource<DynamicType = ()>>(
    object: Arc<K>,
    context: Arc<Context>,
    reconcile: impl AsyncFnOnce(&K, &Context) -> Result<Action, Error>,
) -> Result<Action, Error> {
    let deadline = API_ALLOWANCE + 3 * context.settings.link_timeout;
    let span = tracing::debug_span!(
        target: "cloche_spans",
        "reconcile",
        otel.name = format!("reconcile {}", K::kind(&())),
        k8s.namespace.name = context.namespace,
        cloche.name = object.name_any(),
        otel.status_code = tracing::field::Empty,
    );
    let work = reconcile(&object, &context).instrument(span.clone());
    let outcome = tokio::time::timeout(deadline, work).await;
    let action = outcome.unwrap_or(Err(Error::Timeout(deadline))).inspect_err(|_| {
        span.record("otel.status_code", "error");
    })?;
    if let Some(retry) = context.retries.lock().get_mut(&object.uid().unwrap_or_default()) {
        retry.errors_in_a_row = 0;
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
    let (kind, namespace) = (K::kind(&()), &context.namespace);
    tracing::warn!(%kind, namespace, name = object.name_any(), %error, "will try again");
    METRICS.reconciles.with_label_values(&[&*kind, "error"]).inc();
    let mut retries = context.retries.lock();
    let errors = &mut retries.entry(object.uid().unwrap_or_default()).or_default().errors_in_a_row;
    *errors = (*errors + 1).min(8);
    Action::requeue(Duration::from_millis(100 << *errors))
}
