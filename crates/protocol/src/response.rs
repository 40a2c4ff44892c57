//! What a browser answers to a command.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::recording::RecordedStep;
use crate::{
    Advice, Blocked, Delivery, Dialog, Download, EndedHold, Failure, FileInfo, Guarded, Hold,
    Image, LoadRule, Mark, PageState, TabInfo,
};

/// `T` is the command's output. It is JSON only on the link, and where the command is not known
/// until run time.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Response<T = Value> {
    pub result: StepResult<T>,
    #[serde(default)]
    pub report: Report,
    #[serde(default)]
    pub records: Records,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult<T> {
    Done(T),
    /// The command led to a write that waits for `Cloche.decide`.
    Held(Box<Hold>),
    Failed(Failure),
}

/// What the caller is told, whatever the result.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Report {
    /// The active tab after the command.
    pub page: Option<PageState>,
    /// The command's output, written for a model.
    pub text: Option<String>,
    /// How to go on from `text` or `snapshot`.
    pub advice: Option<Advice>,
    pub image: Option<Image>,
    /// A file that the command wrote.
    pub file: Option<FileInfo>,
    /// The start of the snapshot, when an action led to another page.
    pub snapshot: Option<String>,
    /// Snapshot lines that an action added (`+`) or removed (`-`). Empty: nothing changed.
    pub changes: Option<String>,
    /// The dialog that now blocks the page.
    pub dialog: Option<Dialog>,
    /// This and the fields below hold what happened since the last report.
    pub opened_tabs: Vec<TabInfo>,
    pub downloads: Vec<Download>,
    pub blocked: Vec<Blocked>,
    pub notices: Vec<Notice>,
    /// A person has handed the session back.
    pub handed_back: bool,
}

/// What the gateway stores or acts on. No caller sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Records {
    /// For `Cloche.decide`.
    pub release: Option<Release>,
    /// With `awaits_files`: what the command needs from the store.
    pub missing_files: Vec<String>,
    /// The private sites that the session has shown.
    pub marks: Vec<Mark>,
    /// This list and those below hold what happened since the last response.
    pub new_downloads: Vec<String>,
    /// PDFs that were opened without the Downloads grant.
    pub new_read_only: Vec<String>,
    pub ended_holds: Vec<EndedHold>,
    pub guarded: Vec<Guarded>,
    pub load_rules: Vec<LoadRule>,
    pub steps: Vec<RecordedStep>,
}

/// What became of the write that `Cloche.decide` was to send.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Release {
    /// Nothing was done, so it can be tried again.
    StillHeld,
    Ended(Delivery),
}

/// Something that happened: a request that failed or still runs, a file chooser, a closed tab.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    /// Whole sentences.
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
}

impl Notice {
    pub fn advising(text: impl Into<String>, advice: Advice) -> Self {
        Self { text: text.into(), advice: Some(advice) }
    }
}

impl<T: Into<String>> From<T> for Notice {
    fn from(text: T) -> Self {
        Self { text: text.into(), advice: None }
    }
}

impl<T> From<Failure> for Response<T> {
    fn from(failure: Failure) -> Self {
        let result = StepResult::Failed(failure);
        Self { result, report: Report::default(), records: Records::default() }
    }
}

impl<T> Response<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Response<U> {
        let result = match self.result {
            StepResult::Done(output) => StepResult::Done(convert(output)),
            StepResult::Held(hold) => StepResult::Held(hold),
            StepResult::Failed(failure) => StepResult::Failed(failure),
        };
        Response { result, report: self.report, records: self.records }
    }

    pub fn failure(&self) -> Option<&Failure> {
        match &self.result {
            StepResult::Failed(failure) => Some(failure),
            _ => None,
        }
    }
}

impl Response {
    /// A command that a dialog cut short has no output, which reads as the default.
    pub fn typed<T: DeserializeOwned + Default>(self) -> serde_json::Result<Response<T>> {
        let result = match self.result {
            StepResult::Done(output) => {
                StepResult::Done(Option::<T>::deserialize(output)?.unwrap_or_default())
            }
            StepResult::Held(hold) => StepResult::Held(hold),
            StepResult::Failed(failure) => StepResult::Failed(failure),
        };
        Ok(Response { result, report: self.report, records: self.records })
    }
}
