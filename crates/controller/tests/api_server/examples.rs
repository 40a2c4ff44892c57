//! The chart with the values in deploy/examples/values, as a real API server takes it.

use cloche_testkit::cluster::ControlPlane;
use serde_json::{Value, json};

/// The objects as they would be stored. This server has no CRDs but ours, so those that need
/// others are left out.
async fn admitted(example: &str) -> Vec<Value> {
    let plane = ControlPlane::shared();
    let render = format!(
        "helm template example charts/cloche -n default --kube-version 1.34.0 \
         -f deploy/examples/values/{example}.yaml --set sessionNamespace=default \
         --set tenantNamespaces={{default}},monitoring.serviceMonitor.enabled=false,monitoring.alerts=false"
    );
    let rendered = plane.run(&render, "").await.unwrap();
    let apply = "kubectl apply --dry-run=server --validate=strict -o json -f -";
    let printed = plane.run(apply, &rendered).await.unwrap();
    let mut values = serde_json::Deserializer::from_str(&printed).into_iter::<Value>();
    values.next().unwrap().unwrap()["items"].as_array().unwrap().clone()
}

fn find<'a>(objects: &'a [Value], kind: &str, part: &str) -> Option<&'a Value> {
    let name = format!("example-cloche-{part}");
    objects.iter().find(|it| it["kind"] == kind && it["metadata"]["name"] == name)
}

fn gateway_pod(objects: &[Value]) -> &Value {
    &find(objects, "Deployment", "gateway").unwrap()["spec"]["template"]["spec"]
}

fn variable<'a>(container: &'a Value, name: &str) -> &'a Value {
    container["env"].as_array().unwrap().iter().find(|it| it["name"] == name).expect(name)
}

#[tokio::test]
async fn each_way_in_gives_the_gateway_its_public_address() {
    for (example, address) in [
        ("ingress", "https://cloche.example.com"),
        ("tailscale", "https://cloche.example-tailnet.ts.net"),
        ("cloudflare-access", "https://cloche.example.com"),
    ] {
        let objects = admitted(example).await;
        let gateway = &gateway_pod(&objects)["containers"][0];
        assert_eq!(variable(gateway, "CLOCHE_PUBLIC_URL")["value"], address);
    }
}

#[tokio::test]
async fn the_tunnel_and_the_gateway_share_its_state_and_none_of_their_keys() {
    let objects = admitted("tunnel").await;
    let pod = gateway_pod(&objects);
    let (tunnel, gateway) = (&pod["initContainers"][0], &pod["containers"][0]);
    let file = |container| variable(container, "CLOCHE_TUNNEL_STATUS_FILE");
    assert_eq!(file(tunnel), file(gateway));
    assert_eq!(variable(tunnel, "CLOCHE_UNSAFE_PUBLIC_BIND")["value"], "false");
    let mounts = |container: &Value| {
        let mounts = container["volumeMounts"].as_array().unwrap().iter();
        Vec::from_iter(mounts.map(|it| it["name"].as_str().unwrap().to_owned()))
    };
    let mut shared = mounts(tunnel);
    shared.retain(|name| mounts(gateway).contains(name));
    assert_eq!(shared, ["tunnel"]);
}

#[tokio::test]
async fn on_postgres_and_s3_the_gateway_has_no_claim_and_rolls_with_time_to_drain() {
    let objects = admitted("company").await;
    assert_eq!(find(&objects, "PersistentVolumeClaim", "store"), None);
    assert!(find(&objects, "HorizontalPodAutoscaler", "gateway").is_some());
    for part in ["controller", "egress", "gateway"] {
        let strategy = &find(&objects, "Deployment", part).unwrap()["spec"]["strategy"];
        assert_eq!(strategy["rollingUpdate"]["maxUnavailable"], 0, "{part}");
        assert!(find(&objects, "PodDisruptionBudget", part).is_some(), "{part}");
    }
    let pod = gateway_pod(&objects);
    let gateway = &pod["containers"][0];
    assert_eq!(variable(gateway, "CLOCHE_DRAIN_TIMEOUT")["value"], "60s");
    assert!(pod["terminationGracePeriodSeconds"].as_u64().unwrap() > 65);
    let database = &variable(gateway, "CLOCHE_DATABASE_URL")["valueFrom"]["secretKeyRef"];
    assert_eq!(*database, json!({ "name": "cloche-postgres", "key": "url" }));
}
