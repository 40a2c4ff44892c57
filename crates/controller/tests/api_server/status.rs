//! What `kubectl` shows of a session and of a policy.

use cloche_api::{StoredPolicy, StoredSession};
use cloche_protocol::{Isolation, StartPage};
use cloche_sessions::{NewSession, SessionControl};
use cloche_testkit::cluster::{Installation, eventually};
use k8s_openapi::api::core::v1::Pod;
use serde_json::json;

use crate::gateway::{PATIENT, new, replica};

#[tokio::test]
async fn a_session_shows_its_owner_refused_hosts_and_approvals_with_few_writes() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    let gateway = replica(&cluster, PATIENT).await;
    let asked = NewSession { owner: Some("token:ada".into()), ..new(&cluster, "s") };
    let (opened, _browser) =
        tokio::join!(gateway.open(asked), cluster.run_pod("s", Isolation::Proven));
    opened.unwrap();
    let hosts = Vec::from_iter((1..=30).map(|number| format!("ads{number}.test")));
    gateway.show_activity("s", &hosts, &["a-1".into()]).await.unwrap();
    cluster.event("s", "HostRefused").await;
    cluster.event("s", "ApprovalPending").await;
    let get = format!("kubectl get browsersessions -n {}", cluster.settings.session_namespace);
    let table = cluster.plane.run(&get, "").await.unwrap();
    let row = Vec::from_iter(table.split_whitespace());
    assert_eq!(row[row.len() - 3..], ["token:ada", "a-1", "ads10.test"], "{table}");

    let writes = || cluster.plane.writes_by(&cluster.account("gateway")).len();
    let before = writes();
    gateway.show_activity("s", &["later.test".into()], &["a-1".into()]).await.unwrap();
    gateway.show_activity("s", &[], &[]).await.unwrap();
    let activity = eventually("the approval to go", async || {
        let activity = cluster.get::<StoredSession>("s").await?.status.activity;
        activity.pending_approvals.is_empty().then_some(activity)
    });
    assert_eq!(activity.await.refused_hosts, hosts[..10]);
    assert_eq!(writes(), before + 1);
}

#[tokio::test]
async fn a_session_is_not_ready_while_its_start_page_loads_and_fails_if_that_is_refused() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"egress": {"allow": [{"host": "shop.test"}]}})).await;
    let refusal = StartPage::Refused("sso.test is not in egress.allow".into());
    for (name, end) in [("loads", StartPage::Done), ("redirects", refusal)] {
        cluster.session(name, json!({"startUrl": "http://shop.test/"})).await;
        let browser = cluster.run_pod(name, Isolation::Checking).await;
        browser.state().start_page = StartPage::Loading;
        browser.state().isolation = Isolation::Proven;
        eventually("it to wait for the page", async || {
            let status = cluster.get::<StoredSession>(name).await?.status;
            assert!(!status.is_true("Ready"));
            status.condition("Ready")?.message.contains("startUrl").then_some(())
        })
        .await;
        browser.state().start_page = end.clone();
        match end {
            StartPage::Done => drop(cluster.session_says(name, "Ready", "BrowserReady").await),
            _ => assert!(cluster.failure(name, "StartUrlRefused").await.contains("sso.test")),
        }
    }
}

#[tokio::test]
async fn with_no_session_one_pod_shows_every_policy_whether_network_policy_is_enforced() {
    let mut cluster = Installation::new().await;
    cluster.settings.isolation_probe = true;
    let _controller = cluster.controller().await;
    for name in ["shop", "other"] {
        cluster.policy(name, json!({})).await;
    }
    let probe = eventually("a probe", async || cluster.all::<Pod>().await.pop()).await;
    let browser = cluster.start(&probe, Isolation::NotEnforced).await;
    for name in ["shop", "other"] {
        assert_eq!(cluster.policy_says(name, "NetworkPolicyNotEnforced").await.status, "False");
    }
    assert_eq!(cluster.all::<Pod>().await.len(), 1);

    browser.state().isolation = Isolation::Proven;
    for name in ["shop", "other"] {
        assert_eq!(cluster.policy_says(name, "Accepted").await.status, "True");
        assert!(cluster.get::<StoredPolicy>(name).await.unwrap().status.warm.is_none());
    }
    cluster.none_left::<Pod>().await;
}

#[tokio::test]
async fn a_session_waits_for_an_image_that_the_kubelet_will_try_again() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    cluster.session("s", json!({})).await;
    let waiting =
        json!({"waiting": {"reason": "ImagePullBackOff", "message": "429 Too Many Requests"}});
    cluster.report(&cluster.pod_of("s").await, waiting, json!({})).await;
    assert!(cluster.session_says("s", "Ready", "ImagePullFailed").await.message.contains("429"));
    let _browser = cluster.run_pod("s", Isolation::Proven).await;
    cluster.session_says("s", "Ready", "BrowserReady").await;
}
