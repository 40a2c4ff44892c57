//! A command's arguments as a trace may show them.

use cloche_policy::redaction::HIDDEN;
use cloche_policy::secrets::placeholders;
use cloche_protocol::Method;
use cloche_protocol::commands::{HoldKey, PressKey};
use serde_json::{Value, json};

use crate::secrets::Redactor;
use crate::text::field;

/// What these hold goes into a page, and may be anything from a password to a diagnosis.
const GIVEN_TO_PAGES: [&str; 3] = ["text", "value", "promptText"];
const MAX_TEXT_BYTES: usize = 2000;
const MAX_BYTES: usize = 32 * 1024;

pub fn shown_arguments(method: &str, mut arguments: Value, redactor: &Redactor) -> Value {
    // A text can be typed one key at a time.
    let is_character = [PressKey::NAME, HoldKey::NAME].contains(&method)
        && types_a_character(field(&arguments, "key"));
    hide("", &mut arguments, redactor);
    if is_character {
        arguments["key"] = HIDDEN.into();
    }
    if arguments.to_string().len() > MAX_BYTES {
        json!({ "leftOut": "too long" })
    } else {
        arguments
    }
}

fn hide(name: &str, value: &mut Value, redactor: &Redactor) {
    match value {
        Value::String(text) if is_placeholder(text) => {}
        Value::String(text) if GIVEN_TO_PAGES.contains(&name) => HIDDEN.clone_into(text),
        Value::String(text) => *text = redactor.clipped(text, MAX_TEXT_BYTES),
        Value::Array(items) => items.iter_mut().for_each(|item| hide(name, item, redactor)),
        Value::Object(members) => {
            members.iter_mut().for_each(|(name, member)| hide(name, member, redactor));
        }
        _ => {}
    }
}

fn is_placeholder(text: &str) -> bool {
    placeholders(text).first().is_some_and(|(range, _)| range.len() == text.len())
}

fn types_a_character(key: &str) -> bool {
    let key = key.strip_prefix("Shift+").unwrap_or(key);
    let bare = ["Key", "Digit", "Numpad"].iter().find_map(|prefix| key.strip_prefix(prefix));
    bare.unwrap_or(key).chars().count() == 1
}
