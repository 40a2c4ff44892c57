//! CDP's message shapes, as the `Cloche.*` domain uses them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{Event, Extras, Failure};

pub const STATUS: &str = "Cloche.status";
pub const BIND: &str = "Cloche.bind";
pub const WATCH: &str = "Cloche.watch";
pub const EVENT: &str = "Cloche.event";

/// CDP's code for an error of the server's own kind.
const SERVER_ERROR: i32 = -32000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub id: u64,
    pub method: String,
    #[serde(default)]
    pub params: Value,
    /// Standard CDP only.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    #[serde(flatten)]
    pub extras: Extras,
}

#[derive(Serialize, Deserialize)]
pub struct BindParams {
    /// A signed [`crate::Binding`].
    pub binding: String,
}

pub fn response_message(id: u64, outcome: Result<impl Serialize, Failure>) -> String {
    match outcome {
        Ok(result) => json!({ "id": id, "result": result }),
        Err(failure) => json!({
            "id": id,
            "error": { "code": SERVER_ERROR, "message": failure.to_string(), "data": failure },
        }),
    }
    .to_string()
}

pub fn event_message(event: &Event) -> String {
    json!({ "method": EVENT, "params": event }).to_string()
}

/// A response or an event.
#[derive(Deserialize)]
pub(super) struct Incoming {
    pub id: Option<u64>,
    #[serde(default)]
    pub result: Value,
    pub error: Option<IncomingError>,
    pub params: Option<Event>,
}

#[derive(Deserialize)]
pub(super) struct IncomingError {
    pub data: Failure,
}
