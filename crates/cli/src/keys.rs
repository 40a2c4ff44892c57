//! `cloche keys`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use cloche_process::print;
use cloche_store::{Rotated, fresh_key};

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
    /// Make the chart's Secret of keys and tokens in this namespace, unless there is one
    Create {
        /// The Secret's name
        secret: String,
    },
}

pub async fn run(command: Command) -> anyhow::Result<ExitCode> {
    match command {
        Command::Rotate { data_dir, store } => rotate(data_dir, store).await,
        Command::Create { secret } => create(secret).await.map(|()| ExitCode::SUCCESS),
    }
}

async fn create(name: String) -> anyhow::Result<()> {
    let client = kube::Client::try_default().await.context("found no cluster. Set KUBECONFIG")?;
    let made = cloche_controller::create_secret(client, &name, fresh_key).await;
    match made.with_context(|| format!("cannot create the Secret {name}"))? {
        true => print(format_args!("Made the Secret {name}.")),
        false => print(format_args!("The Secret {name} exists, and is left as it is.")),
    }
    Ok(())
}

async fn rotate(data_dir: Option<PathBuf>, store: StoreArgs) -> anyhow::Result<ExitCode> {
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
