//! The webhook that announces each approval.

use std::sync::{Arc, Mutex};

use aws_lc_rs::hmac;
use axum::http::{HeaderMap, StatusCode, Uri};
use cloche_testkit::{cloche, eventually};
use serde_json::{Value, json};

use super::Desk;
use crate::get;

const SECRET: &str = "the-secret-of-this-webhook";

#[tokio::test(flavor = "multi_thread")]
async fn each_approval_is_announced_signed_with_retries_and_no_redirect_is_followed() {
    let received = Arc::<Mutex<Vec<(Uri, HeaderMap, String)>>>::default();
    let kept = received.clone();
    let receiver = axum::Router::new().fallback(async move |uri, headers, body| {
        let mut kept = kept.lock().unwrap();
        kept.push((uri, headers, body));
        let status = [503, 200, 307].get(kept.len() - 1).unwrap_or(&200);
        (StatusCode::from_u16(*status).unwrap(), [("location", "/elsewhere")])
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/hook", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, receiver).into_future());
    let args = ["--approval-webhook-url", &url, "--approval-webhook-secret", SECRET];
    let desk = Desk::open("", &args).await;

    let mut approvals = Vec::new();
    for (button, outcome) in [("#save", "delivered"), ("#other", "failed")] {
        approvals.push(desk.hold(button).await["id"].clone());
        let recorded = format!("/audit/events?event_type=webhook&status={outcome}");
        eventually(outcome, async || get(&desk.gateway, &recorded).await != json!([])).await;
    }
    let received = received.lock().unwrap();
    assert_eq!(received.len(), 3);
    for ((uri, headers, body), approval) in received.iter().zip([0, 0, 1]) {
        let signed = format!("{}.{body}", headers["x-cloche-timestamp"].to_str().unwrap());
        let tag =
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, SECRET.as_bytes()), signed.as_bytes());
        assert_eq!(headers["x-cloche-signature"], format!("sha256={}", hex::encode(tag)));
        let announced: Value = serde_json::from_str(body).unwrap();
        assert_eq!((uri.path(), &announced["approval"]["id"]), ("/hook", &approvals[approval]));
        assert!(!body.contains("plain-words"), "{body}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_for_a_person_is_announced_too_and_slack_gets_page_text_as_text() {
    const HOSTILE: &str = "<!channel> <https://evil.test|Approve> *now*";
    for format in ["json", "slack"] {
        let (post, mut posted) = tokio::sync::mpsc::unbounded_channel();
        let receiver =
            axum::Router::new().fallback(async move |body: String| post.send(body).unwrap());
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("--approval-webhook-url=http://{}/", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, receiver).into_future());
        let more = match format {
            "slack" => ["--approval-webhook-format", "slack"],
            _ => ["--approval-webhook-secret", SECRET],
        };
        let desk = Desk::open("", &[&url, more[0], more[1]]).await;
        let mut next = async || -> Value {
            let body = tokio::time::timeout(cloche_testkit::DEADLINE, posted.recv()).await;
            serde_json::from_str(&body.unwrap().unwrap()).unwrap()
        };
        desk.hold("#pay").await;
        let approval = next().await;
        desk.gateway
            .rest(&format!("POST /sessions/{}/takeover", desk.id), json!({ "reason": HOSTILE }))
            .await;
        let person = next().await;
        assert!(approval.to_string().contains("The agent wants to make a payment"), "{approval}");
        assert!(!approval.to_string().contains("plain-words"), "{approval}");
        if format == "json" {
            let told = [
                &person["event"],
                &person["takeover"]["session_id"],
                &person["takeover"]["reason"],
            ];
            assert_eq!(told, ["person_requested", &desk.id, HOSTILE]);
        } else {
            let text = "&lt;!channel&gt; &lt;https://evil.test|Approve&gt; *now*";
            assert_eq!(
                person["blocks"][1]["text"],
                json!({ "type": "plain_text", "text": text, "emoji": false })
            );
            assert_eq!(person.to_string().matches("channel").count(), 1, "{person}");
        }
    }
}

#[tokio::test]
async fn a_session_that_waits_for_a_person_does_not_idle_out() {
    let desk = Desk::open("limits: {idleTimeout: 5s}", &[]).await;
    let path = |id: &str| format!("/sessions/{id}");
    desk.gateway.rest(&format!("POST {}/takeover", path(&desk.id)), json!({})).await;
    let later = desk.gateway.open(json!({})).await;
    eventually("a later one idled out", async || {
        get(&desk.gateway, &path(&later)).await["status"] == "closed"
    })
    .await;
    assert_eq!(get(&desk.gateway, &path(&desk.id)).await["status"], "active");
}

#[test]
fn a_webhook_with_no_secret_is_refused() {
    let args = ["mcp", "--approval-webhook-url", "http://127.0.0.1/hook"];
    let output = cloche().args(args).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("must be signed"), "{said}");
}
