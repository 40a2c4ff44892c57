//! What a browser lets each kind of caller do.

use std::net::TcpListener;

use cloche_protocol::commands::{Click, Navigate, Snapshot};
use cloche_protocol::link::{Endpoint, Fingerprint, Link, LinkError};
use cloche_protocol::tokens::{Scope, SigningKey};
use cloche_protocol::{Code, Isolation};
use cloche_testkit::{DEADLINE, Site, eventually};
use serde_json::json;

use crate::bare_browser::{BareBrowser, allowing};
use crate::page::SHELL;
use crate::responses::{Expect, send};

#[track_caller]
fn code_of<T>(outcome: Result<T, LinkError>) -> Code {
    match outcome.err() {
        Some(LinkError::Refused(failure)) => failure.code,
        other => panic!("expected a refusal, and got {other:?}"),
    }
}

#[tokio::test]
async fn nothing_loads_until_the_canary_falls_silent_and_the_proof_is_repeated() {
    let (site, canary) = (Site::start(), TcpListener::bind("127.0.0.1:0").unwrap());
    let browser = BareBrowser::start(SHELL, canary.local_addr().ok()).await;
    let drive = browser.link(&browser.gateway, Scope::Drive).await.unwrap();
    let isolation = async || drive.status(DEADLINE).await.unwrap().isolation;
    eventually("the canary answered", async || isolation().await == Isolation::NotEnforced).await;
    let binding = browser.binding("one", 1, allowing(site.port));
    let navigate = Navigate { url: site.url("/account") };
    assert_eq!(code_of(browser.bind(&binding).await), Code::Unavailable);
    assert_eq!(send(&drive, navigate.clone()).await.unwrap().failed().code, Code::Unavailable);
    assert_eq!(site.outcomes().await["events"], json!({}));

    let address = canary.local_addr().unwrap();
    drop(canary);
    eventually("isolation was proven", async || isolation().await == Isolation::Proven).await;
    browser.bind(&binding).await.unwrap();
    send(&drive, navigate.clone()).await.unwrap().done();
    assert_eq!(site.outcomes().await["events"], json!({ "secrets": [false] }));

    let _open_again = TcpListener::bind(address).unwrap();
    eventually("the proof failed", async || isolation().await == Isolation::NotEnforced).await;
}

#[tokio::test]
async fn a_caller_needs_the_right_key_pod_and_certificate() {
    let browser = BareBrowser::start(SHELL, None).await;
    let stranger = SigningKey::generate().unwrap();
    for (key, scope) in [
        (&stranger, Scope::Drive),
        (&browser.gateway, Scope::Control),
        (&browser.controller, Scope::Drive),
    ] {
        assert!(browser.link(key, scope).await.is_err());
    }
    let other_pod = Endpoint { pod_id: "other".to_owned(), ..browser.endpoint.clone() };
    let other_certificate =
        Endpoint { fingerprint: Some(Fingerprint("00".repeat(32))), ..browser.endpoint.clone() };
    for endpoint in [other_pod, other_certificate] {
        assert!(Link::connect(&endpoint, &browser.gateway, Scope::Drive, DEADLINE).await.is_err());
    }

    let binding = browser.binding("one", 1, json!({}));
    let drive = browser.link(&browser.gateway, Scope::Drive).await.unwrap();
    let control = browser.link(&browser.controller, Scope::Control).await.unwrap();
    assert_eq!(
        code_of(drive.bind(browser.controller.binding("pod", &binding).unwrap(), DEADLINE).await),
        Code::Unauthorized
    );
    assert_eq!(
        code_of(control.bind(browser.gateway.binding("pod", &binding).unwrap(), DEADLINE).await),
        Code::Unauthorized
    );
    browser.bind(&binding).await.unwrap();
    assert_eq!(code_of(send(&control, Snapshot::default()).await), Code::Unauthorized);
    send(&drive, Snapshot::default()).await.unwrap().done();
}

#[tokio::test]
async fn a_browser_serves_one_session_under_its_newest_policy() {
    let site = Site::start();
    let browser = BareBrowser::start(SHELL, None).await;
    let (wide, mut narrow) =
        (browser.binding("one", 1, allowing(site.port)), browser.binding("one", 2, json!({})));
    narrow.policy.actions.mode = cloche_policy::ActionMode::ReadOnly;
    browser.bind(&wide).await.unwrap();
    assert_eq!(
        code_of(browser.bind(&browser.binding("two", 9, json!({}))).await),
        Code::Unauthorized
    );
    browser.bind(&narrow).await.unwrap();
    assert_eq!(browser.bind(&wide).await.unwrap().bound.unwrap().policy_version, 2);
    let drive = browser.link(&browser.gateway, Scope::Drive).await.unwrap();
    assert_eq!(
        send(&drive, Navigate { url: site.url("/") }).await.unwrap().failed().code,
        Code::BlockedByPolicy
    );
    // The policy is ReadOnly, and the browser does not leave that check to the gateway.
    let click = Click { x: Some(1.0), y: Some(1.0), ..Click::default() };
    assert_eq!(send(&drive, click).await.unwrap().failed().code, Code::BlockedByPolicy);
}
