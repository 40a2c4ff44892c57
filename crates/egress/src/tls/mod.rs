//! The proxy's own TLS to a site.

mod authorities;

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::{Arc, LazyLock, OnceLock};
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use cloche_policy::{Host, Target};
use cloche_protocol::egress::ClientCertificate;
use cloche_protocol::tunnel::HttpVersion;
use cloche_relay::Stream;
use parking_lot::Mutex;
use rustls::client::danger::ServerCertVerifier;
use rustls::client::{Resumption, WebPkiServerVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{CertificateError, ClientConfig, Error, RootCertStore};
use tokio::io::{AsyncRead, ReadBuf, join, split};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;

pub use self::authorities::Authorities;
use self::authorities::{SiteVerifier, is_self_signed, tidy};

const HANDSHAKE_DEADLINE: Duration = Duration::from_secs(20);
/// How long a site is taken to be none of the private authorities'.
const MEMORY: Duration = Duration::from_secs(600);
const MAX_REMEMBERED: usize = 10_000;

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| rustls::crypto::aws_lc_rs::default_provider().into());

type Verifier = Result<Arc<dyn ServerCertVerifier>, Error>;

#[derive(Default)]
pub(crate) struct SiteTls {
    authorities: Authorities,
    /// Made at first use, since reading the system's authorities takes longer than a call.
    with_system: OnceLock<Verifier>,
    private_only: OnceLock<Verifier>,
    not_private: Mutex<HashMap<Target, Instant>>,
}

impl SiteTls {
    pub fn new(authorities: Authorities) -> Self {
        Self { authorities, ..Self::default() }
    }

    /// An error is written for the agent.
    pub async fn connect(
        &self,
        site: TcpStream,
        target: &Target,
        best: HttpVersion,
        identity: Option<ClientCertificate>,
    ) -> Result<(Stream, HttpVersion), String> {
        let verifier = self.with_system.get_or_init(|| {
            let own = self.authorities.0.clone();
            let chains =
                rustls_platform_verifier::Verifier::new_with_extra_roots(own, PROVIDER.clone())?;
            Ok(self.verifier(Arc::new(chains)))
        });
        let config = config(verifier, best, identity)?;
        handshake(config, site, target).await.map_err(|cause| explain(&cause, target))
    }

    /// Chromium cannot be given the private authorities, so their sites get the proxy's TLS even
    /// where they would get a tunnel. Only a handshake tells which sites those are.
    pub fn may_be_private(&self, target: &Target) -> bool {
        !self.authorities.0.is_empty()
            && self.not_private.lock().get(target).is_none_or(|since| since.elapsed() > MEMORY)
    }

    pub async fn connect_if_private(
        &self,
        site: TcpStream,
        target: &Target,
        best: HttpVersion,
    ) -> Option<(Stream, HttpVersion)> {
        let verifier = self.private_only.get_or_init(|| {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(self.authorities.0.clone());
            let chains =
                WebPkiServerVerifier::builder_with_provider(roots.into(), PROVIDER.clone());
            Ok(self.verifier(chains.build().map_err(|cause| Error::General(cause.to_string()))?))
        });
        let connected = handshake(config(verifier, best, None).ok()?, site, target).await;
        if connected.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::InvalidData) {
            let mut known = self.not_private.lock();
            if known.len() >= MAX_REMEMBERED {
                known.clear();
            }
            known.insert(target.clone(), Instant::now());
        }
        connected.ok()
    }

    fn verifier(&self, chains: Arc<dyn ServerCertVerifier>) -> Arc<dyn ServerCertVerifier> {
        Arc::new(SiteVerifier { chains, authorities: self.authorities.clone() })
    }
}

fn config(
    verifier: &Verifier,
    best: HttpVersion,
    identity: Option<ClientCertificate>,
) -> Result<ClientConfig, String> {
    let unusable = |cause: &Error| {
        format!("the proxy cannot check certificates: {cause}. Install ca-certificates.")
    };
    let builder =
        ClientConfig::builder_with_provider(PROVIDER.clone()).with_safe_default_protocol_versions();
    let builder = builder.map_err(|cause| unusable(&cause))?.dangerous();
    let builder =
        builder.with_custom_certificate_verifier(verifier.as_ref().map_err(unusable)?.clone());
    let mut config = match identity {
        None => builder.with_no_client_auth(),
        Some(ClientCertificate { chain, key }) => {
            let chain =
                CertificateDer::pem_slice_iter(&tidy(&chain)).collect::<Result<Vec<_>, _>>();
            let pair = chain.ok().zip(PrivateKeyDer::from_pem_slice(&tidy(&key)).ok());
            pair.and_then(|(chain, key)| builder.with_client_auth_cert(chain, key).ok()).ok_or(
                "the client certificate cannot be used. Its Secret needs a PEM certificate in tls.crt, \
                 and that certificate's key in tls.key, with no passphrase.",
            )?
        }
    };
    config.alpn_protocols = vec![best.alpn().into(), HttpVersion::Http1.alpn().into()];
    config.alpn_protocols.dedup();
    // A resumed session would let a site link two of ours.
    config.resumption = Resumption::disabled();
    Ok(config)
}

async fn handshake(
    config: ClientConfig,
    site: TcpStream,
    target: &Target,
) -> io::Result<(Stream, HttpVersion)> {
    let name = match &target.host {
        Host::Name(name) => ServerName::try_from(name.clone()).map_err(io::Error::other)?,
        Host::Ip(ip) => ServerName::from(*ip),
    };
    let connecting = TlsConnector::from(Arc::new(config)).connect(name, site);
    let stream = timeout(HANDSHAKE_DEADLINE, connecting).await??;
    let is_http2 = stream.get_ref().1.alpn_protocol() == Some(HttpVersion::Http2.alpn());
    let (from_site, to_site) = split(stream);
    let version = if is_http2 { HttpVersion::Http2 } else { HttpVersion::Http1 };
    Ok((Box::new(join(AbruptEnd(from_site), to_site)), version))
}

/// An authority that only shares a trusted one's name gives a bad signature.
fn is_from_stranger(error: &Error) -> bool {
    use CertificateError::{BadSignature, UnknownIssuer};
    matches!(error, Error::InvalidCertificate(UnknownIssuer | BadSignature))
}

fn explain(cause: &io::Error, target: &Target) -> String {
    let host = &target.host;
    match cause.get_ref().and_then(|inner| inner.downcast_ref::<Error>()) {
        Some(error) if is_self_signed(error) || is_from_stranger(error) => {
            format!(
                "the certificate of {host} is from no trusted authority (ERR_CERT_AUTHORITY_INVALID). An operator \
             can add a private one with --ca-file, or the chart's egress.authorities. A site that leaves \
             out its intermediate certificate works only with inspect: false on its rule."
            )
        }
        Some(Error::InvalidCertificate(cause)) => {
            format!("the certificate of {host} is not valid (ERR_CERT_INVALID): {cause}.")
        }
        _ => format!(
            "TLS with {target} failed: {cause}. If Chromium itself can open that address, it needs \
             inspect: false on its rule."
        ),
    }
}

/// Many servers close without telling TLS. Chromium takes that for the end, and HTTP has lengths.
struct AbruptEnd<R>(R);

impl<R: AsyncRead + Unpin> AsyncRead for AbruptEnd<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        to: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.0).poll_read(context, to).map(|read| match read {
            Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => Ok(()),
            read => read,
        })
    }
}
