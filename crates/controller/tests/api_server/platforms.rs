//! What a company's cluster asks of pods: meshes, autoscalers, OpenShift and its own additions.

use cloche_protocol::Isolation;
use cloche_testkit::cluster::{Installation, eventually, variable};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Pod;
use kube::{Api, ResourceExt};
use serde_json::{Value, json, to_value};

const SAFE_TO_EVICT: &str = "cluster-autoscaler.kubernetes.io/safe-to-evict";
const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";

async fn upgrade(cluster: &Installation, values: &Value) -> Result<String, String> {
    let namespace = &cluster.settings.system_namespace;
    let upgrade =
        format!("helm upgrade cloche charts/cloche -n {namespace} --reset-then-reuse-values -f -");
    cluster.plane.run(&upgrade, &values.to_string()).await
}

async fn template(cluster: &Installation, part: &str) -> Pod {
    let api =
        Api::<Deployment>::namespaced(cluster.admin.clone(), &cluster.settings.system_namespace);
    let template = api.get(&format!("cloche-{part}")).await.unwrap().spec.unwrap().template;
    Pod { metadata: template.metadata.unwrap(), spec: template.spec, status: None }
}

#[track_caller]
fn assert_out_of_the_mesh(pod: &Pod) {
    assert_eq!(pod.labels()["sidecar.istio.io/inject"], "false");
    assert_eq!(pod.labels()["istio.io/dataplane-mode"], "none");
    assert_eq!(pod.annotations()["linkerd.io/inject"], "disabled");
}

#[tokio::test]
async fn the_charts_additions_reach_every_part_and_browser_and_replace_nothing_of_ours() {
    let mut cluster = Installation::new().await;
    cluster.kubectl("create priorityclass agents --value 7", "").await;
    let node = json!({"matchExpressions": [{"key": "pool", "operator": "Exists"}]});
    let affinity = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [node]}}});
    let added = json!({
        "podLabels": {"team": "007", "app.kubernetes.io/component": "other"},
        "podAnnotations": {"note": "x: {{ y }}"},
        "priorityClassName": "agents",
        "affinity": affinity,
        "extraEnv": [{"name": "TZ", "value": "Asia/Tokyo"}],
        "extraVolumes": [{"name": "fonts", "configMap": {"name": "fonts"}}],
        "extraVolumeMounts": [{"name": "fonts", "mountPath": "/fonts"}],
    });
    let values = json!({"controller": added, "gateway": added, "egress": added, "browser": added});
    upgrade(&cluster, &values).await.unwrap();
    let given = variable(&template(&cluster, "controller").await, "CLOCHE_BROWSER_POD").unwrap();
    cluster.settings.pod_template = given.parse().unwrap();
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    cluster.session("s", json!({})).await;
    for part in ["controller", "gateway", "egress", "browser"] {
        let pod = if part == "browser" {
            cluster.pod_of("s").await
        } else {
            template(&cluster, part).await
        };
        assert_eq!(
            (&*pod.labels()["team"], &*pod.labels()["app.kubernetes.io/component"]),
            ("007", part)
        );
        assert_eq!(pod.annotations()["note"], "x: {{ y }}");
        assert_eq!(variable(&pod, "TZ").unwrap(), "Asia/Tokyo");
        if ["egress", "browser"].contains(&part) {
            assert_out_of_the_mesh(&pod);
        }
        let spec = to_value(pod.spec).unwrap();
        assert_eq!((&spec["priorityClassName"], &spec["affinity"]), (&json!("agents"), &affinity));
        let last = |list: &Value| list.as_array().unwrap().last().unwrap()["name"].clone();
        assert_eq!(
            [last(&spec["volumes"]), last(&spec["containers"][0]["volumeMounts"])],
            ["fonts"; 2]
        );
    }

    // An added label may bring the pods under somebody else's NetworkPolicy.
    let spec = json!({"podSelector": {"matchLabels": {"team": "007"}}, "egress": [{}]});
    let open = json!({"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": {"name": "team"}, "spec": spec});
    cluster.kubectl("create -f -", &open.to_string()).await;
    cluster.policy_says("shop", "ForeignNetworkPolicy").await;
}

