//! The `Cloche.*` domain.

use std::sync::Arc;

use cloche_protocol::link::{
    BIND, BindParams, Request, STATUS, WATCH, event_message, response_message,
};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{AnyCommand, Code, Event, Failure};
use serde_json::{Value, json};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};

use crate::commands::logs::look_quietly;
use crate::session::Session;
use crate::text::{clip, quote};

pub async fn answer(
    session: Arc<Session>,
    scope: Scope,
    request: Request,
    outbox: mpsc::Sender<String>,
) -> String {
    let Request { id, method, params, extras, .. } = request;
    let unreadable = |error: serde_json::Error| {
        let cause = clip(&error.to_string(), 120);
        Failure::invalid(format!("this browser cannot read the command ({cause})."))
    };
    match (scope, method.as_str()) {
        (_, STATUS) => response_message(id, Ok(session.status())),
        (Scope::Control, BIND) => {
            let params = serde_json::from_value::<BindParams>(params).map_err(unreadable);
            response_message(id, params.and_then(|params| session.bind(&params.binding)))
        }
        (Scope::Drive, WATCH) => {
            let events = session.browser.read(|state| state.notices.subscribe());
            tokio::spawn(relay(session, events, outbox));
            response_message(id, Ok(json!({})))
        }
        (Scope::Drive, other) if other != BIND => {
            let response = match AnyCommand::parse(&method, params) {
                Ok(command) if extras.quiet => Ok(look_quietly(&session.browser, &command)),
                Ok(command) => Ok(session.run(command, extras).await),
                Err(error) => Err(unreadable(error)),
            };
            response_message(id, response)
        }
        _ => {
            let refusal = Failure::new(
                Code::Unauthorized,
                format!("this token may not call {}.", quote(&method, 100)),
            );
            response_message(id, Err::<Value, _>(refusal))
        }
    }
}

async fn relay(
    session: Arc<Session>,
    mut events: broadcast::Receiver<Event>,
    outbox: mpsc::Sender<String>,
) -> Option<()> {
    loop {
        let received = tokio::select! {
            received = events.recv() => received,
            () = outbox.closed() => return None,
        };
        let event = match received {
            Ok(event) => session.browser.reply_redactor().scrub(event).ok()?,
            Err(RecvError::Lagged(missed)) => {
                Event { kind: "lagged".to_owned(), data: json!({ "missed": missed }) }
            }
            Err(RecvError::Closed) => return None,
        };
        outbox.send(event_message(&event)).await.ok()?;
    }
}
