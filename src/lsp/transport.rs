//! Carries messages over a pair of byte streams.
//!
//! The transport of the `lsp_server` crate ends at the first malformed message, and allocates
//! whatever length a header claims. So the reading side is our own.

use std::io::{self, BufRead, Read, Write};
use std::thread;

use crossbeam_channel::{Sender, unbounded};
use lsp_server::{Connection, Message, Notification, Request};
use serde_json::Value as Json;

use crate::limits;

/// The method under which a malformed message reaches the server. Its parameter is the reason.
pub const MALFORMED: &str = "$/varscope/malformed";
const MAX_HEADER_BYTES: u64 = 4096;
/// A message can hold a whole file, which grows when it is escaped as JSON.
const MAX_BODY_BYTES: u64 = 2 * limits::FILE_BYTES;

/// Runs `serve` on a connection over the two streams. Returns once all that it sent is written.
pub fn connect<T>(
    input: impl BufRead + Send + 'static,
    mut output: &mut (dyn Write + Send),
    serve: impl FnOnce(Connection) -> T,
) -> io::Result<T> {
    let (to_server, receiver) = unbounded();
    let (sender, from_server) = unbounded::<Message>();

    // This thread is never joined: after `exit` the editor may keep the stream open.
    thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(move || forward_messages(input, &to_server))?;

    thread::scope(|scope| {
        thread::Builder::new().spawn_scoped(scope, move || -> io::Result<()> {
            for message in from_server {
                message.write(&mut output)?;
            }
            Ok(())
        })?;
        Ok(serve(Connection { sender, receiver }))
    })
}

/// Passes messages on until the stream or the server ends.
fn forward_messages(mut input: impl BufRead, to_server: &Sender<Message>) {
    while let Some(body) = read_body(&mut input) {
        if to_server.send(parse_message(&body)).is_err() {
            return;
        }
    }
}

/// Reads the body of the next message. Returns `None` at the end of the stream.
fn read_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let length = read_headers(input)?;
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    if (body.len() as u64) < length {
        return None;
    }
    Some(body)
}

/// Reads up to the empty line that follows a valid `Content-Length`, and returns that length.
/// Other lines are skipped, so that the server finds the next message after a damaged one.
fn read_headers(input: &mut impl BufRead) -> Option<u64> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        let mut limited = input.take(MAX_HEADER_BYTES);
        if limited.read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }

        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        // The rest of a damaged body may come before the header, on the same line.
        if let Some((_, digits)) = line.rsplit_once("content-length:") {
            let claimed = digits.trim().parse().ok();
            length = claimed.filter(|&bytes| bytes <= MAX_BODY_BYTES);
        } else if length.is_some() && line.trim().is_empty() {
            return length;
        }
    }
}

fn parse_message(body: &[u8]) -> Message {
    let error = match serde_json::from_slice(body) {
        Ok(message) => return message,
        Err(error) => error,
    };
    let method = MALFORMED.to_owned();
    let params = Json::from(error.to_string());

    // If the message has an id, the editor is waiting for an answer.
    let json: Json = serde_json::from_slice(body).unwrap_or_default();
    match serde_json::from_value(json["id"].clone()) {
        Ok(id) => Request { id, method, params }.into(),
        Err(_) => Notification { method, params }.into(),
    }
}
