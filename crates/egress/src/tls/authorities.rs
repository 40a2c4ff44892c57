//! Private certificate authorities, and checking a site's certificate with them.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_name;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};

const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

/// What sites are checked against, besides the system's authorities.
#[derive(Clone, Debug, Default)]
pub struct Authorities(pub(super) Vec<CertificateDer<'static>>);

impl Authorities {
    pub fn read(path: &Path) -> Result<Self, String> {
        let mut bytes = Vec::new();
        let read = std::fs::File::open(path)
            .and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
        match read.map_err(|cause| cause.to_string())? as u64 {
            0..=MAX_FILE_BYTES => Self::from_pem(&bytes),
            _ => Err(format!("it is over {} MiB", MAX_FILE_BYTES >> 20)),
        }
    }

    pub fn from_pem(bytes: &[u8]) -> Result<Self, String> {
        let damaged =
            |number: usize| format!("its certificate number {number} is damaged. Export it again");
        let pem = tidy(bytes);
        let check = |(at, found): (usize, Result<CertificateDer<'static>, _>)| {
            let usable = found.ok().filter(|it| RootCertStore::empty().add(it.clone()).is_ok());
            usable.ok_or_else(|| damaged(at + 1))
        };
        let all: Vec<_> = CertificateDer::pem_slice_iter(&pem)
            .enumerate()
            .map(check)
            .collect::<Result<_, _>>()?;
        if all.is_empty() {
            return Err("it has no line -----BEGIN CERTIFICATE-----. Convert a binary one with: openssl x509 -inform der".to_owned());
        }
        Ok(Self(all))
    }
}

/// PEM without the indentation that YAML or a mail gives it.
pub(super) fn tidy(bytes: &[u8]) -> Vec<u8> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    Vec::from_iter(text.split(['\r', '\n']).map(str::trim)).join("\n").into()
}

/// Also takes a self-signed certificate that is itself among the authorities, as browsers do.
#[derive(Debug)]
pub(super) struct SiteVerifier {
    pub chains: Arc<dyn ServerCertVerifier>,
    pub authorities: Authorities,
}

/// webpki says this only of a certificate whose dates are right.
pub(super) fn is_self_signed(error: &Error) -> bool {
    matches!(error, Error::InvalidCertificate(CertificateError::Other(other))
        if other.0.downcast_ref() == Some(&webpki::Error::CaUsedAsEndEntity))
}

impl ServerCertVerifier for SiteVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        match self.chains.verify_server_cert(certificate, intermediates, name, ocsp, now) {
            Err(error) if is_self_signed(&error) && self.authorities.0.contains(certificate) => {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls12_signature(message, certificate, signed)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.chains.verify_tls13_signature(message, certificate, signed)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.chains.supported_verify_schemes()
    }
}
