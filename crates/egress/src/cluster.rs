//! The proxy in a cluster: its directory follows the API server.

use std::collections::{HashMap, HashSet};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use cloche_api::{StoredPolicy, StoredSession, Tenants};
use cloche_policy::Policy;
use futures::future::{BoxFuture, select_all};
use futures::{StreamExt, TryStreamExt, stream};
use kube::runtime::watcher::{self, Event, watcher};
use kube::{Api, Client, ResourceExt};
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::Directory;

/// A watch is renewed this often, so one that has silently died is soon noticed.
const WATCH_SECONDS: u32 = 20;
const RETRY: Duration = Duration::from_secs(1);

/// Keeps `directory` to the tenants' running sessions, for ever. Once a namespace's watches have
/// been broken for `stale_after`, it refuses that namespace's sessions rather than honour a policy
/// that may have narrowed. `informed` is true once every namespace has been tried, for as long as
/// any is not in that state: one tenant's missing Role must not stop the others.
pub fn follow_cluster(
    client: Client,
    tenants: Tenants,
    directory: Directory,
    stale_after: Duration,
    informed: watch::Sender<bool>,
) -> BoxFuture<'static, ()> {
    Box::pin(async move {
        let knowledge = watch::Sender::new(vec![None; tenants.namespaces().len()]);
        let mut followers = Vec::new();
        for (index, namespace) in tenants.namespaces().iter().enumerate() {
            let (knowledge, informed) = (&knowledge, &informed);
            let tell = move |is_known| {
                knowledge.send_modify(|all| {
                    all[index] = Some(is_known);
                    informed.send_replace(!all.contains(&None) && all.contains(&Some(true)));
                });
            };
            let share = Share {
                tenants: &tenants,
                namespace,
                directory: &directory,
                uids: Mutex::default(),
            };
            followers.push(Box::pin(follow(&client, share, stale_after, tell)));
        }
        select_all(followers).await;
    })
}

/// One namespace's part of the directory.
struct Share<'a> {
    tenants: &'a Tenants,
    namespace: &'a str,
    directory: &'a Directory,
    uids: Mutex<HashSet<String>>,
}

impl Share<'_> {
    fn publish(&self, uid: &str, view: &View) {
        let session = view.sessions.items.get(uid);
        match session.and_then(|it| Some((it, view.policies.items.get(&it.policy_uid)?))) {
            Some((it, policy)) => {
                self.uids.lock().insert(uid.to_owned());
                self.directory.set_with(uid, &it.id, it.persona.as_deref(), policy.clone());
            }
            None => {
                self.uids.lock().remove(uid);
                self.directory.remove(uid);
            }
        }
    }

    fn publish_all(&self, view: &View) {
        let mut concerned = self.uids.lock().clone();
        concerned.extend(view.sessions.items.keys().cloned());
        concerned.iter().for_each(|uid| self.publish(uid, view));
    }
}

async fn follow(client: &Client, share: Share<'_>, stale_after: Duration, tell: impl Fn(bool)) {
    let namespace = share.namespace;
    // `None` until it has first been in step.
    let in_step = watch::Sender::new(None);
    let follow = async {
        loop {
            if let Err(error) = mirror(client, &share, &in_step).await {
                tracing::warn!(namespace, %error, "cannot watch sessions and policies");
            }
            if in_step.borrow().is_none() {
                tell(false);
            } else {
                in_step.send_replace(Some(false));
            }
            tokio::time::sleep(RETRY).await;
        }
    };
    let fail_closed = async {
        let (mut in_step, yes) = (in_step.subscribe(), |now: &Option<bool>| *now == Some(true));
        while in_step.wait_for(yes).await.is_ok() {
            tell(true);
            let _ = in_step.wait_for(|now| !yes(now)).await;
            if tokio::time::timeout(stale_after, in_step.wait_for(yes)).await.is_err() {
                tracing::error!(
                    namespace,
                    "no word from the API server for {stale_after:?}: refusing all sessions"
                );
                share.publish_all(&View::default());
                tell(false);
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
    share: &Share<'_>,
    in_step: &watch::Sender<Option<bool>>,
) -> watcher::Result<()> {
    let Share { tenants, namespace, .. } = *share;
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
                let event = (*event).modify(|policy| tenants.cap(policy));
                // A policy's status changes with each claim of a warm pod, and is nothing to us.
                if let Event::Apply(stored) = &event
                    && let Some(known) = stored.uid().and_then(|it| view.policies.items.get(&it))
                    && stored.policy().as_ref() == Some(&**known)
                {
                    continue;
                }
                view.policies.apply(event, |stored| stored.policy().map(Arc::new));
                None
            }
            Change::Session(event) => view.sessions.apply(*event, |session| {
                Some(Running {
                    id: tenants.session_id(namespace, &session.name_any()),
                    policy_uid: session.running_under()?.to_owned(),
                    persona: session.spec.as_ref().ok()?.proxy_persona.clone(),
                })
            }),
        };
        if view.policies.complete && view.sessions.complete {
            match only {
                Some(uid) => share.publish(&uid, &view),
                None => share.publish_all(&view),
            }
            in_step.send_if_modified(|now| now.replace(true) != Some(true));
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
    id: String,
    policy_uid: String,
    persona: Option<String>,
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
