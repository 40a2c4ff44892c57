//! A folder's own gateway, which the first call starts and which ends when it is idle.
//!
//! Three locked files order this, so a process that is killed leaves nothing to clean up:
//!
//! ```text
//! gateway   held by the gateway while it runs, and holds its address
//! calls     shared by running calls, and taken by the gateway to end. Its time is the last call's
//! start     held by the call that looks for the gateway, or starts it
//! ```

use std::fs::{File, TryLockError};
use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, bail, ensure};
use serde_json::json;
use tokio::time::sleep;
use url::Url;

use crate::Folder;

const POLL: Duration = Duration::from_millis(5);
const IDLE_CHECK: Duration = Duration::from_millis(200);
/// The first start may have to get Chromium.
const START_DEADLINE: Duration = Duration::from_secs(1800);

/// These are read and checked by the gateway, as for `cloche serve`.
#[derive(clap::Args)]
pub(crate) struct Settings {
    /// For a private gateway: a YAML file of policies. Repeatable
    #[arg(long, env = "CLOCHE_POLICY", value_name = "FILE", value_delimiter = ',')]
    policy: Vec<String>,
    /// For a private gateway: a host that it reaches. Repeatable
    #[arg(long, env = "CLOCHE_ALLOW", value_name = "HOST[:PORT]", value_delimiter = ',')]
    allow: Vec<String>,
    /// For a private gateway: enforce or audit
    #[arg(long, env = "CLOCHE_EGRESS_MODE", value_name = "MODE")]
    egress: Option<String>,
    /// For a private gateway: read-only, no-writes, confirm or allow
    #[arg(long, env = "CLOCHE_ACTIONS", value_name = "MODE")]
    actions: Option<String>,
    /// For a private gateway: a grant. Repeatable
    #[arg(long, env = "CLOCHE_GRANT", value_delimiter = ',')]
    grant: Vec<String>,
}

impl Settings {
    fn flags(&self) -> Vec<String> {
        let all = [
            ("policy", &self.policy[..]),
            ("allow", &self.allow),
            ("egress", self.egress.as_slice()),
            ("actions", self.actions.as_slice()),
            ("grant", &self.grant),
        ];
        let flags = all.map(|(name, values)| values.iter().map(move |it| format!("--{name}={it}")));
        flags.into_iter().flatten().collect()
    }
}

/// Going on would run the call under a policy that it did not ask for.
#[derive(Debug)]
pub(crate) struct OtherSettings(Vec<String>);

impl std::fmt::Display for OtherSettings {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "this folder has a session under other settings ({}). Leave the settings out, or end it \
             first with `cloche call close`",
            if self.0.is_empty() { "none".into() } else { self.0.join(" ") }
        )
    }
}

impl std::error::Error for OtherSettings {}

fn open(folder: &Folder, name: &str) -> std::io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(folder.0.join(name))
}

async fn wait_for(lock: impl Fn() -> Result<(), TryLockError>) -> anyhow::Result<()> {
    let started = Instant::now();
    while let Err(cause) = lock() {
        let may_wait =
            matches!(cause, TryLockError::WouldBlock) && started.elapsed() < START_DEADLINE;
        ensure!(may_wait, "cannot take this folder's lock: {cause}");
        sleep(POLL).await;
    }
    Ok(())
}

/// The address of the gateway that runs, if one does and has written it.
fn running(folder: &Folder) -> anyhow::Result<Option<Url>> {
    let file = open(folder, "gateway")?;
    let is_held = matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock));
    Ok(std::io::read_to_string(file)?
        .strip_suffix('\n')
        .filter(|_| is_held)
        .and_then(|it| it.parse().ok()))
}

