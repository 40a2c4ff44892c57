//! Noting what each command did, for an exported script.
//!
//! ```text
//! command --> acts --a dialog, or a held write--> waiting --answered, or sent--> final
//! ```

use std::collections::VecDeque;

use cloche_guard::push_bounded;
use cloche_protocol::acts::{Act, Deed};
use cloche_protocol::{Binding, Delivery, StepResult};
use serde_json::Value;

use super::intent::StepKind;
use crate::state::{Browser, State};

const MAX_WAITING: usize = 64;

/// The recorded steps that are not final yet.
#[derive(Default)]
pub struct Journal {
    before_dialog: Vec<Act>,
    /// By the hold that they wait for.
    held: VecDeque<(String, Vec<Act>)>,
}

/// An exported script begins with how its browser was set up.
pub fn note_start(browser: &Browser, Binding { viewport, setup, .. }: &Binding) {
    if browser.read(|state| state.acts.is_empty()) {
        let start = Deed::Start {
            viewport: *viewport,
            user_agent: setup.user_agent.clone(),
            locale: setup.locale.clone(),
            timezone: setup.timezone.clone(),
        };
        browser.update(|state| state.acts.add_now(&state.tabs, start));
    }
}

impl Journal {
    /// `own` is what the step itself did.
    pub fn note(
        &mut self,
        state: &mut State,
        kind: &StepKind,
        own: Vec<Act>,
        result: &StepResult<Value>,
    ) {
        let has_dialog = !state.modals.dialogs.is_empty();
        let mut acts = match kind {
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
                            state.acts.add_gap(&state.tabs, what);
                        }
                        self.take_held(hold)
                    }
                }
            }
            _ => {
                // The dialog went without an answer of the agent's.
                if !has_dialog {
                    self.before_dialog.drain(..).for_each(|act| state.acts.add(act));
                }
                Vec::new()
            }
        };
        acts.extend(own);
        match result {
            StepResult::Held(hold) => {
                // A page that is stuck on an earlier write has not taken this command.
                let earlier = self.take_held(&hold.id);
                let waiting = if earlier.is_empty() { acts } else { earlier };
                push_bounded(&mut self.held, (hold.id.clone(), waiting), MAX_WAITING);
            }
            _ if has_dialog && self.before_dialog.len() < MAX_WAITING => {
                self.before_dialog.extend(acts)
            }
            _ => acts.into_iter().for_each(|act| state.acts.add(act)),
        }
    }

    fn take_held(&mut self, hold: &str) -> Vec<Act> {
        let at = self.held.iter().position(|(id, _)| id == hold);
        at.and_then(|at| self.held.remove(at)).map(|(_, acts)| acts).unwrap_or_default()
    }
}
