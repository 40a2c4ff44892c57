//! What one installation tells its controller.

use std::time::Duration;

use cloche_api::Caps;
use cloche_lifecycle::{QueueLimits, Timing};
use cloche_protocol::tokens::{PublicKey, SigningKey};

use crate::PodTemplate;

#[derive(Clone, Debug)]
pub struct Settings {
    /// Where policies, sessions and browser pods live.
    pub session_namespace: String,
    /// Further tenants' namespaces.
    pub other_namespaces: Vec<String>,
    pub caps: Option<Caps>,
    /// Where the controller, the gateway and the proxy run.
    pub system_namespace: String,
    /// Their `app.kubernetes.io/instance` label.
    pub instance: String,
    /// The proxy's Service. Its ports are named `proxy` and `canary`.
    pub egress_service: String,
    /// The Lease that elects the leader.
    pub lease: String,
    pub lease_duration: Duration,
    pub browser_image: String,
    /// The image of headed pods.
    pub headed_image: String,
    pub browser_pull_policy: String,
    pub browser_service_account: String,
    /// The port on which a browser listens in its pod.
    pub browser_port: u16,
    pub pod_template: PodTemplate,
    pub isolation_proof: bool,
    /// Whether a pod is started for the proof alone, in a namespace that has had none.
    pub isolation_probe: bool,
    /// From first sight of a session until it is ready.
    pub start_timeout: Duration,
    /// For one exchange with a browser.
    pub link_timeout: Duration,
    /// How long a bound browser may stay silent before its session fails.
    pub unreachable_timeout: Duration,
    /// For each policy's `maxSessions`, and for each namespace's quota.
    pub queue: QueueLimits,
}

impl Settings {
    pub(crate) fn timing(&self) -> Timing {
        let Self { start_timeout, unreachable_timeout, isolation_proof, .. } = *self;
        Timing {
            start_timeout,
            unreachable_timeout,
            isolation_proof,
            recheck: Duration::from_secs(2),
        }
    }
}

#[derive(Clone)]
pub struct Keys {
    pub controller: SigningKey,
    pub egress: SigningKey,
    pub gateway: PublicKey,
}

#[cfg(test)]
impl Settings {
    pub(crate) fn example() -> Self {
        Self {
            session_namespace: "agents".into(),
            other_namespaces: Vec::new(),
            caps: None,
            system_namespace: "cloche-system".into(),
            instance: "cloche".into(),
            egress_service: "cloche-egress".into(),
            lease: "cloche-controller".into(),
            lease_duration: Duration::from_secs(30),
            browser_image: "cloche-browser:1".into(),
            headed_image: "cloche-browser:1-headed".into(),
            browser_pull_policy: "IfNotPresent".into(),
            browser_service_account: "cloche-browser".into(),
            browser_port: 9222,
            pod_template: PodTemplate::default(),
            isolation_proof: true,
            isolation_probe: true,
            start_timeout: Duration::from_secs(180),
            link_timeout: Duration::from_secs(10),
            unreachable_timeout: Duration::from_secs(120),
            queue: QueueLimits { length: 2, timeout: Duration::from_secs(15) },
        }
    }
}
