//! Reading a call's arguments.

use cloche_protocol::Failure;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::Arguments;
use crate::bounds::cut;

/// Declares a typed input. Misspelt fields are errors, and those after `..` may be left out.
macro_rules! inputs {
    ($($(#[$meta:meta])* $name:ident {
        $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)*
        $(.. $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)*)?
    })*) => {$(
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$meta])*
        pub(crate) struct $name {
            $($(#[$required_meta])* pub $required: $required_type,)*
            $($($(#[$optional_meta])* pub $optional: Option<$optional_type>,)*)?
        }
    )*};
}

pub(crate) use inputs;

inputs! { Nothing {} }

/// Many clients send null for what they leave out, so it reads as absent.
pub(crate) fn decode<I: DeserializeOwned>(arguments: Arguments) -> Result<I, Failure> {
    let mut arguments = Value::Object(arguments);
    drop_nulls(&mut arguments);
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let mut message = match error.path().to_string().as_str() {
            "." => error.inner().to_string(),
            path => format!("{path}: {}", error.inner()),
        };
        cut(&mut message, 1000);
        Failure::invalid(message + ".")
    })
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, value| !value.is_null());
            fields.values_mut().for_each(drop_nulls);
        }
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}

/// Playwright MCP describes each target for its own permission prompt, and once called it `ref`.
pub(crate) fn accept_playwright(arguments: &mut Arguments) {
    ignore(arguments, &["element", "startElement", "endElement"]);
    for (old, new) in [("ref", "target"), ("startRef", "startTarget"), ("endRef", "endTarget")] {
        rename(arguments, old, new);
    }
}

/// With both given, `old` stays, and so is refused.
pub(crate) fn rename(arguments: &mut Arguments, old: &str, new: &str) {
    if arguments.get(new).is_none_or(Value::is_null)
        && let Some(value) = arguments.remove(old)
    {
        arguments.insert(new.to_owned(), value);
    }
}

pub(crate) fn ignore(arguments: &mut Arguments, names: &[&str]) {
    arguments.retain(|name, _| !names.contains(&name.as_str()));
}

/// Lets a number or a boolean stand for its text.
pub(crate) fn as_text(value: &mut Value) {
    if value.is_number() || value.is_boolean() {
        *value = Value::String(value.to_string());
    }
}

pub(crate) fn take_text(arguments: &mut Arguments, name: &str) -> Result<Option<String>, Failure> {
    match arguments.remove(name) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
        Some(_) => Err(Failure::invalid(format!("{name} must be a string."))),
    }
}
