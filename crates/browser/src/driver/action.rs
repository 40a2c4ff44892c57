//! The frame around every action: note what is shown before it, and report what it did.

use std::collections::HashSet;

use cloche_guard::{AgentAction, ConnectError};
use cloche_protocol::{Code, Failure, Report};
use tokio::time::Instant;

use super::changes::{difference, with_happenings};
use super::settle::settle;
use super::step::Step;
use crate::page::{Extent, Page, Scope, page_changed, take_outline, unless_gone};
use crate::state::{Document, NetworkEntry, State};
use crate::text::quote;
use crate::{Done, Result};

/// An action's reply is read far more often than a snapshot, so it is smaller.
const NEW_PAGE_BYTES: usize = 4000;

#[derive(Clone)]
pub struct Action {
    pub tab: String,
    pub started: Instant,
    pub first_request: u64,
    /// An earlier request that was held, and is now this action's work.
    resumed: Option<String>,
    /// Endpoints that were being polled already. Their next round is not this action's work.
    pub polled: HashSet<String>,
    pub earlier_tabs: Vec<String>,
    /// The document that takes the input, if that is a frame's.
    pub inner: Option<Document>,
    /// The main document, and the lines that it showed.
    before: Option<(Document, Vec<String>)>,
}

impl Action {
    pub fn requests<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a NetworkEntry> {
        let since =
            state.network.iter().rev().take_while(|request| request.number >= self.first_request);
        let resumed = self.resumed.as_ref().and_then(|id| state.network.newest(id));
        since.filter(|request| request.tab == self.tab).chain(resumed)
    }

    /// Makes a held request this action's work, as if it had just begun.
    pub fn take_up(&mut self, state: &mut State, hold: &str, agent_action: &AgentAction) {
        self.earlier_tabs.clone_from(&agent_action.earlier_tabs);
        let Some(held) = state.guard.held(hold).filter(|held| held.is_paused()) else { return };
        let held = &held.request;
        self.resumed = Some(held.network_id.clone());
        if let Some(request) = state.network.newest_mut(&held.network_id) {
            request.started = self.started;
            self.polled.remove(&request.endpoint());
        }
        if let Some(frame) =
            state.tabs.frames.get_mut(&held.frame.id).filter(|_| held.is_document())
        {
            frame.loading_since = Some(self.started);
        }
    }

    /// When the tab got a new document, if it has since the action began.
    pub fn new_page(&self, state: &State) -> Option<Instant> {
        state.tabs.frames.get(&self.tab)?.committed.filter(|at| *at >= self.started)
    }

    /// The newest request for the tab's own document.
    pub fn document_request<'a>(&'a self, state: &'a State) -> Option<&'a NetworkEntry> {
        self.requests(state).find(|request| request.kind == "Document" && request.frame == self.tab)
    }
}

