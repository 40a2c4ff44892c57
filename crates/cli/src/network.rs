//! The flags for a company's network.

use std::path::PathBuf;

use anyhow::{Context, Error};
use cloche_egress::{Authorities, CompanyNetwork, CompanyProxy};

#[derive(clap::Args)]
pub struct NetworkArgs {
    /// PEM authorities that sites are checked against, besides the system's
    #[arg(long, env = "CLOCHE_CA_FILE", value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// The network's own proxy, for all of the browsers' traffic. Prefer the variable if it holds a password
    #[arg(long, env = "HTTPS_PROXY", value_name = "URL", hide_env_values = true)]
    https_proxy: Option<String>,
    /// The domains, addresses and ranges that are reached without it, with commas between them
    #[arg(long, env = "NO_PROXY", value_name = "LIST")]
    no_proxy: Option<String>,
}

impl NetworkArgs {
    pub fn read(&self) -> anyhow::Result<CompanyNetwork> {
        // Both spellings are in use, and an empty one is none.
        let either = |given: &Option<String>, name| {
            given.clone().into_iter().chain(std::env::var(name)).find(|it| !it.trim().is_empty())
        };
        let exempt = either(&self.no_proxy, "no_proxy").unwrap_or_default();
        let proxy =
            either(&self.https_proxy, "https_proxy").map(|it| CompanyProxy::new(&it, &exempt));
        let authorities = self.ca_file.as_deref().map(|path| {
            let read = Authorities::read(path).map_err(Error::msg);
            read.with_context(|| format!("cannot use {} as --ca-file", path.display()))
        });
        Ok(CompanyNetwork {
            authorities: authorities.transpose()?.unwrap_or_default(),
            proxy: proxy.transpose().map_err(Error::msg).context("cannot use HTTPS_PROXY")?,
        })
    }
}
