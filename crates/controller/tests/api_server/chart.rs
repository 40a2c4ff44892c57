//! What the chart and the plain manifests install.

use k8s_openapi::api::apps::v1::Deployment;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::api::networking::v1::Ingress;
use kube::Api;
use serde_json::{Value, json, to_value};

use crate::stage::{Kind, Plane, Stage};

async fn installed<K: Kind + serde::Serialize>(stage: &Stage, name: &str) -> Value {
    let api = Api::<K>::namespaced(stage.admin.clone(), &stage.settings.system_namespace);
    to_value(api.get(name).await.unwrap()).unwrap()
}

async fn pod_spec(stage: &Stage, component: &str) -> Value {
    let mut deployment = installed::<Deployment>(stage, &format!("cloche-{component}")).await;
    deployment["spec"]["template"]["spec"].take()
}

#[tokio::test]
async fn each_component_mounts_only_its_own_keys() {
    let stage = Stage::new().await;
    for (component, keys) in [
        ("controller", &["controller", "gateway", "egress"][..]),
        ("gateway", &["gateway", "token"]),
        ("egress", &["egress"]),
    ] {
        let items: Vec<_> = keys.iter().map(|key| json!({"key": key, "path": key})).collect();
        assert_eq!(
            pod_spec(&stage, component).await["volumes"][0]["secret"]["items"],
            json!(items)
        );
    }
}

#[tokio::test]
async fn an_upgrade_that_adds_an_ingress_keeps_the_keys_and_tells_the_gateway_its_name() {
    let stage = Stage::new().await;
    let keys = installed::<Secret>(&stage, "cloche-keys").await["data"].take();
    let upgrade = format!(
        "helm upgrade cloche charts/cloche -n {} --reset-then-reuse-values \
         --set ingress.enabled=true,ingress.host=cloche.test,isolationProof=false",
        stage.settings.system_namespace
    );
    let notes = stage.plane.run(&upgrade, "").await.unwrap();
    assert!(notes.contains("THE ISOLATION PROOF IS OFF"), "{notes}");
    assert_eq!(installed::<Secret>(&stage, "cloche-keys").await["data"], keys);
    let tls = installed::<Ingress>(&stage, "cloche-gateway").await["spec"]["tls"].take();
    assert_eq!(tls, json!([{"hosts": ["cloche.test"], "secretName": "cloche-tls"}]));
    for (component, name, ending) in [
        ("gateway", "CLOCHE_ALLOWED_HOST", ".svc.cluster.local,cloche.test"),
        ("gateway", "CLOCHE_PUBLIC_URL", "https://cloche.test"),
        ("controller", "CLOCHE_ISOLATION_PROOF", "false"),
    ] {
        let spec = pod_spec(&stage, component).await;
        let mut variables = spec["containers"][0]["env"].as_array().unwrap().iter();
        let value = &variables.find(|variable| variable["name"] == name).unwrap()["value"];
        assert!(value.as_str().unwrap().ends_with(ending), "{name}={value}");
    }
}

#[tokio::test]
async fn no_component_may_read_secrets_and_only_the_controller_may_touch_pods() {
    let stage = Stage::new().await;
    let namespace = &stage.settings.session_namespace;
    for (component, deed, allowed) in [
        ("controller", "create pods", true),
        ("controller", "get secrets", false),
        ("controller", "create pods --subresource exec", false),
        ("controller", "patch browserpolicies", false),
        ("gateway", "create browsersessions", true),
        ("gateway", "patch browsersessions --subresource status", false),
        ("gateway", "patch browserpolicies", false),
        ("gateway", "create pods", false),
        ("gateway", "get secrets", false),
        ("egress", "create browsersessions", false),
        ("egress", "get secrets", false),
    ] {
        let ask =
            format!("kubectl auth can-i {deed} -n {namespace} --as {}", stage.account(component));
        let (Ok(answer) | Err(answer)) = stage.plane.run(&ask, "").await;
        assert_eq!(answer.trim(), if allowed { "yes" } else { "no" }, "{component}: {deed}");
    }
}

#[tokio::test]
async fn the_plain_manifests_and_the_examples_apply() {
    let plane = Plane::shared();
    let said = plane.run("kubectl apply -f deploy/cloche.yaml", "").await.unwrap();
    assert!(!said.contains("Warning"), "{said}");
    plane.run("kubectl apply -n cloche -f deploy/examples", "").await.unwrap();
    let printed = plane.run("kubectl get browserpolicies -n cloche -o yaml", "").await.unwrap();
    assert_eq!(cloche_api::read_policies("printed", printed.as_bytes()).unwrap().len(), 3);
}
