//! Tools that keep a login, and that copy a session or change its browser.

use cloche_protocol::Effect;
use serde_json::{Value, json};

use super::sessions::created;
use crate::arguments::{Nothing, inputs};
use crate::logins::{Ask, Fork};
use crate::outcome::Outcome;
use crate::tool::Request;
use crate::{Arguments, Form, Tool};

inputs! {
    SaveProfile { profile_name: String, }
    GetProfile {
        profile_name: String,
        ..
        namespace: String,
    }
    SaveState {
        /// A name, such as cart.json
        path: String,
    }
    Switch {
        ..
        /// The default is the other mode
        headed: bool,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    profiles().into_iter().chain(browsers()).collect()
}

fn profiles() -> Vec<Tool> {
    let save = |it: SaveProfile| Ok(Request::Logins(Ask::SaveProfile(it.profile_name)));
    let list = |_: Nothing| Ok(Request::Logins(Ask::ListProfiles));
    let get = |GetProfile { profile_name: name, namespace }| {
        Ok(Request::Logins(Ask::GetProfile { name, namespace }))
    };
    let save_state = |it: SaveState| Ok(Request::Logins(Ask::SaveState(it.path)));
    let describe = |_: Nothing| Ok(Request::Logins(Ask::DescribeState));
    let saving = "Save the logins, for a later session's auth_profile.";
    vec![
        Tool::new("browser_save_auth_profile", saving, Effect::Acts, save).form(
            Form::new(save, with_session)
                .route("POST /sessions/{id}/auth-profiles", "Save the logins as a profile")
                .alias("browser.save_auth_profile"),
        ),
        Tool::new("browser_list_auth_profiles", "List the saved logins.", Effect::Reads, list)
            .hiding(&["session_id"])
            .form(Form::new(list, bare).alias("browser.list_auth_profiles")),
        Tool::new("browser_get_auth_profile", "A saved login's sites and age.", Effect::Reads, get)
            .full()
            .hiding(&["session_id"])
            .form(Form::new(get, bare).alias("browser.get_auth_profile")),
        Tool::new(
            "browser_save_auth_state",
            "Save the logins under a name of this session's.",
            Effect::Acts,
            save_state,
        )
        .full()
        .form(
            Form::new(save_state, with_session)
                .route("POST /sessions/{id}/storage-state", "Save the logins under a name")
                .alias("browser.save_auth_state"),
        ),
        Tool::new(
            "browser_get_auth_state",
            "What this session has saved.",
            Effect::Reads,
            describe,
        )
        .full()
        .form(
            Form::new(describe, |_, done| {
                let mut answer = done.answer.clone();
                answer["session_id"] = done.session_id().into();
                answer
            })
            .route("GET /sessions/{id}/auth-state", "What the session has saved"),
        ),
    ]
}

fn browsers() -> Vec<Tool> {
    let fork = |fork: Fork| Ok(Request::Logins(Ask::Fork(fork)));
    let suspend = |_: Nothing| Ok(Request::Logins(Ask::Suspend));
    let resume = |_: Nothing| Ok(Request::Logins(Ask::Resume));
    let switch = |Switch { headed }| Ok(Request::Logins(Ask::Switch { headed }));
    let forking = "Open a separate browser with this one's logins and tabs.";
    let suspending = "Free the browser, and keep its logins and tabs. The next call resumes it.";
    let switching = "Switch between headless and headed, keeping the logins and tabs.";
    let tools = [
        Tool::new("browser_fork_session", forking, Effect::Moves, fork).form(
            Form::new(fork, |_, done| {
                let mut session = created(done);
                session["forked_from"] = done.answer["forked_from"].clone();
                session
            })
            .route("POST /sessions/{id}/fork", "Copy the session into an independent one")
            .alias("browser.fork_session"),
        ),
        Tool::new("browser_suspend_session", suspending, Effect::Moves, suspend).form(
            Form::new(suspend, |_, done| created(done))
                .route("POST /sessions/{id}/suspend", "Save the session, and free its browser"),
        ),
        Tool::new("browser_resume_session", "Resume a session now.", Effect::Moves, resume).form(
            Form::new(resume, |_, done| created(done))
                .route("POST /sessions/{id}/resume", "Resume a suspended session"),
        ),
        Tool::new("browser_shadow_browse", switching, Effect::Moves, switch).form(
            Form::new(switch, |_, done| switched(done))
                .route("POST /sessions/{id}/shadow-browse", "Switch between headless and headed")
                .alias("browser.enable_shadow_browse"),
        ),
    ];
    tools.map(Tool::full).into()
}

fn bare(_: &Arguments, done: &Outcome) -> Value {
    done.answer.clone()
}

fn with_session(_: &Arguments, done: &Outcome) -> Value {
    done.json(done.answer.clone())
}

/// Auto Browser opens a second session for this, and names both.
fn switched(done: &Outcome) -> Value {
    let mut session = created(done);
    session["headless"] = json!(session["headed"] == false);
    session["url"] = session["current_url"].clone();
    for name in ["shadow_session_id", "original_session_id"] {
        session[name] = done.session_id().into();
    }
    session
}
