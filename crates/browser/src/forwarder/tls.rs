//! Ending Chromium's TLS, and making our own to the site.

use std::io;
use std::sync::{Arc, LazyLock};

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Host;
use rcgen::PublicKeyData;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{PrivatePkcs8KeyDer, ServerName};
use rustls::{ClientConfig, ServerConfig};
use rustls_platform_verifier::BuilderVerifierExt;
use tokio::net::TcpStream;
use tokio_rustls::{TlsAcceptor, TlsConnector, client, server};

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
    acceptor: TlsAcceptor,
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
        Ok(Self { acceptor: Arc::new(config).into(), key_hash })
    }

    pub async fn accept(&self, chromium: TcpStream) -> io::Result<server::TlsStream<TcpStream>> {
        self.acceptor.accept(chromium).await
    }
}

pub async fn connect(host: &Host, site: TcpStream) -> io::Result<client::TlsStream<TcpStream>> {
    let name = match host {
        Host::Name(name) => ServerName::try_from(name.clone()).map_err(io::Error::other)?,
        Host::Ip(ip) => ServerName::from(*ip),
    };
    TlsConnector::from(TO_SITES.clone().map_err(io::Error::other)?).connect(name, site).await
}
