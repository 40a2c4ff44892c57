//! One MCP call over HTTP. A gateway remembers no connection, so there is no handshake to pay for.

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::is_loopback;
use cloche_services::sessions::Connection;
use cloche_tools::Arguments;
use reqwest::{Client, redirect};
use serde_json::{Value, json};
use url::Url;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// A gateway sends a comment every few seconds while it works.
const SILENCE_DEADLINE: Duration = Duration::from_secs(60);
const CALL_DEADLINE: Duration = Duration::from_secs(3600);
const MAX_REPLY_BYTES: usize = 64 << 20;

pub(crate) struct Reply {
    pub text: String,
    pub is_error: bool,
    /// Each with its file's extension.
    pub pictures: Vec<(&'static str, Vec<u8>)>,
}

fn client(url: &Url) -> reqwest::Result<Client> {
    let mut client = (Client::builder().redirect(redirect::Policy::none()).timeout(CALL_DEADLINE))
        .connect_timeout(CONNECT_DEADLINE)
        .read_timeout(SILENCE_DEADLINE);
    if url.scheme() == "http" {
        // Reading the system's authorities takes longer than a call.
        client = client.tls_certs_only([]);
    }
    if is_loopback(url) { client.no_proxy() } else { client }.build()
}

pub(crate) async fn call(
    mut url: Url,
    token: Option<&str>,
    connection: &Connection,
    (name, arguments): (&str, Arguments),
) -> anyhow::Result<Reply> {
    url.set_path(&format!("{}/mcp", url.path().trim_end_matches('/').trim_end_matches("/mcp")));
    let params = json!({ "name": name, "arguments": arguments });
    let message = json!({ "jsonrpc": "2.0", "id": std::process::id(), "method": "tools/call", "params": params });
    let mut request = (client(&url)?.post(url.clone()).json(&message))
        .header("mcp-protocol-version", "2025-11-25")
        .header("mcp-session-id", connection.id());
    if let Some(token) = token {
        request = request.bearer_auth(encoding_rs::UTF_8.decode(token.as_bytes()).0.trim());
    }
    let gateway = url.origin().ascii_serialization();
    let lost = |cause: reqwest::Error| {
        let next = match cause.is_connect() {
            true => "Nothing was sent. Check CLOCHE_URL, and that it runs",
            false => "The call may have run. Look at the page before you repeat it",
        };
        anyhow::Error::from(cause.without_url())
            .context(format!("{gateway} did not answer. {next}"))
    };
    let mut response = request.send().await.map_err(lost)?;
    let mut body = Vec::new();
    while let Some(piece) = response.chunk().await.map_err(lost)? {
        body.extend(piece);
        ensure!(body.len() <= MAX_REPLY_BYTES, "{gateway} sent over 64 MiB. Check CLOCHE_URL");
    }
    let body = String::from_utf8_lossy(&body);
    // A slow call's answer is the last event of a stream.
    let json = body.lines().rev().find_map(|line| line.strip_prefix("data:")).unwrap_or(&body);
    let answer: Value = serde_json::from_str(json).unwrap_or_default();
    match (answer["result"]["content"].as_array(), answer["error"]["message"].as_str()) {
        (Some(content), _) => read(content, answer["result"]["isError"] == true),
        (None, Some(refusal)) => {
            let advice = if response.status() == 401 { " Put it in CLOCHE_TOKEN." } else { "" };
            Ok(Reply { text: format!("{refusal}{advice}"), is_error: true, pictures: Vec::new() })
        }
        _ => bail!("{gateway} answered {} with no result. Check CLOCHE_URL", response.status()),
    }
}

fn read(content: &[Value], is_error: bool) -> anyhow::Result<Reply> {
    let text = Vec::from_iter(content.iter().filter_map(|it| it["text"].as_str())).join("\n");
    let picture = |block: &Value| {
        let extension = if block["mimeType"] == "image/jpeg" { "jpg" } else { "png" };
        Some(STANDARD.decode(block["data"].as_str()?).map(|bytes| (extension, bytes)))
    };
    let pictures = content.iter().filter_map(picture).collect::<Result<_, _>>();
    Ok(Reply { text, is_error, pictures: pictures.context("a picture is damaged")? })
}
