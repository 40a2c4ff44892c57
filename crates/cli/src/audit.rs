//! `cloche audit`

use std::path::PathBuf;
use std::process::ExitCode;

use cloche_process::print;
use cloche_store::{DataFolder, Verdict};

use crate::store::{DatabaseArgs, KeyArgs, read_keys, unreadable};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check that no event was changed, moved or removed. Exit 0 whole, 1 broken, 2 cannot tell
    Verify {
        /// The gateway's data folder [default: $XDG_DATA_HOME/cloche]
        #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
        data_dir: Option<PathBuf>,
        #[command(flatten)]
        keys: KeyArgs,
        #[command(flatten)]
        database: DatabaseArgs,
    },
}

pub async fn run(
    Command::Verify { data_dir, keys, database }: Command,
) -> anyhow::Result<ExitCode> {
    let (trail, place) = database.trail(data_dir.as_deref()).await?;
    let default = || read_keys(&DataFolder::find(data_dir.as_deref())?.key_file());
    let keys = keys.given()?.map_or_else(default, Ok)?;
    match trail.verify(&keys).await.map_err(unreadable(&place))? {
        Verdict::Whole { trimmed, last, last_hash } => {
            print(format_args!("The audit trail is whole: {} events.", last - trimmed));
            if trimmed > 0 {
                print(format_args!("Retention has removed the first {trimmed}."));
            }
            if last > 0 {
                print(format_args!("It ends at event {last}, with the hash {last_hash}"));
            }
            Ok(ExitCode::SUCCESS)
        }
        Verdict::Broken(flaw) => {
            print(format_args!("The audit trail is BROKEN: {flaw}."));
            Ok(ExitCode::FAILURE)
        }
    }
}
