//! The life of `cloche browser`: start Chromium, serve it, and leave nothing behind.

use std::net::{Ipv4Addr, SocketAddr};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use cloche_policy::redaction::Scrubber;
use cloche_protocol::Isolation;
use cloche_protocol::link::{Acceptor, Fingerprint};
use cloche_protocol::tokens::PublicKey;
use futures::future::LocalBoxFuture;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use crate::cdp::Cdp;
use crate::chromium::{Forwarders, Source};
use crate::files::Files;
use crate::forwarder::{Forwarder, Terminator, TerminatorKey};
use crate::live::Control;
use crate::session::Session;
use crate::state::Browser;
use crate::{endpoint, eviction, guard, isolation};

pub struct Config {
    pub listen: SocketAddr,
    pub pod_id: String,
    pub controller_key: PublicKey,
    pub gateway_key: PublicKey,
    pub proxy: SocketAddr,
    /// With none, isolation is not checked.
    pub canary: Option<SocketAddr>,
    pub source: Source,
    /// Must be empty or absent. It is removed at the end.
    pub work_dir: PathBuf,
    /// The room that the work folder has.
    pub disk_bytes: u64,
    pub start_timeout: Duration,
    /// How long it stays after `stop`, while its session runs and has not been saved.
    pub save_timeout: Option<Duration>,
}

/// How to reach a browser that has started.
#[derive(Serialize)]
pub struct Listening {
    pub address: SocketAddr,
    pub fingerprint: Fingerprint,
    /// Every port that it or its browser listens on. No page may reach them.
    pub ports: Vec<u16>,
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {} as the work folder: {}. Give --work-dir a new or empty folder", .0.display(), .1)]
    WorkDir(PathBuf, io::Error),
    #[error("cannot listen: {0}")]
    Listen(#[from] io::Error),
    #[error("Chromium did not start: {0}")]
    Start(String),
    #[error("Chromium did not start within {0:?}. Give it more CPU, or raise the start timeout")]
    StartTimeout(Duration),
    #[error(
        "this Chromium does not send its traffic through Cloche, so the allowlist would not hold, and \
         nothing was loaded. The usual cause is a company's ProxySettings policy: see chrome://policy. \
         Install chromium-headless-shell, which reads no policies, or give another with --chromium"
    )]
    Unconfined,
    #[error("Chromium exited ({0})")]
    Exited(String),
}

/// Runs one browser until `stop`, or until Chromium dies. Boxed, so that it is compiled only here.
pub fn supervise(
    config: Config,
    stop: CancellationToken,
    on_ready: fn(Listening),
) -> LocalBoxFuture<'static, Result<(), Error>> {
    Box::pin(run_in_work_dir(config, stop, on_ready))
}

async fn run_in_work_dir(
    config: Config,
    stop: CancellationToken,
    on_ready: fn(Listening),
) -> Result<(), Error> {
    // Chromium inherits this, so every folder is 0700 and every file 0600.
    rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077));
    // Chromium runs as the same user, and must not be able to read the link's key from our memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable);
    let work_dir =
        claim(&config.work_dir).map_err(|error| Error::WorkDir(config.work_dir.clone(), error))?;
    let outcome = run(config, &work_dir, stop, on_ready).await;
    if let Err(error) = fs::remove_dir_all(&work_dir) {
        tracing::warn!(%error, "the work folder could not be removed");
    }
    outcome
}

/// Since the folder is removed at the end, one that holds anything is refused.
fn claim(folder: &Path) -> io::Result<PathBuf> {
    fs::create_dir_all(folder)?;
    if fs::read_dir(folder)?.next().is_some() {
        return Err(io::ErrorKind::DirectoryNotEmpty.into());
    }
    fs::set_permissions(folder, fs::Permissions::from_mode(0o700))?;
    folder.canonicalize()
}

async fn run(
    config: Config,
    work_dir: &Path,
    stop: CancellationToken,
    on_ready: fn(Listening),
) -> Result<(), Error> {
    let files = Files::new(work_dir.join("files"), config.disk_bytes)
        .map_err(|error| Error::WorkDir(work_dir.to_owned(), error))?;
    let socks = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let websocket_socks = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let forwarders =
        Forwarders { web: socks.local_addr()?, sockets: websocket_socks.local_addr()? };
    let key = TerminatorKey::generate()?;
    let key_hash = key.hash();
    let opened = config.source.open(work_dir, forwarders, &key_hash);
    let opened = timeout(config.start_timeout, opened).await;
    let (mut chromium, commands, replies) =
        opened.map_err(|_| Error::StartTimeout(config.start_timeout))?.map_err(Error::Start)?;

    tokio::task::spawn_blocking(Scrubber::warm_up);
    let vnc = chromium.display.as_ref().and_then(|display| display.vnc.clone());
    let control = Control::new(work_dir.join("chosen"), vnc);
    let browser =
        Arc::new(Browser::new(Cdp::new(commands), files, work_dir.join("incoming"), control));

    let (binding, bound) = watch::channel(None);
    let forwarder = Forwarder {
        proxy: config.proxy,
        binding: bound,
        browser: browser.clone(),
        for_websockets: false,
        terminator: matches!(config.source, Source::Start { .. }).then_some(Terminator::new(key)?),
        was_used: CancellationToken::new(),
    };
    tokio::spawn(Forwarder { for_websockets: true, ..forwarder.clone() }.serve(websocket_socks));
    tokio::spawn(forwarder.clone().serve(socks));
    tokio::spawn(guard::expire_holds(browser.clone()));
    let (proof, isolation) =
        watch::channel(config.canary.map_or(Isolation::NotChecked, |_| Isolation::Checking));
    if let Some(canary) = config.canary {
        let bound = binding.subscribe();
        tokio::spawn(isolation::prove((config.proxy, canary), proof, move || {
            bound.borrow().is_some()
        }));
    }

    let mut started = false;
    let serve = async {
        let acceptor = Acceptor::new(
            config.pod_id.clone(),
            config.controller_key.clone(),
            config.gateway_key.clone(),
        )?;
        let attached = timeout(config.start_timeout, browser.attach()).await;
        let version = attached
            .map_err(|_| Error::StartTimeout(config.start_timeout))?
            .map_err(|error| Error::Start(error.to_string()))?;
        if !forwarder.carries_traffic().await {
            return Err(Error::Unconfined);
        }
        started = true;
        let listener = TcpListener::bind(config.listen).await?;
        let address = listener.local_addr()?;
        tracing::debug!(%address, version, "browser started");
        let mut ports = vec![address.port(), forwarders.web.port(), forwarders.sockets.port()];
        if let Source::Attach(url) = &config.source {
            ports.push(url.port());
        }
        on_ready(Listening { address, fingerprint: acceptor.fingerprint().clone(), ports });
        let session = Session::new(&config, version, browser.clone(), binding, isolation);
        endpoint::serve(listener, acceptor, Arc::new(session)).await;
        Ok(())
    };
    let stopped = async {
        stop.cancelled().await;
        if let Some(deadline) = config.save_timeout {
            let _ = timeout(deadline, eviction::until_saved(&browser, config.proxy)).await;
        }
    };
    let outcome = tokio::select! {
        biased;
        () = stopped => Some(Ok(())),
        () = browser.cdp.read(replies, |event| browser.update(|state| state.apply(&event))) => None,
        served = serve => Some(served),
    };
    let status = chromium.end().await;
    outcome.unwrap_or_else(|| {
        Err(if started { Error::Exited(status) } else { Error::Start(chromium.complaint()) })
    })
}
