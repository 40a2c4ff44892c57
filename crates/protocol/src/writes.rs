//! What the request guard tells: the write that it holds, and what became of the others.

use cloche_policy::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Image;

/// A write that waits in the browser for `Cloche.decide`. All of it is redacted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hold {
    /// Unique in the session. While the write waits, later calls may report it again.
    pub id: String,
    pub kind: Kind,
    /// A sentence: what would be sent, and why it is of that kind.
    pub reason: String,
    /// What caused it, such as `click on "Next"`.
    pub action: String,
    /// The origin of the page that the action was made in.
    pub origin: String,
    pub request: HeldRequest,
    /// The page as the write left it. Missing when the page does not draw.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub screenshot: Option<Image>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldRequest {
    /// `WEBSOCKET` for the opening of one.
    pub method: String,
    pub url: String,
    pub headers: Map<String, Value>,
    pub body: Option<String>,
}

/// One decision of the guard: a write, or a read that `methods` or `paths` refused.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Guarded {
    pub method: String,
    /// With no query.
    pub url: String,
    pub fate: Fate,
    pub reason: String,
    /// How many such requests there were.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    Sent,
    /// It needed an approval that nobody was asked for, or that never came.
    Dropped,
    Refused,
}
