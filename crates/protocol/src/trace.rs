//! What a session that records a trace has recorded. It is redacted, and its text comes from pages.
//!
//! Times are in Unix milliseconds.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::commands::Level;
use crate::{Failure, PageState, Viewport};

/// The output of `Cloche.readTrace`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Recorded {
    pub steps: Vec<Step>,
    /// How many steps ahead of these were forgotten before they were read.
    pub lost: u64,
    /// Whether later steps are waiting.
    pub more: bool,
}

/// One command that acted or moved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    /// Counts a browser's steps, from 1.
    pub number: u64,
    /// Such as `click`.
    pub command: String,
    /// An object, in which typed text is hidden.
    pub arguments: Value,
    /// The control that it acted on, such as `button "Pay"`.
    pub element: Option<String>,
    pub started: u64,
    pub ended: u64,
    pub failure: Option<Failure>,
    /// The active tab's address before the step.
    pub from: String,
    /// The active tab after it.
    pub page: PageState,
    pub viewport: Viewport,
    /// This and `after` are JPEGs in base64. A page that is frozen or shows a dialog gives none.
    pub before: Option<String>,
    pub after: Option<String>,
    /// This list and the next hold the newest of what happened since the last step ended.
    pub console: Vec<ConsoleLine>,
    pub requests: Vec<Exchange>,
    /// How many older lines and requests had no room.
    pub left_out: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct ConsoleLine {
    pub time: u64,
    pub level: Level,
    pub text: String,
    /// `ADDRESS:LINE`, an address, or nothing.
    pub location: String,
}

/// A request, without its headers and bodies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Exchange {
    pub started: u64,
    /// None if it still ran when the step ended.
    pub ended: Option<u64>,
    pub method: String,
    pub url: String,
    /// Such as `Document` or `Fetch`.
    pub kind: String,
    pub status: Option<u16>,
    pub mime: String,
    pub bytes: u64,
    /// For a blocked request, the refusal.
    pub failure: Option<String>,
    pub blocked: bool,
}
