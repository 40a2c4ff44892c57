//! The browser image's binary. It takes the same `browser` command as `cloche`, and has no other.

use std::process::ExitCode;

use clap::Parser;
use cloche_process::LogArgs;

/// The part of Cloche that runs in a browser's pod.
#[derive(Parser)]
#[command(name = "cloche-browser", version)]
struct Cli {
    #[command(flatten)]
    log: LogArgs,
    #[command(subcommand)]
    command: cloche_pod::Command,
}

fn main() -> ExitCode {
    let Cli { log, command } = Cli::parse();
    cloche_process::run(&log, |stop| cloche_pod::run(command, stop))
}
