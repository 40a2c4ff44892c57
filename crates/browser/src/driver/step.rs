//! One step, from its start to whatever ends it.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use cloche_policy::{Flow, Kind};
use cloche_protocol::commands::HandleDialog;
use cloche_protocol::{Advice, Binding, Code, Dialog, Extras, Failure, Report, Response};
use futures::future::OptionFuture;
use serde_json::Value;
use tokio::time::{Instant, sleep};

use super::action::Action;
use super::approval::{ask_approval, held, stalled};
use super::handler::StepCommand;
use super::intent::{Intent, StepKind};
use super::proposals::{hold_command, propose};
use super::targets::Targets;
use crate::page::{Element, Page, Point, RETRY_DELAY, Readiness, SHORT_PATIENCE, Use, refs};
use crate::state::State;
use crate::text::quote;
use crate::{Done, Result};

/// Each can bring out one more level of a menu.
const MAX_HOVERS: u32 = 6;

/// What belongs to one step.
pub struct Step<'a> {
    pub page: Page<'a>,
    pub binding: &'a Binding,
    pub extras: &'a Extras,
    pub targets: Targets,
    /// Set from `begin` until `finish`.
    pub action: Option<Action>,
    /// Whether it has given all of its input.
    pub delivered: bool,
    pub(super) intent: Intent,
    pub(super) gives_input: bool,
    /// Whether a page can notice it.
    pub(super) can_disclose: bool,
    /// Those that it has been stopped for.
    pub(super) closed_flows: Vec<Flow>,
    pub(super) is_read_next: bool,
}

