//! A session that cannot go on says why, loses its pod, and never gets another.

use std::time::Duration;

use cloche_api::StoredSession;
use cloche_protocol::Isolation;
use cloche_testkit::cluster::{Browser, Installation};
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use serde_json::json;

#[tokio::test]
async fn a_pod_that_ends_fails_its_session_with_the_reason_and_is_never_made_again() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let exit =
        |reason, log| json!({"terminated": {"exitCode": 1, "reason": reason, "message": log}});
    let evicted = json!({"phase": "Failed", "reason": "Evicted", "message": "low on memory"});
    let drained = json!({"conditions": [{"type": "DisruptionTarget", "status": "True", "reason": "Preemption"}]});
    let no_image = json!({"waiting": {"reason": "ImagePullBackOff", "message": "code = NotFound desc = not found"}});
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
        cluster.session(name, json!({})).await;
        cluster.report(&cluster.pod_of(name).await, state.clone(), status.clone()).await;
        let message = cluster.failure(name, reason).await;
        assert!(message.contains(words), "{message}");
    }
    let _browser = cluster.ready_session("deleted", json!({})).await;
    cluster.delete::<Pod>(&cluster.pod_of("deleted").await.name_any()).await;
    cluster.failure("deleted", "PodDeleted").await;
    cluster.none_left::<Pod>().await;

    cluster.nudge("shop").await;
    let _later = cluster.ready_session("later", json!({})).await;
    let writes = cluster.plane.writes_by(&cluster.account("controller"));
    let pods_made =
        writes.iter().filter(|write| write.contains("create") && write.contains("/pods"));
    assert_eq!(pods_made.count(), cases.len() + 2);
    assert_eq!(cluster.all::<StoredSession>().await.len(), cases.len() + 2);
}

#[tokio::test]
async fn a_session_that_is_refused_gets_no_pod_and_stays_until_its_ttl() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("default", json!({"egress": {"allow": [{"host": "shop.test"}]}})).await;
    cluster.policy("exotic", json!({"pod": {"runtimeClassName": "absent"}})).await;
    cluster.session("elsewhere", json!({"startUrl": "http://shop.test@evil.test/"})).await;
    cluster.session("port", json!({"startUrl": "http://shop.test:99999/"})).await;
    cluster.session("class", json!({"policy": "exotic"})).await;
    let message = cluster.failure("elsewhere", "StartUrlRefused").await;
    assert!(message.starts_with("evil.test is not in egress.allow"), "{message}");
    assert!(cluster.failure("port", "InvalidSpec").await.starts_with("spec.startUrl"));
    assert!(cluster.failure("class", "PodRefused").await.contains("RuntimeClass"));
    assert!(cluster.all::<Pod>().await.is_empty());

    cluster.session("brief", json!({"startUrl": "http://evil.test/", "ttl": "15s"})).await;
    cluster.failure("brief", "StartUrlRefused").await;
    cluster.event("brief", "Expired").await;
    assert_eq!(cluster.all::<StoredSession>().await.len(), 3);
}

#[tokio::test]
async fn a_session_that_misses_the_start_deadline_fails_with_what_it_waited_for() {
    let mut cluster = Installation::new().await;
    cluster.policy("shop", json!({})).await;
    cluster.settings.start_timeout = Duration::from_secs(10);
    let _controller = cluster.controller().await;
    cluster.policy_says("shop", "Accepted").await;
    cluster.session("slow", json!({})).await;
    cluster.session("lost", json!({"policy": "absent"})).await;
    cluster.session("large", json!({})).await;
    let unplaced = json!({"type": "PodScheduled", "status": "False", "message": "too little cpu"});
    cluster
        .report(&cluster.pod_of("large").await, json!({}), json!({"conditions": [unplaced]}))
        .await;
    assert!(cluster.failure("large", "Unschedulable").await.ends_with("too little cpu"));
    cluster.failure("slow", "StartTimeout").await;
    assert!(cluster.failure("lost", "PolicyNotFound").await.contains("\"absent\""));
    cluster.none_left::<Pod>().await;
}

#[tokio::test]
async fn a_browser_with_another_certificate_is_told_nothing() {
    let mut cluster = Installation::new().await;
    cluster.settings.unreachable_timeout = Duration::from_secs(3);
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let first = cluster.ready_session("s", json!({})).await;
    let address = first.address;
    let pod = cluster.pod_of("s").await;
    first.stop().await;
    let second = Browser::start(&pod, address, Isolation::Proven).await;

    cluster.policy("shop", json!({"actions": {"mode": "Allow"}})).await;
    assert!(cluster.failure("s", "BrowserUnreachable").await.contains("certificate"));
    assert_eq!(second.state().calls, 0);
}

#[tokio::test]
async fn a_policy_says_which_of_its_rules_can_never_match() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    let approvals = json!({"rules": [{"kind": "Payment", "hosts": ["shop.test"]}]});
    cluster.policy("shop", json!({"approvals": approvals})).await;
    cluster.policy_says("shop", "RuleNeverMatches").await;
    let egress = json!({"allow": [{"host": "shop.test"}]});
    cluster.policy("shop", json!({"approvals": approvals, "egress": egress})).await;
    cluster.policy_says("shop", "Accepted").await;
}

#[tokio::test]
async fn a_policy_says_which_of_its_hosts_are_not_inspected() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    for (inspect, expected) in [(false, vec!["old.test".to_owned()]), (true, Vec::new())] {
        let allow = json!([{"host": "shop.test"}, {"host": "old.test", "inspect": inspect}]);
        cluster.policy("shop", json!({"egress": {"allow": allow}})).await;
        let is_named = async || {
            let policy = cluster.get::<cloche_api::StoredPolicy>("shop").await?;
            policy.status.uninspected_hosts.filter(|hosts| *hosts == expected)
        };
        cloche_testkit::cluster::eventually("the status", is_named).await;
    }
}
