//! `cloche policy`, and reading policy files from disk.

mod check;
mod export;
mod files;
mod record;
mod suggest;
mod wording;
mod yaml;

use std::process::ExitCode;

use anyhow::Context;
use tokio_util::sync::CancellationToken;

pub use self::files::Files;
pub use self::wording::explain;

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

pub async fn run(command: Command, stop: CancellationToken) -> anyhow::Result<ExitCode> {
    let work = async {
        match command {
            Command::Check(args) => check::run(args).await,
            Command::Suggest(args) => suggest::run(*args).await,
        }
    };
    stop.run_until_cancelled(work).await.context("interrupted")?
}
