//! `cloche serve` and `cloche mcp`: the whole product on one machine.

use cloche_sessions::Backend;
use cloche_tools::{Profile, Tools};
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::http::GatewayArgs;
use crate::local::LocalArgs;
use crate::process::say;

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    local: LocalArgs,
    #[command(flatten)]
    gateway: GatewayArgs,
}

#[derive(clap::Args)]
pub struct McpArgs {
    #[command(flatten)]
    local: LocalArgs,
    /// Which tools to list: default or full
    #[arg(long, env = "CLOCHE_TOOL_PROFILE", value_name = "PROFILE", default_value = "default")]
    tool_profile: Profile,
    /// Bridge to the gateway at this address, whose policies, browsers and tool profile then apply
    #[arg(long, env = "CLOCHE_URL", value_parser = cloche_policy::web_url)]
    #[arg(conflicts_with_all = ["policy", "allow", "actions", "grant"])]
    url: Option<Url>,
    /// The bearer token for --url. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub async fn serve(args: ServeArgs, stop: CancellationToken) -> anyhow::Result<()> {
    let policies = args.local.policies()?;
    let listening = args.gateway.listen().await?;
    let backend = args.local.start(policies, Some(listening.address.port())).await?;
    let base = format!("http://{}", listening.address);
    let header =
        if listening.needs_token() { " --header \"Authorization: Bearer TOKEN\"" } else { "" };
    say(format_args!(
        "Cloche is listening on {base}\n  \
         MCP:  {base}/mcp\n        \
         for example: claude mcp add --transport http cloche {base}/mcp{header}\n  \
         REST: {base}/docs"
    ));
    listening.serve(backend, stop).await;
    Ok(())
}

pub async fn mcp(args: McpArgs, stop: CancellationToken) -> anyhow::Result<()> {
    if let Some(url) = args.url {
        let token = args.token.map(|token| token.trim().to_owned());
        return Ok(cloche_gateway::bridge_stdio(url, token, stop).await?);
    }
    let backend = args.local.start(args.local.policies()?, None).await?;
    say("Cloche is waiting for an MCP client on stdio.");
    let tools = Tools::new(backend.clone(), args.tool_profile);
    let served = cloche_gateway::serve_stdio(tools, stop).await;
    backend.shut_down().await;
    Ok(served?)
}