/// Gives the gateway's address, and a lock that keeps it from ending. `is_closing` passes under any settings.
pub(crate) async fn gateway(
    folder: &Folder,
    settings: &Settings,
    data_dir: Option<&Path>,
    is_closing: bool,
) -> anyhow::Result<(Url, Option<File>)> {
    let (start, calls, flags) = (open(folder, "start")?, open(folder, "calls")?, settings.flags());
    wait_for(|| start.try_lock()).await?;
    let path = folder.0.join("settings");
    let last: Vec<String> =
        serde_json::from_slice(&std::fs::read(&path).unwrap_or_default()).unwrap_or_default();
    let differs = !flags.is_empty() && flags != last && !is_closing;
    if differs && running(folder)?.is_some() {
        // It then ends at its next look, unless it has a session.
        calls.set_modified(SystemTime::UNIX_EPOCH)?;
        sleep(IDLE_CHECK * 5).await;
    }
    wait_for(|| calls.try_lock_shared()).await?;
    let url = match running(folder)? {
        Some(_) if differs => Err(OtherSettings(last).into()),
        Some(url) => Ok(url),
        None => {
            std::fs::write(path, json!(flags).to_string())?;
            start_gateway(folder, &flags, data_dir).await
        }
    };
    calls.set_modified(SystemTime::now())?;
    Ok((url?, Some(calls)))
}

async fn start_gateway(
    folder: &Folder,
    flags: &[String],
    data_dir: Option<&Path>,
) -> anyhow::Result<Url> {
    let path = folder.0.join("gateway.log");
    let mut command = Command::new(std::env::current_exe()?);
    command.args(["serve", "--listen=127.0.0.1:0", "--log=warn"]).args(flags);
    command.arg("--for-calls").arg(&folder.0).envs(data_dir.map(|it| ("CLOCHE_DATA_DIR", it)));
    // In a group of its own, it outlives this call and a Ctrl-C.
    command
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(File::create(&path)?)
        .process_group(0);
    let mut child = Starting(Some(command.spawn().context("cannot start a gateway")?));
    let (mut log, started) = (File::open(path)?, Instant::now());
    loop {
        let (url, has_ended) = (running(folder)?, child.has_ended()?);
        std::io::copy(&mut log, &mut std::io::stderr())?;
        match url {
            Some(url) => {
                child.0 = None;
                return Ok(url);
            }
            None if has_ended || started.elapsed() > START_DEADLINE => {
                bail!("the gateway did not start")
            }
            None => sleep(POLL).await,
        }
    }
}

/// Ends a gateway that nobody waits for any more, or the next call would start a second.
struct Starting(Option<std::process::Child>);

impl Starting {
    fn has_ended(&mut self) -> std::io::Result<bool> {
        Ok(self.0.as_mut().map(|child| child.try_wait()).transpose()?.flatten().is_some())
    }
}

impl Drop for Starting {
    fn drop(&mut self) {
        let _ = self.0.as_mut().map(|child| child.kill());
    }
}

/// The gateway's side. Calls find it until this is dropped.
pub struct Registration {
    _address: File,
    calls: File,
}

impl Registration {
    pub async fn new(folder: &Folder, url: &str) -> anyhow::Result<Self> {
        let mut address = open(folder, "gateway")?;
        address.set_len(0)?;
        wait_for(|| address.try_lock()).await?;
        writeln!(address, "{url}")?;
        Ok(Self { _address: address, calls: open(folder, "calls")? })
    }

    /// Returns once there is no session, and has been no call for `idle`. Later calls then wait.
    pub async fn until_idle(&self, idle: Duration, has_session: impl AsyncFn() -> bool) {
        let is_quiet = || {
            let last_call = self.calls.metadata().and_then(|it| it.modified());
            last_call.is_ok_and(|at| at.elapsed().is_ok_and(|since| since >= idle))
        };
        loop {
            sleep(IDLE_CHECK).await;
            if is_quiet() && !has_session().await && self.calls.try_lock().is_ok() {
                if is_quiet() && !has_session().await {
                    return;
                }
                let _ = self.calls.unlock();
            }
        }
    }
}
