//! The custom resources. `crds/` is generated from these types.
//!
//! ```text
//! BrowserPolicy <--spec.policy-- BrowserSession --status.podName--> Pod
//! ```

#![expect(clippy::duplicated_attributes, reason = "printer columns may have the same type")]

mod bounds;
mod caps;
mod crds;
mod fault;
mod file;
mod names;
mod pod;
mod policy;
mod quantity;

mod session;
mod stored;
mod tenants;

pub use caps::Caps;
pub use cloche_lifecycle::Reason;
pub use crds::{crds, crds_yaml};
pub use file::{FileError, PolicyFile, Values, read_policy_file};
pub use pod::{Amounts, PodSettings, Resources, SandboxMode, Toleration};
pub use policy::{BrowserPolicy, BrowserPolicySpec, BrowserPolicyStatus, WarmStatus};
pub use quantity::Quantity;
pub use session::{
    ACTIVITY_ANNOTATION, Activity, BrowserSession, BrowserSessionSpec, BrowserSessionStatus,
    ISOLATED, OWNER_ANNOTATION, READY, RESTORES_ANNOTATION, SAVED_ANNOTATION, SUSPENDED,
    SessionPhase,
};
pub use stored::{StoredPolicy, StoredSession, Unusable};
pub use tenants::Tenants;
