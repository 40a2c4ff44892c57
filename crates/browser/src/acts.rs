//! The session's acts, from when they are final until a reply has carried them to the gateway.

use std::collections::VecDeque;
use std::time::{SystemTime, UNIX_EPOCH};

use cloche_protocol::acts::{Act, Deed};

use crate::state::{State, push_bounded};

/// More than one command can make, but for a batch of long forms.
const MAX_KEPT: usize = 256;
const MAX_ACT_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Acts {
    newest: VecDeque<Act>,
    made: u64,
    told: u64,
    clock: u64,
}

impl Acts {
    /// Later than any that it gave before.
    pub fn moment(&mut self) -> u64 {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        self.clock = (self.clock + 1).max(now.as_millis() as u64);
        self.clock
    }

    pub fn add(&mut self, mut act: Act) {
        if serde_json::to_vec(&act).is_ok_and(|json| json.len() > MAX_ACT_BYTES) {
            act.deed = Deed::Gap { what: format!("a step of over {MAX_ACT_BYTES} bytes") };
        }
        self.made += 1;
        push_bounded(&mut self.newest, Act { number: self.made, ..act }, MAX_KEPT);
    }

    pub fn is_empty(&self) -> bool {
        self.made == 0
    }

    pub fn newest(&self) -> Vec<Act> {
        self.newest.iter().cloned().collect()
    }

    pub fn take_untold(&mut self) -> Vec<Act> {
        let told = std::mem::replace(&mut self.told, self.made);
        self.newest.iter().filter(|act| act.number > told).cloned().collect()
    }
}

impl State {
    /// An act of this moment, in the active tab.
    pub fn act(&mut self, deed: Deed) -> Act {
        let index = self.tabs.iter().position(|tab| tab.id == self.active).unwrap_or_default();
        Act { number: 0, at: self.acts.moment(), tab: (self.active.clone(), index), deed }
    }

    pub fn note_deed(&mut self, deed: Deed) {
        let act = self.act(deed);
        self.acts.add(act);
    }

    /// Says in an exported script that it lacks something here.
    pub fn note_gap(&mut self, what: &str) {
        self.note_deed(Deed::Gap { what: what.to_owned() });
    }
}
