//! Who gets in.

use cloche_testkit::{Gateway, Site, http};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use crate::session_count;

async fn status(request: RequestBuilder) -> u16 {
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn every_route_that_reaches_a_session_needs_the_token() {
    let gateway = Gateway::start_with(&[], &[("CLOCHE_TOKEN", "right")]);
    let open = |path: &str| http().get(format!("{}{path}", gateway.url));
    let document: Value = open("/openapi.json").send().await.unwrap().json().await.unwrap();
    let mut routes = vec![("post".to_owned(), "/mcp".to_owned()), ("delete".into(), "/mcp".into())];
    for (path, methods) in document["paths"].as_object().unwrap() {
        if ["/healthz", "/readyz", "/metrics"].contains(&path.as_str()) {
            assert_eq!(status(open(path)).await, 200);
            continue;
        }
        let path = path.replace(['{', '}'], "");
        routes.extend(methods.as_object().unwrap().keys().map(|it| (it.clone(), path.clone())));
    }
    assert!(routes.len() > 30);
    let client = http();
    for (method, path) in routes {
        for shown in ["", "Bearer", "Bearer wrong", "Bearer righ", "Bearer right2", "Basic right"] {
            let url = format!("{}{path}", gateway.url);
            let request = client.request(method.to_uppercase().parse().unwrap(), url);
            let request =
                if shown.is_empty() { request } else { request.header("authorization", shown) };
            let response = request.send().await.unwrap();
            assert_eq!(response.status(), 401, "{method} {path} with {shown:?}");
            assert!(response.headers()["www-authenticate"].as_bytes().starts_with(b"Bearer"));
            assert_eq!(response.json::<Value>().await.unwrap()["error"]["code"], "unauthorized");
        }
    }
    assert_eq!(session_count(&gateway).await, 0);
}

#[tokio::test]
async fn a_token_file_may_be_saved_on_windows() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "\u{feff}first\r\n\r\n# for the tests\r\n second \r\n").unwrap();
    let gateway = Gateway::start(&["--token-file", file.path().to_str().unwrap()]);
    for (shown, expected) in [("Bearer first", 200), ("bearer second", 200), ("Bearer ", 401)] {
        let request = gateway.request(Method::GET, "/sessions").header("authorization", shown);
        assert_eq!(status(request).await, expected, "{shown}");
    }
}

#[tokio::test]
async fn only_a_configured_name_passes_as_host() {
    let gateway =
        Gateway::start(&["--allowed-host", "Cloche.ns.svc", "--public-url", "https://cloche.test"]);
    let ping = json!({ "jsonrpc": "2.0", "id": 1, "method": "ping" });
    for (host, expected) in [
        ("cloche.ns.svc:8000", 200),
        ("CLOCHE.test", 200),
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("evil.test", 403),
        ("cloche.test.evil.test", 403),
        ("localhost.evil.test", 403),
        ("evil.test@localhost", 403),
    ] {
        let rest = gateway.request(Method::GET, "/sessions");
        for request in [rest, gateway.request(Method::POST, "/mcp").json(&ping)] {
            assert_eq!(status(request.header("host", host)).await, expected, "{host}");
        }
    }
}

#[tokio::test]
async fn only_the_gateways_own_and_configured_origins_may_call() {
    let gateway = Gateway::start(&["--allowed-origin", "https://app.test"]);
    for origin in [
        "https://evil.test",
        "null",
        "http://app.test",
        "https://app.test:444",
        "http://127.0.0.1:1",
    ] {
        let request = gateway.request(Method::POST, "/sessions").header("origin", origin);
        assert_eq!(status(request).await, 403, "{origin}");
    }
    assert_eq!(session_count(&gateway).await, 0);
    for origin in ["https://app.test", &gateway.url] {
        for (method, expected) in [(Method::GET, 200), (Method::OPTIONS, 204)] {
            let request = gateway.request(method, "/sessions").header("origin", origin);
            let response = request.send().await.unwrap();
            assert_eq!(response.status(), expected);
            assert_eq!(response.headers()["access-control-allow-origin"], origin);
        }
    }
}

#[tokio::test]
async fn a_page_cannot_reach_the_gateway_even_when_a_rule_names_it() {
    let site = Site::start();
    // Reserved first, since the rule must name the port before the gateway has it.
    let port = cloche_testkit::servers::free_port();
    let rules = format!("{},127.0.0.1:{port},localhost:{port}", site.host());
    let gateway = Gateway::start(&["--listen", &format!("127.0.0.1:{port}"), "--allow", &rules]);
    let id = gateway.open(json!({})).await;
    gateway.ok(&id, "browser_navigate", json!({ "url": site.url("/div") })).await;
    for host in ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"] {
        let url = json!({ "url": format!("http://{host}:{port}/no-such-route") });
        let refusal = gateway.fails(&id, "browser_navigate", url, "blocked_by_policy").await;
        assert!(refusal.contains("own ports"), "{refusal}");
    }
    let metrics =
        gateway.request(Method::GET, "/metrics").send().await.unwrap().text().await.unwrap();
    assert!(!metrics.contains(r#"status="404""#), "{metrics}");
    for line in [
        r#"cloche_http_responses_total{status="200"}"#,
        r#"cloche_egress_verdicts_total{verdict="blocked"}"#,
        r#"cloche_tool_call_seconds_count{code="blocked_by_policy",tool="browser_navigate"} 3"#,
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
}

#[tokio::test]
async fn metrics_can_be_switched_off() {
    let gateway = Gateway::start(&["--metrics", "false"]);
    assert_eq!(gateway.rest("GET /metrics", Value::Null).await.0, 404);
    assert_eq!(gateway.rest("GET /readyz", Value::Null).await.0, 200);
}
