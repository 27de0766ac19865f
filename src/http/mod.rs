//! HTTPS for Runtime SDK calls: the proxy's server, and the client that calls an extension.
//!
//! hyper and rustls do the protocols. This module adds the limits on time, on the size of bodies
//! and on the number of connections.

pub mod body;
mod client;
mod connections;
mod extension;
mod message;
pub mod server;
pub mod tls;
mod url;
mod verifier;

pub use client::{Client, SendError};
pub use message::{Request, Response, response, text_response};
pub use url::Url;
