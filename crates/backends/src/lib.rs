//! Where sessions run. Only the binary depends on this crate.
//!
//! ```text
//! Backend --> kubernetes: a BrowserSession and its pod
//!         \-> local: a child `cloche browser`
//! ```

mod kubernetes;
mod local;
mod queue;
mod secret;

pub use kubernetes::KubernetesBackend;
pub use local::{LocalBackend, LocalConfig, LocalOptions};
pub use queue::QueueLimits;
