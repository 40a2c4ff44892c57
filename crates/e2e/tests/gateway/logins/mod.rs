//! Login profiles, forks, suspension and personas. The site's server says who is logged in.

mod browsers;
mod personas;
mod profiles;
mod reach;
mod unasked;

use cloche_testkit::{Gateway, Site};
use reqwest::Method;
use serde_json::{Value, json};

/// That of the test site's one user.
const SEED: &str = "GEZDGNBVGY3TQOJQGEZDGNBVGY3TQOJQ";

fn type_code() -> Value {
    json!({ "target": "[name=code]", "text": "{{totp:session}}", "submit": true })
}

/// Opens a session, and logs in with a password and a code.
async fn log_in(gateway: &Gateway, site: &Site, mut settings: Value) -> String {
    settings["start_url"] = site.url("/two-step").into();
    settings["totp_secret"] = SEED.into();
    let id = gateway.open(settings).await;
    let user = json!({ "target": "[name=user]", "text": "ada" });
    let password =
        json!({ "target": "[name=password]", "text": "fixture-password-7391", "submit": true });
    let steps =
        [user, password, type_code()].map(|step| json!({ "tool": "type", "arguments": step }));
    let page = gateway.ok(&id, "browser_batch", json!({ "steps": steps })).await;
    assert!(page.contains("Welcome"), "{page}");
    id
}

/// Whom the site's server takes the session for. Null is a stranger.
async fn visitor(gateway: &Gateway, site: &Site, id: &str) -> Value {
    let run = format!("visit-{}", jiff::Timestamp::now().as_nanosecond());
    let url = site.url(&format!("/members?run={run}"));
    gateway.ok(id, "browser_navigate", json!({ "url": url })).await;
    let seen =
        cloche_testkit::http().get(site.own_url(&format!("/outcomes?run={run}"))).send().await;
    let seen: Value = seen.unwrap().json().await.unwrap();
    seen["events"]["member"].as_array().expect("the visit arrived")[0].clone()
}

/// The answer to a POST that must succeed.
async fn done(gateway: &Gateway, path: &str, body: Value) -> Value {
    let (status, answer) = gateway.rest(&format!("POST {path}"), body).await;
    assert_eq!(status, 200, "{path}: {answer}");
    answer
}

async fn refused(gateway: &Gateway, line: &str, body: Value, status: u16, cause: &str) {
    let (got, answer) = gateway.rest(line, body).await;
    assert!(got == status && answer["error"].to_string().contains(cause), "{line}: {got} {answer}");
}

fn state_file(value: &str) -> Vec<u8> {
    let cookie = json!({ "name": "visit", "value": value, "domain": "127.0.0.1", "path": "/" });
    json!({ "cookies": [cookie], "origins": [] }).to_string().into_bytes()
}

/// Gives the status.
async fn import(gateway: &Gateway, name: &str, file: Vec<u8>) -> u16 {
    let request = gateway.request(Method::POST, &format!("/auth-profiles/{name}/import"));
    request.body(file).send().await.unwrap().status().as_u16()
}
