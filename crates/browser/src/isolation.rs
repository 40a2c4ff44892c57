//! The proof that a NetworkPolicy holds this pod: the proxy's port answers, and the canary port
//! beside it, which only that NetworkPolicy closes, does not.

use std::net::SocketAddr;
use std::time::Duration;

use cloche_protocol::Isolation;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, timeout};

const PROXY_DEADLINE: Duration = Duration::from_secs(3);
/// Longer than TCP's first retry, so that one lost packet is not taken for a wall.
const CANARY_DEADLINE: Duration = Duration::from_millis(1200);
const RETRY_DELAY: Duration = Duration::from_millis(250);
const RECHECK_DELAY: Duration = Duration::from_secs(15);

/// Keeps trying until it is proven, since enforcement can lag behind the start of a pod. It can
/// also stop, so the canary is tried for as long as the pod lives.
pub async fn prove(
    (proxy, canary): (SocketAddr, SocketAddr),
    proof: watch::Sender<Isolation>,
    is_bound: impl Fn() -> bool,
) {
    loop {
        let seen = probe(proxy, canary).await;
        proof.send_replace(seen);
        if seen != Isolation::Proven {
            sleep(RETRY_DELAY).await;
            continue;
        }
        sleep(RECHECK_DELAY).await;
        while !answers(canary, PROXY_DEADLINE).await {
            sleep(RECHECK_DELAY).await;
        }
        proof.send_replace(Isolation::NotEnforced);
        // A page may have used the gap, so a later proof would not make up for it.
        if is_bound() {
            return;
        }
    }
}

async fn answers(address: SocketAddr, within: Duration) -> bool {
    matches!(timeout(within, TcpStream::connect(address)).await, Ok(Ok(_)))
}

async fn probe(proxy: SocketAddr, canary: SocketAddr) -> Isolation {
    let start = Instant::now();
    if !answers(proxy, PROXY_DEADLINE).await {
        return Isolation::ProxyUnreachable;
    }
    if answers(canary, CANARY_DEADLINE + 4 * start.elapsed()).await {
        return Isolation::NotEnforced;
    }
    // A silent canary proves nothing if the whole Service went away meanwhile.
    if answers(proxy, PROXY_DEADLINE).await {
        Isolation::Proven
    } else {
        Isolation::ProxyUnreachable
    }
}
