//! Calls a gateway, and turns each way that a call can fail into a problem and its fix.

use std::time::Duration;

use cloche_policy::is_loopback;
use reqwest::{Client, Method, RequestBuilder, redirect};
use serde_json::{Value, json};
use url::Url;

use crate::reasons::fix_in;
use crate::report::{Problem, Report, causes, problem, text};

const DEADLINE: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 4 * 1024 * 1024;
const NOT_CLOCHE: &str = "Give the gateway's own address, without /mcp. If a proxy stands before \
    it, see that it passes every path on.";

pub(crate) struct Gateway {
    pub base: String,
    token: Option<String>,
    http: Client,
}

impl Gateway {
    pub fn new(url: &Url, token: Option<&str>) -> Result<Self, Problem> {
        let http = Client::builder().http1_only().redirect(redirect::Policy::none());
        let http = if is_loopback(url) { http.no_proxy() } else { http };
        let http = http.connect_timeout(DEADLINE / 6).timeout(DEADLINE).build();
        let path = url.path().trim_end_matches('/').trim_end_matches("/mcp");
        Ok(Self {
            base: format!("{}{path}", url.origin().ascii_serialization()),
            token: token.map(|it| encoding_rs::UTF_8.decode(it.as_bytes()).0.trim().to_owned()),
            http: http.map_err(|cause| problem(causes(cause), "Install ca-certificates."))?,
        })
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.base));
        let request = request.header("x-operator-id", "cloche-doctor");
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    /// Null is no body.
    pub async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value, Problem> {
        let request = self.request(method, path);
        answer(if body.is_null() { request } else { request.json(&body) }).await
    }

    pub async fn speak_mcp(&self) -> Result<String, Problem> {
        let client = json!({ "name": "cloche-doctor", "version": env!("CARGO_PKG_VERSION") });
        let params =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let hello = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let answer = self.call(Method::POST, "/mcp", hello).await?;
        let version = answer["result"]["serverInfo"]["version"].as_str();
        let version = version.ok_or_else(|| problem("initialize got no result", NOT_CLOCHE))?;
        Ok(format!("Cloche {version} answers at {}/mcp", self.base))
    }

    /// Gives the session's id.
    pub async fn open(
        &self,
        asked: Value,
        within: Duration,
        report: &mut Report,
    ) -> Option<String> {
        let request = self.request(Method::POST, "/sessions").json(&asked).timeout(within);
        let session = report.need("session", answer(request).await)?;
        let (id, policy) = (text(&session["id"]), text(&session["policy"]));
        report.ok("session", format_args!("{id} started under the policy {policy}"));
        Some(id.to_owned())
    }

    pub async fn close(&self, id: &str, report: &mut Report) -> Option<()> {
        let closed = self.call(Method::DELETE, &format!("/sessions/{id}"), Value::Null).await;
        report.note("session", closed.map(|_| format!("{id} was closed")))
    }
}

async fn answer(request: RequestBuilder) -> Result<Value, Problem> {
    let mut response = request.send().await.map_err(unanswered)?;
    let (status, mut bytes) = (response.status(), Vec::new());
    while bytes.len() < MAX_ANSWER_BYTES
        && let Some(piece) = response.chunk().await.map_err(unanswered)?
    {
        bytes.extend(piece);
    }
    let json: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if status.is_success() && json.is_object() {
        return Ok(json);
    }
    let message = json["error"]["message"].as_str();
    let fix = match (status.as_u16(), message) {
        (300..=399, _) => {
            "Use the address that this one leads to. If that is a sign-in page, as with \
             Cloudflare Access, check the gateway from behind it, by kubectl port-forward."
        }
        (502..=504, None) => {
            "The proxy before the gateway does not reach it, or gives up too soon. Check its \
             backend and its timeouts, and the chart's gateway.allowFrom."
        }
        (_, None) => NOT_CLOCHE,
        (401, _) => "Set CLOCHE_TOKEN to one of the gateway's tokens.",
        (_, Some(message)) => fix_in(message),
    };
    let what = format!("{} answered {status}", response.url().path());
    Err(problem(message.map_or(what, str::to_owned), fix))
}

fn unanswered(cause: reqwest::Error) -> Problem {
    let (is_slow, what) = (cause.is_timeout() && !cause.is_connect(), causes(cause));
    let fix = match () {
        () if is_slow => "Raise --open-timeout, or find what it waits for with --cluster.",
        () if what.contains("certificate") => {
            "Give the gateway a certificate for this name. For a private CA, set SSL_CERT_FILE."
        }
        () => "Check the address, and that the gateway runs and can be reached from here.",
    };
    problem(what, fix)
}
