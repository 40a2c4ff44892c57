//! Actions and the writes that they cause: asking for approval, and going on after.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::NavigateParams;
use cloche_guard::{AgentAction, Held, Request};
use cloche_protocol::commands::Decide;
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{
    ApproverCopy, Code, Effect, Failure, Hold, Image, Method, Records, Report, Response, StepResult,
};
use futures::FutureExt;
use futures::future::BoxFuture;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::handler::StepCommand;
use super::intent::{Intent, StepKind};
use super::step::Step;
use super::targets::Targets;
use crate::guard::{Masker, describe_hold};
use crate::page::{Page, answers_within, viewport_picture};
use crate::secrets::ContentKind;
use crate::state::{Browser, State};
use crate::{Done, Result, respond};

/// A page that does not answer for this long while its write is held is waiting for that write.
const STALL: Duration = Duration::from_secs(3);
/// For a page that has given a write up to make it again by itself.
const RETRY_PATIENCE: Duration = Duration::from_secs(3);
const PICTURE_DEADLINE: Duration = Duration::from_secs(15);

/// Resolves when the active page is stuck on a held write, as it is in a synchronous request.
/// Gives that write's action.
pub(super) async fn stalled(browser: &Browser, kind: &StepKind) -> String {
    if matches!(kind, StepKind::Release(_)) {
        // Releasing a write first takes as long to find that its page is stuck.
        sleep(STALL).await;
    }
    loop {
        let suspect = |state: &State| suspect_of(state).zip(state.tabs.active_session());
        let (action, session) = browser.until(suspect).await;
        let (answers, ()) =
            tokio::join!(answers_within(browser, &session, STALL), sleep(STALL / 3));
        let is_stuck = browser.read(|state| {
            let is_own = state.guard.action.as_ref().is_some_and(|own| own.id == action);
            suspect_of(state).as_ref() == Some(&action)
                && (!answers || *kind == StepKind::Script && is_own)
        });
        if is_stuck {
            return action;
        }
    }
}

/// The action whose paused write may be what keeps the active tab from answering.
fn suspect_of(State { tabs, guard, .. }: &State) -> Option<String> {
    let loading = tabs.main_frame()?.loading_since;
    let is_cause = |held: &&Held| {
        held.action.tab == tabs.active && loading.is_none_or(|at| at.into_std() < held.since)
    };
    guard.paused().filter(is_cause).last().map(|held| held.action.id.clone())
}

pub fn held<T>(hold: Hold, report: Report) -> Response<T> {
    Response { result: StepResult::Held(hold.into()), report, records: Records::default() }
}

/// `None` if none of the action's writes is held.
pub(super) async fn ask_approval(page: &mut Page<'_>, action: &str) -> Option<Hold> {
    let hold = page.browser.update(|state| {
        let id = state.with_guard(|guard, cx| guard.offer(action, cx))?;
        let (held, redactor) =
            (state.guard.held(&id)?, state.secrets.redactor(ContentKind::Traffic));
        Some(describe_hold(held, state.guard.sent_by(&held.action.id), page.policy, &redactor))
    })?;
    Some(illustrate(page, hold).boxed().await)
}

/// Adds the pictures, and the approver's own copy.
pub async fn illustrate(page: &mut Page<'_>, mut hold: Hold) -> Hold {
    let session = page.browser.read(|state| state.tabs.active_session());
    let (mut passwords, mut controls, mut own_picture) = (Vec::new(), Vec::new(), None);
    if !hold.is_repeat && page.answers_within(&session.unwrap_or_default(), STALL).await {
        passwords =
            timeout(STALL, from_each_document(page, "filledPasswords")).await.unwrap_or_default();
        controls =
            timeout(STALL, from_each_document(page, "formControls")).await.unwrap_or_default();
        if page.browser.read(|state| state.secrets.hides_more_from_agent()) {
            if timeout(STALL, shows_approver_more(page)).await.unwrap_or(true) {
                own_picture = picture_for(page, ContentKind::Approver).await;
            }
            hold.screenshot = picture_for(page, ContentKind::HeldPage).await;
        } else {
            hold.screenshot = picture_for(page, ContentKind::Approver).await;
        }
    }
    let mut copy = page.browser.read(|State { secrets, guard, .. }| {
        let masker = Masker::new(secrets.unknown_to_agent(), passwords, secrets.has_typed_equals);
        match guard.held(&hold.id) {
            Some(held) => ApproverCopy {
                controls: masker.controls(controls),
                files: guard.memory.pages.files_of(&held.action.tab).to_vec(),
                ..masker.request(&held.joined())
            },
            None => masker.action(&hold.request),
        }
    });
    copy.screenshot = own_picture;
    hold.for_approver = Some(Box::new(copy));
    hold
}