#[tokio::test]
async fn an_autoscaler_may_remove_a_warm_pod_and_no_sessions_pod() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({"warmBrowsers": 1})).await;
    let warm = eventually("a warm pod", async || cluster.all::<Pod>().await.pop()).await;
    assert_out_of_the_mesh(&warm);
    assert!(
        warm.annotations()[SAFE_TO_EVICT] == "true"
            && !warm.annotations().contains_key(DO_NOT_DISRUPT)
    );
    let _browser = cluster.start(&warm, Isolation::Proven).await;
    cluster.warm("shop", 1).await;
    cluster.session("claims", json!({})).await;
    cluster.session_says("claims", "Ready", "BrowserReady").await;
    cluster.session("cold", json!({"headed": true})).await;
    assert_eq!(cluster.pod_of("claims").await.uid(), warm.uid());
    for name in ["claims", "cold"] {
        let pod = cluster.pod_of(name).await;
        assert_eq!(
            [&pod.annotations()[SAFE_TO_EVICT], &pod.annotations()[DO_NOT_DISRUPT]],
            ["false", "true"]
        );
    }
}

#[tokio::test]
async fn a_browsers_disk_is_always_set_and_the_browser_is_told_the_pods_own_limit() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    let disk =
        |kind: &str, size| json!({"pod": {"resources": {kind: {"ephemeral-storage": size}}}});
    for (name, policy, expected) in [
        ("default", json!({}), ["2Gi", "2Gi"]),
        ("diagnoses", json!({"actions": {"grants": ["Diagnostics"]}}), ["5Gi", "5Gi"]),
        ("memory", json!({"pod": {"resources": {"limits": {"memory": "1Gi"}}}}), ["2Gi", "2Gi"]),
        ("limit", disk("limits", "1Gi"), ["1Gi", "1Gi"]),
        ("small", disk("requests", "500Mi"), ["500Mi", "2Gi"]),
        ("large", disk("requests", "8Gi"), ["8Gi", "8Gi"]),
    ] {
        cluster.policy(name, policy).await;
        cluster.session(name, json!({ "policy": name })).await;
        let container = to_value(cluster.pod_of(name).await.spec).unwrap()["containers"][0].take();
        let set =
            ["requests", "limits"].map(|kind| &container["resources"][kind]["ephemeral-storage"]);
        assert_eq!(set, expected, "{name}");
        assert!(container["env"].to_string().contains("limits.ephemeral-storage"));
    }
}

/// OpenShift's `restricted-v2` is restricted Pod Security, with ids that it assigns itself.
#[tokio::test]
async fn on_openshift_no_pod_names_a_user_or_a_group() {
    let cluster = Installation::new().await;
    let _controller = cluster.controller().await;
    cluster.policy("shop", json!({})).await;
    cluster.session("s", json!({})).await;
    let render = "helm template cloche charts/cloche";
    let plain = cluster.plane.run(render, "").await.unwrap();
    assert!(plain.contains("fsGroup: 65532"));
    let render = format!("{render} --api-versions security.openshift.io/v1");
    let chart = cluster.plane.run(&render, "").await.unwrap();
    for text in [chart, to_value(cluster.pod_of("s").await.spec).unwrap().to_string()] {
        assert!(text.contains("runAsNonRoot"));
        assert!(
            !["runAsUser", "runAsGroup", "fsGroup:"].iter().any(|it| text.contains(it)),
            "{text}"
        );
    }
}

#[tokio::test]
async fn two_releases_of_one_name_get_roles_of_their_own_and_an_uninstall_leaves_no_lease() {
    let (first, second) = (Installation::new().await, Installation::new().await);
    let roles = json!({"auth": {"serviceAccounts": {"createRoles": true}}});
    for cluster in [&first, &second, &first, &second] {
        upgrade(cluster, &roles).await.unwrap();
    }
    let namespace = &second.settings.system_namespace;
    let get = format!("kubectl get clusterrole cloche-{namespace}-agent");
    first.plane.run(&get, "").await.unwrap();

    let controller = first.controller().await;
    let leases = Api::<Lease>::namespaced(first.admin.clone(), &first.settings.system_namespace);
    let lease = async || leases.get_opt("cloche-controller").await.unwrap();
    eventually("an owner", async || lease().await.filter(|it| !it.owner_references().is_empty()))
        .await;
    drop(controller);
    let uninstall = format!("helm uninstall cloche -n {}", first.settings.system_namespace);
    first.plane.run(&uninstall, "").await.unwrap();
    eventually("the Lease to go", async || lease().await.is_none().then_some(())).await;
    upgrade(&second, &roles).await.unwrap();
    first.plane.run(&get, "").await.unwrap();
}
