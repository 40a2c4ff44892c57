//! The custom resources. `crds/` is generated from these types.
//!
//! ```text
//! BrowserPolicy <--spec.policy-- BrowserSession --status.podName--> Pod
//! ```

#![expect(clippy::duplicated_attributes, reason = "printer columns may have the same type")]

mod bounds;
mod caps;
mod crds;
mod file;
mod pod;
mod policy;
mod reason;
mod session;
mod stored;
mod tenants;

pub use caps::Caps;
pub use crds::{crds, crds_yaml};
pub use file::{FileError, PolicyFile, Values, read_policy_file};
pub use pod::{Amounts, PodSettings, Quantity, Resources, SandboxMode, Toleration};
pub use policy::{BrowserPolicy, BrowserPolicySpec, BrowserPolicyStatus, WarmStatus};
pub use reason::{ISOLATED, READY, Reason, SUSPENDED};
pub use session::{
    BrowserSession, BrowserSessionSpec, BrowserSessionStatus, RESTORES_ANNOTATION,
    SAVED_ANNOTATION, SessionPhase,
};
pub use stored::{StoredPolicy, StoredSession, Unusable};
pub use tenants::Tenants;
