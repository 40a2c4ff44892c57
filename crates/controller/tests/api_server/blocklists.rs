//! The proxy's blocklists in a cluster.

use std::io::Write;
use std::time::Duration;

use cloche_egress::Blocklists;
use cloche_policy::Policy;
use cloche_testkit::cluster::{Installation, eventually};
use flate2::write::GzEncoder;
use serde_json::{Value, from_value, json};
use tokio::sync::watch;

use crate::proxy::relay;

fn denying(cluster: &Installation, source: Value) -> Policy {
    let namespace = &cluster.settings.session_namespace;
    from_value(json!({"namespace": namespace, "egress": {"denyFrom": [source]}})).unwrap()
}

/// Waits for `www.bad.test` to be refused with these words, or with none to be let through.
async fn says(lists: &Blocklists, policy: &Policy, words: Option<&str>) {
    eventually(&format!("the blocklist to say {words:?}"), async || {
        let verdict = lists.follow(policy).check(&"www.bad.test".parse().unwrap(), &[]).await;
        match (verdict, words) {
            (Ok(()), None) => Some(()),
            (Err(reason), Some(words)) => reason.contains(words).then_some(()),
            _ => None,
        }
    })
    .await;
}

#[tokio::test]
async fn a_config_map_is_followed_plain_or_gzipped_and_fails_closed_when_it_cannot_be_read() {
    let cluster = Installation::new().await;
    let (mut config, connected) = (cluster.config_of("egress").await, watch::Sender::new(true));
    let upstream = config.cluster_url.authority().unwrap().to_string();
    let relay = relay(upstream, connected.subscribe()).await;
    config.cluster_url = format!("https://{relay}").parse().unwrap();
    let lists = Blocklists::cluster(config.try_into().unwrap(), None, Duration::from_secs(1));
    let policy = denying(&cluster, json!({"configMapKeyRef": {"name": "bad", "key": "hosts"}}));
    says(&lists, &policy, Some("no such ConfigMap")).await;
    cluster.kubectl("create configmap bad --from-literal hosts=other.test", "").await;
    says(&lists, &policy, None).await;
    connected.send_replace(false);
    says(&lists, &policy, Some("cannot read ConfigMaps")).await;
    connected.send_replace(true);
    says(&lists, &policy, None).await;

    let file = tempfile::NamedTempFile::new().unwrap();
    let mut packed = GzEncoder::new(file.as_file(), Default::default());
    packed.write_all(b"0.0.0.0 bad.test\n").unwrap();
    packed.finish().unwrap();
    cluster.kubectl("delete configmap bad", "").await;
    let create = format!("create configmap bad --from-file hosts={}", file.path().display());
    cluster.kubectl(&create, "").await;
    says(&lists, &policy, Some("is refused by the blocklist")).await;
}

#[tokio::test]
async fn in_a_cluster_a_file_is_read_only_from_the_mounted_folder() {
    let cluster = Installation::new().await;
    let root = tempfile::tempdir().unwrap();
    let (folder, outside) = (root.path().join("lists"), root.path().join("outside"));
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("inside"), "bad.test").unwrap();
    std::fs::write(&outside, "bad.test").unwrap();
    std::os::unix::fs::symlink(&outside, folder.join("link")).unwrap();
    let lists = Blocklists::cluster(cluster.admin.clone(), Some(folder), Duration::ZERO);
    let inside = denying(&cluster, json!({"file": "inside"}));
    says(&lists, &inside, Some("is refused by the blocklist")).await;
    for file in ["../outside", "link", outside.to_str().unwrap(), "absent"] {
        says(&lists, &denying(&cluster, json!({"file": file})), Some("has no such file")).await;
    }
    let unmounted = Blocklists::cluster(cluster.admin.clone(), None, Duration::ZERO);
    says(&unmounted, &inside, Some("no blocklist folder")).await;
}
