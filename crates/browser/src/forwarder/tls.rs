//! Ending Chromium's TLS, and making our own to a site whose TLS the proxy does not make.

use std::io;
use std::sync::{Arc, LazyLock};

use aws_lc_rs::agreement::{ECDH_P256, PrivateKey};
use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::encoding::{AsDer, Pkcs8V1Der};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use cloche_policy::Host;
use cloche_protocol::tunnel::HttpVersion;
use cloche_relay::Stream;
use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256, PublicKeyData};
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
pub struct TerminatorKey(KeyPair);

#[derive(Clone)]
pub struct Terminator {
    config: Arc<ServerConfig>,
}

impl TerminatorKey {
    /// From the system, since Chromium waits for this and AWS-LC's generator may still be seeding.
    pub fn generate() -> io::Result<Self> {
        loop {
            let mut scalar = [0; 32];
            getrandom::fill(&mut scalar).map_err(io::Error::other)?;
            // One number in four billion is out of the curve's range.
            let Ok(key) = PrivateKey::from_private_key(&ECDH_P256, &scalar) else { continue };
            let key: Pkcs8V1Der = key.as_der().map_err(io::Error::other)?;
            let key = KeyPair::from_pkcs8_der_and_sign_algo(
                &key.as_ref().into(),
                &PKCS_ECDSA_P256_SHA256,
            );
            return key.map(Self).map_err(io::Error::other);
        }
    }

    /// As Chromium's flag takes it.
    pub fn hash(&self) -> String {
        STANDARD.encode(digest(&SHA256, &self.0.subject_public_key_info()))
    }
}

impl Terminator {
    pub fn new(TerminatorKey(key): TerminatorKey) -> io::Result<Self> {
        let certificate = CertificateParams::new(["forwarder".to_owned()])
            .and_then(|it| it.self_signed(&key))
            .map_err(io::Error::other)?;
        let key = PrivatePkcs8KeyDer::from(key.serialize_der());
        let config = ServerConfig::builder_with_provider(provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .and_then(|it| {
                it.with_no_client_auth().with_single_cert(vec![certificate.into()], key.into())
            })
            .map_err(io::Error::other)?;
        Ok(Self { config: config.into() })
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
        Self::new(TerminatorKey::generate()?)?.accept(chromium, HttpVersion::Http1).await.map(drop)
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
