//! What the chart and the plain manifests install.

use cloche_testkit::cluster::{ControlPlane, Installation, Kind};
use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, Secret};
use k8s_openapi::api::networking::v1::Ingress;
use kube::Api;
use serde_json::{Value, json, to_value};

async fn installed<K: Kind + serde::Serialize>(cluster: &Installation, name: &str) -> Value {
    let api = Api::<K>::namespaced(cluster.admin.clone(), &cluster.settings.system_namespace);
    to_value(api.get(name).await.unwrap()).unwrap()
}

async fn pod_spec(cluster: &Installation, component: &str) -> Value {
    let mut deployment = installed::<Deployment>(cluster, &format!("cloche-{component}")).await;
    deployment["spec"]["template"]["spec"].take()
}

#[tokio::test]
async fn each_component_mounts_only_its_own_keys() {
    let cluster = Installation::new().await;
    for (component, keys) in [
        ("controller", &["controller", "gateway", "egress"][..]),
        ("gateway", &["gateway", "verdicts", "encryption", "tokens"]),
        ("egress", &["egress", "verdicts"]),
    ] {
        let items: Vec<_> = keys.iter().map(|key| json!({"key": key, "path": key})).collect();
        assert_eq!(
            pod_spec(&cluster, component).await["volumes"][0]["secret"]["items"],
            json!(items)
        );
    }
}

#[tokio::test]
async fn an_upgrade_that_adds_an_ingress_keeps_the_keys_and_tells_the_gateway_its_name() {
    let cluster = Installation::new().await;
    let keys = installed::<Secret>(&cluster, "cloche-keys").await["data"].take();
    let upgrade = format!(
        "helm upgrade cloche charts/cloche -n {} --reset-then-reuse-values \
         --set ingress.enabled=true,ingress.host=cloche.test,isolationProof=false",
        cluster.settings.system_namespace
    );
    let notes = cluster.plane.run(&upgrade, "").await.unwrap();
    assert!(notes.contains("THE ISOLATION PROOF IS OFF"), "{notes}");
    assert_eq!(installed::<Secret>(&cluster, "cloche-keys").await["data"], keys);
    let tls = installed::<Ingress>(&cluster, "cloche-gateway").await["spec"]["tls"].take();
    assert_eq!(tls, json!([{"hosts": ["cloche.test"], "secretName": "cloche-tls"}]));
    for (component, name, ending) in [
        ("gateway", "CLOCHE_ALLOWED_HOST", ".svc.cluster.local,cloche.test"),
        ("gateway", "CLOCHE_PUBLIC_URL", "https://cloche.test"),
        ("controller", "CLOCHE_ISOLATION_PROOF", "false"),
    ] {
        let spec = pod_spec(&cluster, component).await;
        let mut variables = spec["containers"][0]["env"].as_array().unwrap().iter();
        let value = &variables.find(|variable| variable["name"] == name).unwrap()["value"];
        assert!(value.as_str().unwrap().ends_with(ending), "{name}={value}");
    }
}

#[tokio::test]
async fn only_the_gateway_may_get_secrets_and_only_the_controller_may_touch_pods() {
    let cluster = Installation::new().await;
    let namespace = &cluster.settings.session_namespace;
    let own_keys = format!("get secrets/cloche-keys -n {}", cluster.settings.system_namespace);
    for (component, deed, allowed) in [
        ("controller", "create pods", true),
        ("controller", "get secrets", false),
        ("controller", "create pods --subresource exec", false),
        ("controller", "patch browserpolicies", false),
        ("gateway", "create browsersessions", true),
        ("gateway", "patch browsersessions", true),
        ("gateway", "patch browsersessions --subresource status", false),
        ("gateway", "patch browserpolicies", false),
        ("gateway", "create pods", false),
        ("gateway", "get secrets", true),
        ("gateway", "list secrets", false),
        ("gateway", "watch secrets", false),
        ("gateway", &own_keys, false),
        ("egress", "get configmaps", true),
        ("egress", "list configmaps", false),
        ("egress", "create browsersessions", false),
        ("egress", "get secrets", false),
    ] {
        let ask =
            format!("kubectl auth can-i -n {namespace} {deed} --as {}", cluster.account(component));
        let (Ok(answer) | Err(answer)) = cluster.plane.run(&ask, "").await;
        assert_eq!(answer.trim(), if allowed { "yes" } else { "no" }, "{component}: {deed}");
    }
}

