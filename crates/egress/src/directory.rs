//! The sessions that may use the proxy, each with its policy.

use std::collections::HashMap;
use std::sync::Arc;

use cloche_policy::Policy;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::allowance::Allowance;

/// Clones share one list.
#[derive(Clone, Default)]
pub struct Directory(Arc<Mutex<HashMap<String, Entry>>>);

struct Entry {
    label: String,
    persona: Option<String>,
    policy: watch::Sender<Arc<Policy>>,
    allowance: Allowance,
}

/// One connection's view of its session. `policy` closes when the session is removed.
#[derive(Clone)]
pub(crate) struct Member {
    pub label: String,
    pub persona: Option<String>,
    pub policy: watch::Receiver<Arc<Policy>>,
    pub allowance: Allowance,
}

impl Directory {
    /// Adds a session or changes its policy, closing the tunnels that the new one refuses.
    /// `label` names the session in the log.
    pub fn set(&self, session_uid: &str, label: &str, policy: Arc<Policy>) {
        self.set_with(session_uid, label, None, policy);
    }

    /// As [`Self::set`], for a session that may have a persona. It keeps its first one.
    pub fn set_with(
        &self,
        session_uid: &str,
        label: &str,
        persona: Option<&str>,
        policy: Arc<Policy>,
    ) {
        let mut entries = self.0.lock();
        let entry = entries.entry(session_uid.to_owned()).or_insert_with(|| Entry {
            label: label.to_owned(),
            persona: persona.map(str::to_owned),
            policy: watch::Sender::new(policy.clone()),
            allowance: Allowance::default(),
        });
        if *entry.policy.borrow() != policy {
            entry.policy.send_replace(policy);
        }
    }

    /// Closes the session's tunnels, and refuses its token from now on.
    pub fn remove(&self, session_uid: &str) {
        self.0.lock().remove(session_uid);
    }

    /// Removes every session whose UID `keep` refuses.
    pub fn retain(&self, keep: impl Fn(&str) -> bool) {
        self.0.lock().retain(|uid, _| keep(uid));
    }

    pub(crate) fn member(&self, session_uid: &str) -> Option<Member> {
        self.0.lock().get(session_uid).map(|entry| Member {
            label: entry.label.clone(),
            persona: entry.persona.clone(),
            policy: entry.policy.subscribe(),
            allowance: entry.allowance.clone(),
        })
    }
}
