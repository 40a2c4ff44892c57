//! Following sessions to their end, however they were opened and however they end.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use cloche_policy::identity::{Identity, Reach, Role};
use cloche_protocol::commands::Flush;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{Phase, Session};
use cloche_store::{Ending, Event, EventFilter, SessionRecord};
use futures::FutureExt;
use jiff::{SignedDuration, Timestamp};
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;

use crate::Tools;
use crate::audit::unavailable;
use crate::sessions::record_of;

const FLUSH_DEADLINE: Duration = Duration::from_secs(5);
const COPY_DEADLINE: Duration = Duration::from_secs(120);
/// Leaves an evicted browser the time to be suspended.
const EVICTED_COPY_DEADLINE: Duration = Duration::from_secs(30);
const COPY_POLL: Duration = Duration::from_millis(100);

/// A session's id, and the millisecond at which it was made.
type Key = (String, i64);

/// What this process knows of each session that it has driven.
#[derive(Default)]
pub(crate) struct Uses(Mutex<HashMap<Key, Use>>);

#[derive(Clone, Default)]
pub(crate) struct Use {
    last: Timestamp,
    closing: bool,
    /// It has failed, and the store knows.
    failure_noted: bool,
    /// Files on their way out of the pod.
    pub copies: TaskTracker,
    /// The browser that has been told which names the store's files have.
    names_told: Option<String>,
}

impl Uses {
    pub fn touch(&self, session: &Session) -> Use {
        let mut all = self.all();
        let used = all.entry(key(&record_of(session))).or_default();
        used.last = Timestamp::now();
        used.clone()
    }

    pub fn knows_names(&self, session: &Session, browser: &str) -> bool {
        self.touch(session).names_told.as_deref() == Some(browser)
    }

    pub fn set_names_told(&self, session: &Session, browser: &str) {
        let told = Some(browser.to_owned());
        self.all().entry(key(&record_of(session))).and_modify(|used| used.names_told = told);
    }

    fn set_closing(&self, session: &SessionRecord, closing: bool) {
        self.all().entry(key(session)).and_modify(|used| used.closing = closing);
    }

    pub async fn all_copied(&self) {
        let all: Vec<_> = self.all().values().cloned().collect();
        for used in all {
            used.copies.close();
            used.copies.wait().await;
        }
    }

    fn all(&self) -> MutexGuard<'_, HashMap<Key, Use>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(session: &SessionRecord) -> Key {
    (session.id.clone(), session.created_at.as_millisecond())
}

fn ending_of(session: &Session) -> Option<Ending> {
    let mut reason = session.reason.clone().unwrap_or_default();
    crate::bounds::cut(&mut reason, 1000);
    (session.phase == Phase::Failed).then(|| Ending::now("failed", reason))
}

fn closed_by_a_call() -> Ending {
    Ending::now("closed", "a caller closed it")
}

impl Tools {
    /// Should the store fail, `follow_sessions` makes up for it.
    pub(crate) async fn note_opened(&self, session: &Session, caller: &Identity) {
        let added = self.store.add_session(&record_of(session), self.is_local(), caller).await;
        let _ = added.map_err(unavailable);
    }

    pub(crate) async fn close(&self, session: &Session, caller: &Identity) -> Result<(), Failure> {
        self.flush_browser(session, caller).await;
        self.beds.untold(&session.id);
        let record = record_of(session);
        self.uses.set_closing(&record, true);
        let closed = self.backend.close(&session.id).await;
        closed.inspect_err(|_| self.uses.set_closing(&record, false))?;
        let noted = async {
            self.store.add_session(&record, self.is_local(), &Identity::default()).await?;
            let ending = ending_of(session).unwrap_or_else(closed_by_a_call);
            self.store.end_session(&record, ending, caller).await?;
            self.store.settle_approvals().await
        };
        let _ = noted.await.map_err(unavailable);
        Ok(())
    }

    /// Takes the writes and the downloads that nobody has been told of yet. Then waits for the files
    /// that are on their way out of the pod, through any replica.
    pub(crate) async fn flush_browser(&self, session: &Session, caller: &Identity) {
        if session.endpoint.is_some() {
            let _ =
                timeout(FLUSH_DEADLINE, self.tell(session, &Flush {}.into(), caller).boxed()).await;
        }
        let copies = self.uses.touch(session).copies;
        copies.close();
        let finished = async {
            copies.wait().await;
            let Some(endpoint) = &session.endpoint else { return };
            while self.store.is_keeping_files_of(&endpoint.pod_id).await.unwrap_or(false) {
                sleep(COPY_POLL).await;
            }
        };
        let deadline = if session.is_evicted { EVICTED_COPY_DEADLINE } else { COPY_DEADLINE };
        let _ = timeout(deadline, finished).await;
    }

    pub(crate) async fn follow_sessions(self) {
        let pause = Duration::from_secs(if self.is_local() { 2 } else { 5 });
        loop {
            let _ = self.catch_up().await;
            self.count_refusals(false);
            self.links.close_quiet();
            sleep(pause).await;
        }
    }

