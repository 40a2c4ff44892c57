//! What this process keeps for each session, so that none of its calls runs while the
//! browser changes. `turns` does the same between replicas.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use cloche_protocol::link::Endpoint;
use cloche_protocol::{Code, Failure};
use cloche_sessions::Session;
use tokio::sync::{OwnedRwLockReadGuard, OwnedRwLockWriteGuard, RwLock};
use tokio::time::timeout;

pub(super) const TURN_DEADLINE: Duration = Duration::from_secs(300);
const RETRY_PAUSE: Duration = Duration::from_secs(30);
const MAX_SILENT_PAUSE: Duration = Duration::from_secs(60);
const MAX_UNTOLD: usize = 20;

pub(crate) type InUse = OwnedRwLockReadGuard<()>;
pub(super) type Alone = OwnedRwLockWriteGuard<()>;

#[derive(Default)]
pub(crate) struct Beds(Mutex<HashMap<String, Bed>>);

#[derive(Default)]
struct Bed {
    turn: Arc<RwLock<()>>,
    /// The browser that is known to await no restore.
    ready: Option<Endpoint>,
    untold: Vec<String>,
    trouble: Option<(Instant, String)>,
    /// When its browser last gave no answer, and how long to leave it alone.
    silent: Option<(Instant, Duration)>,
}

impl Beds {
    pub async fn share(&self, id: &str) -> Result<InUse, Failure> {
        let turn = self.with(id, |bed| bed.turn.clone());
        timeout(TURN_DEADLINE, turn.read_owned()).await.map_err(|_| busy(id))
    }

    pub(super) async fn take(&self, id: &str) -> Result<Alone, Failure> {
        let turn = self.with(id, |bed| bed.turn.clone());
        timeout(TURN_DEADLINE, turn.write_owned()).await.map_err(|_| busy(id))
    }

    /// Only if no call runs.
    pub(super) fn take_if_quiet(&self, id: &str) -> Option<Alone> {
        self.with(id, |bed| bed.turn.clone().try_write_owned().ok())
    }

    /// Whether someone has it alone, or waits for that.
    pub(super) fn is_changing(&self, id: &str) -> bool {
        self.with(id, |bed| bed.turn.try_read().is_err())
    }

    /// Whether a call has it, or it has failed or been silent a moment ago.
    pub(super) fn is_left_alone(&self, id: &str) -> bool {
        self.with(id, |bed| {
            Arc::strong_count(&bed.turn) > 1
                || bed.trouble.as_ref().is_some_and(|(at, _)| at.elapsed() < RETRY_PAUSE)
                || bed.silent.is_some_and(|(at, pause)| at.elapsed() < pause)
        })
    }

    pub(super) fn set_silent(&self, id: &str, silent: bool) {
        self.with(id, |bed| {
            let pause = bed.silent.map_or(Duration::from_secs(1), |(_, pause)| 2 * pause);
            bed.silent = silent.then(|| (Instant::now(), pause.min(MAX_SILENT_PAUSE)));
        });
    }

    pub(super) fn is_ready(&self, session: &Session) -> bool {
        session.endpoint.is_some() && self.with(&session.id, |bed| bed.ready == session.endpoint)
    }

    pub(super) fn set_ready(&self, session: &Session) {
        self.with(&session.id, |bed| (bed.ready, bed.trouble) = (session.endpoint.clone(), None));
    }

    /// For the next reply that a caller gets.
    pub(super) fn tell(&self, id: &str, notices: impl IntoIterator<Item = String>) {
        self.with(id, |bed| {
            for notice in notices {
                if bed.untold.len() < MAX_UNTOLD && !bed.untold.contains(&notice) {
                    bed.untold.push(notice);
                }
            }
        });
    }

    pub fn untold(&self, id: &str) -> Vec<String> {
        self.with(id, |bed| std::mem::take(&mut bed.untold))
    }

    /// Gives whether it is news.
    pub(super) fn set_trouble(&self, id: &str, trouble: Option<String>) -> bool {
        let was = self.trouble(id);
        self.with(id, |bed| bed.trouble = trouble.clone().map(|cause| (Instant::now(), cause)));
        was != trouble
    }

    /// Why the last restore or suspension that nobody waited for has failed.
    pub fn trouble(&self, id: &str) -> Option<String> {
        self.with(id, |bed| bed.trouble.clone()).map(|(_, cause)| cause)
    }

    pub(super) fn keep_only(&self, live: &[Session]) {
        let live: std::collections::HashSet<_> = live.iter().map(|it| &it.id).collect();
        self.all().retain(|id, bed| Arc::strong_count(&bed.turn) > 1 || live.contains(id));
    }

    fn with<T>(&self, id: &str, work: impl FnOnce(&mut Bed) -> T) -> T {
        work(self.all().entry(id.to_owned()).or_default())
    }

    fn all(&self) -> MutexGuard<'_, HashMap<String, Bed>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) fn busy(id: &str) -> Failure {
    Failure::new(Code::Timeout, format!("session {id} is busy with another call. Try again."))
}
