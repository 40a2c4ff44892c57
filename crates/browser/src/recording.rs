//! The session's recorded steps, from when they are final until a response has carried them.

use std::collections::VecDeque;
use std::time::{SystemTime, UNIX_EPOCH};

use cloche_guard::push_bounded;
use cloche_protocol::recording::{RecordedAction, RecordedStep};

use crate::state::Tabs;

/// More than one command can make, but for a batch of long forms.
const MAX_KEPT: usize = 256;
const MAX_STEP_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Recording {
    newest: VecDeque<RecordedStep>,
    made: u64,
    reported: u64,
    clock: u64,
}

impl Recording {
    /// Later than any that it gave before.
    fn moment(&mut self) -> u64 {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.clock = (self.clock + 1).max(now.as_millis() as u64);
        self.clock
    }

    pub fn add(&mut self, mut step: RecordedStep) {
        if serde_json::to_vec(&step).is_ok_and(|json| json.len() > MAX_STEP_BYTES) {
            step.action =
                RecordedAction::Gap { what: format!("a step of over {MAX_STEP_BYTES} bytes") };
        }
        self.made += 1;
        push_bounded(&mut self.newest, RecordedStep { number: self.made, ..step }, MAX_KEPT);
    }

    pub fn is_empty(&self) -> bool {
        self.made == 0
    }

    pub fn newest(&self) -> Vec<RecordedStep> {
        self.newest.iter().cloned().collect()
    }

    pub fn take_unreported(&mut self) -> Vec<RecordedStep> {
        let reported = std::mem::replace(&mut self.reported, self.made);
        self.newest.iter().filter(|step| step.number > reported).cloned().collect()
    }

    /// One of this moment, in the active tab. It is not added yet.
    pub fn begin(&mut self, tabs: &Tabs, action: RecordedAction) -> RecordedStep {
        let index = tabs.open.iter().position(|tab| tab.id == tabs.active).unwrap_or_default();
        RecordedStep { number: 0, at: self.moment(), tab: (tabs.active.clone(), index), action }
    }

    pub fn add_now(&mut self, tabs: &Tabs, action: RecordedAction) {
        let step = self.begin(tabs, action);
        self.add(step);
    }

    /// Says in an exported script that it lacks something here.
    pub fn add_gap(&mut self, tabs: &Tabs, what: &str) {
        self.add_now(tabs, RecordedAction::Gap { what: what.to_owned() });
    }
}
