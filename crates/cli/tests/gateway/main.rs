//! The front door, end to end: the real binary, real Chromium and real MCP clients.

#![allow(clippy::unwrap_used, reason = "tests")]

mod access;
mod aliases;
mod bad_input;
mod clients;
mod command_line;
mod files;
mod identity;
mod lifecycle;
mod mcp;
mod policies;
mod replicas;
mod rest;
mod rpc;
#[path = "../support/mod.rs"]
mod support;

use support::{Gateway, Site};

/// The test site, and a gateway that may act on it.
fn shop(more: &[&str]) -> (Site, Gateway) {
    let site = Site::start();
    let gateway =
        Gateway::start(&[&["--allow", &site.host(), "--actions", "allow"], more].concat());
    (site, gateway)
}

async fn session_count(gateway: &Gateway) -> usize {
    gateway.rest("GET /sessions", serde_json::Value::Null).await.1.as_array().unwrap().len()
}
