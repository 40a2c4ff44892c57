//! `cloche doctor --cluster` on a real API server. It has no node, so the test writes the statuses
//! that a kubelet would lead to.

use cloche_testkit::{cloche, eventually};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use super::telemetry::Receiver;
use super::{Running, doctor};
use crate::identity::service_accounts::Plane;

fn set_status(plane: &Plane, object: &str, status: &Value) {
    let patch = json!({ "status": status });
    plane.run(&format!("kubectl patch {object} --subresource status --type merge -p {patch}"));
}

fn create(plane: &Plane, object: &Value) {
    let file = plane.folder.join("object.json");
    std::fs::write(&file, object.to_string()).unwrap();
    plane.run(&format!("kubectl create -f {}", file.display()));
}

fn controller(plane: &Plane, traces: &str) -> Running {
    let mut controller = cloche();
    controller.args(["controller", "--browser-image=browser", "--health-listen=127.0.0.1:0"]);
    controller.arg("--policy-caps=default: {pod: {runtimeClasses: [missing]}}");
    for key in ["controller", "gateway", "egress"] {
        std::fs::write(plane.folder.join(key), key.repeat(8)).unwrap();
        controller.arg(format!("--{key}-secret-file")).arg(plane.folder.join(key));
    }
    controller.env("OTEL_EXPORTER_OTLP_ENDPOINT", traces).env("OTEL_BSP_SCHEDULE_DELAY", "100");
    Running::start(controller.env("KUBECONFIG", plane.folder.join("kubeconfig")))
}

/// Gives the doctor's session this `Ready`, and an `Isolated` like it.
async fn play_controller(plane: &Plane, phase: &str, status: &str, reason: &str) {
    let session = || plane.run("kubectl get browsersessions -o name");
    eventually("the doctor made a session", async || !session().is_empty()).await;
    let conditions = ["Ready", "Isolated"].map(|kind| {
        json!({ "type": kind, "status": status, "reason": reason, "message": "so", "lastTransitionTime": "2026-01-01T00:00:00Z" })
    });
    let status = json!({ "phase": phase, "browser": "Chromium/1", "conditions": conditions });
    set_status(plane, &session(), &status);
}

#[test]
fn the_keys_are_made_once_and_a_second_run_leaves_them() {
    let plane = Plane::start();
    let create = || {
        let mut create = cloche();
        create
            .args(["keys", "create", "cloche-keys"])
            .env("KUBECONFIG", plane.folder.join("kubeconfig"));
        assert!(create.output().unwrap().status.success());
        plane.run("kubectl get secret cloche-keys -o jsonpath={.data}").parse::<Value>().unwrap()
    };
    let made = create();
    assert_eq!(create(), made);
    plane.run("kubectl delete secret cloche-keys");
    plane.run("helm install cloche charts/cloche --skip-crds");
    let names = |keys: &Value| Vec::from_iter(keys.as_object().unwrap().keys().cloned());
    assert_eq!(names(&create()), names(&made), "the chart's own Secret has the same keys");
}

