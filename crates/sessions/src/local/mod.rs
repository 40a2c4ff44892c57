//! Sessions on this machine: a child `cloche browser` each, behind a proxy in this process.

mod child;
mod life;
mod slot;

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use async_trait::async_trait;
use cloche_api::Values;
use cloche_egress::{Blocklists, Directory, PersonaSource, Personas, Proxy, Reporter};
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure};
use jiff::Timestamp;
use secrecy::SecretString;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::slot::{Slot, not_found};
use crate::{
    Backend, NewSession, Phase, Reported, Sandbox, Session, SessionSettings, choose_policy, secret,
};

const FLUSH_DEADLINE: Duration = Duration::from_secs(3);

pub struct LocalConfig {
    pub policies: Vec<Policy>,
    pub secrets: Values,
    pub blocklists: Blocklists,
    /// The `cloche` binary.
    pub program: PathBuf,
    pub chromium: PathBuf,
    /// Where each session gets a folder of its own.
    pub data_dir: PathBuf,
    /// The gateway's port, which no policy may open.
    pub gateway_port: Option<u16>,
}

pub struct LocalBackend(Arc<Machine>);

/// What all sessions share.
struct Machine {
    policies: Vec<Arc<Policy>>,
    secrets: Values,
    reporter: Reporter,
    verdicts: Mutex<Option<mpsc::Receiver<Reported>>>,
    program: PathBuf,
    chromium: PathBuf,
    data_dir: PathBuf,
    sandbox: Sandbox,
    controller_key: SigningKey,
    gateway_key: SigningKey,
    egress_key: SigningKey,
    proxy: SocketAddr,
    directory: Directory,
    personas: Personas,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    lives: TaskTracker,
    stop: CancellationToken,
}

impl LocalBackend {
    pub async fn start(config: LocalConfig) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(&config.data_dir)?;
        child::private_folder(&config.data_dir)?.close()?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let key = || SigningKey::generate().map_err(io::Error::other);
        // Chromium refuses to start its sandbox as root.
        let root = rustix::process::geteuid().is_root();
        let (reporter, batches) = Reporter::new();
        let (deliver, verdicts) = mpsc::channel(1);
        tokio::spawn(batches.hand_to(deliver));
        let machine = Arc::new(Machine {
            secrets: config.secrets,
            reporter: reporter.clone(),
            verdicts: Mutex::new(Some(verdicts)),
            policies: config.policies.into_iter().map(Arc::new).collect(),
            program: config.program,
            chromium: config.chromium,
            data_dir: std::path::absolute(config.data_dir)?,
            sandbox: if root { Sandbox::None } else { Sandbox::Chromium },
            controller_key: key()?,
            gateway_key: key()?,
            egress_key: key()?,
            proxy: listener.local_addr()?,
            directory: Directory::default(),
            personas: Personas::default(),
            slots: Mutex::default(),
            lives: TaskTracker::new(),
            stop: CancellationToken::new(),
        });
        let ours = machine.clone();
        let is_own = move |port| {
            [config.gateway_port, Some(ours.proxy.port())].contains(&Some(port))
                || ours.slots().values().any(|slot| slot.ports.borrow().contains(&port))
        };
        let key = machine.egress_key.public().clone();
        let proxy = Proxy::new(key, machine.directory.clone(), Placement::Local)
            .with_blocklists(config.blocklists)
            .with_personas(machine.personas.clone())
            .with_reporter(reporter);
        tokio::spawn(proxy.with_own_ports(is_own).serve(listener, machine.stop.clone()));
        Ok(Self(machine))
    }

    pub fn sandbox(&self) -> Sandbox {
        self.0.sandbox
    }

    /// The session's slot, and whether this call made it.
    fn claim(
        &self,
        new: NewSession,
        settings: SessionSettings,
    ) -> Result<(Arc<Slot>, bool), Failure> {
        let machine = &self.0;
        let policy = machine.policy(&new.namespace, &new.policy)?;
        settings.check(&policy)?;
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
            policy: policy.name.clone(),
            phase: Phase::Starting,
            reason: None,
            created_at,
            expires_at: created_at.checked_add(ttl).ok(),
            sandbox: Some(machine.sandbox),
            network_isolated: false,
            endpoint: None,
            settings,
            viewport: new.viewport.unwrap_or_default(),
            wants_suspend: false,
        };
        let slot = Arc::new(Slot::new(session, machine.stop.child_token()));
        slots.insert(new.id.clone(), slot.clone());
        let expiry = Instant::now() + ttl;
        let life = life::Life { machine: machine.clone(), new, policy, expiry, slot: slot.clone() };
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

    fn slot(&self, id: &str) -> Result<Arc<Slot>, Failure> {
        let slot = self.0.slots().get(id).filter(|slot| slot.is_current()).cloned();
        slot.ok_or_else(|| not_found(id))
    }
}

impl Machine {
    fn slots(&self) -> MutexGuard<'_, HashMap<String, Arc<Slot>>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn policy(&self, namespace: &str, name: &str) -> Result<Arc<Policy>, Failure> {
        choose_policy(&self.policies, Some(&format!("{namespace}/{name}")))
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

#[async_trait]
impl Backend for LocalBackend {
    fn placement(&self) -> Placement {
        Placement::Local
    }

    fn gateway_key(&self) -> &SigningKey {
        &self.0.gateway_key
    }

    fn policies(&self) -> Vec<Arc<Policy>> {
        self.0.policies.clone()
    }

    async fn secret(&self, policy: &Policy, rule: &SecretRule) -> Result<SecretString, Failure> {
        let value =
            self.0.secrets.get(&policy.namespace, &rule.secret_key_ref).ok_or_else(|| {
                let message = format!("no policy file holds the Secret behind {:?}.", rule.name);
                Failure::new(Code::BlockedByPolicy, message)
            })?;
        secret::as_text(rule, value)
    }

    fn take_verdicts(&self) -> Option<mpsc::Receiver<Reported>> {
        self.0.verdicts.lock().ok()?.take()
    }

    fn use_personas(&self, source: Arc<dyn PersonaSource>) {
        self.0.personas.set(source);
    }

    async fn open_with(
        &self,
        new: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure> {
        let (slot, ours) = self.claim(new, settings)?;
        let abandon = ours.then(|| slot.end.clone().drop_guard());
        let session = slot.started().await?;
        if let Some(guard) = abandon {
            guard.disarm();
        }
        Ok(session)
    }

    async fn suspend(&self, id: &str) -> Result<(), Failure> {
        self.slot(id)?.suspend().await
    }

    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure> {
        let slot = self.slot(id)?;
        let before = slot.session();
        self.wake(&slot, headed)?;
        slot.started().await.inspect_err(|_| {
            if before.phase == Phase::Suspended {
                slot.state.send_modify(|it| it.settings.headed = before.settings.headed);
            }
        })
    }

    async fn get(&self, id: &str) -> Result<Session, Failure> {
        Ok(self.slot(id)?.session())
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        let slots = self.0.slots();
        Ok(slots.values().filter(|slot| slot.is_current()).map(|slot| slot.session()).collect())
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        let slot = self.slot(id)?;
        slot.end.cancel();
        slot.gone.cancelled().await;
        Ok(())
    }

    async fn shut_down(&self) {
        self.0.stop.cancel();
        self.0.lives.close();
        self.0.lives.wait().await;
        drop(self.take_verdicts());
        self.0.reporter.flush(FLUSH_DEADLINE).await;
    }
}
