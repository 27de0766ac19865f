//! Test certificates, a mock extension that serves HTTPS on loopback, and a minimal client.
//!
//! Both speak HTTP by hand, so that a test can send what a well-behaved library would not.

// rustls deprecates the builders that pick the default provider, which is the only one here.
#![allow(deprecated)]

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{
    ClientConfig, ClientConnection, RootCertStore, ServerConfig, ServerConnection, StreamOwned,
};

use super::Scratch;

/// The path below which an extension serves its hooks.
pub const HOOKS: &str = "/hooks.runtime.cluster.x-k8s.io/v1alpha1";

/// Describes a certificate for `127.0.0.1` and `localhost`.
fn loopback_certificate(common_name: &str) -> CertificateParams {
    let hosts = ["127.0.0.1".to_owned(), "localhost".to_owned()];
    let mut parameters = CertificateParams::new(hosts).unwrap();
    let subject = &mut parameters.distinguished_name;
    subject.push(DnType::CommonName, common_name);
    parameters
}

/// Describes the certificate of a CA, which also names the loopback hosts.
pub fn ca_certificate(common_name: &str) -> CertificateParams {
    let mut parameters = loopback_certificate(common_name);
    parameters.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    parameters
}

/// Writes a new CA as `CA.crt`, and for each name a `NAME.crt` that it signs, with `NAME.key`.
pub fn write_certificates(scratch: &Scratch, ca: &str, names: &[&str]) {
    let ca_key = KeyPair::generate().unwrap();
    let issuer = CertifiedIssuer::self_signed(ca_certificate(ca), ca_key).unwrap();
    scratch.write(&format!("{ca}.crt"), issuer.pem());

    for name in names {
        let key = KeyPair::generate().unwrap();
        let certificate = loopback_certificate(name).signed_by(&key, &issuer).unwrap();
        scratch.write(&format!("{name}.crt"), certificate.pem());
        scratch.write(&format!("{name}.key"), key.serialize_pem());
    }
}

fn read_chain(scratch: &Scratch, name: &str) -> Vec<CertificateDer<'static>> {
    vec![CertificateDer::from_pem_file(scratch.path(&format!("{name}.crt"))).unwrap()]
}

fn read_key(scratch: &Scratch, name: &str) -> PrivateKeyDer<'static> {
    PrivateKeyDer::from_pem_file(scratch.path(&format!("{name}.key"))).unwrap()
}

fn read_roots(scratch: &Scratch, ca: &str) -> RootCertStore {
    let mut store = RootCertStore::empty();
    store.add_parsable_certificates(read_chain(scratch, ca));
    store
}

/// A request that the mock extension has received.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub path: String,
    pub body: String,
}

/// A response that the client has received.
#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub body: String,
}

/// Reads one HTTP message. Returns the second word of its first line, which is the path of a
/// request or the status of a response, and its body.
fn read_message(stream: &mut impl BufRead) -> io::Result<(String, String)> {
    let mut head = Vec::new();
    for line in stream.lines() {
        let line = line?;
        if line.is_empty() {
            break;
        }
        head.push(line);
    }

    let length = head
        .iter()
        .find_map(|line| line.strip_prefix("content-length: "))
        .ok_or(io::ErrorKind::UnexpectedEof)?;
    let mut body = String::new();
    let mut rest = stream.take(length.parse().unwrap());
    rest.read_to_string(&mut body)?;

    let second_word = head[0].split(' ').nth(1).unwrap();
    Ok((second_word.to_owned(), body))
}

/// Answers a request with the body of a 200 response, or with `None` to break the connection. An
/// answer that is only a number is sent as the HTTP status instead.
pub trait Handler: Fn(&Request) -> Option<String> + Send + Sync + 'static {}

impl<F: Fn(&Request) -> Option<String> + Send + Sync + 'static> Handler for F {}

