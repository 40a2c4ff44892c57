//! A WebSocket whose messages the guard reads. What the site sends is passed on as it comes.

use std::io;

use cloche_guard::{Event as GuardEvent, Message as Waiting};
use cloche_policy::Target;
use futures::{SinkExt, StreamExt};
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader,
    copy, empty, join, sink, split,
};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use url::Url;

use super::SETUP_DEADLINE;
use super::tls::{self, Terminator};
use crate::state::Browser;

const MAX_HEAD_BYTES: u64 = 256 * 1024;
const MAX_MESSAGE_BYTES: usize = 16 * 1024 * 1024;
const TLS_HANDSHAKE: u8 = 0x16;

trait Duplex: AsyncRead + AsyncWrite + Unpin + Send {}
impl<T: AsyncRead + AsyncWrite + Unpin + Send> Duplex for T {}

pub async fn is_encrypted(chromium: &TcpStream) -> io::Result<bool> {
    let mut first = [0];
    timeout(SETUP_DEADLINE, chromium.peek(&mut first)).await??;
    Ok(first == [TLS_HANDSHAKE])
}

/// `terminator` is set for an encrypted socket.
pub async fn relay(
    browser: &Browser,
    target: &Target,
    terminator: Option<&Terminator>,
    (chromium, site): (TcpStream, TcpStream),
) -> io::Result<()> {
    let (chromium, site): (Box<dyn Duplex>, Box<dyn Duplex>) = match terminator {
        None => (Box::new(chromium), Box::new(site)),
        Some(terminator) => {
            let site = timeout(SETUP_DEADLINE, tls::connect(&target.host, site)).await?;
            let site = site.inspect_err(|cause| {
                browser.notice(format!("A WebSocket to {target} did not open: {cause}."))
            })?;
            (Box::new(timeout(SETUP_DEADLINE, terminator.accept(chromium)).await??), Box::new(site))
        }
    };
    let ((from_chromium, mut to_chromium), (mut from_site, mut to_site)) =
        (split(chromium), split(site));
    let mut from_chromium = BufReader::new(from_chromium);
    let (head, path) = timeout(SETUP_DEADLINE, read_head(&mut from_chromium)).await??;
    let scheme = if terminator.is_some() { "wss" } else { "ws" };
    let url = Url::parse(&format!("{scheme}://{target}{path}")).map_err(io::Error::other)?;
    browser.update(|state| state.tell_guard(GuardEvent::BytesLeaving(target)));
    to_site.write_all(&head).await?;
    to_site.flush().await?;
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

/// The handshake, without the offer of compression, and its path.
async fn read_head(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<(Vec<u8>, String)> {
    let (mut from, mut head) = (from.take(MAX_HEAD_BYTES), Vec::new());
    while !head.ends_with(b"\r\n\r\n") {
        let mut line = Vec::new();
        if from.read_until(b'\n', &mut line).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if !line.to_ascii_lowercase().starts_with(b"sec-websocket-extensions:") {
            head.extend(line);
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 256];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let path = request
        .path
        .filter(|path| path.starts_with('/'))
        .ok_or(io::ErrorKind::InvalidData)?
        .to_owned();
    Ok((head, path))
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
