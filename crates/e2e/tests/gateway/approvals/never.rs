//! The ways in which a held write ends up never being sent.

use cloche_testkit::eventually;
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Desk, sent};
use crate::audit::{sql, stored_bytes_hold};
use crate::get;

#[tokio::test]
async fn a_rejected_write_is_never_sent_even_if_it_was_approved_before() {
    let desk = Desk::open("", &[]).await;
    let approval = desk.hold("#save").await;
    desk.must(&approval, "approve").await;
    let (_, rejected) = desk.post(&approval, "reject", json!({ "comment": "Not today" })).await;
    assert_eq!(rejected["decision_comment"], "Not today");
    desk.refuses(&approval, "approve", "approval_closed").await;
    let wait = json!({ "approval_id": approval["id"] });
    let told = desk.gateway.fails("", "browser_wait_for_approval", wait, "approval_closed").await;
    assert!(told.contains("Not today"), "{told}");
    desk.assert_nothing_else_was_sent().await;
}

#[tokio::test]
async fn an_expired_write_is_never_sent_even_if_it_was_approved() {
    let desk = Desk::open("approvals: {ttl: 12s}", &[]).await;
    let approval = desk.hold("#save").await;
    desk.must(&approval, "approve").await;
    let recorded = "/audit/events?event_type=approval&status=expired";
    eventually("it expired", async || get(&desk.gateway, recorded).await != json!([])).await;
    assert_eq!(desk.status(&approval).await, "expired");
    desk.refuses(&approval, "execute", "approval_closed").await;
    desk.assert_nothing_else_was_sent().await;
}

#[tokio::test]
async fn the_approvals_of_a_session_close_with_it() {
    let mut desk = Desk::open("", &[]).await;
    let approval = desk.hold("#save").await;
    desk.gateway.ok(&desk.id, "browser_close", json!({})).await;
    assert_eq!(desk.status(&approval).await, "closed");
    desk.refuses(&approval, "approve", "approval_closed").await;
    desk.id = desk.gateway.open(json!({ "start_url": desk.site.url("/own/desk") })).await;
    desk.assert_nothing_else_was_sent().await;
}

#[tokio::test]
async fn a_write_held_when_the_gateway_is_killed_is_never_sent_and_stays_on_record_sealed() {
    let mut desk = Desk::open("", &[]).await;
    let approval = desk.hold("#save").await;
    desk.must(&approval, "approve").await;
    desk.gateway.stop(Signal::KILL);
    eventually("its browser ended", async || desk.gateway.session_folders().is_empty()).await;
    assert!(stored_bytes_hold(&desk.gateway, desk.id.as_bytes()));
    for clear in [&b"plain-words"[..], b"JFIF", b"IHDR"] {
        assert!(!stored_bytes_hold(&desk.gateway, clear));
    }

    let gateway = desk.gateway.another(&["--allow", &desk.site.host()], &[]);
    let desk = Desk::on(gateway, desk.site).await;
    eventually("it closed", async || desk.status(&approval).await == "closed").await;
    assert_eq!(get(&desk.gateway, "/approvals").await[0]["request"], approval["request"]);
    desk.refuses(&approval, "execute", "approval_closed").await;
    desk.assert_nothing_else_was_sent().await;
}

#[tokio::test]
async fn a_write_that_cannot_be_recorded_is_not_made() {
    let desk = Desk::open("actions: {mode: Allow}, approvals: {require: [Payment]}", &[]).await;
    let approval = desk.hold("#pay").await;
    desk.must(&approval, "approve").await;
    let full = "CREATE TRIGGER full BEFORE INSERT ON audit_events \
        BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    sql(desk.gateway.data_dir(), full).await;

    assert_eq!(desk.act("click", json!({ "selector": "#save" })).await.0, 503);
    desk.refuses(&approval, "execute", "unavailable").await;
    assert_eq!(desk.gateway.rest("POST /sessions", Value::Null).await.0, 503);
    desk.gateway.ok(&desk.id, "browser_snapshot", json!({})).await;
    assert!(sent(&desk.site).await.is_empty());

    sql(desk.gateway.data_dir(), "DROP TRIGGER full").await;
    desk.must(&approval, "execute").await;
    assert_eq!(desk.act("click", json!({ "selector": "#save" })).await.0, 200);
    assert_eq!(sent(&desk.site).await, ["POST /sink/payment", "POST /sink/save"]);
    let refused = get(&desk.gateway, "/audit/events?status=unavailable").await;
    assert_eq!(refused.as_array().unwrap().len(), 3, "{refused}");
}
