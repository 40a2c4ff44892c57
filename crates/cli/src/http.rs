//! The flags and start-up of the HTTP gateway, on a laptop and in a cluster.

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;
use cloche_agent::Agents;
use cloche_gateway::{Access, Gateway, serve_health};
use cloche_policy::Span;
use cloche_sessions::Backend;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::access::AccessArgs;
use crate::dashboard::{self, Listed, TokenArgs};
use crate::tools::{Opened, ToolsArgs};

/// For a cluster. On a laptop, `--data-dir` is among the flags of the browsers.
#[derive(clap::Args)]
pub struct GatewayArgs {
    #[command(flatten)]
    http: HttpArgs,
    /// Where the store is kept [default: $XDG_DATA_HOME/cloche]
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

#[derive(clap::Args)]
pub struct HttpArgs {
    /// Where to listen. Anything but loopback needs authentication
    #[arg(long, env = "CLOCHE_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:8000")]
    #[arg(value_parser = address)]
    listen: SocketAddr,
    /// Refuse to start without authentication, an encryption key and rate limits
    #[arg(long, env = "CLOCHE_PRODUCTION", value_parser = BoolishValueParser::new())]
    production: bool,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    operator: TokenArgs,
    #[command(flatten)]
    tools: ToolsArgs,
    /// How many jobs this gateway works on at once
    #[arg(long, env = "CLOCHE_JOB_WORKERS", value_name = "N", default_value_t = 4)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1000))]
    job_workers: u16,
    /// How long calls in flight may go on after SIGTERM [default: they are ended at once]
    #[arg(long, env = "CLOCHE_DRAIN_TIMEOUT", value_name = "SPAN")]
    drain_timeout: Option<Span>,
    /// Whether to serve /metrics
    #[arg(long, env = "CLOCHE_METRICS", default_value_t = true, action = clap::ArgAction::Set)]
    metrics: bool,
    /// Serve /metrics here and not on --listen, so that no proxy before the gateway exposes it
    #[arg(long, env = "CLOCHE_METRICS_LISTEN", value_name = "IP:PORT", value_parser = address)]
    metrics_listen: Option<SocketAddr>,
}

/// A gateway that has its port, and is not serving yet.
pub struct Listening {
    pub address: SocketAddr,
    pub dashboard: Listed,
    listener: TcpListener,
    access: Access,
    job_workers: usize,
    drain: Duration,
    metrics: bool,
    metrics_listener: Option<TcpListener>,
}

pub async fn serve(
    args: GatewayArgs,
    backend: Arc<dyn Backend>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    let (listening, tools) = args.http.listen(args.data_dir.as_deref()).await?;
    listening.serve(tools.open(args.data_dir.as_deref()).await?, backend, stop).await;
    Ok(())
}

impl HttpArgs {
    pub async fn listen(self, data_dir: Option<&Path>) -> anyhow::Result<(Listening, ToolsArgs)> {
        let Self { listen, production, access, tools, job_workers, drain_timeout, metrics, .. } =
            self;
        let mut access = access.access(listen, production).await?;
        // A key that is made on first run lies beside the data that it protects.
        ensure!(
            !production || tools.store.keys.given()?.is_some(),
            "--production needs an encryption key. Set CLOCHE_ENCRYPTION_KEY or \
             --encryption-key-file, to the output of: openssl rand -base64 32"
        );
        let listener = bind(listen, "--listen").await?;
        let metrics_listener = match self.metrics_listen {
            Some(apart) => Some(bind(apart, "--metrics-listen").await?),
            None => None,
        };
        let address = listener.local_addr()?;
        let listening = Listening {
            dashboard: dashboard::list(
                &self.operator,
                &mut access,
                &format!("http://{address}"),
                data_dir,
            )?,
            address,
            listener,
            access,
            job_workers: job_workers.into(),
            drain: drain_timeout.map(Span::duration).unwrap_or_default(),
            metrics,
            metrics_listener,
        };
        Ok((listening, tools))
    }
}

async fn bind(address: SocketAddr, flag: &str) -> anyhow::Result<TcpListener> {
    let advice = || format!("cannot listen on {address} ({flag} IP:PORT takes another address)");
    TcpListener::bind(address).await.with_context(advice)
}

fn address(text: &str) -> Result<SocketAddr, &'static str> {
    text.parse().map_err(|_| "write an IP address and a port, such as 127.0.0.1:8001")
}

impl Listening {
    pub fn needs_token(&self) -> bool {
        self.access.authenticates()
    }

    /// For a gateway that ends when its one caller is idle, and would cut others' jobs short.
    pub fn without_jobs(self) -> Self {
        Self { job_workers: 0, ..self }
    }

    pub async fn serve(self, opened: Opened, backend: Arc<dyn Backend>, stop: CancellationToken) {
        tracing::info!(address = %self.address, "the gateway is listening");
        let (tools, models) = opened.start(backend);
        let agents = Agents::new(tools.clone(), models);
        let gateway = Gateway {
            tools: tools.clone(),
            agents,
            job_workers: self.job_workers,
            access: self.access,
            metrics: self.metrics && self.metrics_listener.is_none(),
        };
        if let Some(listener) = self.metrics_listener {
            tokio::spawn(serve_health(listener, self.metrics, || true, stop.clone()));
        }
        let drained = CancellationToken::new();
        let serve = async {
            gateway.serve(self.listener, self.drain, stop.clone()).await;
            drained.cancel();
        };
        tokio::join!(serve, async {
            stop.cancelled().await;
            let _ = tokio::time::timeout(self.drain, drained.cancelled()).await;
            tools.services.shut_down().await;
        });
        tools.services.flush().await;
    }
}
