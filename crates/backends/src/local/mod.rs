//! Sessions on this machine: a child `cloche browser` each, behind a proxy in this process.

mod browser;
mod child;
mod folder;
mod handle;
mod session;
mod warm;

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::io;
use std::net::Ipv4Addr;
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use cloche_api::Values;
use cloche_egress::{
    Blocklists, CompanyNetwork, Directory, Lookup, LookupSource, Proxy, Reported, Reporter,
};
use cloche_lifecycle::{Capacity, Observed, QueueLimits};
use cloche_policy::secrets::SecretRule;
use cloche_policy::{Placement, Policy};
use cloche_protocol::egress::ClientCertificate;
use cloche_protocol::tokens::SigningKey;
use cloche_protocol::{Code, Failure};
use cloche_sessions::{
    Backend, EgressLink, NewSession, Phase, PolicySource, Sandbox, Session, SessionControl,
    SessionSettings, SessionSource, choose_policy, not_found,
};
use jiff::Timestamp;
use parking_lot::Mutex;
use secrecy::SecretString;
use tokio::net::TcpListener;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use self::child::{Launcher, Ports};
use self::handle::{Handle, Reply, Request};
use self::session::{Reconciler, Shared};
use self::warm::WarmPool;
use crate::secret;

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
    pub network: CompanyNetwork,
}

pub struct LocalBackend {
    secrets: Mutex<Values>,
    blocklists: Blocklists,
    gateway_key: SigningKey,
    /// None when sessions use a running Chrome.
    sandbox: Option<Sandbox>,
    reporter: Reporter,
    verdicts: Mutex<Option<mpsc::Receiver<Reported>>>,
    lookup: Lookup,
    shared: Arc<Shared>,
    sessions: Mutex<HashMap<String, Handle>>,
    tasks: TaskTracker,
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
        let (controller_key, gateway_key, egress_key) = (key()?, key()?, key()?);
        // Chromium refuses to start its sandbox as root.
        let has_sandbox = !rustix::process::geteuid().is_root();
        let sandbox = if has_sandbox { Sandbox::Chromium } else { Sandbox::None };
        let sandbox = options.cdp_url.is_none().then_some(sandbox);
        let (tasks, stop) = (TaskTracker::new(), CancellationToken::new());
        let (address, ports) = (listener.local_addr()?, Ports::default());
        let warm = Arc::new(WarmPool::new(Launcher {
            program: config.program,
            chromium: config.chromium,
            cdp_url: options.cdp_url,
            data_dir: std::path::absolute(config.data_dir)?,
            has_sandbox,
            controller_key: controller_key.public().clone(),
            gateway_key: gateway_key.public().clone(),
            proxy: address,
            ports: ports.clone(),
        }));
        let count = sandbox.map_or(0, |_| options.warm_browsers);
        tasks.spawn(warm.clone().keep(count, options.refills_only_when_idle, stop.clone()));

        let (reporter, batches) = Reporter::new();
        let (deliver, verdicts) = mpsc::channel(1);
        tokio::spawn(batches.hand_to(deliver));
        let is_own = move |port| {
            [config.gateway_port, Some(address.port())].contains(&Some(port))
                || ports.lock().values().any(|own| own.contains(&port))
        };
        let (directory, lookup) = (Directory::default(), Lookup::default());
        let proxy = Proxy::new(&egress_key, directory.clone(), Placement::Local)
            .map_err(io::Error::other)?
            .with_inspection(sandbox.is_some())
            .with_network(options.network)
            .with_blocklists(config.blocklists.clone())
            .with_lookup(lookup.clone())
            .with_reporter(reporter.clone());
        tokio::spawn(proxy.with_own_ports(is_own).serve(listener, stop.clone()));

