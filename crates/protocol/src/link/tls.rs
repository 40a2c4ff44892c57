//! TLS that trusts one certificate or one key, known by its fingerprint.

use std::sync::{Arc, LazyLock};

use aws_lc_rs::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, Error, ServerConfig, SignatureScheme};
use serde::{Deserialize, Serialize};

static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| Arc::new(rustls::crypto::aws_lc_rs::default_provider()));

/// The SHA-256 of a certificate or of a public key, in hex.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Fingerprint(pub String);

impl Fingerprint {
    pub(crate) fn of(der: &[u8]) -> Self {
        Self(hex::encode(digest(&SHA256, der)))
    }
}

pub(super) fn new_server() -> Result<(ServerConfig, Fingerprint), Error> {
    server(&rcgen::KeyPair::generate().map_err(unusable)?)
}

/// Also gives the fingerprint of the certificate that it makes for the key.
pub(crate) fn server(key: &rcgen::KeyPair) -> Result<(ServerConfig, Fingerprint), Error> {
    let params = rcgen::CertificateParams::new(["cloche".to_owned()]);
    let certificate = params.and_then(|params| params.self_signed(key)).map_err(unusable)?;
    let key = PrivatePkcs8KeyDer::from(key.serialize_der());
    let config = ServerConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_no_client_auth()
        .with_single_cert(vec![certificate.der().clone()], key.into())?;
    Ok((config, Fingerprint::of(certificate.der())))
}

fn unusable(cause: rcgen::Error) -> Error {
    Error::General(cause.to_string())
}

pub(crate) fn client(pinned: Pinned) -> Result<ClientConfig, Error> {
    Ok(ClientConfig::builder_with_provider(PROVIDER.clone())
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(pinned))
        .with_no_client_auth())
}

#[derive(Debug)]
pub(crate) enum Pinned {
    /// With none, any.
    Certificate(Option<Fingerprint>),
    Key(Fingerprint),
}

impl ServerCertVerifier for Pinned {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let is_expected = match self {
            Self::Certificate(expected) => {
                expected.iter().all(|expected| *expected == Fingerprint::of(certificate))
            }
            Self::Key(expected) => {
                let key = ParsedCertificate::try_from(certificate)?.subject_public_key_info();
                *expected == Fingerprint::of(&key)
            }
        };
        match is_expected {
            true => Ok(ServerCertVerified::assertion()),
            false => Err(Error::General("the certificate is not the one that was bound".into())),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(
            message,
            certificate,
            signed,
            &PROVIDER.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(
            message,
            certificate,
            signed,
            &PROVIDER.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        PROVIDER.signature_verification_algorithms.supported_schemes()
    }
}
