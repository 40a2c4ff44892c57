//! Reads the CONNECT request that opens every tunnel.

use std::time::Duration;

use cloche_policy::Target;
use cloche_protocol::tunnel::{INSPECT_HEADER, MAX_HEAD_BYTES};
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::verdict::Denial;

pub(crate) const HEAD_DEADLINE: Duration = Duration::from_secs(20);

pub(crate) struct Connect {
    pub target: Target,
    pub token: String,
    /// Whether the client can end Chromium's TLS.
    pub can_inspect: bool,
    /// What the client sent after the head, without waiting for the answer.
    pub early: Vec<u8>,
}

/// `None` is a client that left without a word, as the isolation proof does.
pub(crate) async fn read(client: &mut (impl AsyncRead + Unpin)) -> Result<Option<Connect>, Denial> {
    let read = async {
        let mut head = vec![0; MAX_HEAD_BYTES];
        let mut filled = 0;
        while filled < head.len() {
            match client.read(&mut head[filled..]).await {
                Ok(count @ 1..) => filled += count,
                _ => return Ok(None),
            }
            if let Some(connect) = parse(&head[..filled])? {
                return Ok(Some(connect));
            }
        }
        Err(Denial::Malformed(format!("the request head is over {MAX_HEAD_BYTES} bytes.")))
    };
    let late = |_| Denial::Malformed(format!("no whole request came within {HEAD_DEADLINE:?}."));
    tokio::time::timeout(HEAD_DEADLINE, read).await.map_err(late)?
}

fn parse(bytes: &[u8]) -> Result<Option<Connect>, Denial> {
    let mut headers = [httparse::EMPTY_HEADER; 32];
    let mut request = httparse::Request::new(&mut headers);
    let status = (request.parse(bytes))
        .map_err(|cause| Denial::Malformed(format!("the request is not HTTP/1: {cause}.")))?;
    let httparse::Status::Complete(length) = status else { return Ok(None) };
    if request.method != Some("CONNECT") {
        return Err(Denial::Malformed("this proxy takes only CONNECT.".into()));
    }
    let target = request.path.unwrap_or_default().parse();
    let target = target.map_err(|cause| Denial::Malformed(format!("{cause}.")))?;
    let token = (request.headers.iter())
        .find(|header| header.name.eq_ignore_ascii_case("proxy-authorization"))
        .and_then(|header| str::from_utf8(header.value).ok()?.strip_prefix("Bearer "))
        .unwrap_or_default();
    let can_inspect = request.headers.iter().any(|it| it.name.eq_ignore_ascii_case(INSPECT_HEADER));
    Ok(Some(Connect {
        target,
        token: token.to_owned(),
        can_inspect,
        early: bytes[length..].to_vec(),
    }))
}
