//! Reading a call's arguments.

use cloche_policy::Kind;
use cloche_protocol::{Code, Failure, clip};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::schema::schema_of;
use crate::{Arguments, Call};

const MAX_KEY_BYTES: usize = 200;
/// HTTP refuses a larger body by itself, and stdio does not.
const MAX_ARGUMENT_BYTES: usize = 1024 * 1024;

/// An operation's input.
pub trait Input: Sized + Send + 'static {
    fn decode(arguments: Arguments) -> Result<Self, Failure>;
    fn schema() -> Value;
}

impl<T: DeserializeOwned + JsonSchema + Send + 'static> Input for T {
    /// Many clients send null for what they leave out, so it reads as absent.
    fn decode(arguments: Arguments) -> Result<Self, Failure> {
        let mut arguments = Value::Object(arguments);
        drop_nulls(&mut arguments);
        serde_path_to_error::deserialize(arguments).map_err(invalid)
    }

    fn schema() -> Value {
        schema_of::<T>()
    }
}

fn invalid(error: serde_path_to_error::Error<serde_json::Error>) -> Failure {
    let message = match error.path().to_string().as_str() {
        "." => error.inner().to_string(),
        path => format!("{path}: {}", error.inner()),
    };
    Failure::invalid(clip(&message, 1000) + ".")
}

/// Moves the arguments that every tool takes to the call.
pub(crate) fn take_common(call: &mut Call, arguments: &mut Arguments) -> Result<(), Failure> {
    if serde_json::to_vec(arguments).is_ok_and(|json| json.len() > MAX_ARGUMENT_BYTES) {
        return Err(Failure::new(Code::LimitExceeded, "the arguments are over 1 MiB."));
    }
    if let Some(named) = take_text(arguments, "session_id")?
        && *call.session_id.get_or_insert_with(|| named.clone()) != named
    {
        return Err(Failure::invalid("session_id differs from the session in the path."));
    }
    if let Some(key) = take_text(arguments, "idempotency_key")? {
        call.idempotency_key = Some(key);
    }
    if call.idempotency_key.as_ref().is_some_and(|key| key.len() > MAX_KEY_BYTES) {
        return Err(Failure::invalid(format!(
            "the idempotency key is over {MAX_KEY_BYTES} bytes."
        )));
    }
    take_risk(call, arguments, "risk")?;
    if let Some(Value::Object(decision)) = arguments.get_mut("action") {
        take_risk(call, decision, "risk_category")?;
    }
    // A batch is one command, so the highest label of its steps stands for all of them.
    let steps = arguments.get_mut("steps").and_then(Value::as_array_mut).into_iter().flatten();
    let parts = steps.filter_map(Value::as_object_mut).flat_map(|step| step.values_mut());
    parts.filter_map(Value::as_object_mut).try_for_each(|step| take_risk(call, step, "risk"))
}

fn take_risk(call: &mut Call, arguments: &mut Arguments, name: &str) -> Result<(), Failure> {
    let label = take_text(arguments, name)?.filter(|it| !it.eq_ignore_ascii_case("read"));
    let kind = label.map(|label| Kind::of_write(&label)).transpose();
    let kind = kind.map_err(|cause| Failure::invalid(format!("{name}: {cause}.")))?;
    call.risk = call.risk.max(kind);
    Ok(())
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

/// A state stays text, since the nulls in it are values. Auto Browser has another name for it.
pub(crate) fn accept_state(arguments: &mut Arguments) {
    rename(arguments, "storage_state_path", "storage_state");
    if let Some(state) = arguments.get_mut("storage_state").filter(|it| it.is_object()) {
        *state = state.to_string().into();
    }
}
