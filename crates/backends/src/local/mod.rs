//! Sessions on this machine: a child `cloche browser` each, behind a proxy in this process.

mod child;
mod folder;
mod life;
mod places;
mod slot;
mod warm;

use std::collections::{HashMap, VecDeque};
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
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::slot::Slot;
use crate::queue::Queues;
use crate::{QueueLimits, secret};
use cloche_egress::Reported;
use cloche_sessions::not_found;
use cloche_sessions::{
    Backend, EgressLink, NewSession, Phase, PolicySource, Sandbox, Session, SessionControl,
    SessionSettings, SessionSource, choose_policy,
};

const FLUSH_DEADLINE: Duration = Duration::from_secs(3);
const ROOM_RECHECK: Duration = Duration::from_millis(25);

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

#[derive(Default)]
pub struct LocalOptions {
    /// How many browsers are started ahead of their sessions.
    pub warm_browsers: usize,
    /// Whether a warm browser is replaced only once no session has a browser. It suits one client.
    pub refills_only_when_idle: bool,
    /// For a policy that is at its `maxSessions`.
    pub queue: QueueLimits,
    /// A running Chrome, which sessions use in place of browsers of their own. None is kept warm.
    pub cdp_url: Option<String>,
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
    cdp_url: Option<String>,
    data_dir: PathBuf,
    sandbox: Sandbox,
    controller_key: SigningKey,
    gateway_key: SigningKey,
    egress_key: SigningKey,
    proxy: SocketAddr,
    directory: Directory,
    personas: Personas,
    slots: Mutex<HashMap<String, Arc<Slot>>>,
    /// The latest sessions that ended by being idle: their ids, and when they were made.
    idled: Mutex<VecDeque<(String, Timestamp)>>,
    queues: Queues,
    warm: warm::Warm,
    lives: TaskTracker,
    stop: CancellationToken,
}

impl LocalBackend {
    pub async fn start(config: LocalConfig) -> io::Result<Self> {
        Self::start_with(config, LocalOptions::default()).await
    }

    pub async fn start_with(config: LocalConfig, options: LocalOptions) -> io::Result<Self> {
        DirBuilder::new().recursive(true).mode(0o700).create(&config.data_dir)?;
        folder::Folder::create(&config.data_dir)?.remove().await;
        folder::remove_abandoned(&config.data_dir).await?;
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
            cdp_url: options.cdp_url,
            data_dir: std::path::absolute(config.data_dir)?,
            sandbox: if root { Sandbox::None } else { Sandbox::Chromium },
            controller_key: key()?,
            gateway_key: key()?,
            egress_key: key()?,
            proxy: listener.local_addr()?,
            directory: Directory::default(),
            personas: Personas::default(),
            slots: Mutex::default(),
            idled: Mutex::default(),
            queues: Queues::new(options.queue, ROOM_RECHECK),
            warm: Default::default(),
            lives: TaskTracker::new(),
            stop: CancellationToken::new(),
        });
        let ours = machine.clone();
        let is_own = move |port| {
            [config.gateway_port, Some(ours.proxy.port())].contains(&Some(port))
                || ours.warm.listens_on(port)
                || ours.slots().values().any(|slot| slot.ports.borrow().contains(&port))
        };
        let key = machine.egress_key.public().clone();
        let proxy = Proxy::new(key, machine.directory.clone(), Placement::Local)
            .with_blocklists(config.blocklists)
            .with_personas(machine.personas.clone())
            .with_reporter(reporter);
        tokio::spawn(proxy.with_own_ports(is_own).serve(listener, machine.stop.clone()));
        if machine.cdp_url.is_none() {
            let only_when_idle = options.refills_only_when_idle;
            machine.lives.spawn(warm::keep(machine.clone(), options.warm_browsers, only_when_idle));
        }
        Ok(Self(machine))
    }

    pub fn sandbox(&self) -> Sandbox {
        self.0.sandbox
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

    fn idled(&self) -> MutexGuard<'_, VecDeque<(String, Timestamp)>> {
        self.idled.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn policy(&self, namespace: &str, name: &str) -> Result<Arc<Policy>, Failure> {
        choose_policy(&self.policies, Some(&format!("{namespace}/{name}")))
    }
}

impl Backend for LocalBackend {
    fn placement(&self) -> Placement {
        Placement::Local
    }

    fn gateway_key(&self) -> &SigningKey {
        &self.0.gateway_key
    }
}

#[async_trait]
impl PolicySource for LocalBackend {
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
}

#[async_trait]
impl SessionSource for LocalBackend {
    async fn get(&self, id: &str) -> Result<Session, Failure> {
        Ok(self.slot(id)?.session())
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        let slots = self.0.slots();
        Ok(slots.values().filter(|slot| slot.is_current()).map(|slot| slot.session()).collect())
    }

    fn why_ended(&self, id: &str, _: &str, created_at: Timestamp) -> Option<&'static str> {
        let is_it = |(own, at): &(String, Timestamp)| {
            own == id && at.as_millisecond() == created_at.as_millisecond()
        };
        self.0.idled().iter().any(is_it).then_some("it was idle for limits.idleTimeout")
    }
}

#[async_trait]
impl SessionControl for LocalBackend {
    async fn open_with(
        &self,
        new: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure> {
        let (slot, ours) = self.enter(new, settings).await?;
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
        self.wake_in_turn(&slot, headed).await?;
        slot.started().await.inspect_err(|_| {
            if before.phase == Phase::Suspended {
                slot.state.send_modify(|it| it.settings.headed = before.settings.headed);
            }
        })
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

impl EgressLink for LocalBackend {
    fn take_verdicts(&self) -> Option<mpsc::Receiver<Reported>> {
        self.0.verdicts.lock().ok()?.take()
    }

    fn use_personas(&self, source: Arc<dyn PersonaSource>) {
        self.0.personas.set(source);
    }
}
