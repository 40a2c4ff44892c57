//! The checks of a gateway, made as its callers make theirs: through whatever stands before it.

use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, StatusCode, redirect};
use serde_json::{Value, json};
use url::Url;

use super::Args;
use super::reasons::mend_in;
use super::report::{Problem, Report, problem};

const DEADLINE: Duration = Duration::from_secs(60);
const MAX_ANSWER_BYTES: usize = 4 * 1024 * 1024;
const NOT_CLOCHE: &str = "Give the gateway's own address, without /mcp. If a proxy stands before \
    it, see that it passes every path on.";

pub(super) struct Gateway {
    base: String,
    token: Option<String>,
    http: Client,
}

pub(super) async fn check(url: &Url, args: &Args, report: &mut Report) -> Option<()> {
    let gateway = report.need("gateway", Gateway::new(url, args.token.as_deref()))?;
    let ready = gateway.call(Method::GET, "/readyz", Value::Null).await;
    report.note("gateway", ready.map(|_| format!("{} is ready", gateway.base)))?;
    if url.scheme() == "http" && !is_loopback(url) {
        let mend = "Put an Ingress with TLS before the gateway: see docs/remote.md.";
        report.warn("encryption", "tokens cross the network as plain HTTP", mend);
    }
    let who = report.need("identity", gateway.call(Method::GET, "/operator", Value::Null).await)?;
    if who["authenticated"] == true {
        report.ok("identity", text(&who["identity"]));
    } else {
        let mend = "Start it with --token-file, above all if a proxy or a tunnel leads to it.";
        report.warn("identity", "there is no authentication, so every caller is an admin", mend);
    }
    check_remote_access(&gateway, url, report).await;
    report.note("MCP", gateway.speak_mcp().await);

    let asked = json!({ "name": "cloche doctor", "policy": args.session_policy });
    let id = gateway.open(asked, args.open_timeout.duration(), report).await?;
    let path = format!("/sessions/{id}/screenshot");
    let picture = gateway.call(Method::POST, &path, json!({})).await;
    report.note("browser", picture.map(|_| "it took a screenshot"));
    check_live_view(&gateway, &id, report).await;
    gateway.close(&id, report).await
}

async fn check_remote_access(gateway: &Gateway, url: &Url, report: &mut Report) -> Option<()> {
    let remote = gateway.call(Method::GET, "/remote-access", Value::Null).await;
    let remote = report.need("links", remote)?;
    match remote["api_url"].as_str() {
        Some(public) if public == gateway.base || is_loopback(url) => {
            report.ok("links", format_args!("they start with {public}"));
        }
        None if is_loopback(url) => report.ok("links", "they start with the caller's own address"),
        public => report.warn(
            "links",
            format_args!("the gateway's public address is {}", public.unwrap_or("not set")),
            format_args!(
                "Set --public-url, or the chart's gateway.publicUrl, to {}.",
                gateway.base
            ),
        ),
    }
    match remote["tunnel"].as_str()? {
        "up" => report.ok("tunnel", "it is up"),
        "exposed" => report.fail(
            "tunnel",
            "it was closed, since the bastion opened its port to the network",
            "Set GatewayPorts to no in the bastion's sshd_config, and restart `cloche tunnel`.",
        ),
        _ => report.fail("tunnel", "it is down", "The log of `cloche tunnel` says why."),
    }
    Some(())
}

async fn check_live_view(gateway: &Gateway, id: &str, report: &mut Report) {
    let upgrade = (gateway.request(Method::GET, &format!("/sessions/{id}/live")))
        .header("connection", "upgrade")
        .header("upgrade", "websocket")
        .header("sec-websocket-version", "13")
        .header("sec-websocket-key", "Y2xvY2hlLWRvY3Rvci0wMQ==");
    let mend = "Let the proxy before the gateway pass WebSockets: see docs/remote.md.";
    match upgrade.send().await.map(|answer| answer.status()) {
        Ok(StatusCode::SWITCHING_PROTOCOLS) => report.ok("live view", "its WebSocket opens"),
        Ok(StatusCode::FORBIDDEN) => report.warn(
            "live view",
            "it was not tried, since this token may not watch",
            "Run this again with an operator's token.",
        ),
        Ok(status) => report.fail("live view", format_args!("its WebSocket got {status}"), mend),
        Err(cause) => report.fail("live view", causes(cause), mend),
    }
}

impl Gateway {
    pub fn new(url: &Url, token: Option<&str>) -> Result<Self, Problem> {
        let http = Client::builder().http1_only().redirect(redirect::Policy::none());
        let http = if is_loopback(url) { http.no_proxy() } else { http };
        let http = http.connect_timeout(DEADLINE / 6).timeout(DEADLINE).build();
        let path = url.path().trim_end_matches('/').trim_end_matches("/mcp");
        Ok(Self {
            base: format!("{}{path}", url.origin().ascii_serialization()),
            token: token.map(|it| it.trim_start_matches('\u{feff}').trim().to_owned()),
            http: http.map_err(|cause| problem(causes(cause), "Install ca-certificates."))?,
        })
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}{path}", self.base));
        let request = request.header("x-operator-id", "cloche-doctor");
        self.token.iter().fold(request, RequestBuilder::bearer_auth)
    }

    /// Null is no body.
    pub async fn call(&self, method: Method, path: &str, body: Value) -> Result<Value, Problem> {
        let request = self.request(method, path);
        answer(if body.is_null() { request } else { request.json(&body) }).await
    }

    async fn speak_mcp(&self) -> Result<String, Problem> {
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
    let mend = match (status.as_u16(), message) {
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
        (_, Some(message)) => mend_in(message),
    };
    let what = format!("{} answered {status}", response.url().path());
    Err(problem(message.map_or(what, str::to_owned), mend))
}

fn unanswered(cause: reqwest::Error) -> Problem {
    let (is_slow, what) = (cause.is_timeout() && !cause.is_connect(), causes(cause));
    let mend = match () {
        () if is_slow => "Raise --open-timeout, or find what it waits for with --cluster.",
        () if what.contains("certificate") => {
            "Give the gateway a certificate for this name. For a private CA, set SSL_CERT_FILE."
        }
        () => "Check the address, and that the gateway runs and can be reached from here.",
    };
    problem(what, mend)
}

pub(super) fn causes(error: impl Into<anyhow::Error>) -> String {
    format!("{:#}", error.into())
}

pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    }
}
