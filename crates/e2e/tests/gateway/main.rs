//! The front door, end to end: the real binary, real Chromium and real MCP clients.

#![allow(clippy::unwrap_used, reason = "tests")]

mod access;
mod agents;
mod aliases;
mod approvals;
mod attaching;
mod audit;
mod bad_input;
mod cdp;
mod clients;
mod command_line;
mod effects;
mod export;
mod files;
mod first_run;
mod history;
mod identity;
mod jobs;
mod lifecycle;
mod logins;
mod mcp;
mod operations;
mod ordering;
mod policies;
mod replicas;
mod rest;
mod rpc;
mod secrets;
mod setup;
mod shell;
mod sites;
mod warm;
mod watching;

use cloche_testkit::{Gateway, Site};
use serde_json::Value;

/// The test site, and a gateway that may act on it.
fn shop(more: &[&str]) -> (Site, Gateway) {
    let site = Site::start();
    let gateway =
        Gateway::start(&[&["--allow", &site.host(), "--actions", "allow"], more].concat());
    (site, gateway)
}

/// The answer to a GET that must succeed.
async fn get(gateway: &Gateway, path: &str) -> Value {
    let (status, answer) = gateway.rest(&format!("GET {path}"), Value::Null).await;
    assert_eq!(status, 200, "{path}: {answer}");
    answer
}

/// How many sessions have not ended.
async fn session_count(gateway: &Gateway) -> usize {
    let sessions = get(gateway, "/sessions").await;
    sessions.as_array().unwrap().iter().filter(|session| session["ended_at"].is_null()).count()
}
