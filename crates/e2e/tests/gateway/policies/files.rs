use cloche_testkit::{Gateway, Site, eventually};
use serde_json::json;

use super::{Folder, Ran, policy};

const RULE: &str = "{name: login, secretKeyRef: {name: shop, key: password}, hosts: [127.0.0.1]}";

fn secret(namespace: &str, password: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Secret\nmetadata: {{name: shop, namespace: {namespace}}}\n\
         stringData: {{password: {password}}}\n---\n"
    )
}

#[test]
fn a_secret_or_blocklist_that_is_missing_stops_the_start_and_is_named() {
    let folder = Folder::with(&[
        ("p.yaml", &policy("{name: shop}", &format!("{{secrets: [{RULE}]}}"))),
        ("theirs.yaml", &secret("other", "hunter2")),
        ("ours.yaml", &secret("default", "hunter2")),
        ("list.yaml", &policy("{name: a}", "{egress: {denyFrom: [{file: gone.txt}]}}")),
    ]);
    for (files, says) in [
        ("p.yaml", "key \"password\" of a Secret \"shop\" in the namespace \"default\""),
        ("p.yaml,theirs.yaml", "Add that Secret"),
        ("p.yaml,ours.yaml,ours.yaml", "is in an earlier file too"),
        ("ours.yaml", "holds a BrowserPolicy"),
        ("list.yaml", "gone.txt"),
    ] {
        let Ran { code, stderr, .. } = folder.run(&format!("mcp --data-dir data --policy {files}"));
        assert!(code != 0 && stderr.contains(says), "{files}: {stderr}");
        assert!(!stderr.contains("hunter2"));
    }
}

#[tokio::test]
async fn two_namespaces_with_the_same_names_keep_their_own_secrets_and_limits() {
    let site = Site::start();
    let spec = format!(
        "{{egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}, actions: {{mode: Allow}}, \
         secrets: [{RULE}], limits: {{maxSessions: 1}}}}",
        site.port
    );
    let tenants = [("one", "not-the-password"), ("two", "fixture-password-7391")];
    let file = tenants.map(|(namespace, password)| {
        policy(&format!("{{name: shop, namespace: {namespace}}}"), &spec)
            + &secret(namespace, password)
    });
    let folder = Folder::with(&[("p.yaml", &file.concat())]);
    let gateway = Gateway::start(&["--policy", &folder.path("p.yaml")]);
    for (namespace, logins) in [("one", json!(null)), ("two", json!(["ada"]))] {
        let start_url = site.url("/login");
        let id = gateway
            .open(json!({"namespace": namespace, "policy": "shop", "start_url": start_url}))
            .await;
        gateway.ok(&id, "browser_type", json!({"target": "[name=user]", "text": "ada"})).await;
        let typing =
            json!({"target": "[name=password]", "text": "{{secret:login}}", "submit": true});
        gateway.ok(&id, "browser_type", typing).await;
        assert_eq!(site.outcomes().await["events"]["login"], logins, "{namespace}");
    }
}

#[tokio::test]
async fn a_page_on_a_blocklist_is_never_reached_and_the_verdict_is_in_the_audit() {
    let site = Site::start();
    let spec = format!(
        "{{egress: {{allow: [{{host: '*.localhost', ports: [{}]}}], \
         denyFrom: [configMapKeyRef: {{name: bad, key: hosts}}]}}, actions: {{grants: [Downloads]}}}}",
        site.port
    );
    let list =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: bad}\ndata: {hosts: bad.localhost}";
    let folder = Folder::with(&[("p.yaml", &(policy("{name: shop}", &spec) + list))]);
    let gateway = Gateway::start(&["--policy", &folder.path("p.yaml")]);
    let id = gateway.open(json!({})).await;
    // The site records each request for /account.
    let at = |host| json!({"url": format!("http://{host}.localhost:{}/account", site.port)});
    let refusal = gateway.fails(&id, "browser_navigate", at("www.bad"), "blocked_by_policy").await;
    assert!(refusal.contains("blocklist"), "{refusal}");
    gateway.ok(&id, "browser_navigate", at("good")).await;
    assert_eq!(site.outcomes().await["events"]["secrets"], json!([false]));
    let query = format!("GET /audit/events?event_type=egress&status=blocked&session_id={id}");
    let recorded = async || {
        let events = gateway.rest(&query, json!(null)).await.1;
        let target = format!("www.bad.localhost:{}", site.port);
        events.as_array().unwrap().iter().any(|event| event["action"] == target)
    };
    eventually("the verdict was recorded", recorded).await;
}
