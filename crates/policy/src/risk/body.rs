//! What a request's body names. Forms, JSON and multipart are read, whatever their type claims.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::multipart;

const MAX_READ_BYTES: usize = 256 * 1024;
const MAX_FIELDS: usize = 500;
/// Fields whose value, and not their name, says what the request does.
const VERBS: [&str; 9] =
    ["action", "op", "operation", "operationName", "method", "_method", "cmd", "command", "intent"];
const FILE_TYPES: [&str; 6] = [
    "image/",
    "video/",
    "audio/",
    "application/pdf",
    "application/zip",
    "application/octet-stream",
];

static MUTATION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\bmutation\b[^{]{0,1000}\{\s*(?:\w+\s*:\s*)?(\w+)").expect("a valid pattern")
});

#[derive(Default)]
pub struct Body {
    /// The names of the fields that hold something.
    pub names: Vec<String>,
    pub verbs: Vec<String>,
    pub has_file: bool,
    pub has_card: bool,
}

impl Body {
    pub fn read(content_type: &str, bytes: &[u8]) -> Self {
        let bytes = &bytes[..bytes.len().min(MAX_READ_BYTES)];
        let (text, content_type) = (String::from_utf8_lossy(bytes), content_type.to_lowercase());
        let has_file = FILE_TYPES.iter().any(|start| content_type.starts_with(start));
        let mut body = Self { has_file, ..Self::default() };
        if let Ok(json) = serde_json::from_str::<Value>(&text) {
            body.add_json("", &json);
        } else if text.starts_with("--") {
            for part in multipart::parts(&text, None).take(MAX_FIELDS) {
                body.has_file |= part.has_file;
                body.add(part.name, part.value.lines().next().unwrap_or_default());
            }
        } else {
            let pairs = url::form_urlencoded::parse(bytes).take(MAX_FIELDS);
            pairs.for_each(|(name, value)| body.add(&name, &value));
        }
        body
    }

    fn add_json(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(fields) => fields.iter().for_each(|(name, it)| self.add_json(name, it)),
            Value::Array(items) => items.iter().for_each(|item| self.add_json(name, item)),
            Value::String(text) => self.add(name, text),
            Value::Null | Value::Bool(false) => {}
            // A time or an id passes the card check one time in ten.
            Value::Number(_) | Value::Bool(true) => self.add(name, "1"),
        }
    }

    fn add(&mut self, name: &str, value: &str) {
        if value.is_empty() || self.names.len() >= MAX_FIELDS {
            return;
        }
        self.names.push(name.chars().take(200).collect());
        if VERBS.contains(&name) {
            self.verbs.push(value.chars().take(200).collect());
        } else if name == "query" {
            self.verbs.extend(MUTATION.captures(value).map(|found| found[1].to_owned()));
        }
        self.has_file |= value.starts_with("data:") && value.contains(";base64,");
        self.has_card |= is_card_number(value);
    }
}

fn is_card_number(text: &str) -> bool {
    let digits = text.chars().filter(|c| !" -".contains(*c)).map(|c| c.to_digit(10));
    let Some(digits) = digits.collect::<Option<Vec<_>>>() else { return false };
    (13..=19).contains(&digits.len())
        && (2..=6).contains(&digits[0])
        && crate::luhn::passes(&digits)
}
