//! One namespace's watches. They keep the session index and the warm pool, and wake only the objects
//! that a change concerns.

use std::collections::HashSet;
use std::fmt::Debug;
use std::pin::pin;

use cloche_api::{BrowserSessionStatus, StoredPolicy, StoredSession};
use futures::StreamExt;
use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::api::core::v1::Pod;
use k8s_openapi::api::networking::v1::NetworkPolicy;
use kube::core::{ObjectMeta, PartialObjectMeta};
use kube::runtime::WatchStreamExt;
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::{Config, Event, watcher};
use kube::{Resource, ResourceExt};
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::children::BROWSER_SELECTOR;
use crate::children::network_policy::only_for;
use crate::context::Context;
use crate::metrics::METRICS;
use crate::waker::Waker;

pub(crate) struct Watches<'a> {
    pub context: &'a Context,
    pub policies: Store<StoredPolicy>,
    pub sessions: Store<StoredSession>,
    pub policy_waker: Waker<StoredPolicy>,
    pub session_waker: Waker<StoredSession>,
}

impl Watches<'_> {
    /// Wakes the policy with this UID, its sessions and those that have none yet. With no UID, all.
    pub fn wake(&self, policy_uid: Option<&str>) {
        let concerns = |uid: &Option<String>| {
            policy_uid.is_none() || uid.is_none() || uid.as_deref() == policy_uid
        };
        self.wake_policies(concerns);
        for session in self.sessions.state_filter(|it| concerns(&it.status.policy_uid)) {
            self.session_waker.wake(&session.name_any());
        }
    }

    pub fn wake_policies(&self, concerns: impl Fn(&Option<String>) -> bool) {
        for policy in self.policies.state_filter(|it| concerns(&it.metadata.uid)) {
            self.policy_waker.wake(&policy.name_any());
            self.context.warm.waker.wake(&policy.name_any());
        }
    }

    pub async fn network_policies(&self, mut writer: Writer<NetworkPolicy>) {
        let store = writer.as_reader();
        self.follow(Config::default(), |event: Event<NetworkPolicy>| {
            let before = subject(&event).and_then(|it| store.get(&ObjectRef::from_obj(it)));
            writer.apply_watcher_event(&event);
            if let Some(after) = subject(&event) {
                let kept = |uid: &&str| before.iter().all(|it| only_for(it) == Some(*uid));
                self.wake(only_for(after).filter(kept));
            }
        })
        .await;
    }

    pub async fn policies(&self, mut writer: Writer<StoredPolicy>) {
        self.follow(Config::default(), |event: Event<StoredPolicy>| {
            let before = subject(&event).and_then(|it| self.policies.get(&ObjectRef::from_obj(it)));
            writer.apply_watcher_event(&event);
            match &event {
                Event::Apply(after) if before.is_some_and(|it| is_alike(&it, after)) => {}
                Event::Apply(after) => self.wake(after.metadata.uid.as_deref()),
                Event::Delete(gone) => {
                    METRICS.set_warm(&self.context.namespace, &gone.name_any(), None);
                    self.context.release_probe(gone);
                    self.wake(gone.metadata.uid.as_deref());
                }
                _ => {}
            }
        })
        .await;
    }

    pub async fn sessions(&self, mut writer: Writer<StoredSession>) {
        let mut listed = HashSet::new();
        self.follow(Config::default(), |event: Event<StoredSession>| {
            let mut index = self.context.index.lock();
            match &event {
                Event::Init => listed.clear(),
                Event::InitApply(session) => {
                    listed.extend(session.uid());
                    index.note_watched(session);
                }
                Event::InitDone => index.keep_only(&std::mem::take(&mut listed)),
                Event::Apply(session) => index.note_watched(session),
                Event::Delete(session) => index.capacity.forget(&session.uid().unwrap_or_default()),
            }
            drop(index);
            let event = event.modify(trim);
            writer.apply_watcher_event(&event);
            if let Event::Apply(session) = &event {
                self.session_waker.wake(&session.name_any());
            }
        })
        .await;
    }

    /// Sees metadata only, and keeps none. `listed` is cancelled once the pool is complete.
    pub async fn pods(&self, listed: &CancellationToken) {
        let (pool, browsers) = (&self.context.warm, Config::default().labels(BROWSER_SELECTOR));
        self.follow(browsers, |event: Event<PartialObjectMeta<Pod>>| {
            match &event {
                Event::Init => pool.invalidate_all(),
                Event::InitDone => listed.cancel(),
                Event::InitApply(pod) | Event::Apply(pod) => pool.note_watched(pod.meta(), false),
                Event::Delete(pod) => pool.note_watched(pod.meta(), true),
            }
            let owners = subject(&event).map(|pod| pod.owner_references()).unwrap_or_default();
            for owner in owners.iter().filter(|owner| owner.kind == StoredSession::kind(&())) {
                self.session_waker.wake(&owner.name);
            }
        })
        .await;
    }

    async fn follow<K>(&self, config: Config, mut take: impl FnMut(Event<K>))
    where
        K: Resource<DynamicType = (), Scope = NamespaceResourceScope>,
        K: DeserializeOwned + Clone + Debug + Send + 'static,
    {
        let (kind, namespace) = (K::kind(&()), &self.context.namespace);
        let mut events = pin!(watcher(self.context.api::<K>(), config).default_backoff());
        while let Some(event) = events.next().await {
            match event {
                Ok(Event::InitDone) => {
                    take(Event::InitDone);
                    // Anything may have changed while the watch was down.
                    self.wake(None);
                }
                Ok(event) => {
                    if let Event::Delete(gone) = &event {
                        self.context.retries.lock().remove(&gone.uid().unwrap_or_default());
                    }
                    take(event.modify(|object| object.meta_mut().managed_fields = None));
                }
                Err(error) => tracing::warn!(%kind, namespace, %error, "a watch will start again"),
            }
        }
    }
}

/// The object that has changed, outside a list.
fn subject<K>(event: &Event<K>) -> Option<&K> {
    match event {
        Event::Apply(object) | Event::Delete(object) => Some(object),
        _ => None,
    }
}

/// True when only `status.warm` differs, as it does after each claim.
fn is_alike(before: &StoredPolicy, after: &StoredPolicy) -> bool {
    let lasting = |it: &StoredPolicy| ObjectMeta { resource_version: None, ..it.metadata.clone() };
    lasting(before) == lasting(after) && before.status.conditions == after.status.conditions
}

/// A session that has a status is always read live, so its copy need only say which it is.
fn trim(session: &mut StoredSession) {
    let phase = session.status.phase;
    if phase.is_some() {
        let ObjectMeta { name, namespace, uid, .. } = std::mem::take(&mut session.metadata);
        let policy_uid = session.status.policy_uid.take();
        *session = StoredSession {
            metadata: ObjectMeta { name, namespace, uid, ..Default::default() },
            spec: Ok(Default::default()),
            status: BrowserSessionStatus { phase, policy_uid, ..Default::default() },
        };
    }
}
