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

#[test]
fn a_webhook_with_no_secret_is_refused() {
    let args = ["mcp", "--approval-webhook-url", "http://127.0.0.1/hook"];
    let output = cloche().args(args).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("must be signed"), "{said}");
}