/// If not, the agent's picture serves both.
async fn shows_approver_more(page: &mut Page<'_>) -> bool {
    if page.policy.redaction.screenshots {
        return true;
    }
    for document in page.every_document() {
        let asked =
            page.look_as(ContentKind::HeldPage, &document, "showsApproverMore", Value::Null);
        if asked.await.unwrap_or(true) {
            return true;
        }
    }
    false
}

async fn picture_for(page: &mut Page<'_>, content: ContentKind) -> Option<Image> {
    timeout(PICTURE_DEADLINE, viewport_picture(page, content)).await.ok()?.ok()?
}

async fn from_each_document<T: DeserializeOwned>(page: &mut Page<'_>, call: &str) -> Vec<T> {
    let mut all = Vec::new();
    for document in page.every_document() {
        let found = page.call::<Vec<_>>(&document, call, Value::Null).await;
        all.extend(found.unwrap_or_default());
    }
    all
}

impl StepCommand for Decide {
    fn method(&self) -> &'static str {
        Self::NAME
    }

    fn params(&self) -> Value {
        json!(self)
    }

    fn effect(&self) -> Effect {
        Effect::Moves
    }

    fn intent(&self) -> Intent {
        Intent { verb: self.name(), ..Intent::of_kind(StepKind::Release(self.hold.clone())) }
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        Some(Vec::new())
    }

    fn start<'a>(&'a self, step: &'a mut Step<'_>) -> BoxFuture<'a, Response> {
        Box::pin(async { respond::<Self>(release(step, self).await) })
    }
}

async fn release(step: &mut Step<'_>, Decide { hold, remember, .. }: &Decide) -> Result<Done> {
    let browser = step.page.browser;
    if browser.update(|state| state.guard.await_repeat(hold)) {
        let is_back = |state: &State| state.guard.held(hold)?.is_paused().then_some(());
        browser.until_at(Instant::now() + RETRY_PATIENCE, is_back).await;
    }
    if let Some(action) = browser.read(|state| Some(state.guard.held(hold)?.action.clone())) {
        resume(step, hold, action).await?;
    }
    let release =
        |state: &mut State| state.with_guard(|guard, cx| guard.release(hold, *remember, cx));
    if let Some(navigation) = browser.update(release)? {
        restart(&mut step.page, &navigation).await?;
    }
    step.finish().await
}

/// Takes the action up again, so that the reply shows what its write changed.
async fn resume(step: &mut Step<'_>, hold: &str, agent_action: AgentAction) -> Result<()> {
    let browser = step.page.browser;
    let session = browser.update(|state| {
        let session = state.tabs.get(&agent_action.tab)?.session.clone();
        state.tabs.active.clone_from(&agent_action.tab);
        Some(session)
    });
    // What a page shows is not worth noting if the write replaces it.
    let replaces_page = browser.read(|state| {
        let request = state.guard.held(hold).map(|held| &held.request);
        request.is_some_and(|it| it.is_document() && it.frame.id == agent_action.tab)
    });
    if !replaces_page && step.page.answers_within(&session.unwrap_or_default(), STALL).await {
        step.begin(None).await?;
    } else {
        step.begin_anew().await?;
    }
    browser.update(|state| {
        if let Some(action) = &mut step.action {
            action.take_up(state, hold, &agent_action);
        }
        state.guard.action = Some(AgentAction { refusal: None, revisits: false, ..agent_action });
    });
    Ok(())
}

async fn restart(page: &mut Page<'_>, request: &Request) -> Result<()> {
    let document =
        page.browser.read(|state| state.tabs.frames.get(&request.frame.id)?.document.clone());
    if let Some(document) = document {
        if request.method == "GET" {
            let navigate = NavigateParams {
                frame_id: Some(request.frame.id.clone().into()),
                referrer: Some(request.header("referer").to_owned()),
                ..NavigateParams::new(request.url.as_str())
            };
            page.browser.cdp.post(&document.session, navigate);
        } else {
            let form =
                json!({ "url": request.url.as_str(), "type": request.header("content-type") });
            // The navigation may overtake the answer.
            let _ = page.call::<()>(&document, "submitAgain", form).await;
        }
        let deadline = Instant::now() + page.action_timeout();
        let left = |state: &State| (!state.guard.awaits_restart()).then_some(());
        if page.browser.until_at(deadline, left).await.is_some() {
            return Ok(());
        }
    }
    page.browser.update(|state| state.guard.cancel_restart());
    Err(Failure::new(Code::ApprovalClosed, "the page would not submit that form again."))
}

/// For where only a failure can be told: a stored trace, or a tab that did not load.
pub fn held_failure(hold: &Hold) -> Failure {
    let problem = format!("{} It is held, and has not been sent.", hold.reason);
    Failure::new(Code::ApprovalRequired, problem)
}
