//! A WebSocket whose messages the guard reads. What the site sends is passed on as it comes.

use std::io;

use cloche_guard::{Event as GuardEvent, Message as Waiting};
use cloche_relay::Stream;
use futures::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite, copy, empty, join, sink, split};
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use super::SETUP_DEADLINE;
use crate::state::Browser;

const MAX_MESSAGE_BYTES: usize = 16 * 1024 * 1024;

/// For a socket whose handshake is over.
pub async fn relay(browser: &Browser, url: Url, chromium: Stream, site: Stream) -> io::Result<()> {
    let ((from_chromium, mut to_chromium), (mut from_site, to_site)) =
        (split(chromium), split(site));
    let connection =
        Connection(browser, browser.update(|state| state.guard.memory.messages.open(url)));
    let mut down = std::pin::pin!(copy(&mut from_site, &mut to_chromium));
    tokio::select! {
        copied = &mut down => copied.map(drop),
        sent = connection.send_up(from_chromium, to_site) => {
            sent?;
            // The site's answer to a close.
            timeout(SETUP_DEADLINE, down).await?.map(drop)
        }
    }
}

/// The guard's number for it, until it is dropped.
struct Connection<'a>(&'a Browser, u64);

impl Drop for Connection<'_> {
    fn drop(&mut self) {
        self.0.update(|state| state.tell_guard(GuardEvent::ConnectionClosed(self.1)));
    }
}

impl Connection<'_> {
    async fn send_up(
        &self,
        from: impl AsyncRead + Unpin,
        to: impl AsyncWrite + Unpin,
    ) -> io::Result<()> {
        let Self(browser, connection) = *self;
        let config = WebSocketConfig::default()
            .read_buffer_size(4096)
            .max_message_size(Some(MAX_MESSAGE_BYTES));
        // The two ends answer each other's pings and closes, so the library's own answers go nowhere.
        let mut from =
            WebSocketStream::from_raw_socket(join(from, sink()), Role::Server, Some(config)).await;
        let mut to =
            WebSocketStream::from_raw_socket(join(empty(), to), Role::Client, Some(config)).await;
        loop {
            while let Some(Waiting { id, bytes, is_text }) =
                browser.update(|state| state.guard.memory.messages.take_ready(connection))
            {
                let message = match is_text {
                    true => Message::Text(bytes.try_into().map_err(io::Error::other)?),
                    false => Message::binary(bytes),
                };
                to.send(message).await.map_err(io::Error::other)?;
                browser.update(|state| state.tell_guard(GuardEvent::MessageSent { id: &id }));
            }
            let read = tokio::select! {
                biased;
                () = browser.until(|state| state.guard.memory.messages.has_ready(connection).then_some(())) => continue,
                read = from.next() => read,
            };
            let Some(message) = read.transpose().map_err(io::Error::other)? else { return Ok(()) };
            if message.is_text() || message.is_binary() {
                let (is_text, bytes) = (message.is_text(), message.into_data().into());
                browser.update(|state| {
                    state.tell_guard(GuardEvent::Message { connection, bytes, is_text })
                });
                continue;
            }
            let is_last = message.is_close();
            to.send(message).await.map_err(io::Error::other)?;
            if is_last {
                return Ok(());
            }
        }
    }
}