impl Step<'_> {
    /// Begins an action whose reply is the page's snapshot.
    pub async fn begin_anew(&mut self) -> Result<()> {
        let tab = self.page.tab().await?;
        self.page.release_handles(&tab.session);
        self.action = Some(self.page.browser.update(|state| {
            state.downloads.opened_pdf = None;
            if state.guard.action.is_none() {
                state.guard.action = Some(self.new_action(&state.tabs, &tab));
            }
            let running = state
                .network
                .iter()
                .filter(|request| request.ended.is_none() && request.kind != "Document");
            Action {
                tab: tab.id,
                started: Instant::now(),
                first_request: state.network.seen + 1,
                resumed: None,
                polled: running.map(NetworkEntry::endpoint).collect(),
                earlier_tabs: state.tabs.open.iter().map(|tab| tab.id.clone()).collect(),
                inner: None,
                before: None,
            }
        }));
        Ok(())
    }

    /// Begins an action whose reply is what it changed.
    pub async fn begin(&mut self, acted_in: Option<&Document>) -> Result<()> {
        let top = self.page.top().await?;
        self.check_document(acted_in)?;
        let touched = self.touched().await?;
        let shown = take_outline(&mut self.page, &top, Scope::of(Extent::Before)).await?;
        self.begin_anew().await?;
        self.page.browser.update(|state| {
            if let Some((agent_action, touched)) = state.guard.action.as_mut().zip(touched) {
                (agent_action.description, agent_action.source) = touched;
            }
            if self.gives_input {
                state.guard.note_input(self.intent.may_write_text());
            }
        });
        if let Some(action) = &mut self.action {
            action.inner = acted_in.filter(|document| **document != top).cloned();
            action.before = Some((top, shown.lines));
        }
        Ok(())
    }

    /// Waits for the action's work, and reports it.
    pub async fn finish(&mut self) -> Result<Done> {
        self.delivered = true;
        if self.action.is_none() {
            self.begin_anew().await?;
        }
        let action = self.action.clone().ok_or_else(page_changed)?;
        // A page may move on once more just as it is being read.
        let mut outcome = Err(page_changed());
        for _ in 0..4 {
            settle(&mut self.page, &action).await?;
            outcome = self.report(&action).await;
            if !outcome.as_ref().is_err_and(|failure| *failure == page_changed()) {
                break;
            }
        }
        self.action = None;
        note_requests(&self.page, &action);
        outcome.or_else(unless_gone)
    }

    async fn report(&mut self, action: &Action) -> Result<Done> {
        let browser = self.page.browser;
        let top = self.page.top().await?;
        if let Some(failure) = browser.read(|state| load_failure(state, action)) {
            return Err(failure);
        }
        let mut happened = None;
        if let Some((_, before)) = action.before.as_ref().filter(|(document, _)| *document == top) {
            let after = take_outline(&mut self.page, &top, Scope::of(Extent::After)).await?;
            if let Some(lines) = difference(before, &after.lines, NEW_PAGE_BYTES) {
                let is_silent = lines.is_empty() && after.happened.is_empty();
                let changes = with_happenings(
                    lines,
                    if is_silent { &after.details } else { &after.happened },
                );
                return Ok(Report { changes: Some(changes), ..Report::default() }.into());
            }
            happened =
                Some(with_happenings(String::new(), &after.happened)).filter(|it| !it.is_empty());
        } else if browser.read(|state| {
            state.downloads.since(action.started).count() > 0 && action.new_page(state).is_none()
        }) {
            return Ok(Done::default());
        }
        let report = match self.is_read_next {
            true => Report { snapshot: Some(String::new()), ..Report::default() },
            false => new_page_snapshot(&mut self.page).await?,
        };
        Ok(Report { changes: happened, ..report }.into())
    }
}

pub async fn new_page_snapshot(page: &mut Page<'_>) -> Result<Report> {
    let top = page.top().await?;
    let scope = Scope { bytes: NEW_PAGE_BYTES, folds_menus: true, ..Scope::of(Extent::Page) };
    let outline = take_outline(page, &top, scope).await?;
    Ok(Report { snapshot: Some(outline.text()), advice: outline.advice(), ..Report::default() })
}

fn note_requests(page: &Page<'_>, action: &Action) {
    page.browser.update(|state| {
        let told = action
            .requests(state)
            .filter(|request| ["Document", "Fetch", "XHR"].contains(&request.kind.as_str()))
            // An approval's outcome gives the status of its own write.
            .filter(|request| {
                request.kind == "Document" || action.resumed.as_ref() != Some(&request.id)
            });
        let notices: Vec<_> = told.filter_map(request_notice).take(3).collect();
        notices.into_iter().rev().for_each(|notice| state.notices.add(notice));
    });
}

/// An action that leads to Chromium's error page has not worked.
fn load_failure(state: &State, action: &Action) -> Option<Failure> {
    let main = state.tabs.frames.get(&action.tab)?;
    let url = main.unreachable.as_ref().filter(|_| action.new_page(state).is_some())?;
    let request = action.document_request(state);
    let cause = match (request, state.network.connect_error(url)) {
        (Some(NetworkEntry { blocked: true, .. }) | None, Some(ConnectError::Blocked(reason))) => {
            return Some(Failure::new(Code::BlockedByPolicy, reason));
        }
        (Some(NetworkEntry { status: Some(status @ 400..), .. }), _) => {
            format!("the server answered HTTP {status}")
        }
        (Some(NetworkEntry { failure: Some(cause), .. }), _) => {
            cause.trim_end_matches('.').to_owned()
        }
        _ => "no cause is known".to_owned(),
    };
    let problem = format!("{} did not load: {cause}.", quote(url, 300));
    Some(Failure::new(Code::NavigationFailed, problem))
}

fn request_notice(request: &NetworkEntry) -> Option<String> {
    let what = format!("{} {}", request.method, quote(&request.url, 150));
    match (request.status, &request.failure) {
        (Some(status @ 400..), _) => Some(format!("{what} was answered with HTTP {status}.")),
        // A write may change nothing that the page shows.
        (Some(status), _) if request.method != "GET" && request.kind != "Document" => {
            Some(format!("{what} was answered with HTTP {status}."))
        }
        // The guard tells of a write that failed.
        (None, Some(cause)) if request.method == "GET" && request.has_failed() => {
            Some(format!("{what} failed: {}.", cause.trim_end_matches('.')))
        }
        _ => None,
    }
}
