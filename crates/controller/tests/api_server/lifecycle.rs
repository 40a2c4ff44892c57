//! A session's ordinary life.

use cloche_api::{SandboxMode, StoredPolicy, StoredSession};
use cloche_testkit::cluster::{Installation, eventually, key, variable};
use k8s_openapi::api::core::v1::{Pod, Service};
use kube::{Api, ResourceExt};
use serde_json::{json, to_value};

#[tokio::test]
async fn a_session_gets_one_restricted_pod_is_bound_and_leaves_nothing_behind() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"egress": {"allow": [{"host": "shop.test"}]}})).await;
    let spec = json!({"startUrl": "https://shop.test/", "viewport": {"width": 800, "height": 600}});
    let browser = cluster.ready_session("checkout", spec).await;
    cluster.event("checkout", "BrowserReady").await;

    let session: StoredSession = cluster.get("checkout").await.unwrap();
    assert!(session.status.is_true("Isolated") && session.finalizers().is_empty());
    assert_eq!(session.status.fingerprint.as_ref(), Some(&browser.fingerprint));
    assert_eq!(session.status.sandbox, Some(SandboxMode::Pod));
    let binding = browser.state().bindings[0].clone();
    assert_eq!(binding.start_url.as_deref(), Some("https://shop.test/"));
    assert_eq!((binding.viewport.width, &*binding.policy.name), (800, "shop"));
    assert_eq!(
        key("egress").public().verify_egress_token(&binding.egress_token).ok(),
        session.uid()
    );

    let pod = cluster.pod_of("checkout").await;
    let spec = to_value(&pod.spec).unwrap();
    assert_eq!(spec["volumes"], json!([{"name": "tmp", "emptyDir": {"sizeLimit": "2Gi"}}]));
    assert_eq!(spec["dnsPolicy"], "None");
    assert_eq!(spec["enableServiceLinks"], false);
    assert_eq!(spec["containers"][0]["securityContext"]["readOnlyRootFilesystem"], true);
    assert!(spec["activeDeadlineSeconds"].as_u64().unwrap() <= 3630);
    let services =
        Api::<Service>::namespaced(cluster.admin.clone(), &cluster.settings.system_namespace);
    let ip = services.get("cloche-egress").await.unwrap().spec.unwrap().cluster_ip.unwrap();
    assert_eq!(variable(&pod, "CLOCHE_PROXY").unwrap(), format!("{ip}:3128"));
    assert_eq!(variable(&pod, "CLOCHE_CANARY").unwrap(), format!("{ip}:3129"));

    let get = format!("kubectl get browsersessions -n {}", cluster.settings.session_namespace);
    let table = cluster.plane.run(&get, "").await.unwrap();
    let row: Vec<_> = table.lines().nth(1).unwrap().split_whitespace().take(6).collect();
    assert_eq!(row, ["checkout", "shop", "Active", "True", "BrowserReady", "Pod"]);

    cluster.delete::<StoredSession>("checkout").await;
    cluster.none_left::<Pod>().await;
}

#[tokio::test]
async fn every_pod_setting_reaches_the_pod() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    let class = "{apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: gvisor}, handler: runsc}";
    cluster
        .plane
        .run("kubectl create --validate=false -f -", &format!("---\n{class}"))
        .await
        .unwrap();
    let toleration = json!({"key": "a", "operator": "Equal", "value": "b", "effect": "NoExecute", "tolerationSeconds": 5});
    let amounts = json!({"cpu": "2", "memory": "1Gi", "ephemeral-storage": "5Gi"});
    let pod = json!({
        "resources": {"requests": {"cpu": 1}, "limits": amounts},
        "nodeSelector": {"pool": "browsers"},
        "tolerations": [toleration],
        "runtimeClassName": "gvisor",
        "sandbox": "Chromium",
    });
    cluster.policy("default", json!({ "pod": pod })).await;
    cluster.policy("other", json!({})).await;
    let _browser = cluster.ready_session("s", json!({})).await;

    let spec = to_value(cluster.pod_of("s").await.spec).unwrap();
    assert_eq!(spec["containers"][0]["resources"]["limits"], amounts);
    assert_eq!(spec["containers"][0]["resources"]["requests"]["cpu"], "1");
    assert_eq!(spec["volumes"][0]["emptyDir"]["sizeLimit"], "5Gi");
    assert_eq!(spec["nodeSelector"], pod["nodeSelector"]);
    assert_eq!(spec["tolerations"][0], toleration);
    assert_eq!(spec["runtimeClassName"], "gvisor");
    assert_eq!(
        spec["securityContext"]["seccompProfile"]["localhostProfile"],
        "cloche/chromium.json"
    );
    let status = cluster.get::<StoredSession>("s").await.unwrap().status;
    assert_eq!(status.sandbox, Some(SandboxMode::Chromium));
}