impl Step<'_> {
    pub(super) async fn run(
        &mut self,
        command: &dyn StepCommand,
        interrupted: &mut Option<Action>,
    ) -> Response {
        let response = self.run_to_its_end(command, interrupted).await;
        self.page.browser.update(|state| state.modals.dismisses_dialogs = false);
        if self.closed_flows.is_empty() {
            return response;
        }
        Box::pin(hold_command(self, command))
            .await
            .map_or_else(Response::from, |hold| held(hold, Report::default()))
    }

    /// A dialog stops its page, and with it every call in flight. So it ends the step at once, as
    /// does a held write that the page is stuck on.
    async fn run_to_its_end(
        &mut self,
        command: &dyn StepCommand,
        interrupted: &mut Option<Action>,
    ) -> Response {
        let (browser, call_id, kind) =
            (self.page.browser, self.extras.call_id.as_ref(), self.intent.kind.clone());
        let is_cancelled = |state: &State| state.cancelled.iter().any(|it| Some(it) == call_id);
        if browser.read(is_cancelled) {
            return Failure::new(Code::Cancelled, "the call was cancelled before this step.")
                .into();
        }
        match (&kind, browser.read(|state| state.modals.dialogs.front().cloned())) {
            (StepKind::Answer(answer), open) => {
                self.action = interrupted.take();
                if let Err(failure) = answer_dialog(self, answer, open).await {
                    *interrupted = self.action.take();
                    return failure.into();
                }
            }
            (kind, Some(_)) if kind.needs_no_page() => return command.start(self).await,
            (StepKind::Leave, Some((_, dialog))) if dialog.kind != "beforeunload" => {
                *interrupted = None;
                browser.notice(format!("The open dialog ({}) was dismissed.", dialog.kind));
                browser.update(|state| {
                    state.guard.action = None;
                    state.modals.dismiss_dialogs(&browser.cdp);
                });
            }
            (_, Some((_, dialog))) => return dialog_open(&dialog).into(),
            (_, None) => {
                *interrupted = None;
                browser.update(|state| state.guard.action = None);
            }
        }
        let must_end = |state: &State| (state.is_evicted || is_cancelled(state)).then_some(());
        let has_late_message = |state: &State| state.guard.has_late_message().then_some(());
        let response = tokio::select! {
            response = command.start(self) => response,
            () = browser.until(must_end), if kind == StepKind::Wait => {
                let cause = "the wait was cancelled, or the browser is being moved. Wait again.";
                Failure::new(Code::Cancelled, cause).into()
            }
            () = browser.until(has_late_message), if kind == StepKind::Wait => {
                Failure::new(Code::Cancelled, "the page sent a message that was held. Wait again.").into()
            }
            action = stalled(browser, &kind) => match ask_approval(&mut self.page, &action).await {
                Some(hold) => {
                    browser.update(|state| state.guard.action = None);
                    return held(hold, Report::default());
                }
                None => Failure::new(Code::Timeout, "the page is waiting for a held write.").into(),
            },
            refusal = browser.until(|state| state.control.refusal()), if kind != StepKind::Status => {
                browser.update(|state| state.guard.action = None);
                return refusal.into();
            }
            (_, dialog) = browser.until(|state| state.modals.dialogs.front().cloned()) => {
                *interrupted = self.action.take();
                return match self.delivered {
                    true => Done::silent(Value::Null).into(),
                    false => dialog_open(&dialog).into(),
                };
            }
        };
        self.end_action(response).await
    }

    /// If the action led to a held write or a refused page, that is its result.
    async fn end_action(&mut self, mut response: Response) -> Response {
        let browser = self.page.browser;
        let action = browser.update(|state| state.guard.action.take());
        let Some(action) =
            action.or_else(|| (self.intent.kind == StepKind::Wait).then(Default::default))
        else {
            return response;
        };
        let hold = match (ask_approval(&mut self.page, &action.id).await, action.refusal) {
            (Some(hold), _) => hold,
            (None, Some(refusal)) => return refusal.into(),
            (None, None) => {
                let asks = self.extras.risk == Some(Kind::Write)
                    && !self.gives_input
                    && response.failure().is_none();
                let needs =
                    browser.read(|state| state.guard.needs_of(&state.tabs.active).filter(|_| asks));
                let Some(needs) = needs else { return response };
                browser.update(|state| state.notices.withdraw(Advice::AskForPageNeeds));
                match Box::pin(propose(&mut self.page, needs, "")).await {
                    Ok(hold) => hold,
                    Err(failure) => return failure.into(),
                }
            }
        };
        browser.update(|state| state.notices.withdraw(Advice::AwaitMessage));
        response.report.changes.take_if(|changes| changes.is_empty());
        held(hold, response.report)
    }

    /// Also describes the element for an exported script.
    pub async fn locate(&mut self, target: &str) -> Result<Element> {
        let element = self.page.locate(target).await?;
        self.check_document(Some(&element.document))?;
        self.targets.note(&mut self.page, target, &element, self.intent.fills_fields).await?;
        Ok(element)
    }

    pub async fn locate_optional(&mut self, target: Option<&str>) -> Result<Option<Element>> {
        OptionFuture::from(target.map(|target| self.locate(target))).await.transpose()
    }

    /// Waits until the target can be used, and gives the point for the pointer.
    pub async fn ready(&mut self, target: &str, purpose: Use) -> Result<(Element, Point)> {
        self.ready_at(target, purpose, None).await
    }

    /// The same, for a point that is `offset` from the target's top left corner.
    pub async fn ready_at(
        &mut self,
        target: &str,
        purpose: Use,
        offset: Option<Point>,
    ) -> Result<(Element, Point)> {
        let start = Instant::now();
        for attempt in 0_u32.. {
            let element = self.locate(target).await?;
            let (problem, patience) = match self
                .page
                .readiness(&element, purpose, attempt, offset)
                .await
            {
                Ok(Readiness { point, problem: None, .. }) => return Ok((element, point)),
                Ok(Readiness { problem: Some(problem), lasting, hover, .. }) => {
                    if let Some(point) =
                        hover.filter(|_| attempt < MAX_HOVERS && purpose != Use::Drop)
                    {
                        self.page.move_pointer(point).await?;
                    }
                    let next =
                        if lasting { "Deal with that first" } else { "Take a snapshot to see why" };
                    let failure = Failure::new(Code::NotActionable, format!("{problem}. {next}."));
                    (failure, if lasting { SHORT_PATIENCE } else { Duration::MAX })
                }
                // A selector means whatever matches it now.
                Err(failure) if failure.code == Code::StaleRef && refs::parse(target).is_none() => {
                    (failure, Duration::MAX)
                }
                Err(failure) => return Err(failure),
            };
            if start.elapsed() >= patience.min(self.page.action_timeout()) {
                return Err(problem);
            }
            sleep(RETRY_DELAY).await;
        }
        unreachable!("the deadline ends the loop")
    }
}

pub fn dialog_open(Dialog { kind, message, .. }: &Dialog) -> Failure {
    let problem = format!("a dialog ({kind}: {}) blocks the page.", quote(message, 200));
    Failure::new(Code::DialogOpen, problem).advising(Advice::AnswerDialog)
}

async fn answer_dialog(
    step: &mut Step<'_>,
    answer: &HandleDialog,
    open: Option<(String, Dialog)>,
) -> Result<()> {
    let (session, dialog) =
        open.ok_or_else(|| Failure::new(Code::NotFound, "no dialog is open."))?;
    if answer.accept && dialog.kind != "alert" && dialog.kind != "beforeunload" {
        step.page.policy.check_input()?;
        step.check_document(None)?;
    }
    if let Some(action) = &mut step.action {
        action.started = Instant::now();
    }
    // Removed first, since the page may open its next dialog before this call is answered.
    step.page.browser.update(|state| {
        state.modals.dialogs.pop_front();
        let own = state.tabs.active_tab().map(|tab| step.new_action(&state.tabs, tab));
        if let Some(mut agent_action) = state.guard.action.take().or(own) {
            agent_action.answer_dialog(&dialog, answer.accept, step.extras.risk);
            state.guard.action = Some(agent_action);
            state.guard.note_input(answer.prompt_text.is_some());
        }
    });
    let command = HandleJavaScriptDialogParams {
        accept: answer.accept,
        prompt_text: answer.prompt_text.clone(),
    };
    step.page.ask(&session, command).await?;
    step.delivered = true;
    Ok(())
}
