//! Warm pods, and claims on them.

use std::collections::HashSet;

use cloche_api::{StoredPolicy, StoredSession};
use cloche_protocol::Isolation;
use cloche_sessions::SessionControl;
use cloche_testkit::cluster::{Installation, eventually};
use futures::future::join_all;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::api::{ListParams, Patch};
use serde_json::{json, to_value};

use crate::gateway::{PATIENT, new, replica};

/// Waits until there are `count` unclaimed pods, all of which `fit`.
pub async fn warm_pods(
    cluster: &Installation,
    count: usize,
    fit: impl Fn(&Pod) -> bool,
) -> Vec<Pod> {
    eventually(&format!("{count} spare pods"), async || {
        let warm = ListParams::default().labels("cloche.dev/warm=true");
        let pods = cluster.api::<Pod>().list(&warm).await.unwrap().items;
        (pods.len() == count && pods.iter().all(&fit)).then_some(pods)
    })
    .await
}

fn pods_made(cluster: &Installation) -> usize {
    let writes = cluster.controller_writes();
    writes.iter().filter(|write| write.contains("create") && write.contains("/pods")).count()
}

async fn problem(cluster: &Installation, reason: &str) {
    eventually(reason, async || {
        let warm = cluster.get::<StoredPolicy>("shop").await?.status.warm?;
        warm.problem.filter(|problem| problem.starts_with(reason))
    })
    .await;
}

#[tokio::test]
async fn a_session_claims_a_proven_pod_which_is_replaced_and_a_headed_one_starts_cold() {
    let cluster = Installation::new().await;
    let controller = cluster.controller().await;
    let limits = json!({"idleTimeout": "1s"});
    cluster.policy("shop", json!({"warmBrowsers": 2, "limits": limits})).await;
    let pods = warm_pods(&cluster, 2, |_| true).await;
    let unproven = cluster.start(&pods[0], Isolation::NotEnforced).await;
    let proven = cluster.start(&pods[1], Isolation::Proven).await;
    cluster.warm("shop", 1).await;
    problem(&cluster, "NetworkPolicyNotEnforced").await;

    cluster.session("headed", json!({"headed": true})).await;
    assert!(cluster.pod_of("headed").await.name_any().starts_with("headed-"));
    let allow = json!({"allow": [{"host": "shop.test"}]});
    cluster.policy("shop", json!({"warmBrowsers": 2, "limits": limits, "egress": allow})).await;
    let opened = replica(&cluster, PATIENT).await.open(new(&cluster, "s")).await.unwrap();
    assert!(opened.network_isolated);
    assert_eq!(opened.endpoint.unwrap().fingerprint.unwrap().0, proven.fingerprint);
    assert_eq!(proven.state().bindings[0].policy.egress.allow.len(), 1);
    let (pod, session) =
        (cluster.pod_of("s").await, cluster.get::<StoredSession>("s").await.unwrap());
    let owners: Vec<_> = pod.owner_references().iter().map(|it| Some(it.uid.clone())).collect();
    assert_eq!((pod.uid(), owners), (pods[1].uid(), vec![session.uid()]));
    assert!(pod.spec.unwrap().active_deadline_seconds.unwrap() >= 3630);

    warm_pods(&cluster, 2, |_| true).await;
    cluster.warm("shop", 0).await;
    cluster.session("cold", json!({})).await;
    assert!(cluster.pod_of("cold").await.name_any().starts_with("cold-"));
    assert!(unproven.state().bindings.is_empty());
    unproven.state().isolation = Isolation::Proven;
    cluster.warm("shop", 1).await;
    let looks = async |count| {
        let asked = proven.state().calls + count;
        eventually("more looks", async || (proven.state().calls >= asked).then_some(())).await;
    };
    looks(2).await;
    let before = cluster.controller_writes();
    drop(controller);
    let asked = unproven.state().calls;
    let _controller = cluster.controller().await;
    eventually("the next leader", async || (unproven.state().calls > asked).then_some(())).await;
    looks(2).await;
    assert_eq!((cluster.controller_writes(), pods_made(&cluster)), (before, 5));

    cluster.delete::<StoredSession>("s").await;
    let gone = async || cluster.get::<Pod>(&pods[1].name_any()).await.is_none().then_some(());
    eventually("the claimed pod to go", gone).await;
}

