//! The NetworkPolicies, and the proof that they hold.

use cloche_api::{StoredPolicy, StoredSession};
use cloche_protocol::Isolation;
use cloche_testkit::cluster::{Installation, eventually, variable};
use k8s_openapi::api::core::v1::{Pod, ResourceQuota};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::ResourceExt;
use kube::api::Patch;
use kube::core::{Selector, SelectorExt};
use serde_json::{json, to_value};

fn selects(policy: &NetworkPolicy, pod: &Pod) -> bool {
    let selector = policy.spec.clone().unwrap().pod_selector.unwrap();
    Selector::try_from(selector).unwrap().matches(pod.labels())
}

#[tokio::test]
async fn the_network_policy_opens_only_the_proxy_and_direct_ranges_and_edits_to_it_do_not_last() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster
        .policy("shop", json!({"egress": {"direct": [{"cidr": "10.30.0.0/24", "ports": [443]}]}}))
        .await;
    cluster.policy_says("shop", "Accepted").await;
    let peer = |component| {
        json!({
            "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": cluster.settings.system_namespace}},
            "podSelector": {"matchLabels": {
                "app.kubernetes.io/name": "cloche",
                "app.kubernetes.io/instance": "cloche",
                "app.kubernetes.io/component": component,
            }},
        })
    };
    let tcp = |port: u16| json!([{"protocol": "TCP", "port": port}]);
    let spec = async || {
        Some(to_value(cluster.get::<NetworkPolicy>("cloche-policy-shop").await?.spec).unwrap())
    };
    let built = spec().await.unwrap();
    let from = [peer("controller"), peer("gateway")];
    assert_eq!(
        built["ingress"],
        json!([{"from": from, "ports": tcp(cluster.settings.browser_port)}])
    );
    let direct = json!({"to": [{"ipBlock": {"cidr": "10.30.0.0/24"}}], "ports": tcp(443)});
    assert_eq!(built["egress"], json!([{"to": [peer("egress")], "ports": tcp(3128)}, direct]));

    let open = Patch::Merge(json!({"spec": {"egress": [{}]}}));
    cluster
        .api::<NetworkPolicy>()
        .patch("cloche-policy-shop", &Default::default(), &open)
        .await
        .unwrap();
    eventually("the edit to be undone", async || spec().await.filter(|now| *now == built)).await;
    cluster.delete::<NetworkPolicy>("cloche-browsers-deny-all").await;
    eventually("the deny-all", async || {
        cluster.get::<NetworkPolicy>("cloche-browsers-deny-all").await
    })
    .await;
}

#[tokio::test]
async fn no_pod_is_made_while_its_network_policy_is_refused() {
    let cluster = Installation::new().await;
    let none = json!({"count/networkpolicies.networking.k8s.io": "0"});
    cluster.try_apply::<ResourceQuota>("none", json!({ "hard": none })).await.unwrap();
    let counted = Patch::Merge(json!({"status": {"hard": none, "used": none}}));
    cluster
        .api::<ResourceQuota>()
        .patch_status("none", &Default::default(), &counted)
        .await
        .unwrap();
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    assert!(cluster.policy_says("shop", "NetworkPolicyRefused").await.message.contains("quota"));
    cluster.session("s", json!({})).await;
    cluster.session_says("s", "Ready", "NetworkPolicyPending").await;
    assert!(cluster.all::<Pod>().await.is_empty());

    cluster.delete::<ResourceQuota>("none").await;
    cluster.nudge("shop").await;
    cluster.pod_of("s").await;
}

#[tokio::test]
async fn nothing_is_bound_until_isolation_is_proven() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    cluster.session("s", json!({})).await;
    let browser = cluster.run_pod("s", Isolation::ProxyUnreachable).await;
    cluster.session_says("s", "Ready", "ProxyUnreachable").await;
    browser.state().isolation = Isolation::NotEnforced;
    assert_eq!(
        cluster.session_says("s", "Isolated", "NetworkPolicyNotEnforced").await.status,
        "False"
    );
    cluster.event("s", "NetworkPolicyNotEnforced").await;
    assert!(browser.state().bindings.is_empty());

    browser.state().isolation = Isolation::Proven;
    cluster.session_says("s", "Ready", "BrowserReady").await;
    assert_eq!(browser.state().bindings.len(), 1);
}

#[tokio::test]
async fn with_the_proof_off_every_session_says_so() {
    let mut cluster = Installation::new().await;
    cluster.settings.isolation_proof = false;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    cluster.session("s", json!({})).await;
    assert_eq!(variable(&cluster.pod_of("s").await, "CLOCHE_CANARY"), None);
    let _browser = cluster.run_pod("s", Isolation::NotChecked).await;
    cluster.session_says("s", "Ready", "BrowserReady").await;
    assert_eq!(
        cluster.session_says("s", "Isolated", "IsolationProofDisabled").await.status,
        "False"
    );
}

#[tokio::test]
async fn a_foreign_network_policy_that_opens_egress_is_named_and_refuses_new_sessions() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let dns = json!([{"ports": [{"port": 53}]}]);
    for (name, harmless) in [
        ("default-deny", json!({"podSelector": {}, "policyTypes": ["Ingress", "Egress"]})),
        ("ingress-only", json!({"podSelector": {}, "policyTypes": ["Ingress"], "egress": dns})),
        ("others", json!({"podSelector": {"matchLabels": {"app": "web"}}, "egress": dns})),
    ] {
        cluster.try_apply::<NetworkPolicy>(name, harmless).await.unwrap();
    }
    let _live = cluster.ready_session("live", json!({})).await;

    cluster
        .try_apply::<NetworkPolicy>("allow-dns", json!({"podSelector": {}, "egress": dns}))
        .await
        .unwrap();
    assert!(
        cluster.policy_says("shop", "ForeignNetworkPolicy").await.message.contains("\"allow-dns\"")
    );
    cluster.session_says("live", "Isolated", "ForeignNetworkPolicy").await;
    cluster.session("new", json!({})).await;
    assert!(cluster.failure("new", "ForeignNetworkPolicy").await.contains("\"allow-dns\""));
    assert_eq!(cluster.all::<Pod>().await.len(), 1);

    cluster.delete::<NetworkPolicy>("allow-dns").await;
    cluster.policy_says("shop", "Accepted").await;
    cluster.session_says("live", "Isolated", "IsolationProven").await;
}

#[tokio::test]
async fn a_pod_stays_walled_in_after_an_uninstall_and_the_deletion_of_its_policy() {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let _browser = cluster.ready_session("s", json!({})).await;
    let pod = cluster.pod_of("s").await;
    drop(controller);
    let uninstall = format!("helm uninstall cloche -n {}", cluster.settings.system_namespace);
    cluster.plane.run(&uninstall, "").await.unwrap();
    cluster.delete::<StoredPolicy>("shop").await;

    let network_policy = eventually("the policy's own NetworkPolicy to go", async || {
        <[NetworkPolicy; 1]>::try_from(cluster.all().await).ok()
    });
    let [network_policy] = network_policy.await;
    assert!(selects(&network_policy, &pod));
    let spec = network_policy.spec.unwrap();
    assert_eq!(spec.policy_types.unwrap(), ["Ingress", "Egress"]);
    assert!(spec.ingress.is_none() && spec.egress.is_none());

    cluster.delete::<StoredSession>("s").await;
    cluster.none_left::<Pod>().await;
}
