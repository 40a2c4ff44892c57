//! Waiting for the work that an action caused, and for nothing else.
//!
//! No wait here is for a fixed time. The durations only bound the wait for work that may never end,
//! such as a long poll, and the reply then says what was still running.

use std::time::Duration;

use cloche_protocol::{Advice, Notice};
use serde::Deserialize;
use serde_json::Value;
use tokio::time::Instant;

use super::action::Action;
use crate::Result;
use crate::page::{Page, unless_gone};
use crate::state::{Frame, NetworkEntry, State};
use crate::text::quote;

/// From the action, or from when its new page was parsed: nothing but a navigation is awaited longer.
const PATIENCE: Duration = Duration::from_secs(5);
/// A read that takes longer may be a long poll.
const READ_PATIENCE: Duration = Duration::from_secs(3);
/// For what a new page fetches by itself, and for its images and frames.
const LOAD_PATIENCE: Duration = Duration::from_millis(1500);
/// Chromium never reports the end of a body that the page leaves unread.
const BODY_SILENCE: Duration = Duration::from_millis(200);
/// From a sign that a navigation, tab or download is coming to its start.
const START_PATIENCE: Duration = Duration::from_secs(1);
/// A page that changes in this many frames in a row is animating, not loading.
const MAX_CHANGING_FRAMES: usize = 15;
const RECHECK: Duration = Duration::from_millis(20);

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Activity {
    waiting: bool,
    changing: bool,
    download_asked: bool,
}

pub async fn settle(page: &mut Page<'_>, action: &Action) -> Result<()> {
    let began = Instant::now();
    let patience = PATIENCE.min(page.action_timeout());
    let (mut changing_frames, mut download_asked) = (0, false);
    loop {
        let Some(main) = page.browser.read(|state| state.tabs.frames.get(&action.tab).cloned())
        else {
            return Ok(());
        };
        if is_navigating(&main, action) {
            if began.elapsed() > page.navigation_timeout() {
                return end_wait_for_load(page, &main);
            }
            let has_arrived = |state: &State| (!is_tab_navigating(state, action)).then_some(());
            page.browser.until_at(Instant::now() + RECHECK, has_arrived).await;
            continue;
        }
        let expired = main.parsed.map_or(began, |parsed| parsed.max(began)).elapsed() > patience;
        let busy = |state: &State| has_work(state, action, download_asked);
        if expired || began.elapsed() > page.navigation_timeout() {
            break;
        }
        if page.browser.read(busy) {
            page.browser
                .until_at(Instant::now() + RECHECK, |state| (!busy(state)).then_some(()))
                .await;
            continue;
        }
        let requests_before = page.browser.read(|state| state.network.seen);
        let Some(activity) = read_activity(page, action).await? else { continue };
        download_asked |= activity.download_asked;
        changing_frames += usize::from(activity.changing);
        // A request that came and went within that frame has yet to be drawn.
        let stirred = page.browser.read(|state| {
            let quick = action
                .requests(state)
                .any(|request| request.number > requests_before && is_awaited_kind(request));
            quick && changing_frames < MAX_CHANGING_FRAMES
                || has_work(state, action, download_asked)
                || is_tab_navigating(state, action)
        });
        changing_frames += usize::from(stirred);
        if !(stirred
            || activity.waiting
            || activity.changing && changing_frames < MAX_CHANGING_FRAMES)
        {
            break;
        }
    }
    page.browser.update(|state| tell_of_unanswered(state, action));
    Ok(())
}

fn end_wait_for_load(page: &Page<'_>, main: &Frame) -> Result<()> {
    if main.awaits_response() {
        return Err(page.give_up_loading());
    }
    page.browser.notice("The page is still loading, and may be incomplete.");
    Ok(())
}

