//! `cloche egress`

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::bail;
use cloche_egress::{Blocklists, Directory, Lookup, Proxy, Reporter, follow_cluster, serve_canary};
use cloche_policy::{Placement, Span};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::{ClusterArgs, HealthArgs, listen, read_key};
use crate::network::NetworkArgs;

const FLUSH_DEADLINE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    health: HealthArgs,
    #[command(flatten)]
    network: NetworkArgs,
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
    /// How long open connections may go on after SIGTERM
    #[arg(long, env = "CLOCHE_DRAIN_TIMEOUT", value_name = "SPAN")]
    drain_timeout: Option<Span>,
    /// The only folder whose files a policy can name in egress.denyFrom
    #[arg(long, env = "CLOCHE_BLOCKLIST_DIR", value_name = "DIR")]
    blocklist_dir: Option<PathBuf>,
    /// The gateway's --verdicts-listen, as an http address. Without it, verdicts are only logged,
    /// and no persona, client certificate or approved write works
    #[arg(long, env = "CLOCHE_VERDICTS_URL", value_name = "URL", value_parser = cloche_policy::web_url)]
    #[arg(requires = "verdicts_secret_file")]
    verdicts_url: Option<Url>,
    /// The secret that signs verdicts for the gateway, and seals its answers
    #[arg(long, env = "CLOCHE_VERDICTS_SECRET_FILE", value_name = "FILE")]
    verdicts_secret_file: Option<PathBuf>,
}

pub async fn run(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    let (key, network) = (read_key(&args.egress_secret_file)?, args.network.read()?);
    let (client, tenants) = args.cluster.connect().await?;
    // The canary first: while it is shut and the proxy is open, any pod would seem isolated.
    let canary = listen(args.canary_listen).await?;
    let listener = listen(args.listen).await?;
    let directory = Directory::default();
    let lists =
        Blocklists::cluster(client.clone(), args.blocklist_dir, args.stale_timeout.duration());
    let mut proxy = Proxy::new(&key, directory.clone(), Placement::Cluster)?
        .with_network(network)
        .with_blocklists(lists)
        .with_drain(args.drain_timeout.map(Span::duration).unwrap_or_default());
    let (reporter, batches) = Reporter::new();
    let signer = args.verdicts_secret_file.as_deref().map(read_key).transpose()?;
    let gateway = args.verdicts_url.zip(signer);
    if let Some((url, key)) = &gateway {
        let lookup = Lookup::of_gateway(url, key.clone())?;
        proxy = proxy.with_reporter(reporter.clone()).with_lookup(lookup);
    }
    let report = async {
        match &gateway {
            Some((url, signer)) => batches.post_to(url, signer).await,
            None => std::future::pending().await,
        }
    };
    let work = async {
        proxy.serve(listener, stop.clone()).await;
        reporter.flush(FLUSH_DEADLINE).await;
    };
    let (inform, informed) = tokio::sync::watch::channel(false);
    let follow = follow_cluster(client, tenants, directory, args.stale_timeout.duration(), inform);
    let serve = async {
        tokio::select! {
            () = work => Ok(()),
            ended = report => bail!("verdicts can no longer be reported: {ended:?}"),
            () = follow => bail!("the watch of sessions has ended"),
            () = serve_canary(canary) => bail!("the canary port has closed"),
        }
    };
    tokio::try_join!(serve, args.health.serve(move || *informed.borrow(), stop.clone())).map(drop)
}
