//! The operator token, and `cloche dashboard`, which signs a person in with it.

use std::fs::File;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use cloche_gateway::{Access, OperatorToken};
use cloche_process::{print, say};
use cloche_store::DataFolder;
use tempfile::NamedTempFile;

const LISTING_PREFIX: &str = "running-gateway.";

#[derive(clap::Args)]
pub struct TokenArgs {
    /// With no other authentication, the bearer token of the person who approves and watches.
    /// Prefer the variable [default: made in the data folder on first run, as operator.token]
    #[arg(long, env = "CLOCHE_OPERATOR_TOKEN", value_name = "TOKEN", hide_env_values = true)]
    operator_token: Option<String>,
}

#[derive(clap::Args)]
pub struct Args {
    /// The gateway's data folder [default: $XDG_DATA_HOME/cloche]
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// Print the link, and open no browser
    #[arg(long, env = "CLOCHE_DASHBOARD_PRINT")]
    print: bool,
}

impl TokenArgs {
    /// None where the gateway has other authentication.
    pub fn token(
        &self,
        access: &Access,
        data_dir: Option<&Path>,
    ) -> anyhow::Result<Option<String>> {
        match self.operator_token.as_ref().filter(|given| !given.is_empty()) {
            _ if access.authenticates() => Ok(None),
            Some(given) => Ok(Some(given.clone())),
            None => {
                let folder = DataFolder::find(data_dir)?;
                let place =
                    || format!("cannot keep the operator token in {}", folder.describe(None));
                read_or_make(&folder).map(Some).with_context(place)
            }
        }
    }
}

fn read_or_make(folder: &DataFolder) -> std::io::Result<String> {
    folder.make()?;
    let path = folder.operator_token();
    if !path.exists() {
        // Whole or not at all, since several processes may start at once.
        let mut file = NamedTempFile::new_in(folder.path())?;
        writeln!(file, "{}", crate::keys::fresh())?;
        match file.persist_noclobber(&path).map_err(|it| it.error) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause),
            _ => {}
        }
    }
    cloche_store::read_text(&path)
}

/// Tells `cloche dashboard` of a running gateway, by a private file that is locked while it runs.
pub struct Listed {
    _file: Option<NamedTempFile>,
    /// Signed in, if the gateway has an operator token.
    pub link: String,
}

fn checked(token: Option<&str>) -> anyhow::Result<Option<OperatorToken>> {
    let token = token.map(OperatorToken::new).transpose();
    token.context("cannot use CLOCHE_OPERATOR_TOKEN, or operator.token in the data folder")
}

fn link(base: &str, token: Option<&OperatorToken>) -> String {
    token.map_or_else(|| format!("{base}/ui/"), |token| token.link(base))
}

/// Gives `access` its operator token, if it needs one.
pub fn list(
    args: &TokenArgs,
    access: &mut Access,
    base: &str,
    data_dir: Option<&Path>,
) -> anyhow::Result<Listed> {
    let token = args.token(access, data_dir)?;
    access.authentication.operator = checked(token.as_deref())?;
    let link = link(base, access.authentication.operator.as_ref());
    let folder = DataFolder::find(data_dir)?;
    let write = || {
        folder.make()?;
        running(folder.path());
        let mut file = NamedTempFile::with_prefix_in(LISTING_PREFIX, folder.path())?;
        file.as_file().lock()?;
        write!(file, "{base} {}", token.as_deref().unwrap_or_default())?;
        std::io::Result::Ok(file)
    };
    let place = || format!("cannot use the store in {}", folder.describe(None));
    // With other authentication it is only a convenience, and the folder may be read-only.
    let file = if token.is_some() { Some(write().with_context(place)?) } else { write().ok() };
    Ok(Listed { _file: file, link })
}

/// Their files' texts, the newest first. Removes the files of those that were killed.
fn running(folder: &Path) -> Vec<String> {
    let read = |path: PathBuf| {
        let (file, text) = (File::open(&path).ok()?, std::fs::read_to_string(&path).ok()?);
        // An empty one is about to be locked.
        text.split_once(' ')?;
        if file.try_lock_shared().is_ok() {
            let _ = std::fs::remove_file(path);
            return None;
        }
        Some((file.metadata().ok()?.modified().ok()?, text))
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let entries = entries.filter(|it| it.file_name().to_string_lossy().starts_with(LISTING_PREFIX));
    let mut all = Vec::from_iter(entries.filter_map(|entry| read(entry.path())));
    all.sort();
    all.into_iter().rev().map(|(_, text)| text).collect()
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = DataFolder::find(args.data_dir.as_deref())?;
    let all = running(folder.path());
    let links = all.iter().filter_map(|text| text.split_once(' '));
    let links = links.map(|(base, token)| {
        Ok(link(base, checked(Some(token).filter(|it| !it.is_empty()))?.as_ref()))
    });
    let links = links.collect::<anyhow::Result<Vec<_>>>()?;
    let Some((newest, others)) = links.split_first() else {
        bail!(
            "no Cloche runs on {}. Start `cloche serve`, or your MCP client",
            folder.describe(None)
        );
    };
    print(newest);
    others.iter().for_each(|other| say(format_args!("Another Cloche runs too: {other}")));
    if !args.print && open::that_detached(newest).is_err() {
        say("No browser could be started. Open that link in one.");
    }
    Ok(())
}
