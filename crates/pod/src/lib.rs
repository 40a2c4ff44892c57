//! `cloche browser`: the supervisor that runs beside one Chromium.

use std::io::{Read, Write};
use std::net::SocketAddr;
use std::path::PathBuf;
use std::process::ExitCode;

use cloche_browser::{
    CdpUrl, Config, Listening, Source, find_chromium, find_full_chromium, print_document_text,
    supervise,
};
use cloche_policy::Span;
use cloche_protocol::tokens::PublicKey;
use tokio_util::sync::CancellationToken;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Run one Chromium for one session. The controller and `cloche serve` start this themselves
    Browser(Box<Args>),
    #[command(hide = true)]
    DocumentText { file: PathBuf },
}

#[derive(clap::Args)]
pub struct Args {
    /// Where the authenticated CDP endpoint listens
    #[arg(long, env = "CLOCHE_LISTEN", default_value = "127.0.0.1:0")]
    listen: SocketAddr,
    /// The id that callers' tokens must be made out to
    #[arg(long, env = "CLOCHE_POD_ID")]
    pod_id: String,
    /// The public key of whoever may bind this browser
    #[arg(long, env = "CLOCHE_CONTROLLER_KEY", allow_hyphen_values = true)]
    controller_key: PublicKey,
    /// The public key of whoever may drive it
    #[arg(long, env = "CLOCHE_GATEWAY_KEY", allow_hyphen_values = true)]
    gateway_key: PublicKey,
    /// The egress proxy, as IP:PORT
    #[arg(long, env = "CLOCHE_PROXY")]
    proxy: SocketAddr,
    /// A port that must be unreachable before any page loads, as IP:PORT
    #[arg(long, env = "CLOCHE_CANARY")]
    canary: Option<SocketAddr>,
    /// The Chromium or Chrome to run [default: the best one on PATH]
    #[arg(long, env = "CLOCHE_CHROMIUM")]
    chromium: Option<PathBuf>,
    /// Work in a new context of this running Chrome, and start none
    #[arg(long, env = "CLOCHE_CDP_URL", value_name = "URL")]
    cdp_url: Option<CdpUrl>,
    /// Whether Chromium keeps its own sandbox
    #[arg(long, env = "CLOCHE_CHROMIUM_SANDBOX", default_value_t = true, action = clap::ArgAction::Set)]
    chromium_sandbox: bool,
    /// Whether Chromium has a window: on the display if there is one, and otherwise on a virtual one
    #[arg(long, env = "CLOCHE_HEADED", default_value_t = false, action = clap::ArgAction::Set)]
    headed: bool,
    /// A new or empty folder for the profile and the session's files. It is removed at the end
    #[arg(long, env = "CLOCHE_WORK_DIR")]
    work_dir: PathBuf,
    /// The room that the work folder has. Heap snapshots and traces keep within half of it
    #[arg(long, env = "CLOCHE_DISK_BYTES", default_value_t = 5 << 30)]
    disk_bytes: u64,
    /// How long Chromium may take to start
    #[arg(long, env = "CLOCHE_START_TIMEOUT", default_value = "60s")]
    start_timeout: Span,
    /// How long it stays after SIGTERM, for the gateway to save a session that still runs
    #[arg(long, env = "CLOCHE_SAVE_TIMEOUT", value_name = "SPAN")]
    save_timeout: Option<Span>,
    /// Print where it listens as a line of JSON, and exit when standard input closes
    #[arg(long, env = "CLOCHE_CHILD")]
    child: bool,
}

pub async fn run(command: Command, stop: CancellationToken) -> anyhow::Result<ExitCode> {
    match command {
        Command::Browser(args) => run_browser(*args, stop).await?,
        Command::DocumentText { file } => print_document_text(&file)?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn run_browser(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    cloche_process::seed_in_background();
    if args.child {
        let stop = stop.clone();
        // A thread of its own, since the runtime would wait for a blocked read when it shuts down.
        std::thread::spawn(move || {
            let _ = std::io::stdin().read(&mut [0]);
            stop.cancel();
        });
    }
    let find = if args.headed { find_full_chromium } else { find_chromium };
    let source = match args.cdp_url {
        Some(url) => Source::Attach(url),
        None => Source::Start {
            program: find(args.chromium.as_deref())?,
            sandbox: args.chromium_sandbox,
            headed: args.headed,
        },
    };
    let config = Config {
        listen: args.listen,
        pod_id: args.pod_id,
        controller_key: args.controller_key,
        gateway_key: args.gateway_key,
        proxy: args.proxy,
        canary: args.canary,
        source,
        work_dir: args.work_dir,
        disk_bytes: args.disk_bytes,
        start_timeout: args.start_timeout.duration(),
        save_timeout: args.save_timeout.map(Span::duration),
    };
    Ok(supervise(config, stop, if args.child { announce } else { drop }).await?)
}

fn announce(listening: Listening) {
    // If the parent has gone, standard input closes too, and that ends us in good order.
    let _ = writeln!(std::io::stdout(), "{}", serde_json::json!(listening));
}
