//! One local session from start to end. This is the controller's part, on a laptop.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::{Placement, Policy};
use cloche_protocol::Binding;
use cloche_protocol::link::{Endpoint, Link};
use cloche_protocol::tokens::Scope;
use tokio::sync::watch;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Machine;
use super::child::Child;
use crate::{NewSession, Phase, Session};

const LINK_DEADLINE: Duration = Duration::from_secs(60);

type Fault = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Life {
    pub machine: Arc<Machine>,
    pub new: NewSession,
    pub policy: Arc<Policy>,
    pub ttl: Duration,
    pub report: watch::Sender<Session>,
    pub end: CancellationToken,
}

impl Life {
    pub async fn run(self) {
        let _ended = self.end.clone().drop_guard();
        let uid = uuid::Uuid::new_v4().to_string();
        let (outcome, child) = match Child::spawn(&self.machine, &self.new.id, &uid) {
            Ok(mut child) => (self.supervise(&mut child, &uid).await, Some(child)),
            Err(cause) => (Err(format!("cannot run cloche browser: {cause}").into()), None),
        };
        self.machine.directory.remove(&uid);
        match &outcome {
            Ok(reason) => {
                tracing::info!(session = self.new.id, reason, "session ended");
                self.end.cancel();
            }
            Err(cause) => {
                tracing::warn!(session = self.new.id, %cause, "session failed");
                self.report.send_modify(|session| {
                    session.phase = Phase::Failed;
                    session.reason = Some(cause.to_string());
                    session.endpoint = None;
                });
            }
        }
        if let Some(child) = child {
            child.finish().await;
        }
        self.set_ports(Vec::new());
        // A failed session stays listed for a while, so that its user learns the cause.
        let _ = timeout(self.policy.limits.idle_timeout.duration(), self.end.cancelled()).await;
    }

    /// Gives why the session ended as it should, or how it failed.
    async fn supervise(&self, child: &mut Child, uid: &str) -> Result<&'static str, Fault> {
        let work = async {
            let link = self.start(child, uid).await?;
            tokio::select! {
                () = self.until_idle(&link) => Ok("idle"),
                cause = child.exit() => Err(cause.into()),
            }
        };
        tokio::select! {
            biased;
            () = self.end.cancelled() => Ok("closed"),
            () = sleep(self.ttl) => Ok("expired"),
            outcome = work => outcome,
        }
    }

    async fn start(&self, child: &mut Child, uid: &str) -> Result<Link, Fault> {
        let Self { machine, new, policy, .. } = self;
        let ready = child.ready().await?;
        self.set_ports(ready.ports);
        let endpoint = Endpoint {
            address: ready.address,
            pod_id: uid.to_owned(),
            fingerprint: Some(ready.fingerprint),
        };
        machine.directory.set(uid, &new.id, policy.clone());
        let binding = Binding {
            session_uid: uid.to_owned(),
            policy: Policy::clone(policy),
            policy_version: 1,
            placement: Placement::Local,
            egress_token: machine.egress_key.egress_token(uid)?,
            start_url: new.start_url.clone(),
            viewport: new.viewport.unwrap_or_default(),
            setup: Default::default(),
        };
        let key = &machine.controller_key;
        let link = Link::connect(&endpoint, key, Scope::Control, LINK_DEADLINE).await?;
        link.bind(key.binding(uid, &binding)?, LINK_DEADLINE).await?;
        tracing::info!(session = new.id, policy = policy.name, "session opened");
        self.report.send_modify(|session| {
            session.phase = Phase::Active;
            session.endpoint = Some(endpoint);
        });
        Ok(link)
    }

    async fn until_idle(&self, link: &Link) {
        let limit = self.policy.limits.idle_timeout.duration();
        let mut left = limit;
        while !left.is_zero() {
            sleep(left).await;
            // A browser that cannot give its status is of no use to anyone.
            let Ok(status) = link.status(LINK_DEADLINE).await else { return };
            left = limit.saturating_sub(Duration::from_millis(status.idle_millis));
        }
    }

    fn set_ports(&self, ports: Vec<u16>) {
        let mut slots = self.machine.slots();
        let ours = self.report.subscribe();
        if let Some(slot) = slots.get_mut(&self.new.id).filter(|s| s.state.same_channel(&ours)) {
            slot.ports = ports;
        }
    }
}
