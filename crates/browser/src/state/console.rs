//! Console messages and uncaught errors.

use std::collections::VecDeque;

use chromiumoxide_cdp::cdp::js_protocol::runtime::ReleaseObjectGroupParams;
use cloche_guard::push_bounded;
use cloche_protocol::commands::Level;
use serde_json::Value;
use tokio::time::Instant;

use super::Notices;
use crate::cdp::{Cdp, Event};
use crate::secrets::{OVERLAP_BYTES, Secrets};
use crate::text::{clip, field, quote};

const MAX_ENTRIES: usize = 500;
const MAX_TEXT_BYTES: usize = 2000;

#[derive(Clone)]
pub struct ConsoleEntry {
    pub at: Instant,
    pub level: Level,
    pub text: String,
    pub location: String,
    /// An error that no script caught.
    pub uncaught: bool,
}

#[derive(Default)]
pub struct ConsoleLog {
    entries: VecDeque<ConsoleEntry>,
}

impl ConsoleLog {
    /// Oldest first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &ConsoleEntry> {
        self.entries.iter()
    }

    pub(super) fn apply(
        &mut self,
        cdp: &Cdp,
        event: &Event,
        secrets: &Secrets,
        notices: &mut Notices,
    ) {
        let params = event.params;
        let (level, text, source) = match event.method {
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let thrown = details
                    .get("exception")
                    .map_or_else(|| field(details, "text").to_owned(), shown);
                ("uncaught", thrown, details)
            }
            "Log.entryAdded" => (
                field(&params["entry"], "level"),
                field(&params["entry"], "text").to_owned(),
                &params["entry"],
            ),
            _ => {
                let parts: Vec<_> =
                    params["args"].as_array().into_iter().flatten().take(20).map(shown).collect();
                (field(params, "type"), parts.join(" "), &params["stackTrace"]["callFrames"][0])
            }
        };
        // Otherwise every logged object would be kept alive for us.
        if params["args"]
            .as_array()
            .is_some_and(|args| args.iter().any(|arg| arg["objectId"].is_string()))
        {
            cdp.post(event.session, ReleaseObjectGroupParams::new("console"));
        }
        let url = secrets.redact_clipped(field(source, "url"), 300);
        let entry = ConsoleEntry {
            at: Instant::now(),
            level: match level {
                "error" | "assert" | "uncaught" => Level::Error,
                "warning" => Level::Warning,
                "debug" | "verbose" => Level::Debug,
                _ => Level::Info,
            },
            text: secrets.redact_clipped(&text, MAX_TEXT_BYTES),
            location: match source["lineNumber"].as_u64() {
                Some(line) if !url.is_empty() => format!("{url}:{}", line + 1),
                _ => url,
            },
            uncaught: level == "uncaught",
        };
        if entry.uncaught && notices.has_none_like(THREW) {
            notices.add(format!(
                "{THREW} {}",
                quote(entry.text.lines().next().unwrap_or_default(), 200)
            ));
        }
        push_bounded(&mut self.entries, entry, MAX_ENTRIES);
    }
}

const THREW: &str = "A script of the page threw";

/// V8 cuts the middle out of a long string, and a part of a secret would not be recognised.
fn previewed(property: &Value) -> &str {
    match field(property, "value") {
        cut if cut.contains('…') && cut.len() >= 100 => "(a long text)",
        whole => whole,
    }
}

/// A remote object as the console would print it.
fn shown(object: &Value) -> String {
    let properties = object["preview"]["properties"].as_array();
    match (&object["value"], properties, field(object, "subtype")) {
        (Value::String(text), ..) => clip(text, MAX_TEXT_BYTES + OVERLAP_BYTES),
        (_, Some(items), "array") => {
            format!("[{}]", items.iter().map(previewed).collect::<Vec<_>>().join(", "))
        }
        (_, Some(properties), "") => {
            let pairs = properties
                .iter()
                .map(|property| format!("{}: {}", field(property, "name"), previewed(property)));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        (value, ..) => match object["description"].as_str() {
            Some(description) => clip(description, MAX_TEXT_BYTES + OVERLAP_BYTES),
            None if object["type"] == "undefined" => "undefined".to_owned(),
            None => value.to_string(),
        },
    }
}
