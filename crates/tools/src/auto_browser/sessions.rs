//! The forms for sessions as a whole, and for their logins.

use cloche_protocol::commands::PageInfo;
use cloche_protocol::{Command, Failure};
use cloche_services::export::Scripts;
use cloche_services::live::{TakeoverStatus, Takeovers};
use cloche_services::logins::{LoginSaver, SessionStates};
use cloche_services::sessions::{
    CreateSession, Described, Forked, ListRange, LiveSession, SessionList, Sessions,
};
use cloche_services::{RemoteAccess, inputs, outputs};
use serde_json::Value;

use super::shapes::{PageEvents, SessionView, Shaping};
use super::{Form, form};
use crate::arguments::accept_state;
use crate::catalogue::people::takeover;
use crate::catalogue::sessions::{get_profile, list_profiles};
use crate::catalogue::spec_of;
use crate::{Arguments, Input};

const MAX_LISTED: usize = 500;

inputs! {
    ListAll {
        ..
        /// From 1 to 500, the default
        limit: usize,
        /// How many to skip
        offset: usize,
    }
}

/// A program gives `storage_state` as an object.
#[derive(Clone)]
struct NewSession(CreateSession);

impl Input for NewSession {
    fn decode(mut arguments: Arguments) -> Result<Self, Failure> {
        accept_state(&mut arguments);
        CreateSession::decode(arguments).map(Self)
    }

    fn schema() -> Value {
        let mut schema = CreateSession::schema();
        schema["properties"]["storage_state"]["type"] = "object".into();
        schema
    }
}

outputs! {
    SessionReply {
        #[serde(flatten)]
        session: SessionView,
        session_id: String,
        #[serde(flatten)]
        events: PageEvents,
    }
    ForkReply {
        #[serde(flatten)]
        session: SessionReply,
        forked_from: String,
    }
    /// Auto Browser opens a second session for this, and names both.
    SwitchReply {
        #[serde(flatten)]
        session: SessionReply,
        headless: bool,
        url: String,
        shadow_session_id: String,
        original_session_id: String,
    }
    Closed { closed: bool, }
    TakeoverReply {
        #[serde(flatten)]
        status: TakeoverStatus,
        remote_access: RemoteAccess,
    }
    StatesReply {
        #[serde(flatten)]
        states: SessionStates,
        session_id: String,
    }
}

pub(super) fn sessions() -> Vec<Form> {
    let create = |NewSession(asked)| Ok((asked, Command::from(PageInfo {})));
    vec![
        form(spec_of("browser_create_session"), create, Sessions::create, session_reply)
            .route("POST /sessions", "Open a session")
            .alias("browser.create_session"),
        form(
            spec_of("browser_list_sessions"),
            range,
            Sessions::list,
            |_, SessionList { live, ended }, it| {
                let live = live.into_iter().map(|session| SessionView::live(session, it.call));
                Vec::from_iter(live.chain(ended.into_iter().map(SessionView::ended)))
            },
        )
        .route("GET /sessions", "List the sessions, live and ended")
        .alias("browser.list_sessions"),
        form(spec_of("browser_get_session"), Ok, Sessions::get, |_, session, it| match session {
            Described::Live(live, secrets) => {
                SessionView { secrets: Some(secrets), ..SessionView::live(*live, it.call) }
            }
            Described::Ended(record) => SessionView::ended(record),
        })
        .route("GET /sessions/{id}", "Get a session")
        .alias("browser.get_session"),
        form(spec_of("browser_close"), Ok, Sessions::close, |_, (), it| {
            let mut reply = it.in_session(Closed { closed: true });
            reply.session = reply.session.map(|it| SessionView {
                status: "closed".into(),
                live: false,
                takeover_url: None,
                ..it
            });
            reply
        })
        .route("DELETE /sessions/{id}", "Close a session")
        .alias("browser.close_session"),
        form(
            spec_of("browser_fork_session"),
            Ok,
            Sessions::fork,
            |_, Forked { session, source }, it| ForkReply {
                session: session_reply((), session, it),
                forked_from: source,
            },
        )
        .route("POST /sessions/{id}/fork", "Copy the session into an independent one")
        .alias("browser.fork_session"),
        form(spec_of("browser_suspend_session"), Ok, Sessions::suspend, session_reply)
            .route("POST /sessions/{id}/suspend", "Save the session, and free its browser"),
        form(spec_of("browser_resume_session"), Ok, Sessions::resume, session_reply)
            .route("POST /sessions/{id}/resume", "Resume a suspended session"),
        form(spec_of("browser_shadow_browse"), Ok, Sessions::switch, |_, live, it| {
            let (headless, session) = (!live.session.settings.headed, session_reply((), live, it));
            let (url, id) = (session.session.current_url.clone(), session.session_id.clone());
            SwitchReply {
                session,
                headless,
                url,
                shadow_session_id: id.clone(),
                original_session_id: id,
            }
        })
        .route("POST /sessions/{id}/shadow-browse", "Switch between headless and headed")
        .alias("browser.enable_shadow_browse"),
        form(
            spec_of("browser_request_human_takeover"),
            |asked| takeover(asked, None),
            Takeovers::request,
            |_, status, it| {
                it.in_session(TakeoverReply {
                    status,
                    remote_access: it.call.remote_access.clone(),
                })
            },
        )
        .route("POST /sessions/{id}/takeover", "Ask for a person, or wait for the hand-back")
        .alias("browser.request_human_takeover"),
        form(spec_of("browser_export_script"), Ok, Scripts::export, |_, script, _| script)
            .alias("browser.export_script"),
    ]
}

pub(super) fn logins() -> Vec<Form> {
    vec![
        form(spec_of("browser_save_auth_profile"), Ok, LoginSaver::save_profile, |_, saved, it| {
            it.in_session(saved)
        })
        .route("POST /sessions/{id}/auth-profiles", "Save the logins as a profile")
        .alias("browser.save_auth_profile"),
        form(spec_of("browser_list_auth_profiles"), Ok, list_profiles, |_, all, _| all)
            .alias("browser.list_auth_profiles"),
        form(spec_of("browser_get_auth_profile"), Ok, get_profile, |_, one, _| one)
            .alias("browser.get_auth_profile"),
        form(spec_of("browser_save_auth_state"), Ok, LoginSaver::save_state, |_, saved, it| {
            it.in_session(saved)
        })
        .route("POST /sessions/{id}/storage-state", "Save the logins under a name")
        .alias("browser.save_auth_state"),
        form(spec_of("browser_get_auth_state"), Ok, LoginSaver::states, |_, states, it| {
            StatesReply { states, session_id: it.reply.session_id().to_owned() }
        })
        .route("GET /sessions/{id}/auth-state", "What the session has saved"),
    ]
}

fn range(ListAll { limit, offset }: ListAll) -> Result<ListRange, Failure> {
    let (limit, offset) = (limit.unwrap_or(MAX_LISTED), offset.unwrap_or_default());
    if !(1..=MAX_LISTED).contains(&limit) {
        return Err(Failure::invalid(format!("limit is {limit}. Use 1 to {MAX_LISTED}.")));
    }
    Ok(ListRange { with_ended: true, offset, limit })
}

fn session_reply<A>(_: A, live: LiveSession, it: Shaping) -> SessionReply {
    let session =
        SessionView { secrets: it.reply.opened.clone(), ..SessionView::live(live, it.call) };
    SessionReply { session_id: session.id.clone(), session, events: PageEvents::of(it.reply) }
}
