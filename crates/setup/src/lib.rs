//! Gets the headless shell for a machine that has no usable Chromium.
//!
//! ```text
//! installed --or--> in the cache --or--> Debian's package --or--> Chrome for Testing, pinned
//! ```

mod apt;
mod download;

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, bail};
use cloche_browser::{NoChromium, find_chromium};
use cloche_process::say;
pub use download::Build;
use tokio::process::Command;
use tokio::time::timeout;
use url::Url;

const TRIAL_DEADLINE: Duration = Duration::from_secs(60);
const BY_HAND: &str = "Install Chromium or Chrome yourself, or give --chromium its path";

/// As [`find_chromium`], and also in the cache.
pub fn installed(given: Option<&Path>) -> Result<PathBuf, NoChromium> {
    find_chromium(given).or_else(|cause| {
        let cached = Build::pinned().zip(cache().ok()).map(|(build, cache)| build.program(&cache));
        cached.filter(|program| given.is_none() && program.exists()).ok_or(cause)
    })
}

/// The Chromium to run. If there is none, says how it will get one, and does so.
pub async fn chromium(given: Option<&Path>, mirror: Option<&Url>) -> anyhow::Result<PathBuf> {
    match installed(given) {
        Err(NoChromium::NotInstalled) => say("Cloche needs Chromium, and this machine has none."),
        found => return Ok(found?),
    }
    if apt::is_debian() {
        match apt::install(&["install", "chromium-headless-shell", "chromium-sandbox"]).await {
            Ok(()) => return Ok(find_chromium(None)?),
            Err(cause) => say(format_args!("Debian's package was not installed: {cause:#}.")),
        }
    }
    let build = Build::pinned();
    let build =
        build.with_context(|| format!("there is no download for this platform. {BY_HAND}"))?;
    let program = build.install(mirror, &cache()?).await;
    program.with_context(|| format!("cannot get Chrome for Testing. {BY_HAND}"))
}

fn cache() -> anyhow::Result<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|it| it.is_absolute());
    let users = absolute("XDG_CACHE_HOME").or_else(|| Some(absolute("HOME")?.join(".cache")));
    Ok(users.context("there is no HOME to keep Chromium in. Set XDG_CACHE_HOME")?.join("cloche"))
}

/// The download brings no system libraries, but lists the packages that hold them.
async fn make_runnable(program: &Path) -> anyhow::Result<()> {
    let Err(complaint) = try_to_run(program).await else { return Ok(()) };
    let Ok(needs) = std::fs::read_to_string(program.with_file_name("deb.deps")) else {
        return Err(complaint);
    };
    let needs = Vec::from_iter(needs.lines().filter(|line| !line.trim().is_empty())).join(", ");
    match apt::install(&["satisfy", &needs]).await {
        Ok(()) => try_to_run(program).await,
        Err(cause) => bail!("{complaint}. Its libraries were not installed: {cause:#}"),
    }
}

async fn try_to_run(program: &Path) -> anyhow::Result<()> {
    let mut command = Command::new(program);
    let run = command.arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
    let output = timeout(TRIAL_DEADLINE, run).await?.context("it does not run here")?;
    let said = String::from_utf8_lossy(&output.stderr);
    anyhow::ensure!(output.status.success(), "it does not run here: {:.400}", said.trim());
    Ok(())
}
