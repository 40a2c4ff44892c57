//! 409, then approve, then execute.

use cloche_testkit::Gateway;
use reqwest::Method;
use serde_json::{Value, json};

use super::{Desk, sent, site};
use crate::get;

#[tokio::test]
async fn a_write_is_shown_and_then_sent_only_by_approve_and_execute_and_only_once() {
    let desk = Desk::open("", &[]).await;
    let approval = desk.hold("#save").await;
    assert_eq!((&approval["kind"], &approval["status"]), (&json!("write"), &json!("pending")));
    assert!(approval["action"].as_str().unwrap().contains("Save"), "{approval}");
    assert_eq!(approval["origin"], desk.site.url(""));
    assert_eq!(approval["request"]["url"], desk.site.url("/sink/save"));
    let body = approval["request"]["body"].as_str().unwrap();
    assert!(body.contains("plain-words") && !approval.to_string().contains("hunter2"), "{body}");
    let id = approval["id"].as_str().unwrap();
    assert_eq!(approval["url"], format!("{}/ui/approvals/{id}", desk.gateway.url));
    let picture = desk.gateway.request(Method::GET, approval["screenshot_url"].as_str().unwrap());
    let picture = picture.send().await.unwrap();
    assert!(picture.headers()["content-type"].as_bytes().starts_with(b"image/"));
    assert!(picture.bytes().await.unwrap().len() > 1000);
    let mut listed = get(&desk.gateway, "/approvals?status=pending").await;
    assert_eq!(listed[0]["scopes"].take(), json!(["once", "session", "always"]));
    assert_eq!(listed[0]["fields"][0]["value"], "note=plain-words&password=[hidden]");
    listed[0].as_object_mut().unwrap().retain(|name, _| !name.starts_with("fields"));
    assert_eq!(listed, json!([approval]));

    desk.refuses(&approval, "execute", "approval_required").await;
    assert_eq!(desk.must(&approval, "approve").await["status"], "approved");
    desk.act("wait", json!({ "wait_ms": 300 })).await;
    assert!(sent(&desk.site).await.is_empty());

    let executed = desk.must(&approval, "execute").await;
    assert_eq!(executed["approval"]["status"], "executed");
    assert!(executed["execution"].to_string().contains("Done /sink/save"), "{executed}");
    for verb in ["execute", "approve", "reject"] {
        desk.refuses(&approval, verb, "approval_closed").await;
    }
    assert_ne!(desk.hold("#save").await["id"], approval["id"]);
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
    let bodies = &desk.site.outcomes().await["events"]["bodies"];
    assert_eq!(*bodies, json!(["note=plain-words&password=hunter2-secret"]));
}

#[tokio::test]
async fn of_many_executes_at_once_one_sends() {
    let desk = Desk::open("", &[]).await;
    let approval = desk.hold("#save").await;
    desk.must(&approval, "approve").await;
    let all = futures::future::join_all((0..8).map(|_| desk.post(&approval, "execute", json!({}))));
    let mut statuses = Vec::from_iter(all.await.into_iter().map(|(status, _)| status));
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409, 409, 409, 409, 409]);
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
}

#[tokio::test]
async fn an_approval_id_sends_its_write_only_with_the_action_that_it_is_for() {
    let desk = Desk::open("", &[]).await;
    let approval = desk.hold("#save").await;
    let with = |selector| json!({ "selector": selector, "approval_id": approval["id"] });
    let (status, early) = desk.act("click", with("#save")).await;
    assert_eq!((status, &early["approval"]["id"]), (409, &approval["id"]));
    desk.must(&approval, "approve").await;

    assert_eq!(desk.act("click", with("#pay")).await.0, 403);
    let other = desk.gateway.open(json!({ "start_url": desk.site.url("/own/desk") })).await;
    let elsewhere = format!("POST /sessions/{other}/actions/click");
    assert_eq!(desk.gateway.rest(&elsewhere, with("#save")).await.0, 403);
    assert!(sent(&desk.site).await.is_empty());

    let (status, clicked) = desk.act("click", with("#save")).await;
    assert_eq!((status, &clicked["action"]), (200, &json!("click")), "{clicked}");
    assert_eq!(desk.act("click", with("#save")).await.1["error"]["code"], "approval_closed");
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
}

