//! What every command runs inside: logging, traces, TLS, signals and the runtime.

mod telemetry;

use std::fmt::Display;
use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Context;
use cloche_policy::redaction::Scrubber;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::Value;
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

use crate::telemetry::Telemetry;

/// A node may have hundreds of cores, and a thread for each would cost every pod memory.
const MAX_THREADS: usize = 4;
/// An unoptimised build's deepest calls need more than the usual 2 MiB. What is unused costs nothing.
const STACK_BYTES: usize = 8 << 20;
const OPEN_FILES: u64 = 65_536;

#[derive(clap::Args)]
pub struct LogArgs {
    /// What to log, as JSON on stderr: a level, or a filter such as cloche_egress=debug
    #[arg(long, env = "CLOCHE_LOG", global = true, default_value = "info")]
    log: String,
}

/// Runs `command` with a token that SIGTERM and SIGINT cancel.
pub fn run<F>(LogArgs { log }: &LogArgs, command: impl FnOnce(CancellationToken) -> F) -> ExitCode
where
    F: Future<Output = anyhow::Result<ExitCode>>,
{
    let run = || {
        let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
        let telemetry = Telemetry::from_variables()?;
        start_logging(log, telemetry.as_ref())?;
        raise_file_limit();
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .worker_threads(threads)
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(async { command(stop_on_signal()?).await });
        // A read of stdin or a DNS lookup cannot be interrupted, and must not hold up the exit.
        runtime.shutdown_background();
        outcome
    };
    run().unwrap_or_else(|error| {
        say(format_args!("error: {error:#}"));
        ExitCode::FAILURE
    })
}

/// Unless it is built with `.cargo/config.toml`, which `cargo install --git` ignores, AWS-LC measures
/// CPU jitter for 50 ms on first use. That then passes while Chromium starts.
pub fn seed_in_background() {
    std::thread::spawn(|| aws_lc_rs::rand::fill(&mut [0]));
}

/// For a command whose exit codes 0 and 1 are its yes and its no. An error is then 2.
pub fn answer(outcome: anyhow::Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        say(format_args!("error: {error:#}"));
        ExitCode::from(2)
    })
}

/// Writes a line for people to stderr. Unlike `eprintln!`, it does not panic on a closed pipe.
pub fn say(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// Writes a line of the command's result to stdout.
pub fn print(line: impl Display) {
    let _ = writeln!(io::stdout(), "{line}");
}

fn start_logging(filter: &str, telemetry: Option<&Telemetry>) -> anyhow::Result<()> {
    let mut filter = EnvFilter::try_new(filter).context("--log cannot be read")?;
    // These log whole messages, and so whatever an agent types.
    for silent in ["rmcp=off", "genai=off", "tungstenite=off", "tokio_tungstenite=off"] {
        filter = filter.add_directive(silent.parse()?);
    }
    if telemetry.is_some() {
        filter = filter.add_directive(format!("{}=debug", telemetry::TARGET).parse()?);
    }
    let log = tracing_subscriber::fmt::layer()
        .json()
        .flatten_event(true)
        .with_current_span(false)
        .with_span_list(false)
        .with_writer(|| Scrubbed)
        .log_internal_errors(false);
    tracing_subscriber::registry()
        .with(filter)
        .with(log)
        .with(telemetry.map(Telemetry::layer))
        .init();
    Ok(())
}

/// Stderr, for whole lines of the log.
struct Scrubbed;

impl Write for Scrubbed {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let text = || Value::from(String::from_utf8_lossy(line));
        let mut entry = serde_json::from_slice(line).unwrap_or_else(|_| text());
        Scrubber::default().json(&mut entry);
        io::stderr().write_all(format!("{entry}\n").as_bytes())?;
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

/// Each tunnel takes two descriptors, and shells start with as few as 256.
fn raise_file_limit() {
    let Rlimit { current, maximum } = getrlimit(Resource::Nofile);
    let wanted = maximum.map_or(OPEN_FILES, |maximum| maximum.min(OPEN_FILES));
    if current.is_some_and(|current| current < wanted) {
        let _ = setrlimit(Resource::Nofile, Rlimit { current: Some(wanted), maximum });
    }
}

fn stop_on_signal() -> io::Result<CancellationToken> {
    let stop = CancellationToken::new();
    for kind in [SignalKind::terminate(), SignalKind::interrupt()] {
        let (mut signals, stop) = (signal(kind)?, stop.clone());
        tokio::spawn(async move {
            signals.recv().await;
            stop.cancel();
        });
    }
    Ok(stop)
}
