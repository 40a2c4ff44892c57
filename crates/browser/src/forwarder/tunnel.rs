//! The proxy's side of the forwarder.

use std::io;
use std::net::SocketAddr;

use cloche_guard::ConnectError;
use cloche_policy::{AllowedAddress, Policy, Target};
use cloche_protocol::Binding;
use cloche_protocol::tunnel::{
    self, INSPECT_HEADER, MAX_HEAD_BYTES, PRIVATE_HEADER, REASON_HEADER,
};
use cloche_relay::Stream;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::text::clip;

/// For one line. Larger reads pass it by.
const BUFFER_BYTES: usize = 512;

pub struct Answer {
    pub status: u16,
    reason: String,
    is_private: bool,
    awaits_offer: bool,
}

/// A connection towards a site.
pub struct Opened {
    pub stream: BufReader<Stream>,
    /// Whether the site is in a private range.
    pub is_private: bool,
    pub awaits_offer: bool,
}

/// `can_inspect`: Chromium trusts the forwarder's key.
pub async fn open(
    proxy: SocketAddr,
    target: &Target,
    binding: &Binding,
    can_inspect: bool,
) -> Result<Opened, ConnectError> {
    match ask_proxy(proxy, &target.to_string(), binding, can_inspect).await? {
        (Answer { status: 200, is_private, awaits_offer, .. }, stream) => Ok(Opened {
            stream: BufReader::with_capacity(BUFFER_BYTES, stream),
            is_private,
            awaits_offer,
        }),
        (Answer { status: 403, reason, .. }, _) => Err(ConnectError::Blocked(reason)),
        (Answer { reason, .. }, _) => Err(ConnectError::Failed(reason)),
    }
}

pub async fn open_direct(address: AllowedAddress, policy: &Policy) -> Result<Opened, ConnectError> {
    let socket = address.socket();
    let connected =
        TcpStream::connect(socket).await.and_then(|it| it.set_nodelay(true).map(|()| it));
    let stream = connected
        .map_err(|cause| ConnectError::Failed(format!("{socket} cannot be reached: {cause}.")))?;
    let stream = BufReader::with_capacity(BUFFER_BYTES, Box::new(stream) as Stream);
    Ok(Opened { stream, is_private: address.is_private(policy), awaits_offer: false })
}

/// Sends a `CONNECT`.
pub async fn ask_proxy(
    proxy: SocketAddr,
    target: &str,
    Binding { egress_token, proxy_key, .. }: &Binding,
    can_inspect: bool,
) -> Result<(Answer, Stream), ConnectError> {
    let unreachable =
        |cause| ConnectError::Failed(format!("the egress proxy cannot be reached: {cause}."));
    let mut proxy = tunnel::connect(proxy, proxy_key).await.map_err(unreachable)?;
    let inspect = if can_inspect { format!("{INSPECT_HEADER}: 1\r\n") } else { String::new() };
    let request = format!(
        "CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Bearer {egress_token}\r\n{inspect}\r\n"
    );
    let exchange = async {
        proxy.write_all(request.as_bytes()).await?;
        proxy.flush().await?;
        read_answer(&mut proxy).await
    };
    let broke_off = |cause| ConnectError::Failed(format!("the egress proxy broke off: {cause}."));
    Ok((exchange.await.map_err(broke_off)?, Box::new(proxy)))
}

/// The proxy sends nothing after its head until the client has spoken.
async fn read_answer(from: &mut (impl AsyncRead + Unpin)) -> io::Result<Answer> {
    let mut head = Vec::with_capacity(512);
    while head.len() < MAX_HEAD_BYTES && from.read_buf(&mut head).await? > 0 {
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut response = httparse::Response::new(&mut headers);
        if response.parse(&head).map_err(io::Error::other)?.is_complete() {
            let header =
                |name| response.headers.iter().find(|it| it.name.eq_ignore_ascii_case(name));
            let reason = header(REASON_HEADER).map(|it| String::from_utf8_lossy(it.value));
            return Ok(Answer {
                status: response.code.unwrap_or_default(),
                reason: clip(reason.as_deref().unwrap_or("the egress proxy refused."), 1000),
                is_private: header(PRIVATE_HEADER).is_some(),
                awaits_offer: header(INSPECT_HEADER).is_some(),
            });
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}
