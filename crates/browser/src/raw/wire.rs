//! A raw client's messages.

use std::collections::BTreeMap;

use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Map, Value, json};

/// Scripts and their arguments. No rule reads them, and parsing could change a number or refuse
/// half a surrogate pair.
const OPAQUE: [&str; 3] = ["arguments", "expression", "functionDeclaration"];
const SERVER_ERROR: i32 = -32000;
const NO_SUCH_SESSION: i32 = -32001;
const NO_SUCH_METHOD: i32 = -32601;

type Members = BTreeMap<String, Box<RawValue>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Call {
    pub id: i64,
    pub method: String,
    pub session_id: Option<String>,
    params: Option<Members>,
}

impl Call {
    /// The parameters that rules read, as an object.
    pub fn take_params(&mut self) -> Result<Value, Failure> {
        let members = self.params.get_or_insert_default();
        let read = members.extract_if(.., |name, _| !OPAQUE.contains(&name.as_str()));
        let read = read.map(|(name, raw)| Ok((name, serde_json::from_str(raw.get())?)));
        let params: serde_json::Result<Map<_, _>> = read.collect();
        params.map(Value::Object).map_err(|cause| Failure::invalid(format!("params: {cause}.")))
    }

    /// Written anew, so that Chromium cannot read a repeated name otherwise than the rules did.
    pub fn with_params(&mut self, params: &Value) -> Members {
        let mut members = self.params.take().unwrap_or_default();
        let checked = params.as_object().into_iter().flatten();
        members
            .extend(checked.filter_map(|(name, it)| Some((name.clone(), to_raw_value(it).ok()?))));
        members
    }
}

pub fn error_of(failure: &Failure) -> Value {
    let code = if failure.code == Code::NotFound { NO_SUCH_METHOD } else { SERVER_ERROR };
    json!({ "code": code, "message": failure.to_string() })
}

// Clients know these two by Chromium's code and words.
pub fn no_such_session() -> Value {
    json!({ "code": NO_SUCH_SESSION, "message": "Session with given id not found." })
}

pub fn no_such_context() -> Value {
    json!({ "code": SERVER_ERROR, "message": "Cannot find context with specified id" })
}

/// A result is JSON text.
pub fn answer(id: i64, session: Option<&str>, outcome: Result<&str, Value>) -> String {
    match outcome {
        Ok(result) => format!(r#"{{"id":{id},"result":{result}{}}}"#, session_member(session)),
        Err(error) => format!(r#"{{"id":{id},"error":{error}{}}}"#, session_member(session)),
    }
}

pub fn event(method: &str, session: Option<&str>, params: &str) -> String {
    format!(r#"{{"method":{},"params":{params}{}}}"#, json!(method), session_member(session))
}

fn session_member(session: Option<&str>) -> String {
    session.map(|id| format!(r#","sessionId":{}"#, json!(id))).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_raw_call_reaches_chromium_as_it_was_judged_and_its_script_untouched() {
        let params = r#"{"url":"file:///a","\u0075rl":"b","arguments":[{"value":"\ud83d"}]}"#;
        let text = format!(r#"{{"id":-1,"method":"A.b","params":{params}}}"#);
        let mut call: Call = serde_json::from_str(&text).unwrap();
        let params = call.take_params().unwrap();
        assert_eq!(params, json!({ "url": "b" }));
        assert_eq!(
            serde_json::to_string(&call.with_params(&params)).unwrap(),
            r#"{"arguments":[{"value":"\ud83d"}],"url":"b"}"#
        );
    }
}
