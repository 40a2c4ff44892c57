//! The frame around every action: note what is shown before it, and report what it did.

use std::collections::HashSet;

use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use cloche_protocol::commands::HandleDialog;
use cloche_protocol::{Code, Dialog, Failure, Reply};
use tokio::time::Instant;

use super::changes::difference;
use super::page::{page_changed, unless_gone};
use super::snapshot::{Extent, Scope};
use super::{Driver, Outcome};
use crate::guard::Claim;
use crate::state::{Document, Request, State, Unreached};
use crate::text::quote;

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
    pub fn requests<'a>(&'a self, state: &'a State) -> impl Iterator<Item = &'a Request> {
        let since =
            state.requests.iter().rev().take_while(|request| request.number >= self.first_request);
        let resumed =
            self.resumed.as_ref().and_then(|id| state.requests.iter().rfind(|it| it.id == *id));
        since.filter(|request| request.tab == self.tab).chain(resumed)
    }

    /// Makes a held request this action's work, as if it had just begun.
    pub fn take_up(&mut self, state: &mut State, hold: &str, claim: &Claim) {
        self.earlier_tabs.clone_from(&claim.earlier_tabs);
        let Some(held) = state.guard.request_of(hold) else { return };
        self.resumed = Some(held.network_id.clone());
        if let Some(request) = state.requests.iter_mut().rfind(|it| it.id == held.network_id) {
            request.started = self.started;
            self.polled.remove(&request.endpoint());
        }
        if let Some(frame) = state.frames.get_mut(&held.frame).filter(|_| held.is_document()) {
            frame.loading_since = Some(self.started);
        }
    }

    /// When the tab got a new document, if it has since the action began.
    pub fn new_page(&self, state: &State) -> Option<Instant> {
        state.frames.get(&self.tab)?.committed.filter(|at| *at >= self.started)
    }

    /// The newest request for the tab's own document.
    pub fn document_request<'a>(&'a self, state: &'a State) -> Option<&'a Request> {
        self.requests(state).find(|request| request.kind == "Document" && request.frame == self.tab)
    }
}

impl Driver {
    /// Begins an action whose reply is the page's snapshot.
    pub(super) async fn begin_anew(&mut self) -> Outcome<()> {
        let tab = self.tab().await?;
        self.release_handles(&tab.session);
        self.action = Some(self.browser.update(|state| {
            state.downloads.opened_pdf = None;
            if state.guard.claim.is_none() {
                state.guard.claim = Some(self.new_claim(state, &tab));
            }
            let running = state
                .requests
                .iter()
                .filter(|request| request.ended.is_none() && request.kind != "Document");
            Action {
                tab: tab.id,
                started: Instant::now(),
                first_request: state.requests_seen + 1,
                resumed: None,
                polled: running.map(Request::endpoint).collect(),
                earlier_tabs: state.tabs.iter().map(|tab| tab.id.clone()).collect(),
                inner: None,
                before: None,
            }
        }));
        Ok(())
    }

    /// Begins an action whose reply is what it changed.
    pub(super) async fn begin(&mut self, acted_in: Option<&Document>) -> Outcome<()> {
        let top = self.top().await?;
        let touched = self.touched().await?;
        let shown = self.outline(&top, Scope::of(Extent::Before)).await?;
        self.begin_anew().await?;
        self.browser.update(|state| {
            if let Some((claim, touched)) = state.guard.claim.as_mut().zip(touched) {
                (claim.description, claim.source) = touched;
            }
        });
        if let Some(action) = &mut self.action {
            action.inner = acted_in.filter(|document| **document != top).cloned();
            action.before = Some((top, shown.lines));
        }
        Ok(())
    }

    /// Waits for the action's work, and reports it.
    pub(super) async fn finish(&mut self) -> Outcome {
        self.delivered = true;
        if self.action.is_none() {
            self.begin_anew().await?;
        }
        let action = self.action.clone().ok_or_else(page_changed)?;
        // A page may move on once more just as it is being read.
        let mut outcome = Err(page_changed());
        for _ in 0..4 {
            self.settle(&action).await?;
            outcome = self.report(&action).await;
            if !outcome.as_ref().is_err_and(|failure| *failure == page_changed()) {
                break;
            }
        }
        self.action = None;
        self.note_requests(&action);
        outcome.or_else(unless_gone)
    }

