//! Staying after SIGTERM, so that the gateway can save a session whose node is being drained.
//!
//! A pod is not told why it must stop. The proxy knows whether its session still runs: one that has
//! ended, or has been saved, has nothing left to wait for.

use std::net::SocketAddr;
use std::time::Duration;

use cloche_protocol::tunnel::SESSION_PROBE;
use tokio::time::{sleep, timeout};

use crate::forwarder::ask_proxy;
use crate::state::Browser;

const PROBE_DEADLINE: Duration = Duration::from_secs(3);
const BETWEEN_PROBES: Duration = Duration::from_millis(300);

/// The caller bounds the wait. A proxy that does not answer may be on the same node, so it goes on.
pub async fn until_saved(browser: &Browser, proxy: SocketAddr) {
    let bound = browser.update(|state| {
        state.is_evicted = true;
        state.binding.clone()
    });
    let Some(binding) = bound else { return };
    loop {
        let probe = ask_proxy(proxy, SESSION_PROBE, &binding, false);
        if matches!(timeout(PROBE_DEADLINE, probe).await, Ok(Ok((answer, _))) if answer.status == 407)
        {
            return;
        }
        sleep(BETWEEN_PROBES).await;
    }
}
