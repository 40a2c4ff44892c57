//! The gateway's Kubernetes backend.

use std::time::Duration;

use cloche_api::{StoredSession, Tenants};
use cloche_backends::KubernetesBackend;
use cloche_protocol::link::Link;
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Code, Isolation};
use cloche_sessions::{Backend, NewSession, Phase, PolicySource, SessionControl, SessionSource};
use cloche_testkit::cluster::{Installation, key};
use serde_json::json;

pub const PATIENT: Duration = Duration::from_secs(90);

pub async fn replica(cluster: &Installation, open_timeout: Duration) -> KubernetesBackend {
    let client = cluster.config_of("gateway").await.try_into().unwrap();
    let settings = &cluster.settings;
    let tenants = Tenants::new(&[&settings.session_namespace], settings.caps.clone()).unwrap();
    KubernetesBackend::connect(client, tenants, key("gateway"), open_timeout).await
}

pub fn new(cluster: &Installation, id: &str) -> NewSession {
    let name = Some("Ada's cart".into());
    NewSession {
        owner: None,
        id: id.into(),
        name,
        namespace: cluster.settings.session_namespace.clone(),
        policy: "shop".into(),
        start_url: None,
        ttl: None,
        viewport: None,
    }
}

#[tokio::test]
async fn two_replicas_that_open_one_id_share_one_browser_and_the_id_can_be_used_again() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let (one, two) = tokio::join!(replica(&cluster, PATIENT), replica(&cluster, PATIENT));
    assert_eq!(one.policies()[0].name, "shop");
    let (first, second, _browser) = tokio::join!(
        one.open(new(&cluster, "s")),
        two.open(new(&cluster, "s")),
        cluster.run_pod("s", Isolation::Proven)
    );
    let (first, second) = (first.unwrap(), second.unwrap());
    assert_eq!(first.endpoint, second.endpoint);
    assert!(first.network_isolated && first.phase == Phase::Active);
    assert_eq!(two.list().await.unwrap()[0].name.as_deref(), Some("Ada's cart"));
    let endpoint = two.get("s").await.unwrap().endpoint.unwrap();
    Link::connect(&endpoint, two.gateway_key(), Scope::Drive, PATIENT).await.unwrap();

    one.close("s").await.unwrap();
    for id in ["s", "", "..", "../pods", "s?watch=1", "S p"] {
        assert_eq!(one.get(id).await.unwrap_err().code, Code::SessionNotFound, "{id}");
        assert_eq!(one.close(id).await.unwrap_err().code, Code::SessionNotFound, "{id}");
    }
    let (again, _browser) =
        tokio::join!(one.open(new(&cluster, "s")), cluster.run_pod("s", Isolation::Proven));
    assert_ne!(again.unwrap().endpoint, first.endpoint);
}

#[tokio::test]
async fn a_session_that_is_refused_gives_its_code_and_is_removed() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"limits": {"maxSessions": 0}})).await;
    let gateway = replica(&cluster, PATIENT).await;
    assert_eq!(gateway.open(new(&cluster, "s")).await.unwrap_err().code, Code::LimitExceeded);
    let elsewhere =
        NewSession { start_url: Some("http://evil.test/".into()), ..new(&cluster, "s") };
    assert_eq!(gateway.open(elsewhere).await.unwrap_err().code, Code::BlockedByPolicy);
    let foreign = NewSession { namespace: "other".into(), ..new(&cluster, "s") };
    assert_eq!(gateway.open(foreign).await.unwrap_err().code, Code::InvalidArgument);
    assert!(cluster.all::<StoredSession>().await.is_empty());
}

#[tokio::test]
async fn a_session_that_nobody_waits_for_any_more_is_removed() {
    let cluster = Installation::new().await;
    cluster.policy("shop", json!({})).await;
    let failure = replica(&cluster, Duration::from_secs(1))
        .await
        .open(new(&cluster, "late"))
        .await
        .unwrap_err();
    assert!(failure.code == Code::SessionFailed && failure.message.contains("no controller"));

    let _controller = cluster.controller().await;
    let gateway = replica(&cluster, PATIENT).await;
    tokio::select! {
        opened = gateway.open(new(&cluster, "left")) => panic!("{opened:?}"),
        _ = cluster.pod_of("left") => {}
    }
    cluster.none_left::<StoredSession>().await;
}
