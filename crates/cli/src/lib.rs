//! The `cloche` binary: flags and wiring only.

mod access;
mod audit;
mod cluster;
mod dashboard;
mod http;
mod keys;
mod local;
mod models;
mod network;
mod policy;
mod queue;

mod serve;
mod store;
mod tools;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use cloche_process::{LogArgs, answer};
use tokio_util::sync::CancellationToken;

/// Disposable Chromium browsers for AI agents, held to a policy.
#[derive(Parser)]
#[command(name = "cloche", bin_name = "cloche", version)]
pub struct Cli {
    #[command(flatten)]
    log: LogArgs,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP and REST over HTTP, with browsers on this machine
    Serve(Box<serve::ServeArgs>),
    /// Serve MCP on stdio, with browsers on this machine or as a bridge to a gateway
    Mcp(Box<serve::McpArgs>),
    /// Call a tool from a shell
    Call(Box<cloche_shell::Args>),
    /// Print a SKILL.md that teaches an agent `cloche call`
    Skill,
    /// Open the dashboard of the Cloche that runs on this machine, signed in
    Dashboard(dashboard::Args),
    /// Check this machine, a cluster or a gateway with a real session, and say what to fix
    Doctor(Box<cloche_doctor::Args>),
    /// Keep a reverse SSH tunnel from a bastion to a gateway
    Tunnel(Box<cloche_tunnel::Args>),
    /// Let a gateway in a container use this machine's codex, claude and gemini
    ModelBridge(models::BridgeArgs),
    /// Work with policy files
    #[command(subcommand)]
    Policy(policy::Command),
    /// Work with the audit trail
    #[command(subcommand)]
    Audit(audit::Command),
    /// Work with the store's encryption keys
    #[command(subcommand)]
    Keys(keys::Command),
    #[command(flatten)]
    Cluster(cluster::Command),
    #[command(flatten)]
    Browser(cloche_pod::Command),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

pub fn main() -> ExitCode {
    let Cli { log, command } = Cli::parse();
    cloche_process::run(&log, |stop| run(command, stop))
}

async fn run(command: Command, stop: CancellationToken) -> anyhow::Result<ExitCode> {
    match command {
        Command::Serve(args) => serve::serve(*args, stop).await?,
        Command::Mcp(args) => serve::mcp(*args, stop).await?,
        Command::Call(args) => return cloche_shell::call(*args, stop).await,
        Command::Skill => cloche_process::print(cloche_shell::skill()),
        Command::Dashboard(args) => dashboard::run(args)?,
        Command::Doctor(args) => return Ok(cloche_doctor::run(*args, stop).await),
        Command::Tunnel(args) => cloche_tunnel::run(*args, stop).await?,
        Command::ModelBridge(args) => models::bridge(args, stop).await?,
        Command::Policy(command) => return Ok(answer(policy::run(command, stop).await)),
        Command::Audit(command) => return Ok(answer(audit::run(command).await)),
        Command::Keys(command) => return Ok(answer(keys::run(command).await)),
        Command::Cluster(command) => return cluster::run(command, stop).await,
        Command::Browser(command) => return cloche_pod::run(command, stop).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "cloche", &mut script);
            cloche_process::print(String::from_utf8_lossy(&script));
        }
    }
    Ok(ExitCode::SUCCESS)
}
