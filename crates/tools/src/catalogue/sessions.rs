//! Tools that open, list and close sessions.

use cloche_protocol::commands::{PageInfo, Snapshot};
use cloche_protocol::{Effect, Failure};
use serde_json::{Value, json};

use crate::arguments::{Nothing, inputs};
use crate::listing::Page;
use crate::outcome::{Outcome, ended_json, seen_json};
use crate::secrets::{SESSION_TOTP, names_json};
use crate::sessions::CreateSession;
use crate::tool::Request;
use crate::{Form, Tool};

const MAX_LISTED: usize = 500;
/// Each costs a model a line.
const LISTED_FOR_A_MODEL: usize = 50;

inputs! {
    ListLive { .. offset: usize, }
    ListAll {
        ..
        /// From 1 to 500, the default
        limit: usize,
        /// How many to skip
        offset: usize,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    let get = |_: Nothing| Ok(Request::Get);
    let close = |_: Nothing| Ok(Request::Close);
    let open = |asked: CreateSession| Ok(Request::Create(asked.into(), PageInfo {}.into()));
    let mut open = Form::new(open, |_, done| created(done));
    open.input_schema["properties"]["storage_state"]["type"] = "object".into();
    vec![
        Tool::new(
            "browser_create_session",
            "Open a separate browser. Pass its session_id to other tools.",
            Effect::Moves,
            create,
        )
        .hiding(&["session_id"])
        // These are for whoever sets a session up, and would cost a model tokens.
        .hiding(&["storage_state", "proxy_persona", "totp_secret", "totp_hosts", "user_agent"])
        .hiding(&["locale", "totp_allow_http", "timezone", "trace", "headed"])
        .form(open.route("POST /sessions", "Open a session").alias("browser.create_session")),
        Tool::new("browser_list_sessions", "List the sessions.", Effect::Reads, list_live)
            .hiding(&["session_id"])
            .form(
                Form::new(list_all, |_, done| listed(done))
                    .route("GET /sessions", "List the sessions, live and ended")
                    .alias("browser.list_sessions"),
            ),
        Tool::new("browser_get_session", "A session's state and page.", Effect::Reads, get)
            .full()
            .form(
                Form::new(get, |_, done| with_secrets(listed(done)[0].clone(), done))
                    .route("GET /sessions/{id}", "Get a session")
                    .alias("browser.get_session"),
            ),
        Tool::new("browser_close", "Close the session.", Effect::Acts, close).form(
            Form::new(close, |_, done| done.json(json!({ "closed": true })))
                .route("DELETE /sessions/{id}", "Close a session")
                .alias("browser.close_session"),
        ),
    ]
}

fn list_live(ListLive { offset }: ListLive) -> Result<Request, Failure> {
    let offset = offset.unwrap_or_default();
    Ok(Request::List(Page { with_ended: false, offset, limit: LISTED_FOR_A_MODEL }))
}

fn list_all(ListAll { limit, offset }: ListAll) -> Result<Request, Failure> {
    let (limit, offset) = (limit.unwrap_or(MAX_LISTED), offset.unwrap_or_default());
    if !(1..=MAX_LISTED).contains(&limit) {
        return Err(Failure::invalid(format!("limit is {limit}. Use 1 to {MAX_LISTED}.")));
    }
    Ok(Request::List(Page { with_ended: true, offset, limit }))
}

fn create(asked: CreateSession) -> Result<Request, Failure> {
    let look = match asked.start_url {
        Some(_) => Snapshot::default().into(),
        None => PageInfo {}.into(),
    };
    Ok(Request::Create(asked.into(), look))
}

pub(super) fn created(done: &Outcome) -> Value {
    let mut session = done.json(done.session_json());
    if let Some(fields) = session.as_object_mut() {
        fields.shift_remove("session");
    }
    with_secrets(session, done)
}

fn with_secrets(mut session: Value, done: &Outcome) -> Value {
    if let Some(policy) = &done.policy {
        session["secrets"] = names_json(policy);
    }
    let all = session.get_mut("secrets").and_then(Value::as_array_mut);
    if let (Some(hosts), Some(all)) = (&done.totp_hosts, all) {
        all.push(json!({ "name": SESSION_TOTP, "hosts": hosts, "totp": true }));
    }
    session
}

fn listed(done: &Outcome) -> Value {
    let sessions = done.sessions.iter().flatten();
    let live = sessions.map(|(session, seen)| seen_json(session, seen, done));
    live.chain(done.ended.iter().map(ended_json)).collect()
}
