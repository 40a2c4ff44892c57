//! Bad input gets a clear refusal, and disturbs no session.

use cloche_testkit::{Gateway, Site};
use reqwest::{Body, Method};
use serde_json::{Value, json};

use crate::rpc::{OLD, Rpc};
use crate::{session_count, shop};

#[tokio::test]
async fn bad_requests_are_refused_in_one_shape_and_the_session_goes_on() {
    let (site, gateway) = shop(&[]);
    let id = gateway.open(json!({ "start_url": site.url("/div") })).await;
    let click = format!("/sessions/{id}/actions/click");
    let huge = json!({ "selector": "x".repeat(2 << 20) }).to_string();
    let unannounced = futures::stream::iter([Ok::<_, std::io::Error>(huge.clone())]);
    let cases: Vec<(&str, Body, u16, &str)> = vec![
        (&click, huge.clone().into(), 413, "1 MiB"),
        (&click, Body::wrap_stream(unannounced), 413, "1 MiB"),
        ("/mcp", huge.clone().into(), 413, "1 MiB"),
        ("/mcp/tools/call", huge.into(), 413, "1 MiB"),
        (&click, "{\"selector\":".into(), 400, "not a JSON object"),
        (&click, "[1]".into(), 400, "not a JSON object"),
        (&click, format!("{{\"x\":{}", "[".repeat(100_000)).into(), 400, "recursion"),
        (&click, vec![0xff, 0xff].into(), 400, "not UTF-8"),
        ("/mcp", "{".into(), 400, "not JSON"),
        (&click, r#"{"selecter":"a"}"#.into(), 400, "selecter"),
        (&click, r#"{"x":"left","y":1}"#.into(), 400, "x: invalid type"),
        (&click, "{}".into(), 400, "element_id"),
        (&click, r#"{"selector":"a","session_id":"other"}"#.into(), 400, "session_id"),
        ("/mcp/tools/call", "{}".into(), 400, "name"),
        ("/sessions/nope/actions/reload", "".into(), 404, "no session"),
        ("/sessions/..%2F..%2Fx/actions/reload", "".into(), 404, "no session"),
        ("/sessions/%ff/actions/reload", "".into(), 400, "UTF-8"),
        ("/nowhere", "".into(), 404, "no such route"),
        ("/mcp/tools", "".into(), 405, "method"),
        ("/sessions", r#"{"policy":"nope"}"#.into(), 400, "no policy"),
        ("/sessions", r#"{"ttl":"soon"}"#.into(), 400, "ttl"),
        ("/sessions", r#"{"viewport":{"width":1,"height":500}}"#.into(), 400, "width"),
        ("/sessions", r#"{"start_url":"file:///etc/passwd"}"#.into(), 400, "only http"),
        ("/sessions", r#"{"start_url":"http://unlisted.test/"}"#.into(), 403, "unlisted.test"),
        ("/sessions", r#"{"auth_profile":"../work"}"#.into(), 400, "auth_profile"),
    ];
    for (path, body, status, says) in cases {
        let response = gateway.request(Method::POST, path).body(body).send().await.unwrap();
        let (got, answer) = (response.status().as_u16(), response.json::<Value>().await.unwrap());
        assert_eq!(got, status, "{path}: {answer}");
        assert!(!answer["error"]["code"].is_null(), "{path}: {answer}");
        assert!(answer["error"]["message"].as_str().unwrap().contains(says), "{path}: {answer}");
    }
    assert_eq!(session_count(&gateway).await, 1);
    let saved_on_windows = "\u{feff}{\r\n\"selector\": \"#plain\"\r\n}\r\n";
    let response = gateway.request(Method::POST, &click).body(saved_on_windows).send().await;
    assert_eq!(response.unwrap().status(), 200);
    site.passes("div-plain").await;
}

#[tokio::test]
async fn a_bad_tool_call_names_its_fault_and_starts_no_browser() {
    let (_site, gateway) = shop(&[]);
    let rpc = Rpc::connect(&gateway.url, OLD).await;
    let step = |tool: &str| json!({ "steps": [{ "tool": "reload" }, { "tool": tool }] });
    for (tool, arguments, says) in [
        ("browser_click", json!({ "taget": "a" }), "invalid_argument: taget: unknown field"),
        ("browser_type", json!({ "target": "a" }), "invalid_argument: missing field `text`"),
        ("browser_tabs", json!({ "action": "hop" }), "invalid_argument: action: unknown variant"),
        ("browser_snapshot", json!({ "session_id": "gone" }), "session_not_found: "),
        ("browser_snapshot", json!({ "session_id": 7 }), "invalid_argument: session_id"),
        ("browser_evaluate", json!({ "function": "1" }), "blocked_by_policy: Evaluate is not"),
        ("browser_batch", step("get_cookies"), "blocked_by_policy: Storage is not"),
        ("browser_batch", step("close"), "invalid_argument: steps[1]: browser_close is no page"),
        ("browser_batch", step("fly"), "invalid_argument: steps[1]: there is no tool"),
        ("browser_batch", json!({ "steps": [] }), "invalid_argument: steps has 0 items"),
    ] {
        let text = rpc.call(tool, arguments).await;
        assert!(text.starts_with(says), "{tool}: {text}");
    }
    let unknown = rpc.ask("tools/call", json!({ "name": "browser_fly" })).await;
    assert_eq!(unknown["error"]["code"], -32602);
    gateway.fails("", "browser_fly", json!({}), "not_found").await;
    assert_eq!(session_count(&gateway).await, 0);
}

#[tokio::test]
async fn an_empty_allowlist_reaches_nothing_and_says_how_to_allow_a_host() {
    let (site, gateway) = (Site::start(), Gateway::start(&[]));
    let id = gateway.open(json!({})).await;
    for session in ["", &id] {
        let url = json!({ "url": site.url("/report.csv") });
        let refusal = gateway.fails(session, "browser_navigate", url, "blocked_by_policy").await;
        assert!(refusal.contains(&format!("--allow {}", site.host())), "{refusal}");
    }
    assert_eq!(site.outcomes().await["events"], json!({}));
    let log = gateway.log();
    assert!(log.contains("--allow HOST") && log.contains("no NetworkPolicy"), "{log}");
}

#[tokio::test]
async fn under_read_only_the_agent_looks_but_does_not_act() {
    let site = Site::start();
    let gateway = Gateway::start(&["--allow", &site.host(), "--actions", "read-only"]);
    let id = gateway.open(json!({ "start_url": site.url("/div") })).await;
    assert!(gateway.ok(&id, "browser_snapshot", json!({})).await.contains("Plain tile"));
    let click = format!("POST /sessions/{id}/actions/click");
    let (status, refusal) = gateway.rest(&click, json!({ "selector": "#plain" })).await;
    assert_eq!((status, &refusal["error"]["code"]), (403, &json!("blocked_by_policy")));
    assert_eq!(site.outcomes().await["events"], json!({}));
}

#[tokio::test]
async fn a_failed_batch_says_how_far_it_got() {
    let (site, gateway) = shop(&[]);
    let steps = json!([
        { "tool": "navigate", "arguments": { "url": site.url("/div") } },
        { "tool": "click", "arguments": { "target": ".box" } },
        { "tool": "click", "arguments": { "target": "#plain" } },
    ]);
    let text =
        gateway.fails("", "browser_batch", json!({ "steps": steps }), "invalid_argument").await;
    assert!(
        text.contains("\nSession: ") && text.contains(&format!("\nPage: {}", site.url("/div"))),
        "{text}"
    );
    assert_eq!(site.outcomes().await["events"], json!({}));
}
