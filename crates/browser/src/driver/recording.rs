//! Recording a trace.

use std::time::Duration;

use cloche_protocol::commands::{ReadTrace, TabAction, Tabs};
use cloche_protocol::trace::Step;
use cloche_protocol::{Command, Effect, Failure, Reply};
use serde_json::json;
use tokio::time::{Instant, timeout};

use super::{Driver, Outcome};
use crate::secrets::{Matter, Outgoing};
use crate::state::{Browser, State};
use crate::trace::{MAX_PICTURE_BYTES, shown_arguments, unix_millis};

/// A page that takes longer to answer gives no picture.
const ANSWER_DEADLINE: Duration = Duration::from_secs(2);
const PICTURE_DEADLINE: Duration = Duration::from_secs(15);
/// Less than one frame, which is how the steps of a batch follow each other.
const SAME_MOMENT: Duration = Duration::from_millis(15);

pub fn read_trace(browser: &Browser, command: &ReadTrace) -> Outcome {
    let recorded = browser.read(|state| state.trace.read(command.after));
    Ok(Reply { data: json!(recorded), ..Reply::default() })
}

impl Driver {
    pub(super) async fn traced_step(&mut self, command: Command) -> Outcome {
        let records = |state: &State| state.binding.as_ref().is_some_and(|it| it.setup.trace);
        let only_reads = command.effect() == Effect::Reads
            || matches!(command, Command::Tabs(Tabs { action: TabAction::List, .. }));
        if only_reads || !self.browser.read(records) {
            return self.run_step(command).await;
        }
        let before = match self.browser.read(picture_of_this_moment) {
            Some(picture) => Some(picture),
            None => self.trace_picture().await,
        };
        let page = |state: &State| state.active_tab().map(|it| it.page.clone()).unwrap_or_default();
        let (from, started) = (self.browser.read(page).url, unix_millis(Instant::now()));
        let outcome = self.run_step(command.clone()).await;
        let ended = unix_millis(Instant::now());
        let after = match &self.hold {
            Some(hold) => hold.screenshot.clone().and_then(|image| if_it_fits(image.base64)),
            None => self.trace_picture().await,
        };
        self.browser.update(|state| {
            // Only now is it known what this step has typed.
            let redactor = state.redactor(Matter::Traffic);
            let failure = outcome.as_ref().err().map(|failure| {
                Failure::new(failure.code, redactor.clipped(&failure.message, 2000))
            });
            state.record(Step {
                command: command.method().trim_start_matches("Cloche.").to_owned(),
                arguments: shown_arguments(&command, &redactor),
                started,
                ended,
                failure,
                from: redactor.text(&from),
                page: Outgoing::new(state).scrub(page(state)).unwrap_or_default(),
                viewport: state.viewport,
                before,
                after,
                ..Step::default()
            });
        });
        outcome
    }

    async fn trace_picture(&mut self) -> Option<String> {
        let browser = self.browser.clone();
        let is_off_limits = |state: &State| !state.dialogs.is_empty() || state.control.is_taken();
        let session = browser.read(|state| {
            let tab = state.active_tab().filter(|tab| !tab.crashed && !is_off_limits(state))?;
            Some(tab.session.clone())
        })?;
        if !self.answers_within(&session, ANSWER_DEADLINE).await {
            return None;
        }
        let taken = tokio::select! {
            taken = timeout(PICTURE_DEADLINE, self.viewport_picture(Matter::Picture)) => taken.ok(),
            () = browser.until(|state| is_off_limits(state).then_some(())) => None,
        };
        if_it_fits(taken?.ok()??.base64)
    }
}

fn if_it_fits(picture: String) -> Option<String> {
    (picture.len() <= MAX_PICTURE_BYTES).then_some(picture)
}

fn picture_of_this_moment(state: &State) -> Option<String> {
    state.trace.recorded.filter(|at| at.elapsed() < SAME_MOMENT)?;
    state.trace.last()?.after.clone()
}
