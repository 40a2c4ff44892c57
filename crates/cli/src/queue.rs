//! The flags of the queue in which new sessions wait for room, on a laptop and in a cluster.

use cloche_backends::QueueLimits;
use cloche_policy::Span;

#[derive(clap::Args)]
pub struct QueueArgs {
    /// How many new sessions may wait for room, for each policy and each quota. 0 refuses at once
    #[arg(long, env = "CLOCHE_QUEUE_LENGTH", value_name = "N", default_value_t = 100)]
    queue_length: u16,
    /// How long a new session may wait for room
    #[arg(long, env = "CLOCHE_QUEUE_TIMEOUT", value_name = "SPAN", default_value = "15s")]
    queue_timeout: Span,
}

impl QueueArgs {
    pub fn limits(&self) -> QueueLimits {
        QueueLimits { length: self.queue_length, timeout: self.queue_timeout.duration() }
    }
}
