//! Sessions on this machine: a child `cloche browser` each, behind a proxy in this process.

mod child;
mod life;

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
use cloche_egress::{Blocklists, Directory, Proxy, Reporter};
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure};
use jiff::Timestamp;
use secrecy::SecretString;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::{Backend, NewSession, Phase, Reported, Sandbox, Session, choose_policy, secret};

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
    slots: Mutex<HashMap<String, Slot>>,
    lives: TaskTracker,
    stop: CancellationToken,
}

#[derive(Clone)]
struct Slot {
    /// Closes once the child and its folder are gone.
    state: watch::Receiver<Session>,
    end: CancellationToken,
    ports: Vec<u16>,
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
            slots: Mutex::default(),
            lives: TaskTracker::new(),
            stop: CancellationToken::new(),
        });
        let ours = machine.clone();
        let is_own = move |port| {
            [config.gateway_port, Some(ours.proxy.port())].contains(&Some(port))
                || ours.slots().values().any(|slot| slot.ports.contains(&port))
        };
        let key = machine.egress_key.public().clone();
        let proxy = Proxy::new(key, machine.directory.clone(), Placement::Local)
            .with_blocklists(config.blocklists)
            .with_reporter(reporter);
        tokio::spawn(proxy.with_own_ports(is_own).serve(listener, machine.stop.clone()));
        Ok(Self(machine))
    }

    pub fn sandbox(&self) -> Sandbox {
        self.0.sandbox
    }

    /// The session's slot, and whether this call made it.
    fn claim(&self, new: NewSession) -> Result<(Slot, bool), Failure> {
        let machine = &self.0;
        let in_full = format!("{}/{}", new.namespace, new.policy);
        let policy = choose_policy(&machine.policies, Some(&in_full))?;
        let mut slots = machine.slots();
        if machine.stop.is_cancelled() {
            return Err(Failure::new(Code::Unavailable, "Cloche is shutting down."));
        }
        slots.retain(|_, slot| slot.state.has_changed().is_ok());
        if let Some(slot) = slots.get(&new.id).filter(|slot| slot.is_current()) {
            return Ok((slot.clone(), false));
        }
        let running = slots.values().filter(|slot| {
            let session = slot.state.borrow();
            slot.is_current()
                && (&session.namespace, &session.policy) == (&policy.namespace, &policy.name)
                && session.phase != Phase::Failed
        });
        let most = policy.limits.max_sessions;
        if running.count() >= most as usize {
            let message = format!(
                "policy {:?} allows {most} sessions at once (limits.maxSessions). Close one, or \
                 wait for one to end.",
                policy.name
            );
            return Err(Failure::new(Code::LimitExceeded, message));
        }
        let ttl = new.ttl.map_or(policy.limits.ttl, |ttl| ttl.min(policy.limits.ttl)).duration();
        let created_at = Timestamp::now();
        let (report, state) = watch::channel(Session {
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
        });
        let end = machine.stop.child_token();
        let slot = Slot { state, end: end.clone(), ports: Vec::new() };
        slots.insert(new.id.clone(), slot.clone());
        let life = life::Life { machine: machine.clone(), new, policy, ttl, report, end };
        machine.lives.spawn(life.run());
        Ok((slot, true))
    }

    fn slot(&self, id: &str) -> Result<Slot, Failure> {
        let slot = self.0.slots().get(id).filter(|slot| slot.is_current()).cloned();
        slot.ok_or_else(|| not_found(id))
    }
}

impl Machine {
    fn slots(&self) -> MutexGuard<'_, HashMap<String, Slot>> {
        self.slots.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Slot {
    fn is_current(&self) -> bool {
        !self.end.is_cancelled()
    }
}

fn not_found(id: &str) -> Failure {
    let message = format!("there is no session {id:?}. It may have expired. Open a new one.");
    Failure::new(Code::SessionNotFound, message)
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

    async fn open(&self, new: NewSession) -> Result<Session, Failure> {
        let id = new.id.clone();
        let (mut slot, ours) = self.claim(new)?;
        let abandon = ours.then(|| slot.end.clone().drop_guard());
        let started = slot.state.wait_for(|session| session.phase != Phase::Starting).await;
        let session = started.map_err(|_| not_found(&id))?.clone();
        if let Some(reason) = session.reason {
            let message = format!("the browser did not start: {reason}");
            return Err(Failure::new(Code::SessionFailed, message));
        }
        if let Some(guard) = abandon {
            guard.disarm();
        }
        Ok(session)
    }

    async fn get(&self, id: &str) -> Result<Session, Failure> {
        Ok(self.slot(id)?.state.borrow().clone())
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        let slots = self.0.slots();
        let current = slots.values().filter(|slot| slot.is_current());
        Ok(current.map(|slot| slot.state.borrow().clone()).collect())
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        let mut slot = self.slot(id)?;
        slot.end.cancel();
        while slot.state.changed().await.is_ok() {}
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
