//! HTTPS for Runtime SDK calls, on hyper. What is ours are the limits: on time, on size and on connections.

pub mod body;
mod client;
mod connections;
mod extension;
pub mod server;
pub mod tls;
mod verifier;

pub use client::{Client, Url};

/// Messages are held whole, since a request may be sent again.
pub type Request = hyper::Request<hyper::body::Bytes>;
pub type Response = hyper::Response<hyper::body::Bytes>;

pub fn response(status: u16, media_type: &'static str, body: String) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = hyper::StatusCode::from_u16(status).unwrap_or_default();
    response.headers_mut().insert(
        "content-type",
        hyper::header::HeaderValue::from_static(media_type),
    );
    response
}

pub fn text(status: u16, line: impl std::fmt::Display) -> Response {
    response(status, "text/plain; charset=utf-8", format!("{line}\n"))
}
