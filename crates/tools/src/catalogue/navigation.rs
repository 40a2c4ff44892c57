//! Tools that change which page, or which part of it, is shown.

use cloche_protocol::commands::{
    Back, ElementState, Forward, Navigate, Reload, Resize, Scroll, TabAction, Tabs, WaitFor,
};
use cloche_protocol::{Effect, Failure};
use serde_json::json;

use super::acted;
use crate::arguments::{Nothing, inputs};
use crate::tool::Request;
use crate::{Form, Tool};

const MAX_WAIT_MILLIS: u32 = 50_000;

inputs! {
    ScrollBy {
        ..
        delta_x: f64,
        /// Default 600
        delta_y: f64,
    }
    Pause { .. wait_ms: u32, }
    AwaitSelector {
        selector: String,
        ..
        timeout_ms: u32,
        state: ElementState,
    }
    TabIndex { index: usize, }
    OpenTab {
        ..
        url: String,
        /// Default true
        activate: bool,
    }
}

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::page::<Navigate>("browser_navigate", "Open a URL. Returns the page's snapshot.")
            .form(
                Form::new(|to: Navigate| Ok(to.into()), |_, done| acted("navigate", done))
                    .route("POST /sessions/{id}/actions/navigate", "Open an address"),
            ),
        Tool::page::<Back>("browser_navigate_back", "Go back.").form(
            Form::new(|back: Back| Ok(back.into()), |_, done| acted("go_back", done))
                .route("POST /sessions/{id}/actions/go-back", "Go back"),
        ),
        Tool::page::<Forward>("browser_navigate_forward", "Go forward.").full().form(
            Form::new(|on: Forward| Ok(on.into()), |_, done| acted("go_forward", done))
                .route("POST /sessions/{id}/actions/go-forward", "Go forward"),
        ),
        Tool::page::<Reload>("browser_reload", "Reload the page.").full().form(
            Form::new(|again: Reload| Ok(again.into()), |_, done| acted("reload", done))
                .route("POST /sessions/{id}/actions/reload", "Reload the page"),
        ),
        Tool::page::<Scroll>("browser_scroll", "Scroll by pixels, to target, or one screen down.")
            .form(
                Form::new(scroll, |_, done| acted("scroll", done))
                    .route("POST /sessions/{id}/actions/scroll", "Scroll by pixels"),
            ),
        Tool::page::<WaitFor>("browser_wait_for", "Wait for text, a selector's state, or a time.")
            .form(
                Form::new(pause, |_, done| acted("wait", done))
                    .route("POST /sessions/{id}/actions/wait", "Wait for a time"),
            )
            .form(
                Form::new(await_selector, |asked, done| {
                    let state = asked.get("state").cloned().unwrap_or("visible".into());
                    done.json(json!({ "selector": asked.get("selector"), "state": state }))
                })
                .alias("browser.wait_for_selector"),
            ),
        Tool::page::<Resize>("browser_resize", "Resize the viewport.").form(
            Form::new(|size: Resize| Ok(size.into()), |size, done| done.json(json!(size)))
                .alias("browser.set_viewport"),
        ),
        tabs_tool(),
    ]
}

fn tabs_tool() -> Tool {
    let list =
        Form::new(|_: Nothing| tabs(TabAction::List, None, None), |_, done| done.data("tabs"));
    let open = Form::new(open_tab, |asked, done| {
        let tabs = done.data("tabs");
        let index = tabs.as_array().and_then(|tabs| Some(tabs.last()?["index"].clone()));
        let activated = asked.get("activate") != Some(&json!(false));
        done.json(json!({ "index": index, "activated": activated, "tabs": tabs }))
    });
    let activate = Form::new(
        |tab: TabIndex| tabs(TabAction::Select, Some(tab.index), None),
        |asked, done| done.json(json!({ "index": asked.get("index"), "tabs": done.data("tabs") })),
    );
    let close = Form::new(
        |tab: TabIndex| tabs(TabAction::Close, Some(tab.index), None),
        |asked, done| {
            done.json(json!({ "closed_index": asked.get("index"), "tabs": done.data("tabs") }))
        },
    );
    Tool::page::<Tabs>("browser_tabs", "List, open, close or select tabs.")
        .counts_as(Effect::Acts)
        .form(list.route("GET /sessions/{id}/tabs", "List the tabs").alias("browser.list_tabs"))
        .form(open.route("POST /sessions/{id}/tabs/open", "Open a tab"))
        .form(
            activate
                .route("POST /sessions/{id}/tabs/activate", "Switch to a tab")
                .alias("browser.activate_tab"),
        )
        .form(
            close.route("POST /sessions/{id}/tabs/close", "Close a tab").alias("browser.close_tab"),
        )
}

fn tabs(action: TabAction, index: Option<usize>, url: Option<String>) -> Result<Request, Failure> {
    Ok(Tabs { action, index, url }.into())
}

fn open_tab(OpenTab { url, activate }: OpenTab) -> Result<Request, Failure> {
    match activate {
        Some(false) => Ok(Request::BackgroundTab(url)),
        _ => tabs(TabAction::New, None, url),
    }
}

pub(super) fn scroll(ScrollBy { delta_x, delta_y }: ScrollBy) -> Result<Request, Failure> {
    Ok(Scroll { target: None, delta_x, delta_y: delta_y.or(Some(600.0)) }.into())
}

pub(super) fn pause(Pause { wait_ms }: Pause) -> Result<Request, Failure> {
    let millis = wait_ms.unwrap_or_default();
    if millis > MAX_WAIT_MILLIS {
        return Err(Failure::invalid(format!("wait_ms is {millis}. Use 0 to {MAX_WAIT_MILLIS}.")));
    }
    Ok(WaitFor { time: Some(f64::from(millis) / 1000.0), ..WaitFor::default() }.into())
}

fn await_selector(asked: AwaitSelector) -> Result<Request, Failure> {
    // Auto Browser allows a minute, and a timeout is only an upper bound.
    let timeout = asked.timeout_ms.map(|millis| f64::from(millis.min(MAX_WAIT_MILLIS)) / 1000.0);
    let (selector, state) = (Some(asked.selector), asked.state.unwrap_or_default());
    Ok(WaitFor { selector, state, timeout, ..WaitFor::default() }.into())
}
