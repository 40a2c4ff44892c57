//! Waiting, on the agent's word, for a time, a text or a selector.

use std::time::Duration;

use cloche_protocol::commands::{ElementState, WaitFor};
use cloche_protocol::{Code, Failure};
use serde_json::json;
use tokio::time::{Instant, sleep};

use super::page::page_changed;
use super::search::check_query;
use super::target::RETRY_DELAY;
use super::{Driver, Outcome};
use crate::text::quote;

/// Under the minute after which an ingress cuts an idle connection.
const MAX_SECONDS: f64 = 50.0;

fn seconds(name: &str, value: f64) -> Outcome<Duration> {
    if !(0.0..=MAX_SECONDS).contains(&value) {
        return Err(Failure::invalid(format!(
            "{name} is {value} seconds. Use 0 to {MAX_SECONDS}, and call again to wait longer."
        )));
    }
    Ok(Duration::from_secs_f64(value))
}

impl Driver {
    pub(super) async fn wait_for(&mut self, command: WaitFor) -> Outcome {
        let time = command.time.map(|time| seconds("time", time)).transpose()?;
        let limit =
            command.timeout.map_or(Ok(self.action_timeout()), |limit| seconds("timeout", limit))?;
        let conditions = [
            ("text", &command.text),
            ("textGone", &command.text_gone),
            ("selector", &command.selector),
        ];
        if time.is_none() && conditions.iter().all(|(_, given)| given.is_none()) {
            return Err(Failure::invalid("give time, text, textGone or selector to wait for."));
        }
        conditions.iter().try_for_each(|(name, given)| {
            given.as_deref().map_or(Ok(()), |text| check_query(name, text))
        })?;
        self.begin(None).await?;
        sleep(time.unwrap_or_default()).await;
        let deadline = Instant::now() + limit;
        loop {
            let checked = Instant::now();
            let unmet = match self.unmet_condition(&command).await {
                Ok(None) => return self.finish_waiting().await,
                Ok(Some(unmet)) => unmet,
                Err(failure) if failure == page_changed() => "the page keeps changing".to_owned(),
                Err(failure) => return Err(failure),
            };
            if checked >= deadline {
                return Err(Failure::new(
                    Code::Timeout,
                    format!("after {limit:?}, {unmet}. Take a snapshot, or wait again."),
                ));
            }
            // On a large page a check takes a while, and the page needs its turn too.
            sleep(RETRY_DELAY.max(checked.elapsed())).await;
        }
    }

    /// What the page started while we waited is its own business, and is not waited for in turn.
    async fn finish_waiting(&mut self) -> Outcome {
        if let Some(action) = &mut self.action {
            action.first_request = self.browser.read(|state| state.requests_seen) + 1;
        }
        self.finish().await
    }

    async fn unmet_condition(&mut self, command: &WaitFor) -> Outcome<Option<String>> {
        for (text, wanted) in [(&command.text, true), (&command.text_gone, false)] {
            if let Some(text) = text
                && self.shows_text(text).await? != wanted
            {
                return Ok(Some(format!(
                    "the page {} {}",
                    if wanted { "does not show" } else { "still shows" },
                    quote(text, 100)
                )));
            }
        }
        let Some(selector) = &command.selector else { return Ok(None) };
        let matches = self.select(selector, 0).await?;
        let (met, state) = match command.state {
            ElementState::Visible => (matches.any_visible, "is not visible"),
            ElementState::Hidden => (!matches.any_visible, "is still visible"),
            ElementState::Attached => (matches.total > 0, "is not in the page"),
            ElementState::Detached => (matches.total == 0, "is still in the page"),
        };
        Ok((!met).then(|| format!("{} {state}", quote(selector, 100))))
    }

    async fn shows_text(&mut self, text: &str) -> Outcome<bool> {
        for document in self.documents().await? {
            if self.look(&document, "showsText", json!({ "text": text })).await? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