/// A mock extension. It runs until the test process ends.
pub struct Extension {
    pub url: String,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Extension {
    /// Starts an extension that presents `extension.crt`. With `client_ca`, it requires a client
    /// certificate from that CA.
    pub fn start(scratch: &Scratch, client_ca: Option<&str>, handler: impl Handler) -> Extension {
        let config = server_config(scratch, client_ca);
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let extension = Extension {
            url: format!("https://{}", listener.local_addr().unwrap()),
            requests: Arc::default(),
        };

        let requests = Arc::clone(&extension.requests);
        let recording_handler = Arc::new(move |request: &Request| {
            requests.lock().unwrap().push(request.clone());
            handler(request)
        });
        thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let session = ServerConnection::new(Arc::clone(&config)).unwrap();
                let handler = Arc::clone(&recording_handler);
                thread::spawn(move || serve(StreamOwned::new(session, socket), &*handler));
            }
        });
        extension
    }

    /// Returns the requests that have arrived since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}

fn server_config(scratch: &Scratch, client_ca: Option<&str>) -> Arc<ServerConfig> {
    let verifier = match client_ca {
        Some(ca) => {
            let roots = Arc::new(read_roots(scratch, ca));
            WebPkiClientVerifier::builder(roots).build().unwrap()
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    let chain = read_chain(scratch, "extension");
    let config = ServerConfig::builder()
        .with_client_cert_verifier(verifier)
        .with_single_cert(chain, read_key(scratch, "extension"));
    Arc::new(config.unwrap())
}

/// Answers the requests on one connection until it ends.
fn serve(stream: impl Read + Write, handler: &impl Handler) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let (path, body) = read_message(&mut stream)?;
        let Some(answer) = handler(&Request { path, body }) else {
            return Ok(());
        };
        let length = answer.len();
        let status: u16 = answer.parse().unwrap_or(200);
        let response = format!("HTTP/1.1 {status} \r\nContent-Length: {length}\r\n\r\n{answer}");
        stream.get_mut().write_all(response.as_bytes())?;
    }
}

/// One TLS connection to a server.
pub struct Client {
    stream: BufReader<StreamOwned<ClientConnection, TcpStream>>,
}

impl Client {
    /// Connects and completes the handshake. `identity` names a client certificate to present.
    pub fn connect(
        scratch: &Scratch,
        address: &str,
        ca: &str,
        identity: Option<&str>,
    ) -> io::Result<Client> {
        let builder = ClientConfig::builder().with_root_certificates(read_roots(scratch, ca));
        let config = match identity {
            Some(name) => builder
                .with_client_auth_cert(read_chain(scratch, name), read_key(scratch, name))
                .unwrap(),
            None => builder.with_no_client_auth(),
        };
        let host = "localhost".try_into().unwrap();
        let mut session = ClientConnection::new(Arc::new(config), host).unwrap();

        let mut socket = TcpStream::connect(address)?;
        socket.set_read_timeout(Some(Duration::from_secs(60)))?;
        session.complete_io(&mut socket)?;
        Ok(Client {
            stream: BufReader::new(StreamOwned::new(session, socket)),
        })
    }

    pub fn send_raw(&mut self, text: &str) -> io::Result<()> {
        self.stream.get_mut().write_all(text.as_bytes())?;
        self.stream.get_mut().flush()
    }

    pub fn read_response(&mut self) -> io::Result<Response> {
        let (status, body) = read_message(&mut self.stream)?;
        let status = status.parse().unwrap();
        Ok(Response { status, body })
    }

    pub fn get(&mut self, path: &str) -> Response {
        self.request("GET", path, "")
    }

    pub fn post(&mut self, path: &str, body: &str) -> Response {
        self.request("POST", path, body)
    }

    fn request(&mut self, method: &str, path: &str, body: &str) -> Response {
        let length = body.len();
        let request = format!("{method} {path} HTTP/1.1\r\nContent-Length: {length}\r\n\r\n{body}");
        self.send_raw(&request).unwrap();
        self.read_response().unwrap()
    }
}
