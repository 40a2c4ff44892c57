//! What a browser tells of its pages. Strings here come from them: treat them as text, and bound them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PageState {
    pub url: String,
    pub title: String,
    /// The HTTP status of the page's document.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Image {
    pub mime_type: String,
    pub base64: String,
}

/// A file in the session's own folder. It lasts as long as the session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FileInfo {
    /// Unique in the session, and never a path.
    pub name: String,
    pub size: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Download {
    /// The file's name in the session.
    pub name: String,
    pub url: String,
    pub size: u64,
    /// Whether the file is whole and can be fetched.
    pub saved: bool,
    /// Why it is not saved: it still runs, it failed, or it was refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    /// The answer that a prompt offers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default_text: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct TabInfo {
    pub index: usize,
    pub url: String,
    pub title: String,
    pub active: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Blocked {
    /// `HOST:PORT`.
    pub target: String,
    /// The refusal, which names the host and the policy.
    pub reason: String,
}

/// One `Cloche.event`, sent on a link that has called `Cloche.watch`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// `action`, `navigation`, `dialog`, `download`, `blocked`, `tab_opened`, `tab_closed`,
    /// `crash`, or `lagged` when the watcher was too slow and missed some.
    pub kind: String,
    pub data: Value,
}
