//! The gateway's reading of Secrets.

use cloche_backends::KubernetesBackend;
use cloche_protocol::{Code, Failure};
use cloche_sessions::PolicySource;
use cloche_testkit::cluster::Installation;
use secrecy::ExposeSecret;
use serde_json::json;

use crate::gateway::{PATIENT, replica};

const CREATE: &str = "create secret generic shop --from-file password=/dev/stdin";
const LABEL: &str = "label --overwrite secret shop cloche.dev/browser-secret";

async fn gateway(cluster: &Installation) -> KubernetesBackend {
    let place = json!({"name": "shop", "key": "password"});
    let rule = json!({"name": "login", "secretKeyRef": place, "hosts": ["shop.test"]});
    cluster.policy("shop", json!({"secrets": [rule]})).await;
    replica(cluster, PATIENT).await
}

async fn read(gateway: &KubernetesBackend) -> Result<String, Failure> {
    let policy = &gateway.policies()[0];
    Ok(gateway.secret(policy, &policy.secrets[0]).await?.expose_secret().to_owned())
}

#[tokio::test]
async fn a_secret_is_read_at_each_use_and_one_with_no_label_reads_as_missing() {
    let cluster = Installation::new().await;
    let gateway = gateway(&cluster).await;
    let missing = read(&gateway).await.unwrap_err();
    assert!(missing.code == Code::BlockedByPolicy && missing.message.contains("browser-secret"));
    cluster.kubectl(CREATE, "hunter2\n").await;
    assert_eq!(read(&gateway).await.unwrap_err(), missing);
    cluster.kubectl(&format!("{LABEL}=true"), "").await;
    assert_eq!(read(&gateway).await.unwrap(), "hunter2");
    cluster.kubectl(r#"patch secret shop -p {"stringData":{"password":"rotated"}}"#, "").await;
    assert_eq!(read(&gateway).await.unwrap(), "rotated");
    cluster.kubectl(&format!("{LABEL}=false"), "").await;
    assert_eq!(read(&gateway).await.unwrap_err(), missing);
}

#[tokio::test]
async fn a_labelled_secret_of_another_namespace_or_outside_the_charts_names_is_not_read() {
    let cluster = Installation::new().await;
    let gateway = gateway(&cluster).await;
    let system = &cluster.settings.system_namespace;
    cluster.kubectl(&format!("{CREATE} -n {system}"), "theirs").await;
    cluster.kubectl(&format!("{LABEL}=true -n {system}"), "").await;
    let missing = read(&gateway).await.unwrap_err();

    cluster.kubectl(CREATE, "ours").await;
    cluster.kubectl(&format!("{LABEL}=true"), "").await;
    assert_eq!(read(&gateway).await.unwrap(), "ours");
    let narrow = format!(
        "helm upgrade cloche charts/cloche -n {system} --reset-then-reuse-values \
         --set browserSecrets.names={{other}}"
    );
    cluster.plane.run(&narrow, "").await.unwrap();
    let refusal =
        cloche_testkit::cluster::eventually("RBAC to narrow", async || read(&gateway).await.err());
    assert_eq!(refusal.await, missing);
}

#[tokio::test]
async fn a_client_certificate_needs_a_label_of_its_own_which_lets_no_policy_type_its_key() {
    let cluster = Installation::new().await;
    let gateway = gateway(&cluster).await;
    let keys = "--from-literal tls.crt=chain --from-literal tls.key=key";
    cluster.kubectl(&format!("{CREATE} {keys}"), "hunter2").await;
    cluster.kubectl(&format!("{LABEL}=true"), "").await;
    let certificate = async || gateway.client_certificate(&gateway.policies()[0], "shop").await;
    assert!(certificate().await.err().unwrap().message.contains("cloche.dev/client-certificate"));
    cluster.kubectl(&format!("{LABEL}- cloche.dev/client-certificate=true"), "").await;
    assert_eq!(certificate().await.unwrap().key, b"key");
    assert!(read(&gateway).await.is_err());
}