    async fn report(&mut self, action: &Action) -> Outcome {
        let top = self.top().await?;
        if let Some(failure) = self.browser.read(|state| load_failure(state, action)) {
            return Err(failure);
        }
        if let Some((_, before)) = action.before.as_ref().filter(|(document, _)| *document == top) {
            let after = self.outline(&top, Scope::of(Extent::After)).await?;
            if let Some(changes) = difference(before, &after.lines, NEW_PAGE_BYTES) {
                return Ok(Reply { changes: Some(changes), ..Reply::default() });
            }
        } else if self.browser.read(|state| {
            state.downloads.since(action.started).count() > 0 && action.new_page(state).is_none()
        }) {
            return Ok(Reply::default());
        }
        let snapshot =
            if self.is_read_next { String::new() } else { self.new_page_snapshot().await? };
        Ok(Reply { snapshot: Some(snapshot), ..Reply::default() })
    }

    pub(super) async fn new_page_snapshot(&mut self) -> Outcome<String> {
        let top = self.top().await?;
        let scope = Scope { bytes: NEW_PAGE_BYTES, ..Scope::of(Extent::Page) };
        Ok(self.outline(&top, scope).await?.text())
    }

    fn note_requests(&self, action: &Action) {
        self.browser.update(|state| {
            let told = action
                .requests(state)
                .filter(|request| ["Document", "Fetch", "XHR"].contains(&request.kind.as_str()));
            let notices: Vec<_> = told.filter_map(request_notice).take(3).collect();
            notices.into_iter().rev().for_each(|notice| state.notice(notice));
        });
    }

    pub(super) async fn answer_dialog(
        &mut self,
        answer: &HandleDialog,
        open: Option<(String, Dialog)>,
    ) -> Outcome<()> {
        let (session, dialog) =
            open.ok_or_else(|| Failure::new(Code::NotFound, "no dialog is open."))?;
        if answer.accept && dialog.kind != "alert" && dialog.kind != "beforeunload" {
            self.policy.check_input()?;
        }
        if let Some(action) = &mut self.action {
            action.started = Instant::now();
        }
        // Removed first, since the page may open its next dialog before this call is answered.
        self.browser.update(|state| {
            state.dialogs.pop_front();
            let own = state.active_tab().map(|tab| self.new_claim(state, tab));
            if let Some(mut claim) = state.guard.claim.take().or(own) {
                claim.answer_dialog(&dialog, answer.accept, self.extras.risk);
                state.guard.claim = Some(claim);
            }
        });
        let command = HandleJavaScriptDialogParams {
            accept: answer.accept,
            prompt_text: answer.prompt_text.clone(),
        };
        self.ask(&session, command).await?;
        self.delivered = true;
        Ok(())
    }
}

/// An action that leads to Chromium's error page has not worked.
fn load_failure(state: &State, action: &Action) -> Option<Failure> {
    let url = state
        .frames
        .get(&action.tab)?
        .unreachable
        .as_ref()
        .filter(|_| action.new_page(state).is_some())?;
    let request = action.document_request(state);
    let cause = match (request, state.why_unreached(url)) {
        (Some(Request { blocked: true, .. }) | None, Some(Unreached::Blocked(reason))) => {
            return Some(Failure::new(Code::BlockedByPolicy, reason));
        }
        (Some(Request { status: Some(status @ 400..), .. }), _) => {
            format!("the server answered HTTP {status}")
        }
        (Some(Request { failure: Some(cause), .. }), _) => cause.trim_end_matches('.').to_owned(),
        _ => "no cause is known".to_owned(),
    };
    Some(Failure::new(
        Code::NavigationFailed,
        format!("{} did not load: {cause}.", quote(url, 300)),
    ))
}

fn request_notice(request: &Request) -> Option<String> {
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
