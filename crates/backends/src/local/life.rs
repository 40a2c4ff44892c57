//! One local session from start to end. This is the controller's part, on a laptop.

use std::sync::Arc;
use std::time::Duration;

use cloche_policy::{Placement, Policy};
use cloche_protocol::link::{Endpoint, Link};
use cloche_protocol::tokens::Scope;
use cloche_protocol::{Binding, Status};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::Machine;
use super::child::Child;
use super::slot::Slot;
use cloche_sessions::{NewSession, Phase};

const LINK_DEADLINE: Duration = Duration::from_secs(60);
/// How soon a call takes back a wish to be suspended.
const IDLE_RECHECK: Duration = Duration::from_millis(500);

const REMEMBERED_ENDINGS: usize = 1000;

type Fault = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Life {
    pub machine: Arc<Machine>,
    pub new: NewSession,
    pub policy: Arc<Policy>,
    pub expiry: Instant,
    pub slot: Arc<Slot>,
}

/// Why a browser is no longer needed.
enum Parting {
    Ended(&'static str),
    Suspended,
}

impl Life {
    pub async fn run(self) {
        let Slot { state, end, gone, .. } = &*self.slot;
        let _over = [end, gone].map(|token| token.clone().drop_guard());
        let mut resumed = false;
        while self.run_browser(resumed).await {
            let mut state = state.subscribe();
            let woken = async { drop(state.wait_for(|it| it.phase == Phase::Starting).await) };
            tokio::select! {
                biased;
                reason = self.ending() => {
                    return tracing::info!(session = self.new.id, reason, "session ended");
                }
                () = woken => resumed = true,
            }
        }
        // A failed session stays listed for a while, so that its user learns the cause.
        let _ = timeout(self.policy.limits.idle_timeout.duration(), end.cancelled()).await;
    }

    /// Runs one browser to its end. True when the session may get another.
    async fn run_browser(&self, resumed: bool) -> bool {
        let _only_one = self.slot.browser.lock().await;
        let headed = self.slot.session().settings.headed;
        let warm = if headed { None } else { self.machine.warm.take().await };
        let child = warm.map_or_else(|| Child::spawn(&self.machine, &self.new.id, headed), Ok);
        let (outcome, child) = match child {
            Ok(mut child) => {
                let uid = child.pod_id.clone();
                self.slot.ports.send_replace(child.ports());
                let outcome = self.supervise(&mut child, &uid, resumed).await;
                self.machine.directory.remove(&uid);
                (outcome, Some(child))
            }
            Err(cause) => (Err(format!("cannot run cloche browser: {cause}").into()), None),
        };
        let lives_on = match outcome {
            Ok(Parting::Suspended) => true,
            Ok(Parting::Ended(reason)) => {
                tracing::info!(session = self.new.id, reason, "session ended");
                self.slot.end.cancel();
                false
            }
            Err(cause) => {
                tracing::warn!(session = self.new.id, %cause, "the browser failed");
                // What was saved is still there, so a resume that fails loses nothing.
                let is_saved = resumed && self.slot.session().phase != Phase::Active;
                self.slot.state.send_modify(|session| {
                    session.phase = if is_saved { Phase::Suspended } else { Phase::Failed };
                    session.reason = Some(cause.to_string());
                    session.endpoint = None;
                    session.wants_suspend = false;
                });
                is_saved
            }
        };
        if let Some(child) = child {
            child.finish().await;
        }
        self.slot.ports.send_replace(Vec::new());
        lives_on
    }

    async fn ending(&self) -> &'static str {
        tokio::select! {
            () = self.slot.end.cancelled() => "closed",
            () = sleep_until(self.expiry) => "expired",
        }
    }

    async fn supervise(
        &self,
        child: &mut Child,
        uid: &str,
        resumed: bool,
    ) -> Result<Parting, Fault> {
        let work = async {
            let link = self.start(child, uid, resumed).await?;
            let mut state = self.slot.state.subscribe();
            let freed = async { drop(state.wait_for(|it| it.endpoint.is_none()).await) };
            tokio::select! {
                biased;
                () = freed => Ok(Parting::Suspended),
                idle = self.until_idle(link) => idle.map(|()| {
                    let mut idled = self.machine.idled();
                    idled.truncate(REMEMBERED_ENDINGS);
                    idled.push_front((self.new.id.clone(), self.slot.session().created_at));
                    Parting::Ended("idle")
                }),
                cause = child.exit() => Err(cause.into()),
            }
        };
        tokio::select! {
            biased;
            reason = self.ending() => Ok(Parting::Ended(reason)),
            outcome = work => outcome,
        }
    }

    async fn start(&self, child: &mut Child, uid: &str, resumed: bool) -> Result<Link, Fault> {
        let Self { machine, new, policy, .. } = self;
        let ready = child.ready().await?;
        self.slot.ports.send_replace(ready.ports);
        let endpoint = Endpoint {
            address: ready.address,
            pod_id: uid.to_owned(),
            fingerprint: Some(ready.fingerprint),
        };
        let settings = self.slot.session().settings;
        let persona = settings.proxy_persona.as_deref();
        machine.directory.set_with(uid, &new.id, persona, policy.clone());
        let binding = Binding {
            session_uid: uid.to_owned(),
            policy: Policy::clone(policy).for_browser(persona.is_some()),
            policy_version: 1,
            placement: Placement::Local,
            egress_token: machine.egress_key.egress_token(uid)?,
            start_url: new.start_url.clone(),
            viewport: new.viewport.unwrap_or_default(),
            setup: settings.setup(resumed),
        };
        let key = &machine.controller_key;
        let link = Link::connect(&endpoint, key, Scope::Control, LINK_DEADLINE).await?;
        link.bind(key.binding(uid, &binding)?, LINK_DEADLINE).await?;
        tracing::info!(session = new.id, policy = policy.name, resumed, "session opened");
        self.slot.state.send_modify(|session| {
            session.phase = Phase::Active;
            session.endpoint = Some(endpoint);
            session.awaits_restore = binding.setup.awaits_restore;
        });
        Ok(link)
    }

    /// Under `suspendAfter` an idle session asks to be suspended, and this goes on.
    async fn until_idle(&self, mut link: Link) -> Result<(), Fault> {
        let limits = &self.policy.limits;
        let limit = limits.suspend_after.unwrap_or(limits.idle_timeout).duration();
        let mut left = limit;
        while !left.is_zero() {
            sleep(left).await;
            let status = match link.status(LINK_DEADLINE).await {
                Ok(status) => status,
                Err(_) => self.status_by_new_link(&mut link).await?,
            };
            left = limit.saturating_sub(Duration::from_millis(status.idle_millis));
            if limits.suspend_after.is_some() {
                self.slot.state.send_modify(|session| {
                    session.wants_suspend = left.is_zero() && session.phase == Phase::Active;
                });
                left = left.max(IDLE_RECHECK);
            }
        }
        Ok(())
    }

    /// One missed answer, as after a laptop's sleep, says nothing of the browser.
    async fn status_by_new_link(&self, link: &mut Link) -> Result<Status, Fault> {
        // If its process has ended, that is heard of first, and says more.
        sleep(Duration::from_secs(2)).await;
        let endpoint = self.slot.session().endpoint.ok_or("the browser has gone")?;
        let key = &self.machine.controller_key;
        let status = async {
            *link = Link::connect(&endpoint, key, Scope::Control, LINK_DEADLINE).await?;
            link.status(LINK_DEADLINE).await
        };
        Ok(status.await.map_err(|cause| format!("the browser has stopped answering: {cause}"))?)
    }
}
