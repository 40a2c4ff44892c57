//! What requests to a model cost.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

/// About what English and markup come to.
const BYTES_PER_TOKEN: usize = 4;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema,
)]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
    pub total_tokens: u64,
    /// Those that failed too.
    pub requests: u64,
    /// A server reported no tokens, so they were reckoned from bytes.
    pub estimated: bool,
}

impl Usage {
    pub(crate) fn of(input_tokens: u64, output_tokens: u64) -> Self {
        let total_tokens = input_tokens.saturating_add(output_tokens);
        Self { input_tokens, output_tokens, total_tokens, ..Self::default() }
    }

    /// Without this, a server that reports nothing would never reach a limit on tokens.
    pub(crate) fn or_estimate(self, bytes_sent: usize, bytes_received: usize) -> Self {
        let tokens = |bytes: usize| bytes.div_ceil(BYTES_PER_TOKEN) as u64;
        match self.total_tokens {
            0 => Self { estimated: true, ..Self::of(tokens(bytes_sent), tokens(bytes_received)) },
            _ => self,
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        self.total_tokens = self.total_tokens.saturating_add(more.total_tokens);
        self.requests += more.requests;
        self.estimated |= more.estimated;
    }
}
