//! `cloche gateway`

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::Arc;

use cloche_backends::KubernetesBackend;
use cloche_egress::{Lookup, serve_proxies};
use cloche_policy::Span;
use tokio_util::sync::CancellationToken;

use super::{ClusterArgs, listen, read_key};
use crate::http::{self, GatewayArgs};
use crate::queue::QueueArgs;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    http: GatewayArgs,
    #[command(flatten)]
    queue: QueueArgs,
    /// The secret that signs the gateway's calls to browsers
    #[arg(long, env = "CLOCHE_GATEWAY_SECRET_FILE", value_name = "FILE")]
    gateway_secret_file: PathBuf,
    /// How long a caller waits for a new session, before that session is removed
    #[arg(long, env = "CLOCHE_OPEN_TIMEOUT", value_name = "SPAN", default_value = "2m")]
    open_timeout: Span,
    /// Where the egress proxy reports its verdicts and asks for tickets and personas. Expose it to the proxy only
    #[arg(long, env = "CLOCHE_VERDICTS_LISTEN", value_name = "ADDR")]
    #[arg(requires = "verdicts_secret_file")]
    verdicts_listen: Option<SocketAddr>,
    /// The secret that the proxy signs its verdicts with, and that seals the answers to it
    #[arg(long, env = "CLOCHE_VERDICTS_SECRET_FILE", value_name = "FILE")]
    verdicts_secret_file: Option<PathBuf>,
}

pub async fn run(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    let key = read_key(&args.gateway_secret_file)?;
    let (client, tenants) = args.cluster.connect().await?;
    let (audit, verdicts) = tokio::sync::mpsc::channel(4);
    let lookup = Lookup::default();
    if let Some((address, secret)) = args.verdicts_listen.zip(args.verdicts_secret_file) {
        let proxy = read_key(&secret)?;
        tokio::spawn(serve_proxies(listen(address).await?, proxy, audit, lookup.clone()));
    }
    let backend = KubernetesBackend::connect(client, tenants, key, args.open_timeout.duration());
    match stop.run_until_cancelled(backend).await {
        Some(backend) => {
            let backend = backend.with_verdicts(verdicts).with_lookup(lookup);
            let backend = backend.with_queue(args.queue.limits());
            http::serve(args.http, Arc::new(backend), stop).await
        }
        None => Ok(()),
    }
}
