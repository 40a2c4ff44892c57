//! This replica's copy of one namespace's policies and sessions.

use std::collections::HashMap;
use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::{StoredPolicy, StoredSession, Tenants};
use cloche_policy::Policy;
use futures::StreamExt;
use jiff::Timestamp;
use kube::runtime::WatchStreamExt;
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher::{Config, Event, watcher};
use kube::{Api, Client, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::AbortOnDropHandle;

/// A waiter looks again after this long even with no word, in case the watch is down.
const RECHECK: Duration = Duration::from_secs(2);
/// For this replica's watch to show what this replica did.
const CATCH_UP_DEADLINE: Duration = Duration::from_secs(5);
const DELETIONS_KEPT: Duration = Duration::from_secs(600);

pub(super) struct Cache {
    namespace: String,
    sessions: Store<StoredSession>,
    /// `None` until they have been listed.
    policies: watch::Receiver<Option<Vec<Arc<Policy>>>>,
    stored_policies: Store<StoredPolicy>,
    /// When policies were lately deleted, by name.
    deleted_policies: watch::Receiver<HashMap<String, Timestamp>>,
    waiters: Waiters,
    /// Cancelled at a watch's first error.
    pub failed: CancellationToken,
    _watches: [AbortOnDropHandle<()>; 2],
}

/// By the session's name, so that a change wakes only those who wait for that session.
#[derive(Clone, Default)]
struct Waiters(Arc<Mutex<HashMap<String, watch::Sender<()>>>>);

impl Cache {
    pub fn start(client: &Client, namespace: &str, tenants: &Tenants) -> Self {
        let failed = CancellationToken::new();
        let complain = |kind: &'static str| {
            let (namespace, failed) = (namespace.to_owned(), failed.clone());
            move |error: kube::runtime::watcher::Error| {
                tracing::warn!(namespace, %error, "cannot watch {kind}");
                failed.cancel();
            }
        };

        let (stored, writer) = reflector::store::<StoredPolicy>();
        let (publish, policies) = watch::channel(None);
        let (deleted, deleted_policies) = watch::channel(HashMap::new());
        let stored_policies = stored.clone();
        let (tenants, warn) = (tenants.clone(), complain("BrowserPolicies"));
        let events = watcher(Api::namespaced(client.clone(), namespace), Config::default());
        let events = events.default_backoff().modify(move |policy| tenants.cap(policy));
        let policy_watch = events.reflect(writer).for_each(move |event| {
            if let Ok(Event::Delete(policy)) = &event {
                deleted.send_modify(|all| {
                    all.retain(|_, at| *at + DELETIONS_KEPT > Timestamp::now());
                    all.insert(policy.name_any(), Timestamp::now());
                });
            }
            match event {
                Ok(Event::Init | Event::InitApply(_)) => {}
                Ok(_) => drop(publish.send_replace(Some(usable(&stored)))),
                Err(error) => warn(error),
            }
            ready(())
        });

        let (sessions, writer) = reflector::store::<StoredSession>();
        let waiters = Waiters::default();
        let (to_wake, warn) = (waiters.clone(), complain("BrowserSessions"));
        let events = watcher(Api::namespaced(client.clone(), namespace), Config::default());
        let events = events.default_backoff().modify(trim).reflect(writer);
        let session_watch = events.touched_objects().for_each(move |session| {
            match session {
                Ok(it) => {
                    to_wake.0.lock().get(&it.name_any()).iter().for_each(|it| it.send_replace(()))
                }
                Err(error) => warn(error),
            }
            ready(())
        });

        let _watches =
            [tokio::spawn(policy_watch), tokio::spawn(session_watch)].map(AbortOnDropHandle::new);
        Self {
            namespace: namespace.to_owned(),
            sessions,
            policies,
            stored_policies,
            deleted_policies,
            waiters,
            failed,
            _watches,
        }
    }

    pub async fn filled(&self) {
        let _ = self.policies.clone().wait_for(Option::is_some).await;
        let _ = self.sessions.wait_until_ready().await;
    }

    pub fn policies(&self) -> Vec<Arc<Policy>> {
        self.policies.borrow().clone().unwrap_or_default()
    }

    /// Also true if another of that name has taken its place.
    pub fn has_deleted_policy(&self, name: &str, since: Timestamp) -> bool {
        let stored = self.stored_policies.get(&ObjectRef::new(name).within(&self.namespace));
        let is_gone = stored.is_none_or(|policy| policy.metadata.deletion_timestamp.is_some());
        self.policies.borrow().is_some() && is_gone
            || self.deleted_policies.borrow().get(name).is_some_and(|at| *at >= since)
    }

    pub fn session(&self, name: &str) -> Option<Arc<StoredSession>> {
        self.sessions.get(&ObjectRef::new(name).within(&self.namespace))
    }

    pub fn sessions(&self) -> Vec<Arc<StoredSession>> {
        self.sessions.state()
    }

    /// Take this before reading, so that no change falls between the read and the wait.
    pub fn changes(&self, name: &str) -> Changes {
        let changed = self.waiters.0.lock().entry(name.to_owned()).or_default().subscribe();
        Changes { waiters: self.waiters.clone(), name: name.to_owned(), changed: Some(changed) }
    }

    /// Waits a little, until this copy shows what this replica did or saw.
    pub async fn until(&self, name: &str, shows: impl Fn(Option<&StoredSession>) -> bool) {
        let mut changes = self.changes(name);
        let shown = async {
            while !shows(self.session(name).as_deref()) {
                changes.next().await;
            }
        };
        let _ = timeout(CATCH_UP_DEADLINE, shown).await;
    }
}

/// Drops what is most of a stored session's size, and of no use here.
fn trim(session: &mut StoredSession) {
    session.metadata.managed_fields = None;
    if let Some(annotations) = &mut session.metadata.annotations {
        annotations.retain(|key, _| key.starts_with("cloche.dev/"));
    }
}

fn usable(stored: &Store<StoredPolicy>) -> Vec<Arc<Policy>> {
    let mut policies: Vec<_> = stored.state().iter().filter_map(|it| it.policy()).collect();
    policies.sort_by(|one, other| one.name.cmp(&other.name));
    policies.into_iter().map(Arc::new).collect()
}

pub(super) struct Changes {
    waiters: Waiters,
    name: String,
    /// `None` only while it is dropped.
    changed: Option<watch::Receiver<()>>,
}

impl Changes {
    /// Returns when the session may have changed: true on the watch's word, false with none.
    pub async fn next(&mut self) -> bool {
        let Some(changed) = &mut self.changed else { return false };
        timeout(RECHECK, changed.changed()).await.is_ok()
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        let mut waiters = self.waiters.0.lock();
        self.changed = None;
        if waiters.get(&self.name).is_some_and(watch::Sender::is_closed) {
            waiters.remove(&self.name);
        }
    }
}
