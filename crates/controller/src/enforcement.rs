//! Whether a namespace's NetworkPolicies are enforced, by the word of browsers that have loaded no page.

use std::time::{Duration, Instant};

use cloche_protocol::{Isolation, Status};

/// A network plugin may take a moment to hold a new pod.
const GRACE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Enforcement {
    /// None until a browser has told.
    pub is_enforced: Option<bool>,
    failing_since: Option<Instant>,
    /// The UID of the policy that keeps a pod for the proof.
    prober: Option<String>,
}

impl Enforcement {
    /// Gives whether the verdict has changed.
    pub fn note(&mut self, browser: &Status, now: Instant) -> bool {
        let before = self.is_enforced;
        match browser.isolation {
            _ if browser.bound.is_some() => {}
            Isolation::Proven => (self.is_enforced, self.failing_since) = (Some(true), None),
            Isolation::NotEnforced if now - *self.failing_since.get_or_insert(now) >= GRACE => {
                self.is_enforced = Some(false);
            }
            _ => {}
        }
        self.is_enforced != before
    }

    /// One policy keeps a pod until that is proven, so the verdict comes, and lifts, with no session.
    pub fn needs_probe(&mut self, policy_uid: &str) -> bool {
        self.is_enforced != Some(true)
            && self.prober.get_or_insert_with(|| policy_uid.to_owned()) == policy_uid
    }

    /// For a policy that can have no pod. Gives whether another must take its place.
    pub fn release(&mut self, policy_uid: &str) -> bool {
        self.prober.take_if(|prober| prober == policy_uid).is_some()
    }
}
