//! The types and reasons of conditions and Events. Programs match on these names.

use std::fmt;

pub const READY: &str = "Ready";
pub const ISOLATED: &str = "Isolated";
pub const SUSPENDED: &str = "Suspended";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    // Of a policy, and of the sessions that it refuses.
    Accepted,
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
    BrowserReady,
    IsolationProven,
    IsolationProofDisabled,
    WaitingForSave,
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
    StartTimeout,
    // Of a session that the controller deletes.
    Expired,
    Idle,
    PolicyDeleted,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
