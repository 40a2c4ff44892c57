//! The kubelet's part: writing pods' statuses.

use std::collections::HashSet;
use std::net::{Ipv4Addr, SocketAddr};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use cloche_api::{StoredPolicy, StoredSession};
use cloche_protocol::Isolation;
use futures::StreamExt;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::Patch;
use kube::runtime::{WatchStreamExt, watcher};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;

use super::{Browser, Installation, eventually};

const STARTS_AT_ONCE: usize = 16;

impl Installation {
    pub async fn pod_of(&self, session: &str) -> Pod {
        eventually(&format!("the pod of {session}"), async || {
            let status = self.get::<StoredSession>(session).await?.status;
            status.pod_uid?;
            self.get(&status.pod_name?).await
        })
        .await
    }

    /// Sets the container's `state`, and the other fields of the pod's `status`.
    pub async fn report(&self, pod: &Pod, state: Value, mut status: Value) {
        status["containerStatuses"] = json!([{
            "name": "browser", "image": "", "imageID": "", "ready": false, "restartCount": 0,
            "state": state,
        }]);
        let patch = Patch::Merge(json!({ "status": status }));
        match self.api::<Pod>().patch_status(&pod.name_any(), &Default::default(), &patch).await {
            // The controller may delete a warm pod at any time.
            Err(kube::Error::Api(status)) if status.is_not_found() => {}
            outcome => drop(outcome.unwrap()),
        }
    }

    pub async fn run_pod(&self, session: &str, isolation: Isolation) -> Browser {
        self.start(&self.pod_of(session).await, isolation).await
    }

    /// Starts a pod, on a loopback address of its own.
    pub async fn start(&self, pod: &Pod, isolation: Isolation) -> Browser {
        let browser = self.listen(pod, isolation).await;
        self.report_running(pod, browser.address).await;
        browser
    }

    async fn listen(&self, pod: &Pod, isolation: Isolation) -> Browser {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let number = STARTED.fetch_add(1, Ordering::Relaxed);
        let ip = Ipv4Addr::new(127, 0, (number / 250) as u8, (number % 250) as u8 + 2);
        Browser::start(pod, SocketAddr::new(ip.into(), self.settings.browser_port), isolation).await
    }

    async fn report_running(&self, pod: &Pod, address: SocketAddr) {
        let status = json!({"phase": "Running", "podIP": address.ip()});
        self.report(pod, json!({"running": {}}), status).await;
    }

    /// Starts every pod of the namespace as it appears.
    pub fn node(&self) -> Node {
        let browsers = Arc::<Mutex<Vec<Browser>>>::default();
        let (cluster, started) = (self.clone(), browsers.clone());
        let kubelet = tokio::spawn(async move {
            let pods = watcher(cluster.api::<Pod>(), Default::default());
            let mut pods = pin!(pods.default_backoff().applied_objects());
            let (mut seen, mut starts) = (HashSet::new(), JoinSet::new());
            while let Some(pod) = pods.next().await {
                let Some(pod) = pod.ok().filter(|pod| seen.insert(pod.uid())) else { continue };
                let browser = cluster.listen(&pod, Isolation::Proven).await;
                let (cluster, address) = (cluster.clone(), browser.address);
                started.lock().push(browser);
                if starts.len() >= STARTS_AT_ONCE {
                    starts.join_next().await.unwrap().unwrap();
                }
                starts.spawn(async move { cluster.report_running(&pod, address).await });
            }
        });
        Node { browsers, _kubelet: AbortOnDropHandle::new(kubelet) }
    }

    /// Waits until the policy has this many warm pods ready.
    pub async fn warm(&self, policy: &str, ready: u32) {
        eventually(&format!("{ready} warm pods"), async || {
            self.get::<StoredPolicy>(policy).await?.status.warm.filter(|warm| warm.ready == ready)
        })
        .await;
    }

    /// Creates a session and sees it through to Ready.
    pub async fn ready_session(&self, name: &str, spec: Value) -> Browser {
        self.session(name, spec).await;
        let browser = self.run_pod(name, Isolation::Proven).await;
        self.session_says(name, "Ready", "BrowserReady").await;
        browser
    }
}

pub struct Node {
    browsers: Arc<Mutex<Vec<Browser>>>,
    _kubelet: AbortOnDropHandle<()>,
}

impl Node {
    pub fn calls(&self) -> usize {
        self.browsers.lock().iter().map(|browser| browser.state().calls).sum()
    }

    /// Checks that no browser was ever bound to two sessions, nor a session to two browsers, and
    /// gives the UIDs of the sessions that were bound.
    pub fn bound_once(&self) -> HashSet<String> {
        let mut all = HashSet::new();
        for browser in self.browsers.lock().iter() {
            let state = browser.state();
            let own: HashSet<_> = state.bindings.iter().map(|it| it.session_uid.clone()).collect();
            assert!(own.len() <= 1, "one browser was bound to {own:?}");
            assert!(all.is_disjoint(&own), "{own:?} was bound to two browsers");
            all.extend(own);
        }
        all
    }
}
