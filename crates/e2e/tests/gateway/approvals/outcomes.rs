//! What is said of a write, beside what the site's server saw of it.

use cloche_testkit::{Gateway, Site, eventually};
use rustix::process::Signal;
use serde_json::{Value, json};

use super::{Desk, sent};
use crate::get;
use crate::lifecycle::kill_processes;
use crate::watching::socket::Socket;

const PAGE: &str = r#"
    <script>
      const submit = (path, signal) => fetch(path, { method: "POST", body: "sum=5", signal });
      const gaveUp = () => fetch("/report.csv");
      const impatient = () => submit("/sink/payment", AbortSignal.timeout(2000));
    </script>
    <button id=pay onclick="submit('/sink/payment')">Pay now</button>
    <button id=slow onclick="submit('/sink/payment?seconds=100')">Pay slowly</button>
    <button id=once onclick="impatient().catch(gaveUp)">Pay once</button>
    <button id=retry onclick="impatient().catch(() => { gaveUp(); submit('/sink/payment') })">Pay</button>
    <button id=alert onclick="submit('/sink/payment'); setTimeout(() => alert('Sure?'), 3000)">Pay</button>
    <button id=other onclick="submit('/sink/other')">Other</button>"#;

async fn desk(more: &[&str]) -> Desk {
    let site = Site::start();
    site.put("desk", PAGE).await;
    Desk::on(Gateway::start(&[&["--allow", &site.host()], more].concat()), site).await
}

impl Desk {
    async fn approved(&self, selector: &str) -> Value {
        let approval = self.hold(selector).await;
        self.must(&approval, "approve").await;
        approval
    }

    async fn outcome(&self, approval: &Value) -> Value {
        let path = format!("/approvals/{}", approval["id"].as_str().unwrap());
        get(&self.gateway, &path).await["outcome"].take()
    }

    /// The statuses of the audit's `write` events, oldest first.
    async fn writes(&self) -> Vec<String> {
        let events = get(&self.gateway, "/audit/events?event_type=write&after=0").await;
        let statuses = events.as_array().unwrap().iter().map(|it| it["status"].as_str().unwrap());
        statuses.filter(|it| *it != "held").map(str::to_owned).collect()
    }

    async fn page_gave_up(&self) {
        eventually("it gave up", async || !self.site.recorded("download").await.is_empty()).await;
    }

    async fn site_has_it(&self) {
        eventually("the site had it", async || !sent(&self.site).await.is_empty()).await;
    }
}

#[tokio::test]
async fn the_reply_the_approval_and_the_audit_give_the_sites_answer() {
    let desk = desk(&[]).await;
    let approval = desk.approved("#pay").await;
    assert_eq!(desk.outcome(&approval).await, Value::Null);
    let reply = desk.must(&approval, "execute").await;
    let outcome = json!({ "state": "sent", "status": 200, "failure": null });
    assert_eq!(
        (&reply["execution"]["outcome"], &desk.outcome(&approval).await),
        (&outcome, &outcome),
        "{reply}"
    );
    eventually("it was recorded", async || desk.writes().await == ["sent"]).await;
}

#[tokio::test]
async fn an_open_alert_leaves_it_approved() {
    let desk = desk(&[]).await;
    let approval = desk.approved("#alert").await;
    let snapshot = async || desk.gateway.call(&desk.id, "browser_snapshot", json!({})).await.text;
    eventually("the alert opened", async || snapshot().await.contains("Sure?")).await;
    desk.refuses(&approval, "execute", "dialog_open").await;
    assert!(desk.status(&approval).await == "approved" && sent(&desk.site).await.is_empty());

    desk.act("dialog", json!({ "accept": true })).await;
    desk.must(&approval, "execute").await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/payment"]);
}

#[tokio::test]
async fn a_person_in_control_leaves_it_approved() {
    let desk = desk(&[]).await;
    let approval = desk.approved("#pay").await;
    let mut person = Socket::as_operator(&desk.gateway.url, &desk.id).await;
    person.take().await;
    desk.refuses(&approval, "execute", "human_in_control").await;
    assert!(desk.status(&approval).await == "approved" && sent(&desk.site).await.is_empty());

    person.release().await;
    desk.must(&approval, "execute").await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/payment"]);
}

#[tokio::test]
async fn a_dead_renderer_closes_it_as_not_sent() {
    let desk = desk(&[]).await;
    let approval = desk.approved("#pay").await;
    kill_processes(&desk.gateway, "--type=renderer", Signal::KILL);
    assert_ne!(desk.post(&approval, "execute", Value::Null).await.0, 200);
    eventually("it closed", async || desk.status(&approval).await == "closed").await;
    assert_eq!(desk.outcome(&approval).await["state"], "not_sent");
    assert!(sent(&desk.site).await.is_empty());
}

