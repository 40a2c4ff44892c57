//! The flags and start-up of the HTTP gateway, on a laptop and in a cluster.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::Context;
use cloche_gateway::{Access, Gateway};
use cloche_sessions::Backend;
use cloche_tools::{Profile, Tools};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::access::AccessArgs;

#[derive(clap::Args)]
pub struct GatewayArgs {
    /// Where to listen. Anything but loopback needs a token
    #[arg(long, env = "CLOCHE_LISTEN", value_name = "IP:PORT", default_value = "127.0.0.1:8000")]
    listen: SocketAddr,
    #[command(flatten)]
    access: AccessArgs,
    /// Which tools to list: default or full
    #[arg(long, env = "CLOCHE_TOOL_PROFILE", value_name = "PROFILE", default_value = "default")]
    tool_profile: Profile,
    /// Whether to serve /metrics
    #[arg(long, env = "CLOCHE_METRICS", default_value_t = true, action = clap::ArgAction::Set)]
    metrics: bool,
}

/// A gateway that has its port, and is not serving yet.
pub struct Listening {
    pub address: SocketAddr,
    listener: TcpListener,
    access: Access,
    profile: Profile,
    metrics: bool,
}

pub async fn serve(
    args: GatewayArgs,
    backend: Arc<dyn Backend>,
    stop: CancellationToken,
) -> anyhow::Result<()> {
    args.listen().await?.serve(backend, stop).await;
    Ok(())
}

impl GatewayArgs {
    pub async fn listen(self) -> anyhow::Result<Listening> {
        let listen = self.listen;
        let access = self.access.access(listen, false).await?;
        let listener = (TcpListener::bind(listen).await).with_context(|| {
            format!("cannot listen on {listen} (--listen takes another address)")
        })?;
        let (address, profile, metrics) = (listener.local_addr()?, self.tool_profile, self.metrics);
        Ok(Listening { address, listener, access, profile, metrics })
    }
}

impl Listening {
    pub fn needs_token(&self) -> bool {
        self.access.authenticates()
    }

    pub async fn serve(self, backend: Arc<dyn Backend>, stop: CancellationToken) {
        tracing::info!(address = %self.address, "the gateway is listening");
        let tools = Tools::new(backend.clone(), self.profile);
        let gateway = Gateway { tools, access: self.access, metrics: self.metrics };
        tokio::join!(gateway.serve(self.listener, stop.clone()), async {
            stop.cancelled().await;
            backend.shut_down().await;
        });
    }
}
