//! The port that a browser must fail to reach. One that gets here is held by no NetworkPolicy.

use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::sleep;

const RETRY: Duration = Duration::from_secs(1);

/// Accepts and hangs up, for ever.
pub async fn serve_canary(listener: TcpListener) {
    loop {
        if let Err(error) = listener.accept().await {
            tracing::warn!(%error, "the canary port cannot accept");
            sleep(RETRY).await;
        }
    }
}
