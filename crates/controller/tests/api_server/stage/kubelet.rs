//! The kubelet's part: writing pods' statuses.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::atomic::{AtomicU8, Ordering};

use cloche_api::StoredSession;
use cloche_protocol::Isolation;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::Patch;
use serde_json::{Value, json};

use super::{Browser, Stage, eventually};

impl Stage {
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
        self.api::<Pod>().patch_status(&pod.name_any(), &Default::default(), &patch).await.unwrap();
    }

    /// Starts the session's pod, on a loopback address of its own.
    pub async fn run_pod(&self, session: &str, isolation: Isolation) -> Browser {
        static LAST_BYTE: AtomicU8 = AtomicU8::new(2);
        let ip = Ipv4Addr::new(127, 0, 0, LAST_BYTE.fetch_add(1, Ordering::Relaxed));
        let pod = self.pod_of(session).await;
        let address = SocketAddr::new(ip.into(), self.settings.browser_port);
        let browser = Browser::start(&pod, address, isolation).await;
        self.report(&pod, json!({"running": {}}), json!({"phase": "Running", "podIP": ip})).await;
        browser
    }

    /// Creates a session and sees it through to Ready.
    pub async fn ready_session(&self, name: &str, spec: Value) -> Browser {
        self.session(name, spec).await;
        let browser = self.run_pod(name, Isolation::Proven).await;
        self.session_says(name, "Ready", "BrowserReady").await;
        browser
    }
}
