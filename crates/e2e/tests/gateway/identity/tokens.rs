//! Named tokens, and the cookies that are made from them.

use cloche_testkit::{DEADLINE, Gateway, eventually};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::{file, identity, ok, request, send, sign_in, status, with_cookie};

const BOTH: &str = "first name=ci role=agent\nadas-token name=ada role=operator\n";

#[tokio::test]
async fn a_token_has_the_name_role_and_reach_of_its_line() {
    let tokens = file("bare\nnamed name=ci role=operator namespaces=a policies=x,y\n");
    let gateway = Gateway::start(&["--token=owner", "--token-file", tokens.to_str().unwrap()]);
    let everywhere = |role| json!([{ "role": role, "namespace": null, "policy": null }]);
    let in_a = ["x", "y"].map(|it| json!({ "role": "operator", "namespace": "a", "policy": it }));
    for (token, name, reach) in [
        ("owner", "token:default", everywhere("admin")),
        ("bare", "token:#1", everywhere("agent")),
        ("named", "token:ci", json!(in_a)),
    ] {
        let found = identity(&gateway, token).await;
        assert_eq!((&found["name"], &found["reach"]), (&json!(name), &reach));
    }
    assert!(!gateway.log().contains("nobody can approve"));
}

#[tokio::test]
async fn the_start_says_so_when_nobody_could_approve() {
    let agents = file("one\ntwo name=ci role=agent\n");
    for flags in [["--token", "only"], ["--token-file", agents.to_str().unwrap()]] {
        assert!(Gateway::start(&flags).log().contains("nobody can approve"), "{flags:?}");
    }
    assert!(!Gateway::start(&[]).log().contains("nobody can approve"));
}

#[tokio::test]
async fn a_revoked_token_loses_its_calls_cookies_and_streams_with_no_restart() {
    let tokens = file(BOTH);
    let gateway = Gateway::start(&["--token-file", tokens.to_str().unwrap()]);
    let cookie = sign_in(&gateway, "first").await;
    let by_cookie = async || with_cookie(&gateway, &cookie, "GET /sessions").send().await.unwrap();
    assert_eq!(by_cookie().await.status(), 200);
    let session = ok(&gateway, "first", "POST /sessions", json!({})).await;
    let events = format!("GET /sessions/{}/events", session["id"].as_str().unwrap());
    let stream = send(&gateway, "first", &events).await;
    assert_eq!(stream.status(), 200);

    // The kubelet, too, puts a new file in the old one's place.
    file("adas-token name=ada role=operator\nthird name=ci role=agent\n").persist(&tokens).unwrap();
    let is_new = async || status(&gateway, "third", "GET /sessions").await == 200;
    eventually("the new token passed", is_new).await;
    assert_eq!(status(&gateway, "first", "GET /sessions").await, 401);
    assert_eq!(by_cookie().await.status(), 401);
    timeout(DEADLINE / 2, stream.text()).await.expect("the stream stayed open").unwrap();
    assert_eq!(
        ok(&gateway, "adas-token", "GET /sessions", Value::Null).await[0]["status"],
        "active"
    );
}

#[tokio::test]
async fn a_broken_token_file_lets_none_of_its_tokens_in_until_it_is_mended() {
    let tokens = file(BOTH);
    let gateway = Gateway::start(&["--token=owner", "--token-file", tokens.to_str().unwrap()]);
    let becomes = async |expected: u16| {
        let has = async || status(&gateway, "first", "GET /sessions").await == expected;
        eventually(&format!("the token got {expected}"), has).await;
    };
    for (broken, says) in [
        (Some("first name=ci role=agent\nadas-token name=ada rol=agent"), "line 2"),
        (Some(""), "holds no token"),
        (None, "cannot read"),
    ] {
        match broken {
            Some(text) => file(text).persist(&tokens).unwrap(),
            None => std::fs::remove_file(&tokens).unwrap(),
        }
        becomes(401).await;
        assert_eq!(status(&gateway, "", "GET /sessions").await, 401);
        assert_eq!(status(&gateway, "owner", "GET /sessions").await, 200);
        eventually("the log said why", async || gateway.log().contains(says)).await;
        file(BOTH).persist(&tokens).unwrap();
        becomes(200).await;
    }
    assert!(!gateway.log().contains("adas-token"), "{}", gateway.log());
}

#[tokio::test]
async fn a_cookie_works_on_every_replica_that_has_the_key_and_on_no_other() {
    let replica = |key: &str| {
        Gateway::start_with(&["--token=owner-token"], &[("CLOCHE_ENCRYPTION_KEY", &key.repeat(32))])
    };
    let cookie = sign_in(&replica("0f"), "owner-token").await;
    assert!(cookie.contains("; HttpOnly; SameSite=Strict") && !cookie.contains("owner-token"));
    for (key, expected) in [("0f", 200), ("1e", 401)] {
        let other = replica(key);
        let response = with_cookie(&other, &cookie, "GET /sessions").send().await.unwrap();
        assert_eq!(response.status(), expected);
    }
    let behind_tls = Gateway::start(&["--token=t", "--public-url=https://cloche.test"]);
    let cookie = sign_in(&behind_tls, "t").await;
    assert!(cookie.starts_with("__Host-") && cookie.ends_with("; Secure"), "{cookie}");
}

#[tokio::test]
async fn only_the_dashboards_own_pages_can_use_its_cookie() {
    let gateway = Gateway::start(&["--token=owner", "--allowed-origin=https://app.test"]);
    let cookie = sign_in(&gateway, "owner").await;
    let own = gateway.url.as_str();
    for (line, headers, expected) in [
        ("POST /maintenance/cleanup", vec![("origin", own)], 200),
        ("GET /sessions", vec![("sec-fetch-site", "same-origin")], 200),
        ("POST /maintenance/cleanup", vec![], 403),
        ("POST /maintenance/cleanup", vec![("origin", "https://app.test")], 403),
        ("POST /maintenance/cleanup", vec![("origin", "http://127.0.0.1:1")], 403),
        ("POST /maintenance/cleanup", vec![("origin", own), ("sec-fetch-site", "cross-site")], 403),
        ("GET /sessions", vec![("sec-fetch-site", "same-site")], 403),
        ("GET /sessions", vec![("origin", "https://app.test")], 403),
        ("DELETE /ui/auth/session", vec![("origin", "https://app.test")], 403),
    ] {
        let request = with_cookie(&gateway, &cookie, line);
        let request = headers.iter().fold(request, |it, (name, value)| it.header(*name, *value));
        assert_eq!(request.send().await.unwrap().status(), expected, "{line} {headers:?}");
    }
    let planted = request(&gateway, "", "POST /ui/auth/session").json(&json!({ "token": "owner" }));
    assert_eq!(planted.header("origin", "https://app.test").send().await.unwrap().status(), 403);
}
