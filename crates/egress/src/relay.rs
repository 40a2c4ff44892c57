//! An admitted tunnel: the answer, the greeting, and then bytes both ways.

use std::io;
use std::time::Duration;

use cloche_policy::Target;
use cloche_protocol::tunnel::PRIVATE_HEADER;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::net::tcp::{ReadHalf, WriteHalf};
use tokio::time::sleep;

use crate::greeting;
use crate::verdict::Denial;

/// Chromium connects ahead of need, and keeps an unused connection for about a minute.
const GREETING_DEADLINE: Duration = Duration::from_secs(120);
/// Also the most that a tunnel holds for a side that does not read.
const CHUNK_BYTES: usize = 64 * 1024;

/// Returns when both sides have finished, or either has failed.
pub(crate) async fn relay(
    client: &mut TcpStream,
    site: &mut TcpStream,
    target: &Target,
    early: Vec<u8>,
    is_private: bool,
) -> Result<(), Denial> {
    let header = if is_private { format!("{PRIVATE_HEADER}: 1\r\n") } else { String::new() };
    if client.write_all(format!("HTTP/1.1 200 OK\r\n{header}\r\n").as_bytes()).await.is_err() {
        return Ok(());
    }
    let mut byte = [0];
    let greeting = tokio::select! {
        greeting = greeting::read(client, early, &target.host) => greeting?,
        // A web server never speaks first, so this one has hung up or is something else.
        _ = site.peek(&mut byte) => None,
        () = sleep(GREETING_DEADLINE) => None,
    };
    let Some(greeting) = greeting else { return Ok(()) };
    if site.write_all(&greeting).await.is_ok() {
        drop(greeting);
        let ((from_client, to_client), (from_site, to_site)) = (client.split(), site.split());
        let _ = tokio::try_join!(pass(from_client, to_site), pass(from_site, to_client));
    }
    Ok(())
}

/// Takes a buffer only once there are bytes, since most tunnels are idle most of the time.
async fn pass(mut from: ReadHalf<'_>, mut to: WriteHalf<'_>) -> io::Result<()> {
    loop {
        from.readable().await?;
        let mut chunk = Vec::with_capacity(CHUNK_BYTES);
        if from.read_buf(&mut chunk).await? == 0 {
            return to.shutdown().await;
        }
        to.write_all(&chunk).await?;
    }
}
