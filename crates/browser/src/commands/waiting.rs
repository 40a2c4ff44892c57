//! Waiting, on the agent's word, for a time, a text or a selector.

use std::time::Duration;

use cloche_protocol::commands::{ElementState, WaitFor};
use cloche_protocol::recording::RecordedAction;
use cloche_protocol::{Code, Failure};
use serde_json::json;
use tokio::time::{Instant, sleep};

use crate::driver::{Handler, Intent, Step, StepKind, Targets};
use crate::page::{Page, RETRY_DELAY, check_query, page_changed};
use crate::text::quote;
use crate::{Done, Result};

/// Under the minute after which an ingress cuts an idle connection.
const MAX_SECONDS: f64 = 50.0;

fn seconds(name: &str, value: f64) -> Result<Duration> {
    if !(0.0..=MAX_SECONDS).contains(&value) {
        return Err(Failure::invalid(format!(
            "{name} is {value} seconds. Use 0 to {MAX_SECONDS}, and call again to wait longer."
        )));
    }
    Ok(Duration::from_secs_f64(value))
}

impl Handler for WaitFor {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let time = self.time.map(|time| seconds("time", time)).transpose()?;
        let limit = self
            .timeout
            .map_or(Ok(step.page.action_timeout()), |limit| seconds("timeout", limit))?;
        let conditions =
            [("text", &self.text), ("textGone", &self.text_gone), ("selector", &self.selector)];
        if time.is_none() && conditions.iter().all(|(_, given)| given.is_none()) {
            return Err(Failure::invalid("give time, text, textGone or selector to wait for."));
        }
        if self.value.is_some() && self.selector.is_none() {
            return Err(Failure::invalid(
                "value needs selector: the control's ref, or a CSS selector.",
            ));
        }
        conditions.iter().try_for_each(|(name, given)| {
            given.as_deref().map_or(Ok(()), |text| check_query(name, text))
        })?;
        step.begin(None).await?;
        sleep(time.unwrap_or_default()).await;
        let deadline = Instant::now() + limit;
        loop {
            let checked = Instant::now();
            let unmet = match unmet_condition(&mut step.page, &self).await {
                Ok(None) => return finish_waiting(step).await,
                Ok(Some(unmet)) => unmet,
                Err(failure) if failure == page_changed() => "the page keeps changing".to_owned(),
                Err(failure) => return Err(failure),
            };
            if checked >= deadline {
                let problem = format!("after {limit:?}, {unmet}. Take a snapshot, or wait again.");
                return Err(Failure::new(Code::Timeout, problem));
            }
            // On a large page a check takes a while, and the page needs its turn too.
            sleep(RETRY_DELAY.max(checked.elapsed())).await;
        }
    }

    fn intent(&self) -> Intent {
        Intent::of_kind(StepKind::Wait)
    }

    fn recorded(&self, _: &Targets) -> Option<Vec<RecordedAction>> {
        let Self { time, text, text_gone, selector, state, .. } = self;
        let of_text = |text: &Option<String>, shown| {
            text.clone().map(|text| RecordedAction::AwaitText { text, shown })
        };
        // What is only attached may never show, and the next step waits for its own element anyway.
        let selector =
            selector.clone().filter(|_| *state != ElementState::Attached && self.value.is_none());
        let shown = *state == ElementState::Visible;
        let all = [
            time.map(|seconds| RecordedAction::Pause { seconds }),
            self.value
                .as_ref()
                .map(|_| RecordedAction::Gap { what: "waiting for a control's value".to_owned() }),
            of_text(text, true),
            of_text(text_gone, false),
            selector.map(|selector| RecordedAction::AwaitSelector { selector, shown }),
        ];
        Some(all.into_iter().flatten().collect())
    }
}

/// What the page started while we waited is its own business, and is not waited for in turn.
async fn finish_waiting(step: &mut Step<'_>) -> Result<Done> {
    if let Some(action) = &mut step.action {
        action.first_request = step.page.browser.read(|state| state.network.seen) + 1;
    }
    step.finish().await
}

async fn unmet_condition(page: &mut Page<'_>, command: &WaitFor) -> Result<Option<String>> {
    for (text, wanted) in [(&command.text, true), (&command.text_gone, false)] {
        if let Some(text) = text
            && shows_text(page, text).await? != wanted
        {
            return Ok(Some(format!(
                "the page {} {}",
                if wanted { "does not show" } else { "still shows" },
                quote(text, 100)
            )));
        }
    }
    let Some(selector) = &command.selector else { return Ok(None) };
    if let Some(wanted) = &command.value {
        let control = page.locate(selector).await?;
        let held: String = page.call_on(&control, "controlValue").await?;
        let is_met = held.split_whitespace().eq(wanted.split_whitespace());
        return Ok(
            (!is_met).then(|| format!("{} holds {}", quote(selector, 100), quote(&held, 100)))
        );
    }
    let matches = page.select(selector, 0).await?;
    let (met, state) = match command.state {
        ElementState::Visible => (matches.any_visible, "is not visible"),
        ElementState::Hidden => (!matches.any_visible, "is still visible"),
        ElementState::Attached => (matches.total > 0, "is not in the page"),
        ElementState::Detached => (matches.total == 0, "is still in the page"),
    };
    Ok((!met).then(|| format!("{} {state}", quote(selector, 100))))
}

async fn shows_text(page: &mut Page<'_>, text: &str) -> Result<bool> {
    for document in page.documents().await? {
        if page.look(&document, "showsText", json!({ "text": text })).await? {
            return Ok(true);
        }
    }
    Ok(false)
}
