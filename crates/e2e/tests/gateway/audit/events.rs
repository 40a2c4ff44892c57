//! What the trail says, and how it is read.

use cloche_testkit::{Gateway, eventually};
use reqwest::Method;
use serde_json::{Value, json};

use super::stored_bytes_hold;
use crate::approvals::Desk;
use crate::get;
use crate::rpc::{NEW, Rpc};

async fn events(gateway: &Gateway, query: &str) -> Vec<Value> {
    serde_json::from_value(get(gateway, &format!("/audit/events?{query}")).await).unwrap()
}

fn column(events: &[Value], name: &str) -> Value {
    events.iter().map(|event| event[name].clone()).collect()
}

#[tokio::test]
async fn every_call_decision_and_verdict_is_recorded_with_who_made_it() {
    let desk = Desk::open("", &[]).await;
    let (gateway, id) = (&desk.gateway, &desk.id);
    let approval = desk.hold("#save").await;
    let approve = format!("/approvals/{}/approve", approval["id"].as_str().unwrap());
    let approve =
        gateway.request(Method::POST, &approve).header("x-operator-id", "ada@example.com");
    approve.header("x-operator-name", "Ada").send().await.unwrap();
    desk.must(&approval, "execute").await;
    let rpc = Rpc::connect(&gateway.url, NEW).await;
    rpc.ask("resources/read", json!({ "uri": format!("browser://{id}/dom") })).await;
    gateway.ok(id, "browser.get_console", json!({})).await;
    gateway.fails(id, "browser_evaluate", json!({ "function": "1" }), "blocked_by_policy").await;
    gateway.fails(id, "browser_hover", json!({ "wrong": 1 }), "invalid_argument").await;
    gateway.request(Method::GET, &format!("/artifacts/{id}/none.png")).send().await.unwrap();

    let calls = events(gateway, &format!("session_id={id}&event_type=call&after=0")).await;
    let line = |it: &Value| format!("{} {}", it["action"], it["status"]).replace('"', "");
    let expected = [
        "browser_create_session started",
        "browser_create_session ok",
        "browser_click started",
        "browser_click approval_required",
        "approvals.approve ok",
        "approvals.execute ok",
        "browser_read ok",
        "browser_console_messages ok",
        "browser_evaluate blocked_by_policy",
        "browser_hover invalid_argument",
        "files.read not_found",
    ];
    assert_eq!(Vec::from_iter(calls.iter().map(line)), expected);
    for call in &calls {
        let caller = if call["action"] == "approvals.approve" { "local:operator" } else { "local" };
        assert_eq!([&call["identity"], &call["policy"]], [caller, "default"]);
    }

    let decisions = events(gateway, "event_type=approval&after=0").await;
    assert_eq!(column(&decisions, "status"), json!(["pending", "approved", "executed"]));
    assert_eq!(decisions[1]["operator"], json!({ "id": "ada@example.com", "name": "Ada" }));
    assert_eq!(events(gateway, "operator_id=ada@example.com").await.len(), 2);
    let writes = events(gateway, "event_type=write&status=sent").await;
    assert_eq!(writes[0]["details"]["url"], desk.site.url("/sink/save"));

    let unlisted = format!("localhost:{}", desk.site.port);
    desk.act(
        "navigate",
        json!({ "url": desk.site.url(&format!("/redirect?to=http://{unlisted}/")) }),
    )
    .await;
    for (verdict, target) in [("allowed", desk.site.host()), ("blocked", unlisted)] {
        let query = format!("event_type=egress&session_id={id}&status={verdict}&action={target}");
        eventually(verdict, async || !events(gateway, &query).await.is_empty()).await;
    }
}

#[tokio::test]
async fn typed_text_and_personal_data_are_stored_nowhere() {
    let desk = Desk::open("", &[]).await;
    let (gateway, id) = (&desk.gateway, &desk.id);
    gateway.ok(id, "browser_type", json!({ "target": "#field", "text": "typed-marker" })).await;
    let fields = json!({ "fields": [{ "target": "#field", "value": "typed-marker" }] });
    let steps = json!({ "steps": [{ "tool": "fill_form", "arguments": fields }] });
    gateway.ok(id, "browser_batch", steps).await;
    let misplaced = json!({ "target": "#field", "text": "", "submit": "typed-marker" });
    gateway.fails(id, "browser_type", misplaced, "invalid_argument").await;
    desk.act("navigate", json!({ "url": desk.site.url("/own/desk?to=ada@example.com") })).await;

    let trail = json!(events(gateway, "").await).to_string();
    assert!(trail.contains("#field") && trail.contains("/own/desk?to="), "{trail}");
    assert!(stored_bytes_hold(gateway, b"#field"));
    for private in ["typed-marker", "ada@example.com"] {
        assert!(!stored_bytes_hold(gateway, private.as_bytes()), "{private}: {trail}");
    }
}

