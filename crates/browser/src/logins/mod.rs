//! What a session's logins consist of, and moving them out of a browser and into one.
//!
//! ```text
//! events --> storage keys (which storage was used), mirror (each tab's sessionStorage)
//! save, load --> storage page: a blank page at each origin, served by us --> page/logins/
//! ```

mod cookies;
mod load;
mod mirror;
mod save;
mod scripts;
mod storage_keys;
mod storage_page;

use cloche_protocol::saved::SavedCookie;
pub use load::{load_lasting, load_tab};
pub use save::take_state;

use crate::cdp::{Cdp, Event};
use crate::state::Tabs;

#[derive(Default)]
pub struct Logins {
    keys: storage_keys::StorageKeys,
    mirror: mirror::Mirror,
    pub pages: storage_page::StoragePages,
    /// Saved cookies that Chromium has no room for. They go into the next saved state.
    overflow: Vec<SavedCookie>,
    /// Whether commands are refused until `Cloche.restore` has come.
    pub awaits_restore: bool,
    /// After that, while the saved tabs load.
    pub is_opening_tabs: bool,
}

impl Logins {
    /// Sees each event first. True if it was only for us, and nothing else is to see it.
    pub fn apply(&mut self, cdp: &Cdp, event: &Event, tabs: &Tabs) -> bool {
        if self.pages.apply(cdp, event) {
            return true;
        }
        self.keys.apply(event, |frame| tabs.frames.contains_key(frame));
        self.mirror.apply(cdp, event);
        false
    }
}
