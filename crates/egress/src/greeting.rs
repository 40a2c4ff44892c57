//! A tunnel's first bytes must name the host that was allowed. One address often serves many
//! sites, and the server picks among them by that name.

use cloche_policy::{Host, Target};
use rustls::server::Acceptor;
use tokio::io::{AsyncRead, AsyncReadExt};

use crate::verdict::Denial;

/// Room for a long address and all of a site's cookies.
const MAX_BYTES: usize = 256 * 1024;
pub(crate) const TLS_HANDSHAKE: u8 = 0x16;

enum Progress {
    Partial,
    Names(Option<Host>),
}

/// Reads on from `seen` until the greeting is whole, and gives all that was read. `None` is a
/// client that left first.
pub(crate) async fn read(
    client: &mut (impl AsyncRead + Unpin),
    mut seen: Vec<u8>,
    allowed: &Host,
) -> Result<Option<Vec<u8>>, Denial> {
    let mut tls = Acceptor::default();
    let mut checked = 0;
    loop {
        let progress = match seen.first() {
            None => Progress::Partial,
            Some(&TLS_HANDSHAKE) => client_hello(&mut tls, &seen[checked..])?,
            Some(_) => http_head(&seen, checked)?,
        };
        match progress {
            Progress::Names(Some(host)) if host == *allowed => return Ok(Some(seen)),
            // TLS has no way to name an IP address.
            Progress::Names(None) if matches!(allowed, Host::Ip(_)) => return Ok(Some(seen)),
            Progress::Names(Some(host)) => return Err(mismatch(&format!("name {host}"))),
            Progress::Names(None) => return Err(mismatch("name no server")),
            Progress::Partial if seen.len() >= MAX_BYTES => return Err(mismatch("are too long")),
            Progress::Partial => checked = seen.len(),
        }
        seen.reserve(4096);
        if !matches!(client.read_buf(&mut seen).await, Ok(1..)) {
            return Ok(None);
        }
    }
}

fn mismatch(what: &str) -> Denial {
    Denial::Mismatch(format!("the tunnel's first bytes {what}."))
}

fn client_hello(tls: &mut Acceptor, mut fresh: &[u8]) -> Result<Progress, Denial> {
    let invalid = || mismatch("are no valid TLS ClientHello");
    while !fresh.is_empty() {
        tls.read_tls(&mut fresh).map_err(|_| invalid())?;
        if let Some(accepted) = tls.accept().map_err(|_| invalid())? {
            let name = accepted.client_hello().server_name().map(str::parse).transpose();
            return Ok(Progress::Names(name.map_err(|_| invalid())?));
        }
    }
    Ok(Progress::Partial)
}

fn http_head(seen: &[u8], checked: usize) -> Result<Progress, Denial> {
    // Parsing a long head again for each byte that trickles in would take quadratic time.
    let tail = &seen[checked.saturating_sub(3)..];
    if checked > 1024 && !tail.windows(4).any(|bytes| bytes == b"\r\n\r\n") {
        return Ok(Progress::Partial);
    }
    let mut headers = [httparse::EMPTY_HEADER; 256];
    let mut request = httparse::Request::new(&mut headers);
    if request.parse(seen).map_err(|_| mismatch("are neither TLS nor HTTP/1"))?.is_partial() {
        return Ok(Progress::Partial);
    }
    // A server prefers a host in the request line to the Host header.
    if request.method == Some("CONNECT") || !request.path.is_some_and(|path| path.starts_with('/'))
    {
        return Err(mismatch("are a request for a proxy"));
    }
    let mut hosts =
        request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("host"));
    let host = hosts.next().filter(|_| hosts.next().is_none()).and_then(|header| {
        let text = str::from_utf8(header.value).ok().filter(|text| is_plain(text))?;
        text.parse().map(|target: Target| target.host).or_else(|_| text.parse()).ok()
    });
    host.map(|host| Progress::Names(Some(host))).ok_or_else(|| mismatch("need one Host header"))
}

/// A server reads the header as it is, so no escape or Unicode form may stand for the host.
pub(crate) fn is_plain(host: &str) -> bool {
    host.is_ascii() && !host.contains('%')
}
