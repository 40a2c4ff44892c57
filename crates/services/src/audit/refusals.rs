//! Requests that fail authentication. Anyone can send those, so only so many are recorded.

use std::time::{Duration, Instant};

use cloche_policy::identity::Identity;
use cloche_policy::redaction::Scrubber;
use cloche_protocol::Failure;
use cloche_store::{Event, Store};
use parking_lot::Mutex;
use serde_json::json;

use super::redact::shortened;

const WINDOW: Duration = Duration::from_secs(60);
const MAX_PER_WINDOW: u64 = 30;

pub struct Refusals {
    pub(crate) store: Store,
    /// When the window opened, and how many refusals it has had.
    pub(crate) window: Mutex<Option<(Instant, u64)>>,
}

impl Refusals {
    /// Never waits.
    pub fn record(&self, caller: &Identity, what: &str, why: &Failure) {
        self.close_window(false);
        let mut window = self.window.lock();
        let (_, count) = window.get_or_insert((Instant::now(), 0));
        *count += 1;
        if *count <= MAX_PER_WINDOW {
            let scrubbed = |text| shortened(&Scrubber::default().text(text));
            let (action, details) =
                (Some(scrubbed(what)), json!({ "message": scrubbed(&why.message) }));
            self.store.note(Event {
                action,
                details,
                ..Event::new("refusal", why.code).by(caller)
            });
        }
    }

    /// Ends a window that is over, or `at_once`, with a count of the refusals that it left out.
    pub(crate) fn close_window(&self, at_once: bool) {
        let mut window = self.window.lock();
        if let Some((_, count)) = window.take_if(|(since, _)| at_once || since.elapsed() > WINDOW)
            && count > MAX_PER_WINDOW
        {
            let details = json!({ "count": count - MAX_PER_WINDOW });
            self.store.note(Event { details, ..Event::new("refusal", "more") });
        }
    }
}
