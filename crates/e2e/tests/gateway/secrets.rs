//! Placeholders, from the policy's Secret to the site's server.

use cloche_testkit::{Gateway, Site};
use serde_json::json;

use crate::approvals::Desk;
use crate::audit::stored_bytes_hold;
use crate::get;

const PASSWORD: &str = "fixture-password-7391";

/// Its sign-in is held, so that an approval could show the secret.
fn with_secret(site: &Site) -> Gateway {
    let (file, port) = (tempfile::NamedTempFile::new().unwrap(), site.port);
    let documents = format!(
        "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\nmetadata: {{name: default}}\nspec:\n  \
         egress: {{allow: [{{host: 127.0.0.1, ports: [{port}]}}]}}\n  \
         approvals: {{rules: [{{kind: AccountChange, paths: [/login]}}]}}\n  \
         secrets: [{{name: shop, secretKeyRef: {{name: shop, key: password}}, hosts: [127.0.0.1]}}]\n\
         ---\napiVersion: v1\nkind: Secret\nmetadata: {{name: shop}}\n\
         stringData: {{password: {PASSWORD}}}\n"
    );
    std::fs::write(&file, documents).unwrap();
    Gateway::start_with(&["--policy", file.path().to_str().unwrap()], &[("CLOCHE_LOG", "trace")])
}

#[tokio::test]
async fn an_agent_logs_in_with_a_secret_that_no_reply_approval_log_or_store_holds() {
    let site = Site::start();
    let gateway = with_secret(&site);
    let page = gateway.ok("", "browser_navigate", json!({ "url": site.url("/login") })).await;
    assert!(page.contains("Secret: {{secret:shop}} can be typed on 127.0.0.1"), "{page}");
    let id = crate::rpc::opened(&page);
    let known = get(&gateway, &format!("/sessions/{id}")).await["secrets"].clone();
    assert_eq!(known, json!([{ "name": "shop", "hosts": ["127.0.0.1"] }]));

    let typing = |text| json!({ "target": "[name=password]", "text": text });
    gateway.fails(&id, "browser_type", typing("{{secret:bank}}"), "blocked_by_policy").await;
    let no_seed =
        gateway.fails(&id, "browser_type", typing("{{totp:shop}}"), "invalid_argument").await;
    gateway.ok(&id, "browser_type", json!({ "target": "[name=user]", "text": "ada" })).await;
    let typed = gateway.ok(&id, "browser_type", typing("{{secret:shop}}")).await;
    let click = json!({ "target": "form button" });
    let held = gateway.fails(&id, "browser_click", click, "approval_required").await;
    let approvals = get(&gateway, "/approvals").await;
    let approval = approvals[0]["id"].as_str().unwrap();
    gateway.rest(&format!("POST /approvals/{approval}/approve"), json!({})).await;
    let done =
        gateway.ok("", "browser_wait_for_approval", json!({ "approval_id": approval })).await;
    site.passes("login").await;

    let trail = get(&gateway, "/audit/events").await.to_string();
    assert!(trail.contains(r#""secrets":[{"name":"shop","totp":false}]"#), "{trail}");
    for seen in [no_seed, typed, held, approvals.to_string(), done, trail, gateway.log()] {
        assert!(!seen.contains(PASSWORD), "{seen}");
    }
    assert!(!stored_bytes_hold(&gateway, PASSWORD.as_bytes()));
}

#[tokio::test]
async fn text_that_is_typed_as_sensitive_over_rest_is_hidden_from_then_on() {
    let desk = Desk::open("", &[]).await;
    let shown = async || desk.gateway.ok(&desk.id, "browser_snapshot", json!({})).await;
    desk.act("type", json!({ "selector": "#field", "text": "open-words" })).await;
    assert!(shown().await.contains("open-words"));
    let typing = json!({ "selector": "#field", "text": "first-hidden", "sensitive": true });
    let action =
        json!({ "action": "type", "selector": "#field", "text": "next-hidden", "sensitive": true });
    for (route, body) in [("type", typing), ("execute", json!({ "action": action }))] {
        assert_eq!(desk.act(route, body).await.0, 200);
        assert!(!shown().await.contains("-hidden"), "{route}");
        desk.act("reload", json!({})).await;
    }
}

#[tokio::test]
async fn a_start_url_takes_no_placeholder() {
    let site = Site::start();
    let start_url = format!("http://ada:{{{{secret:shop}}}}@{}/", site.host());
    let (status, answer) =
        with_secret(&site).rest("POST /sessions", json!({ "start_url": start_url })).await;
    assert!(status == 400 && answer.to_string().contains("takes no secret"), "{answer}");
}

#[tokio::test]
async fn our_own_log_is_scrubbed() {
    let script = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&script, "#!/bin/sh\necho 'ask ada@example.com' >&2\nexit 1\n").unwrap();
    std::fs::set_permissions(&script, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let broken = Gateway::start(&["--chromium", script.to_str().unwrap()]);
    assert_eq!(broken.rest("POST /sessions", json!({})).await.0, 502);
    cloche_testkit::eventually("it was logged", async || broken.log().contains("ask [hidden]"))
        .await;
    assert!(!broken.log().contains("ada@example.com"), "{}", broken.log());
}
