//! The session's acts, from when they are final until a reply has carried them to the gateway.

use std::collections::VecDeque;
use std::time::{SystemTime, UNIX_EPOCH};

use cloche_guard::push_bounded;
use cloche_protocol::acts::{Act, Deed};

use crate::state::Tabs;

/// More than one command can make, but for a batch of long forms.
const MAX_KEPT: usize = 256;
const MAX_ACT_BYTES: usize = 32 * 1024;

#[derive(Default)]
pub struct Acts {
    newest: VecDeque<Act>,
    made: u64,
    reported: u64,
    clock: u64,
}

impl Acts {
    /// Later than any that it gave before.
    fn moment(&mut self) -> u64 {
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

    pub fn take_unreported(&mut self) -> Vec<Act> {
        let reported = std::mem::replace(&mut self.reported, self.made);
        self.newest.iter().filter(|act| act.number > reported).cloned().collect()
    }

    /// One of this moment, in the active tab. It is not added yet.
    pub fn begin(&mut self, tabs: &Tabs, deed: Deed) -> Act {
        let index = tabs.open.iter().position(|tab| tab.id == tabs.active).unwrap_or_default();
        Act { number: 0, at: self.moment(), tab: (tabs.active.clone(), index), deed }
    }

    pub fn add_now(&mut self, tabs: &Tabs, deed: Deed) {
        let act = self.begin(tabs, deed);
        self.add(act);
    }

    /// Says in an exported script that it lacks something here.
    pub fn add_gap(&mut self, tabs: &Tabs, what: &str) {
        self.add_now(tabs, Deed::Gap { what: what.to_owned() });
    }
}
