//! The flags and start-up of the HTTP gateway, on a laptop and in a cluster.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, ensure};
use cloche_gateway::{Access, Gateway};
use cloche_policy::{Host, Target};
use cloche_sessions::Backend;
use cloche_tools::{Profile, Tools};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

#[derive(clap::Args)]
pub struct GatewayArgs {
    /// Where to listen. Anything but loopback needs a token
    #[arg(long, env = "CLOCHE_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:8000")]
    listen: SocketAddr,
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
    /// Which tools to list: default or full
    #[arg(long, env = "CLOCHE_TOOL_PROFILE", value_name = "PROFILE", default_value = "default")]
    tool_profile: Profile,
    /// Whether to serve /metrics
    #[arg(long, env = "CLOCHE_METRICS", default_value_t = true, action = clap::ArgAction::Set)]
    metrics: bool,
}

/// A port may come along, as it does in a Host header. The name counts on every port.
fn host_name(text: &str) -> Result<Host, cloche_policy::Invalid> {
    text.trim().parse().map(|target: Target| target.host).or_else(|_| text.trim().parse())
}

/// A gateway that has its port, and is not serving yet.
pub struct Listening {
    pub address: SocketAddr,
    listener: TcpListener,
    access: Access,
    profile: Profile,
    metrics: bool,
}

pub async fn serve(
    args: GatewayArgs,
    backend: Arc<dyn Backend>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    args.listen().await?.serve(backend, stop).await;
    Ok(())
}

impl GatewayArgs {
    pub async fn listen(self) -> anyhow::Result<Listening> {
        let (tokens, listen) = (self.tokens()?, self.listen);
        ensure!(
            listen.ip().is_loopback() || !tokens.is_empty(),
            "{listen} can be reached from other machines, and there is no authentication. Set \
             CLOCHE_TOKEN or --token-file (make a token with: openssl rand -hex 32), or listen on \
             127.0.0.1"
        );
        let listener = (TcpListener::bind(listen).await).with_context(|| {
            format!("cannot listen on {listen} (--listen takes another address)")
        })?;
        let access = Access {
            tokens,
            hosts: self.allowed_host.iter().map(Host::to_string).collect(),
            origins: self.allowed_origin,
            public_url: self.public_url,
        };
        let (address, profile, metrics) = (listener.local_addr()?, self.tool_profile, self.metrics);
        Ok(Listening { address, listener, access, profile, metrics })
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

impl Listening {
    pub fn needs_token(&self) -> bool {
        !self.access.tokens.is_empty()
    }

    pub async fn serve(self, backend: Arc<dyn Backend>, stop: CancellationToken) {
        tracing::info!(address = %self.address, "the gateway is listening");
        let tools = Tools::new(backend.clone(), self.profile);
        let gateway = Gateway { tools, access: self.access, metrics: self.metrics };
        tokio::join!(gateway.serve(self.listener, stop.clone()), async {
            stop.cancelled().await;
            backend.shut_down().await;
        });
    }
}
