//! What this process has done with each session: when it last drove it, and the copies under way.

use std::collections::{HashMap, HashSet};

use cloche_sessions::Session;
use cloche_store::SessionRecord;
use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tokio_util::task::TaskTracker;

/// A session's id, and the millisecond at which it was made. An id can come back.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct SessionKey(String, i64);

impl From<&Session> for SessionKey {
    fn from(session: &Session) -> Self {
        Self(session.id.clone(), session.created_at.as_millisecond())
    }
}

impl From<&SessionRecord> for SessionKey {
    fn from(session: &SessionRecord) -> Self {
        Self(session.id.clone(), session.created_at.as_millisecond())
    }
}

#[derive(Default)]
pub(crate) struct Activity(Mutex<HashMap<SessionKey, Usage>>);

#[derive(Clone, Default)]
pub(crate) struct Usage {
    pub last: Timestamp,
    pub is_closing: bool,
    /// It has failed, and the store knows.
    pub is_failure_recorded: bool,
    /// Files and steps on their way from the browser to the store.
    pub copies: TaskTracker,
    /// The browser that knows which names the store's files have.
    pub names_reserved_in: Option<String>,
}

impl Activity {
    pub fn touch(&self, session: &Session) -> Usage {
        self.update(session, |usage| usage.last = Timestamp::now())
    }

    pub fn update(&self, session: &Session, change: impl FnOnce(&mut Usage)) -> Usage {
        let mut all = self.0.lock();
        let usage = all.entry(session.into()).or_default();
        change(usage);
        usage.clone()
    }

    pub fn get(&self, session: impl Into<SessionKey>) -> Option<Usage> {
        self.0.lock().get(&session.into()).cloned()
    }

    pub fn prune(&self, live: &[Session]) {
        let live: HashSet<_> = live.iter().map(SessionKey::from).collect();
        let lately = Timestamp::now() - SignedDuration::from_mins(2);
        self.0.lock().retain(|key, usage| usage.last > lately || live.contains(key));
    }

    pub async fn all_copied(&self) {
        let all = Vec::from_iter(self.0.lock().values().map(|usage| usage.copies.clone()));
        for copies in all {
            copies.close();
            copies.wait().await;
        }
    }
}
