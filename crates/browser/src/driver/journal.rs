//! Noting what each command did, for an exported script.
//!
//! ```text
//! command --> steps --a dialog, or a held write--> waiting --answered, or sent--> final
//! ```

use std::collections::VecDeque;

use cloche_guard::push_bounded;
use cloche_protocol::recording::{RecordedAction, RecordedStep};
use cloche_protocol::{Binding, Delivery, StepResult};
use serde_json::Value;

use super::intent::StepKind;
use crate::state::{Browser, State};

const MAX_WAITING: usize = 64;

/// The recorded steps that are not final yet.
#[derive(Default)]
pub struct Journal {
    before_dialog: Vec<RecordedStep>,
    /// By the hold that they wait for.
    held: VecDeque<(String, Vec<RecordedStep>)>,
}

/// An exported script begins with how its browser was set up.
pub fn note_start(browser: &Browser, Binding { viewport, setup, .. }: &Binding) {
    if browser.read(|state| state.recording.is_empty()) {
        let start = RecordedAction::Start {
            viewport: *viewport,
            user_agent: setup.user_agent.clone(),
            locale: setup.locale.clone(),
            timezone: setup.timezone.clone(),
            emulation: setup.emulation,
        };
        browser.update(|state| state.recording.add_now(&state.tabs, start));
    }
}

impl Journal {
    /// `own` is what the step itself did.
    pub fn note(
        &mut self,
        state: &mut State,
        kind: &StepKind,
        own: Vec<RecordedStep>,
        result: &StepResult<Value>,
    ) {
        let has_dialog = !state.modals.dialogs.is_empty();
        let mut steps = match kind {
            StepKind::Answer(_) => {
                let earlier = std::mem::take(&mut self.before_dialog);
                if matches!(result, StepResult::Failed(_)) { Vec::new() } else { earlier }
            }
            StepKind::Release(hold) => {
                match state.guard.delivery_of(hold, std::time::Instant::now()) {
                    // It is still held, and its step still waits.
                    None => return,
                    Some(Delivery::NotSent { .. }) => {
                        self.take_held(hold);
                        Vec::new()
                    }
                    Some(_) => {
                        if matches!(result, StepResult::Held(_)) {
                            let what = "one write of a step, unless the rest were approved too";
                            state.recording.add_gap(&state.tabs, what);
                        }
                        self.take_held(hold)
                    }
                }
            }
            _ => {
                // The dialog went without an answer of the agent's.
                if !has_dialog {
                    self.before_dialog.drain(..).for_each(|step| state.recording.add(step));
                }
                Vec::new()
            }
        };
        steps.extend(own);
        match result {
            StepResult::Held(hold) => {
                // A page that is stuck on an earlier write has not taken this command.
                let earlier = self.take_held(&hold.id);
                let waiting = if earlier.is_empty() { steps } else { earlier };
                push_bounded(&mut self.held, (hold.id.clone(), waiting), MAX_WAITING);
            }
            _ if has_dialog && self.before_dialog.len() < MAX_WAITING => {
                self.before_dialog.extend(steps)
            }
            _ => steps.into_iter().for_each(|step| state.recording.add(step)),
        }
    }

    fn take_held(&mut self, hold: &str) -> Vec<RecordedStep> {
        let at = self.held.iter().position(|(id, _)| id == hold);
        at.and_then(|at| self.held.remove(at)).map(|(_, steps)| steps).unwrap_or_default()
    }
}
