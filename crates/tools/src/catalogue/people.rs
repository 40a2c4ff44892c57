//! Asking for a person.

use std::time::Duration;

use cloche_protocol::{Effect, Failure};
use serde_json::{Value, json};

use crate::arguments::inputs;
use crate::outcome::Outcome;
use crate::tool::Request;
use crate::watching::AskForPerson;
use crate::{Arguments, Form, Tool};

/// Clients give up on a call after a minute, and the page is still to be read.
const MAX_WAIT: Duration = Duration::from_secs(45);

inputs! {
    Ask {
        ..
        reason: String,
        /// Seconds
        timeout: f64,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let description = "Ask a person to take over, as for a login. Gives a link for them. Call \
        again to wait for the hand-back.";
    let tool = Tool::new("browser_request_human_takeover", description, Effect::Moves, |asked| {
        request(asked, Some(MAX_WAIT))
    });
    let form = Form::new(|asked| request(asked, None), answer)
        .route("POST /sessions/{id}/takeover", "Ask for a person, or wait for the hand-back")
        .alias("browser.request_human_takeover");
    vec![tool.form(form)]
}

fn request(Ask { reason, timeout }: Ask, wait_again: Option<Duration>) -> Result<Request, Failure> {
    let wait = timeout.map(|it| Duration::try_from_secs_f64(it.min(MAX_WAIT.as_secs_f64())));
    let wait = wait.transpose().map_err(|_| Failure::invalid("timeout is below 0."))?;
    let reason = reason.filter(|reason| !reason.trim().is_empty());
    Ok(Request::AskForPerson(AskForPerson {
        reason: reason.unwrap_or_else(|| "The agent needs a person.".to_owned()),
        wait_first: wait.unwrap_or_default(),
        wait_again: wait.or(wait_again),
    }))
}

fn answer(_: &Arguments, outcome: &Outcome) -> Value {
    let mut json = outcome.json(outcome.reply.data.clone());
    json["remote_access"] = json!(outcome.remote_access);
    json
}