#[tokio::test]
async fn the_gateway_runs_in_production_mode_alone_on_a_store_that_outlives_an_uninstall() {
    let cluster = Installation::new().await;
    let spec = installed::<Deployment>(&cluster, "cloche-gateway").await["spec"].take();
    assert_eq!((&spec["replicas"], &spec["strategy"]["type"]), (&json!(1), &json!("Recreate")));
    let pod = &spec["template"]["spec"];
    let production = json!({"name": "CLOCHE_PRODUCTION", "value": "true"});
    assert!(pod["containers"][0]["env"].as_array().unwrap().contains(&production));
    assert_eq!(pod["volumes"][1]["persistentVolumeClaim"]["claimName"], "cloche-store");

    let keys = installed::<Secret>(&cluster, "cloche-keys").await["data"].take();
    let namespace = &cluster.settings.system_namespace;
    let install = format!(
        "helm upgrade --install cloche charts/cloche -n {namespace} --skip-crds \
         --set auth.serviceAccounts.createRoles=false"
    );
    let two = cluster.plane.run(&format!("{install},gateway.replicas=2"), "").await;
    assert!(two.unwrap_err().contains("SQLite"));
    cluster.plane.run(&format!("helm uninstall cloche -n {namespace}"), "").await.unwrap();
    let claim = installed::<PersistentVolumeClaim>(&cluster, "cloche-store").await;
    assert!(claim["metadata"]["deletionTimestamp"].is_null());
    cluster.plane.run(&install, "").await.unwrap();
    assert_eq!(installed::<Secret>(&cluster, "cloche-keys").await["data"], keys);
}

#[tokio::test]
async fn the_plain_manifests_and_the_examples_apply() {
    let plane = ControlPlane::shared();
    let said = plane.run("kubectl apply -f deploy/cloche.yaml", "").await.unwrap();
    assert!(!said.contains("Warning"), "{said}");
    plane.run("kubectl apply -n cloche -f deploy/examples", "").await.unwrap();
    let printed = plane.run("kubectl get browserpolicies -n cloche -o yaml", "").await.unwrap();
    assert_eq!(
        cloche_api::read_policy_file("printed", printed.as_bytes()).unwrap().policies.len(),
        5
    );
}

#[tokio::test]
async fn no_render_holds_a_key_so_applying_one_replaces_none() {
    let cluster = Installation::new().await;
    let keys = installed::<Secret>(&cluster, "cloche-keys").await["data"].take();
    let namespace = &cluster.settings.system_namespace;
    let render = format!(
        "helm template cloche charts/cloche -n {namespace} --set auth.serviceAccounts.createRoles=false"
    );
    let rendered = cluster.plane.run(&render, "").await.unwrap();
    assert_eq!(rendered, cluster.plane.run(&render, "").await.unwrap());
    assert!(!rendered.contains("\nkind: Secret\n") && rendered.contains("\nkind: Job\n"));
    cluster.plane.run("kubectl apply -f -", &rendered).await.unwrap();
    assert_eq!(installed::<Secret>(&cluster, "cloche-keys").await["data"], keys);

    for (verb, allowed) in [("create", "yes"), ("update", "no"), ("delete", "no"), ("get", "no")] {
        let ask = format!(
            "kubectl auth can-i -n {namespace} {verb} secrets --as {}",
            cluster.account("keys")
        );
        let (Ok(answer) | Err(answer)) = cluster.plane.run(&ask, "").await;
        assert_eq!(answer.trim(), allowed, "{verb}");
    }
}