#[tokio::test]
async fn only_an_ordinary_write_can_be_allowed_for_the_session() {
    let (desk, scope) = (Desk::open("", &[]).await, json!({ "scope": "session" }));
    let save = desk.hold("#save").await;
    assert_eq!(desk.post(&save, "approve", scope.clone()).await.1["scope"], "session");
    desk.must(&save, "execute").await;
    assert_eq!(desk.act("click", json!({ "selector": "#save" })).await.0, 200);

    let payment = desk.hold("#pay").await;
    assert_eq!(payment["kind"], "payment");
    assert_eq!(desk.post(&payment, "approve", scope).await.0, 400);
    assert_eq!(desk.status(&payment).await, "pending");
    assert_eq!(sent(&desk.site).await, ["POST /sink/save", "POST /sink/save"]);
}

#[tokio::test]
async fn a_write_that_follows_an_approved_one_needs_its_own_approval() {
    let desk = Desk::open("", &[]).await;
    let first = desk.hold("#twice").await;
    desk.must(&first, "approve").await;
    let (status, next) = desk.post(&first, "execute", Value::Null).await;
    assert_eq!((status, &next["approval"]["status"]), (409, &json!("pending")), "{next}");
    assert_eq!(desk.status(&first).await, "executed");
    assert_eq!(sent(&desk.site).await, ["POST /sink/first"]);
    desk.must(&next["approval"], "approve").await;
    desk.must(&next["approval"], "execute").await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/first", "POST /sink/second"]);
}

#[tokio::test]
async fn a_label_raises_the_kind_and_never_lowers_it() {
    let desk = Desk::open("actions: {mode: Allow}, approvals: {require: [Payment]}", &[]).await;
    let labelled = async |selector, label| {
        let action = json!({ "action": "click", "selector": selector, "risk_category": label });
        desk.act("execute", json!({ "action": action })).await
    };
    assert_eq!(labelled("#pay", "read").await.1["approval"]["kind"], "payment");
    assert_eq!(labelled("#other", "payment").await.1["approval"]["kind"], "payment");
    let step = json!({ "tool": "click", "arguments": { "target": "#twice", "risk": "payment" } });
    let steps = json!({ "steps": [step] });
    desk.gateway.fails(&desk.id, "browser_batch", steps, "approval_required").await;
    assert_eq!(labelled("#save", "harmless").await.0, 400);
    assert_eq!(labelled("#save", "write").await.0, 200);
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
}

#[tokio::test]
async fn with_authentication_neither_the_requester_nor_an_agent_can_approve() {
    let (site, tokens) = (site().await, tempfile::NamedTempFile::new().unwrap());
    let lines = "token-of-the-asker name=asker role=admin\ntoken-of-an-agent name=bot role=agent\n\
        token-of-the-askers-agent name=asker role=agent\n\
        token-of-a-person name=person role=operator\n";
    std::fs::write(&tokens, lines).unwrap();
    let variables = [("CLOCHE_TOKEN_FILE", tokens.path().to_str().unwrap())];
    let mut gateway = Gateway::start_with(&["--allow", &site.host()], &variables);
    gateway.token = Some("token-of-the-asker".into());
    let mut desk = Desk::on(gateway, site).await;
    let approval = desk.hold("#save").await;
    desk.refuses(&approval, "approve", "forbidden").await;
    desk.gateway.token = Some("token-of-an-agent".into());
    desk.refuses(&approval, "approve", "not_found").await;
    desk.gateway.token = Some("token-of-the-askers-agent".into());
    desk.refuses(&approval, "approve", "forbidden").await;
    desk.refuses(&approval, "reject", "forbidden").await;
    desk.refuses(&approval, "execute", "approval_required").await;

    let open_to_all = desk.gateway.another(&[], &[]);
    let approve = format!("POST /approvals/{}/approve", approval["id"].as_str().unwrap());
    assert_eq!(open_to_all.rest(&approve, Value::Null).await.0, 404);
    assert_eq!(get(&open_to_all, "/approvals").await, json!([]));

    desk.gateway.token = Some("token-of-a-person".into());
    assert_eq!(desk.must(&approval, "approve").await["decided_by"], "token:person");
    desk.gateway.token = Some("token-of-the-asker".into());
    desk.must(&approval, "execute").await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
}
