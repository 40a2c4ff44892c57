//! Where a running Chrome listens for debuggers. Only this machine can be named.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::str::FromStr;

use serde::Deserialize;
use url::{Host, Url};

const MAX_VERSION_BYTES: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq)]
pub struct CdpUrl {
    pub(super) address: SocketAddr,
    /// The path of the browser's WebSocket. With none, Chrome is asked for it.
    path: Option<String>,
}

impl CdpUrl {
    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// Asked anew for each session, since it changes when Chrome restarts.
    pub(super) async fn socket_url(&self) -> Result<String, String> {
        let path = match &self.path {
            Some(path) => path.clone(),
            // The answer names a host too, which is not followed.
            None => self.announced().await?.path().to_owned(),
        };
        Ok(format!("ws://{}{path}", self.address))
    }

    async fn announced(&self) -> Result<Url, String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Version {
            web_socket_debugger_url: String,
        }
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none())
            .build()
            .map_err(|cause| cause.to_string())?;
        let asked = client.get(format!("http://{}/json/version", self.address)).send().await;
        let mut response = asked.map_err(|_| "nothing answers there")?;
        let mut body = Vec::new();
        while let Ok(Some(chunk)) = response.chunk().await
            && body.len() < MAX_VERSION_BYTES
        {
            body.extend(chunk);
        }
        let version = serde_json::from_slice::<Version>(&body).ok();
        version
            .and_then(|version| version.web_socket_debugger_url.parse().ok())
            .ok_or_else(|| "what answers there is not Chrome's debugging port".into())
    }
}

impl FromStr for CdpUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "give http://127.0.0.1:PORT, or the ws:// address that Chrome prints";
        let url = Url::parse(text.trim()).map_err(|_| FORM)?;
        let path = match url.scheme() {
            "http" => None,
            "ws" => Some(url.path().to_owned()).filter(|path| path != "/"),
            _ => return Err(FORM),
        };
        let ip = match url.host() {
            Some(Host::Domain("localhost")) => Some(Ipv4Addr::LOCALHOST.into()),
            Some(Host::Ipv4(ip)) => Some(ip.into()),
            Some(Host::Ipv6(ip)) => Some(ip.into()),
            _ => None,
        };
        let ip = ip.filter(IpAddr::is_loopback).ok_or(
            "only a Chrome on this machine can be driven. Use 127.0.0.1, [::1] or localhost",
        )?;
        Ok(Self { address: SocketAddr::new(ip, url.port().ok_or(FORM)?), path })
    }
}

impl fmt::Display for CdpUrl {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "ws://{}{path}", self.address),
            None => write!(f, "http://{}", self.address),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_loopback_addresses_are_read() {
        for (text, read) in [
            ("http://localhost:9222/", "http://127.0.0.1:9222"),
            (" HTTP://LocalHost:9222\r\n", "http://127.0.0.1:9222"),
            ("ws://[::1]:9222/devtools/browser/a", "ws://[::1]:9222/devtools/browser/a"),
        ] {
            assert_eq!(text.parse::<CdpUrl>().unwrap().to_string(), read);
        }
        for text in [
            "http://10.0.0.1:9222",
            "http://0.0.0.0:9222",
            "http://localhost.example.com:9222",
            "http://127.0.0.1:9222@example.com:9222",
            "http://127.0.0.1",
            "localhost:9222",
            "file:///9222",
        ] {
            assert!(text.parse::<CdpUrl>().is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn whatever_is_read_is_loopback_and_reads_back(
            text in r"(http|ws)://(127\.0\.0\.1|localhost|\[::1\]|[0-9.]{1,9})[:@/#\\a0-9.]{0,4}:9222[/a?#@]{0,4}"
        ) {
            if let Ok(url) = text.parse::<CdpUrl>() {
                prop_assert!(url.address.ip().is_loopback());
                prop_assert_eq!(url.to_string().parse(), Ok(url));
            }
        }
    }
}
