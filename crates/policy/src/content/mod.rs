//! What a request's query and body say, read once for the rules and the signs.

mod graphql;
mod json;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use url::Url;

pub(crate) use self::graphql::Operation;
use crate::multipart;

const MAX_READ_BYTES: usize = 256 * 1024;
const MAX_FIELDS: usize = 2000;
/// Longer than any name or value in a rule, so that one which is cut matches none.
const MAX_TEXT_CHARS: usize = 200;
pub(crate) const MAX_RULE_CHARS: usize = 100;
pub(crate) const MAX_RULE_FIELDS: usize = 8;
pub(crate) const MAX_RULE_VALUES: usize = 32;
/// Fields whose value, and not their name, says what the request does.
const ACTION_FIELDS: [&str; 24] = [
    "action",
    "action2",
    "_action",
    "act",
    "op",
    "operation",
    "do",
    "task",
    "cmd",
    "command",
    "intent",
    "method",
    "_method",
    "fn",
    "func",
    "function",
    "procedure",
    "rpc",
    "call",
    "msg_type",
    "event",
    "msg",
    "route",
    "rest_route",
];
/// The same, in the outermost object of a JSON body or message. `0` is the first item of a list.
const OUTER_ACTION_FIELDS: [&str; 2] = ["type", "0"];
const FILE_TYPES: [&str; 6] = [
    "image/",
    "video/",
    "audio/",
    "application/pdf",
    "application/zip",
    "application/octet-stream",
];

/// Fields by name, each with its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct FieldValues(pub BTreeMap<String, Vec<String>>);

impl FieldValues {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Field {
    /// Within JSON, the keys that lead to it, joined by dots.
    pub name: String,
    pub value: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    Query,
    Form,
    Json,
}

#[derive(Clone, Debug, Default)]
pub struct Content {
    pub(crate) fields: Vec<Field>,
    /// Empty unless the request is GraphQL, and nothing else.
    pub(crate) operations: Vec<Operation>,
    pub(crate) has_file: bool,
    pub(crate) has_card: bool,
    body: Body,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Body {
    #[default]
    Read,
    /// In a format that has no fields for us, such as Protocol Buffers.
    Opaque,
    /// It may have fields that we have not seen.
    Unread,
}

impl Field {
    /// Its own key, without those that lead to it.
    pub fn key(&self) -> &str {
        match self.origin {
            Origin::Json => self.name.rsplit('.').next().unwrap_or_default(),
            _ => &self.name,
        }
    }

    pub fn depth(&self) -> usize {
        if self.origin == Origin::Json { self.name.matches('.').count() } else { 0 }
    }

    pub fn names_action(&self) -> bool {
        let is_outer =
            self.origin == Origin::Json && OUTER_ACTION_FIELDS.contains(&self.name.as_str());
        is_outer || self.depth() <= 1 && ACTION_FIELDS.contains(&loose(self.key()).as_str())
    }
}

/// Servers ignore case or spaces in a name, or take `action[]` for `action`.
fn loose(name: &str) -> String {
    name.split('[').next().unwrap_or_default().trim().to_lowercase()
}

impl Content {
    pub fn of_address(url: &Url) -> Self {
        let mut content = Self::default();
        url.query_pairs().for_each(|(name, value)| content.add(&name, &value, Origin::Query));
        content.operations = graphql::in_query(url);
        content
    }

    /// A body is read as what it is, whatever its type claims. `is_whole`: `bytes` is all of it.
    pub fn of_request(url: &Url, content_type: &str, bytes: &[u8], is_whole: bool) -> Self {
        let mut content = Self::of_address(url);
        if bytes.is_empty() && is_whole {
            return content;
        }
        let is_whole = is_whole && bytes.len() <= MAX_READ_BYTES;
        let bytes = &bytes[..bytes.len().min(MAX_READ_BYTES)];
        let (text, content_type) = (String::from_utf8_lossy(bytes), content_type.to_lowercase());
        let is_form = content_type.contains("urlencoded");
        let is_json = text.trim_start().starts_with(['{', '['])
            && json::read(&text, &mut content) == Some(text.trim_end().len());
        content.has_file |= FILE_TYPES.iter().any(|start| content_type.starts_with(start));
        if text.starts_with("--") {
            for part in multipart::parts(&text, None).take(MAX_FIELDS + 1) {
                content.has_file |= part.file_name.is_some();
                content.add(part.name, part.value, Origin::Form);
            }
        } else if is_form && (!is_json || text.contains('&')) || !is_json && text.contains('=') {
            let pairs = url::form_urlencoded::parse(bytes).take(MAX_FIELDS + 1);
            pairs.for_each(|(name, value)| content.add(&name, &value, Origin::Form));
        } else if !is_json && content.body == Body::Read {
            content.body = if content_type.contains("json") { Body::Unread } else { Body::Opaque };
        }
        if !is_whole {
            content.body = Body::Unread;
        }
        let has_other_fields = content.fields.iter().any(|field| match field.origin {
            Origin::Query => {
                field.name == "query"
                    || field.names_action() && field.name != "op" && field.name != "operation"
            }
            origin => origin == Origin::Form,
        });
        content.operations = match () {
            () if content.body == Body::Unread => Vec::new(),
            () if content_type.trim_end().split(';').next() == Some("application/graphql") => {
                graphql::parse(&text, None).unwrap_or_default()
            }
            () if is_json && !has_other_fields => graphql::in_json(&text),
            () => Vec::new(),
        };
        content
    }

