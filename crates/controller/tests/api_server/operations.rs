//! The faults that operators are known for.

use cloche_api::{StoredPolicy, StoredSession};
use futures::future::join_all;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Namespace, Pod};
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::Api;
use serde_json::json;

use crate::stage::{Plane, Stage, eventually};

#[tokio::test]
async fn a_burst_never_exceeds_max_sessions_even_with_two_replicas_and_a_change_of_leader() {
    let stage = Stage::new().await;
    stage.policy("shop", json!({"limits": {"maxSessions": 3}})).await;
    let leader = stage.controller().await;
    stage.policy_says("shop", "Accepted").await;
    let _standby = stage.controller().await;
    let leases = Api::<Lease>::namespaced(stage.admin.clone(), &stage.settings.system_namespace);
    let holder = async || leases.get("cloche-controller").await.unwrap().spec?.holder_identity;
    let first = holder().await.unwrap();

    let names: Vec<_> = (0..20).map(|number| format!("s{number}")).collect();
    join_all(names.iter().map(|name| stage.session(name, json!({})))).await;
    drop(leader);
    eventually("a new leader", async || holder().await.filter(|next| *next != first)).await;
    let admitted = eventually("a verdict on each", async || {
        let mut sessions = stage.all::<StoredSession>().await;
        sessions.retain(|session| !session.status.has_failed());
        sessions.iter().all(|session| session.status.pod_uid.is_some()).then_some(sessions)
    });
    let admitted = admitted.await;
    assert_eq!((admitted.len(), stage.all::<Pod>().await.len()), (3, 3));

    stage.session("over", json!({})).await;
    stage.failure("over", "LimitExceeded").await;
    stage.delete::<StoredSession>(admitted[0].metadata.name.as_ref().unwrap()).await;
    let _browser = stage.ready_session("next", json!({})).await;
}

#[tokio::test]
async fn when_nothing_changes_only_the_lease_is_written_even_after_a_restart() {
    let stage = Stage::new().await;
    let controller = stage.controller().await;
    let egress = json!({"direct": [{"cidr": "10.30.0.0/24"}]});
    stage.policy("shop", json!({"egress": egress, "limits": {"idleTimeout": "1s"}})).await;
    let browser = stage.ready_session("live", json!({})).await;
    stage.session("failed", json!({"startUrl": "http://evil.test/"})).await;
    stage.failure("failed", "StartUrlRefused").await;
    let two_looks = async || {
        let asked = browser.state().calls;
        eventually("two more looks", async || (browser.state().calls >= asked + 2).then_some(()))
            .await;
    };
    two_looks().await;
    let before = stage.controller_writes();
    assert!(!before.is_empty());

    stage.nudge("shop").await;
    two_looks().await;
    drop(controller);
    let _controller = stage.controller().await;
    two_looks().await;
    two_looks().await;
    assert_eq!(stage.controller_writes(), before);
    assert_eq!(browser.state().bindings.len(), 1);
}

#[tokio::test]
async fn a_policy_that_cannot_be_decoded_allows_nothing_and_the_others_go_on() {
    let stage = Stage::new().await;
    let direct = json!([{"cidr": "10.30.0.0/24"}]);
    // CEL cannot tell that this is not valid Punycode.
    let broken = json!({"egress": {"allow": [{"host": "xn--a.test"}], "direct": direct}});
    stage.policy("broken", broken.clone()).await;
    stage.policy("default", json!({"egress": {"direct": direct}})).await;
    let _controller = stage.controller().await;
    let message = stage.policy_says("broken", "InvalidSpec").await.message;
    assert!(message.contains("spec.egress.allow[0].host"), "{message}");
    let _browser = stage.ready_session("s", json!({})).await;

    stage.policy("default", broken).await;
    stage.policy_says("default", "InvalidSpec").await;
    assert_eq!(stage.session_says("s", "Ready", "PolicyInvalid").await.status, "False");
    let wall: NetworkPolicy = stage.get("cloche-policy-default").await.unwrap();
    assert_eq!(wall.spec.unwrap().egress.unwrap().len(), 1);

    stage.policy("default", json!({})).await;
    stage.session_says("s", "Ready", "BrowserReady").await;
}

#[tokio::test]
async fn crds_older_than_the_controller_are_reported_and_refuse_new_sessions() {
    let stage = Stage::on(Plane::start().unwrap()).await;
    let deny =
        "/spec/versions/0/schema/openAPIV3Schema/properties/spec/properties/egress/properties/deny";
    let older = json!([{"op": "remove", "path": deny}]);
    let patch = format!("kubectl patch crd browserpolicies.cloche.dev --type json -p {older}");
    stage.plane.run(&patch, "").await.unwrap();
    let _controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    let message = stage.policy_says("shop", "CrdsOutdated").await.message;
    assert!(message.ends_with("They lack BrowserPolicy.spec.egress.deny"), "{message}");
    stage.session("s", json!({})).await;
    stage.failure("s", "CrdsOutdated").await;

    stage.plane.run("kubectl apply --server-side --force-conflicts -f crds", "").await.unwrap();
    stage.policy_says("shop", "Accepted").await;
}

#[tokio::test]
async fn a_namespace_with_live_sessions_is_deleted_with_no_controller() {
    let stage = Stage::new().await;
    let controller = stage.controller().await;
    stage.policy("shop", json!({})).await;
    let _browser = stage.ready_session("s", json!({})).await;
    drop(controller);
    let (namespaces, name) =
        (Api::<Namespace>::all(stage.admin.clone()), &stage.settings.session_namespace);
    namespaces.delete(name, &Default::default()).await.unwrap();
    eventually("the namespace to go", async || {
        namespaces.get_opt(name).await.unwrap().is_none().then_some(())
    })
    .await;
    assert!(stage.all::<StoredPolicy>().await.is_empty());
}
