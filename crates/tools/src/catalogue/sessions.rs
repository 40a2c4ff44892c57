//! Tools on sessions as a whole, and on their logins.

use cloche_protocol::commands::{PageInfo, Snapshot};
use cloche_protocol::{Command, Effect, Failure};
use cloche_services::export::{Script, Scripts};
use cloche_services::logins::{LoginSaver, Named, Profile, Profiles, Within};
use cloche_services::sessions::{
    CreateSession, Described, ListRange, LiveSession, SessionList, Sessions,
};
use cloche_services::{Context, Nothing, Reply, Spec, inputs};

use crate::Tool;
use crate::arguments::accept_state;
use crate::render::{Text, ended_line, secret_line, session_line};

/// Each costs a model a line.
const LISTED_FOR_A_MODEL: usize = 50;

inputs! {
    ListLive { .. offset: usize, }
    GetProfile { profile_name: String, .. namespace: String, }
}

pub(super) fn tools() -> Vec<Tool> {
    sessions().into_iter().chain(logins()).chain(browsers().map(Tool::full)).collect()
}

fn sessions() -> [Tool; 4] {
    let create =
        ("browser_create_session", "Open a separate browser. Pass its session_id to other tools.");
    let range = |ListLive { offset }| {
        Ok(ListRange {
            with_ended: false,
            offset: offset.unwrap_or_default(),
            limit: LISTED_FOR_A_MODEL,
        })
    };
    let closed =
        |(), reply: &Reply| Text::lines([format!("Session: {} is closed.", reply.session_id())]);
    [
        Tool::new(create, Effect::Moves, with_first_look, Sessions::create, Text::none)
            .adapting(accept_state)
            .hiding(&["session_id"])
            // These are for whoever sets a session up, and would cost a model tokens.
            .hiding(&["storage_state", "proxy_persona", "totp_secret", "totp_hosts", "user_agent"])
            .hiding(&["locale", "totp_allow_http", "timezone", "trace", "headed"])
            .hiding(&["viewport", "color_scheme", "geolocation"]),
        Tool::new(
            ("browser_list_sessions", "List the sessions."),
            Effect::Reads,
            range,
            Sessions::list,
            listed,
        )
        .full()
        .hiding(&["session_id"])
        .with_spec(|it| it.for_dashboard().polled()),
        Tool::new(
            ("browser_get_session", "A session's state and page."),
            Effect::Reads,
            Ok,
            Sessions::get,
            described,
        )
        .full()
        .with_spec(|it| it.for_dashboard().polled()),
        Tool::new(
            ("browser_close", "Close the session."),
            Effect::Acts,
            Ok,
            Sessions::close,
            closed,
        ),
    ]
}

fn logins() -> [Tool; 5] {
    let save =
        ("browser_save_auth_profile", "Save the logins, for a later session's auth_profile.");
    let list = ("browser_list_auth_profiles", "List the saved logins.");
    let get = ("browser_get_auth_profile", "A saved login's sites and age.");
    let save_state = ("browser_save_auth_state", "Save the logins under a name of this session's.");
    let get_state = ("browser_get_auth_state", "What this session has saved.");
    [
        Tool::new(save, Effect::Acts, Ok, LoginSaver::save_profile, Text::none)
            .with_spec(Spec::for_dashboard),
        Tool::new(list, Effect::Reads, Ok, list_profiles, Text::json)
            .full()
            .hiding(&["session_id"]),
        Tool::new(get, Effect::Reads, Ok, get_profile, Text::json).full().hiding(&["session_id"]),
        Tool::new(save_state, Effect::Acts, Ok, LoginSaver::save_state, Text::none).full(),
        Tool::new(get_state, Effect::Reads, Ok, LoginSaver::states, Text::json).full(),
    ]
}

fn browsers() -> [Tool; 5] {
    let fork = ("browser_fork_session", "Open a separate browser with this one's logins and tabs.");
    let suspend = (
        "browser_suspend_session",
        "Free the browser, and keep its logins and tabs. The next call resumes it.",
    );
    let resume = ("browser_resume_session", "Resume a session now.");
    let switch = (
        "browser_shadow_browse",
        "Switch between headless and headed, keeping the logins and tabs.",
    );
    let export = ("browser_export_script", "The session so far as a Playwright script.");
    let line = |session: LiveSession, _: &Reply| Text::lines([session_line(&session)]);
    let script =
        |Script { script, .. }, _: &Reply| Text { content: Some(script), ..Text::default() };
    [
        Tool::new(fork, Effect::Moves, Ok, Sessions::fork, Text::none),
        Tool::new(suspend, Effect::Moves, Ok, Sessions::suspend, line),
        Tool::new(resume, Effect::Moves, Ok, Sessions::resume, line).with_spec(Spec::for_dashboard),
        Tool::new(switch, Effect::Moves, Ok, Sessions::switch, line),
        Tool::new(export, Effect::Reads, Ok, Scripts::export, script),
    ]
}

fn with_first_look(asked: CreateSession) -> Result<(CreateSession, Command), Failure> {
    let look = match asked.start_url {
        Some(_) => Snapshot::default().into(),
        None => PageInfo {}.into(),
    };
    Ok((asked, look))
}

fn listed(SessionList { live, .. }: SessionList, _: &Reply) -> Text {
    let none = live.is_empty().then(|| "There are no sessions.".to_owned());
    Text::lines(live.iter().map(session_line).chain(none))
}

fn described(session: Described, _: &Reply) -> Text {
    match session {
        Described::Live(live, secrets) => {
            Text::lines([session_line(&live)].into_iter().chain(secrets.iter().map(secret_line)))
        }
        Described::Ended(record) => Text::lines(ended_line(&record)),
    }
}

pub(crate) async fn list_profiles(
    profiles: &Profiles,
    cx: &Context,
    _: Nothing,
) -> Result<Reply<Vec<Profile>>, Failure> {
    Ok(Reply::done(profiles.list(cx, Within { namespace: None }).await?, None))
}

pub(crate) async fn get_profile(
    profiles: &Profiles,
    cx: &Context,
    asked: GetProfile,
) -> Result<Reply<Profile>, Failure> {
    let named = Named { name: asked.profile_name, namespace: asked.namespace };
    Ok(Reply::done(profiles.get(cx, named).await?, None))
}