/// `None` if the document went away meanwhile.
async fn read_activity(page: &mut Page<'_>, action: &Action) -> Result<Option<Activity>> {
    let top = page.top().await?;
    let document =
        action.inner.clone().filter(|inner| page.is_current(inner)).unwrap_or(top.clone());
    let mut seen: Option<Activity> =
        page.call(&document, "activity", Value::Null).await.or_else(unless_gone)?;
    // A frame often answers a click with a message to its parent.
    if let Some(inner) = seen.as_mut().filter(|_| document != top) {
        let outer: Activity =
            page.call(&top, "activity", Value::Null).await.or_else(unless_gone)?;
        inner.waiting |= outer.waiting;
        inner.changing |= outer.changing;
    }
    Ok(seen)
}

fn tell_of_unanswered(state: &mut State, action: &Action) {
    let unanswered = action.requests(state).filter(|request| {
        is_awaited_kind(request)
            && request.last_received.is_none()
            && request.ended.is_none()
            && !state.guard.holds_request(&request.id)
    });
    let first = unanswered.last().map(|it| format!("{} {}", it.method, quote(&it.url, 150)));
    if let Some(request) = first {
        state
            .notices
            .add(Notice::advising(format!("{request} has no answer yet."), Advice::WaitFor));
    }
}

fn is_tab_navigating(state: &State, action: &Action) -> bool {
    state.tabs.frames.get(&action.tab).is_some_and(|main| is_navigating(main, action))
}

fn is_loading(frame: &Frame, action: &Action) -> bool {
    frame.asked.is_some_and(|at| at.elapsed() < START_PATIENCE)
        || frame.loading_since.is_some_and(|at| at >= action.started)
}

fn is_navigating(main: &Frame, action: &Action) -> bool {
    let has_waited_for_load =
        main.asked.is_none() && main.parsed.is_some_and(|at| at.elapsed() > LOAD_PATIENCE);
    main.awaits_response() || is_loading(main, action) && !has_waited_for_load
}

fn is_awaited_kind(request: &NetworkEntry) -> bool {
    ["Fetch", "XHR", "Script", "Stylesheet"].contains(&request.kind.as_str())
        && request.mime != "text/event-stream"
}

fn has_work(state: &State, action: &Action, download_asked: bool) -> bool {
    let new_page = action.new_page(state);
    let is_awaited = |request: &NetworkEntry| {
        let patience = match request.method.as_str() {
            _ if new_page.is_some_and(|at| request.started >= at) => LOAD_PATIENCE,
            "GET" => READ_PATIENCE,
            _ => PATIENCE,
        };
        request.ended.is_none()
            && is_awaited_kind(request)
            && !state.guard.holds_request(&request.id)
            && request.started.elapsed() < patience
            && request.last_received.is_none_or(|at| at.elapsed() < BODY_SILENCE)
            && !action.polled.contains(&request.endpoint())
    };
    let is_new_tab = |id: &String| !action.earlier_tabs.contains(id);
    let is_held = |frame: &String| {
        state
            .guard
            .paused()
            .any(|held| held.request.is_document() && held.request.frame.id == *frame)
    };
    let mut frames = state.tabs.frames.iter().filter(|(id, _)| !is_held(id));
    let frame_loads = frames.any(|(id, frame)| {
        let inner = frame.tab == action.tab && *id != action.tab && new_page.is_none();
        // A new tab is blank for a moment before it starts to load.
        let blank = *id == frame.tab
            && frame.committed.is_none()
            && frame.created.elapsed() < START_PATIENCE / 4;
        inner && is_loading(frame, action)
            || is_new_tab(id) && *id == frame.tab && (blank || is_navigating(frame, action))
    });
    let turned_into_download = action.document_request(state).is_some_and(|request| {
        request.was_aborted()
            && request.status == Some(200)
            && request.ended.is_some_and(|at| at.elapsed() < START_PATIENCE)
    });
    let downloads: Vec<_> = state.downloads.since(action.started).collect();
    action.requests(state).any(is_awaited)
        || frame_loads
        || state.guard.memory.messages.are_moving(Instant::now().into_std())
        || state
            .tabs
            .popup_asked
            .is_some_and(|at| at >= action.started && at.elapsed() < START_PATIENCE)
        || downloads.contains(&true)
        || downloads.is_empty() && (download_asked || turned_into_download)
}
