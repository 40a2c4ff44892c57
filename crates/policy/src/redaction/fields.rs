//! Where a request's fields lie, as its server would read them.
//!
//! Text that only looks like a field, such as `password=x` typed into a comment, is none. Nothing
//! is written anew, so a repeated key or an odd spelling stays as it will be sent.

use std::ops::Range;

use serde::de::IgnoredAny;
use url::form_urlencoded;

use crate::multipart::{self, Part};

#[derive(Debug, PartialEq)]
pub struct Field {
    pub name: String,
    /// Decoded.
    pub value: String,
    /// The bytes of the value, as it is sent.
    pub at: Range<usize>,
}

pub fn query_fields(url: &str) -> Vec<Field> {
    let url = url.split('#').next().unwrap_or_default();
    url.split_once('?').map_or_else(Vec::new, |(path, query)| form(query, path.len() + 1))
}

/// Those of a form, of multipart data or of JSON. Any other body has none.
pub fn body_fields(content_type: &str, body: &str) -> Vec<Field> {
    if serde_json::from_str::<IgnoredAny>(body).is_ok() {
        return json(body);
    }
    let field = |Part { name, value, at, .. }| Field { name: name.into(), value: value.into(), at };
    match multipart::boundary(content_type) {
        Some(boundary) => multipart::parts(body, Some(boundary)).map(field).collect(),
        None if content_type.contains("urlencoded") => form(body, 0),
        None => Vec::new(),
    }
}

fn form(text: &str, mut offset: usize) -> Vec<Field> {
    let field = |pair: &str| {
        let (start, end) = (offset, offset + pair.len());
        offset = end + 1;
        let (name, value) = form_urlencoded::parse(pair.as_bytes()).next()?;
        Some(Field { name: name.into(), value: value.into(), at: start + pair.find('=')? + 1..end })
    };
    text.split('&').filter_map(field).collect()
}

/// The members whose value is a string or a number. `text` is valid JSON.
fn json(text: &str) -> Vec<Field> {
    let (mut fields, mut at) = (Vec::new(), 0);
    while let Some(start) = text[at..].find('"').map(|found| at + found) {
        at = start + string_length(&text[start..]);
        let Some(rest) = text[at..].trim_start().strip_prefix(':').map(str::trim_start) else {
            continue;
        };
        let (name, from) = (decoded(&text[start..at]), text.len() - rest.len());
        if rest.starts_with('"') {
            at = from + string_length(rest);
            fields.push(Field { name, value: decoded(&text[from..at]), at: from + 1..at - 1 });
        } else if rest.starts_with(|first: char| first.is_ascii_digit()) {
            at = from + rest.find(|c: char| c.is_whitespace() || ",}".contains(c)).unwrap_or(0);
            fields.push(Field { name, value: text[from..at].into(), at: from..at });
        }
    }
    fields
}

/// Of the JSON string that `text` begins with, with its quotes.
fn string_length(text: &str) -> usize {
    super::credentials::quoted_length(&text[1..], '"') + 2
}

fn decoded(string: &str) -> String {
    serde_json::from_str(string).unwrap_or_else(|_| string.to_owned())
}
