//! The little HTTP/1.1 over TLS that Runtime SDK calls need. It knows nothing of Cluster API.

mod client;
pub mod message;
mod socket;
pub mod tls;

pub use client::{Client, Url};
pub use socket::Socket;
