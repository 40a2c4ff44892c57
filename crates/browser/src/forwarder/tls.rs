//! Ending Chromium's TLS, and making our own to a site whose TLS the proxy does not make.

use std::io;
use std::sync::{Arc, LazyLock};

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Host;
use cloche_protocol::tunnel::HttpVersion;
use cloche_relay::Stream;
use rcgen::PublicKeyData;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use rustls::{ClientConfig, ServerConfig};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::SETUP_DEADLINE;

/// Chromium no longer checks the site's certificate, so this must.
static TO_SITES: LazyLock<Result<Arc<ClientConfig>, rustls::Error>> = LazyLock::new(|| {
    let config =
        ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions()?;
    let mut config = config.with_platform_verifier()?.with_no_client_auth();
    config.alpn_protocols = vec![b"http/1.1".to_vec()];
    Ok(config.into())
});

fn provider() -> Arc<CryptoProvider> {
    rustls::crypto::aws_lc_rs::default_provider().into()
}

/// A key that this browser alone trusts, for any host. It never leaves this process's memory.
#[derive(Clone)]
pub struct Terminator {
    config: Arc<ServerConfig>,
    /// As Chromium's flag takes it.
    pub key_hash: String,
}

impl Terminator {
    pub fn generate() -> io::Result<Self> {
        let made = rcgen::generate_simple_self_signed(["forwarder".to_owned()])
            .map_err(io::Error::other)?;
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|it| {
                it.with_no_client_auth().with_single_cert(vec![made.cert.der().clone()], key.into())
            })
            .map_err(io::Error::other)?;
        let key_hash =
            STANDARD.encode(digest(&SHA256, &made.signing_key.subject_public_key_info()));
        Ok(Self { config: config.into(), key_hash })
    }

    /// `version` is what the site speaks.
    pub async fn accept(&self, chromium: TcpStream, version: HttpVersion) -> io::Result<Stream> {
        let mut config = ServerConfig::clone(&self.config);
        config.alpn_protocols = vec![version.alpn().into()];
        let accepted = TlsAcceptor::from(Arc::new(config)).accept(chromium);
        Ok(Box::new(timeout(SETUP_DEADLINE, accepted).await??))
    }

    /// Shows a key that Chromium does not trust, so that a site's bad certificate fails as one.
    pub async fn refuse(chromium: TcpStream) -> io::Result<()> {
        Self::generate()?.accept(chromium, HttpVersion::Http1).await.map(drop)
    }
}

pub async fn connect(host: &Host, site: Stream) -> io::Result<Stream> {
    let name = match host {
        Host::Name(name) => ServerName::try_from(name.clone()).map_err(io::Error::other)?,
        Host::Ip(ip) => ServerName::from(*ip),
    };
    let connector = TlsConnector::from(TO_SITES.clone().map_err(io::Error::other)?);
    Ok(Box::new(timeout(SETUP_DEADLINE, connector.connect(name, site)).await??))
}
