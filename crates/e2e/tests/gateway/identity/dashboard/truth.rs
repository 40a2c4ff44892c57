//! The dashboard does what was asked, once, and says what happened.

use axum::http::{HeaderMap, StatusCode};
use cloche_testkit::{Gateway, Site};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::person;
use crate::identity::tenants::{MARK, Tenants};
use crate::identity::{file, ok};

const PROMPT: &str = "<button style='position: fixed; inset: 0; width: 300px; height: 50px'
    onclick=\"record('answer', prompt('Which colour?', 'blue'))\">Ask</button>";
const REFUSED: &str = r#"<button id=beacons>Beacons</button> <a id=link href="http://link.test/">Link</a>
    <button id=late onclick="setTimeout(() => new Image().src = 'http://late.test/', 3000)">Late</button>
    <script>$('beacons').onclick = async () => {
        new Image().src = 'http://image.test/a.png';
        new WebSocket('ws://socket.test/');
        await fetch('http://fetch.test/').catch(() => {});
        for (let n = 0; n < 230; n++) new Image().src = '/own/marmalade?' + n;
    };</script>"#;
/// A key that cannot be exported cannot be saved.
const UNSAVABLE: &str = "<script>const asked = indexedDB.open('keys');
    asked.onupgradeneeded = () => asked.result.createObjectStore('keys');
    asked.onsuccess = async () => {
        const key = await crypto.subtle.generateKey({ name: 'AES-GCM', length: 128 }, false, ['encrypt']);
        asked.result.transaction('keys', 'readwrite').objectStore('keys').put(key, 'own');
    };</script>";

/// Gives its port. It takes ada and open-sesame-7.
async fn basic_authentication() -> u16 {
    let site = axum::Router::new().fallback(async |headers: HeaderMap| {
        let is_ada =
            headers.get("authorization").is_some_and(|it| it == "Basic YWRhOm9wZW4tc2VzYW1lLTc=");
        let (status, title) =
            if is_ada { (StatusCode::OK, "Inside") } else { (StatusCode::UNAUTHORIZED, "Outside") };
        let headers = [("www-authenticate", "Basic realm=intranet"), ("content-type", "text/html")];
        (status, headers, format!("<title>{title}</title>"))
    });
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(axum::serve(listener, site).into_future());
    port
}

#[tokio::test(flavor = "multi_thread")]
async fn a_person_in_control_is_told_of_failures_and_answers_a_prompt_and_a_challenge() {
    let (site, tokens) =
        (Site::start(), file("operator name=operator role=operator\nroot name=root role=admin"));
    // Ours, and not listening.
    let unused = tokio::net::TcpSocket::new_v4().unwrap();
    unused.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let [closed, guarded] = [unused.local_addr().unwrap().port(), basic_authentication().await]
        .map(|port| format!("127.0.0.1:{port}"));
    let allowed = [site.host(), closed.clone(), guarded.clone()].join(",");
    let gateway = Gateway::start(&["--allow", &allowed, "--token-file", tokens.to_str().unwrap()]);
    let new = json!({ "start_url": site.put(MARK, PROMPT).await });
    let session = ok(&gateway, "operator", "POST /sessions", new).await;
    let [closed, guarded] = [closed, guarded].map(|host| format!("http://{host}/"));
    person(
        "takeover",
        &gateway.url,
        &[session["id"].as_str().unwrap(), &site.url(""), &closed, &guarded],
    )
    .await;
    let audit = ok(&gateway, "root", "GET /audit/events?limit=1000", Value::Null).await.to_string();
    assert!(!audit.contains("handed_back") && !(audit + &gateway.log()).contains("open-sesame"));
}

#[tokio::test]
async fn each_refusal_is_kept_marks_its_step_and_is_found_by_one_filter() {
    for trace in [true, false] {
        let tenants = Tenants::start();
        let new = json!({ "start_url": tenants.site.put(MARK, REFUSED).await, "trace": trace });
        let session = ok(&tenants.gateway, "agent", "POST /sessions", new).await;
        let details = [session["id"].as_str().unwrap(), &tenants.site.url("")];
        person("refusals", &tenants.gateway.url, &details).await;
    }
}

#[tokio::test]
async fn slow_work_moves_nobody_replacing_a_login_asks_and_no_tab_acts_under_another_name() {
    let tenants = Tenants::start();
    let session = tenants.open(UNSAVABLE).await;
    person("staying", &tenants.gateway.url, &[&session]).await;
}
