//! An admitted tunnel: the greeting, and then bytes both ways.

use std::time::Duration;

use cloche_policy::Target;
use cloche_relay::Stream;
use tokio::io::{AsyncWriteExt, copy_bidirectional_with_sizes};
use tokio::net::TcpStream;
use tokio::time::sleep;

use crate::greeting;
use crate::verdict::Denial;

/// Chromium connects ahead of need, and keeps an unused connection for about a minute.
const GREETING_DEADLINE: Duration = Duration::from_secs(120);
/// Also the most that a tunnel holds for a side that does not read.
const UP_BYTES: usize = 16 * 1024;
const DOWN_BYTES: usize = 64 * 1024;

/// Returns when both sides have finished, or either has failed.
pub(crate) async fn carry(
    mut client: Stream,
    mut site: TcpStream,
    target: &Target,
    early: Vec<u8>,
) -> Result<(), Denial> {
    let greeting = first_words(greeting::read(&mut client, early, &target.host), &site).await;
    let Some(greeting) = greeting.transpose()?.flatten() else { return Ok(()) };
    if site.write_all(&greeting).await.is_ok() {
        drop(greeting);
        pass_bytes(client, Box::new(site)).await;
    }
    Ok(())
}

/// Waits for the client to speak, as long as the site stays.
pub(crate) async fn first_words<T>(read: impl Future<Output = T>, site: &TcpStream) -> Option<T> {
    let mut byte = [0];
    tokio::select! {
        words = read => Some(words),
        // A web server never speaks first, so this one has hung up or is something else.
        _ = site.peek(&mut byte) => None,
        () = sleep(GREETING_DEADLINE) => None,
    }
}

pub(crate) async fn pass_bytes(mut client: Stream, mut site: Stream) {
    let _ = copy_bidirectional_with_sizes(&mut client, &mut site, UP_BYTES, DOWN_BYTES).await;
}
