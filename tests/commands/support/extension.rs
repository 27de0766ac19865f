//! Certificates, an HTTPS extension on loopback, and a plain client for it.

// The builders that take the one provider there is.
#![allow(deprecated)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned,
};

use super::Scratch;

pub const HOOKS: &str = "/hooks.runtime.cluster.x-k8s.io/v1alpha1";

pub fn parameters(name: &str, is_ca: bool) -> CertificateParams {
    let mut parameters =
        CertificateParams::new(["127.0.0.1".to_owned(), "localhost".to_owned()]).unwrap();
    parameters.distinguished_name.push(DnType::CommonName, name);
    parameters.is_ca = if is_ca {
        IsCa::Ca(BasicConstraints::Unconstrained)
    } else {
        IsCa::NoCa
    };
    parameters
}

/// Writes a new CA as `CA.crt`, and `NAME.crt` and `NAME.key` for each name.
pub fn certify(scratch: &Scratch, ca: &str, names: &[&str]) {
    let issuer =
        CertifiedIssuer::self_signed(parameters(ca, true), KeyPair::generate().unwrap()).unwrap();
    scratch.write(&format!("{ca}.crt"), issuer.pem());
    for name in names {
        let key = KeyPair::generate().unwrap();
        scratch.write(
            &format!("{name}.crt"),
            parameters(name, false)
                .signed_by(&key, &issuer)
                .unwrap()
                .pem(),
        );
        scratch.write(&format!("{name}.key"), key.serialize_pem());
    }
}

fn chain(scratch: &Scratch, name: &str) -> Vec<CertificateDer<'static>> {
    vec![CertificateDer::from_pem_file(scratch.path(&format!("{name}.crt"))).unwrap()]
}

fn key(scratch: &Scratch, name: &str) -> PrivateKeyDer<'static> {
    PrivateKeyDer::from_pem_file(scratch.path(&format!("{name}.key"))).unwrap()
}

fn roots(scratch: &Scratch, ca: &str) -> RootCertStore {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(chain(scratch, ca));
    store
}

/// The second word of the first line, and the body.
pub fn read_message(stream: &mut impl BufRead) -> io::Result<(String, String)> {
    let head: Vec<String> = stream
        .lines()
        .take_while(|it| !it.as_ref().is_ok_and(String::is_empty))
        .collect::<Result<_, _>>()?;
    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = String::new();
    stream
        .take(length.ok_or(io::ErrorKind::UnexpectedEof)?)
        .read_to_string(&mut body)?;
    Ok((head[0].split(' ').nth(1).unwrap().to_owned(), body))
}

pub struct Extension {
    pub url: String,
    seen: Arc<Mutex<Vec<(String, String)>>>,
}

impl Extension {
    /// It shows `extension.crt`. `answer` gets the path and the body, and with `None` the connection breaks.
    pub fn start(
        scratch: &Scratch,
        client_ca: Option<&str>,
        answer: impl Fn(&str, &str) -> Option<String> + Send + Sync + 'static,
    ) -> Extension {
        let verifier = client_ca.map_or_else(WebPkiClientVerifier::no_client_auth, |ca| {
            WebPkiClientVerifier::builder(roots(scratch, ca).into())
                .build()
                .unwrap()
        });
        let config = ServerConfig::builder().with_client_cert_verifier(verifier);
        let config = Arc::new(
            config
                .with_single_cert(chain(scratch, "extension"), key(scratch, "extension"))
                .unwrap(),
        );
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let extension = Extension {
            url: format!("https://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let seen = extension.seen.clone();
        let serve = Arc::new(move |socket: TcpStream| -> io::Result<()> {
            let mut stream = BufReader::new(StreamOwned::new(
                ServerConnection::new(config.clone()).unwrap(),
                socket,
            ));
            loop {
                let (path, body) = read_message(&mut stream)?;
                seen.lock().unwrap().push((path.clone(), body.clone()));
                let body = answer(&path, &body).ok_or(io::ErrorKind::Other)?;
                stream.get_mut().write_all(
                    format!(
                        "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{body}",
                        body.len()
                    )
                    .as_bytes(),
                )?;
            }
        });
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let serve = serve.clone();
                std::thread::spawn(move || serve(socket));
            }
        });
        extension
    }

    /// The path and body of each call since the last look.
    pub fn calls(&self) -> Vec<(String, String)> {
        std::mem::take(&mut self.seen.lock().unwrap())
    }
}

pub struct Client(pub BufReader<StreamOwned<ClientConnection, TcpStream>>);

impl Client {
    pub fn connect(
        scratch: &Scratch,
        address: &str,
        ca: &str,
        identity: Option<&str>,
    ) -> io::Result<Client> {
        let config = ClientConfig::builder().with_root_certificates(roots(scratch, ca));
        let config = match identity {
            Some(name) => config
                .with_client_auth_cert(chain(scratch, name), key(scratch, name))
                .unwrap(),
            None => config.with_no_client_auth(),
        };
        let mut session =
            ClientConnection::new(config.into(), "localhost".try_into().unwrap()).unwrap();
        let mut socket = TcpStream::connect(address)?;
        socket.set_read_timeout(Some(Duration::from_secs(60)))?;
        session.complete_io(&mut socket)?;
        Ok(Client(BufReader::new(StreamOwned::new(session, socket))))
    }

    pub fn send(&mut self, text: &str) -> io::Result<()> {
        self.0.get_mut().write_all(text.as_bytes())?;
        self.0.get_mut().flush()
    }

    /// The status and the body.
    pub fn call(&mut self, method: &str, path: &str, body: &str) -> io::Result<(String, String)> {
        self.send(&format!(
            "{method} {path} HTTP/1.1\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        ))?;
        read_message(&mut self.0)
    }
}
