//! Traces, as an OTLP receiver on loopback gets them, and calls that outlast SIGTERM.

use std::sync::{Arc, Mutex};

use axum::Router;
use axum::body::Bytes;
use axum::response::Html;
use axum::routing::{get, post};
use cloche_testkit::{DEADLINE, Gateway, eventually};
use reqwest::Method;
use rustix::process::Signal;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::serve;
use crate::rpc::{NEW, Rpc};

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const CALLER: &str = "00f067aa0ba902b7";

pub struct Receiver {
    pub url: String,
    /// Protobuf messages, one after another, read as one.
    received: Arc<Mutex<Vec<u8>>>,
}

#[derive(Debug)]
pub struct Span {
    pub name: String,
    trace: String,
    id: String,
    parent: String,
    pub attributes: String,
}

fn varint(bytes: &mut &[u8]) -> usize {
    let length = bytes.iter().position(|byte| *byte < 0x80).unwrap() + 1;
    let digits = bytes.split_off(..length).unwrap().iter().rev();
    digits.fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f))
}

/// Each value of one field of a protobuf message.
fn field(mut message: &[u8], number: usize) -> Vec<&[u8]> {
    let mut found = Vec::new();
    while !message.is_empty() {
        let key = varint(&mut message);
        let length = match key & 7 {
            0 => message.iter().position(|byte| *byte < 0x80).unwrap() + 1,
            1 => 8,
            2 => varint(&mut message),
            _ => 4,
        };
        found.extend(message.split_off(..length).filter(|_| key >> 3 == number));
    }
    found
}

impl Receiver {
    pub async fn start() -> Self {
        let received = Arc::<Mutex<Vec<u8>>>::default();
        let kept = received.clone();
        let keep = post(async move |body: Bytes| kept.lock().unwrap().extend(body));
        Self { url: serve(Router::new().route("/v1/traces", keep)).await, received }
    }

    pub fn spans(&self) -> Vec<Span> {
        let received = self.received.lock().unwrap();
        let scopes = field(&received, 1).into_iter().flat_map(|resource| field(resource, 2));
        let read = |span: &[u8]| {
            let text = |number| String::from_utf8_lossy(&field(span, number).concat()).into_owned();
            let hex = |number| hex::encode(field(span, number).concat());
            Span { trace: hex(1), id: hex(2), parent: hex(4), name: text(5), attributes: text(9) }
        };
        scopes.flat_map(|scope| field(scope, 2)).map(read).collect()
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_call_in_flight_outlasts_sigterm_and_its_spans_hold_nothing_of_the_user_or_the_page() {
    let (asked, released) = (CancellationToken::new(), CancellationToken::new());
    let signals = (asked.clone(), released.clone());
    let slow = get(async move || {
        signals.0.cancel();
        signals.1.cancelled().await;
        Html("<title>Arrived</title>")
    });
    let page = get(Html("<title>private-title</title><input><p>private-text"));
    let site = serve(Router::new().route("/", page).route("/slow", slow)).await;
    let receiver = Receiver::start().await;
    let policy = tempfile::NamedTempFile::new().unwrap();
    let allow = format!("{{host: 127.0.0.1, ports: [{}]}}", site.rsplit(':').next().unwrap());
    let document = format!(
        "{{apiVersion: cloche.dev/v1alpha1, kind: BrowserPolicy, metadata: {{name: default}}, \
         spec: {{egress: {{allow: [{allow}]}}, limits: {{actionTimeout: 2m}}}}}}"
    );
    std::fs::write(&policy, document).unwrap();
    let mut gateway = Gateway::start_with(
        &["--policy", policy.path().to_str().unwrap(), "--drain-timeout=2m", "--log=trace"],
        &[("OTEL_EXPORTER_OTLP_ENDPOINT", &receiver.url), ("CLOCHE_TOKEN", "private-token")],
    );

    let id = gateway.open(json!({ "start_url": format!("{site}/?private-query") })).await;
    let typing = json!({ "session_id": id, "target": "input", "text": "private-typing" });
    let call = json!({ "name": "browser_type", "arguments": typing });
    let typed = (Rpc::connect(&gateway.url, NEW).await.request("tools/call", call))
        .bearer_auth("private-token")
        .header("traceparent", format!("00-{TRACE}-{CALLER}-01"))
        .header("tracestate", "vendor=private-state");
    let typed = typed.send().await.unwrap().text().await.unwrap();
    assert!(typed.contains("\"isError\":false"), "{typed}");
    let elsewhere = json!({ "url": "http://private-host.test/" });
    gateway.fails(&id, "browser_navigate", elsewhere, "blocked_by_policy").await;
    for line in ["GET /sessions/private-id?x=private-query", "GET /private-path", "PRIVATE- /"] {
        assert_ne!(gateway.rest(line, Value::Null).await.0, 200);
    }

    let navigate = gateway.request(Method::POST, &format!("/sessions/{id}/actions/navigate"));
    let in_flight = tokio::spawn(navigate.json(&json!({ "url": format!("{site}/slow") })).send());
    timeout(DEADLINE, asked.cancelled()).await.unwrap();
    let address = gateway.url.replace("http://", "");
    let stopped = tokio::task::spawn_blocking(move || gateway.stop(Signal::TERM));
    eventually("it took no new call", async || TcpStream::connect(&address).await.is_err()).await;
    released.cancel();
    let answer: Value = in_flight.await.unwrap().unwrap().json().await.unwrap();
    assert_eq!(answer["session"]["title"], "Arrived", "{answer}");
    assert!(stopped.await.unwrap().success());

    let spans = receiver.spans();
    let named = |name: &str| {
        spans.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("{spans:#?}"))
    };
    let (request, tool) = (named("POST /mcp"), named("execute_tool browser_type"));
    assert_eq!((&*request.trace, &*request.parent), (TRACE, CALLER));
    assert_eq!((&*tool.trace, &tool.parent), (TRACE, &request.id));
    assert!(tool.attributes.contains(&id), "{tool:?}");
    let refused = named("execute_tool browser_navigate");
    assert!(refused.attributes.contains("blocked_by_policy"), "{refused:?}");
    assert_eq!(refused.parent, named("POST /mcp/tools/call").id);
    assert!(named("POST /sessions/{id}/actions/navigate").parent.is_empty());
    let all = String::from_utf8_lossy(&receiver.received.lock().unwrap()).to_lowercase();
    assert!(!all.contains("private-") && !all.contains("unknown_service"), "{all}");
}
