//! What a company's network asks of all traffic: its authorities, and its own proxy.

use std::time::Duration;

use cloche_policy::{Host, Target};
use cloche_protocol::egress::Upstream;
use hyper_util::client::proxy::matcher::Matcher;
use percent_encoding::percent_decode_str;
use tokio::net::TcpStream;
use tokio::time::timeout;
use url::Url;

use crate::verdict::Denial;
use crate::{Authorities, upstream};

const DIAL_DEADLINE: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct CompanyNetwork {
    pub authorities: Authorities,
    pub proxy: Option<CompanyProxy>,
}

/// It is given names, since that is what such a proxy filters by, and may alone resolve.
pub struct CompanyProxy {
    pub(crate) upstream: Upstream,
    not_exempt: Matcher,
}

impl CompanyProxy {
    /// Takes the values of `HTTPS_PROXY` and `NO_PROXY`. An error quotes neither.
    pub fn new(address: &str, exempt: &str) -> Result<Self, String> {
        let wrong = || {
            "write http://HOST:PORT or socks5://HOST:PORT, with USER:PASSWORD@ before the host if needed".to_owned()
        };
        let scheme = if address.contains("://") { "" } else { "http://" };
        let url = Url::parse(&format!("{scheme}{}", address.trim())).map_err(|_| wrong())?;
        let server = format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..]);
        let [username, password] = [url.username(), url.password().unwrap_or_default()]
            .map(|text| percent_decode_str(text).decode_utf8_lossy());
        let upstream =
            Upstream::new(&server, Some(&username), Some(&password)).map_err(|_| wrong())?;
        let not_exempt = Matcher::builder().all("http://proxy.invalid").no(exempt).build();
        Ok(Self { upstream, not_exempt })
    }

    /// Its loopback is not ours.
    pub(crate) fn carries(&self, target: &Target) -> bool {
        let is_loopback =
            target.host.is_localhost() || matches!(target.host, Host::Ip(ip) if ip.is_loopback());
        let uri = format!("https://{target}/").parse();
        !is_loopback && uri.ok().is_none_or(|uri| self.not_exempt.intercept(&uri).is_some())
    }

    /// An operator has named it, so its address is not checked.
    pub(crate) async fn dial(&self) -> Result<TcpStream, Denial> {
        let connected = timeout(DIAL_DEADLINE, TcpStream::connect(&self.upstream.address)).await;
        let stream = connected.map_err(Into::into).and_then(|stream| stream);
        let stream =
            stream.map_err(|cause| failed(format_args!("cannot be reached: {}", cause.kind())))?;
        let _ = stream.set_nodelay(true);
        Ok(stream)
    }

    pub(crate) async fn tunnel(
        &self,
        stream: &mut TcpStream,
        target: &Target,
    ) -> Result<(), Denial> {
        upstream::ask(stream, &self.upstream, target).await.map_err(failed)
    }
}

fn failed(cause: impl std::fmt::Display) -> Denial {
    Denial::Unreachable(format!("the network's proxy (HTTPS_PROXY) {cause}."))
}
