//! Scrubbing a profile or a trace as the network log is scrubbed, and keeping it fit for DevTools.

use std::collections::HashMap;

use cloche_policy::redaction::HIDDEN;
use serde_json::Value;

use crate::secrets::{ContentKind, Redactor};
use crate::state::Browser;
use crate::text::field;

/// The only headers that keep their values. DevTools' advice on loading reads them.
const SHOWN_HEADERS: [&str; 8] = [
    "age",
    "cache-control",
    "content-encoding",
    "content-length",
    "content-type",
    "date",
    "expires",
    "pragma",
];
const MAX_STRING_BYTES: usize = 8 * 1024;
const MAX_REMEMBERED: usize = 4096;
const MAX_REMEMBERED_BYTES: usize = 512;

pub struct Cleaner {
    redactor: Redactor,
    /// A trace repeats a few thousand strings millions of times.
    remembered: HashMap<String, String>,
}

impl Cleaner {
    /// Made once the recording has ended, so that it knows all that was typed meanwhile.
    pub fn new(browser: &Browser) -> Self {
        Self::with(browser.redactor(ContentKind::Traffic))
    }

    fn with(redactor: Redactor) -> Self {
        Self { redactor, remembered: HashMap::new() }
    }

    /// The keys are Chromium's own. What a page says is always within a string.
    pub fn clean(&mut self, key: &str, value: &mut Value) {
        match value {
            Value::String(text) if is_structural(key, text) => {}
            Value::String(text) => *text = self.text(text),
            Value::Array(items) if key == "headers" => {
                for header in items {
                    let name = field(header, "name").to_lowercase();
                    if let Some(value) = header.get_mut("value")
                        && !SHOWN_HEADERS.contains(&name.as_str())
                    {
                        *value = HIDDEN.into();
                    }
                    self.clean("", header);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.clean(key, item)),
            Value::Object(members) => {
                members.iter_mut().for_each(|(key, item)| self.clean(key, item));
            }
            _ => {}
        }
    }

    fn text(&mut self, text: &str) -> String {
        if let Some(known) = self.remembered.get(text) {
            return known.clone();
        }
        let clean = self.redactor.clipped(text, MAX_STRING_BYTES);
        if self.remembered.len() >= MAX_REMEMBERED {
            self.remembered.clear();
        }
        if text.len() <= MAX_REMEMBERED_BYTES {
            self.remembered.insert(text.to_owned(), clean.clone());
        }
        clean
    }
}

/// Chromium's ids look like tokens and card numbers, and are what ties events together.
fn is_structural(key: &str, text: &str) -> bool {
    let names_id = ["frame", "page", "parent", "isolate", "id", "local", "global"].contains(&key)
        || ["Id", "ID", "_id", "id_ref", "Frame", "_frame"]
            .iter()
            .any(|ending| key.ends_with(ending));
    let is_id = || text.bytes().all(|byte| byte.is_ascii_hexdigit() || b"x.:-".contains(&byte));
    ["ph", "cat", "s"].contains(&key) || (names_id && is_id())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn headers_are_hidden_but_for_those_that_devtools_reads() {
        let headers = |token| {
            json!({ "headers": [
                { "name": "X-Session", "value": token },
                { "name": "Content-Type", "value": "text/html" },
            ]})
        };
        let mut event = headers("abc");
        Cleaner::with(Redactor::default()).clean("", &mut event);
        assert_eq!(event, headers(HIDDEN));
    }

    #[test]
    fn only_an_id_under_the_name_of_one_is_spared() {
        let id = "2CC3A81B44BE8C4B7B0C69F3E6FFC8AA";
        assert!(is_structural("frame", id) && is_structural("requestId", "208.2"));
        assert!(!is_structural("message", id) && !is_structural("id", "ada@example.com"));
    }
}
