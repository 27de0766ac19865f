//! Makes TLS configurations from PEM files.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{ClientConfig, RootCertStore, ServerConfig};

use super::verifier::Verifier;
use crate::error::{Error, Result};
use crate::input::files;

/// A certificate chain and its key.
#[derive(Clone)]
pub struct Identity {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

#[derive(Clone)]
pub struct ClientFiles {
    /// The only authorities that are trusted.
    pub ca: PathBuf,
    pub identity: Option<Identity>,
}

#[derive(Clone)]
pub struct ServerFiles {
    pub identity: Identity,
    pub client_ca: Option<PathBuf>,
}

impl Identity {
    pub fn of(certificate: Option<PathBuf>, key: Option<PathBuf>) -> Option<Identity> {
        Some(Identity {
            certificate: certificate?,
            key: key?,
        })
    }

    fn load(&self) -> Result<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)> {
        // The parser's own message may quote the file.
        let key = PrivateKeyDer::from_pem_slice(files::read_text(&self.key)?.as_bytes());
        Ok((
            certificates(&self.certificate)?,
            key.map_err(|_| unusable(&self.key, "it holds no PEM private key"))?,
        ))
    }
}

impl ClientFiles {
    pub fn paths(&self) -> Vec<&Path> {
        let identity = self
            .identity
            .iter()
            .flat_map(|it| [&*it.certificate, &it.key]);
        identity.chain([&*self.ca]).collect()
    }

    pub fn load(&self) -> Result<ClientConfig> {
        let builder =
            ClientConfig::builder_with_provider(provider()).with_safe_default_protocol_versions();
        let chains =
            WebPkiServerVerifier::builder_with_provider(roots(&self.ca)?, provider()).build();
        let verifier = Verifier {
            chains: chains.map_err(|error| unusable(&self.ca, error))?,
            trusted: certificates(&self.ca)?,
        };
        let builder = builder
            .map_err(|error| unusable(&self.ca, error))?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let Some(identity) = &self.identity else {
            return Ok(builder.with_no_client_auth());
        };
        let (chain, key) = identity.load()?;
        builder
            .with_client_auth_cert(chain, key)
            .map_err(|error| unusable(&identity.key, error))
    }
}

impl ServerFiles {
    pub fn paths(&self) -> Vec<&Path> {
        [&*self.identity.certificate, &self.identity.key]
            .into_iter()
            .chain(self.client_ca.as_deref())
            .collect()
    }

    /// A client without a certificate still gets through the handshake, because a kubelet's probe has none.
    pub fn load(&self) -> Result<Arc<ServerConfig>> {
        let verifier = match &self.client_ca {
            Some(path) => WebPkiClientVerifier::builder_with_provider(roots(path)?, provider())
                .allow_unauthenticated()
                .build()
                .map_err(|error| unusable(path, error))?,
            None => WebPkiClientVerifier::no_client_auth(),
        };
        let (chain, key) = self.identity.load()?;
        let mut config = ServerConfig::builder_with_provider(provider())
            .with_safe_default_protocol_versions()
            .and_then(|builder| {
                builder
                    .with_client_cert_verifier(verifier)
                    .with_single_cert(chain, key)
            })
            .map_err(|error| unusable(&self.identity.key, error))?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config))
    }
}

// Its successor, which adds post-quantum key exchange, needs a far larger C build.
#[allow(deprecated)]
fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::input(format!("cannot use {}: {cause}", path.display()))
}

fn certificates(path: &Path) -> Result<Vec<CertificateDer<'static>>> {
    let text = files::read_text(path)?;
    let found: Option<Vec<_>> = CertificateDer::pem_slice_iter(text.as_bytes())
        .map(|it| it.ok())
        .collect();
    found
        .filter(|found| !found.is_empty())
        .ok_or_else(|| unusable(path, "it holds no PEM certificate"))
}

fn roots(path: &Path) -> Result<Arc<RootCertStore>> {
    let mut store = RootCertStore::empty();
    certificates(path)?
        .into_iter()
        .try_for_each(|it| store.add(it))
        .map_err(|error| unusable(path, error))?;
    Ok(Arc::new(store))
}