    /// Brings the history up to date where the store allows, and gives the live sessions.
    pub(crate) async fn catch_up(&self) -> Result<Vec<Session>, Failure> {
        // In this order, a session that opens in between is not taken for one that has ended.
        let known = self.store.running_sessions(self.is_local()).await;
        let live = self.backend.list().await?;
        let noted = async { self.note_changes(known?, &live).await };
        let _ = noted.await.map_err(unavailable);
        Ok(live)
    }

    async fn note_changes(
        &self,
        known: Vec<SessionRecord>,
        live: &[Session],
    ) -> Result<(), cloche_store::Error> {
        let nobody = Identity::default();
        let mut gone: HashMap<_, _> = known.into_iter().map(|it| (key(&it), it)).collect();
        let mut alive = std::collections::HashSet::new();
        for session in live {
            let record = record_of(session);
            alive.insert(key(&record));
            let is_known = gone.remove(&key(&record)).is_some();
            if self.uses.all().get(&key(&record)).is_some_and(|used| used.failure_noted) {
                continue;
            }
            if !is_known && session.phase != Phase::Starting {
                self.store.add_session(&record, self.is_local(), &nobody).await?;
            }
            if let Some(ending) = ending_of(session) {
                self.store.end_session(&record, ending, &nobody).await?;
                self.uses.all().entry(key(&record)).or_default().failure_noted = true;
            }
        }
        for record in gone.values() {
            if self.is_gone(record).await {
                self.store.end_session(record, self.why_gone(record).await?, &nobody).await?;
            }
        }
        let lately = Timestamp::now() - SignedDuration::from_mins(2);
        self.uses.all().retain(|key, used| used.last > lately || alive.contains(key));
        self.store.settle_approvals().await
    }

    /// This replica's list may not show yet what another has just opened.
    async fn is_gone(&self, known: &SessionRecord) -> bool {
        match self.backend.get(&known.id).await {
            Ok(session) => key(&record_of(&session)) != key(known),
            Err(failure) => failure.code == Code::SessionNotFound,
        }
    }

    /// Newest first. Other replicas may have served them.
    async fn last_calls(&self, session: &SessionRecord) -> Result<Vec<Event>, cloche_store::Error> {
        if self.is_local() {
            return Ok(Vec::new());
        }
        let filter = EventFilter {
            event_type: Some("call".into()),
            session_id: Some(session.id.clone()),
            since: Some(session.created_at),
            ..EventFilter::default()
        };
        let everywhere = Reach { namespace: None, policy: None, role: Role::Admin };
        self.store.events(&filter, &[everywhere], false).await
    }

    async fn why_gone(&self, session: &SessionRecord) -> Result<Ending, cloche_store::Error> {
        let calls = self.last_calls(session).await?;
        let (used, now) = (self.uses.all().get(&key(session)).cloned(), Timestamp::now());
        let driven = calls.iter().find(|call| call.details["effect"].is_string());
        let last = driven.map(|call| call.timestamp).max(used.as_ref().map(|it| it.last));
        let quiet = now.duration_since(last.unwrap_or(session.created_at));
        let closing = calls.iter().find(|call| call.action.as_deref() == Some("browser_close"));
        let closing = closing.is_some_and(|call| ["started", "ok"].contains(&&*call.status));
        let policy = self.policy_named(&session.namespace, &session.policy);
        let idle =
            policy.is_some_and(|it| quiet.unsigned_abs() >= it.limits.idle_timeout.duration());
        let known = self.backend.why_ended(&session.id, &session.policy, session.created_at);
        let is_expired = session.expires_at.is_some_and(|end| end <= now);
        Ok(if closing || used.is_some_and(|used| used.closing) {
            closed_by_a_call()
        } else if let Some(known) = known.filter(|_| self.is_local() || !is_expired) {
            Ending::now("closed", known)
        } else if is_expired {
            Ending::now("closed", "its ttl ran out")
        } else if self.is_local() && self.stop.is_cancelled() {
            Ending::interrupted()
        } else if self.is_local() {
            Ending::now("closed", "the call that opened it was given up")
        } else if idle {
            Ending::now("closed", "it was idle for limits.idleTimeout")
        } else {
            Ending::now("closed", "its BrowserSession was deleted")
        })
    }

    /// A cluster's sessions outlive the gateway. Local ones end with it.
    pub(crate) async fn interrupt_sessions(&self) -> Result<(), cloche_store::Error> {
        if self.is_local() {
            for session in self.store.running_sessions(true).await? {
                let live = self.backend.get(&session.id).await.is_ok();
                let ending =
                    if live { Ending::interrupted() } else { self.why_gone(&session).await? };
                self.store.end_session(&session, ending, &Identity::default()).await?;
            }
        }
        self.store.settle_approvals().await
    }
}
