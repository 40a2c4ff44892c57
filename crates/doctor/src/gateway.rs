//! The checks of a gateway, made as its callers make theirs: through whatever stands before it.

use cloche_policy::is_loopback;
use reqwest::{Method, StatusCode};
use serde_json::{Value, json};
use url::Url;

use crate::Args;
use crate::client::Gateway;
use crate::report::{Report, causes, text};

pub(crate) async fn check(url: &Url, args: &Args, report: &mut Report) -> Option<()> {
    let gateway = report.need("gateway", Gateway::new(url, args.token.as_deref()))?;
    let ready = gateway.call(Method::GET, "/readyz", Value::Null).await;
    report.note("gateway", ready.map(|_| format!("{} is ready", gateway.base)))?;
    if url.scheme() == "http" && !is_loopback(url) {
        let fix = "Put an Ingress with TLS before the gateway: see docs/identity.md.";
        report.warn("encryption", "tokens cross the network as plain HTTP", fix);
    }
    let who = report.need("identity", gateway.call(Method::GET, "/operator", Value::Null).await)?;
    if who["authenticated"] == true {
        report.ok("identity", text(&who["identity"]));
    } else {
        let fix = "Start it with --token-file, above all if a proxy or a tunnel leads to it.";
        report.warn("identity", "there is no authentication, so every caller is an admin", fix);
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
    let fix = "Let the proxy before the gateway pass WebSockets: see docs/identity.md.";
    match upgrade.send().await.map(|answer| answer.status()) {
        Ok(StatusCode::SWITCHING_PROTOCOLS) => report.ok("live view", "its WebSocket opens"),
        Ok(StatusCode::FORBIDDEN) => report.warn(
            "live view",
            "it was not tried, since this token may not watch",
            "Run this again with an operator's token.",
        ),
        Ok(status) => report.fail("live view", format_args!("its WebSocket got {status}"), fix),
        Err(cause) => report.fail("live view", causes(cause), fix),
    }
}
