//! The commands that run in, or speak of, a cluster.

mod controller;
mod egress;
mod gateway;

use std::io::Write;
use std::net::SocketAddr;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use cloche_api::{Caps, Tenants};
use cloche_protocol::tokens::SigningKey;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run the operator, which turns BrowserSessions into pods
    Controller(Box<controller::Args>),
    /// Serve MCP and REST for the sessions of a cluster
    Gateway(Box<gateway::Args>),
    /// Run a cluster's egress proxy
    Egress(Box<egress::Args>),
    /// Print the CustomResourceDefinitions
    Crds,
}

pub async fn run(command: Command, stop: CancellationToken) -> anyhow::Result<ExitCode> {
    match command {
        Command::Controller(args) => controller::run(*args, stop).await?,
        Command::Gateway(args) => gateway::run(*args, stop).await?,
        Command::Egress(args) => egress::run(*args, stop).await?,
        Command::Crds => std::io::stdout().write_all(cloche_api::crds_yaml()?.as_bytes())?,
    }
    Ok(ExitCode::SUCCESS)
}

#[derive(clap::Args)]
struct ClusterArgs {
    /// A namespace of policies and sessions. Repeatable [default: this pod's, or the kubeconfig's]
    #[arg(long, env = "CLOCHE_SESSION_NAMESPACE", value_name = "NAME", value_delimiter = ',')]
    session_namespace: Vec<String>,
    /// The most that policies may open, as YAML or JSON [default: nothing inside the cluster]
    #[arg(long, env = "CLOCHE_POLICY_CAPS", value_name = "YAML")]
    policy_caps: Option<Caps>,
}

impl ClusterArgs {
    async fn connect(&self) -> anyhow::Result<(kube::Client, Tenants)> {
        let client = kube::Client::try_default().await.context(
            "found no cluster. Set KUBECONFIG, or use `cloche serve` to run without one",
        )?;
        let caps = self.policy_caps.clone();
        let tenants = match self.session_namespace.as_slice() {
            [] => Tenants::new(&[client.default_namespace()], caps),
            named => Tenants::new(named, caps),
        };
        let tenants = tenants.map_err(anyhow::Error::msg);
        Ok((client, tenants.context("check --session-namespace and --policy-caps")?))
    }
}

#[derive(clap::Args)]
struct HealthArgs {
    /// Where to serve /healthz, /readyz and /metrics
    #[arg(
        long,
        env = "CLOCHE_HEALTH_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:8080"
    )]
    health_listen: SocketAddr,
    /// Whether to serve /metrics
    #[arg(long, env = "CLOCHE_METRICS", action = clap::ArgAction::Set, default_value_t = true)]
    metrics: bool,
}

impl HealthArgs {
    async fn serve(
        self,
        ready: impl Fn() -> bool + Send + Sync + 'static,
        stop: CancellationToken,
    ) -> anyhow::Result<()> {
        cloche_gateway::serve_health(listen(self.health_listen).await?, self.metrics, ready, stop)
            .await;
        Ok(())
    }
}

async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

fn read_key(path: &Path) -> anyhow::Result<SigningKey> {
    let context = || format!("cannot use the signing secret in {}", path.display());
    SigningKey::from_secret(&std::fs::read(path).with_context(context)?).with_context(context)
}
