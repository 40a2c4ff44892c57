//! `spec.redaction`: what is scrubbed from all that leaves a browser.
//!
//! ```text
//! text --(as written, and with its escapes undone)--> credentials + shapes + patterns --> hide
//! ```

mod class;
mod credentials;
mod escapes;
mod fields;
mod pattern;
mod shapes;

use std::borrow::Cow;
use std::ops::Range;

pub use class::Class;
pub use credentials::{names_credential, names_password};
pub use escapes::find_through_escapes;
pub use fields::{Field, body_fields, query_fields};
pub use pattern::Pattern;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Stands for whatever was scrubbed.
pub const HIDDEN: &str = "[hidden]";

/// What is scrubbed from console lines, addresses, network bodies and the audit trail.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Redaction {
    /// The kinds of data to scrub: all 16 if left out, and none if empty. Typed secrets, and
    /// credentials in forms, JSON, headers and addresses, are hidden whatever this says.
    #[schemars(length(max = 32))]
    pub classes: Vec<Class>,
    /// Regular expressions, in the syntax of Rust's regex crate, whose matches are scrubbed too.
    #[serde(skip_serializing_if = "Vec::is_empty", deserialize_with = "pattern::bounded_list")]
    #[schemars(length(max = 32))]
    pub patterns: Vec<Pattern>,
    /// Also scrubs the text of pages: snapshots, searches, reading and printing.
    pub page_text: bool,
    /// Also blacks them out in screenshots, by OCR. Pages cannot be printed while this is on.
    pub screenshots: bool,
}

impl Default for Redaction {
    fn default() -> Self {
        let classes = Class::ALL.into();
        Self { classes, patterns: Vec::new(), page_text: false, screenshots: false }
    }
}

/// A [`Redaction`], compiled. Cheap to clone.
#[derive(Clone)]
pub struct Scrubber {
    classes: Vec<Class>,
    patterns: Vec<Pattern>,
}

impl Default for Scrubber {
    fn default() -> Self {
        Redaction::default().scrubber()
    }
}

impl Redaction {
    /// Cheap enough for every call.
    pub fn scrubber(&self) -> Scrubber {
        Scrubber { classes: self.classes.clone(), patterns: self.patterns.clone() }
    }
}

impl Scrubber {
    /// Compiles what ordinary text needs, which would otherwise hold up the first call.
    pub fn warm_up() {
        Self::default().find("http://127.0.0.1:8000/0123456789abcdef0123456789abcdef?n=1234567890");
    }

    /// The bytes to hide, in order and apart.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        find_through_escapes(text, &|view| {
            let mut found = credentials::find(view, &self.classes);
            found.extend(self.classes.iter().flat_map(|class| shapes::find(view, *class)));
            found.extend(self.patterns.iter().flat_map(|pattern| pattern.find(view)));
            found
        })
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        hide(text, &self.find(text))
    }

    /// Scrubs every string, and hides the values of keys that name a credential.
    pub fn json(&self, value: &mut Value) {
        self.member("", false, value);
    }

    fn member(&self, key: &str, is_credential: bool, value: &mut Value) {
        match value {
            Value::String(text) if credentials::hides_nothing(text) => {}
            Value::String(_) | Value::Number(_) if is_credential => *value = HIDDEN.into(),
            Value::String(text) if shapes::is_identifier(key, text) => {}
            Value::String(text) => {
                if let Cow::Owned(scrubbed) = self.text(text) {
                    *text = scrubbed;
                }
            }
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.member(key, is_credential, item));
            }
            Value::Object(members) => {
                // Forms are often sent as a list of names and values.
                let named = members.get("name").and_then(Value::as_str);
                let is_pair = is_credential || named.is_some_and(names_credential);
                let scrub = |(key, mut value): (String, Value)| {
                    let hidden = names_credential(&key) || (is_pair && key == "value");
                    self.member(&key, hidden, &mut value);
                    (self.text(&key).into_owned(), value)
                };
                *members = std::mem::take(members).into_iter().map(scrub).collect();
            }
            _ => {}
        }
    }
}

/// The digits of each card number, but for its last four. In order and apart.
pub fn card_digits(text: &str) -> Vec<Range<usize>> {
    find_through_escapes(text, &|view| {
        let cards = shapes::find(view, Class::CreditCard).into_iter();
        let leading = |card: Range<usize>| {
            let fourth_last =
                view[card.clone()].rmatch_indices(|c: char| c.is_ascii_digit()).nth(3);
            card.start..fourth_last.map_or(card.end, |(at, _)| card.start + at)
        };
        cards.map(leading).collect()
    })
}

/// Puts [`HIDDEN`] in the place of each range. They must be in order and apart.
pub fn hide<'a>(text: &'a str, ranges: &[Range<usize>]) -> Cow<'a, str> {
    if ranges.is_empty() {
        return text.into();
    }
    let (mut shown, mut done) = (String::with_capacity(text.len()), 0);
    for range in ranges {
        shown.extend([text.get(done..range.start).unwrap_or_default(), HIDDEN]);
        done = range.end;
    }
    (shown + text.get(done..).unwrap_or_default()).into()
}
