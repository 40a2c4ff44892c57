//! The Chromium process, from start to end.

use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use command_fds::{CommandFdExt, FdMapping};
use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio::time::timeout;

use super::display::Display;
use super::flags::{Forwarders, PREFERENCES, flags};
use crate::text::clip;

const KEPT_LOG_BYTES: usize = 8 * 1024;
const EXIT_DEADLINE: Duration = Duration::from_secs(2);

pub struct Launch<'a> {
    pub program: &'a Path,
    pub work_dir: &'a Path,
    pub forwarders: Forwarders,
    pub key_hash: &'a str,
    pub sandbox: bool,
    /// With none, it is headless.
    pub display: Option<&'a Display>,
}

pub struct Process {
    child: Child,
    group: Option<Pid>,
    log: Arc<Mutex<Vec<u8>>>,
    log_reader: JoinHandle<()>,
}

impl Launch<'_> {
    /// Gives the process, and the two ends of its debugging pipe.
    pub fn start(self) -> io::Result<(Process, pipe::Sender, pipe::Receiver)> {
        let profile = self.work_dir.join("profile");
        fs::create_dir_all(profile.join("Default"))?;
        fs::write(profile.join("Default/Preferences"), PREFERENCES)?;
        let (commands, their_commands) = pipe::pipe()?;
        let (their_replies, replies) = pipe::pipe()?;
        let kept = [
            "PATH",
            "LANG",
            "TZ",
            "LD_LIBRARY_PATH",
            "FONTCONFIG_FILE",
            "FONTCONFIG_PATH",
            "CHROME_DEVEL_SANDBOX",
        ];
        let mut child = Command::new(self.program)
            .args(flags(
                &profile,
                self.forwarders,
                self.key_hash,
                self.sandbox,
                self.display.is_some(),
            ))
            .env_clear()
            .envs(kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?))))
            .envs(self.display.iter().flat_map(|display| display.variables.clone()))
            .env("HOME", self.work_dir)
            // Relative, because Chromium puts a socket there, and a socket's path must be short.
            .env("TMPDIR", ".")
            .current_dir(self.work_dir)
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .fd_mappings(vec![
                FdMapping { parent_fd: their_commands.into_blocking_fd()?, child_fd: 3 },
                FdMapping { parent_fd: their_replies.into_blocking_fd()?, child_fd: 4 },
            ])
            .map_err(io::Error::other)?
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let group = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let mut stderr = child.stderr.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let log = Arc::new(Mutex::new(Vec::new()));
        let tail = log.clone();
        let log_reader = tokio::spawn(async move {
            let mut chunk = [0; 1024];
            while let Ok(count @ 1..) = stderr.read(&mut chunk).await {
                let mut tail = tail.lock();
                tail.extend(&chunk[..count]);
                let excess = tail.len().saturating_sub(KEPT_LOG_BYTES);
                tail.drain(..excess);
            }
        });
        Ok((Process { child, group, log, log_reader }, commands, replies))
    }
}

impl Process {
    /// Ends Chromium and all its children. The profile is disposable, so nothing is flushed.
    /// Gives its exit status.
    pub async fn end(&mut self) -> String {
        if let Some(group) = self.group.take() {
            let _ = kill_process_group(group, Signal::KILL);
        }
        let status = timeout(EXIT_DEADLINE, self.child.wait()).await;
        // The log closes when the last child has gone, and only then can the folder be removed.
        let _ = timeout(EXIT_DEADLINE, &mut self.log_reader).await;
        match status {
            Ok(Ok(status)) => status.to_string(),
            _ => "unknown status".to_owned(),
        }
    }

    /// Why Chromium did not start, by its own account. Of no use later, when pages have written to it.
    pub fn complaint(&self) -> String {
        let log = String::from_utf8_lossy(&self.log.lock()).into_owned();
        if log.contains("sandbox") && (log.contains("FATAL") || log.contains("--no-sandbox"))
            || log.contains("Failed to move to new namespace")
        {
            return "its sandbox cannot start. It needs a user that is not root, and user namespaces: on \
                    Debian install chromium-sandbox, on Ubuntu give it an AppArmor profile (docs/start.md), and in a \
                    pod use the seccomp profile for sandbox: Chromium"
                .to_owned();
        }
        let fatal = log.lines().find(|line| line.contains("FATAL"));
        clip(fatal.or(log.lines().last()).unwrap_or("it printed nothing"), 400)
    }
}