#[tokio::test]
async fn pods_that_are_outdated_dead_or_too_many_go_and_a_claimed_one_stays() {
    let mut cluster = Installation::new().await;
    let (controller, _node) = (cluster.controller().await, cluster.node());
    cluster.policy("shop", json!({"warmBrowsers": 2})).await;
    cluster.warm("shop", 2).await;
    cluster.session("s", json!({})).await;
    cluster.session_says("s", "Ready", "BrowserReady").await;
    let spec = |pod: &Pod| to_value(&pod.spec).unwrap();
    let other_than = |old: Vec<Pod>| move |pod: &Pod| old.iter().all(|it| it.uid() != pod.uid());

    let pod = json!({"nodeSelector": {"pool": "new"}});
    cluster.policy("shop", json!({"warmBrowsers": 2, "pod": pod})).await;
    let moved = warm_pods(&cluster, 2, |it| spec(it)["nodeSelector"]["pool"] == "new").await;
    let egress = json!({"direct": [{"cidr": "10.30.0.0/24"}]});
    cluster.policy("shop", json!({"warmBrowsers": 2, "pod": pod, "egress": egress})).await;
    warm_pods(&cluster, 2, other_than(moved)).await;
    drop(controller);
    cluster.settings.browser_image = "cloche-browser:next".into();
    let _controller = cluster.controller().await;
    warm_pods(&cluster, 2, |it| spec(it)["containers"][0]["image"] == "cloche-browser:next").await;

    cluster.policy("shop", json!({"warmBrowsers": 1, "pod": pod, "egress": egress})).await;
    let last = warm_pods(&cluster, 1, |it| it.status.iter().any(|it| it.pod_ip.is_some())).await;
    cluster.report(&last[0], json!({"terminated": {"exitCode": 1}}), json!({})).await;
    warm_pods(&cluster, 1, other_than(last)).await;
    cluster.policy("shop", json!({"warmBrowsers": 1, "pod": {"runtimeClassName": "absent"}})).await;
    problem(&cluster, "PodRefused").await;
    cluster.policy("shop", json!({"warmBrowsers": 1})).await;
    warm_pods(&cluster, 1, |_| true).await;
    assert!(cluster.get::<StoredSession>("s").await.unwrap().status.is_true("Ready"));
    cluster.delete::<StoredPolicy>("shop").await;
    cluster.none_left::<Pod>().await;
}

#[tokio::test]
async fn of_two_claims_that_were_cut_short_on_one_pod_one_gets_it_and_the_other_another() {
    let cluster = Installation::new().await;
    let (controller, node) = (cluster.controller().await, cluster.node());
    cluster.policy("shop", json!({"warmBrowsers": 1})).await;
    cluster.warm("shop", 1).await;
    drop(controller);
    let (pod, policy) =
        (warm_pods(&cluster, 1, |_| true).await.remove(0), cluster.get("shop").await);
    let policy: StoredPolicy = policy.unwrap();
    let recorded = Patch::Merge(json!({"status": {
        "phase": "Starting", "policy": "shop", "policyUid": policy.uid(),
        "podName": pod.name_any(), "podUid": pod.uid(),
    }}));
    for name in ["a", "b"] {
        cluster.session(name, json!({})).await;
        let api = cluster.api::<StoredSession>();
        api.patch_status(name, &Default::default(), &recorded).await.unwrap();
    }

    let _controller = cluster.controller().await;
    let mut pods = HashSet::new();
    for name in ["a", "b"] {
        cluster.session_says(name, "Ready", "BrowserReady").await;
        pods.insert(cluster.pod_of(name).await.uid());
    }
    assert!(pods.len() == 2 && pods.contains(&pod.uid()));
    assert_eq!(node.bound_once().len(), 2);
}

#[tokio::test]
async fn a_burst_is_claimed_once_each_while_two_replicas_lead_and_one_is_replaced() {
    let cluster = Installation::new().await;
    let (first, node) = (cluster.controller().await, cluster.node());
    cluster.policy("shop", json!({"warmBrowsers": 6})).await;
    cluster.warm("shop", 6).await;
    // With a Lease of its own, it is a replica that has not noticed that it no longer leads.
    let mut deposed = cluster.clone();
    deposed.settings.lease = "deposed".into();
    let role = "create role deposed --verb get,create,patch --resource leases";
    let binding = format!(
        "create rolebinding deposed --role deposed --user {}",
        cluster.account("controller")
    );
    for words in [role, &binding] {
        cluster.kubectl(&format!("{words} -n {}", cluster.settings.system_namespace), "").await;
    }
    let may = format!(
        "kubectl auth can-i get leases/deposed -n {} --as {}",
        cluster.settings.system_namespace,
        cluster.account("controller")
    );
    eventually("the Role", async || cluster.plane.run(&may, "").await.ok()).await;
    let calls = node.calls();
    let deposed = deposed.controller().await;
    eventually("both to know the pods", async || (node.calls() >= calls + 6).then_some(())).await;

    let names: Vec<_> = (0..12).map(|number| format!("s{number}")).collect();
    join_all(names.iter().map(|name| cluster.session(name, json!({})))).await;
    drop(first);
    let _next = cluster.controller().await;
    let sessions = eventually("a verdict on each", async || {
        let all = cluster.all::<StoredSession>().await;
        all.iter().all(|it| it.status.is_true("Ready") || it.status.has_failed()).then_some(all)
    });
    let sessions = sessions.await;
    drop(deposed);
    let (bound, pods) = (node.bound_once(), cluster.all::<Pod>().await);
    for session in &sessions {
        let uid = session.uid().unwrap();
        let own = pods.iter().filter(|pod| pod.owner_references()[0].uid == uid);
        let own: Vec<_> = own.map(ResourceExt::uid).collect();
        if session.status.has_failed() {
            // Each leader refills, and may then trim a pod that the other has only just chosen.
            assert_eq!(session.status.condition("Ready").unwrap().reason, "PodDeleted");
            assert!(own.is_empty() && !bound.contains(&uid));
        } else {
            assert!(own == [session.status.pod_uid.clone()] && bound.contains(&uid));
        }
    }
    let is_warm = |it: &StoredSession| it.status.pod_name.iter().any(|it| it.contains("-warm-"));
    assert!(sessions.iter().any(|it| is_warm(it) && it.status.is_true("Ready")));
    warm_pods(&cluster, 6, |_| true).await;
}