#[tokio::test]
async fn a_page_that_gives_up_and_retries_pays_once_and_the_reply_says_so() {
    let desk = desk(&[]).await;
    let approval = desk.hold("#retry").await;
    desk.page_gave_up().await;
    desk.must(&approval, "approve").await;
    assert_eq!(desk.must(&approval, "execute").await["approval"]["outcome"]["state"], "sent");
    assert_eq!(desk.status(&approval).await, "executed");
    assert_eq!(get(&desk.gateway, "/approvals?status=pending").await, json!([]));
    assert_eq!(sent(&desk.site).await, ["POST /sink/payment"]);
}

#[tokio::test]
async fn a_page_that_gives_up_for_good_pays_once_when_the_action_is_repeated() {
    let desk = desk(&[]).await;
    let approval = desk.hold("#once").await;
    desk.page_gave_up().await;
    desk.must(&approval, "approve").await;
    desk.refuses(&approval, "execute", "not_actionable").await;
    assert!(desk.status(&approval).await == "approved" && sent(&desk.site).await.is_empty());

    let (status, answer) = desk.act("click", json!({ "selector": "#once" })).await;
    assert_eq!(status, 200, "{answer}");
    assert_eq!(desk.status(&approval).await, "executed");
    desk.hold("#once").await;
    assert_eq!(sent(&desk.site).await, ["POST /sink/payment"]);
}

#[tokio::test]
async fn a_site_that_is_down_is_named_whether_the_write_was_held_or_not() {
    let mut held = desk(&[]).await;
    let approval = held.approved("#pay").await;
    held.site.stop();
    let (_, reply) = held.post(&approval, "execute", Value::Null).await;
    let outcome = held.outcome(&approval).await;
    assert!(outcome["state"] == "not_sent" && reply.to_string().contains("refused"), "{reply}");
    assert_eq!(held.status(&approval).await, "closed");

    let mut free = desk(&["--actions=allow"]).await;
    free.site.stop();
    let reply =
        free.gateway.call(&free.id, "browser_click", json!({ "target": "#pay" })).await.text;
    assert!(reply.contains("was not sent") && reply.contains("refused"), "{reply}");
    eventually("it was recorded", async || free.writes().await == ["not_sent"]).await;
}

#[tokio::test]
async fn a_browser_that_dies_with_the_site_holding_the_write_says_that_it_may_have_left() {
    let desk = desk(&[]).await;
    let approval = desk.approved("#slow").await;
    let kill = async {
        desk.site_has_it().await;
        kill_processes(&desk.gateway, "--child", Signal::KILL);
    };
    let ((_, reply), ()) = tokio::join!(desk.post(&approval, "execute", Value::Null), kill);
    assert!(reply.to_string().contains("may have left"), "{reply}");
    assert_ne!(desk.outcome(&approval).await["state"], "not_sent");
    assert_eq!(desk.status(&approval).await, "executed");
    eventually("it was recorded", async || desk.writes().await == ["unknown"]).await;
}

#[tokio::test]
async fn a_write_under_way_is_recorded_when_its_browser_dies_or_is_closed() {
    for dies in [true, false] {
        let desk = desk(&["--actions=allow"]).await;
        let end = async {
            desk.site_has_it().await;
            match dies {
                true => kill_processes(&desk.gateway, "--child", Signal::KILL),
                false => drop(desk.gateway.ok(&desk.id, "browser_close", json!({})).await),
            }
        };
        let click = desk.gateway.call(&desk.id, "browser_click", json!({ "target": "#slow" }));
        let (reply, ()) = tokio::join!(click, end);
        assert!(!reply.is_error || reply.text.contains("may have left"), "{}", reply.text);
        let is_told = |status: &String| ["unknown", "sent"].contains(&status.as_str());
        eventually("it was recorded", async || desk.writes().await.iter().any(is_told)).await;
    }
}

#[tokio::test]
async fn leaving_the_page_closes_its_approval_at_once() {
    let desk = desk(&[]).await;
    let approval = desk.hold("#pay").await;
    desk.act("navigate", json!({ "url": desk.site.url("/own/desk?again") })).await;
    assert_eq!(get(&desk.gateway, "/approvals?status=pending").await, json!([]));
    assert_eq!(desk.outcome(&approval).await["state"], "not_sent");
    desk.refuses(&approval, "approve", "approval_closed").await;
    desk.assert_nothing_else_was_sent().await;
}
