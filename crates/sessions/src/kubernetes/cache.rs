//! This replica's copy of the namespace's policies and sessions.

use std::future::ready;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::{StoredPolicy, StoredSession};
use cloche_policy::Policy;
use futures::StreamExt;
use kube::runtime::WatchStreamExt;
use kube::runtime::reflector::{self, ObjectRef, Store};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, ResourceExt};
use tokio::sync::{broadcast, watch};
use tokio_util::task::AbortOnDropHandle;

/// A waiter looks again after this long even with no word, in case the watch is down.
const RECHECK: Duration = Duration::from_secs(2);

pub(super) struct Cache {
    namespace: String,
    sessions: Store<StoredSession>,
    policies: watch::Receiver<Vec<Arc<Policy>>>,
    changed: broadcast::Sender<String>,
    _watches: [AbortOnDropHandle<()>; 2],
}

impl Cache {
    pub async fn fill(policy_api: Api<StoredPolicy>, session_api: Api<StoredSession>) -> Self {
        let namespace = session_api.namespace().unwrap_or_default().to_owned();
        let (stored, writer) = reflector::store();
        let (publish, mut policies) = watch::channel(Vec::new());
        let events =
            watcher(policy_api, watcher::Config::default()).default_backoff().reflect(writer);
        let policy_watch = events.for_each(move |event| {
            match event {
                Ok(Event::Init | Event::InitApply(_)) => {}
                Ok(_) => drop(publish.send_replace(usable(&stored))),
                Err(error) => tracing::warn!(%error, "cannot watch BrowserPolicies"),
            }
            ready(())
        });

        let (sessions, writer) = reflector::store();
        let changed = broadcast::Sender::new(256);
        let announce = changed.clone();
        let events =
            watcher(session_api, watcher::Config::default()).default_backoff().reflect(writer);
        let session_watch = events.touched_objects().for_each(move |session| {
            match session {
                Ok(session) => drop(announce.send(session.name_any())),
                Err(error) => tracing::warn!(%error, "cannot watch BrowserSessions"),
            }
            ready(())
        });

        let _watches =
            [tokio::spawn(policy_watch), tokio::spawn(session_watch)].map(AbortOnDropHandle::new);
        let _ = tokio::join!(policies.changed(), sessions.wait_until_ready());
        Self { namespace, sessions, policies, changed, _watches }
    }

    pub fn policies(&self) -> Vec<Arc<Policy>> {
        self.policies.borrow().clone()
    }

    pub fn session(&self, id: &str) -> Option<Arc<StoredSession>> {
        self.sessions.get(&ObjectRef::new(id).within(&self.namespace))
    }

    /// Take this before reading, so that no change falls between the read and the wait.
    pub fn changes(&self) -> Changes {
        Changes(self.changed.subscribe())
    }
}

fn usable(stored: &Store<StoredPolicy>) -> Vec<Arc<Policy>> {
    let mut policies: Vec<_> = stored.state().iter().filter_map(|it| it.policy()).collect();
    policies.sort_by(|one, other| one.name.cmp(&other.name));
    policies.into_iter().map(Arc::new).collect()
}

pub(super) struct Changes(broadcast::Receiver<String>);

impl Changes {
    /// Returns when the session may have changed.
    pub async fn next_for(&mut self, id: &str) {
        let named = async { while self.0.recv().await.is_ok_and(|changed| changed != id) {} };
        let _ = tokio::time::timeout(RECHECK, named).await;
    }
}
