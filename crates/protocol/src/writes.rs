//! What the request guard tells: the write that it holds, and what became of the others.

use std::fmt;

use cloche_policy::{AllowRule, Flow, Kind};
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
    /// What `always` would keep, or for kind `Host` what would be opened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rules: Vec<AllowRule>,
    /// For kind `Disclosure`: the pairs of sites that it would open.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<Flow>,
    /// The writes of the same action that have left.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub already_sent: Vec<String>,
}

impl Hold {
    pub fn new(id: String, kind: Kind, reason: String, request: HeldRequest) -> Self {
        Self {
            id,
            kind,
            reason,
            action: String::new(),
            origin: String::new(),
            request,
            screenshot: None,
            for_approver: None,
            is_repeat: false,
            rules: Vec::new(),
            flows: Vec::new(),
            already_sent: Vec::new(),
        }
    }
}

/// All that a write will send, but for the policy's secrets, passwords, credential headers and
/// the leading digits of cards.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ApproverCopy {
    pub request: HeldRequest,
    /// What is left out of it, such as `a password`.
    pub hidden: Vec<String>,
    /// Whether the content of a file, or the end of a long body, is left out too.
    pub is_partial: bool,
    /// With none, the hold's own screenshot serves.
    pub screenshot: Option<Image>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub controls: Vec<FormControl>,
    /// The session's files that its page was given.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
}

/// What the page says of one of its controls. It explains a request's field, and proves nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct FormControl {
    pub name: String,
    pub label: String,
    /// None for a box that is not ticked, and so is not sent.
    pub value: Option<String>,
    /// The text of the option that is chosen.
    pub choice: Option<String>,
    /// What it showed before, if it has been changed.
    pub was: Option<String>,
}

impl FormControl {
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let optional = [&mut self.value, &mut self.choice, &mut self.was];
        [&mut self.name, &mut self.label].into_iter().chain(optional.into_iter().flatten())
    }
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
    /// `WEBSOCKET` for the opening of one, and `MESSAGE` for what is sent on it. What is no single
    /// request has `LOAD`, `INPUT`, `ACCESS` or `ACTION`.
    pub method: String,
    pub url: String,
    pub headers: Map<String, Value>,
    pub body: Option<String>,
}

impl HeldRequest {
    /// What a page needs in order to load.
    pub const LOAD: &str = "LOAD";
    /// A command that would disclose.
    pub const INPUT: &str = "INPUT";
    /// Hosts to be opened.
    pub const ACCESS: &str = "ACCESS";
    /// A site helper's action.
    pub const ACTION: &str = "ACTION";
}

/// One decision of the guard: a write, or a read that `methods` or `paths` refused.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
    /// The narrowest rule that covers it, for one that was let out or that a page needs to load.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rule: Option<AllowRule>,
    /// For a disclosure.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub flows: Vec<Flow>,
}

impl Guarded {
    pub fn new(method: String, url: String, disposition: Disposition, reason: String) -> Self {
        let (delivery, allowed_by, rule, flows) = Default::default();
        Self { method, url, disposition, reason, count: 1, delivery, allowed_by, rule, flows }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AllowedBy {
    Approval,
    ActionApproval,
    SessionApproval,
    LoadApproval,
    RememberedRule,
    SignIn,
    Query,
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
            Self::LoadApproval => "what its page needs to load was approved",
            Self::RememberedRule => "an approver has allowed its like for good",
            Self::SignIn => "it signs in with the policy's secret",
            Self::Query => "it is a GraphQL query",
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
