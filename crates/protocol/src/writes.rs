//! What the request guard tells: the write that it holds, and what became of the others.

use std::fmt;

use cloche_policy::Kind;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Image;

/// A write that waits in the browser for `Cloche.decide`. It is redacted, but for
/// `for_approver`.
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
    /// For whoever decides, and for nobody else.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub for_approver: Option<Box<ApproverCopy>>,
    /// It was approved and then given up by its page, and the action has now made it again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_repeat: bool,
}

/// All that a write will send, but for the policy's secrets, passwords, credential headers and
/// the leading digits of cards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ApproverCopy {
    pub request: HeldRequest,
    /// What is left out of it, such as `a password`.
    pub hidden: Vec<String>,
    /// With none, the hold's own screenshot serves.
    pub screenshot: Option<Image>,
}

/// What became of a write. Replies, approvals, jobs and the audit trail all tell this.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Delivery {
    /// The site did not get it, and never will.
    NotSent { reason: String },
    /// It left. With neither a status nor a failure, it has no answer yet.
    Sent { status: Option<u16>, failure: Option<String> },
    /// It may have left.
    Unknown { reason: String },
}

impl Delivery {
    pub const UNANSWERED: Self = Self::Sent { status: None, failure: None };

    pub fn not_sent(reason: impl Into<String>) -> Self {
        Self::NotSent { reason: reason.into() }
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::Unknown { reason: reason.into() }
    }

    /// Whether its browser can learn no more of it.
    pub fn is_final(&self) -> bool {
        !matches!(self, Self::Unknown { .. }) && *self != Self::UNANSWERED
    }
}

/// Follows the write's name, and has no full stop.
impl fmt::Display for Delivery {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotSent { reason } => write!(f, "was not sent: {reason}"),
            Self::Sent { failure: Some(failure), .. } => {
                write!(f, "was sent, and then failed: {failure}. The site may have acted on it")
            }
            Self::Sent { status: Some(status), .. } => {
                write!(f, "was sent. The site answered HTTP {status}")
            }
            Self::Sent { .. } => f.write_str("was sent"),
            Self::Unknown { reason } => write!(f, "may have left: {reason}"),
        }
    }
}

/// A write that a person was asked about, and that waits no more.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EndedHold {
    pub id: String,
    pub delivery: Delivery,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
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
    /// The audit trail and events have it under that name.
    #[serde(rename = "fate")]
    pub disposition: Disposition,
    pub reason: String,
    /// How many such requests there were.
    pub count: u32,
    /// For one that was let out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub delivery: Option<Delivery>,
    /// For one that was let out: what `reason` says, for programs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub allowed_by: Option<AllowedBy>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AllowedBy {
    Approval,
    ActionApproval,
    SessionApproval,
    Rule,
    Mode,
    Person,
}

impl AllowedBy {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Approval => "it was approved",
            Self::ActionApproval => "its action was approved",
            Self::SessionApproval => "it is approved for the session",
            Self::Rule => "a rule lists its method",
            Self::Mode => "the mode is Allow",
            Self::Person => "a person has control",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Disposition {
    Sent,
    /// It needed an approval that nobody was asked for, or that never came.
    Dropped,
    Refused,
}
