//! The NetworkPolicies, and the proof that they hold.

use cloche_api::{StoredPolicy, StoredSession};
use cloche_protocol::Isolation;
use k8s_openapi::api::core::v1::{Pod, ResourceQuota};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::api::Patch;
use kube::core::{Selector, SelectorExt};
use serde_json::{json, to_value};

use crate::stage::{Stage, eventually, variable};

fn selects(policy: &NetworkPolicy, pod: &Pod) -> bool {
    let selector = policy.spec.clone().unwrap().pod_selector.unwrap();
    Selector::try_from(selector).unwrap().matches(pod.labels())
}

#[tokio::test]
async fn the_network_policy_opens_only_the_proxy_and_direct_ranges_and_edits_to_it_do_not_last() {
    let stage = Stage::new().await;
    let _controller = stage.controller().await;
    stage
        .policy("shop", json!({"egress": {"direct": [{"cidr": "10.30.0.0/24", "ports": [443]}]}}))
        .await;
    stage.policy_says("shop", "Accepted").await;
    let peer = |component| {
        json!({
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": stage.settings.system_namespace}},
            "podSelector": {"matchLabels": {
                "app.kubernetes.io/name": "cloche",
                "app.kubernetes.io/instance": "cloche",
                "app.kubernetes.io/component": component,
            }},
        })
    };
    let tcp = |port: u16| json!([{"protocol": "TCP", "port": port}]);
    let spec = async || {
        Some(to_value(stage.get::<NetworkPolicy>("cloche-policy-shop").await?.spec).unwrap())
    };
    let built = spec().await.unwrap();
    let from = [peer("controller"), peer("gateway")];
    assert_eq!(
        built["ingress"],
        json!([{"from": from, "ports": tcp(stage.settings.browser_port)}])
    );
    let direct = json!({"to": [{"ipBlock": {"cidr": "10.30.0.0/24"}}], "ports": tcp(443)});
    assert_eq!(built["egress"], json!([{"to": [peer("egress")], "ports": tcp(3128)}, direct]));

    let open = Patch::Merge(json!({"spec": {"egress": [{}]}}));
    stage
        .api::<NetworkPolicy>()
        .patch("cloche-policy-shop", &Default::default(), &open)
        .await
        .unwrap();
    eventually("the edit to be undone", async || spec().await.filter(|now| *now == built)).await;
    stage.delete::<NetworkPolicy>("cloche-browsers-deny-all").await;
    eventually("the deny-all", async || {
        stage.get::<NetworkPolicy>("cloche-browsers-deny-all").await
    })
    .await;
}

#[tokio::test]
async fn no_pod_is_made_while_its_network_policy_is_refused() {
    let stage = Stage::new().await;
    let none = json!({"count/networkpolicies.networking.k8s.io": "0"});
    stage.try_apply::<ResourceQuota>("none", json!({ "hard": none })).await.unwrap();
    let counted = Patch::Merge(json!({"status": {"hard": none, "used": none}}));
    stage.api::<ResourceQuota>().patch_status("none", &Default::default(), &counted).await.unwrap();
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    assert!(stage.policy_says("shop", "NetworkPolicyRefused").await.message.contains("quota"));
    stage.session("s", json!({})).await;
    stage.session_says("s", "Ready", "NetworkPolicyPending").await;
    assert!(stage.all::<Pod>().await.is_empty());

    stage.delete::<ResourceQuota>("none").await;
    stage.nudge("shop").await;
    stage.pod_of("s").await;
}

#[tokio::test]
async fn nothing_is_bound_until_isolation_is_proven() {
    let stage = Stage::new().await;
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    stage.session("s", json!({})).await;
    let browser = stage.run_pod("s", Isolation::ProxyUnreachable).await;
    stage.session_says("s", "Ready", "ProxyUnreachable").await;
    browser.state().isolation = Isolation::NotEnforced;
    assert_eq!(
        stage.session_says("s", "Isolated", "NetworkPolicyNotEnforced").await.status,
        "False"
    );
    stage.event("s", "NetworkPolicyNotEnforced").await;
    assert!(browser.state().bindings.is_empty());

    browser.state().isolation = Isolation::Proven;
    stage.session_says("s", "Ready", "BrowserReady").await;
    assert_eq!(browser.state().bindings.len(), 1);
}

#[tokio::test]
async fn with_the_proof_off_every_session_says_so() {
    let mut stage = Stage::new().await;
    stage.settings.isolation_proof = false;
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    stage.session("s", json!({})).await;
    assert_eq!(variable(&stage.pod_of("s").await, "CLOCHE_CANARY"), None);
    let _browser = stage.run_pod("s", Isolation::NotChecked).await;
    stage.session_says("s", "Ready", "BrowserReady").await;
    assert_eq!(stage.session_says("s", "Isolated", "IsolationProofDisabled").await.status, "False");
}

#[tokio::test]
async fn a_foreign_network_policy_that_opens_egress_is_named_and_refuses_new_sessions() {
    let stage = Stage::new().await;
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    let dns = json!([{"ports": [{"port": 53}]}]);
    for (name, harmless) in [
        ("default-deny", json!({"podSelector": {}, "policyTypes": ["Ingress", "Egress"]})),
        ("ingress-only", json!({"podSelector": {}, "policyTypes": ["Ingress"], "egress": dns})),
        ("others", json!({"podSelector": {"matchLabels": {"app": "web"}}, "egress": dns})),
    ] {
        stage.try_apply::<NetworkPolicy>(name, harmless).await.unwrap();
    }
    let _live = stage.ready_session("live", json!({})).await;

    stage
        .try_apply::<NetworkPolicy>("allow-dns", json!({"podSelector": {}, "egress": dns}))
        .await
        .unwrap();
    assert!(
        stage.policy_says("shop", "ForeignNetworkPolicy").await.message.contains("\"allow-dns\"")
    );
    stage.session_says("live", "Isolated", "ForeignNetworkPolicy").await;
    stage.session("new", json!({})).await;
    assert!(stage.failure("new", "ForeignNetworkPolicy").await.contains("\"allow-dns\""));
    assert_eq!(stage.all::<Pod>().await.len(), 1);

    stage.delete::<NetworkPolicy>("allow-dns").await;
    stage.policy_says("shop", "Accepted").await;
    stage.session_says("live", "Isolated", "IsolationProven").await;
}

#[tokio::test]
async fn a_pod_stays_walled_in_after_an_uninstall_and_the_deletion_of_its_policy() {
    let stage = Stage::new().await;
    let controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    let _browser = stage.ready_session("s", json!({})).await;
    let pod = stage.pod_of("s").await;
    drop(controller);
    let uninstall = format!("helm uninstall cloche -n {}", stage.settings.system_namespace);
    stage.plane.run(&uninstall, "").await.unwrap();
    stage.delete::<StoredPolicy>("shop").await;

    let wall = eventually("the policy's own NetworkPolicy to go", async || {
        <[NetworkPolicy; 1]>::try_from(stage.all().await).ok()
    });
    let [wall] = wall.await;
    assert!(selects(&wall, &pod));
    let spec = wall.spec.unwrap();
    assert_eq!(spec.policy_types.unwrap(), ["Ingress", "Egress"]);
    assert!(spec.ingress.is_none() && spec.egress.is_none());

    stage.delete::<StoredSession>("s").await;
    stage.none_left::<Pod>().await;
}
