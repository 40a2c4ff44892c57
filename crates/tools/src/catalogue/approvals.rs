//! Waiting for a person's decision. No tool makes one.

use std::time::Duration;

use cloche_protocol::{Effect, Failure};

use crate::Tool;
use crate::arguments::inputs;
use crate::tool::Request;

/// Clients give up on a call after a minute.
const MAX_SECONDS: f64 = 50.0;

inputs! {
    Wait {
        approval_id: String,
        ..
        /// Seconds
        timeout: f64,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let description = "Wait up to 50 s for a person's decision. Sends the held write if approved.";
    vec![
        Tool::new("browser_wait_for_approval", description, Effect::Acts, wait)
            .hiding(&["session_id"]),
    ]
}

fn wait(Wait { approval_id, timeout }: Wait) -> Result<Request, Failure> {
    let within = Duration::try_from_secs_f64(timeout.unwrap_or(MAX_SECONDS).min(MAX_SECONDS));
    let within = within.map_err(|_| Failure::invalid("timeout is below 0."))?;
    Ok(Request::AwaitApproval(approval_id, within))
}
