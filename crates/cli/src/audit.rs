//! `cloche audit`, and reading a run's events.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};
use cloche_store::{Event, Trail, Verdict};

use crate::process::{print, say};
use crate::store::{DataFolder, DatabaseArgs, KeyArgs, read_keys};

const MAX_LINE_BYTES: u64 = 1024 * 1024;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check that no event was changed, moved or removed. Exit 0 whole, 1 broken, 2 cannot tell
    Verify {
        /// The gateway's data folder. The default is $XDG_DATA_HOME/cloche
        #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
        data_dir: Option<PathBuf>,
        #[command(flatten)]
        keys: KeyArgs,
        #[command(flatten)]
        database: DatabaseArgs,
    },
}

pub async fn run(Command::Verify { data_dir, keys, database }: Command) -> ExitCode {
    match verify(data_dir.as_deref(), keys, &database).await {
        Ok(Verdict::Whole { trimmed, last, last_hash }) => {
            print(format_args!("The audit trail is whole: {} events.", last - trimmed));
            if trimmed > 0 {
                print(format_args!("Retention has removed the first {trimmed}."));
            }
            if last > 0 {
                print(format_args!("It ends at event {last}, with the hash {last_hash}"));
            }
            ExitCode::SUCCESS
        }
        Ok(Verdict::Broken(flaw)) => {
            print(format_args!("The audit trail is BROKEN: {flaw}."));
            ExitCode::FAILURE
        }
        Err(error) => {
            say(format_args!("error: {error:#}"));
            ExitCode::from(2)
        }
    }
}

async fn verify(
    data_dir: Option<&Path>,
    keys: KeyArgs,
    database: &DatabaseArgs,
) -> anyhow::Result<Verdict> {
    let (trail, place) = database.trail(data_dir).await?;
    let default = || read_keys(&DataFolder::find(data_dir)?.key_file());
    let keys = keys.given()?.map_or_else(default, Ok)?;
    trail.verify(&keys).await.map_err(unreadable(&place))
}

fn unreadable(place: &str) -> impl Fn(cloche_store::Error) -> anyhow::Error {
    move |cause| anyhow!("cannot read a store in {place}: {cause}")
}

impl DatabaseArgs {
    /// Also says where it is.
    pub async fn trail(&self, data_dir: Option<&Path>) -> anyhow::Result<(Trail, String)> {
        let (folder, url) = (DataFolder::find(data_dir)?, self.url()?);
        let place = folder.describe(url.as_ref());
        let trail = Trail::open(&folder.store(), url.as_ref()).await.map_err(unreadable(&place))?;
        Ok((trail, place))
    }

    /// The events of an export in JSON Lines (`-` is stdin), or else of the store, oldest first.
    pub async fn events(
        &self,
        data_dir: Option<&Path>,
        export: Option<&Path>,
        each: impl FnMut(Event),
    ) -> anyhow::Result<()> {
        if let Some(path) = export {
            return read_export(path, each);
        }
        let (trail, place) = self.trail(data_dir).await?;
        trail.for_each(each).await.map_err(unreadable(&place))
    }
}

fn read_export(path: &Path, each: impl FnMut(Event)) -> anyhow::Result<()> {
    let read = match path.to_str() {
        Some("-") => read_lines(io::stdin().lock(), each),
        _ => {
            File::open(path).map_err(Into::into).and_then(|it| read_lines(BufReader::new(it), each))
        }
    };
    read.with_context(|| format!("cannot read {}", path.display()))
}

fn read_lines(mut source: impl BufRead, mut each: impl FnMut(Event)) -> anyhow::Result<()> {
    for number in 1_u64.. {
        let mut line = String::new();
        let length = source.by_ref().take(MAX_LINE_BYTES).read_line(&mut line)? as u64;
        ensure!(length < MAX_LINE_BYTES, "line {number} is over 1 MiB");
        match line.trim_start_matches('\u{feff}').trim() {
            "" if length == 0 => break,
            "" => {}
            line => each(serde_json::from_str(line).with_context(|| {
                format!("line {number} is no event of GET /audit/events?format=jsonl")
            })?),
        }
    }
    Ok(())
}
