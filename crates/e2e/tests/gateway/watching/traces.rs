//! Traces and timelines.

use cloche_store::steps::NewStep;
use cloche_store::{SessionRecord, Store};
use cloche_testkit::{Gateway, eventually};
use reqwest::Method;
use serde_json::{Value, json};

use super::Stage;
use crate::get;

const PAGE: &str = "<input type=password><button onclick=\"console.log('marmalade');
    fetch('http://localhost:' + location.port)\">Go</button>";

async fn fetch(gateway: &Gateway, path: &str) -> (u16, Vec<u8>) {
    let response = gateway.request(Method::GET, path).send().await.unwrap();
    (response.status().as_u16(), response.bytes().await.unwrap().into())
}

fn holds(bytes: &[u8], text: &str) -> bool {
    bytes.windows(text.len()).any(|part| part == text.as_bytes())
}

fn column(timeline: &Value, name: &str) -> Value {
    timeline["steps"].as_array().unwrap().iter().map(|step| step[name].clone()).collect()
}

#[tokio::test]
async fn a_trace_spans_a_resume_outlives_its_session_and_loses_its_pictures_first() {
    let stage = Stage::start("");
    let (gateway, id) = (&stage.gateway, stage.open(PAGE, json!({ "trace": true })).await);
    let (session, path) = (format!("/sessions/{id}"), format!("/sessions/{id}/timeline"));
    gateway.ok(&id, "browser_type", json!({ "target": "input", "text": "correct-horse-9" })).await;
    let is_copied =
        async || column(&get(gateway, &path).await, "command").to_string().contains("type");
    eventually("the step was copied in the background", is_copied).await;
    stage.post(&format!("{session}/suspend"), Value::Null).await;
    gateway.ok(&id, "browser_click", json!({ "target": "button" })).await;
    gateway.ok(&id, "browser_close", json!({})).await;

    let timeline = get(gateway, &path).await;
    assert_eq!(column(&timeline, "command"), json!(["navigate", "type", "navigate", "click"]));
    assert_eq!(column(&timeline, "number"), json!([1, 2, 3, 4]));
    assert_eq!(column(&get(gateway, &format!("{path}?after=2")).await, "number"), json!([3, 4]));
    let click = &timeline["steps"][3];
    assert!(click["console"].to_string().contains("marmalade"), "{click}");
    assert!(click["requests"].to_string().contains("egress.allow"), "{click}");
    assert!(!timeline.to_string().contains("correct-horse"));
    let pictures = ["before_url", "after_url"].map(|name| click[name].as_str().unwrap());
    for picture in pictures {
        assert!(fetch(gateway, picture).await.1.starts_with(&[0xff, 0xd8]));
    }
    let trace = format!("{session}/trace");
    let zip = fetch(gateway, &trace).await.1;
    assert!(zip.starts_with(b"PK") && holds(&zip, "trace.trace") && holds(&zip, ".jpeg"));
    let described = gateway.request(Method::GET, &trace).header("accept", "application/json");
    let described: Value = described.send().await.unwrap().json().await.unwrap();
    assert_eq!(
        (&described["trace_url"], &described["trace_size_bytes"]),
        (&json!(trace), &json!(zip.len()))
    );
    for file in ["cloche.db", "cloche.db-wal"] {
        let stored = std::fs::read(gateway.data_dir().join("store").join(file)).unwrap();
        assert!(!holds(&stored, "marmalade") && !holds(&stored, "JFIF"), "{file}");
    }

    let later = stage.another(&["--picture-retention=1s", "--cleanup-interval=1s"]);
    eventually("the pictures went", async || fetch(&later, pictures[1]).await.0 == 404).await;
    assert_eq!(column(&get(&later, &path).await, "after_url"), json!([null, null, null, null]));
    let zip = fetch(&later, &trace).await.1;
    assert!(holds(&zip, "trace.trace") && !holds(&zip, ".jpeg"));
}

#[tokio::test]
async fn a_session_with_no_trace_shows_its_calls_to_an_operator() {
    let mut stage = Stage::start("");
    let (gateway, id) = (&stage.gateway, stage.open(PAGE, json!({})).await);
    let path = format!("/sessions/{id}/timeline");
    gateway.ok(&id, "browser_click", json!({ "target": "button" })).await;
    gateway
        .fails(
            &id,
            "browser_navigate",
            json!({ "url": format!("http://localhost:{}/", stage.site.port) }),
            "blocked_by_policy",
        )
        .await;
    get(gateway, &format!("/sessions/{id}")).await;
    gateway.ok(&id, "browser_close", json!({})).await;
    let calls =
        json!(["browser_create_session", "browser_click", "browser_navigate", "browser_close"]);
    eventually("the calls showed", async || column(&get(gateway, &path).await, "command") == calls)
        .await;
    let timeline = get(gateway, &path).await;
    assert_eq!(timeline["source"], "audit");
    assert_eq!(timeline["steps"][2]["failure"]["code"], "blocked_by_policy");
    assert_eq!(column(&timeline, "after_url"), json!([null, null, null, null]));
    assert_eq!(fetch(gateway, &format!("/sessions/{id}/trace")).await.0, 404);
    stage.gateway.token = Some("bot".to_owned());
    assert_eq!(fetch(&stage.gateway, &path).await.0, 403);
}

#[tokio::test]
async fn the_store_keeps_a_step_once_and_only_a_sessions_newest() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path(), "k".repeat(32).parse().unwrap()).await.unwrap();
    let [id, namespace, policy] = ["s", "a", "shop"].map(str::to_owned);
    let created_at = Default::default();
    let session = SessionRecord {
        created_by: None,
        id,
        namespace,
        policy,
        created_at,
        name: None,
        expires_at: None,
        ending: None,
    };
    let add = async |numbers: std::ops::RangeInclusive<i64>, bytes| {
        let step = |number| NewStep {
            number,
            json: Vec::new(),
            before: None,
            after: Some(vec![0; bytes]),
        };
        store.add_steps(&session, "pod", numbers.map(step).collect()).await.unwrap();
        let kept = store.steps(&session, 0, u32::MAX).await.unwrap();
        (kept[0].number, kept.len())
    };
    assert_eq!(add(1..=3, 1).await, (1, 3));
    assert_eq!(add(2..=4, 1).await, (1, 4));
    assert_eq!(add(5..=2010, 1).await, (11, 2000));
    assert_eq!(add(2011..=2019, 8 * 1024 * 1024).await, (2012, 8));
}
