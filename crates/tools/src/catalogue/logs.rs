//! Tools that read what a page logged and requested.

use cloche_protocol::commands::{Console, Level, Network};
use serde_json::json;

use crate::arguments::{ignore, inputs};
use crate::{Form, Tool};

inputs! {
    Tail { .. limit: usize, }
    NetworkLog {
        ..
        limit: usize,
        method: String,
        url_contains: String,
        /// One request, with headers and bodies
        id: u64,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let console = |tail: Tail| Ok(Console { level: Level::Debug, limit: tail.limit }.into());
    let failures = |Tail { limit }| {
        Ok(Network { failed: true, r#static: true, limit, ..Network::default() }.into())
    };
    let log = |NetworkLog { limit, method, url_contains, id }| {
        Ok(Network { filter: url_contains, method, failed: false, r#static: true, id, limit }
            .into())
    };
    vec![
        Tool::page::<Console>("browser_console_messages", "Console messages and page errors.")
            .adapting(|arguments| ignore(arguments, &["all", "filename"]))
            .form(
                Form::new(console, |_, done| done.json(json!({ "items": done.data("messages") })))
                    .alias("browser.get_console"),
            )
            .form(
                Form::new(console, |_, done| {
                    done.json(json!({ "items": done.data("page_errors") }))
                })
                .alias("browser.get_page_errors"),
            ),
        Tool::page::<Network>("browser_network_requests", "The network log.")
            .adapting(|arguments| ignore(arguments, &["all", "filename"]))
            .form(
                Form::new(log, |_, done| {
                    done.json(json!({ "enabled": true, "entries": done.data("entries") }))
                })
                .route("GET /sessions/{id}/network-log", "Read the network log")
                .alias("browser.get_network_log"),
            )
            .form(
                Form::new(failures, |_, done| done.json(json!({ "items": done.data("entries") })))
                    .alias("browser.get_request_failures"),
            ),
    ]
}
