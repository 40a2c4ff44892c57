//! `cloche egress`

use std::net::SocketAddr;
use std::path::PathBuf;

use anyhow::{Context, bail};
use cloche_egress::{Directory, Proxy, follow_cluster, serve_canary};
use cloche_policy::{Placement, Span};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use super::{ClusterArgs, HealthArgs, read_key};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    health: HealthArgs,
    /// Where browsers reach the proxy. Their NetworkPolicy opens port 3128
    #[arg(long, env = "CLOCHE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:3128")]
    listen: SocketAddr,
    /// The port that a browser must fail to reach, to prove its isolation
    #[arg(
        long,
        env = "CLOCHE_CANARY_LISTEN",
        value_name = "ADDR",
        default_value = "127.0.0.1:3129"
    )]
    canary_listen: SocketAddr,
    /// The secret that sessions' tokens are signed with
    #[arg(long, env = "CLOCHE_EGRESS_SECRET_FILE", value_name = "FILE")]
    egress_secret_file: PathBuf,
    /// How long to go on without the API server, before refusing every session
    #[arg(long, env = "CLOCHE_STALE_TIMEOUT", value_name = "SPAN", default_value = "1m")]
    stale_timeout: Span,
}

pub async fn run(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    let key = read_key(&args.egress_secret_file)?.public().clone();
    let (client, namespace) = args.cluster.connect().await?;
    // The canary first: while it is shut and the proxy is open, any pod would seem isolated.
    let canary = listen(args.canary_listen).await?;
    let listener = listen(args.listen).await?;
    let directory = Directory::default();
    let proxy = Proxy::new(key, directory.clone(), Placement::Cluster);
    let (inform, informed) = tokio::sync::watch::channel(false);
    let follow =
        follow_cluster(client, &namespace, directory, args.stale_timeout.duration(), inform);
    let serve = async {
        tokio::select! {
            () = proxy.serve(listener, stop.clone()) => Ok(()),
            () = follow => bail!("the watch of sessions has ended"),
            () = serve_canary(canary) => bail!("the canary port has closed"),
        }
    };
    tokio::try_join!(serve, args.health.serve(move || *informed.borrow(), stop.clone())).map(drop)
}

async fn listen(address: SocketAddr) -> anyhow::Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}
