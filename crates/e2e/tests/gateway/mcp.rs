//! MCP's own promises: the listing, connections, long calls, repeats and resources.

use cloche_testkit::{Gateway, eventually, http};
use serde_json::{Value, json};

use crate::rpc::{NEW, OLD, Rpc, last_message, opened};
use crate::{session_count, shop};

const EVERY_GRANT: [&str; 2] = ["--grant", "evaluate,uploads,downloads,storage"];

async fn listed(args: &[&str]) -> Vec<String> {
    let gateway = Gateway::start(args);
    let answer = Rpc::connect(&gateway.url, NEW).await.ask("tools/list", json!({})).await;
    let tools = answer["result"]["tools"].as_array().unwrap();
    assert_eq!(gateway.rest("GET /mcp/tools", Value::Null).await.1.as_array().unwrap(), tools);
    tools.iter().map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn the_default_list_fits_32_tools_and_12000_bytes_with_every_grant() {
    let gateway = Gateway::start(&EVERY_GRANT);
    for revision in [OLD, NEW] {
        let request = Rpc::connect(&gateway.url, revision).await.request("tools/list", json!({}));
        let wire = request.send().await.unwrap().text().await.unwrap();
        let answer: Value = serde_json::from_str(&wire).unwrap();
        let count = answer["result"]["tools"].as_array().unwrap().len();
        println!("{revision}: {count} tools in {} bytes", wire.len());
        assert!((20..=32).contains(&count) && wire.len() <= 12_000, "{count}, {}", wire.len());
    }
}

#[tokio::test]
async fn a_tool_that_no_policy_grants_is_not_listed() {
    let has = |names: &[String], name: &str| names.iter().any(|listed| listed == name);
    let (plain, granted) = (listed(&[]).await, listed(&EVERY_GRANT).await);
    for name in ["browser_evaluate", "browser_file_upload"] {
        assert!(!has(&plain, name) && has(&granted, name), "{name}");
    }
    let full = listed(&["--tool-profile", "full", "--grant", "storage"]).await;
    assert!(has(&full, "browser_get_cookies") && !has(&granted, "browser_get_cookies"));
    assert!(!has(&full, "browser_evaluate") && !has(&full, "browser.observe"));
}

#[tokio::test]
async fn two_connections_never_share_a_browser() {
    let (site, gateway) = shop(&[]);
    let mut connections = Vec::new();
    for (revision, path) in [(OLD, "/login"), ("2025-06-18", "/div"), ("2024-11-05", "/drag")] {
        let rpc = Rpc::connect(&gateway.url, revision).await;
        opened(&rpc.call("browser_navigate", json!({ "url": site.url(path) })).await);
        connections.push((rpc, path));
    }
    for (rpc, path) in &connections {
        let seen = rpc.call("browser_snapshot", json!({})).await;
        assert!(seen.starts_with(&format!("Page: {}", site.url(path))), "{seen}");
    }
    assert_eq!(session_count(&gateway).await, 3);

    let made_up = Rpc { connection: Some("1".into()), ..connections[0].0.clone() };
    assert_eq!(made_up.request("tools/list", json!({})).send().await.unwrap().status(), 404);
}

#[tokio::test]
async fn with_no_connection_navigate_opens_a_session_and_other_tools_ask_for_it() {
    let (site, gateway) = shop(&[]);
    let rpc = Rpc::connect(&gateway.url, NEW).await;
    let navigate =
        async || opened(&rpc.call("browser_navigate", json!({ "url": site.url("/div") })).await);
    let first = navigate().await;
    assert_ne!(first, navigate().await);
    let refused = rpc.call("browser_snapshot", json!({})).await;
    assert!(refused.starts_with("invalid_argument: session_id is missing"), "{refused}");
    assert!(
        rpc.call("browser_snapshot", json!({ "session_id": first })).await.contains("Plain tile")
    );
}

#[tokio::test]
async fn a_connection_gets_a_fresh_browser_after_close_and_loses_it_on_delete() {
    let (site, gateway) = shop(&[]);
    let rpc = Rpc::connect(&gateway.url, OLD).await;
    let to_div = json!({ "url": site.url("/div") });
    let (one, two) = tokio::join!(
        rpc.call("browser_navigate", to_div.clone()),
        rpc.call("browser_navigate", to_div)
    );
    assert!(one.contains("Plain tile") && two.contains("Plain tile"), "{one}\n{two}");
    assert_eq!(session_count(&gateway).await, 1);

    assert!(rpc.call("browser_close", json!({})).await.contains("is closed"));
    assert_eq!(session_count(&gateway).await, 0);
    let fresh = rpc.call("browser_snapshot", json!({})).await;
    assert!(!opened(&fresh).is_empty() && !fresh.contains("Plain tile"), "{fresh}");

    let delete = http().delete(&rpc.url).header("mcp-session-id", rpc.connection.as_ref().unwrap());
    assert_eq!(delete.send().await.unwrap().status(), 204);
    assert_eq!(rpc.request("tools/list", json!({})).send().await.unwrap().status(), 404);
    assert_eq!(session_count(&gateway).await, 0);
}

#[tokio::test]
async fn a_long_call_is_never_silent() {
    let (_site, gateway) = shop(&[]);
    let wait = async |revision, meta: Value| {
        let arguments = json!({ "time": 11, "session_id": gateway.open(json!({})).await });
        let params = json!({ "name": "browser_wait_for", "arguments": arguments, "_meta": meta });
        let request = Rpc::connect(&gateway.url, revision).await.request("tools/call", params);
        let body = request.send().await.unwrap().text().await.unwrap();
        assert!(body.trim_end().lines().last().unwrap().contains(r#""isError":false"#), "{body}");
        body
    };
    let asks = json!({ "progressToken": "p" });
    let bodies = tokio::join!(
        wait(OLD, asks.clone()),
        wait(NEW, asks),
        wait(OLD, json!({})),
        wait(NEW, json!({}))
    );
    for body in [bodies.0, bodies.1] {
        assert!(body.contains("notifications/progress"), "{body}");
    }
    for body in [bodies.2, bodies.3] {
        assert!(body.starts_with(": working") && !body.contains("progress"), "{body}");
    }
}

#[tokio::test]
async fn a_call_repeated_with_its_idempotency_key_clicks_once() {
    let (site, gateway) = shop(&[]);
    let rpc = Rpc::connect(&gateway.url, OLD).await;
    rpc.call("browser_navigate", json!({ "url": site.url("/div") })).await;
    let clicks =
        async || site.outcomes().await["events"]["div-plain"].as_array().map_or(0, Vec::len);
    let click = json!({ "name": "browser_click", "arguments": { "target": "#plain" } });
    let (mut in_meta, mut in_arguments) = (click.clone(), click.clone());
    in_meta["_meta"] = json!({ "cloche.dev/idempotency-key": "one" });
    in_arguments["arguments"]["idempotency_key"] = "two".into();
    for _ in 0..2 {
        let in_header = rpc.request("tools/call", click.clone()).header("Idempotency-Key", "three");
        for answer in [
            rpc.ask("tools/call", in_meta.clone()).await,
            rpc.ask("tools/call", in_arguments.clone()).await,
            last_message(in_header.send().await.unwrap()).await,
        ] {
            assert_eq!(answer["result"]["isError"], false, "{answer}");
        }
        assert_eq!(clicks().await, 3);
    }

    // The stream breaks after the click, while the call still runs.
    let steps = json!([{ "tool": "click", "arguments": { "target": "#plain" } }, { "tool": "wait_for", "arguments": { "time": 3 } }]);
    let arguments = json!({ "steps": steps, "idempotency_key": "four" });
    tokio::select! {
        _ = rpc.call("browser_batch", arguments.clone()) => {}
        () = eventually("the click arrived", async || clicks().await == 4) => {}
    }
    assert!(rpc.call("browser_batch", arguments).await.starts_with("Page: "));
    assert_eq!(clicks().await, 4);
}

#[tokio::test]
async fn resources_show_each_session() {
    let (site, gateway) = shop(&[]);
    let id = gateway.open(json!({ "start_url": site.url("/secrets") })).await;
    let rpc = Rpc::connect(&gateway.url, NEW).await;
    let listed = rpc.ask("resources/list", json!({})).await["result"]["resources"].clone();
    let expected = [
        ("browser://sessions".to_owned(), "text", id.as_str()),
        (format!("browser://{id}/screenshot"), "blob", "iVBORw0KGgo"),
        (format!("browser://{id}/dom"), "text", "<h1>Secrets</h1>"),
        (format!("browser://{id}/console"), "text", "Authorization"),
        (format!("browser://{id}/network"), "text", "/secrets"),
    ];
    for (index, (uri, field, holds)) in expected.into_iter().enumerate() {
        assert_eq!(listed[index]["uri"], uri);
        let read = rpc.ask("resources/read", json!({ "uri": uri })).await;
        let content = read["result"]["contents"][0][field].as_str();
        assert!(content.is_some_and(|content| content.contains(holds)), "{uri}: {read}");
    }
    let missing = rpc.ask("resources/read", json!({ "uri": "browser://gone/dom" })).await;
    assert!(missing["error"]["message"].as_str().unwrap().starts_with("session_not_found"));
}

#[tokio::test]
async fn a_screenshot_comes_as_an_image() {
    let (site, gateway) = shop(&[]);
    let id = gateway.open(json!({ "start_url": site.url("/div") })).await;
    let result = gateway.call(&id, "browser_take_screenshot", json!({ "type": "jpeg" })).await;
    let image = &result.json["content"][1];
    assert_eq!((&image["type"], &image["mimeType"]), (&json!("image"), &json!("image/jpeg")));
    assert!(image["data"].as_str().unwrap().starts_with("/9j/"));
}