        let (capacity, idled) = (Capacity::new(options.queue).into(), Mutex::default());
        let policies = watch::Sender::new(config.policies.into_iter().map(Arc::new).collect());
        Ok(Self {
            secrets: config.secrets.into(),
            blocklists: config.blocklists,
            gateway_key,
            sandbox,
            reporter,
            verdicts: Mutex::new(Some(verdicts)),
            lookup,
            shared: Shared {
                policies,
                warm,
                capacity,
                directory,
                controller_key,
                egress_key,
                idled,
            }
            .into(),
            sessions: Mutex::default(),
            tasks,
            stop,
        })
    }

    /// None when sessions use a running Chrome.
    pub fn sandbox(&self) -> Option<Sandbox> {
        self.sandbox
    }

    /// Live sessions take their policy's new version, and those of one that has gone end.
    pub fn replace_policies(&self, policies: Vec<Policy>, secrets: Values, config_maps: Values) {
        *self.secrets.lock() = secrets;
        self.blocklists.replace_config_maps(config_maps);
        self.shared.policies.send_replace(policies.into_iter().map(Arc::new).collect());
    }

    fn handle(&self, id: &str) -> Result<Handle, Failure> {
        let handle = self.sessions.lock().get(id).filter(|it| !it.end.is_cancelled()).cloned();
        handle.ok_or_else(|| not_found(id))
    }

    /// Starts the session's task, unless its id is taken. Also gives whether it did.
    fn create(
        &self,
        new: NewSession,
        settings: SessionSettings,
        opened: Reply,
    ) -> Result<(Handle, bool), Failure> {
        let policy =
            choose_policy(&self.policies(), Some(&format!("{}/{}", new.namespace, new.policy)))?;
        let mut sessions = self.sessions.lock();
        if self.stop.is_cancelled() {
            return Err(Failure::new(Code::Unavailable, "Cloche is shutting down."));
        }
        sessions.retain(|_, handle| !handle.end.is_cancelled());
        if let Some(handle) = sessions.get(&new.id) {
            return Ok((handle.clone(), false));
        }
        let (created_at, spec) = (Timestamp::now(), new.spec(settings.clone()));
        let viewport = spec.viewport;
        let seen = Observed::new(spec, policy.clone(), Placement::Local, created_at);
        let session = watch::Sender::new(Session {
            id: new.id.clone(),
            name: new.name,
            owner: new.owner,
            namespace: policy.namespace.clone(),
            policy: policy.name.clone(),
            phase: Phase::Starting,
            reason: None,
            created_at,
            expires_at: Some(seen.expires_at),
            sandbox: self.sandbox,
            network_isolated: false,
            endpoint: None,
            settings,
            viewport,
            awaits_restore: false,
            wants_suspend: false,
            is_evicted: false,
        });
        let (requests, received) = mpsc::channel(1);
        let handle =
            Handle { session, is_admitted: Arc::default(), requests, end: self.stop.child_token() };
        sessions.insert(new.id, handle.clone());
        let reconciler = Reconciler::new(self.shared.clone(), handle.clone(), seen, policy);
        self.tasks.spawn(reconciler.run(received, opened));
        Ok((handle, true))
    }
}

impl Backend for LocalBackend {
    fn placement(&self) -> Placement {
        Placement::Local
    }

    fn gateway_key(&self) -> &SigningKey {
        &self.gateway_key
    }
}

#[async_trait]
impl PolicySource for LocalBackend {
    fn policies(&self) -> Vec<Arc<Policy>> {
        self.shared.policies.borrow().clone()
    }

    async fn secret(&self, policy: &Policy, rule: &SecretRule) -> Result<SecretString, Failure> {
        let secrets = self.secrets.lock();
        let value = secrets.get(&policy.namespace, &rule.secret_key_ref).ok_or_else(|| {
            let message = format!("no policy file holds the Secret behind {:?}.", rule.name);
            Failure::new(Code::BlockedByPolicy, message)
        })?;
        secret::as_text(rule, value)
    }

    async fn client_certificate(
        &self,
        policy: &Policy,
        secret: &str,
    ) -> Result<ClientCertificate, Failure> {
        self.secrets.lock().client_certificate(&policy.namespace, secret).ok_or_else(|| {
            Failure::new(
                Code::BlockedByPolicy,
                format!("no policy file holds the Secret {secret:?}."),
            )
        })
    }
}

#[async_trait]
impl SessionSource for LocalBackend {
    async fn get(&self, id: &str) -> Result<Session, Failure> {
        self.handle(id)?.listed().ok_or_else(|| not_found(id))
    }

    async fn list(&self) -> Result<Vec<Session>, Failure> {
        Ok(self.sessions.lock().values().filter_map(Handle::listed).collect())
    }

    fn why_ended(&self, id: &str, _: &str, created_at: Timestamp) -> Option<&'static str> {
        let is_it = |(own, at): &(String, Timestamp)| {
            own == id && at.as_millisecond() == created_at.as_millisecond()
        };
        self.shared.idled.lock().iter().any(is_it).then_some("it was idle for limits.idleTimeout")
    }
}

#[async_trait]
impl SessionControl for LocalBackend {
    async fn open_with(
        &self,
        new: NewSession,
        settings: SessionSettings,
    ) -> Result<Session, Failure> {
        let (id, (opened, answer)) = (new.id.clone(), oneshot::channel());
        let (handle, is_ours) = self.create(new, settings, opened)?;
        if !is_ours {
            return handle.ask(Request::Open).await;
        }
        let abandon = handle.end.drop_guard();
        let session = answer.await.map_err(|_| not_found(&id))??;
        abandon.disarm();
        Ok(session)
    }

    async fn suspend(&self, id: &str) -> Result<(), Failure> {
        self.handle(id)?.ask(Request::Suspend).await.map(drop)
    }

    async fn resume(&self, id: &str, headed: Option<bool>) -> Result<Session, Failure> {
        self.handle(id)?.ask(Request::Resume { headed }).await
    }

    async fn close(&self, id: &str) -> Result<(), Failure> {
        let handle = self.handle(id)?;
        handle.end.cancel();
        handle.requests.closed().await;
        Ok(())
    }

    async fn shut_down(&self) {
        self.stop.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        drop(self.take_verdicts());
        self.reporter.flush(FLUSH_DEADLINE).await;
    }
}

impl EgressLink for LocalBackend {
    fn take_verdicts(&self) -> Option<mpsc::Receiver<Reported>> {
        self.verdicts.lock().take()
    }

    fn answer_lookups_from(&self, source: Arc<dyn LookupSource>) {
        self.lookup.set(source);
    }
}
