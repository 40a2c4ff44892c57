//! What a session's logins consist of, and moving them out of a browser and into one.
//!
//! ```text
//! events --> places (which storage was used), mirror (each tab's sessionStorage)
//! save, load --> bench: a blank page at each origin, served by us --> page/logins/
//! ```

mod asking;
mod bench;
mod cookies;
mod emulation;
mod load;
mod mirror;
mod places;
mod save;

use cloche_protocol::saved::{KeyedCall, SavedCookie};
pub use load::{load_lasting, load_tab};
pub use save::take_state;

use crate::cdp::Event;
use crate::state::State;

#[derive(Default)]
pub struct Logins {
    places: places::Places,
    mirror: mirror::Mirror,
    benches: bench::Benches,
    /// The JSON text that `Cloche.saveState` gives in pieces, and how many there have been.
    pub taken: (String, u64),
    /// The pieces that `Cloche.restore` has brought.
    pub given: String,
    /// Calls with an idempotency key, on their way into a saved state and out of one.
    pub calls_to_save: Vec<KeyedCall>,
    pub restored_calls: Vec<KeyedCall>,
    /// Saved cookies that Chromium has no room for. They go into the next saved state.
    overflow: Vec<SavedCookie>,
    pub is_restored: bool,
    /// After that, while the saved tabs load.
    pub is_opening_tabs: bool,
}

impl State {
    pub fn awaits_restore(&self) -> bool {
        !self.logins.is_restored && self.binding.as_ref().is_some_and(|it| it.setup.awaits_restore)
    }

    /// Sees each event first. True if it was only for us, and nothing else is to see it.
    pub fn apply_logins(&mut self, event: &Event) -> bool {
        if self.logins.benches.apply(&self.cdp, event) {
            return true;
        }
        self.logins.places.apply(event, |frame| self.frames.contains_key(frame));
        self.logins.mirror.apply(&self.cdp, event);
        self.keep_emulating(event);
        false
    }
}
