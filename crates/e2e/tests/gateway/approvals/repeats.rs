//! A write is never sent a second time unasked.

use cloche_testkit::Gateway;
use serde_json::{Value, json};

use super::{Desk, sent, site};

const PAGE: &str = "<form method=post action=/sink/order><input name=item value=7>
    <button id=order>Order</button></form> <a id=pay href='/sink/checkout/pay?sum=5'>Pay now</a>";

async fn desk(more: &[&str]) -> Desk {
    let site = site().await;
    site.put("desk", PAGE).await;
    Desk::on(Gateway::start(&[&["--allow", &site.host()], more].concat()), site).await
}

async fn post(desk: &Desk, route: &str) -> Value {
    let line = format!("POST /sessions/{}/{route}", desk.id);
    let (status, answer) = desk.gateway.rest(&line, json!({})).await;
    assert_eq!(status, 200, "{route}: {answer}");
    answer
}

#[tokio::test]
async fn an_idempotency_key_outlives_a_suspension() {
    let desk = Desk::open("actions: {mode: Allow}", &[]).await;
    let click = |key| json!({ "target": "#save", "idempotency_key": key });
    desk.gateway.ok(&desk.id, "browser_click", click("first")).await;
    post(&desk, "suspend").await;
    desk.gateway.ok(&desk.id, "browser_click", click("first")).await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"]);
    desk.gateway.ok(&desk.id, "browser_click", click("second")).await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/save"; 2]);
}

#[tokio::test]
async fn an_approved_get_is_not_repeated_by_a_fork_a_resume_or_a_reload() {
    let desk = desk(&[]).await;
    let approval =
        desk.act("click", json!({ "selector": "#pay", "risk": "payment" })).await.1["approval"]
            .take();
    desk.must(&approval, "approve").await;
    desk.must(&approval, "execute").await;
    assert_ne!(desk.act("reload", json!({})).await.0, 200);

    let fork = post(&desk, "fork").await;
    desk.gateway.ok(fork["id"].as_str().unwrap(), "browser_snapshot", json!({})).await;
    let pending = crate::get(&desk.gateway, "/approvals?status=pending").await;
    desk.must(&pending[0], "reject").await;
    post(&desk, "suspend").await;
    let resumed = desk.gateway.ok(&desk.id, "browser_snapshot", json!({})).await;
    assert!(resumed.contains("is not repeated"), "{resumed}");
    assert_eq!(sent(&desk.site).await, ["GET /sink/checkout/pay"]);
}

#[tokio::test]
async fn a_reload_after_a_form_sends_nothing_by_itself_in_any_mode() {
    let free = desk(&["--actions=allow"]).await;
    assert_eq!(free.act("click", json!({ "selector": "#order" })).await.0, 200);
    let asking = desk(&[]).await;
    let approval = asking.hold("#order").await;
    asking.post(&approval, "approve", json!({ "scope": "session" })).await;
    asking.must(&approval, "execute").await;

    for desk in [free, asking] {
        let (status, answer) = desk.act("reload", json!({})).await;
        assert!(status != 200 && answer.to_string().contains("send again"), "{answer}");
        assert_eq!(sent(&desk.site).await, ["POST /sink/order"]);
        desk.act("navigate", json!({ "url": desk.site.url("/own/desk") })).await;
        assert_eq!(desk.act("click", json!({ "selector": "#order" })).await.0, 200);
        assert_eq!(sent(&desk.site).await, ["POST /sink/order"; 2]);
    }
}
