//! `cloche policy`, and reading policy files from disk.

mod check;
mod files;
mod record;
mod suggest;
mod yaml;

use std::process::ExitCode;

use cloche_policy::{ActionMode, EgressMode, Policy};
use tokio::signal::unix::{SignalKind, signal};

pub use self::files::Files;
use crate::process::say;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a policy file, and whether it allows a request. Makes no lookup and no connection
    ///
    /// Exits with 0 for valid, allowed or held, 1 for refused, and 2 for a bad file or address.
    Check(check::Args),
    /// Print the smallest policy that would have allowed a recorded run
    ///
    /// With no flags, that is the last run of `cloche serve` or `cloche mcp` on this machine.
    Suggest(Box<suggest::Args>),
}

pub async fn execute(command: Command) -> ExitCode {
    let work = async {
        let (mut interrupt, mut terminate) =
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
        let run = async {
            match command {
                Command::Check(args) => check::run(args).await,
                Command::Suggest(args) => suggest::run(*args).await,
            }
        };
        tokio::select! {
            outcome = run => outcome,
            _ = interrupt.recv() => anyhow::bail!("interrupted"),
            _ = terminate.recv() => anyhow::bail!("interrupted"),
        }
    };
    work.await.unwrap_or_else(|error| {
        say(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}

/// One line on what a policy permits.
pub fn summary(policy: &Policy) -> String {
    const SHOWN: usize = 8;
    let Policy { name, namespace, egress, actions, .. } = policy;
    let allowed = egress.allow.iter().map(|rule| format!("{} {}", rule.host, rule.ports));
    let direct = egress.direct.iter().map(|range| format!("{} {} direct", range.cidr, range.ports));
    let mut places = Vec::from_iter(allowed.chain(direct));
    places.dedup();
    if places.len() > SHOWN {
        let more = places.drain(SHOWN..).count();
        places.push(format!("and {more} more"));
    }
    if egress.mode == EgressMode::Audit {
        places.insert(0, "every public host (Audit mode)".to_owned());
    }
    let places = if places.is_empty() { "nothing".to_owned() } else { places.join(", ") };
    let acts = match actions.mode {
        ActionMode::ReadOnly => "may look but not act",
        ActionMode::Confirm => "may act, and writes wait for approval",
        ActionMode::Allow => "may act",
    };
    let tenant = if namespace == "default" { String::new() } else { format!(" in {namespace}") };
    format!(
        "policy {name:?}{tenant} reaches {places}; the agent {acts}; grants {:?}",
        actions.grants
    )
}
