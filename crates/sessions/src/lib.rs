//! Opening and reaching a session. One [`Backend`] trait, with a pod or a child process behind it.
//!
//! ```text
//! tools --Backend--> kubernetes: a BrowserSession and its pod
//!                \-> local: a child `cloche browser`
//! ```

mod backend;
mod kubernetes;
mod local;
mod queue;
mod secret;

pub use backend::{Backend, NewSession, Phase, Sandbox, Session, SessionSettings, choose_policy};
pub use cloche_egress::{PersonaSource, Reported, Upstream, Verdict};
pub use kubernetes::KubernetesBackend;
pub use local::{LocalBackend, LocalConfig, LocalOptions};
pub use queue::QueueLimits;
