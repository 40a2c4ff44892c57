//! The proxy's side of the forwarder.

use std::io;
use std::net::SocketAddr;

use cloche_guard::ConnectError;
use cloche_policy::Target;
use cloche_protocol::tunnel::{MAX_HEAD_BYTES, PRIVATE_HEADER, REASON_HEADER};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::text::clip;

pub struct Answer {
    pub status: u16,
    reason: String,
    is_private: bool,
}

/// Also says whether the site is in a private range.
pub async fn open(
    proxy: SocketAddr,
    target: &Target,
    token: &str,
) -> Result<(TcpStream, bool), ConnectError> {
    match ask_proxy(proxy, &target.to_string(), token).await? {
        (Answer { status: 200, is_private, .. }, tunnel) => Ok((tunnel, is_private)),
        (Answer { status: 403, reason, .. }, _) => Err(ConnectError::Blocked(reason)),
        (Answer { reason, .. }, _) => Err(ConnectError::Failed(reason)),
    }
}

/// Sends a `CONNECT`.
pub async fn ask_proxy(
    proxy: SocketAddr,
    target: &str,
    token: &str,
) -> Result<(Answer, TcpStream), ConnectError> {
    let mut proxy = connect(proxy, "the egress proxy").await?;
    let request = format!(
        "CONNECT {target} HTTP/1.1\r\nHost: {target}\r\nProxy-Authorization: Bearer {token}\r\n\r\n"
    );
    let exchange = async {
        proxy.write_all(request.as_bytes()).await?;
        read_answer(&mut proxy).await
    };
    let broke_off = |cause| ConnectError::Failed(format!("the egress proxy broke off: {cause}."));
    Ok((exchange.await.map_err(broke_off)?, proxy))
}

pub async fn connect(address: SocketAddr, name: &str) -> Result<TcpStream, ConnectError> {
    let connected = TcpStream::connect(address)
        .await
        .and_then(|stream| stream.set_nodelay(true).map(|()| stream));
    connected.map_err(|cause| ConnectError::Failed(format!("{name} cannot be reached: {cause}.")))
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
            });
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}
