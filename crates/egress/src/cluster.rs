//! The proxy in a cluster: its directory follows the API server, and it keeps the canary port.

use std::collections::HashMap;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::{StoredPolicy, StoredSession};
use cloche_policy::Policy;
use futures::{StreamExt, TryStreamExt, stream};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, ResourceExt};
use tokio::net::TcpListener;
use tokio::sync::watch;

use crate::Directory;

/// A watch is renewed this often, so one that has silently died is soon noticed.
const WATCH_SECONDS: u32 = 20;
const RETRY: Duration = Duration::from_secs(1);

/// Keeps `directory` to the namespace's running sessions, for ever. Once the watches have been
/// broken for `stale_after`, it refuses everything rather than honour a policy that may have
/// narrowed. `informed` is true while it is not in that state, nor still starting.
pub async fn follow_cluster(
    client: Client,
    namespace: &str,
    directory: Directory,
    stale_after: Duration,
    informed: watch::Sender<bool>,
) {
    let in_step = watch::Sender::new(false);
    let follow = async {
        loop {
            if let Err(error) = mirror(&client, namespace, &directory, &in_step).await {
                tracing::warn!(%error, "cannot watch sessions and policies");
            }
            in_step.send_replace(false);
            tokio::time::sleep(RETRY).await;
        }
    };
    let fail_closed = async {
        let mut in_step = in_step.subscribe();
        while in_step.wait_for(|yes| *yes).await.is_ok() {
            informed.send_replace(true);
            let _ = in_step.wait_for(|yes| !yes).await;
            if tokio::time::timeout(stale_after, in_step.wait_for(|yes| *yes)).await.is_err() {
                tracing::error!(
                    "no word from the API server for {stale_after:?}: refusing all sessions"
                );
                directory.retain(|_| false);
                informed.send_replace(false);
            }
        }
    };
    tokio::select! {
        () = follow => {}
        () = fail_closed => {}
    }
}

enum Change {
    Policy(Box<Event<StoredPolicy>>),
    Session(Box<Event<StoredSession>>),
}

/// Lists afresh, and then follows until the first error.
async fn mirror(
    client: &Client,
    namespace: &str,
    directory: &Directory,
    in_step: &watch::Sender<bool>,
) -> watcher::Result<()> {
    let config = watcher::Config::default().timeout(WATCH_SECONDS);
    let policies = watcher(Api::namespaced(client.clone(), namespace), config.clone());
    let sessions = watcher(Api::namespaced(client.clone(), namespace), config);
    let mut changes = pin!(stream::select(
        policies.map_ok(Box::new).map_ok(Change::Policy),
        sessions.map_ok(Box::new).map_ok(Change::Session),
    ));
    let mut view = View::default();
    while let Some(change) = changes.next().await {
        let only = match change? {
            Change::Policy(event) => {
                view.policies.apply(*event, |stored| stored.policy().map(Arc::new));
                None
            }
            Change::Session(event) => view.sessions.apply(*event, |session| {
                Some(Running {
                    name: session.name_any(),
                    policy_uid: session.running_under()?.to_owned(),
                    persona: session.spec.as_ref().ok()?.proxy_persona.clone(),
                })
            }),
        };
        if view.policies.complete && view.sessions.complete {
            match only {
                Some(uid) => view.publish(&uid, directory),
                None => view.publish_all(directory),
            }
            in_step.send_if_modified(|yes| !std::mem::replace(yes, true));
        }
    }
    Ok(())
}

#[derive(Default)]
struct View {
    policies: ByUid<Arc<Policy>>,
    sessions: ByUid<Running>,
}

#[derive(Default)]
struct Running {
    name: String,
    policy_uid: String,
    persona: Option<String>,
}

impl View {
    fn publish(&self, uid: &str, directory: &Directory) {
        let session = self.sessions.items.get(uid);
        match session.and_then(|it| Some((it, self.policies.items.get(&it.policy_uid)?))) {
            Some((it, policy)) => {
                directory.set_with(uid, &it.name, it.persona.as_deref(), policy.clone())
            }
            None => directory.remove(uid),
        }
    }

    fn publish_all(&self, directory: &Directory) {
        directory.retain(|uid| self.sessions.items.contains_key(uid));
        self.sessions.items.keys().for_each(|uid| self.publish(uid, directory));
    }
}

#[derive(Default)]
struct ByUid<T> {
    items: HashMap<String, T>,
    complete: bool,
}

impl<T> ByUid<T> {
    /// Gives the UID of the one object that changed, if it was one.
    fn apply<K: ResourceExt>(
        &mut self,
        event: Event<K>,
        keep: impl Fn(&K) -> Option<T>,
    ) -> Option<String> {
        let (uid, kept) = match event {
            Event::Apply(object) | Event::InitApply(object) => (object.uid()?, keep(&object)),
            Event::Delete(object) => (object.uid()?, None),
            Event::Init => {
                *self = Self { items: HashMap::new(), complete: false };
                return None;
            }
            Event::InitDone => {
                self.complete = true;
                return None;
            }
        };
        match kept {
            Some(item) => self.items.insert(uid.clone(), item),
            None => self.items.remove(&uid),
        };
        Some(uid)
    }
}

/// Accepts and hangs up, for ever. A browser that gets this far is held by no NetworkPolicy.
pub async fn serve_canary(listener: TcpListener) {
    loop {
        if let Err(error) = listener.accept().await {
            tracing::warn!(%error, "the canary port cannot accept");
            tokio::time::sleep(RETRY).await;
        }
    }
}
