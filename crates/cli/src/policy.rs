//! `cloche policy`, and reading policy files from disk.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use cloche_api::BrowserPolicy;
use cloche_policy::{Host, Placement, Policy, Target, web_url};
use cloche_sessions::choose_policy;

use crate::process::{print, say};

/// One byte more than a policy file may hold, so that the reader can refuse it.
const MAX_READ_BYTES: u64 = 1024 * 1024 + 1;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a policy file, and whether it allows an address. Makes no lookup and no connection
    ///
    /// Exits with 0 for valid or allowed, 1 for refused, and 2 for a bad file or address.
    Check {
        file: PathBuf,
        url: Option<String>,
        /// Which of the file's policies to ask. The default is "default", or the only one
        #[arg(long, env = "CLOCHE_NAME")]
        name: Option<String>,
        /// Give a cluster's verdict, where no rule can open loopback
        #[arg(long, env = "CLOCHE_CLUSTER")]
        cluster: bool,
    },
}

pub fn read(path: &Path) -> anyhow::Result<Vec<BrowserPolicy>> {
    let (name, mut bytes) = (path.display().to_string(), Vec::new());
    File::open(path)
        .and_then(|file| file.take(MAX_READ_BYTES).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {name}"))?;
    let policies = cloche_api::read_policies(&name, &bytes)?;
    ensure!(!policies.is_empty(), "{name} holds no BrowserPolicy");
    Ok(policies)
}

pub fn run(Command::Check { file, url, name, cluster }: Command) -> ExitCode {
    let placement = if cluster { Placement::Cluster } else { Placement::Local };
    check(&file, url.as_deref(), name.as_deref(), placement).unwrap_or_else(|error| {
        say(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}

fn check(
    file: &Path,
    url: Option<&str>,
    name: Option<&str>,
    placement: Placement,
) -> anyhow::Result<ExitCode> {
    let policies: Vec<_> = read(file)?.iter().map(|it| Arc::new(it.policy())).collect();
    let choose = || {
        let chosen = choose_policy(&policies, name);
        chosen.map_err(|failure| anyhow!("{} The flag is --name.", failure.message))
    };
    let Some(url) = url else {
        let shown = if name.is_some() { vec![choose()?] } else { policies.clone() };
        shown.iter().for_each(|policy| print(format_args!("valid: {}", summary(policy))));
        return Ok(ExitCode::SUCCESS);
    };
    let policy = choose()?;
    let target = match web_url(url) {
        Ok(url) => Target::of_url(&url)?,
        // A whole address that no browser of ours opens, such as file:///etc/passwd.
        Err(cause) if url::Url::parse(url).is_ok() => return Ok(refused(format_args!("{cause}."))),
        Err(cause) => return Err(cause.into()),
    };
    let route = match policy.route(&target, placement) {
        Ok(route) => route,
        Err(refusal) => return Ok(refused(refusal)),
    };
    print(format_args!("allowed: {target} by {route} of policy {:?}", policy.name));
    if matches!(target.host, Host::Name(_)) && !target.host.is_localhost() {
        print("The proxy also checks each address that the name resolves to.");
    }
    Ok(ExitCode::SUCCESS)
}

fn refused(reason: impl std::fmt::Display) -> ExitCode {
    print(format_args!("refused: {reason}"));
    ExitCode::FAILURE
}

/// One line on what a policy permits.
pub fn summary(policy: &Policy) -> String {
    const SHOWN: usize = 8;
    let Policy { name, egress, actions, .. } = policy;
    let allowed = egress.allow.iter().map(|rule| format!("{} {}", rule.host, rule.ports));
    let direct = egress.direct.iter().map(|range| format!("{} {} direct", range.cidr, range.ports));
    let mut places = Vec::from_iter(allowed.chain(direct));
    if places.len() > SHOWN {
        let more = places.drain(SHOWN..).count();
        places.push(format!("and {more} more"));
    }
    let places = if places.is_empty() { "nothing".to_owned() } else { places.join(", ") };
    let acts = if policy.check_input().is_ok() { "may act" } else { "may look but not act" };
    format!("policy {name:?} reaches {places}; the agent {acts}; grants {:?}", actions.grants)
}
