//! The forms that act on a page. They all answer alike.

use std::sync::Arc;

use cloche_protocol::commands::{Back, Forward, HandleDialog, Navigate, PressKey, Reload};
use cloche_protocol::{Command, Failure, PageState};
use cloche_services::approvals::{ApprovalView, Executed, HeldWrites};
use cloche_services::pages::Pages;
use cloche_services::{Context, Reply, Spec, outputs};
use serde_json::{Value, json};

use super::inputs::{self, Action, Execute, TypeInto};
use super::shapes::{InSession, Shaping};
use super::{Form, form};
use crate::Input;
use crate::catalogue::spec_of;

outputs! {
    Acted {
        action: String,
        after: Option<PageState>,
    }
}

#[derive(serde::Serialize, schemars::JsonSchema)]
struct Execution {
    approval: ApprovalView,
    execution: InSession<Acted>,
}

pub(super) fn forms() -> Vec<Form> {
    let type_into =
        |asked: TypeInto, _, it: Shaping| unless_sensitive(asked.sensitive, acted("type", it));
    let execute = |Execute { action: asked }, _, it: Shaping| match asked.action {
        Action::Type => unless_sensitive(asked.sensitive, acted("type", it)),
        action => acted(json!(action).as_str().unwrap_or_default(), it),
    };
    vec![
        action("browser_navigate", "navigate", command::<Navigate>)
            .route("POST /sessions/{id}/actions/navigate", "Open an address"),
        action("browser_navigate_back", "go_back", command::<Back>)
            .route("POST /sessions/{id}/actions/go-back", "Go back"),
        action("browser_navigate_forward", "go_forward", command::<Forward>)
            .route("POST /sessions/{id}/actions/go-forward", "Go forward"),
        action("browser_reload", "reload", command::<Reload>)
            .route("POST /sessions/{id}/actions/reload", "Reload the page"),
        action("browser_scroll", "scroll", inputs::scroll)
            .route("POST /sessions/{id}/actions/scroll", "Scroll by pixels"),
        action("browser_wait_for", "wait", inputs::pause)
            .route("POST /sessions/{id}/actions/wait", "Wait for a time"),
        action("browser_click", "click", inputs::click)
            .route("POST /sessions/{id}/actions/click", "Click an element or a point"),
        form(spec_of("browser_type"), inputs::type_into, run, type_into)
            .repeatable()
            .route("POST /sessions/{id}/actions/type", "Type"),
        action("browser_press_key", "press", command::<PressKey>)
            .route("POST /sessions/{id}/actions/press", "Press a key"),
        action("browser_hover", "hover", inputs::hover)
            .route("POST /sessions/{id}/actions/hover", "Hover over an element or a point"),
        action("browser_select_option", "select_option", inputs::choose)
            .route("POST /sessions/{id}/actions/select-option", "Choose in a select"),
        action("browser_drag", "drag_drop", inputs::drag).alias("browser.drag_drop"),
        action("browser_handle_dialog", "dialog", command::<HandleDialog>)
            .route("POST /sessions/{id}/actions/dialog", "Answer the open dialog"),
        action("browser_file_upload", "upload", inputs::attach)
            .route("POST /sessions/{id}/actions/upload", "Give a file to the page"),
        form(spec_of("browser_batch"), inputs::execute, run, execute)
            .repeatable()
            .route("POST /sessions/{id}/actions/execute", "Run the action that the body names")
            .alias("browser.execute_action"),
    ]
}

pub(crate) fn execute_approval(spec: Spec) -> Form {
    form(spec, Ok, HeldWrites::execute, |_, Executed(approval), it| Execution {
        approval: ApprovalView::new(&approval, it.call),
        execution: acted(&approval.write.action, it),
    })
}

fn action<A: Input + Clone>(
    tool: &str,
    name: &'static str,
    parse: fn(A) -> Result<Command, Failure>,
) -> Form {
    form(spec_of(tool), parse, run, move |_, _, it| acted(name, it)).repeatable()
}

fn command<P: Into<Command>>(params: P) -> Result<Command, Failure> {
    Ok(params.into())
}

async fn run(pages: &Arc<Pages>, cx: &Context, command: Command) -> Result<Reply<Value>, Failure> {
    pages.run_command(cx, command).await
}

pub(super) fn acted(action: &str, it: Shaping) -> InSession<Acted> {
    it.in_session(Acted { action: action.to_owned(), after: it.reply.report.page.clone() })
}

/// The page's changes would show what was typed.
fn unless_sensitive(sensitive: Option<bool>, mut reply: InSession<Acted>) -> InSession<Acted> {
    if sensitive == Some(true) {
        (reply.events.changes, reply.events.snapshot) = (None, None);
    }
    reply
}
