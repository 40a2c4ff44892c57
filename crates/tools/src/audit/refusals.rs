//! Requests that are turned away at the door. Anyone can send those, so only so many are recorded.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use cloche_policy::identity::Identity;
use cloche_policy::redaction::Scrubber;
use cloche_protocol::Failure;
use cloche_store::Event;
use serde_json::json;

use super::redact::shortened;
use crate::Tools;

const WINDOW: Duration = Duration::from_secs(60);
const MAX_PER_WINDOW: u64 = 30;

/// When the window opened, and how many refusals it has had.
#[derive(Default)]
pub(crate) struct Refusals(Mutex<Option<(Instant, u64)>>);

impl Tools {
    /// Never waits.
    pub fn record_refusal(&self, caller: &Identity, what: &str, why: &Failure) {
        self.count_refusals(false);
        let mut window = self.refusals.0.lock().unwrap_or_else(PoisonError::into_inner);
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
    pub(crate) fn count_refusals(&self, at_once: bool) {
        let mut window = self.refusals.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, count)) = window.take_if(|(since, _)| at_once || since.elapsed() > WINDOW)
            && count > MAX_PER_WINDOW
        {
            let details = json!({ "count": count - MAX_PER_WINDOW });
            self.store.note(Event { details, ..Event::new("refusal", "more") });
        }
    }
}
