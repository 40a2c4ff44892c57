//! `cloche doctor`: checks a laptop, a cluster or a gateway, and says how to fix what fails.

mod client;
mod cluster;
mod gateway;
mod laptop;
mod page;
mod reasons;
mod report;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use cloche_policy::Span;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::report::Report;

#[derive(clap::Args)]
#[command(after_help = "With neither --cluster nor --url, it checks this machine.\n\
                        Exit codes: 0 no check failed, 1 one did, 2 the flags are wrong.")]
pub struct Args {
    /// Check the installation in the kubeconfig's cluster
    #[arg(long, env = "CLOCHE_CLUSTER", value_parser = BoolishValueParser::new())]
    cluster: bool,
    /// The namespace that the chart is installed in
    #[arg(long, short, env = "CLOCHE_NAMESPACE", value_name = "NAME", default_value = "cloche")]
    namespace: String,
    /// Check the gateway at this address
    #[arg(long, env = "CLOCHE_URL", value_parser = cloche_policy::web_url)]
    url: Option<Url>,
    /// The bearer token for --url. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The policy of the trial session, for --cluster and --url
    #[arg(long, env = "CLOCHE_SESSION_POLICY", value_name = "[NAMESPACE/]NAME")]
    session_policy: Option<String>,
    /// How long the trial session may take to start
    #[arg(long, env = "CLOCHE_OPEN_TIMEOUT", value_name = "SPAN", default_value = "2m")]
    open_timeout: Span,
    /// The Chromium or Chrome to try on this machine
    #[arg(long, env = "CLOCHE_CHROMIUM", value_name = "PATH")]
    chromium: Option<PathBuf>,
    /// The data folder to check on this machine [default: $XDG_DATA_HOME/cloche]
    #[arg(long, env = "CLOCHE_DATA_DIR", value_name = "DIR")]
    data_dir: Option<PathBuf>,
}

pub async fn run(args: Args, stop: CancellationToken) -> ExitCode {
    let mut report = Report::default();
    let checks = async {
        if args.cluster {
            cluster::check(&args, &mut report).await;
        }
        match &args.url {
            Some(url) => gateway::check(url, &args, &mut report).await,
            None if args.cluster => None,
            None => laptop::check(&args, &mut report).await,
        };
    };
    if stop.run_until_cancelled(checks).await.is_none() {
        report.fail("doctor", "it was interrupted", "A trial session ends at its idle timeout.");
    }
    report.finish()
}
