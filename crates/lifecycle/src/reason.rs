//! Why a session or a policy is as it is.

use std::fmt;

use cloche_protocol::{Code, Failure};
use serde::Deserialize;
use serde::de::value::{Error, StrDeserializer};

/// An Event's note takes 1 kB at most, and part of a message may come from a pod.
const MAX_MESSAGE_BYTES: usize = 900;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cause {
    pub reason: Reason,
    pub message: String,
}

/// Programs match on these names, in conditions and Events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Reason {
    // Of a policy, and of the sessions that it refuses.
    Accepted,
    RuleNeverMatches,
    InvalidSpec,
    CapExceeded,
    CrdsOutdated,
    ForeignNetworkPolicy,
    NetworkPolicyRefused,
    // Of a session that waits.
    PolicyNotFound,
    PolicyInvalid,
    NetworkPolicyPending,
    Queued,
    PodStarting,
    Unschedulable,
    BrowserStarting,
    ProxyUnreachable,
    NetworkPolicyNotEnforced,
    // Of a session that runs.
    Restoring,
    BrowserReady,
    IsolationProven,
    IsolationProofDisabled,
    WaitingForSave,
    WaitingForPerson,
    IsolationLost,
    HostRefused,
    ApprovalPending,
    // Of a session that has no pod for now.
    Suspended,
    ResumeFailed,
    // Of a session that has failed.
    LimitExceeded,
    QuotaExceeded,
    StartUrlRefused,
    ProfileRefused,
    PersonaRefused,
    PodRefused,
    ImagePullFailed,
    Evicted,
    OutOfMemory,
    BrowserExited,
    PodDeleted,
    BrowserUnreachable,
    BrowserOutdated,
    StartTimeout,
    // Of a session that the controller deletes.
    Expired,
    Idle,
    PolicyDeleted,
}

impl Reason {
    pub fn named(name: &str) -> Option<Self> {
        Self::deserialize(StrDeserializer::<Error>::new(name)).ok()
    }

    /// Whether, as the reason for a suspension, it tells the gateway to save now.
    pub fn asks_for_save(self) -> bool {
        self == Self::WaitingForSave || self.is_urgent()
    }

    /// Whether the pod goes shortly in any case, so that nothing may put its save off.
    pub fn is_urgent(self) -> bool {
        matches!(self, Self::Evicted | Self::IsolationLost)
    }
}

impl Cause {
    pub fn new(reason: Reason, message: impl AsRef<str>) -> Self {
        Self { reason, message: one_line(message.as_ref(), MAX_MESSAGE_BYTES) }
    }
}

pub fn one_line(text: &str, max_bytes: usize) -> String {
    text[..text.floor_char_boundary(max_bytes)].replace(char::is_control, " ")
}

/// For whoever asked to open or resume the session.
impl From<Cause> for Failure {
    fn from(cause: Cause) -> Self {
        let code = match cause.reason {
            Reason::LimitExceeded | Reason::QuotaExceeded => Code::LimitExceeded,
            Reason::StartUrlRefused | Reason::ProfileRefused | Reason::PersonaRefused => {
                Code::BlockedByPolicy
            }
            Reason::InvalidSpec => Code::InvalidArgument,
            _ => return Self::new(Code::SessionFailed, cause.to_string()),
        };
        Self::new(code, cause.message)
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}: {}", self.reason, self.message)
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