#[tokio::test(flavor = "multi_thread")]
async fn the_doctor_leads_from_an_empty_cluster_to_a_session_and_reconciles_are_traced() {
    let plane = Plane::start();
    let kubeconfig = plane.folder.join("kubeconfig");
    let variables = [("KUBECONFIG", kubeconfig.to_str().unwrap())];
    let check =
        async |code, parts: &[&str]| doctor("--cluster -n default", &variables, code, parts).await;
    check(1, &["ok    cluster: Kubernetes v1.", "has no controller", "Install the chart"]).await;

    plane.run("helm install cloche charts/cloche --skip-crds");
    let labels =
        json!({ "app.kubernetes.io/name": "cloche", "app.kubernetes.io/component": "egress" });
    let spec = json!({ "serviceAccountName": "cloche-egress", "containers": [{ "name": "egress", "image": "none" }] });
    let metadata = json!({ "name": "proxy", "labels": labels });
    create(
        &plane,
        &json!({ "apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": spec }),
    );
    let container = json!({
        "name": "egress", "image": "none", "imageID": "", "ready": false, "restartCount": 0,
        "state": { "waiting": { "reason": "ImagePullBackOff" } },
    });
    set_status(&plane, "pod/proxy", &json!({ "containerStatuses": [container] }));
    check(1, &["FAIL  egress: 0 of 1", "set imageRegistry"]).await;

    for component in ["controller", "egress", "gateway"] {
        let ready = json!({ "replicas": 1, "readyReplicas": 1 });
        set_status(&plane, &format!("deploy/cloche-{component}"), &ready);
    }
    check(0, &["warn  session: there is no policy yet", "Failures: 0."]).await;
    let (metadata, spec) =
        (json!({ "name": "shop" }), json!({ "pod": { "runtimeClassName": "missing" } }));
    let policy = json!({ "apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserPolicy", "metadata": metadata, "spec": spec });
    create(&plane, &policy);
    check(1, &["policy default/shop: no controller has looked at it"]).await;

    let receiver = Receiver::start().await;
    let controller = controller(&plane, &receiver.url);
    plane.run("kubectl wait browserpolicy/shop --for condition=Ready --timeout 2m");
    check(1, &["FAIL  session: PodRefused", "admission rule", "was removed", "Failures: 1."]).await;
    let is_traced = |name: &str, object: &str| {
        receiver.spans().iter().any(|span| span.name == name && span.attributes.contains(object))
    };
    eventually("the reconciles were traced", async || {
        is_traced("reconcile BrowserPolicy", "shop")
            && is_traced("reconcile BrowserSession", "doctor-")
    })
    .await;
    drop(controller);

    tokio::join!(
        check(1, &["FAIL  session: NetworkPolicyNotEnforced", "Calico or Cilium"]),
        play_controller(&plane, "Failed", "False", "NetworkPolicyNotEnforced"),
    );
    tokio::join!(
        check(0, &["runs Chromium/1", "ok    isolation", "Failures: 0. Warnings: 0."]),
        play_controller(&plane, "Active", "True", "BrowserReady"),
    );
    assert_eq!(plane.run("kubectl get browsersessions -o name"), "");

    let config = std::fs::read_to_string(&kubeconfig).unwrap();
    let stranger = plane.folder.join("stranger");
    std::fs::write(&stranger, config.replace("user: {token", "user: {as: nobody, token")).unwrap();
    let as_stranger = [("KUBECONFIG", stranger.to_str().unwrap())];
    doctor("--cluster -n default", &as_stranger, 1, &["forbidden", "has that right"]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_doctor_goes_through_https_proxy_as_kubectl_does_and_warns_of_direct_under_cilium() {
    let plane = Plane::start();
    plane.run("helm install cloche charts/cloche --skip-crds");
    let names = json!({ "kind": "CiliumNode", "plural": "ciliumnodes" });
    let schema = json!({ "openAPIV3Schema": { "type": "object" } });
    let versions = json!([{ "name": "v2", "served": true, "storage": true, "schema": schema }]);
    create(
        &plane,
        &json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": { "name": "ciliumnodes.cilium.io" },
            "spec": { "group": "cilium.io", "scope": "Cluster", "names": names, "versions": versions },
        }),
    );
    create(
        &plane,
        &json!({
            "apiVersion": "cloche.dev/v1alpha1", "kind": "BrowserPolicy", "metadata": { "name": "crm" },
            "spec": { "egress": { "direct": [{ "cidr": "10.30.0.0/24" }] } },
        }),
    );
    plane.run("kubectl wait crd/ciliumnodes.cilium.io --for condition=Established");

    // Only the proxy knows this name.
    let (kubeconfig, renamed) = (plane.folder.join("kubeconfig"), plane.folder.join("renamed"));
    let config = std::fs::read_to_string(&kubeconfig).unwrap();
    let port = config.split("127.0.0.1:").nth(1).unwrap().split('"').next().unwrap().to_owned();
    let by_name = r#"tls-server-name: kubernetes, server: "https://cluster.invalid"#;
    std::fs::write(&renamed, config.replace(r#"server: "https://127.0.0.1"#, by_name)).unwrap();
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let proxy = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let (mut client, mut head) = (BufReader::new(client), String::new());
            while !head.ends_with("\r\n\r\n") {
                assert!(client.read_line(&mut head).await.unwrap() > 0);
            }
            assert!(head.starts_with("CONNECT cluster.invalid:"), "{head}");
            let mut server = TcpStream::connect(format!("127.0.0.1:{port}")).await.unwrap();
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await.unwrap();
            tokio::spawn(
                async move { tokio::io::copy_bidirectional(&mut client, &mut server).await },
            );
        }
    });
    for config in [&renamed, &kubeconfig] {
        let variables = [("KUBECONFIG", config.to_str().unwrap()), ("HTTPS_PROXY", &proxy)];
        let found = ["ok    cluster: Kubernetes v1.", "warn  policy default/crm: under Cilium"];
        doctor("--cluster -n default", &variables, 1, &found).await;
    }
}
