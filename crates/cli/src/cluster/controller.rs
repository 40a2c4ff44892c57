//! `cloche controller`

use std::path::PathBuf;

use cloche_controller::{Keys, PodTemplate, Settings};
use cloche_policy::Span;
use tokio_util::sync::CancellationToken;

use super::{ClusterArgs, HealthArgs, read_key};
use crate::queue::QueueArgs;

const BROWSER_PORT: u16 = 9222;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    health: HealthArgs,
    #[command(flatten)]
    queue: QueueArgs,
    /// The app.kubernetes.io/instance label of the controller, gateway and proxy pods
    #[arg(long, env = "CLOCHE_INSTANCE", value_name = "NAME", default_value = "cloche")]
    instance: String,
    /// The egress proxy's Service, in the controller's namespace
    #[arg(
        long,
        env = "CLOCHE_EGRESS_SERVICE",
        value_name = "NAME",
        default_value = "cloche-egress"
    )]
    egress_service: String,
    /// The Lease that elects the leader, in the controller's namespace
    #[arg(long, env = "CLOCHE_LEASE", value_name = "NAME", default_value = "cloche-controller")]
    lease: String,
    /// How long a leader that has died keeps the Lease
    #[arg(long, env = "CLOCHE_LEASE_DURATION", value_name = "SPAN", default_value = "30s")]
    lease_duration: Span,
    /// The image of browser pods
    #[arg(long, env = "CLOCHE_BROWSER_IMAGE", value_name = "IMAGE")]
    browser_image: String,
    /// The image of headed browser pods [default: the browser image]
    #[arg(long, env = "CLOCHE_HEADED_IMAGE", value_name = "IMAGE")]
    headed_image: Option<String>,
    /// When nodes pull those images
    #[arg(long, env = "CLOCHE_BROWSER_PULL_POLICY", default_value = "IfNotPresent")]
    #[arg(value_parser = ["Always", "IfNotPresent", "Never"])]
    browser_pull_policy: String,
    /// The ServiceAccount of browser pods. They get no token of it
    #[arg(long, env = "CLOCHE_BROWSER_SERVICE_ACCOUNT", value_name = "NAME")]
    #[arg(default_value = "cloche-browser")]
    browser_service_account: String,
    /// What browser pods get besides, as JSON of the chart's browser.podLabels, podAnnotations,
    /// priorityClassName, affinity, extraEnv, extraVolumes and extraVolumeMounts
    #[arg(long, env = "CLOCHE_BROWSER_POD", value_name = "JSON")]
    browser_pod: Option<PodTemplate>,
    /// Whether a pod must prove that its NetworkPolicy holds it before it loads a page
    #[arg(long, env = "CLOCHE_ISOLATION_PROOF", action = clap::ArgAction::Set, default_value_t = true)]
    isolation_proof: bool,
    /// How long a session may take to become ready
    #[arg(long, env = "CLOCHE_START_TIMEOUT", value_name = "SPAN", default_value = "3m")]
    start_timeout: Span,
    /// How long one exchange with a browser may take
    #[arg(long, env = "CLOCHE_LINK_TIMEOUT", value_name = "SPAN", default_value = "10s")]
    link_timeout: Span,
    /// How long a browser may stay silent before its session fails
    #[arg(long, env = "CLOCHE_UNREACHABLE_TIMEOUT", value_name = "SPAN", default_value = "2m")]
    unreachable_timeout: Span,
    /// The secret that signs what the controller tells browsers
    #[arg(long, env = "CLOCHE_CONTROLLER_SECRET_FILE", value_name = "FILE")]
    controller_secret_file: PathBuf,
    /// The gateway's secret, whose public key browsers are given
    #[arg(long, env = "CLOCHE_GATEWAY_SECRET_FILE", value_name = "FILE")]
    gateway_secret_file: PathBuf,
    /// The secret that signs sessions' tokens for the proxy
    #[arg(long, env = "CLOCHE_EGRESS_SECRET_FILE", value_name = "FILE")]
    egress_secret_file: PathBuf,
}

pub async fn run(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    let keys = Keys {
        controller: read_key(&args.controller_secret_file)?,
        egress: read_key(&args.egress_secret_file)?,
        gateway: read_key(&args.gateway_secret_file)?.public().clone(),
    };
    anyhow::ensure!(
        keys.controller.public() != &keys.gateway
            && keys.egress.public() != &keys.gateway
            && keys.egress.public() != keys.controller.public(),
        "two of the three signing secrets are the same. Make each with: openssl rand -hex 32"
    );
    let (client, tenants) = args.cluster.connect().await?;
    let namespaces = tenants.namespaces();
    let settings = Settings {
        session_namespace: namespaces[0].clone(),
        other_namespaces: namespaces[1..].to_vec(),
        caps: args.cluster.policy_caps,
        system_namespace: client.default_namespace().into(),
        instance: args.instance,
        egress_service: args.egress_service,
        lease: args.lease,
        lease_duration: args.lease_duration.duration(),
        headed_image: args.headed_image.unwrap_or_else(|| args.browser_image.clone()),
        browser_image: args.browser_image,
        browser_pull_policy: args.browser_pull_policy,
        browser_service_account: args.browser_service_account,
        browser_port: BROWSER_PORT,
        pod_template: args.browser_pod.unwrap_or_default(),
        isolation_proof: args.isolation_proof,
        isolation_probe: args.isolation_proof,
        start_timeout: args.start_timeout.duration(),
        link_timeout: args.link_timeout.duration(),
        unreachable_timeout: args.unreachable_timeout.duration(),
        queue: args.queue.limits(),
    };
    let lead = async { Ok(cloche_controller::run(client, settings, keys, stop.clone()).await?) };
    // A replica that stands by is ready too, or a rollout would wait for ever.
    tokio::try_join!(lead, args.health.serve(|| true, stop.clone())).map(drop)
}
