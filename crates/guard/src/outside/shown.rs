//! Whether a request is the one that an approver was shown.
//!
//! The comparison is with the approver's own copy, and not with a digest: a pod could show one
//! request and give the digest of another. Where the copy says `[hidden]`, anything may stand that
//! stays within its field.

use std::borrow::Cow;

use cloche_policy::multipart;
use cloche_policy::redaction::HIDDEN;
use cloche_protocol::{ApproverCopy, HeldRequest};
use url::Position;

use super::BodyCheck;
use crate::Request;

/// The same on every request, and of no use to an approver.
const DULL_HEADERS: [&str; 4] = ["sec-", "user-agent", "accept", "upgrade-insecure"];
/// Chromium sets these after the guard has seen the request.
const BROWSERS_HEADERS: [&str; 27] = [
    "host",
    "connection",
    "upgrade",
    "te",
    "content-length",
    "transfer-encoding",
    "cookie",
    "authorization",
    "origin",
    "referer",
    "cache-control",
    "pragma",
    "priority",
    "dnt",
    "if-none-match",
    "if-modified-since",
    "available-dictionary",
    "dictionary-id",
    "device-memory",
    "downlink",
    "dpr",
    "ect",
    "rtt",
    "save-data",
    "viewport-width",
    "width",
    "x-client-data",
];
/// Within the names of headers that differ when a page tries the very same request again.
const TRACING_HEADERS: [&str; 10] = [
    "trace",
    "request-id",
    "correlation",
    "baggage",
    "idempotency",
    "timestamp",
    "-date",
    "b3",
    "newrelic",
    "x-datadog-",
];
/// A hidden value that holds the text after it is rare, and each try reads the value again.
const MAX_TRIES: usize = 8;

/// What ends a field.
#[derive(Clone)]
pub(super) enum Format {
    Address,
    Form,
    Json,
    /// With its delimiter.
    Multipart(String),
    Other,
}

impl Format {
    fn of_body(content_type: &str, body: &str) -> Self {
        match multipart::boundary(content_type) {
            Some(boundary) => Self::Multipart(format!("--{boundary}")),
            None if body.trim_start().starts_with(['{', '[']) => Self::Json,
            None if content_type.contains("urlencoded") => Self::Form,
            None => Self::Other,
        }
    }

    fn is_one_value(&self, text: &str) -> bool {
        match self {
            Self::Address => !text.contains(['&', '/', '?']),
            Self::Form => !text.contains('&'),
            Self::Json => {
                let mut bytes = text.bytes();
                while let Some(byte) = bytes.next() {
                    if byte == b'"' || byte == b'\\' && bytes.next().is_none() {
                        return false;
                    }
                }
                true
            }
            Self::Multipart(delimiter) => !text.contains(delimiter),
            Self::Other => true,
        }
    }
}

/// `name` is in lower case.
pub fn is_shown_header(name: &str) -> bool {
    !DULL_HEADERS.iter().any(|dull| name.starts_with(dull))
}

/// A body as an approver gets it. Escaped, the bytes of a file would not fit in a message.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && !c.is_whitespace(), "\u{fffd}")
}

pub(super) fn fits(shown: &str, actual: &str, format: &Format) -> bool {
    let Some((start, end)) = shown.rsplit_once(HIDDEN) else { return shown == actual };
    let last_value = actual.strip_suffix(end).and_then(|actual| after(start, actual, format));
    last_value.is_some_and(|value| format.is_one_value(value))
}

/// What is left of `actual`, if it begins as `shown` does.
pub(super) fn after<'a>(shown: &str, actual: &'a str, format: &Format) -> Option<&'a str> {
    let mut texts = shown.split(HIDDEN);
    let first = actual.strip_prefix(texts.next()?)?;
    texts.try_fold(first, |rest, text| {
        let mut found = rest.match_indices(text).take(MAX_TRIES);
        let (at, _) = found.find(|(at, _)| format.is_one_value(&rest[..*at]))?;
        Some(&rest[at + text.len()..])
    })
}

pub(super) fn as_request(
    ApproverCopy { request, is_partial, .. }: &ApproverCopy,
) -> Option<Request> {
    let mut own = super::request(&request.method, request.url.parse().ok()?);
    own.headers.clone_from(&request.headers);
    own.set_body(request.body.clone().unwrap_or_default().into(), !is_partial);
    Some(own)
}

/// None if it differs in its head, or in as much of its body as `actual` holds.
pub(super) fn check(copy: &ApproverCopy, actual: &Request) -> Option<BodyCheck> {
    let shown = &copy.request;
    let is_same_address = shown.url.parse::<url::Url>().is_ok_and(|url| {
        let [own, other] =
            [&url, &actual.url].map(|it| &it[Position::BeforePath..Position::AfterQuery]);
        url.origin() == actual.url.origin() && fits(own, other, &Format::Address)
    });
    // A page that opens its socket again often does so under a new id.
    let is_reconnection = || {
        let rule = as_request(copy).and_then(|shown| shown.narrowest_rule());
        actual.is_socket() && rule.is_some() && rule == actual.narrowest_rule()
    };
    if shown.method != actual.method || !is_same_address && !is_reconnection() {
        return None;
    }
    let shown = with_boundary_of(shown, actual)?;
    let (body, content_type) =
        (shown.body.as_deref().unwrap_or_default(), header(&shown, "content-type"));
    let check = BodyCheck::new(body, Format::of_body(content_type, body), copy.is_partial);
    (has_headers_of(&shown, actual) && check.may_begin_with(&actual.body, actual.whole))
        .then_some(check)
}

fn header<'a>(request: &'a HeldRequest, name: &str) -> &'a str {
    request.headers.get(name).and_then(|value| value.as_str()).unwrap_or_default()
}

/// A form that is submitted again gets a new boundary. One that its text holds would add fields.
fn with_boundary_of<'a>(shown: &'a HeldRequest, actual: &Request) -> Option<Cow<'a, HeldRequest>> {
    let content_type = header(shown, "content-type");
    let boundaries =
        multipart::boundary(content_type).zip(multipart::boundary(actual.header("content-type")));
    let Some((old, new)) = boundaries.filter(|(old, new)| old != new) else {
        return Some(Cow::Borrowed(shown));
    };
    let (body, delimiter) = (shown.body.as_deref().unwrap_or_default(), format!("--{new}"));
    if body.contains(&delimiter) || !new.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'-')
    {
        return None;
    }
    let mut own = shown.clone();
    own.body = Some(body.replace(&format!("--{old}"), &delimiter));
    let content_type = content_type.replace(&format!("boundary={old}"), &format!("boundary={new}"));
    own.headers.insert("content-type".to_owned(), content_type.into());
    Some(Cow::Owned(own))
}

/// A header may name the action, so none is added, changed or left out.
fn has_headers_of(shown: &HeldRequest, actual: &Request) -> bool {
    let counts = |name: &&String| {
        is_shown_header(name)
            && !BROWSERS_HEADERS.contains(&name.as_str())
            && !TRACING_HEADERS.iter().any(|part| name.contains(part))
    };
    shown.headers.keys().chain(actual.headers.keys()).filter(counts).all(|name| {
        shown.headers.contains_key(name) == actual.headers.contains_key(name)
            && fits(header(shown, name), actual.header(name), &Format::Other)
    })
}
