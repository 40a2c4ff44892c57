//! MCP on standard input and output, which is one connection.

use cloche_policy::identity::Identity;
use cloche_services::sessions::Connection;
use cloche_tools::{Call, Tools};
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::{ServerHandler, ServiceExt};
use tokio_util::sync::CancellationToken;

use super::handler::Handler;
use super::order::InOrder;

#[derive(Debug, thiserror::Error)]
pub enum StdioError {
    #[error("the MCP client's first message cannot be used: {0}")]
    Client(String),
    #[error("the gateway at {0} refuses the token. Set CLOCHE_TOKEN to one of its bearer tokens")]
    Unauthorized(String),
    #[error("cannot reach an MCP gateway at {0}: {1}")]
    Gateway(String, String),
}

/// Serves until the client closes its end, or `stop`. A person approves writes at `public_url`.
pub async fn serve_stdio(
    tools: Tools,
    public_url: String,
    stop: CancellationToken,
) -> Result<(), StdioError> {
    let (connection, public_url) = (Some(Connection::generate()), Some(public_url));
    let call = Call { connection, caller: Identity::local(), public_url, ..Call::default() };
    let handler = Handler { tools: tools.clone().into(), call: call.clone() };
    let served = serve(handler, stop.clone()).await;
    // Should this fail, the session ends with the process.
    let _ = stop.run_until_cancelled(tools.hang_up(call)).await;
    served
}

pub(super) async fn serve(
    handler: impl ServerHandler,
    stop: CancellationToken,
) -> Result<(), StdioError> {
    let serving = async {
        let (input, output) = rmcp::transport::io::stdio_pipes();
        match handler.serve(InOrder::new(AsyncRwTransport::new_server(input, output))).await {
            Ok(running) => drop(running.waiting().await),
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            Err(cause) => return Err(StdioError::Client(cause.to_string())),
        }
        Ok(())
    };
    stop.run_until_cancelled(serving).await.unwrap_or(Ok(()))
}
