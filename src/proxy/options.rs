//! The configuration of the proxy, which `cli/proxy.rs` fills in from its flags.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use crate::analysis::Settings;
use crate::http::Url;
use crate::http::tls::{ClientFiles, ServerFiles};

/// What the proxy does with a request.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Mode {
    /// Forward requests unchanged, and log what filtering would change
    Audit,
    /// Filter requests, and drop overrides that are out of scope
    Drop,
    /// Filter requests, and reject those with an override that is out of scope
    Enforce,
}

impl Mode {
    pub(super) fn name(self) -> &'static str {
        match self {
            Mode::Audit => "audit",
            Mode::Drop => "drop",
            Mode::Enforce => "enforce",
        }
    }
}

/// Everything that the proxy needs to start.
pub struct Options {
    pub mode: Mode,
    pub listen: SocketAddr,
    pub server_files: ServerFiles,
    /// The extension.
    pub upstream: Url,
    pub upstream_files: ClientFiles,
    /// The files and directories with the classes whose tags apply.
    pub classes: Vec<PathBuf>,
    /// The DiscoverVariables handler to ask for tags, instead of reading `classes`.
    pub discover: Option<String>,
    /// How the classes are read.
    pub settings: Settings,
    /// How long the extension may take to answer.
    pub upstream_timeout: Duration,
    pub client_timeout: Duration,
    pub max_connections: usize,
}
