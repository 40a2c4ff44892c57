//! The main task, by the official clients, over every transport and in both revisions.

use std::process::Stdio;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_testkit::{
    DEADLINE, Gateway, Site, cloche, eventually, node, printed, ref_of, repository,
};
use rmcp::model::{CallToolRequestParams, ProtocolVersion, ReadResourceRequestParams};
use rmcp::service::{ClientLifecycleMode, ClientServiceExt, RunningService};
use rmcp::transport::StreamableHttpClientTransport;
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;
use rmcp::{RoleClient, ServiceExt};
use serde_json::{Value, json};
use tokio::process::{Child, Command};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::rpc::{NEW, OLD, opened};
use crate::session_count;

const TOKEN: &str = "a-token-for-this-test";
const BINARY: &str = env!("CARGO_BIN_EXE_cloche-e2e");

pub type Client = RunningService<RoleClient, ()>;

fn guarded(site: &Site) -> Gateway {
    Gateway::start_with(
        &["--allow", &site.host(), "--actions", "allow"],
        &[("CLOCHE_TOKEN", TOKEN), ("CLOCHE_LOG", "trace")],
    )
}

async fn typescript(revision: &str, site: &Site, server: &[&str]) {
    let installed = repository().join("node_modules/@modelcontextprotocol/client").exists();
    assert!(installed, "this test needs the SDKs. Run: npm ci");
    let (mut task, data) = (node("mcp/task.js"), tempfile::tempdir().unwrap());
    task.args([revision, &site.url("/")]).args(server);
    printed(task.env("CLOCHE_DATA_DIR", data.path()).env("CLOCHE_TOKEN", TOKEN)).await;
    site.passes("login").await;
    site.passes("cart").await;
}

#[tokio::test]
async fn the_typescript_sdk_does_the_task_over_http_and_no_secret_is_logged() {
    for revision in [OLD, NEW] {
        let site = Site::start();
        let gateway = guarded(&site);
        typescript(revision, &site, &[&format!("{}/mcp", gateway.url)]).await;
        let log = gateway.log();
        assert!(log.contains("browser_type"), "{log}");
        assert!(!log.contains("fixture-password") && !log.contains(TOKEN), "{log}");
    }
}

#[tokio::test]
async fn the_typescript_sdk_does_the_task_on_embedded_stdio() {
    for revision in [OLD, NEW] {
        let site = Site::start();
        typescript(
            revision,
            &site,
            &[BINARY, "mcp", "--allow", &site.host(), "--actions", "allow"],
        )
        .await;
    }
}

#[tokio::test]
async fn the_typescript_sdk_does_the_task_over_the_bridge_which_then_closes_its_browser() {
    for revision in [OLD, NEW] {
        let site = Site::start();
        let gateway = guarded(&site);
        typescript(revision, &site, &[BINARY, "mcp", "--url", &gateway.url]).await;
        eventually("the session closed", async || session_count(&gateway).await == 0).await;
    }
}

pub async fn call(client: &Client, name: &'static str, arguments: Value) -> String {
    let request =
        CallToolRequestParams::new(name).with_arguments(arguments.as_object().unwrap().clone());
    let result = timeout(DEADLINE, client.call_tool(request)).await.unwrap().unwrap();
    let text = result.content[0].as_text().unwrap().text.clone();
    assert_eq!(result.is_error, Some(false), "{name}: {text}");
    text
}

/// The task with its shortcuts: one batch to log in and search, and one click.
async fn shop_in_two_calls(client: &Client, site: &Site) {
    let fields = json!([
        { "target": "[name=user]", "value": "ada" },
        { "target": "[name=password]", "value": "fixture-password-7391" },
    ]);
    let steps = json!([
        { "tool": "browser_navigate", "arguments": { "url": site.url("/login") } },
        { "tool": "fill_form", "arguments": { "fields": fields } },
        { "tool": "browser_click", "arguments": { "target": "form button" } },
        { "tool": "browser_find", "arguments": { "text": "Product 137" } },
    ]);
    let found = call(client, "browser_batch", json!({ "steps": steps })).await;
    let button = ref_of(&found[found.find("\"Product 137\"").expect(&found)..], "Add to cart");
    call(client, "browser_click", json!({ "target": button, "session_id": opened(&found) })).await;
    site.passes("login").await;
    site.passes("cart").await;
}

#[tokio::test]
async fn the_rust_sdk_does_the_task_over_http() {
    let discover =
        ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
    for lifecycle in [ClientLifecycleMode::Initialize, discover] {
        let site = Site::start();
        let gateway = guarded(&site);
        let config = StreamableHttpClientTransportConfig::with_uri(format!("{}/mcp", gateway.url));
        let transport = StreamableHttpClientTransport::from_config(config.auth_header(TOKEN));
        shop_in_two_calls(&().serve_with_lifecycle(transport, lifecycle).await.unwrap(), &site)
            .await;
    }
}

pub async fn on_stdio(args: &[&str]) -> (Client, Child) {
    let mut command = Command::from(cloche());
    command.arg("mcp").args(args).env("CLOCHE_TOKEN", TOKEN).kill_on_drop(true);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    let pipes = (child.stdout.take().unwrap(), child.stdin.take().unwrap());
    (().serve(pipes).await.unwrap(), child)
}

