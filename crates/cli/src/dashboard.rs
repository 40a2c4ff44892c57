//! The operator token, and `cloche dashboard`, which signs a person in with it.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use cloche_gateway::{Access, OperatorToken};
use cloche_process::{print, say};
use cloche_store::DataFolder;
use cloche_store::running::{self, Gateway, Listing};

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
                running::operator_token(&folder).map(Some).with_context(place)
            }
        }
    }
}

/// Tells `cloche dashboard` of a running gateway.
pub struct Listed {
    _listing: Option<Listing>,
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
    let is_needed = token.is_some();
    let listing = running::add(&folder, &Gateway { url: base.to_owned(), operator_token: token });
    let place = || format!("cannot use the store in {}", folder.describe(None));
    // With other authentication it is only a convenience, and the folder may be read-only.
    let listing = if is_needed { Some(listing.with_context(place)?) } else { listing.ok() };
    Ok(Listed { _listing: listing, link })
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let folder = DataFolder::find(args.data_dir.as_deref())?;
    let links = running::gateways(&folder).into_iter().map(|gateway| {
        Ok(link(&gateway.url, checked(gateway.operator_token.as_deref())?.as_ref()))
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
