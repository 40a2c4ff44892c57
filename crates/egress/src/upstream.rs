//! Asks an upstream proxy for a tunnel. None of its words are repeated, since they may echo
//! credentials.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::{Host, Target};
use cloche_protocol::egress::{ProxyProtocol, Upstream};
use cloche_protocol::tunnel::MAX_HEAD_BYTES;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::verdict::Denial;

const DEADLINE: Duration = Duration::from_secs(20);

#[derive(Debug, thiserror::Error)]
pub(crate) enum Fault {
    #[error("refused the credentials. Ask an operator to correct them")]
    Credentials,
    #[error("did not connect to the site ({0})")]
    Site(String),
    #[error("does not speak {0}. Ask an operator to correct its address")]
    Protocol(&'static str),
    #[error("hung up: {}", .0.kind())]
    Io(#[from] io::Error),
    #[error("gave no answer within {DEADLINE:?}")]
    Silent,
}

/// `stream` leads to the upstream.
pub(crate) async fn ask(
    stream: &mut TcpStream,
    upstream: &Upstream,
    site: &Target,
) -> Result<(), Fault> {
    let asked = async {
        match upstream.protocol {
            ProxyProtocol::Http => http(stream, site, upstream).await,
            ProxyProtocol::Socks5 => socks5(stream, site, upstream.credentials.as_ref()).await,
        }
    };
    timeout(DEADLINE, asked).await.map_err(|_| Fault::Silent)?
}

/// For `Proxy-Authorization`.
pub(crate) fn authorization(upstream: &Upstream) -> Option<String> {
    let (username, password) = upstream.credentials.as_ref()?;
    Some(format!("Basic {}", STANDARD.encode(format!("{username}:{password}"))))
}

async fn http(stream: &mut TcpStream, site: &Target, upstream: &Upstream) -> Result<(), Fault> {
    let authorization = authorization(upstream)
        .map(|it| format!("Proxy-Authorization: {it}\r\n"))
        .unwrap_or_default();
    let request = format!("CONNECT {site} HTTP/1.1\r\nHost: {site}\r\n{authorization}\r\n");
    stream.write_all(request.as_bytes()).await?;
    // Byte by byte, since what follows the head is the site's.
    let mut head = Vec::new();
    while !head.ends_with(b"\n\r\n") && !head.ends_with(b"\n\n") {
        head.push(stream.read_u8().await?);
        if head[0] != b'H' || head.len() > MAX_HEAD_BYTES {
            return Err(Fault::Protocol("HTTP"));
        }
    }
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut response = httparse::Response::new(&mut headers);
    match response.parse(&head).ok().and(response.code) {
        Some(200..=299) => Ok(()),
        Some(401 | 407) => Err(Fault::Credentials),
        Some(status) => Err(Fault::Site(format!("status {status}"))),
        None => Err(Fault::Protocol("HTTP")),
    }
}

/// RFC 1928, with the passwords of RFC 1929.
async fn socks5(
    stream: &mut TcpStream,
    site: &Target,
    credentials: Option<&(String, String)>,
) -> Result<(), Fault> {
    const VERSION: u8 = 5;
    const OPEN: u8 = 0;
    const PASSWORD: u8 = 2;
    const CONNECT: u8 = 1;
    const IPV4: u8 = 1;
    const NAME: u8 = 3;
    const IPV6: u8 = 4;

    let offer: &[u8] =
        if credentials.is_some() { &[VERSION, 2, OPEN, PASSWORD] } else { &[VERSION, 1, OPEN] };
    stream.write_all(offer).await?;
    match (read(stream).await?, credentials) {
        ([VERSION, OPEN], _) => {}
        ([VERSION, PASSWORD], Some((username, password))) => {
            let counted = |text: &str| [&[text.len() as u8], text.as_bytes()].concat();
            stream.write_all(&[vec![1], counted(username), counted(password)].concat()).await?;
            let [_, 0] = read(stream).await? else { return Err(Fault::Credentials) };
        }
        ([VERSION, _], _) => return Err(Fault::Credentials),
        _ => return Err(Fault::Protocol("SOCKS5")),
    }
    let address = match &site.host {
        Host::Ip(IpAddr::V4(ip)) => [&[IPV4][..], &ip.octets()].concat(),
        Host::Ip(IpAddr::V6(ip)) => [&[IPV6][..], &ip.octets()].concat(),
        Host::Name(name) => [&[NAME, name.len() as u8], name.as_bytes()].concat(),
    };
    let request = [&[VERSION, CONNECT, 0][..], &address, &site.port.to_be_bytes()].concat();
    stream.write_all(&request).await?;
    let bound_address = match read(stream).await? {
        [VERSION, 0, _, IPV4] => 4,
        [VERSION, 0, _, IPV6] => 16,
        [VERSION, 0, _, NAME] => usize::from(stream.read_u8().await?),
        [VERSION, reply @ (1..), ..] => return Err(Fault::Site(format!("SOCKS5 reply {reply}"))),
        _ => return Err(Fault::Protocol("SOCKS5")),
    };
    stream.read_exact(&mut vec![0; bound_address + size_of::<u16>()]).await?;
    Ok(())
}

async fn read<const N: usize>(stream: &mut TcpStream) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    stream.read_exact(&mut bytes).await?;
    Ok(bytes)
}

pub(crate) fn server_of(upstream: &Upstream) -> Result<Target, Denial> {
    upstream.address.parse().map_err(|cause| Denial::Unreachable(format!("{cause}.")))
}
