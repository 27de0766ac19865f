//! Builds TLS configurations from PEM files.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::crypto::{CryptoProvider, ring};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig};

use super::verifier::GoCompatibleVerifier;
use crate::error::{Error, Result};
use crate::input::files;

/// The files of a certificate chain and of its private key.
#[derive(Clone)]
pub struct Identity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

/// The files that a TLS client needs.
#[derive(Clone)]
pub struct ClientFiles {
    /// The only CAs that are trusted. The system's CAs are not.
    pub ca: PathBuf,
    /// A client certificate to present.
    pub identity: Option<Identity>,
}

/// The files that a TLS server needs.
#[derive(Clone)]
pub struct ServerFiles {
    pub identity: Identity,
    /// The CAs that client certificates are verified against.
    pub client_ca: Option<PathBuf>,
}

impl Identity {
    /// Combines two flags that are given together or not at all.
    pub fn from_flags(certificate: Option<PathBuf>, key: Option<PathBuf>) -> Option<Identity> {
        Some(Identity {
            certificate: certificate?,
            key: key?,
        })
    }

    fn paths(&self) -> Vec<PathBuf> {
        vec![self.certificate.clone(), self.key.clone()]
    }
}

impl ClientFiles {
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        if let Some(identity) = &self.identity {
            paths = identity.paths();
        }
        paths.push(self.ca.clone());
        paths
    }

    pub fn load(&self) -> Result<ClientConfig> {
        let roots = read_root_store(&self.ca)?;
        let standard = WebPkiServerVerifier::builder_with_provider(roots, crypto_provider())
            .build()
            .map_err(|error| cannot_use(&self.ca, error))?;
        let verifier = GoCompatibleVerifier {
            standard,
            trusted: read_certificates(&self.ca)?,
        };

        // rustls offers every custom verifier only through `dangerous`.
        let builder = ClientConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()
            .map_err(|error| cannot_use(&self.ca, error))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));

        let Some(identity) = &self.identity else {
            return Ok(builder.with_no_client_auth());
        };
        let chain = read_certificates(&identity.certificate)?;
        let key = read_private_key(&identity.key)?;
        builder
            .with_client_auth_cert(chain, key)
            .map_err(|error| cannot_use(&identity.key, error))
    }
}

impl ServerFiles {
    pub fn paths(&self) -> Vec<PathBuf> {
        let mut paths = self.identity.paths();
        paths.extend(self.client_ca.clone());
        paths
    }

    pub fn load(&self) -> Result<Arc<ServerConfig>> {
        let client_verifier = self.client_verifier()?;
        let chain = read_certificates(&self.identity.certificate)?;
        let key = read_private_key(&self.identity.key)?;

        let invalid_key = |error| cannot_use(&self.identity.key, error);
        let mut config = ServerConfig::builder_with_provider(crypto_provider())
            .with_safe_default_protocol_versions()
            .map_err(invalid_key)?
            .with_client_cert_verifier(client_verifier)
            .with_single_cert(chain, key)
            .map_err(invalid_key)?;
        // Go's clients offer HTTP/2 first, and fall back when the server does not.
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }

    fn client_verifier(&self) -> Result<Arc<dyn ClientCertVerifier>> {
        let Some(path) = &self.client_ca else {
            return Ok(WebPkiClientVerifier::no_client_auth());
        };
        // A kubelet's probe has no certificate, so the handshake must succeed without one. The
        // service then decides what such a client may do.
        WebPkiClientVerifier::builder_with_provider(read_root_store(path)?, crypto_provider())
            .allow_unauthenticated()
            .build()
            .map_err(|error| cannot_use(path, error))
    }
}

// The successor of this provider, which adds post-quantum key exchange, needs a far larger C build.
#[allow(deprecated)]
fn crypto_provider() -> Arc<CryptoProvider> {
    Arc::new(ring::default_provider())
}

fn read_private_key(path: &Path) -> Result<PrivateKeyDer<'static>> {
    let pem = files::read_text(path)?;
    // The parser's own error may quote the key, so it is not shown.
    PrivateKeyDer::from_pem_slice(pem.as_bytes())
        .map_err(|_| cannot_use(path, "the file contains no PEM private key"))
}

fn read_certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let pem = files::read_text(path)?;
    let parsed: std::result::Result<Vec<_>, _> =
        CertificateDer::pem_slice_iter(pem.as_bytes()).collect();
    match parsed {
        Ok(certificates) if !certificates.is_empty() => Ok(certificates),
        _ => Err(cannot_use(path, "the file contains no PEM certificate")),
    }
}

fn read_root_store(path: &Path) -> Result<Arc<RootCertStore>> {
    let mut store = RootCertStore::empty();
    for certificate in read_certificates(path)? {
        store
            .add(certificate)
            .map_err(|error| cannot_use(path, error))?;
    }
    Ok(Arc::new(store))
}

fn cannot_use(path: &Path, cause: impl Display) -> Error {
    Error::input(format!("cannot use {}: {cause}", path.display()))
}
