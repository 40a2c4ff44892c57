//! `cloche tunnel`: keeps a reverse SSH tunnel from a bastion to a gateway.

mod ssh;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU16;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::builder::BoolishValueParser;
use cloche_gateway::TunnelState;
use cloche_process::say;
use futures::future::join_all;
use reqwest::{Client, StatusCode, redirect};
use tokio::net::{TcpStream, lookup_host};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::ssh::{Destination, HostKey, Ssh};

const BETWEEN_CHECKS: Duration = Duration::from_secs(2);
const CHECK_DEADLINE: Duration = Duration::from_secs(3);
const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
/// Each try opens the port to everyone for a moment, so it is seldom made.
const PAUSE_WHEN_EXPOSED: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct Args {
    /// The SSH server
    #[arg(long, env = "CLOCHE_BASTION", value_name = "USER@HOST[:PORT]")]
    bastion: Destination,
    /// Its public host key, such as "ssh-ed25519 AAAA...". No other is accepted
    #[arg(long, env = "CLOCHE_BASTION_HOST_KEY", value_name = "KEY")]
    bastion_host_key: HostKey,
    /// The private key to sign in with. It must have no passphrase
    #[arg(long, env = "CLOCHE_SSH_KEY_FILE", value_name = "FILE")]
    ssh_key_file: PathBuf,
    /// The port to open on the bastion's loopback
    #[arg(long, env = "CLOCHE_REMOTE_PORT", value_name = "PORT", default_value = "8000")]
    remote_port: NonZeroU16,
    /// DANGER: open that port on every address of the bastion, as plain HTTP
    #[arg(long, env = "CLOCHE_UNSAFE_PUBLIC_BIND", value_parser = BoolishValueParser::new())]
    unsafe_public_bind: bool,
    /// The gateway, which must have authentication
    #[arg(long, env = "CLOCHE_GATEWAY", value_name = "IP:PORT", default_value = "127.0.0.1:8000")]
    gateway: SocketAddr,
    /// Where to write the tunnel's state, for the gateway's flag of the same name
    #[arg(long, env = "CLOCHE_TUNNEL_STATUS_FILE", value_name = "FILE")]
    tunnel_status_file: Option<PathBuf>,
}

struct Tunnel {
    args: Args,
    http: Client,
}

pub async fn run(args: Args, stop: CancellationToken) -> anyhow::Result<()> {
    which::which("ssh").context("ssh is missing. Install OpenSSH's client")?;
    std::fs::File::open(&args.ssh_key_file)
        .with_context(|| format!("cannot read {}", args.ssh_key_file.display()))?;
    if args.unsafe_public_bind {
        say(format_args!(
            "!!! --unsafe-public-bind: whoever reaches port {} of {} reaches the gateway, and \
             tokens cross that network unencrypted.",
            args.remote_port, args.bastion.host
        ));
    }
    let http = Client::builder().no_proxy().redirect(redirect::Policy::none());
    let tunnel = Tunnel { args, http: http.timeout(CHECK_DEADLINE).build()? };
    let kept = stop.run_until_cancelled(tunnel.keep()).await;
    tunnel.report(TunnelState::Down).await?;
    kept.unwrap_or(Ok(()))
}

impl Tunnel {
    /// Ends only if the state cannot be written.
    async fn keep(&self) -> anyhow::Result<()> {
        let mut pause = FIRST_PAUSE;
        loop {
            self.report(TunnelState::Down).await?;
            match self.hold(&mut pause).await {
                Ok(exposed) => self.stay_closed(exposed).await?,
                Err(cause) => tracing::warn!(cause = format!("{cause:#}"), "the tunnel is down"),
            }
            self.report(TunnelState::Down).await?;
            sleep(pause).await;
            pause = LONGEST_PAUSE.min(pause * 2);
        }
    }

    /// Holds one connection until it fails, or until it turns out to be exposed at an address.
    async fn hold(&self, pause: &mut Duration) -> anyhow::Result<SocketAddr> {
        let open = self.is_open().await.context("the gateway does not answer")?;
        ensure!(!open, NEEDS_AUTHENTICATION);
        // What listens there already is not ours.
        let others = self.answering_addresses().await;
        let mut ssh = Ssh::forward(&self.args).await?;
        if let Some(exposed) =
            self.answering_addresses().await.into_iter().find(|it| !others.contains(it))
        {
            return Ok(exposed);
        }
        tracing::info!(port = self.args.remote_port.get(), "the tunnel is up");
        *pause = FIRST_PAUSE;
        let watch = async {
            loop {
                self.report(TunnelState::Up).await?;
                sleep(BETWEEN_CHECKS).await;
                // A gateway that drains answers nothing new, and its calls must still finish.
                ensure!(!self.is_open().await.unwrap_or(false), NEEDS_AUTHENTICATION);
            }
        };
        tokio::select! {
            cause = ssh.ended() => Err(cause),
            failed = watch => failed,
        }
    }

    async fn stay_closed(&self, exposed: SocketAddr) -> anyhow::Result<()> {
        tracing::error!(
            "the bastion opened the tunnel at {exposed}, and not only on its loopback, so it was \
             closed. Set GatewayPorts to no or clientspecified in the bastion's sshd_config"
        );
        for _ in 0..PAUSE_WHEN_EXPOSED.as_secs() / BETWEEN_CHECKS.as_secs() {
            self.report(TunnelState::Exposed).await?;
            sleep(BETWEEN_CHECKS).await;
        }
        Ok(())
    }

    /// Whether the gateway does anything but refuse a caller who has no token.
    async fn is_open(&self) -> reqwest::Result<bool> {
        let answer = self.http.get(format!("http://{}/operator", self.args.gateway)).send().await?;
        Ok(answer.status() != StatusCode::UNAUTHORIZED)
    }

    /// Where the remote port answers from outside. With `GatewayPorts yes`, sshd listens on every
    /// address whatever was asked, and does not tell its client.
    async fn answering_addresses(&self) -> Vec<SocketAddr> {
        if self.args.unsafe_public_bind {
            return Vec::new();
        }
        let port = (self.args.bastion.host.as_str(), self.args.remote_port.get());
        let found = timeout(CHECK_DEADLINE, lookup_host(port)).await.ok().and_then(Result::ok);
        let outside =
            found.into_iter().flatten().filter(|it| it.ip() != IpAddr::from(ssh::LOOPBACK));
        let answers = async |address: SocketAddr| {
            let connected = timeout(CHECK_DEADLINE, TcpStream::connect(address)).await;
            matches!(connected, Ok(Ok(_))).then_some(address)
        };
        join_all(outside.map(answers)).await.into_iter().flatten().collect()
    }

    async fn report(&self, state: TunnelState) -> anyhow::Result<()> {
        let Some(file) = &self.args.tunnel_status_file else { return Ok(()) };
        state.write(file).await.with_context(|| format!("cannot write {}", file.display()))
    }
}

const NEEDS_AUTHENTICATION: &str = "the gateway has no authentication. Tunnelled requests come \
    from loopback, so every user of the bastion would be its admin. Give it a --token-file";
