//! Rate limits, and the operator headers.

use cloche_testkit::{Gateway, eventually};
use reqwest::Response;
use serde_json::{Value, json};

use super::{file, identity, ok, request, send, status};

const TOKENS: &str = "ci-1 name=ci role=agent\nci-2 name=ci role=agent\nroot name=root role=admin";

async fn assert_limited(response: Response) {
    assert_eq!(response.status(), 429);
    let wait: u64 = response.headers()["retry-after"].to_str().unwrap().parse().unwrap();
    assert!((1..=60).contains(&wait), "{wait}");
    assert_eq!(response.json::<Value>().await.unwrap()["error"]["code"], "rate_limited");
}

async fn audit(gateway: &Gateway) -> String {
    ok(gateway, "root", "GET /audit/events", Value::Null).await.to_string()
}

#[tokio::test]
async fn an_identity_over_its_rate_gets_429_with_retry_after_and_others_go_on() {
    let tokens = file(TOKENS);
    let gateway = Gateway::start(&["--rate-limit=1", "--token-file", tokens.to_str().unwrap()]);
    assert_eq!(status(&gateway, "ci-1", "GET /sessions").await, 200);
    assert_limited(send(&gateway, "ci-1", "POST /sessions").await).await;
    let disguised = request(&gateway, "ci-2", "POST /mcp").header("x-operator-id", "root");
    assert_limited(disguised.send().await.unwrap()).await;
    assert_eq!(status(&gateway, "ci-1", "GET /healthz").await, 200);
    let audit = audit(&gateway).await;
    assert!(audit.contains("rate_limited") && audit.contains("token:ci"), "{audit}");
}

#[tokio::test]
async fn a_peer_that_guesses_is_slowed_and_callers_who_were_in_stay_in() {
    let tokens = file(TOKENS);
    let gateway = Gateway::start(&["--token-file", tokens.to_str().unwrap()]);
    assert_eq!(status(&gateway, "root", "GET /sessions").await, 200);
    for _ in 0..100 {
        assert_eq!(status(&gateway, "one-stale-token", "GET /sessions").await, 401);
    }
    let mut guesses = (0..).map(|number| format!("guess-{number}"));
    let mut guess = async || send(&gateway, &guesses.next().unwrap(), "GET /sessions").await;
    let is_slowed = async || {
        let response = guess().await;
        response.status() != 401 && {
            assert_limited(response).await;
            true
        }
    };
    eventually("the guesses were slowed", is_slowed).await;
    let audit = audit(&gateway).await;
    assert!(audit.contains("peer:127.0.0.1") && audit.contains("unauthorized"), "{audit}");
    assert!(!audit.contains("stale-token") && !gateway.log().contains("stale-token"));
}

#[tokio::test]
async fn operator_headers_are_recorded_can_be_required_and_grant_nothing() {
    let tokens = file(TOKENS);
    let flags = ["--require-operator-id", "--token-file", tokens.to_str().unwrap()];
    let gateway = Gateway::start(&flags);
    let claiming = async |token: &str, line: &str, id: &str| {
        let request = request(&gateway, token, line).header("x-operator-id", id);
        let name = format!("Zoë <b>{}", "!".repeat(5000));
        request.header("x-operator-name", name.as_bytes()).send().await.unwrap()
    };
    assert_eq!(status(&gateway, "ci-1", "GET /sessions").await, 400);
    assert_eq!(claiming("ci-1", "GET /sessions", " ").await.status(), 400);
    assert_eq!(claiming("", "GET /sessions", "token:root").await.status(), 401);
    assert_eq!(claiming("ci-1", "GET /audit/events", "token:root").await.status(), 403);
    assert_eq!(claiming("ci-1", "POST /sessions", "zoe").await.status(), 200);
    let audit = claiming("root", "GET /audit/events", "root").await.text().await.unwrap();
    let name = json!(format!("Zoë <b>{}", "!".repeat(121))).to_string();
    assert!(audit.contains("\"zoe\"") && audit.contains(&name), "{audit}");
    assert_eq!(identity(&gateway, "ci-1").await["name"], "token:ci");
}

#[tokio::test]
async fn with_no_authentication_a_caller_reads_everything_but_is_not_signed_in() {
    let gateway = Gateway::start(&[]);
    let who = ok(&gateway, "", "GET /ui/auth/session", Value::Null).await;
    assert_eq!(who["identity"], Value::Null);
    for line in ["GET /approvals", "GET /audit/events", "GET /maintenance/status"] {
        assert_eq!(status(&gateway, "", line).await, 200, "{line}");
    }
}
