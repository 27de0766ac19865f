//! Verifies a server's certificate as Go does.
//!
//! Unlike rustls, Go lets a server present the certificate of a trusted CA as its own.
//! `openssl req -x509` creates just such a certificate.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_name};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, SignatureScheme};

/// The standard verifier, which also accepts a trusted CA's certificate as the server's own.
#[derive(Debug)]
pub struct GoCompatibleVerifier {
    pub standard: Arc<WebPkiServerVerifier>,
    /// The certificates of the trusted CAs.
    pub trusted: Vec<CertificateDer<'static>>,
}

impl ServerCertVerifier for GoCompatibleVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        name: &ServerName,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let result = self
            .standard
            .verify_server_cert(certificate, intermediates, name, ocsp, now);
        let is_trusted_ca = result.as_ref().is_err_and(is_ca_used_as_end_entity)
            && self.trusted.iter().any(|trusted| trusted == certificate);
        if !is_trusted_ca {
            return result;
        }

        // The standard verifier checks the dates before it gives that error, but not the name.
        verify_server_name(&ParsedCertificate::try_from(certificate)?, name)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard
            .verify_tls12_signature(message, certificate, signature)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        self.standard
            .verify_tls13_signature(message, certificate, signature)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.standard.supported_verify_schemes()
    }
}

fn is_ca_used_as_end_entity(error: &Error) -> bool {
    let Error::InvalidCertificate(CertificateError::Other(cause)) = error else {
        return false;
    };
    // rustls wraps this error of webpki without exporting its type, so only its name is available.
    format!("{cause:?}").contains("CaUsedAsEndEntity")
}
