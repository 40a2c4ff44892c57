//! The hop from a browser's forwarder to the egress proxy. It is TLS, with the proxy's key pinned.
//!
//! ```text
//! forwarder                                              proxy
//!     CONNECT host:port, the egress token, Cloche-Inspect -->
//!     <-- 200, once it has dialled
//! Without Cloche-Inspect on the 200, a tunnel follows. With it:
//!     an Offer, as a line of JSON -->
//!     <-- a Carriage, the same
//! ```
//!
//! Any other answer to the `CONNECT` carries [`REASON_HEADER`]: 403 is the policy's refusal, 407 a
//! bad token or an ended session, 429 too many connections, and 502 a site that cannot be reached.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;

use rcgen::PublicKeyData;
use rustls::pki_types::ServerName;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_rustls::client::TlsStream;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use crate::link::Fingerprint;
use crate::link::tls::{self, Pinned};
use crate::tokens::{SigningKey, TokenError};

/// One line of printable ASCII, written for the agent.
pub const REASON_HEADER: &str = "Cloche-Reason";

/// The largest head or line that opens a connection on this hop.
pub const MAX_HEAD_BYTES: usize = 8 * 1024;

/// A `CONNECT` to this asks only whether the session still runs. The answer is 204 or 407.
pub const SESSION_PROBE: &str = "session.cloche.invalid:1";

/// On a 200: the site's address is in a private range.
pub const PRIVATE_HEADER: &str = "Cloche-Private";

/// On a `CONNECT`: the forwarder can end Chromium's TLS. On a 200: the proxy awaits an [`Offer`].
pub const INSPECT_HEADER: &str = "Cloche-Inspect";

/// On a request: its path holds a secret, and is not to be recorded. The site does not get it.
pub const SECRET_PATH_HEADER: &str = "Cloche-Secret-Path";

/// The status of a request that the proxy has failed, with [`REASON_HEADER`] and [`FAULT_HEADER`].
/// Chromium takes it for a network error, shows none of it, and does not try again.
pub const FAILED_STATUS: u16 = 407;
pub const FAULT_HEADER: &str = "Cloche-Fault";

/// How far a failed request got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fault {
    NotSent,
    /// The site had closed the connection already, so the request can go on another.
    Stale,
    /// The site closed the connection, and may have got the request.
    HungUp,
    /// The site may have got the request, and its answer is of no use.
    BadAnswer,
}

/// What Chromium has begun to speak.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Offer {
    pub tls: bool,
    pub websocket: bool,
}

/// What the connection carries from here on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Carriage {
    /// Requests, which the proxy judges.
    Requests(HttpVersion),
    /// Chromium's bytes without their TLS. The proxy has made its own to the site.
    Decrypted(HttpVersion),
    /// Chromium's bytes as they are.
    Tunnel,
    /// Nothing, for this reason.
    Failed(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HttpVersion {
    Http1,
    Http2,
}

impl HttpVersion {
    pub fn alpn(self) -> &'static [u8] {
        match self {
            Self::Http1 => b"http/1.1",
            Self::Http2 => b"h2",
        }
    }
}

pub async fn write_line(
    to: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
) -> io::Result<()> {
    to.write_all(&[serde_json::to_vec(message)?, b"\n".into()].concat()).await?;
    to.flush().await
}

pub async fn read_line<T: DeserializeOwned>(
    from: &mut (impl AsyncBufRead + Unpin),
) -> io::Result<T> {
    let mut line = Vec::new();
    from.take(MAX_HEAD_BYTES as u64).read_until(b'\n', &mut line).await?;
    Ok(serde_json::from_slice(&line)?)
}

fn key_pair(egress_key: &SigningKey) -> Result<rcgen::KeyPair, TokenError> {
    egress_key.tls_key()?.try_into().map_err(|_| TokenError::BadKey)
}

/// What a forwarder pins.
pub fn proxy_key(egress_key: &SigningKey) -> Result<Fingerprint, TokenError> {
    Ok(Fingerprint::of(&key_pair(egress_key)?.subject_public_key_info()))
}

/// The proxy's end.
pub fn acceptor(egress_key: &SigningKey) -> Result<TlsAcceptor, TokenError> {
    let (mut config, _) = tls::server(&key_pair(egress_key)?).map_err(|_| TokenError::BadKey)?;
    config.send_tls13_tickets = 0;
    Ok(Arc::new(config).into())
}

/// The forwarder's end.
pub async fn connect(proxy: SocketAddr, key: &Fingerprint) -> io::Result<TlsStream<TcpStream>> {
    let config = tls::client(Pinned::Key(key.clone())).map_err(io::Error::other)?;
    let stream = TcpStream::connect(proxy).await?;
    stream.set_nodelay(true)?;
    TlsConnector::from(Arc::new(config)).connect(ServerName::from(proxy.ip()), stream).await
}
