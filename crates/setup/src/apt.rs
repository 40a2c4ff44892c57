//! Installs the distribution's own packages, which are for this machine's architecture.

use std::io::{IsTerminal, stderr, stdin};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, ensure};
use cloche_process::say;
use tokio::process::Command;
use tokio::time::timeout;

const DEADLINE: Duration = Duration::from_secs(1200);

/// Not Ubuntu, whose Chromium is a snap.
pub(crate) fn is_debian() -> bool {
    let release = std::fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| line == "ID=debian")
}

/// `words` follow `apt-get`.
pub(crate) async fn install(words: &[&str]) -> anyhow::Result<()> {
    which::which("apt-get").context("there is no apt-get")?;
    let sudo: &[&str] = match rustix::process::geteuid().is_root() {
        true => &[],
        false if stdin().is_terminal() => &["sudo"],
        // Nobody could type a password.
        false => &["sudo", "--non-interactive"],
    };
    for words in [&["update"], &[&["--yes", "--no-install-recommends"], words].concat()[..]] {
        let all = [sudo, &["apt-get"], words].concat();
        let quoted =
            |word: &&str| if word.contains(' ') { format!("'{word}'") } else { word.to_string() };
        let shown = Vec::from_iter(all.iter().map(quoted)).join(" ");
        say(format_args!("Running: {shown}"));
        let mut command = Command::new(all[0]);
        // Standard input and output may be an MCP client's.
        command.args(&all[1..]).stdin(Stdio::null()).stdout(stderr()).kill_on_drop(true);
        let status = timeout(DEADLINE, command.status()).await;
        let status = status?.with_context(|| format!("cannot run {}", all[0]))?;
        ensure!(status.success(), "`{shown}` failed");
    }
    Ok(())
}
