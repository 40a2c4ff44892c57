//! Who a caller is, and what that lets them reach.

mod authors;
pub mod dashboard;
mod limits;
mod oidc;
mod operator;
mod owners;
mod probes;
mod provider;
pub mod service_accounts;
mod tenants;
mod tokens;
mod walk;

use cloche_testkit::{Gateway, cloche};
use reqwest::{RequestBuilder, Response};
use serde_json::Value;

/// `line` is such as `GET /sessions`. An empty token is none.
fn request(gateway: &Gateway, token: &str, line: &str) -> RequestBuilder {
    let (method, path) = line.split_once(' ').unwrap();
    let request = gateway.request(method.parse().unwrap(), path);
    if token.is_empty() { request } else { request.bearer_auth(token) }
}

async fn send(gateway: &Gateway, token: &str, line: &str) -> Response {
    request(gateway, token, line).send().await.unwrap()
}

async fn status(gateway: &Gateway, token: &str, line: &str) -> u16 {
    send(gateway, token, line).await.status().as_u16()
}

/// The answer to a call that must succeed. Null is no body.
async fn ok(gateway: &Gateway, token: &str, line: &str, body: Value) -> Value {
    let request = request(gateway, token, line);
    let request = if body.is_null() { request } else { request.json(&body) };
    let response = request.send().await.unwrap();
    let (status, answer) = (response.status(), response.json().await.unwrap());
    assert!(status.is_success(), "{line} as {token}: {answer}");
    answer
}

/// Signs in as the dashboard does, and gives the `Set-Cookie` header.
async fn sign_in(gateway: &Gateway, token: &str) -> String {
    let request = request(gateway, "", "POST /ui/auth/session").header("origin", &gateway.url);
    let response = request.json(&serde_json::json!({ "token": token })).send().await.unwrap();
    assert_eq!(response.status(), 204);
    response.headers()["set-cookie"].to_str().unwrap().to_owned()
}

fn with_cookie(gateway: &Gateway, set_cookie: &str, line: &str) -> RequestBuilder {
    request(gateway, "", line).header("cookie", set_cookie.split(';').next().unwrap())
}

/// The identity that the gateway makes of a token.
async fn identity(gateway: &Gateway, token: &str) -> Value {
    let asked = with_cookie(gateway, &sign_in(gateway, token).await, "GET /ui/auth/session");
    asked.send().await.unwrap().json::<Value>().await.unwrap()["identity"].take()
}

fn file(text: &str) -> tempfile::TempPath {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    std::fs::write(&path, text).unwrap();
    path
}

/// One policy for each `NAMESPACE/NAME`, all with the same spec. In it, `NAME` stands for theirs.
fn policies(names: &[&str], spec: &str) -> tempfile::TempPath {
    let policy = |name: &&str| {
        let (namespace, name) = name.split_once('/').unwrap();
        let spec = spec.replace("NAME", name);
        format!(
            "---\napiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\n\
             metadata: {{name: {name}, namespace: {namespace}}}\nspec: {spec}\n"
        )
    };
    file(&String::from_iter(names.iter().map(policy)))
}

#[test]
fn a_gateway_that_would_be_open_or_unusable_does_not_start() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("tokens"), "one\ntwo name=ci role=boss\n").unwrap();
    let oidc = "--oidc-role|groups=a role=agent|--oidc-issuer";
    for (flags, says) in [
        ("--production", "--production needs authentication"),
        ("--production|--token=t|--rate-limit=0", "--production needs rate limits"),
        ("--token-file=tokens", "tokens: line 2: it needs role="),
        ("--token-file=missing", "cannot read missing"),
        ("--oidc-issuer=https://localhost", "--oidc-role"),
        (&format!("{oidc}=https://localhost"), "needs --public-url or --oidc-audience"),
        (&format!("{oidc}=http://id.test|--oidc-audience=a"), "must be an https address"),
    ] {
        let mut serve = cloche();
        serve.current_dir(&folder).args(["serve", "--data-dir=data", "--chromium=./missing"]);
        serve.env("CLOCHE_ENCRYPTION_KEY", "0f".repeat(32)).env("CLOCHE_LISTEN", "127.0.0.1:0");
        let output = serve.args(flags.split('|')).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && said.contains(says), "{flags}: {said}");
    }
}
