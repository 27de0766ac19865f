//! Requests and responses whose bodies are held in memory.
//!
//! Bodies are not streamed, because a request has to be filtered whole and may be sent again.

use std::fmt::Display;

use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::{CONTENT_TYPE, HeaderValue};

pub type Request = hyper::Request<Bytes>;
pub type Response = hyper::Response<Bytes>;

pub fn response(status: StatusCode, media_type: &'static str, body: String) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    let media_type = HeaderValue::from_static(media_type);
    response.headers_mut().insert(CONTENT_TYPE, media_type);
    response
}

/// Builds a response whose body is one line of plain text.
pub fn text_response(status: StatusCode, line: impl Display) -> Response {
    response(status, "text/plain; charset=utf-8", format!("{line}\n"))
}
