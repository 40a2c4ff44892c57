//! Driving a Chrome that the user started, in a browser context of our own.
//!
//! ```text
//! router ==pipe== confinement --WebSocket--> Chrome --SOCKS, for our context only--> forwarder
//! ```

mod address;
mod confinement;

use std::time::Duration;

pub use address::CdpUrl;
use futures::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use self::confinement::{Confinement, own_command};
use crate::cdp::BROWSER;
use crate::chromium::Forwarders;
use crate::text::{clip, field};

/// Long enough for the user to answer Chrome, where it asks whether to allow debugging.
const CONNECT_DEADLINE: Duration = Duration::from_secs(45);
/// A larger message ends the session, and its context with it.
const MAX_MESSAGE_BYTES: usize = 128 * 1024 * 1024;
const PIPE_BYTES: usize = 256 * 1024;

type Socket = WebSocketStream<TcpStream>;

#[derive(Debug, thiserror::Error)]
#[error(
    "cannot attach to Chrome on port {port}: {cause}. Start it with --remote-debugging-port={port} \
     and a --user-data-dir of its own"
)]
pub struct NotAttached {
    port: u16,
    cause: String,
}

impl CdpUrl {
    /// Chrome's name and version.
    pub async fn version(&self) -> Result<String, NotAttached> {
        self.with_socket(async |mut socket| {
            let version = ask(&mut socket, "Browser.getVersion", json!({})).await?;
            Ok(clip(field(&version, "product"), 100))
        })
        .await
    }

    /// Gives the two ends of a pipe that behaves like that of a browser of our own. Chrome closes
    /// the context when the pipe is dropped, or this process dies.
    pub(crate) async fn attach(
        &self,
        forwarders: Forwarders,
    ) -> Result<(DuplexStream, DuplexStream), NotAttached> {
        self.with_socket(async |mut socket| {
            let settings = json!({
                "disposeOnDetach": true,
                "proxyServer": forwarders.proxy_rules(),
                "proxyBypassList": "<-loopback>",
            });
            let made = ask(&mut socket, "Target.createBrowserContext", settings).await?;
            let context = field(&made, "browserContextId").to_owned();
            if context.is_empty() {
                return Err("it made no browser context".into());
            }
            let tab = json!({ "url": "about:blank", "browserContextId": context });
            ask(&mut socket, "Target.createTarget", tab).await?;
            let ((commands, from_router), (to_router, replies)) =
                (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
            tokio::spawn(relay(socket, Confinement::new(context), from_router, to_router));
            Ok((commands, replies))
        })
        .await
    }

    async fn with_socket<T>(
        &self,
        work: impl AsyncFnOnce(Socket) -> Result<T, String>,
    ) -> Result<T, NotAttached> {
        let connected = async {
            let url = self.socket_url().await?;
            let stream = TcpStream::connect(self.address).await.map_err(|it| it.to_string())?;
            let _ = stream.set_nodelay(true);
            let limits = WebSocketConfig::default()
                .max_message_size(Some(MAX_MESSAGE_BYTES))
                .max_frame_size(Some(MAX_MESSAGE_BYTES));
            let opened = client_async_with_config(url, stream, Some(limits)).await;
            work(opened.map_err(|cause| clip(&cause.to_string(), 200))?.0).await
        };
        let late = |_| Err("it did not answer in time".to_owned());
        let outcome = timeout(CONNECT_DEADLINE, connected).await.unwrap_or_else(late);
        outcome.map_err(|cause| NotAttached { port: self.port(), cause })
    }
}

/// For use before any events are switched on.
async fn ask(socket: &mut Socket, method: &str, params: Value) -> Result<Value, String> {
    let command = Message::text(own_command(BROWSER, method, params));
    socket.send(command).await.map_err(|cause| cause.to_string())?;
    let Some(Ok(Message::Text(text))) = socket.next().await else {
        return Err("it closed the connection".into());
    };
    let mut answer: Value = serde_json::from_str(&text).unwrap_or_default();
    match answer.get_mut("result") {
        Some(result) => Ok(result.take()),
        None => Err(format!("{method} failed: {}", clip(field(&answer["error"], "message"), 200))),
    }
}

/// Runs until either side closes.
async fn relay(
    mut socket: Socket,
    mut confinement: Confinement,
    from_router: DuplexStream,
    mut to_router: DuplexStream,
) -> Option<()> {
    let mut commands = BufReader::new(from_router).split(0);
    loop {
        let messages = tokio::select! {
            command = commands.next_segment() => confinement.command(&command.ok()??),
            message = socket.next() => match message?.ok()? {
                Message::Text(text) => confinement.message(&text),
                _ => continue,
            },
        };
        for command in messages.to_chrome {
            socket.send(Message::text(command)).await.ok()?;
        }
        for mut message in messages.to_router {
            message.push('\0');
            to_router.write_all(message.as_bytes()).await.ok()?;
        }
    }
}