    /// Protocols put their JSON behind a prefix, or several objects into one binary frame.
    pub fn of_message(bytes: &[u8]) -> Self {
        let mut content = Self::default();
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MAX_READ_BYTES)]);
        let (mut rest, mut tries) = (&*text, 0..64);
        while let Some(start) = rest.find(['{', '[']).filter(|_| tries.next().is_some()) {
            rest = &rest[start + json::read(&rest[start..], &mut content).unwrap_or(1)..];
        }
        if bytes.len() > MAX_READ_BYTES || rest.contains(['{', '[']) {
            content.body = Body::Unread;
        } else {
            content.operations = graphql::in_message(&text);
        }
        content
    }

    fn add(&mut self, name: &str, value: &str, origin: Origin) {
        if self.fields.len() >= MAX_FIELDS {
            return self.body = Body::Unread;
        }
        if origin != Origin::Query {
            self.has_file |= value.starts_with("data:") && value.contains(";base64,");
            self.has_card |= is_card_number(value);
        }
        let [name, value] = [name, value].map(|text| text.chars().take(MAX_TEXT_CHARS).collect());
        self.fields.push(Field { name, value, origin });
    }

    /// Whether it has a field with this very name and a value.
    pub fn value_of(&self, name: &str) -> Option<&str> {
        let found = self.fields.iter().find(|field| field.name == name && !field.value.is_empty());
        found.map(|field| field.value.as_str())
    }

    /// Whether a field holds this text.
    pub fn carries(&self, text: &str) -> bool {
        let start = String::from_iter(text.chars().take(MAX_TEXT_CHARS));
        self.fields.iter().any(|field| field.value == start)
    }

    /// The names of the body's fields.
    pub fn body_names(&self) -> impl Iterator<Item = &str> {
        self.fields.iter().filter(|it| it.origin != Origin::Query).map(|it| it.name.as_str())
    }

    /// What it says that it does, such as `action=list`.
    pub fn action_name(&self) -> Option<String> {
        let operations = self.operations.iter().flat_map(Operation::names).map(str::to_owned);
        let fields = self.action_fields().map(|it| format!("{}={}", it.key(), it.value));
        let mut all = Vec::from_iter(operations.chain(fields));
        all.dedup();
        (!all.is_empty()).then(|| all.join(", "))
    }

    pub(crate) fn names_an_action(&self) -> bool {
        self.action_fields().next().is_some()
    }

    pub(crate) fn action_fields(&self) -> impl Iterator<Item = &Field> {
        let is_graphql = !self.operations.is_empty();
        self.fields.iter().filter(move |it| !is_graphql && it.names_action())
    }

    /// The operations and fields by which a rule can name what it does.
    pub(crate) fn action(&self) -> Option<(Vec<String>, FieldValues)> {
        let mut fields = FieldValues::default();
        for Field { name, value, .. } in self.action_fields() {
            fields.0.entry(name.clone()).or_default().push(value.clone());
        }
        let mut operations =
            Vec::from_iter(self.operations.iter().flat_map(Operation::names).map(str::to_owned));
        let is_short = |text: &String| text.chars().count() <= MAX_RULE_CHARS;
        let mut fits = fields.0.len() <= MAX_RULE_FIELDS && fields.0.keys().all(is_short);
        for list in fields.0.values_mut().chain([&mut operations]) {
            list.sort_unstable();
            list.dedup();
            fits &= list.len() <= MAX_RULE_VALUES && list.iter().all(is_short);
        }
        let is_named = self.operations.iter().all(|it| it.names().next().is_some());
        (fits && is_named && self.body != Body::Unread).then_some((operations, fields))
    }

    /// For rules that lift a duty: whichever of its values a server takes, the rule lists it.
    pub(crate) fn has_only(&self, operations: &[String], fields: &FieldValues) -> bool {
        let is_listed = |name: &str| operations.iter().any(|it| it == name);
        let has_field = |(name, values): (&String, &Vec<String>)| {
            let mut alike = self.fields.iter().filter(|it| loose(&it.name) == loose(name));
            self.fields.iter().any(|it| it.name == *name)
                && alike.all(|it| values.contains(&it.value))
        };
        let is_covered = |it: &Operation| it.names().next().is_some() && it.names().all(is_listed);
        (operations.is_empty()
            || !self.operations.is_empty() && self.operations.iter().all(is_covered))
            && (fields.is_empty() || self.body != Body::Unread && fields.0.iter().all(has_field))
    }

    /// For rules that add a duty: a server may take one of its values for one that the rule lists.
    pub(crate) fn may_have(&self, operations: &[String], fields: &FieldValues) -> bool {
        let has_field = |(name, values): (&String, &Vec<String>)| {
            let mut alike = self.fields.iter().filter(|it| loose(&it.name) == loose(name));
            alike.any(|it| values.iter().any(|value| value.eq_ignore_ascii_case(it.value.trim())))
        };
        let mut names = self.operations.iter().flat_map(|it| it.name.iter().chain(&it.fields));
        self.body == Body::Unread && !self.has_file
            || (operations.is_empty() || names.any(|name| operations.contains(name)))
                && fields.0.iter().all(has_field)
    }
}

fn is_card_number(text: &str) -> bool {
    let digits = text.chars().filter(|c| !" -".contains(*c)).map(|c| c.to_digit(10));
    let Some(digits) = digits.collect::<Option<Vec<_>>>() else { return false };
    (13..=19).contains(&digits.len())
        && (2..=6).contains(&digits[0])
        && crate::luhn::passes(&digits)
}
