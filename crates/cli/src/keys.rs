//! `cloche keys`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::anyhow;
use cloche_store::Rotated;

use crate::process::print;
use crate::store::StoreArgs;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Bring all that is kept under the first key. Exit 0 the others can go, 1 not yet, 2 failed
    Rotate {
        /// The gateway's data folder [default: $XDG_DATA_HOME/cloche]
        #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
        data_dir: Option<PathBuf>,
        #[command(flatten)]
        store: StoreArgs,
    },
}

pub async fn run(Command::Rotate { data_dir, store }: Command) -> anyhow::Result<ExitCode> {
    // A mistyped place must not become a new store, which needs no old key.
    store.database.trail(data_dir.as_deref()).await?;
    let rotated = store.open(data_dir.as_deref()).await?.rotate().await;
    let Rotated { files, events, left, problems, .. } =
        rotated.map_err(|cause| anyhow!("the rotation stopped, and can be run again: {cause}"))?;
    print(format_args!("It sealed {files} files again, and countersigned {events} events."));
    if left == 0 {
        print("All is under the first key. Once every gateway lists it first, the others can go.");
        return Ok(ExitCode::SUCCESS);
    }
    print(format_args!("Keep the other keys: {left} could not be brought under the first."));
    problems.iter().for_each(|problem| print(format_args!("- {problem}")));
    Ok(ExitCode::FAILURE)
}
