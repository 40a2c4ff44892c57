//! Pressing, repeating and holding keys.

use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::input::DispatchKeyEventParams;
use cloche_policy::redaction::HIDDEN;
use cloche_protocol::Failure;
use cloche_protocol::commands::{HoldKey, PressKey};
use cloche_protocol::recording::RecordedAction;
use tokio::time::{Instant, sleep};

use super::in_range;
use super::secrets::check_key;
use crate::driver::{Handler, Intent, Step, Subject, Targets};
use crate::page::Use;
use crate::page::keys::{chord_with, modifiers_in, purpose_of};
use crate::{Done, Result};

const MAX_REPEATS: usize = 200;
const MAX_HOLD_SECONDS: f64 = 30.0;
/// As on a usual keyboard.
const FIRST_REPEAT: Duration = Duration::from_millis(500);
const NEXT_REPEAT: Duration = Duration::from_millis(33);

struct Stroke {
    downs: Vec<DispatchKeyEventParams>,
    ups: Vec<DispatchKeyEventParams>,
}

impl Stroke {
    fn of(key: &str, held_modifiers: i64) -> Result<Self> {
        let mut downs = chord_with(key, held_modifiers)?;
        let ups = downs.split_off(downs.len() / 2);
        Ok(Self { downs, ups })
    }

    /// Before each press, since the last may have moved the focus to a secret.
    async fn check(&self, step: &mut Step<'_>) -> Result<()> {
        if self.downs.iter().any(|event| event.text.as_deref() == Some("=")) {
            step.page.browser.update(|state| state.secrets.has_typed_equals = true);
        }
        check_key(&mut step.page, purpose_of(&self.downs)).await
    }

    async fn hold(&self, step: &mut Step<'_>, time: Duration) -> Result<()> {
        let (end, mut pause) = (Instant::now() + time, FIRST_REPEAT);
        let repeated = self
            .downs
            .last()
            .cloned()
            .map(|it| DispatchKeyEventParams { auto_repeat: Some(true), ..it });
        while Instant::now() + pause < end {
            sleep(std::mem::replace(&mut pause, NEXT_REPEAT)).await;
            self.check(step).await?;
            step.page.send_input(Vec::from_iter(repeated.clone())).await?;
        }
        tokio::time::sleep_until(end).await;
        Ok(())
    }
}

fn as_recorded(key: &str, targets: &Targets) -> String {
    if targets.key_is_secret { HIDDEN } else { key }.to_owned()
}

impl Handler for PressKey {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let Self { key, target, repeat, hold } = self;
        let stroke = Stroke::of(&key, step.page.browser.read(|state| state.hands.modifiers))?;
        let repeat = in_range("repeat", repeat, 1, 1..=MAX_REPEATS)?;
        if hold.is_some_and(|seconds| !(0.0..=MAX_HOLD_SECONDS).contains(&seconds) || repeat > 1) {
            return Err(Failure::invalid(format!(
                "hold takes 0 to {MAX_HOLD_SECONDS} seconds, and no repeat."
            )));
        }
        let focused = match target {
            Some(target) => Some(step.ready(&target, Use::Focus).await?.0.document),
            None => None,
        };
        stroke.check(step).await?;
        step.targets.note_key(&mut step.page, &key).await?;
        step.begin(focused.as_ref()).await?;
        for done in 0..repeat {
            if done > 0 {
                stroke.check(step).await?;
            }
            step.delivered = done + 1 == repeat;
            let Some(seconds) = hold else {
                step.page.send_input([&stroke.downs[..], &stroke.ups].concat()).await?;
                continue;
            };
            step.page.send_input(stroke.downs.clone()).await?;
            let held = stroke.hold(step, Duration::from_secs_f64(seconds)).await;
            step.page.send_input(stroke.ups.clone()).await.and(held)?;
        }
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::pressing("press a key", self.target.clone().map_or(Subject::Focus, Subject::Target))
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        let (on, key) = (targets.optional(&self.target)?, as_recorded(&self.key, targets));
        if let Some(seconds) = self.hold.filter(|_| on.is_none()) {
            let held = |down| RecordedAction::HoldKey { key: key.clone(), down };
            return Some(vec![held(true), RecordedAction::Pause { seconds }, held(false)]);
        }
        let again = std::iter::repeat(RecordedAction::Press { on: None, key: key.clone() });
        Some(
            [RecordedAction::Press { on, key }]
                .into_iter()
                .chain(again)
                .take(self.repeat.unwrap_or(1))
                .collect(),
        )
    }
}

impl Handler for HoldKey {
    async fn run(self, step: &mut Step<'_>) -> Result<Done> {
        let (Self { key, down }, browser) = (self, step.page.browser);
        let own = modifiers_in(&Stroke::of(&key, 0)?.downs);
        let others = browser.read(|state| state.hands.modifiers) & !own;
        let stroke = Stroke::of(&key, others)?;
        if down {
            stroke.check(step).await?;
        }
        step.targets.note_key(&mut step.page, &key).await?;
        step.begin(None).await?;
        browser.update(|state| state.hands.modifiers = if down { others | own } else { others });
        step.delivered = true;
        step.page.send_input(if down { stroke.downs } else { stroke.ups }).await?;
        step.finish().await
    }

    fn intent(&self) -> Intent {
        Intent::pressing("press a key", Subject::Focus)
    }

    fn recorded(&self, targets: &Targets) -> Option<Vec<RecordedAction>> {
        Some(vec![RecordedAction::HoldKey {
            key: as_recorded(&self.key, targets),
            down: self.down,
        }])
    }
}
