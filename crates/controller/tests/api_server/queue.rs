//! Waiting for a place, or for a quota.

use std::time::Duration;

use cloche_api::StoredSession;
use cloche_backends::QueueLimits;
use cloche_protocol::Code;
use cloche_sessions::{Phase, SessionControl, SessionSource};
use cloche_testkit::cluster::{Installation, eventually};
use k8s_openapi::api::core::v1::ResourceQuota;
use kube::api::Patch;
use serde_json::json;

use crate::gateway::{PATIENT, new, replica};
use crate::warm::warm_pods;

/// Plays the quota controller, which this control plane lacks.
async fn set_room(cluster: &Installation, resource: &str, room: u32) {
    let hard = json!({ resource: "9" });
    cluster.try_apply::<ResourceQuota>("team", json!({ "hard": hard })).await.unwrap();
    let status = json!({"status": {"hard": hard, "used": {resource: (9 - room).to_string()}}});
    let api = cluster.api::<ResourceQuota>();
    api.patch_status("team", &Default::default(), &Patch::Merge(status)).await.unwrap();
}

/// Waits until admission has heard that `resource` has no room.
async fn fill(cluster: &Installation, resource: &str, probe: &str) {
    set_room(cluster, resource, 0).await;
    let create =
        format!("kubectl -n {} create --dry-run=server -f -", cluster.settings.session_namespace);
    let refused = async || {
        cluster.plane.run(&create, probe).await.err().filter(|it| it.contains("exceeded quota"))
    };
    eventually("the quota to bind", refused).await;
}

#[tokio::test]
async fn sessions_wait_for_a_place_in_order_and_are_refused_past_the_queues_length_or_time() {
    let mut cluster = Installation::new().await;
    cluster.settings.queue.length = 2;
    let (controller, _node) = (cluster.controller().await, cluster.node());
    cluster.policy("shop", json!({"limits": {"maxSessions": 1}})).await;
    let gateway = replica(&cluster, PATIENT).await;
    cluster.session("asleep", json!({"suspended": true})).await;
    cluster.session_says("asleep", "Suspended", "Suspended").await;
    gateway.open(new(&cluster, "holder")).await.unwrap();
    cluster.session("z-first", json!({})).await;
    cluster.session_says("z-first", "Ready", "Queued").await;
    let (resumed, ()) = tokio::join!(gateway.resume("asleep", None), async {
        cluster.session_says("asleep", "Ready", "Queued").await;
        let full = gateway.open(new(&cluster, "third")).await.unwrap_err();
        assert_eq!(full.code, Code::LimitExceeded);
        assert!(full.message.contains("maxSessions of 1, and the queue of 2 is full"), "{full}");
        gateway.close("holder").await.unwrap();
        cluster.session_says("z-first", "Ready", "BrowserReady").await;
        assert_eq!(gateway.get("asleep").await.unwrap().phase, Phase::Suspended);
        gateway.close("z-first").await.unwrap();
    });
    assert_eq!(resumed.unwrap().phase, Phase::Active);

    drop(controller);
    cluster.settings.queue.timeout = Duration::from_millis(200);
    let _controller = cluster.controller().await;
    let late = gateway.open(new(&cluster, "late")).await.unwrap_err();
    assert!(late.code == Code::LimitExceeded && late.message.contains("within 200ms"), "{late}");
    assert_eq!(cluster.all::<StoredSession>().await.len(), 1);
}

#[tokio::test]
async fn sessions_wait_for_a_quota_ahead_of_warm_pods_and_its_refusal_names_it() {
    let mut cluster = Installation::new().await;
    cluster.settings.queue.length = 2;
    let (controller, _node) = (cluster.controller().await, cluster.node());
    cluster.policy("shop", json!({})).await;
    cluster.policy("other", json!({"warmBrowsers": 1})).await;
    cluster.warm("other", 1).await;
    let mut pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "probe"}});
    pod["spec"] = json!(warm_pods(&cluster, 1, |_| true).await[0].spec);
    fill(&cluster, "pods", &pod.to_string()).await;
    for name in ["z-first", "a-second"] {
        cluster.session(name, json!({"policy": "shop"})).await;
        assert!(
            cluster.session_says(name, "Ready", "Queued").await.message.contains("ResourceQuota")
        );
    }
    warm_pods(&cluster, 0, |_| true).await;
    set_room(&cluster, "pods", 1).await;
    cluster.session_says("z-first", "Ready", "BrowserReady").await;
    cluster.session_says("a-second", "Ready", "Queued").await;

    drop(controller);
    cluster.settings.queue.timeout = Duration::from_millis(200);
    let _controller = cluster.controller().await;
    assert!(cluster.failure("a-second", "QuotaExceeded").await.contains("exceeded quota: team"));
    let limits = QueueLimits { length: 1, timeout: Duration::from_millis(200) };
    let gateway = replica(&cluster, PATIENT).await.with_queue(limits);
    assert_eq!(gateway.open(new(&cluster, "no-pod")).await.unwrap_err().code, Code::LimitExceeded);

    let session = json!({"apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserSession", "metadata": {"name": "probe"}});
    fill(&cluster, "count/browsersessions.cloche.dev", &session.to_string()).await;
    let refusal = gateway.open(new(&cluster, "no-session")).await.unwrap_err();
    assert_eq!(refusal.code, Code::LimitExceeded);
    assert!(refusal.message.contains("count/browsersessions"), "{refusal}");
    assert!(refusal.message.ends_with("no room came within 200ms."), "{refusal}");
}