#[tokio::test]
async fn a_policy_edit_reaches_a_live_session_and_its_deletion_ends_it() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let browser = cluster.ready_session("s", json!({})).await;

    cluster.policy("shop", json!({"actions": {"mode": "Allow"}})).await;
    let binding =
        eventually("a second binding", async || browser.state().bindings.get(1).cloned()).await;
    assert!(binding.policy_version == 2 && binding.policy.check_input().is_ok());

    cluster.delete::<StoredPolicy>("shop").await;
    cluster.none_left::<StoredSession>().await;
    cluster.none_left::<Pod>().await;
    cluster.event("s", "PolicyDeleted").await;
}

#[tokio::test]
async fn the_pod_of_a_deleted_policy_does_not_wait_for_a_save() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let _browser = cluster.ready_session("s", json!({})).await;
    let name = cluster.pod_of("s").await.name_any();
    // Only a pod that is on a node gets a grace period.
    let binding = json!({"apiVersion": "v1", "kind": "Binding", "metadata": {"name": name}, "target": {"name": "node"}});
    cluster.kubectl("create --validate=false -f -", &binding.to_string()).await;

    cluster.delete::<StoredPolicy>("shop").await;
    let grace = async || cluster.get::<Pod>(&name).await?.metadata.deletion_grace_period_seconds;
    eventually("a short grace period", async || grace().await.filter(|it| *it <= 5)).await;
}

#[tokio::test]
async fn a_new_policy_of_the_same_name_does_not_inherit_sessions() {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let browser = cluster.ready_session("s", json!({})).await;
    drop(controller);
    cluster.delete::<StoredPolicy>("shop").await;
    cluster.policy("shop", json!({"egress": {"allow": [{"host": "*"}]}})).await;

    let _controller = cluster.controller().await;
    cluster.none_left::<StoredSession>().await;
    assert_eq!(browser.state().bindings.len(), 1);
}

#[tokio::test]
async fn a_session_ends_at_its_ttl_which_its_policy_caps() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("long", json!({})).await;
    cluster.policy("short", json!({"limits": {"ttl": "3s"}})).await;
    cluster.session("own", json!({"policy": "long", "ttl": "3s"})).await;
    cluster.session("capped", json!({"policy": "short", "ttl": "10h"})).await;
    cluster.event("own", "Expired").await;
    cluster.event("capped", "Expired").await;
    cluster.none_left::<StoredSession>().await;
    cluster.none_left::<Pod>().await;
}

#[tokio::test]
async fn a_session_lasts_while_it_is_used_and_ends_once_idle() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"limits": {"idleTimeout": "1s"}})).await;
    let browser = cluster.ready_session("s", json!({})).await;
    let asked = browser.state().calls;
    eventually("three idle checks", async || (browser.state().calls >= asked + 3).then_some(()))
        .await;
    assert!(cluster.get::<StoredSession>("s").await.is_some());

    browser.state().idle_millis = 1000;
    cluster.event("s", "Idle").await;
    cluster.none_left::<Pod>().await;
    let metrics = prometheus::TextEncoder.encode_to_string(&prometheus::gather()).unwrap();
    assert!(metrics.contains(r#"cloche_controller_session_endings_total{reason="Idle"} 1"#));
}

#[tokio::test]
async fn a_session_waits_for_a_policy_that_is_applied_after_it() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.session("s", json!({"policy": "shop"})).await;
    cluster.session_says("s", "Ready", "PolicyNotFound").await;
    cluster.policy("shop", json!({})).await;
    cluster.session_says("s", "Ready", "PodStarting").await;
}
