//! A login stays within the policies that list it.

use cloche_testkit::Gateway;
use serde_json::{Value, json};
use tempfile::NamedTempFile;

use super::{done, import, refused, state_file};
use crate::get;

const ROOT: &str = "root-0123456789abcdef0123456789";
const AGENT: &str = "agent-0123456789abcdef0123456789";
const LOOSE: &str = "loose-0123456789abcdef0123456789";
const OTHER: &str = "other-0123456789abcdef0123456789";

/// Policy `strict` lists `bank` and `shared`, and `loose` only `shared`.
fn tenants() -> (Gateway, NamedTempFile) {
    let policy = |(namespace, name, profiles)| {
        format!(
            "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\n\
             metadata: {{name: {name}, namespace: {namespace}}}\n\
             spec: {{authProfiles: [{profiles}], proxyPersonas: [{name}], \
             actions: {{grants: [Storage]}}}}\n"
        )
    };
    let all = [("a", "strict", "bank*, shared"), ("a", "loose", "shared"), ("b", "any", "'*'")];
    let [policies, tokens] = [(); 2].map(|()| NamedTempFile::new().unwrap());
    std::fs::write(&policies, all.map(policy).join("---\n")).unwrap();
    let lines = format!(
        "{ROOT} name=root role=admin namespaces=a\n{AGENT} name=agent role=agent namespaces=a\n\
         {LOOSE} name=loose role=admin namespaces=a policies=loose\n\
         {OTHER} name=other role=admin namespaces=b\n"
    );
    std::fs::write(&tokens, lines).unwrap();
    let [policy, token] = [&policies, &tokens].map(|file| file.path().to_str().unwrap());
    let mut gateway = Gateway::start(&["--policy", policy, "--token-file", token]);
    gateway.token = Some(ROOT.into());
    (gateway, tokens)
}

#[tokio::test]
async fn a_profile_is_seen_only_through_a_policy_and_moved_only_by_its_operator() {
    let (mut gateway, _tokens) = tenants();
    assert_eq!(import(&gateway, "bank", state_file("x")).await, 200);
    assert_eq!(import(&gateway, "unlisted", state_file("x")).await, 403);
    let lines = ["GET /auth-profiles/bank/export", "DELETE /auth-profiles/bank"];
    for stranger in [LOOSE, OTHER] {
        gateway.token = Some(stranger.into());
        assert_eq!(get(&gateway, "/auth-profiles?namespace=a").await, json!([]));
        for line in lines.into_iter().chain(["GET /auth-profiles/bank"]) {
            refused(&gateway, line, Value::Null, 404, "no profile").await;
        }
    }
    refused(&gateway, "POST /sessions", json!({ "auth_profile": "bank" }), 404, "no profile").await;
    gateway.token = Some(AGENT.into());
    assert_eq!(get(&gateway, "/auth-profiles").await[0]["policies"], json!(["strict"]));
    for line in lines.into_iter().chain(["POST /auth-profiles/bank/import"]) {
        refused(&gateway, line, Value::Null, 403, "operator").await;
    }
}

#[tokio::test]
async fn no_new_name_fork_or_saved_state_carries_a_login_into_a_looser_policy() {
    let (mut gateway, _tokens) = tenants();
    import(&gateway, "bank", state_file("x")).await;
    gateway.token = Some(AGENT.into());
    let loosely = json!({ "policy": "loose", "auth_profile": "bank" });
    refused(&gateway, "POST /sessions", loosely, 403, "authProfiles").await;

    let id = gateway.open(json!({ "policy": "strict", "auth_profile": "bank" })).await;
    let saved =
        done(&gateway, &format!("/sessions/{id}/storage-state"), json!({ "path": "a" })).await;
    let from_state = |policy| json!({ "policy": policy, "storage_state": saved["saved_to"] });
    refused(&gateway, "POST /sessions", from_state("loose"), 404, "this policy").await;
    let fork = done(&gateway, &format!("/sessions/{id}/fork"), json!({})).await;
    assert_eq!(fork["policy"], "strict");
    let copy = gateway.open(from_state("strict")).await;
    for id in [&id, fork["id"].as_str().unwrap(), &copy] {
        let save = format!("POST /sessions/{id}/auth-profiles");
        refused(&gateway, &save, json!({ "profile_name": "shared" }), 403, "its own name").await;
        refused(&gateway, &save, json!({ "profile_name": "mine" }), 403, "authProfiles").await;
    }
    let save = format!("/sessions/{id}/auth-profiles");
    done(&gateway, &save, json!({ "profile_name": "bank-2" })).await;
}

#[tokio::test]
async fn only_an_admin_of_the_namespace_changes_a_persona() {
    let (mut gateway, _tokens) = tenants();
    let persona = json!({ "name": "loose", "server": "http://127.0.0.1:1", "namespace": "a" });
    done(&gateway, "/proxy-personas", persona.clone()).await;
    for lesser in [AGENT, LOOSE] {
        gateway.token = Some(lesser.into());
        assert_eq!(get(&gateway, "/proxy-personas").await[0]["name"], "loose");
        refused(&gateway, "POST /proxy-personas", persona.clone(), 403, "admin").await;
        refused(&gateway, "DELETE /proxy-personas/loose", Value::Null, 403, "admin").await;
    }
    gateway.token = Some(AGENT.into());
    let unlisted = json!({ "policy": "strict", "proxy_persona": "loose" });
    refused(&gateway, "POST /sessions", unlisted, 403, "proxyPersonas").await;
    gateway.token = Some(OTHER.into());
    assert_eq!(get(&gateway, "/proxy-personas").await, json!([]));
    refused(&gateway, "POST /proxy-personas", persona, 400, "no policy").await;
    refused(&gateway, "DELETE /proxy-personas/loose", Value::Null, 404, "no proxy persona").await;
}
