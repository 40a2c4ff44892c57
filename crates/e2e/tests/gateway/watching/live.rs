//! The live view and the desktop: who gets them, and for how long.

use cloche_testkit::{eventually, http};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio_tungstenite::tungstenite::Message;

use super::{LOGIN, Socket, Stage, TOKENS};
use crate::get;

#[tokio::test]
async fn only_an_operator_watches_and_only_the_dashboards_own_page_uses_the_cookie() {
    let stage = Stage::start("");
    let (id, base) = (stage.open(LOGIN, json!({})).await, &stage.gateway.url);
    for route in ["live", "live?thumbnail=true", "desktop"] {
        let path = format!("/sessions/{id}/{route}");
        assert_eq!(stage.join("bot", &path).await.unwrap_err(), 403);
        assert_eq!(Socket::open(base, &path, &[]).await.unwrap_err(), 401);
    }
    let sign_in = http().post(format!("{base}/ui/auth/session")).header("origin", base);
    let signed_in = sign_in.json(&json!({ "token": "ada" })).send().await.unwrap();
    let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
    let path = format!("/sessions/{id}/live");
    let from =
        async |origin| Socket::open(base, &path, &[("cookie", cookie), ("origin", origin)]).await;
    let site = stage.site.url("");
    assert_eq!(from(&site).await.unwrap_err(), 403);
    let mut own = from(base).await.unwrap();
    own.until("ping", |it| it.is_ping().then_some(())).await;
    assert!(own.bytes().await.starts_with(&[0xff, 0xd8]));

    let mut views = Vec::new();
    for _ in 1..16 {
        views.push(stage.join("bob", &format!("{path}?thumbnail=true")).await.unwrap());
    }
    assert_eq!(stage.join("bob", &path).await.unwrap_err(), 429);
    views[0].send(json!({ "type": "take" })).await;
    own.try_send(Message::text("x".repeat(2 * 1024 * 1024 + 1))).await;
    eventually("a place came free", async || stage.join("bob", &path).await.is_ok()).await;
    assert_eq!(
        get(&stage.gateway, &format!("/sessions/{id}")).await["takeover"]["person"],
        Value::Null
    );
}

#[tokio::test]
async fn a_socket_ends_with_its_token_its_session_and_the_gateway() {
    let mut stage = Stage::start("");
    let (first, second) = (stage.open(LOGIN, json!({})).await, stage.open(LOGIN, json!({})).await);
    let (mut bob, mut ada) = (stage.view("bob", &first).await, stage.view("ada", &first).await);
    let mut last = stage.view("ada", &second).await;
    std::fs::write(&stage.tokens, TOKENS.replace("bob name=bob role=operator\n", "")).unwrap();
    assert_eq!(bob.close_code().await, 1008);
    ada.take().await;
    stage.gateway.rest(&format!("DELETE /sessions/{first}"), Value::Null).await;
    assert_eq!(ada.close_code().await, 1000);
    last.take().await;
    assert!(stage.gateway.stop(Signal::TERM).success());
    assert_eq!(last.close_code().await, 1001);
}

#[tokio::test]
async fn watching_neither_keeps_a_session_alive_nor_wakes_it() {
    let stage = Stage::start("limits: {suspendAfter: 4s}");
    let (gateway, id) = (&stage.gateway, stage.open(LOGIN, json!({})).await);
    let (session, mut view) = (format!("/sessions/{id}"), stage.view("ada", &id).await);
    let is_suspended = async || {
        for route in ["logs", "timeline"] {
            gateway.request(Method::GET, &format!("{session}/{route}")).send().await.unwrap();
        }
        get(gateway, &session).await["status"] == "suspended"
    };
    eventually("it was suspended", &is_suspended).await;
    assert_eq!(view.close_code().await, 1000);
    assert!(stage.join("ada", &format!("{session}/live")).await.is_err());
    assert!(is_suspended().await);
    stage.post(&format!("{session}/resume"), Value::Null).await;
    stage.view("ada", &id).await.told("/own/page").await;
}

#[tokio::test]
async fn the_desktop_is_served_only_to_the_person_in_control() {
    let stage = Stage::start("");
    let id = stage.open(LOGIN, json!({ "headed": true })).await;
    let path = format!("/sessions/{id}/desktop");
    assert_eq!(stage.join("ada", &path).await.unwrap_err(), 409);
    let mut view = stage.view("ada", &id).await;
    assert_eq!(view.take().await["hasDesktop"], true);
    assert_eq!(stage.join("bob", &path).await.unwrap_err(), 409);
    let mut desktop = stage.join("ada", &path).await.unwrap();
    let version = desktop.bytes().await;
    assert!(version.starts_with(b"RFB 003."));
    desktop.try_send(Message::binary(version)).await;
    assert!(desktop.bytes().await[0] > 0, "the server offers its kinds of security");
    view.release().await;
    assert_eq!(desktop.close_code().await, 1000);
}

#[tokio::test]
async fn reading_the_logs_takes_nothing_from_the_agent_and_is_recorded_once() {
    let stage = Stage::start("");
    let page = "<script>const poll = setInterval(async () => {
        if (!(await fetch('/own/go')).ok) return;
        clearInterval(poll); console.log('late'); fetch('http://localhost:' + location.port) }, 700)</script>";
    let (gateway, id) = (&stage.gateway, stage.open(page, json!({})).await);
    // Only now, so that the reply to the opening cannot have told of it.
    stage.site.put("go", "").await;
    let logs = async || get(gateway, &format!("/sessions/{id}/logs")).await;
    eventually("the block showed", async || logs().await.to_string().contains("egress.allow"))
        .await;
    let logs = logs().await;
    assert!(logs["console"].to_string().contains("late"), "{logs}");
    assert!(logs["requests"].as_array().unwrap().iter().any(|it| it["blocked"] == true), "{logs}");
    let told = gateway.ok(&id, "browser_snapshot", json!({})).await;
    assert!(told.contains("Blocked: "), "{told}");
    let recorded = get(gateway, "/audit/events?action=sessions.logs").await;
    assert_eq!(recorded.as_array().unwrap().len(), 1);
}
