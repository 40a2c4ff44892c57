//! Tools that wait for a person. No tool makes a person's decision.

use std::time::Duration;

use cloche_protocol::commands::RequestAccess;
use cloche_protocol::{Effect, Failure};
use cloche_services::approvals::HeldWrites;
use cloche_services::inputs;
use cloche_services::live::{TakeoverRequest, Takeovers};

use crate::Tool;
use crate::render::Text;

/// Clients give up on a call after a minute.
const MAX_APPROVAL_WAIT: Duration = Duration::from_secs(50);
/// Shorter, since the page is still to be read.
const MAX_TAKEOVER_WAIT: Duration = Duration::from_secs(45);

inputs! {
    AwaitApproval {
        approval_id: String,
        ..
        /// Seconds
        timeout: f64,
    }
    AskForPerson {
        ..
        reason: String,
        /// Seconds
        timeout: f64,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let waiting = "Wait up to 50 s for a person's decision. Sends the held write if approved.";
    let asking = "Ask a person to take over, as for a login. Gives a link for them. Call again to wait \
        for the hand-back.";
    let wait = |AwaitApproval { approval_id, timeout }| {
        Ok((approval_id, up_to(MAX_APPROVAL_WAIT, timeout)?.unwrap_or(MAX_APPROVAL_WAIT)))
    };
    let ask = |asked| takeover(asked, Some(MAX_TAKEOVER_WAIT));
    vec![
        Tool::page::<RequestAccess>(
            "browser_request_access",
            "Ask a person to open blocked hosts.",
        ),
        Tool::new(
            ("browser_wait_for_approval", waiting),
            Effect::Acts,
            wait,
            HeldWrites::execute_once_approved,
            Text::none,
        )
        .hiding(&["session_id"]),
        Tool::new(
            ("browser_request_human_takeover", asking),
            Effect::Moves,
            ask,
            Takeovers::request,
            Text::none,
        ),
    ]
}

fn up_to(most: Duration, seconds: Option<f64>) -> Result<Option<Duration>, Failure> {
    let wait = seconds.map(|it| Duration::try_from_secs_f64(it.min(most.as_secs_f64())));
    wait.transpose().map_err(|_| Failure::invalid("timeout is below 0."))
}

pub(crate) fn takeover(
    AskForPerson { reason, timeout }: AskForPerson,
    wait_again: Option<Duration>,
) -> Result<TakeoverRequest, Failure> {
    let (wait, reason) =
        (up_to(MAX_TAKEOVER_WAIT, timeout)?, reason.filter(|it| !it.trim().is_empty()));
    Ok(TakeoverRequest {
        reason: reason.unwrap_or_else(|| "The agent needs a person.".to_owned()),
        wait_first: wait.unwrap_or_default(),
        wait_again: wait.or(wait_again),
    })
}
