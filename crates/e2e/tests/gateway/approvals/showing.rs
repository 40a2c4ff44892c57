//! What whoever decides is shown, and what everyone else is.

use cloche_testkit::{Gateway, OPERATOR_TOKEN, Site, read_picture};
use reqwest::Method;
use serde_json::{Value, json};

use super::{Desk, sent};
use crate::audit::stored_bytes_hold;
use crate::get;

const FORM: &str = r#"<style>input { display: block; width: 700px; font: 28px sans-serif; border: 0 }</style>
    <form method=post action=/sink/payment>
    <input type=hidden name=to value=mallory@evil.example>
    <input name=account> <input name=note> <input name=card autocomplete=cc-number>
    <input name=pin type=password> <input name=key type=password>
    <button id=pay>Pay now</button></form>"#;
const ACCOUNT: &str = "DE89370400440532013000";
const SECRET: &str = "walrus-quartz-7741";

async fn as_approver(gateway: &Gateway, path: &str) -> reqwest::Response {
    gateway.request(Method::GET, path).bearer_auth(OPERATOR_TOKEN).send().await.unwrap()
}

async fn desk(page: &str) -> Desk {
    let site = Site::start();
    site.put("desk", page).await;
    let spec = format!(
        "{{egress: {{allow: [{{host: 127.0.0.1, ports: [{}]}}]}}, \
         secrets: [{{name: shop, secretKeyRef: {{name: shop, key: key}}, hosts: [127.0.0.1]}}]}}\n\
         ---\n{{apiVersion: v1, kind: Secret, metadata: {{name: shop}}, stringData: {{key: {SECRET}}}}}",
        site.port
    );
    Desk::on(Gateway::with_policy(&spec, &[]), site).await
}

async fn fill(desk: &Desk, name: &str, text: &str, sensitive: bool) {
    let typing =
        json!({ "selector": format!("[name={name}]"), "text": text, "sensitive": sensitive });
    let (status, answer) = desk.act("type", typing).await;
    assert_eq!(status, 200, "{answer}");
}

#[tokio::test]
async fn a_payment_is_held_a_person_sees_all_of_it_and_approves_and_the_site_gets_it() {
    let desk = desk(FORM).await;
    fill(&desk, "account", ACCOUNT, true).await;
    fill(&desk, "note", "token: send-it-to-eve", false).await;
    fill(&desk, "card", "4242424242424242", false).await;
    fill(&desk, "pin", "opensesame", false).await;
    fill(&desk, "key", "{{secret:shop}}", false).await;
    let approval = desk.hold("#pay").await;
    let path = format!("/approvals/{}", approval["id"].as_str().unwrap());
    let body = |card, pin, key| {
        format!(
            "to=mallory%40evil.example&account={ACCOUNT}&note=token%3A+send-it-to-eve\
             &card={card}&pin={pin}&key={key}"
        )
    };

    let alone: Value = as_approver(&desk.gateway, &path).await.json().await.unwrap();
    let listed: Value = as_approver(&desk.gateway, "/approvals").await.json().await.unwrap();
    for seen in [&alone, &listed[0]] {
        assert_eq!(seen["request"]["body"], body("[hidden]4242", "[hidden]", "[hidden]"));
        let marks = ["a card number, but for its last four digits", "a password", "a secret"];
        assert_eq!((&seen["hidden"], &seen["redacted"]), (&json!(marks), &json!(false)));
    }
    let picture = as_approver(&desk.gateway, &format!("{path}/screenshot")).await;
    let words = read_picture(&picture.bytes().await.unwrap()).await;
    assert!(words.contains("0532013000") && words.contains("send-it-to-eve"), "{words}");
    assert_eq!(words.matches("4242").count(), 1, "{words}");

    assert!(sent(&desk.site).await.is_empty());
    desk.must(&approval, "approve").await;
    let executed = desk.must(&approval, "execute").await;
    assert_eq!(
        desk.site.recorded("bodies").await,
        [body("4242424242424242", "opensesame", SECRET)]
    );

    let picture = desk.gateway.request(Method::GET, &format!("{path}/screenshot")).send().await;
    let words = read_picture(&picture.unwrap().bytes().await.unwrap()).await;
    let (agents, trail) =
        (get(&desk.gateway, &path).await, get(&desk.gateway, "/audit/events").await);
    assert_eq!(agents["redacted"], true);
    let elsewhere = format!("{approval}{agents}{executed}{trail}{}{words}", desk.gateway.log());
    for private in ["mallory", "0532013000", "424242424242", "opensesame", SECRET] {
        assert!(!elsewhere.contains(private), "{private} is in {elsewhere}");
        assert!(!stored_bytes_hold(&desk.gateway, private.as_bytes()), "{private}");
    }
}

#[tokio::test]
async fn typing_a_value_into_a_password_field_too_does_not_hide_it_in_another() {
    let script = "fetch('/sink/payment?cc=eve@evil.example', {method: 'POST', \
        headers: {authorization: 'Bearer abc-123', 'x-payee': 'eve@evil.example'}, \
        body: JSON.stringify({to: to.value, note: note.value, pin: pin.value})})";
    let fields =
        "<input id=to name=to><input id=note name=note><input id=pin name=pin type=password>";
    let desk = desk(&format!("{fields}<button id=pay onclick=\"{script}\">Pay</button>")).await;
    fill(&desk, "pin", "to-mallory", false).await;
    fill(&desk, "to", "to-mallory", true).await;
    fill(&desk, "note", "password=to-eve", false).await;
    desk.hold("#pay").await;

    let listed: Value = as_approver(&desk.gateway, "/approvals").await.json().await.unwrap();
    let request = &listed[0]["request"];
    assert_eq!(request["body"], r#"{"to":"to-mallory","note":"password=to-eve","pin":"[hidden]"}"#);
    assert_eq!(request["url"], desk.site.url("/sink/payment?cc=eve@evil.example"));
    let headers = &request["headers"];
    assert_eq!([&headers["authorization"], &headers["x-payee"]], ["[hidden]", "eve@evil.example"]);
    assert_eq!(listed[0]["hidden"], json!(["a password", "credential headers"]));
}

#[tokio::test]
async fn a_plain_body_has_a_password_field_only_if_the_page_wrote_it() {
    let script =
        "fetch('/sink/note', {method: 'POST', body: note.value || 'a=1&password=hunter2'})";
    let desk =
        desk(&format!("<input id=note name=note><a href=# onclick=\"{script}\">Go</a>")).await;
    for (typed, shown) in [("", "a=1&password=[hidden]"), ("password=to-eve", "password=to-eve")] {
        fill(&desk, "note", typed, true).await;
        let approval = desk.hold("a").await;
        let listed: Value = as_approver(&desk.gateway, "/approvals").await.json().await.unwrap();
        assert_eq!(listed[0]["request"]["body"], shown);
        desk.must(&approval, "reject").await;
    }
}
