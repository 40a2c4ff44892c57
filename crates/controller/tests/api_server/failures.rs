//! A session that cannot go on says why, loses its pod, and never gets another.

use std::time::Duration;

use cloche_api::StoredSession;
use cloche_protocol::Isolation;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::json;

use crate::stage::{Browser, Stage};

#[tokio::test]
async fn a_pod_that_ends_fails_its_session_with_the_reason_and_is_never_made_again() {
    let stage = Stage::new().await;
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    let exit =
        |reason, log| json!({"terminated": {"exitCode": 1, "reason": reason, "message": log}});
    let evicted = json!({"phase": "Failed", "reason": "Evicted", "message": "low on memory"});
    let drained = json!({"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "Preemption"}]});
    let no_image = json!({"waiting": {"reason": "ImagePullBackOff", "message": "not found"}});
    let cases = [
        ("evicted", exit("Error", ""), evicted, "Evicted", "low on memory"),
        ("drained", json!({"running": {}}), drained, "Evicted", "Preemption"),
        ("oom", exit("OOMKilled", ""), json!({}), "OutOfMemory", "limits.memory"),
        (
            "died",
            exit("Error", "noise\nChromium died\n"),
            json!({}),
            "BrowserExited",
            "1. Chromium died",
        ),
        ("image", no_image, json!({}), "ImagePullFailed", "not found"),
    ];
    for (name, state, status, reason, words) in &cases {
        stage.session(name, json!({})).await;
        stage.report(&stage.pod_of(name).await, state.clone(), status.clone()).await;
        let message = stage.failure(name, reason).await;
        assert!(message.contains(words), "{message}");
    }
    let _browser = stage.ready_session("deleted", json!({})).await;
    stage.delete::<Pod>(&stage.pod_of("deleted").await.name_any()).await;
    stage.failure("deleted", "PodDeleted").await;
    stage.none_left::<Pod>().await;

    stage.nudge("shop").await;
    let _later = stage.ready_session("later", json!({})).await;
    let writes = stage.plane.writes_by(&stage.account("controller"));
    let pods_made =
        writes.iter().filter(|write| write.contains("create") && write.contains("/pods"));
    assert_eq!(pods_made.count(), cases.len() + 2);
    assert_eq!(stage.all::<StoredSession>().await.len(), cases.len() + 2);
}

#[tokio::test]
async fn a_session_that_is_refused_gets_no_pod_and_stays_until_its_ttl() {
    let stage = Stage::new().await;
    let _controller = stage.controller().await;
    stage.policy("default", json!({"egress": {"allow": [{"host": "shop.test"}]}})).await;
    stage.policy("exotic", json!({"pod": {"runtimeClassName": "absent"}})).await;
    stage.session("elsewhere", json!({"startUrl": "http://shop.test@evil.test/"})).await;
    stage.session("port", json!({"startUrl": "http://shop.test:99999/"})).await;
    stage.session("class", json!({"policy": "exotic"})).await;
    let message = stage.failure("elsewhere", "StartUrlRefused").await;
    assert!(message.starts_with("evil.test is not in egress.allow"), "{message}");
    assert!(stage.failure("port", "InvalidSpec").await.starts_with("spec.startUrl"));
    assert!(stage.failure("class", "PodRefused").await.contains("RuntimeClass"));
    assert!(stage.all::<Pod>().await.is_empty());

    stage.session("brief", json!({"startUrl": "http://evil.test/", "ttl": "15s"})).await;
    stage.failure("brief", "StartUrlRefused").await;
    stage.event("brief", "Expired").await;
    assert_eq!(stage.all::<StoredSession>().await.len(), 3);
}

#[tokio::test]
async fn a_session_that_misses_the_start_deadline_fails_with_what_it_waited_for() {
    let mut stage = Stage::new().await;
    stage.policy("shop", json!({})).await;
    stage.settings.start_timeout = Duration::from_secs(10);
    let _controller = stage.controller().await;
    stage.policy_says("shop", "Accepted").await;
    stage.session("slow", json!({})).await;
    stage.session("lost", json!({"policy": "absent"})).await;
    stage.session("large", json!({})).await;
    let unplaced = json!({"type": "PodScheduled", "status": "False", "message": "too little cpu"});
    stage.report(&stage.pod_of("large").await, json!({}), json!({"conditions": [unplaced]})).await;
    assert!(stage.failure("large", "Unschedulable").await.ends_with("too little cpu"));
    stage.failure("slow", "StartTimeout").await;
    assert!(stage.failure("lost", "PolicyNotFound").await.contains("\"absent\""));
    stage.none_left::<Pod>().await;
}

#[tokio::test]
async fn a_browser_with_another_certificate_is_told_nothing() {
    let mut stage = Stage::new().await;
    stage.settings.unreachable_timeout = Duration::from_secs(3);
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    let first = stage.ready_session("s", json!({})).await;
    let address = first.address;
    let pod = stage.pod_of("s").await;
    first.stop().await;
    let second = Browser::start(&pod, address, Isolation::Proven).await;

    stage.policy("shop", json!({"actions": {"mode": "Allow"}})).await;
    assert!(stage.failure("s", "BrowserUnreachable").await.contains("certificate"));
    assert_eq!(second.state().calls, 0);
}
