//! `cloche serve` and `cloche mcp`: the whole product on one machine.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Duration;

use cloche_agent::Agents;
use cloche_gateway::{Access, Gateway};
use cloche_policy::Span;
use cloche_process::say;
use cloche_sessions::{Phase, SessionSource};
use cloche_shell::{Folder, Registration};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::dashboard::{self, TokenArgs};
use crate::http::HttpArgs;
use crate::local::{Callers, LocalArgs};
use crate::tools::ToolsArgs;

#[derive(clap::Args)]
pub struct ServeArgs {
    #[command(flatten)]
    local: LocalArgs,
    #[command(flatten)]
    gateway: HttpArgs,
    /// The folder through which `cloche call` finds this gateway
    #[arg(long, hide = true)]
    for_calls: Option<PathBuf>,
    /// How long the private gateway of `cloche call` stays with no session and no call
    #[arg(long, env = "CLOCHE_PRIVATE_IDLE", value_name = "SPAN", default_value = "1m")]
    private_idle: Span,
}

#[derive(clap::Args)]
pub struct McpArgs {
    #[command(flatten)]
    local: LocalArgs,
    #[command(flatten)]
    tools: ToolsArgs,
    #[command(flatten)]
    operator: TokenArgs,
    /// Bridge to the gateway at this address, whose policies, browsers and tool profile then apply
    #[arg(long, env = "CLOCHE_URL", value_parser = cloche_policy::web_url)]
    #[arg(conflicts_with_all = ["policy", "allow", "egress", "actions", "grant"])]
    url: Option<Url>,
    /// The bearer token for --url. Prefer the variable: others can read a command line
    #[arg(long, env = "CLOCHE_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub async fn serve(args: ServeArgs, stop: CancellationToken) -> anyhow::Result<()> {
    let policies = args.local.policies()?;
    let (listening, tools) = args.gateway.listen(args.local.data_dir.as_deref()).await?;
    let port = listening.address.port();
    let callers = if args.for_calls.is_some() { Callers::One } else { Callers::Many };
    let (backend, opened) = args.local.start(policies, tools, port, callers, &stop).await?;
    let base = format!("http://{}", listening.address);
    if let Some(folder) = args.for_calls {
        // The agent reads this log, so it gets no link that signs in as the approver.
        let registration = Registration::new(&Folder(folder), &base).await?;
        let has_session = async || {
            !backend.list().await.is_ok_and(|all| all.iter().all(|it| it.phase == Phase::Failed))
        };
        let end_when_idle = async {
            stop.run_until_cancelled(
                registration.until_idle(args.private_idle.duration(), has_session),
            )
            .await;
            stop.cancel();
        };
        tokio::join!(
            listening.without_jobs().serve(opened, backend.clone(), stop.clone()),
            end_when_idle
        );
        return Ok(());
    }
    let dashboard = &listening.dashboard.link;
    let header =
        if listening.needs_token() { " --header \"Authorization: Bearer TOKEN\"" } else { "" };
    say(format_args!(
        "Cloche is listening on {base}\n  \
         MCP:  {base}/mcp\n        \
         for example: claude mcp add --transport http cloche {base}/mcp{header}\n  \
         REST: {base}/docs\n  \
         Dashboard: {dashboard}\n\
         Ctrl-C stops it. If a page does not open, `cloche doctor` says what to fix."
    ));
    listening.serve(opened, backend, stop).await;
    Ok(())
}

pub async fn mcp(args: McpArgs, stop: CancellationToken) -> anyhow::Result<()> {
    if let Some(url) = args.url {
        let token = args.token.map(|token| token.trim().to_owned());
        return Ok(cloche_gateway::bridge_stdio(url, token, stop).await?);
    }
    let policies = args.local.policies()?;
    // For the person who approves. No policy can open this port to a page.
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    let (base, mut access) = (format!("http://{address}"), Access::default());
    let listed =
        dashboard::list(&args.operator, &mut access, &base, args.local.data_dir.as_deref())?;
    let (backend, opened) =
        args.local.start(policies, args.tools, address.port(), Callers::One, &stop).await?;
    let (tools, models) = opened.start(backend);
    let agents = Agents::new(tools.dashboard_only(), models);
    let approvals =
        Gateway { tools: tools.dashboard_only(), agents, job_workers: 0, access, metrics: false };
    tokio::spawn(approvals.serve(listener, Duration::ZERO, stop.clone()));
    say(format_args!(
        "Approvals: {base}/ui/approvals\nTo sign in there, run `cloche dashboard`, or open {}",
        listed.link
    ));
    say("Cloche is waiting for an MCP client on stdio.");
    let served = cloche_gateway::serve_stdio(tools.clone(), base, stop).await;
    tools.services.shut_down().await;
    Ok(served?)
}
