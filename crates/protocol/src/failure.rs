//! A refusal or an error, with a code that programs can rely on.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Advice;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    BlockedByPolicy,
    /// A write is held until a person decides.
    ApprovalRequired,
    /// The approval was rejected, has expired or is used up, or its page gave the write up.
    ApprovalClosed,
    InvalidArgument,
    Unauthorized,
    /// The caller is known, and its role does not allow this.
    Forbidden,
    RateLimited,
    SessionNotFound,
    /// The session's browser did not start, or has died.
    SessionFailed,
    /// An element, tab, file, request or tool that does not exist.
    NotFound,
    StaleRef,
    NotActionable,
    DialogOpen,
    HumanInControl,
    /// A site shows a CAPTCHA or its like, and a person is asked for.
    CaptchaDetected,
    /// The command did not run: the browser awaits its saved logins, or is frozen to save them.
    AwaitsRestore,
    /// The command did not run: it names files that only the store has. `missing_files` lists them.
    AwaitsFiles,
    /// Its caller cancelled it, or its browser is being evicted.
    Cancelled,
    NavigationFailed,
    /// The page's renderer crashed or does not answer.
    PageCrashed,
    ScriptError,
    Timeout,
    LimitExceeded,
    /// A part that the call needs cannot be reached or is not installed.
    Unavailable,
    #[serde(other)]
    Internal,
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{code}: {message}")]
pub struct Failure {
    pub code: Code,
    /// The cause and the next step.
    pub message: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    /// The host that the policy refused.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
}

impl Failure {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), advice: None, host: None }
    }

    pub fn advising(self, advice: Advice) -> Self {
        Self { advice: Some(advice), ..self }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArgument, message)
    }
}

impl From<cloche_policy::Refusal> for Failure {
    fn from(refusal: cloche_policy::Refusal) -> Self {
        Self { host: refusal.host.clone(), ..Self::new(Code::BlockedByPolicy, refusal.to_string()) }
    }
}
