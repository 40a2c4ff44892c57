//! A session's life, as a pure decision. The controller and the local backend each observe, ask
//! [`next_step`], and apply its answer. Locally a "pod" is a child process.
//!
//! ```text
//! Starting --admitted, isolated, bound--> Active --saved--> Suspended --resumed--> Starting
//!    \----------------------------------------\--> Failed
//! ```

mod capacity;
mod decide;
mod observed;
mod reason;
mod spec;
#[cfg(test)]
mod tests;

use std::time::Duration;

use jiff::Timestamp;

pub use capacity::{Capacity, NoRoom, QueueLimits, Turn, Waiter};
pub use decide::{Serving, Step, Timing, check_version, next_step, unproven};
pub use observed::{Observed, Phase, PodState, PolicyState, Unreachable};
pub use reason::{Cause, Reason, one_line};
pub use spec::{SessionSettings, Spec};

/// Zero when `to` is the earlier.
pub fn between(from: Timestamp, to: Timestamp) -> Duration {
    to.duration_since(from).try_into().unwrap_or_default()
}