#[tokio::test]
async fn the_rust_sdk_does_the_task_over_the_bridge() {
    let site = Site::start();
    let gateway = guarded(&site);
    let (client, _child) = on_stdio(&["--url", &format!("{}/mcp", gateway.url)]).await;
    shop_in_two_calls(&client, &site).await;
}

#[tokio::test]
async fn embedded_stdio_serves_a_download_as_a_resource_and_leaves_only_its_store_behind() {
    let (site, data) = (Site::start(), tempfile::tempdir().unwrap());
    let (host, folder) = (site.host(), data.path().to_str().unwrap());
    let args =
        ["--allow", &host, "--actions", "allow", "--grant", "downloads", "--data-dir", folder];
    let (client, mut child) = on_stdio(&args).await;
    shop_in_two_calls(&client, &site).await;

    call(&client, "browser_navigate", json!({ "url": site.url("/download") })).await;
    let clicked = call(&client, "browser_click", json!({ "target": "a" })).await;
    let uri =
        clicked.split_whitespace().find(|word| word.starts_with("browser://")).expect(&clicked);
    let read = client.read_resource(ReadResourceRequestParams::new(uri)).await.unwrap();
    assert_eq!(json!(read.contents[0])["blob"], STANDARD.encode("id,total\n1,42\n"));

    client.cancel().await.unwrap();
    assert!(timeout(DEADLINE, child.wait()).await.unwrap().unwrap().success());
    let mut left =
        Vec::from_iter(std::fs::read_dir(&data).unwrap().flatten().map(|it| it.file_name()));
    left.sort();
    assert_eq!(left, ["encryption.key", "store"]);
}

#[tokio::test]
async fn the_bridge_says_when_its_token_is_refused() {
    let gateway = Gateway::start_with(&[], &[("CLOCHE_TOKEN", TOKEN)]);
    let mut bridge = cloche();
    let output =
        bridge.args(["mcp", "--url", &gateway.url]).env("CLOCHE_TOKEN", "wrong").output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && said.contains("refuses the token"), "{said}");
}

#[tokio::test]
async fn a_call_over_the_bridge_waits_for_a_gateway_that_is_being_replaced() {
    let mut first = Gateway::start(&[]);
    let (client, _child) = on_stdio(&["--url", &first.url]).await;
    first.stop(rustix::process::Signal::TERM);
    let mut listed = std::pin::pin!(call(&client, "browser_list_sessions", json!({})));
    assert!(timeout(std::time::Duration::from_secs(1), &mut listed).await.is_err());

    // An ingress that has no gateway behind it answers first.
    let address = &first.url["http://".len()..];
    let ingress = tokio::net::TcpListener::bind(address).await.unwrap();
    let (asked, was_asked) =
        (CancellationToken::new(), axum::http::StatusCode::SERVICE_UNAVAILABLE);
    let note = asked.clone();
    let routes = axum::Router::new().fallback(async move || (was_asked, note.cancel()));
    axum::serve(ingress, routes).with_graceful_shutdown(asked.cancelled_owned()).await.unwrap();
    let _second = Gateway::start(&["--listen", address]);
    assert_eq!(listed.await, "There are no sessions.");
}

#[tokio::test]
async fn after_a_503_the_bridge_sends_an_action_again_only_if_it_has_a_key() {
    let mut gateway = Gateway::start(&[]);
    let (client, _child) = on_stdio(&["--url", &gateway.url]).await;
    gateway.stop(rustix::process::Signal::TERM);
    let (arrived, mut arrivals) = tokio::sync::mpsc::unbounded_channel();
    let routes = axum::Router::new().fallback(async move |body: String| {
        if body.contains("browser_click") {
            arrived.send(()).unwrap();
        }
        axum::http::StatusCode::SERVICE_UNAVAILABLE
    });
    let ingress = tokio::net::TcpListener::bind(&gateway.url["http://".len()..]).await.unwrap();
    tokio::spawn(axum::serve(ingress, routes).into_future());
    let click = |arguments: Value| {
        let request = CallToolRequestParams::new("browser_click");
        client.call_tool(request.with_arguments(arguments.as_object().unwrap().clone()))
    };

    let refusal = timeout(DEADLINE, click(json!({ "target": "e1" }))).await.unwrap().unwrap_err();
    assert!(refusal.to_string().contains("unavailable"), "{refusal}");
    assert_eq!(arrivals.len(), 1);
    tokio::select! {
        ended = click(json!({ "target": "e1", "idempotency_key": "once" })) => panic!("{ended:?}"),
        () = async { for _ in 0..3 { arrivals.recv().await; } } => {}
    }
}

#[tokio::test]
async fn stdio_refuses_arguments_over_the_limit_and_goes_on() {
    let (client, _child) = on_stdio(&["--grant", "uploads"]).await;
    let file = json!({ "name": "a.txt", "text": "x".repeat(9 << 20) });
    let request = CallToolRequestParams::new("browser_stage_file")
        .with_arguments(file.as_object().unwrap().clone());
    let refusal = json!(client.call_tool(request).await.unwrap());
    assert_eq!(refusal["content"][0]["text"], "limit_exceeded: the arguments are over 1 MiB.");
    assert_eq!(call(&client, "browser_list_sessions", json!({})).await, "There are no sessions.");
}
