//! What outlives a session, and its cleanup.

use cloche_testkit::{Gateway, eventually};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};

use crate::audit::stored_bytes_hold;
use crate::{get, shop};

async fn listed(gateway: &Gateway, id: &str) -> Value {
    let all = get(gateway, "/sessions").await;
    all.as_array().unwrap().iter().find(|session| session["id"] == id).cloned().unwrap_or_default()
}

async fn fetch(gateway: &Gateway, path: &Value) -> (u16, Vec<u8>) {
    let response = gateway.request(Method::GET, path.as_str().unwrap()).send().await.unwrap();
    (response.status().as_u16(), response.bytes().await.unwrap().into())
}

async fn stage(gateway: &Gateway, id: &str, bytes: Vec<u8>) -> Value {
    let request = gateway.request(Method::POST, &format!("/sessions/{id}/uploads?name=a.bin"));
    request.body(bytes).send().await.unwrap().json::<Value>().await.unwrap()["url"].clone()
}

async fn screenshot(gateway: &Gateway, id: &str) -> Value {
    let (_, taken) = gateway.rest(&format!("POST /sessions/{id}/screenshot"), json!({})).await;
    taken["screenshot_url"].clone()
}

#[tokio::test]
async fn an_ended_session_stays_listed_with_why_it_ended() {
    let gateway = Gateway::with_policy("{limits: {idleTimeout: 12s}}", &[]);
    let closed = gateway.open(json!({ "name": "Mine" })).await;
    gateway.ok(&closed, "browser_close", json!({})).await;
    let (idle, brief) =
        (gateway.open(json!({})).await, gateway.open(json!({ "ttl": "11s" })).await);
    for (id, why) in [(&closed, "closed it"), (&idle, "idle"), (&brief, "ttl")] {
        eventually(why, async || listed(&gateway, id).await["status"] == "closed").await;
        let session = get(&gateway, &format!("/sessions/{id}")).await;
        assert!(session["reason"].as_str().unwrap().contains(why), "{session}");
        let refusal = gateway.fails(id, "browser_snapshot", json!({}), "session_not_found").await;
        assert!(refusal.contains(why), "{refusal}");
    }
    assert_eq!(listed(&gateway, &closed).await["name"], "Mine");
    assert_eq!(gateway.ok("", "browser_list_sessions", json!({})).await, "There are no sessions.");
}

#[tokio::test]
async fn a_session_is_interrupted_by_the_end_of_its_own_process_and_of_no_other() {
    for signal in [Signal::KILL, Signal::TERM] {
        let mut first = Gateway::start(&[]);
        let id = first.open(json!({})).await;
        let mut passing = first.another(&[], &[]);
        assert_eq!(listed(&passing, &id).await, Value::Null);
        passing.stop(Signal::TERM);
        assert_eq!(get(&first, "/audit/events?status=interrupted").await, json!([]));

        first.stop(signal);
        assert_eq!(listed(&first.another(&[], &[]), &id).await["status"], "interrupted");
    }
}

#[tokio::test]
async fn files_outlive_their_session_and_the_gateway_and_are_stored_sealed() {
    let (site, mut gateway) = shop(&["--grant", "downloads,uploads"]);
    let id = gateway.open(json!({ "start_url": site.url("/download") })).await;
    gateway.ok(&id, "browser_click", json!({ "target": "a" })).await;
    let large: Vec<u8> = (0..(2 << 20) + 5).map(|at| (at % 251) as u8).collect();
    let (upload, picture) =
        (stage(&gateway, &id, large.clone()).await, screenshot(&gateway, &id).await);
    let live = fetch(&gateway, &picture).await;
    gateway.ok(&id, "browser_close", json!({})).await;
    gateway.stop(Signal::TERM);
    assert!(!stored_bytes_hold(&gateway, b"id,total") && !stored_bytes_hold(&gateway, b"IHDR"));

    let gateway = gateway.another(&[], &[]);
    let report = fetch(&gateway, &json!(format!("/artifacts/{id}/report.csv"))).await;
    assert_eq!(report, (200, b"id,total\n1,42\n".into()));
    assert!(live.0 == 200 && fetch(&gateway, &picture).await == live);
    assert!(fetch(&gateway, &upload).await == (200, large));
}

#[tokio::test]
async fn a_policy_keeps_only_its_newest_files_once_its_space_is_used() {
    let gateway = Gateway::start(&["--grant", "uploads", "--artifact-mib", "1"]);
    let mut files = Vec::new();
    for _ in 0..2 {
        let id = gateway.open(json!({})).await;
        files.push(stage(&gateway, &id, vec![7; 600_000]).await);
        gateway.ok(&id, "browser_close", json!({})).await;
    }
    assert_eq!(
        (fetch(&gateway, &files[0]).await.0, fetch(&gateway, &files[1]).await.0),
        (404, 200)
    );
}

#[tokio::test]
async fn cleanup_removes_what_is_old_and_nothing_that_it_does_not_know() {
    let gateway = Gateway::start(&["--grant", "uploads", "--upload-retention", "1ms"]);
    let id = gateway.open(json!({})).await;
    let (upload, picture) =
        (stage(&gateway, &id, vec![7; 10]).await, screenshot(&gateway, &id).await);
    gateway.ok(&id, "browser_close", json!({})).await;
    let strangers = ["profile.json", "store/profile.json", "store/artifacts/profile.json"];
    let strangers = strangers.map(|name| gateway.data_dir().join(name));
    strangers.iter().for_each(|path| std::fs::write(path, "{}").unwrap());

    let (_, report) = gateway.rest("POST /maintenance/cleanup", Value::Null).await;
    let removed =
        json!({ "artifacts": 0, "uploads": 1, "approvals": 0, "sessions": 0, "events": 0 });
    assert_eq!(report["removed"], removed);
    assert_eq!(get(&gateway, "/maintenance/status").await["last_report"], report);
    assert_eq!((fetch(&gateway, &upload).await.0, fetch(&gateway, &picture).await.0), (404, 200));

    let brief = gateway.another(&["--artifact-retention", "1ms", "--audit-retention", "1ms"], &[]);
    eventually("the session was forgotten", async || listed(&brief, &id).await.is_null()).await;
    assert_eq!(fetch(&gateway, &picture).await.0, 404);
    assert_eq!(std::fs::read_dir(gateway.data_dir().join("store/artifacts")).unwrap().count(), 1);
    assert!(strangers.iter().all(|path| path.exists()));
}
