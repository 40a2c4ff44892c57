//! Recording a trace.

use std::time::Duration;

use cloche_protocol::{Effect, Failure, Response, StepResult, trace};
use futures::FutureExt;
use tokio::time::{Instant, timeout};

use super::action::Action;
use super::approval::held_failure;
use super::handler::StepCommand;
use super::step::Step;
use crate::page::{Page, viewport_picture};
use crate::secrets::{ContentKind, ReplyRedactor};
use crate::state::State;
use crate::trace::{MAX_PICTURE_BYTES, shown_arguments, unix_millis};

/// A page that takes longer to answer gives no picture.
const ANSWER_DEADLINE: Duration = Duration::from_secs(2);
const PICTURE_DEADLINE: Duration = Duration::from_secs(15);
/// Less than one frame, which is how the steps of a batch follow each other.
const SAME_MOMENT: Duration = Duration::from_millis(15);

/// Runs the step, and adds it to the trace if the session records one.
pub(super) async fn traced(
    step: &mut Step<'_>,
    command: &dyn StepCommand,
    interrupted: &mut Option<Action>,
) -> Response {
    let only_reads = command.effect() == Effect::Reads || step.intent.kind.needs_no_page();
    if only_reads || !step.binding.setup.trace {
        return step.run(command, interrupted).await;
    }
    let browser = step.page.browser;
    let before = match browser.read(picture_of_this_moment) {
        Some(picture) => Some(picture),
        None => trace_picture(&mut step.page).boxed().await,
    };
    let page =
        |state: &State| state.tabs.active_tab().map(|it| it.page.clone()).unwrap_or_default();
    let (from, started) = (browser.read(page).url, unix_millis(Instant::now()));
    let response = step.run(command, interrupted).await;
    let ended = unix_millis(Instant::now());
    let (after, failure) = match &response.result {
        StepResult::Held(hold) => {
            let picture = hold.screenshot.clone().and_then(|image| if_it_fits(image.base64));
            (picture, Some(held_failure(hold)))
        }
        _ => (trace_picture(&mut step.page).boxed().await, response.failure().cloned()),
    };
    browser.update(|state| {
        // Only now is it known what this step has typed.
        let redactor = state.secrets.redactor(ContentKind::Traffic);
        let recorded = trace::Step {
            command: command.name().to_owned(),
            arguments: shown_arguments(command.method(), command.params(), &redactor),
            element: step.targets.named().map(|name| redactor.text(&name)),
            started,
            ended,
            failure: failure.map(|it| Failure::new(it.code, redactor.clipped(&it.message, 2000))),
            from: redactor.text(&from),
            page: ReplyRedactor::new(&state.secrets).scrub(page(state)).unwrap_or_default(),
            viewport: state.tabs.viewport,
            before,
            after,
            ..trace::Step::default()
        };
        state.trace.record(recorded, &state.console, &state.network, &redactor);
    });
    response
}

async fn trace_picture(page: &mut Page<'_>) -> Option<String> {
    let browser = page.browser.clone();
    let is_off_limits =
        |state: &State| !state.modals.dialogs.is_empty() || state.control.is_taken();
    let session = browser.read(|state| {
        let tab = state.tabs.active_tab().filter(|tab| !tab.crashed && !is_off_limits(state))?;
        Some(tab.session.clone())
    })?;
    if !page.answers_within(&session, ANSWER_DEADLINE).await {
        return None;
    }
    let taken = tokio::select! {
        taken = timeout(PICTURE_DEADLINE, viewport_picture(page, ContentKind::Picture)) => taken.ok(),
        () = browser.until(|state| is_off_limits(state).then_some(())) => None,
    };
    if_it_fits(taken?.ok()??.base64)
}

fn if_it_fits(picture: String) -> Option<String> {
    (picture.len() <= MAX_PICTURE_BYTES).then_some(picture)
}

fn picture_of_this_moment(state: &State) -> Option<String> {
    state.trace.recorded.filter(|at| at.elapsed() < SAME_MOMENT)?;
    state.trace.last()?.after.clone()
}
