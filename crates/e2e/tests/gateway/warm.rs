//! Local mode's warm browser, and its queue.

use std::time::Duration;

use cloche_testkit::{Gateway, eventually, session_folders};
use rustix::process::Signal;
use serde_json::json;

use crate::clients::{call, on_stdio};

#[tokio::test]
async fn a_session_takes_the_warm_browser_which_is_replaced_and_a_request_waits_for_its_place() {
    let flags = ["--warm-browsers=1", "--queue-length=1", "--queue-timeout=10m"];
    let mut gateway = Gateway::with_policy("{limits: {maxSessions: 1}}", &flags);
    eventually("a browser is warm", async || gateway.session_folders().len() == 1).await;
    let warm = gateway.session_folders().remove(0);
    let first = gateway.open(json!({})).await;
    gateway.ok(&first, "browser_snapshot", json!({})).await;
    eventually("another is warm", async || gateway.session_folders().len() == 2).await;

    let (status, next) = {
        let open = || Box::pin(gateway.rest("POST /sessions", json!({})));
        let ((status, refusal), waiting) =
            futures::future::select(open(), open()).await.factor_first();
        let message = refusal["error"]["message"].as_str().unwrap();
        assert!(status == 429 && message.contains("maxSessions"), "{refusal}");
        assert!(message.contains("the queue of 1 is full"), "{message}");
        assert_eq!(gateway.rest(&format!("DELETE /sessions/{first}"), json!(null)).await.0, 200);
        waiting.await
    };
    assert_eq!(status, 200, "{next}");
    assert!(!warm.exists(), "the first session did not run in the warm browser");

    assert!(gateway.stop(Signal::TERM).success());
    assert_eq!(gateway.session_folders(), [] as [std::path::PathBuf; 0]);
}

#[tokio::test]
async fn on_stdio_the_warm_browser_is_replaced_only_once_the_session_has_closed() {
    let data = tempfile::tempdir().unwrap();
    let folders = || session_folders(data.path());
    let args = ["--warm-browsers=1", "--data-dir", data.path().to_str().unwrap()];
    let (client, _child) = on_stdio(&args).await;
    eventually("a browser is warm", async || folders().len() == 1).await;
    let taken = folders();

    call(&client, "browser_snapshot", json!({})).await;
    // Longer than `cloche serve` takes to begin its refill.
    tokio::time::sleep(Duration::from_secs(5)).await;
    assert_eq!(folders(), taken);

    call(&client, "browser_close", json!({})).await;
    eventually("another is warm", async || folders().len() == 1 && folders() != taken).await;
    client.cancel().await.unwrap();
}
