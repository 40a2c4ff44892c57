//! Where sessions run. Only the binary depends on this crate.
//!
//! ```text
//! Backend --> kubernetes: a BrowserSession and its pod
//!         \-> local: a child `cloche browser`
//! ```

mod kubernetes;
mod local;

mod secret;

use std::sync::Arc;

use tokio::sync::Notify;

pub use cloche_lifecycle::QueueLimits;
pub use kubernetes::KubernetesBackend;
pub use local::{LocalBackend, LocalConfig, LocalOptions};

/// Wakes the task that waits in a queue.
#[derive(Clone, Default)]
struct Wakeup(Arc<Notify>);

impl cloche_lifecycle::Waiter for Wakeup {
    fn wake(&self) {
        self.0.notify_one();
    }
}
