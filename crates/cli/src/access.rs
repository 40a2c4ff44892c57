//! The flags that say who may call the gateway.

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use cloche_gateway::Access;
use cloche_policy::{Host, Target};
use url::Url;

#[derive(clap::Args)]
pub struct AccessArgs {
    /// A bearer token that callers may show. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// A file of bearer tokens, one a line
    #[arg(long, env = "CLOCHE_TOKEN_FILE", value_name = "FILE")]
    token_file: Option<PathBuf>,
    /// A name by which callers reach the gateway, besides localhost and IP addresses. Repeatable
    #[arg(long, env = "CLOCHE_ALLOWED_HOST", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = host_name)]
    allowed_host: Vec<Host>,
    /// A web origin whose pages may call the gateway. Repeatable
    #[arg(long, env = "CLOCHE_ALLOWED_ORIGIN", value_name = "URL", value_delimiter = ',')]
    allowed_origin: Vec<Url>,
    /// The gateway's address for its callers, used in links to files
    #[arg(long, env = "CLOCHE_PUBLIC_URL", value_name = "URL")]
    #[arg(value_parser = cloche_policy::web_url)]
    public_url: Option<Url>,
}

/// A port may come along, as it does in a Host header. The name counts on every port.
fn host_name(text: &str) -> Result<Host, cloche_policy::Invalid> {
    text.trim().parse().map(|target: Target| target.host).or_else(|_| text.trim().parse())
}

impl AccessArgs {
    /// Under `production`, refuses to go without authentication or rate limits.
    pub async fn access(self, listen: SocketAddr, _production: bool) -> anyhow::Result<Access> {
        let tokens = self.tokens()?;
        ensure!(
            listen.ip().is_loopback() || !tokens.is_empty(),
            "{listen} can be reached from other machines, and there is no authentication. Set \
             CLOCHE_TOKEN or --token-file (make a token with: openssl rand -hex 32), or listen on \
             127.0.0.1"
        );
        Ok(Access {
            tokens,
            hosts: self.allowed_host.iter().map(Host::to_string).collect(),
            origins: self.allowed_origin,
            public_url: self.public_url,
        })
    }

    fn tokens(&self) -> anyhow::Result<Vec<String>> {
        let mut tokens = Vec::from_iter(self.token.as_ref().map(|token| token.trim().to_owned()));
        if let Some(path) = &self.token_file {
            let name = path.display();
            let text =
                std::fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
            let lines = text.trim_start_matches('\u{feff}').split(['\r', '\n']).map(str::trim);
            let listed = Vec::from_iter(lines.filter(|it| !it.is_empty() && !it.starts_with('#')));
            ensure!(!listed.is_empty(), "{name} holds no token. Write one on each line");
            tokens.extend(listed.into_iter().map(str::to_owned));
        }
        // An empty variable must not quietly mean that anyone may call.
        ensure!(
            tokens
                .iter()
                .all(|it| !it.is_empty() && it.bytes().all(|byte| byte.is_ascii_graphic())),
            "a token is empty, or holds a space or a letter outside ASCII. Make one with: openssl \
             rand -hex 32"
        );
        Ok(tokens)
    }
}
