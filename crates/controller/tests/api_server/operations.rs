//! The faults that operators are known for.

use cloche_api::{StoredPolicy, StoredSession};
use cloche_testkit::cluster::{ControlPlane, Installation, eventually};
use futures::future::join_all;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Namespace, Pod};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::Api;
use serde_json::json;

#[tokio::test]
async fn a_burst_never_exceeds_max_sessions_even_with_two_replicas_and_a_change_of_leader() {
    let cluster = Installation::new().await;
    cluster.policy("shop", json!({"limits": {"maxSessions": 3}})).await;
    let leader = cluster.controller().await;
    cluster.policy_says("shop", "Accepted").await;
    let _standby = cluster.controller().await;
    let leases =
        Api::<Lease>::namespaced(cluster.admin.clone(), &cluster.settings.system_namespace);
    let holder = async || leases.get("cloche-controller").await.unwrap().spec?.holder_identity;
    let first = holder().await.unwrap();

    let names: Vec<_> = (0..20).map(|number| format!("s{number}")).collect();
    join_all(names.iter().map(|name| cluster.session(name, json!({})))).await;
    drop(leader);
    eventually("a new leader", async || holder().await.filter(|next| *next != first)).await;
    let admitted = eventually("a verdict on each", async || {
        let mut sessions = cluster.all::<StoredSession>().await;
        sessions.retain(|session| !session.status.has_failed());
        sessions.iter().all(|session| session.status.pod_uid.is_some()).then_some(sessions)
    });
    let admitted = admitted.await;
    assert_eq!((admitted.len(), cluster.all::<Pod>().await.len()), (3, 3));

    cluster.session("over", json!({})).await;
    cluster.failure("over", "LimitExceeded").await;
    cluster.delete::<StoredSession>(admitted[0].metadata.name.as_ref().unwrap()).await;
    let _browser = cluster.ready_session("next", json!({})).await;
}

#[tokio::test]
async fn when_nothing_changes_only_the_lease_is_written_even_after_a_restart() {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    let egress = json!({"direct": [{"cidr": "10.30.0.0/24"}]});
    cluster.policy("shop", json!({"egress": egress, "limits": {"idleTimeout": "1s"}})).await;
    let browser = cluster.ready_session("live", json!({})).await;
    cluster.session("failed", json!({"startUrl": "http://evil.test/"})).await;
    cluster.failure("failed", "StartUrlRefused").await;
    let two_looks = async || {
        let asked = browser.state().calls;
        eventually("two more looks", async || (browser.state().calls >= asked + 2).then_some(()))
            .await;
    };
    two_looks().await;
    let before = cluster.controller_writes();
    assert!(!before.is_empty());

    cluster.nudge("shop").await;
    two_looks().await;
    drop(controller);
    let _controller = cluster.controller().await;
    two_looks().await;
    two_looks().await;
    assert_eq!(cluster.controller_writes(), before);
    assert_eq!(browser.state().bindings.len(), 1);
}

#[tokio::test]
async fn a_policy_that_cannot_be_decoded_allows_nothing_and_the_others_go_on() {
    let cluster = Installation::new().await;
    let direct = json!([{"cidr": "10.30.0.0/24"}]);
    // CEL cannot tell that this is not valid Punycode.
    let broken = json!({"egress": {"allow": [{"host": "xn--a.test"}], "direct": direct}});
    cluster.policy("broken", broken.clone()).await;
    cluster.policy("default", json!({"egress": {"direct": direct}})).await;
    let _controller = cluster.controller().await;
    let message = cluster.policy_says("broken", "InvalidSpec").await.message;
    assert!(message.contains("spec.egress.allow[0].host"), "{message}");
    let _browser = cluster.ready_session("s", json!({})).await;

    cluster.policy("default", broken).await;
    cluster.policy_says("default", "InvalidSpec").await;
    assert_eq!(cluster.session_says("s", "Ready", "PolicyInvalid").await.status, "False");
    let network_policy: NetworkPolicy = cluster.get("cloche-policy-default").await.unwrap();
    assert_eq!(network_policy.spec.unwrap().egress.unwrap().len(), 1);

    cluster.policy("default", json!({})).await;
    cluster.session_says("s", "Ready", "BrowserReady").await;
}

#[tokio::test]
async fn crds_older_than_the_controller_are_reported_and_refuse_new_sessions() {
    let cluster = Installation::on(ControlPlane::start().unwrap()).await;
    let deny =
        "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/egress/properties/deny";
    let older = json!([{"op": "remove", "path": deny}]);
    let patch = format!("kubectl patch crd browserpolicies.cloche.dev --type json -p {older}");
    cluster.plane.run(&patch, "").await.unwrap();
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let message = cluster.policy_says("shop", "CrdsOutdated").await.message;
    assert!(message.ends_with("They lack BrowserPolicy.spec.egress.deny"), "{message}");
    cluster.session("s", json!({})).await;
    cluster.failure("s", "CrdsOutdated").await;

    cluster.plane.run("kubectl apply --server-side --force-conflicts -f crds", "").await.unwrap();
    cluster.policy_says("shop", "Accepted").await;
}

#[tokio::test]
async fn a_namespace_with_live_sessions_is_deleted_with_no_controller() {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let _browser = cluster.ready_session("s", json!({})).await;
    drop(controller);
    let (namespaces, name) =
        (Api::<Namespace>::all(cluster.admin.clone()), &cluster.settings.session_namespace);
    namespaces.delete(name, &Default::default()).await.unwrap();
    eventually("the namespace to go", async || {
        namespaces.get_opt(name).await.unwrap().is_none().then_some(())
    })
    .await;
    assert!(cluster.all::<StoredPolicy>().await.is_empty());
}
