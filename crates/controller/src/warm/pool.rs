//! The warm pods of one namespace, as the leader knows them. No I/O.
//!
//! A pod is entered before it is asked for, and leaves only once it is known to be gone or claimed.
//! So a watch that lags can make a pool seem fuller than it is, and never emptier.

use std::collections::HashMap;
use std::time::Instant;

use cloche_api::StoredPolicy;
use k8s_openapi::api::core::v1::Pod;
use kube::ResourceExt;
use kube::core::ObjectMeta;
use parking_lot::Mutex;

use crate::children::pod::{owning_policy, shape};
use crate::session::{Browser, BrowserReport};
use crate::waker::Waker;

pub(crate) struct WarmPool {
    /// By the pod's name.
    entries: Mutex<HashMap<String, Entry>>,
    pub waker: Waker<StoredPolicy>,
}

#[derive(Clone)]
pub(super) struct Entry {
    policy_uid: String,
    /// Counts the times that it was invalidated, so that an older finding is not kept.
    version: u64,
    pub reserved: bool,
    /// `None` until it has been read, and again once it has changed.
    pub pod: Option<Box<Pod>>,
    /// Since when it has been running and not ready.
    pub unready_since: Option<Instant>,
    pub proof: Option<Proof>,
}

/// What a ready browser said. Its link stays open, which saves a claim the handshake.
#[derive(Clone)]
pub(crate) struct Proof {
    pub browser: Browser,
    pub answer: BrowserReport,
    pub at: Instant,
    /// The [`shape`] of the policy that the pod was found to fit.
    pub shape: u64,
}

/// Keeps other sessions off a pod during a claim. Only the API server decides whose it is.
pub(crate) struct Reservation<'a> {
    pool: &'a WarmPool,
    pod: String,
    policy: String,
}

impl Entry {
    pub fn new(policy_uid: &str) -> Self {
        let policy_uid = policy_uid.to_owned();
        Self {
            policy_uid,
            version: 0,
            reserved: false,
            pod: None,
            unready_since: None,
            proof: None,
        }
    }

    fn invalidate(&mut self) {
        (self.version, self.pod, self.proof) = (self.version + 1, None, None);
    }
}

impl WarmPool {
    pub fn new(waker: Waker<StoredPolicy>) -> Self {
        Self { entries: Mutex::default(), waker }
    }

    /// Takes the watch's word on any browser pod.
    pub fn note_watched(&self, pod: &ObjectMeta, is_gone: bool) {
        let (mut entries, name) = (self.entries.lock(), pod.name.clone().unwrap_or_default());
        let Some(policy) = owning_policy(pod) else {
            // Claimed. Its reservation wakes the pool once the session has been served.
            if entries.remove(&name).is_some_and(|entry| !entry.reserved) {
                let policy = pod.labels.as_ref().and_then(|it| it.get(crate::children::POLICY));
                policy.inspect(|name| self.waker.wake(name));
            }
            return;
        };
        if is_gone {
            entries.remove(&name);
        } else {
            let entry = entries.entry(name).or_insert_with(|| Entry::new(&policy.uid));
            let known = entry.pod.as_ref().map(|known| &known.metadata.resource_version);
            if known == Some(&pod.resource_version) {
                return;
            }
            entry.invalidate();
        }
        self.waker.wake(&policy.name);
    }

    /// For when the watch has been down.
    pub fn invalidate_all(&self) {
        self.entries.lock().values_mut().for_each(Entry::invalidate);
    }

    /// The oldest ready pod that fits the policy as it is now.
    pub fn reserve(&self, policy: &StoredPolicy) -> Option<(Reservation<'_>, Pod, Proof)> {
        let (uid, shape) = (policy.uid()?, shape(policy));
        let mut entries = self.entries.lock();
        let fitting = entries.values_mut().filter(|entry| {
            let fits = |proof: &Proof| proof.shape == shape && proof.browser.is_connected();
            entry.policy_uid == uid && !entry.reserved && entry.proof.as_ref().is_some_and(fits)
        });
        let entry = fitting.min_by_key(|it| Some(it.pod.as_ref()?.creation_timestamp()?.0))?;
        let (pod, proof) = (*entry.pod.take()?, entry.proof.take()?);
        entry.invalidate();
        entry.reserved = true;
        let reservation =
            Reservation { pool: self, pod: pod.name_any(), policy: policy.name_any() };
        Some((reservation, pod, proof))
    }

    /// A pod of any policy, to be deleted so that a session fits the namespace's quota.
    pub fn give_up_one(&self) -> Option<Pod> {
        let mut entries = self.entries.lock();
        let entry = entries.values_mut().find(|entry| entry.pod.is_some())?;
        let pod = entry.pod.take();
        entry.invalidate();
        pod.map(|pod| *pod)
    }

    pub(super) fn of(&self, policy_uid: &str) -> Vec<(String, Entry)> {
        let entries = self.entries.lock();
        let own = entries.iter().filter(|(_, entry)| entry.policy_uid == policy_uid);
        own.map(|(name, entry)| (name.clone(), entry.clone())).collect()
    }

    pub(super) fn expect(&self, name: &str, policy_uid: &str) {
        self.entries.lock().insert(name.to_owned(), Entry::new(policy_uid));
    }

    /// Keeps what was found out about an entry of [`Self::of`], unless it has changed since.
    pub(super) fn settle(&self, name: &str, found: &Entry) {
        let mut entries = self.entries.lock();
        if let Some(entry) = entries.get_mut(name).filter(|entry| entry.version == found.version) {
            *entry = found.clone();
        }
    }

    pub(super) fn invalidate(&self, name: &str) {
        self.entries.lock().get_mut(name).into_iter().for_each(Entry::invalidate);
    }

    pub(super) fn remove(&self, name: &str) {
        self.entries.lock().remove(name);
    }
}

/// Whether or not the claim went through, the pool reads the pod again.
impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        if let Some(entry) = self.pool.entries.lock().get_mut(&self.pod) {
            entry.reserved = false;
            entry.invalidate();
        }
        self.pool.waker.wake(&self.policy);
    }
}
