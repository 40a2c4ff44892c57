//! MCP over HTTP by hand, for what an SDK would hide.

use cloche_testkit::http;
use reqwest::{RequestBuilder, Response};
use serde_json::{Value, json};

pub const NEW: &str = "2026-07-28";
pub const OLD: &str = "2025-11-25";

#[derive(Clone)]
pub struct Rpc {
    pub url: String,
    pub revision: &'static str,
    pub connection: Option<String>,
}

impl Rpc {
    pub async fn connect(base: &str, revision: &'static str) -> Self {
        let mut rpc = Self { url: format!("{base}/mcp"), revision, connection: None };
        if revision != NEW {
            let client = json!({ "name": "test", "version": "1" });
            let hello =
                json!({ "protocolVersion": revision, "capabilities": {}, "clientInfo": client });
            let response = rpc.request("initialize", hello).send().await.unwrap();
            rpc.connection = Some(response.headers()["mcp-session-id"].to_str().unwrap().into());
            assert_eq!(last_message(response).await["result"]["protocolVersion"], revision);
        }
        rpc
    }

    pub fn request(&self, method: &str, mut params: Value) -> RequestBuilder {
        let mut request = (http().post(&self.url))
            .header("accept", "application/json, text/event-stream")
            .header("mcp-protocol-version", self.revision);
        if let Some(id) = &self.connection {
            request = request.header("mcp-session-id", id);
        }
        if self.revision == NEW {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = NEW.into();
            params["_meta"]["io.modelcontextprotocol/clientCapabilities"] = json!({});
            request = request.header("mcp-method", method);
            if let Some(name) = params["name"].as_str().or(params["uri"].as_str()) {
                request = request.header("mcp-name", name);
            }
        }
        request.json(&json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params }))
    }

    pub async fn ask(&self, method: &str, params: Value) -> Value {
        last_message(self.request(method, params).send().await.unwrap()).await
    }

    /// A tool's text, whether it failed or not.
    pub async fn call(&self, name: &str, arguments: Value) -> String {
        let answer = self.ask("tools/call", json!({ "name": name, "arguments": arguments })).await;
        let text = answer["result"]["content"][0]["text"].as_str();
        text.unwrap_or_else(|| panic!("{answer}")).to_owned()
    }
}

pub async fn last_message(response: Response) -> Value {
    let body = response.text().await.unwrap();
    let last = body.lines().filter_map(|line| line.strip_prefix("data: ")).next_back();
    serde_json::from_str(last.unwrap_or(&body)).unwrap_or_else(|_| panic!("{body}"))
}

/// The id in a reply that says it opened a session.
#[track_caller]
pub fn opened(text: &str) -> String {
    let line =
        text.lines().find(|line| line.starts_with("Session: ") && line.contains("new browser"));
    line.unwrap_or_else(|| panic!("no new session in:\n{text}")).split(' ').nth(1).unwrap().into()
}
