//! Gives a session one of its policy's places, in its turn.

use std::collections::HashMap;
use std::future::ready;
use std::sync::Arc;

use cloche_policy::Policy;
use cloche_protocol::{Code, Failure};
use jiff::Timestamp;
use tokio::time::Instant;

use super::LocalBackend;
use super::life::Life;
use super::slot::Slot;
use cloche_sessions::{NewSession, Phase, Session, SessionSettings};

impl LocalBackend {
    /// The session's slot, and whether this call made it.
    pub(super) async fn enter(
        &self,
        new: NewSession,
        settings: SessionSettings,
    ) -> Result<(Arc<Slot>, bool), Failure> {
        let policy = self.0.policy(&new.namespace, &new.policy)?;
        settings.check(&policy)?;
        if let Ok(slot) = self.slot(&new.id) {
            return Ok((slot, false));
        }
        self.in_turn(&policy, || self.claim(new.clone(), settings.clone(), policy.clone())).await
    }

    pub(super) async fn wake_in_turn(
        &self,
        slot: &Slot,
        headed: Option<bool>,
    ) -> Result<(), Failure> {
        let session = slot.session();
        if session.phase != Phase::Suspended {
            return Ok(());
        }
        let policy = self.0.policy(&session.namespace, &session.policy)?;
        self.in_turn(&policy, || self.wake(slot, headed)).await
    }

    async fn in_turn<T>(
        &self,
        policy: &Policy,
        attempt: impl Fn() -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        if policy.limits.max_sessions == 0 {
            return attempt();
        }
        let line = format!("{}/{}", policy.namespace, policy.name);
        self.0.queues.in_turn(&line, || ready(attempt())).await
    }

    fn claim(
        &self,
        new: NewSession,
        settings: SessionSettings,
        policy: Arc<Policy>,
    ) -> Result<(Arc<Slot>, bool), Failure> {
        let machine = &self.0;
        let mut slots = machine.slots();
        if machine.stop.is_cancelled() {
            return Err(Failure::new(Code::Unavailable, "Cloche is shutting down."));
        }
        slots.retain(|_, slot| !slot.gone.is_cancelled());
        if let Some(slot) = slots.get(&new.id).filter(|slot| slot.is_current()) {
            return Ok((slot.clone(), false));
        }
        check_room(&slots, &policy)?;
        let ttl = new.ttl.map_or(policy.limits.ttl, |ttl| ttl.min(policy.limits.ttl)).duration();
        let created_at = Timestamp::now();
        let session = Session {
            namespace: policy.namespace.clone(),
            id: new.id.clone(),
            name: new.name.clone(),
            owner: new.owner.clone(),
            policy: policy.name.clone(),
            phase: Phase::Starting,
            reason: None,
            created_at,
            expires_at: created_at.checked_add(ttl).ok(),
            sandbox: machine.cdp_url.is_none().then_some(machine.sandbox),
            network_isolated: false,
            endpoint: None,
            settings,
            viewport: new.viewport.unwrap_or_default(),
            awaits_restore: false,
            wants_suspend: false,
            is_evicted: false,
        };
        let slot = Arc::new(Slot::new(session, machine.stop.child_token()));
        slots.insert(new.id.clone(), slot.clone());
        let expiry = Instant::now() + ttl;
        let life = Life { machine: machine.clone(), new, policy, expiry, slot: slot.clone() };
        machine.lives.spawn(life.run());
        Ok((slot, true))
    }

    /// Takes a place for a suspended session. Its task does the rest.
    fn wake(&self, slot: &Slot, headed: Option<bool>) -> Result<(), Failure> {
        let slots = self.0.slots();
        let session = slot.session();
        if session.phase == Phase::Suspended {
            check_room(&slots, &*self.0.policy(&session.namespace, &session.policy)?)?;
            slot.state.send_modify(|session| {
                session.phase = Phase::Starting;
                session.reason = None;
                session.settings.headed = headed.unwrap_or(session.settings.headed);
            });
        }
        Ok(())
    }
}

fn check_room(slots: &HashMap<String, Arc<Slot>>, policy: &Policy) -> Result<(), Failure> {
    let most = policy.limits.max_sessions;
    if slots.values().filter(|slot| slot.holds_place_of(policy)).count() < most as usize {
        return Ok(());
    }
    let message = format!(
        "policy {:?} allows {most} sessions at once (limits.maxSessions). Close one, or wait for \
         one to end.",
        policy.name
    );
    Err(Failure::new(Code::LimitExceeded, message))
}
