//! What this process remembers of each session from one call to the next.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use cloche_protocol::Notice;
use cloche_protocol::link::Endpoint;
use cloche_sessions::Session;
use parking_lot::Mutex;

const RETRY_PAUSE: Duration = Duration::from_secs(30);
const MAX_PENDING_NOTICES: usize = 20;

#[derive(Default)]
pub(crate) struct SessionNotes(Mutex<HashMap<String, Notes>>);

#[derive(Default)]
struct Notes {
    /// The backend learns of a restore a moment later than we do.
    restored: Option<Endpoint>,
    pending_notices: Vec<Notice>,
    last_error: Option<(Instant, String)>,
}

impl SessionNotes {
    /// Whether it has a browser that takes commands.
    pub fn is_ready(&self, session: &Session) -> bool {
        session.endpoint.is_some()
            && (!session.awaits_restore
                || self.with(&session.id, |it| it.restored == session.endpoint))
    }

    pub fn set_restored(&self, session: &Session) {
        self.with(&session.id, |it| {
            (it.restored, it.last_error) = (session.endpoint.clone(), None)
        });
    }

    /// For the next reply that a caller gets.
    pub fn add_notices(&self, id: &str, notices: Vec<Notice>) {
        self.with(id, |Notes { pending_notices: pending, .. }| {
            for notice in notices {
                if pending.len() < MAX_PENDING_NOTICES && !pending.contains(&notice) {
                    pending.push(notice);
                }
            }
        });
    }

    pub fn take_notices(&self, id: &str) -> Vec<Notice> {
        self.with(id, |it| std::mem::take(&mut it.pending_notices))
    }

    /// Gives whether it differs from the last.
    pub fn set_error(&self, id: &str, error: Option<String>) -> bool {
        let is_new = self.last_error(id) != error;
        self.with(id, |it| it.last_error = error.map(|cause| (Instant::now(), cause)));
        is_new
    }

    /// Why the last restore or suspension that nobody waited for has failed.
    pub fn last_error(&self, id: &str) -> Option<String> {
        self.with(id, |it| it.last_error.clone()).map(|(_, cause)| cause)
    }

    pub fn is_backing_off(&self, id: &str) -> bool {
        self.with(id, |it| it.last_error.as_ref().is_some_and(|(at, _)| at.elapsed() < RETRY_PAUSE))
    }

    pub fn prune(&self, live: &[Session], is_opening: impl Fn(&str) -> bool) {
        let live: HashSet<_> = live.iter().map(|it| &it.id).collect();
        self.0.lock().retain(|id, _| live.contains(id) || is_opening(id));
    }

    fn with<T>(&self, id: &str, work: impl FnOnce(&mut Notes) -> T) -> T {
        work(self.0.lock().entry(id.to_owned()).or_default())
    }
}
