//! What to do next. A browser knows no tool and no route, so the gateway puts it into words.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    /// Get a ref, in place of a selector that is invalid or matches too much.
    UseRef,
    /// Look at what the page holds.
    LookAtPage,
    /// Page through a snapshot that was cut.
    ContinueSnapshot,
    PassAsCursor,
    /// Read a canvas from its pixels.
    Observe,
    ReadPdf,
    Type,
    ReplaceText,
    ClickOrPress,
    SelectOption,
    Upload,
    StageFile,
    AnswerChooser,
    AnswerDialog,
    SelectTab,
    WaitFor,
    ListBlockedRequests,
    AwaitHandBack,
    TakeHeapSnapshot,
    ListScripts,
    /// An approved sign-in runs when its call is made again.
    RepeatCall,
    /// Ask for what a page has tried to send as it loaded.
    AskForPageNeeds,
    /// Claim a write that came after its action had ended.
    LabelAction,
    RequestAccess,
    /// A message waits, and nobody has been asked yet.
    AwaitMessage,
}