#[tokio::test]
async fn a_call_whose_caller_hangs_up_is_recorded_too() {
    let desk = Desk::open("", &[]).await;
    desk.gateway.begin_long_call(&desk.id, &desk.site).await.abort();
    let recorded = async || events(&desk.gateway, "status=abandoned").await.len() == 1;
    eventually("the call was recorded", recorded).await;
}

#[tokio::test]
async fn the_trail_is_paged_in_both_directions_and_exported_whole() {
    let gateway = Gateway::start(&[]);
    futures::future::join_all((0..10).map(async |_| {
        for _ in 0..60 {
            get(&gateway, "/operator").await;
        }
    }))
    .await;
    let ids = async |query| column(&events(&gateway, query).await, "id");
    assert_eq!(ids("before=10&limit=3").await, json!([9, 8, 7]));
    assert_eq!(ids("after=10&limit=3").await, json!([11, 12, 13]));
    assert_eq!(ids("until=2001-01-01T00:00:00Z").await, json!([]));
    assert_eq!(events(&gateway, "since=2001-01-01T00:00:00Z&session_id=").await.len(), 100);
    for bad in ["limit=many", "since=yesterday", "sesion_id=a", "format=xml"] {
        let (status, answer) = gateway.rest(&format!("GET /audit/events?{bad}"), Value::Null).await;
        assert_eq!(status, 400, "{bad}: {answer}");
    }

    let export = gateway.request(Method::GET, "/audit/events?format=jsonl&action=operator");
    let export = export.send().await.unwrap().text().await.unwrap();
    let lines: Vec<Value> =
        export.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(lines.len(), 600);
    assert!(lines.is_sorted_by(|a, b| a["id"].as_i64() < b["id"].as_i64()));
}

#[tokio::test]
async fn a_flood_of_wrong_tokens_is_counted_and_not_stored_one_by_one() {
    let variables = [("CLOCHE_TOKEN", "a-token-for-this-test")];
    let mut gateway = Gateway::start_with(&[], &variables);
    for _ in 0..200 {
        let request = cloche_testkit::http().get(format!("{}/sessions", gateway.url));
        assert!(request.bearer_auth("wrong").send().await.unwrap().status().is_client_error());
    }
    gateway.stop(rustix::process::Signal::TERM);
    let refusals = events(&gateway.another(&[], &variables), "event_type=refusal&limit=500").await;
    let count = |event: &Value| event["details"]["count"].as_u64().unwrap_or(1);
    assert!(refusals.len() < 100, "{}", refusals.len());
    assert_eq!(refusals.iter().map(count).sum::<u64>(), 200);
}

#[tokio::test]
async fn a_page_that_keeps_trying_a_refused_host_is_counted() {
    let (site, mut gateway) = crate::shop(&[]);
    let page = "<script>(async () => {
        for (let left = 300; left > 0; left--) await fetch('{{other}}/sink/no').catch(() => {});
        record('tried', true);
    })()</script>";
    gateway.open(json!({ "start_url": site.put("eager", page).await })).await;
    eventually("it had tried", async || !site.recorded("tried").await.is_empty()).await;
    // What is counted is stored at the minute's end, or now.
    gateway.stop(rustix::process::Signal::TERM);

    let all = events(&gateway.another(&[], &[]), "limit=1000").await;
    let refused = Vec::from_iter(all.iter().filter(|it| it.to_string().contains("localhost")));
    let tries = refused.iter().map(|it| it["details"]["count"].as_u64().unwrap_or(1));
    assert!(refused.len() <= 4 && tries.sum::<u64>() == 300, "{refused:#?}");
    assert!(site.recorded("sink").await.is_empty());
}
