//! `cloche policy`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use cloche_authoring::suggest::Suggestion;
use cloche_authoring::{check, suggest};
use tokio_util::sync::CancellationToken;

use crate::store::{DatabaseArgs, unreadable};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check a policy file, and whether it allows a request. Makes no lookup and no connection
    ///
    /// Exits with 0 for valid, allowed or held, 1 for refused, and 2 for a bad file or address.
    Check(check::Args),
    /// Print the smallest policy that would have allowed a recorded run
    ///
    /// With no flags, that is the last run of `cloche serve` or `cloche mcp` on this machine.
    Suggest(Box<SuggestArgs>),
}

#[derive(clap::Args)]
pub struct SuggestArgs {
    /// The folder that `cloche serve` or `cloche mcp` kept its store in [default: $XDG_DATA_HOME/cloche]
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    #[command(flatten)]
    database: DatabaseArgs,
    #[command(flatten)]
    events: suggest::Args,
}

pub async fn run(command: Command, stop: CancellationToken) -> anyhow::Result<ExitCode> {
    let work = async {
        match command {
            Command::Check(args) => check::run(args).await,
            Command::Suggest(args) => suggest(*args).await,
        }
    };
    stop.run_until_cancelled(work).await.context("interrupted")?
}

async fn suggest(
    SuggestArgs { data_dir, database, events }: SuggestArgs,
) -> anyhow::Result<ExitCode> {
    let mut suggestion = Suggestion::new(&events, database.url()?.is_none());
    if !events.read_elsewhere(|event| suggestion.add(&event)).await? {
        let (trail, place) = database.trail(data_dir.as_deref()).await?;
        trail.for_each(|event| suggestion.add(&event)).await.map_err(unreadable(&place))?;
    }
    suggestion.print()
}
