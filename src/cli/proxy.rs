//! `varscope proxy`: its flags. The server itself is in `crate::proxy`.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use super::inputs::Reading;
use super::patchers::parse_seconds;
use super::{Console, Status};
use crate::capi::patcher::protocol::is_plain_segment;
use crate::error::{Error, Result};
use crate::http::Url;
use crate::http::tls::{ClientFiles, Identity, ServerFiles};
use crate::interrupt;
use crate::proxy::{self, Mode, Options};

/// Serve HTTPS in front of an extension, and filter what the controller sends to it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  varscope proxy --mode audit --classes classes/ --tls-cert tls.crt --tls-key tls.key \\
      --upstream https://extension.example:9443 --upstream-ca ca.crt

Certificates and class files are reloaded when they change. \
The proxy itself answers GET /healthz, /readyz and /metrics.")]
pub struct Arguments {
    /// Whether to only log, drop or reject out-of-scope overrides
    #[arg(long)]
    mode: Mode,
    /// A file or directory with the ClusterClasses whose scope tags apply
    #[arg(long, value_name = "PATH", required_unless_present = "discover")]
    classes: Vec<PathBuf>,
    /// Get the tags from this DiscoverVariables handler of the extension, instead of from --classes
    #[arg(long, value_name = "HANDLER", conflicts_with = "classes", value_parser = parse_handler)]
    discover: Option<String>,

    /// The address and port to listen on
    #[arg(
        long,
        value_name = "ADDRESS",
        default_value = "127.0.0.1:9443",
        help_heading = "Serving"
    )]
    listen: SocketAddr,
    /// The proxy's certificate chain, in PEM
    #[arg(long, value_name = "FILE", help_heading = "Serving")]
    tls_cert: PathBuf,
    /// The proxy's private key, in PEM
    #[arg(long, value_name = "FILE", help_heading = "Serving")]
    tls_key: PathBuf,
    /// Serve hooks only to clients with a certificate from these CAs, in PEM
    #[arg(long, value_name = "FILE", help_heading = "Serving")]
    client_ca: Option<PathBuf>,
    /// How long a client may take to send a request, or to read an answer
    #[arg(
        long,
        value_name = "SECONDS",
        default_value = "10",
        value_parser = parse_seconds,
        help_heading = "Serving"
    )]
    client_timeout: Duration,
    /// The maximum number of open client connections
    #[arg(
        long,
        value_name = "N",
        default_value = "256",
        value_parser = clap::value_parser!(u16).range(1..),
        help_heading = "Serving"
    )]
    max_connections: u16,

    /// The URL of the extension, as https://HOST[:PORT][/PATH]
    #[arg(long, value_name = "URL", help_heading = "The extension")]
    upstream: Url,
    /// The CA certificates to trust for the extension, in PEM
    #[arg(long, value_name = "FILE", help_heading = "The extension")]
    upstream_ca: PathBuf,
    /// A client certificate to present to the extension, in PEM
    #[arg(
        long,
        value_name = "FILE",
        requires = "upstream_key",
        help_heading = "The extension"
    )]
    upstream_cert: Option<PathBuf>,
    /// The private key of the client certificate, in PEM
    #[arg(
        long,
        value_name = "FILE",
        requires = "upstream_cert",
        help_heading = "The extension"
    )]
    upstream_key: Option<PathBuf>,
    /// How long the extension may take to answer
    #[arg(
        long,
        value_name = "SECONDS",
        default_value = "30",
        value_parser = parse_seconds,
        help_heading = "The extension"
    )]
    upstream_timeout: Duration,
    #[command(flatten)]
    reading: Reading,
}

/// The error for a value of `--discover` that cannot be part of a URL path.
#[derive(Debug, thiserror::Error)]
#[error("expected the name of a handler")]
struct InvalidHandler;

/// Parses the name of a handler. It also accepts `handler.extensionConfig`, as a class writes it.
fn parse_handler(text: &str) -> std::result::Result<String, InvalidHandler> {
    let handler = text.split('.').next().unwrap_or_default();
    if !is_plain_segment(handler) {
        return Err(InvalidHandler);
    }
    Ok(handler.to_owned())
}

impl Arguments {
    pub fn run(self, console: &mut Console) -> Result<Status> {
        let is_open_to_anyone = self.client_ca.is_none() && !self.listen.ip().is_loopback();
        if is_open_to_anyone && self.upstream_cert.is_some() {
            return Err(Error::input(
                "on a non-loopback address, `--upstream-cert` needs `--client-ca`, or anyone could \
                 call the extension with the proxy's identity",
            ));
        }

        let stop = interrupt::shut_down_gracefully()
            .map_err(|error| Error::input(format!("cannot install a signal handler: {error}")))?;
        proxy::run(self.into_options()?, &stop, |line| console.remark(line))?;
        Ok(Status::Fine)
    }

    fn into_options(self) -> Result<Options> {
        Ok(Options {
            mode: self.mode,
            listen: self.listen,
            server_files: ServerFiles {
                identity: Identity {
                    certificate: self.tls_cert,
                    key: self.tls_key,
                },
                client_ca: self.client_ca,
            },
            upstream: self.upstream,
            upstream_files: ClientFiles {
                ca: self.upstream_ca,
                identity: Identity::from_flags(self.upstream_cert, self.upstream_key),
            },
            classes: self.classes,
            discover: self.discover,
            settings: self.reading.settings()?,
            upstream_timeout: self.upstream_timeout,
            client_timeout: self.client_timeout,
            max_connections: self.max_connections.into(),
        })
    }
}
