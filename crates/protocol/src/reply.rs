//! What a browser answers. Strings here come from pages: treat them as text, and bound them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::acts::Act;
use crate::{Delivery, EndedHold, Guarded, Hold};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reply {
    /// The active tab after the command.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub page: Option<PageState>,
    /// The command's answer, written for a model.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The same answer for a program: an object, whose fields each command documents.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub data: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image: Option<Image>,
    /// A file that the command wrote.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<FileInfo>,
    /// The start of the snapshot, when an action led to another page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// Snapshot lines that an action added (`+`) or removed (`-`). Empty: nothing changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    /// The dialog that now blocks the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dialog: Option<Dialog>,
    /// With `approval_required`: the write that waits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hold: Option<Hold>,
    /// For `Cloche.decide`: what became of the write.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    /// For `Cloche.decide`, in place of that: nothing was done, and it can be tried again.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_still_held: bool,
    /// This list and those below hold what happened since the last reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub opened_tabs: Vec<TabInfo>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<Download>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub blocked: Vec<Blocked>,
    /// The names of all the downloads that became whole. `downloads` tells only of a few.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub new_files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ended_holds: Vec<EndedHold>,
    /// For the audit trail. What the agent needs of it is among the notices.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub guarded: Vec<Guarded>,
    /// Whole sentences: a request that failed or still runs, a file chooser, a closed tab.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
    /// For an exported script: what has become final since the last reply.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub acts: Vec<Act>,
}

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
