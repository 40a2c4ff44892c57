//! The `cloche browser` process of one session, and its folder.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use cloche_protocol::link::Fingerprint;
use cloche_protocol::tokens::PublicKey;
use futures::StreamExt;
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use serde::Deserialize;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout, Command};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::codec::{FramedRead, LinesCodec};

use super::folder::Folder;

const EXIT_DEADLINE: Duration = Duration::from_secs(3);
const MAX_LINE_BYTES: usize = 64 * 1024;

/// All that a child inherits: what it takes to find programs, libraries, fonts and the locale.
const INHERITED: [&str; 11] = [
    "PATH",
    "LD_LIBRARY_PATH",
    "LANG",
    "LC_ALL",
    "TZ",
    "FONTCONFIG_FILE",
    "FONTCONFIG_PATH",
    "TESSDATA_PREFIX",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "CHROME_DEVEL_SANDBOX",
];

/// What a headed child needs to find the display, if there is one.
const DISPLAY: [&str; 5] = ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "HOME"];

/// The line that a child prints once Chromium is up.
#[derive(Clone, Deserialize)]
pub(super) struct Ready {
    pub address: String,
    pub fingerprint: Fingerprint,
    pub ports: Vec<u16>,
}

/// The ports of every child that runs, by its pod id. No policy may open them.
pub(super) type Ports = Arc<Mutex<HashMap<String, Vec<u16>>>>;

/// What every child is started with.
pub(super) struct Launcher {
    pub program: PathBuf,
    pub chromium: PathBuf,
    pub cdp_url: Option<String>,
    pub data_dir: PathBuf,
    pub has_sandbox: bool,
    pub controller_key: PublicKey,
    pub gateway_key: PublicKey,
    pub proxy: SocketAddr,
    pub ports: Ports,
}

pub(super) struct Child {
    /// What tokens for it are made out to.
    pub pod_id: String,
    process: tokio::process::Child,
    group: Option<Pid>,
    /// The child exits when this closes, so it cannot outlive a parent that is killed.
    lifeline: ChildStdin,
    first_line: watch::Receiver<Option<Result<Ready, String>>>,
    last_words: watch::Receiver<String>,
    folder: Folder,
    ports: Ports,
}

impl Child {
    pub fn spawn(launcher: &Launcher, session: &str, headed: bool) -> io::Result<Self> {
        let pod_id = uuid::Uuid::new_v4().to_string();
        let inherited = INHERITED.iter().chain(DISPLAY.iter().filter(|_| headed));
        let folder = Folder::create(&launcher.data_dir)?;
        let mut process = Command::new(&launcher.program)
            .args(["browser", "--child", "--listen=127.0.0.1:0"])
            .arg(format!("--pod-id={pod_id}"))
            .arg(format!("--controller-key={}", launcher.controller_key))
            .arg(format!("--gateway-key={}", launcher.gateway_key))
            .arg(format!("--proxy={}", launcher.proxy))
            .arg(format!("--chromium-sandbox={}", launcher.has_sandbox))
            .arg(format!("--headed={headed}"))
            .args(["--chromium".as_ref(), launcher.chromium.as_path()])
            .args(["--work-dir".as_ref(), folder.path.as_path()])
            .env_clear()
            .envs(inherited.filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(launcher.cdp_url.iter().map(|url| ("CLOCHE_CDP_URL", url)))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Its own group: Ctrl-C reaches only us, and one signal ends all that it started.
            .process_group(0)
            .spawn()
            .inspect_err(|_| drop(std::fs::remove_dir(&folder.path)))?;
        let pipes = (process.stdin.take(), process.stdout.take(), process.stderr.take());
        let (Some(lifeline), Some(stdout), Some(stderr)) = pipes else {
            return Err(io::ErrorKind::BrokenPipe.into());
        };
        let (heard, last_words) = watch::channel(String::new());
        tokio::spawn(relay_log(session.to_owned(), stderr, heard));
        let (announce, first_line) = watch::channel(None);
        let ports = launcher.ports.clone();
        ports.lock().insert(pod_id.clone(), Vec::new());
        tokio::spawn(read_first_line(stdout, announce, (ports.clone(), pod_id.clone())));
        Ok(Self {
            pod_id,
            group: process.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)),
            process,
            lifeline,
            first_line,
            last_words,
            folder,
            ports,
        })
    }

    pub async fn ready(&mut self) -> Result<Ready, String> {
        let line = self.first_line.wait_for(Option::is_some).await.ok().and_then(|it| it.clone());
        match line {
            Some(ready) => ready,
            None => Err(self.exit().await),
        }
    }

    pub fn is_running(&mut self) -> bool {
        matches!(self.process.try_wait(), Ok(None))
    }

    /// Waits for the child to exit by itself, and gives the cause.
    pub async fn exit(&mut self) -> String {
        let status = match self.process.wait().await {
            Ok(status) => status,
            Err(cause) => return cause.to_string(),
        };
        let to_the_end = async { while self.last_words.changed().await.is_ok() {} };
        let _ = timeout(Duration::from_secs(1), to_the_end).await;
        let words = self.last_words.borrow();
        // After a signal, the last line is whatever happened to be logged before it.
        if status.code().is_some_and(|code| code != 0) && !words.is_empty() {
            return words.trim_start_matches("error: ").to_owned();
        }
        format!("the browser's process ended ({status})")
    }

    /// Ends the child and all that it started, and removes its folder.
    pub async fn finish(mut self) {
        drop(self.lifeline);
        let exited = timeout(EXIT_DEADLINE, self.process.wait()).await;
        if !exited.is_ok_and(|status| status.is_ok_and(|status| status.success()))
            && let Some(group) = self.group
        {
            let _ = kill_process_group(group, Signal::KILL);
        }
        self.ports.lock().remove(&self.pod_id);
        self.folder.remove().await;
    }
}

/// In a task of its own, since nobody waits for a warm browser, and its ports must be known.
async fn read_first_line(
    stdout: ChildStdout,
    announce: watch::Sender<Option<Result<Ready, String>>>,
    (ports, pod_id): (Ports, String),
) {
    let mut lines = FramedRead::new(stdout, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
    if let Some(Ok(line)) = lines.next().await {
        let unreadable = |cause| format!("its first line cannot be read: {cause}");
        let ready: Result<Ready, _> = serde_json::from_str(&line).map_err(unreadable);
        if let (Ok(ready), Some(own)) = (&ready, ports.lock().get_mut(&pod_id)) {
            own.clone_from(&ready.ports);
        }
        announce.send_replace(Some(ready));
    }
    drop(announce);
    let _ = tokio::io::copy(lines.get_mut(), &mut tokio::io::sink()).await;
}

async fn relay_log(session: String, stderr: ChildStderr, heard: watch::Sender<String>) {
    let mut lines = FramedRead::new(stderr, LinesCodec::new_with_max_length(MAX_LINE_BYTES));
    while let Some(Ok(line)) = lines.next().await {
        if !line.trim().is_empty() {
            tracing::debug!(session, line, "browser");
            heard.send_replace(line);
        }
    }
    // After a line that cannot be read, keep the pipe from filling up.
    let _ = tokio::io::copy(lines.get_mut(), &mut tokio::io::sink()).await;
}
