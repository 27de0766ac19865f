//! Messages over a pair of byte streams. The transport of `lsp_server` ends at the first malformed message and
//! allocates whatever length a header claims, so the reading side is our own.

use std::io::{self, BufRead, Read, Write};

use crossbeam_channel::unbounded;
use lsp_server::{Connection, Message, Notification, Request};

use crate::limits;

/// The method under which a message that could not be understood reaches the server. Its parameter is the reason.
pub const MALFORMED: &str = "$/varscope/malformed";
const HEADER_BYTES: u64 = 4096;

/// Runs `serve` on a connection over the two streams, and returns once all that it sent is written.
pub fn connect<T>(
    mut input: impl BufRead + Send + 'static,
    mut output: &mut (dyn Write + Send),
    serve: impl FnOnce(Connection) -> T,
) -> io::Result<T> {
    let ((to_server, receiver), (sender, from_server)) = (unbounded(), unbounded::<Message>());
    // Never joined: after `exit` it may be blocked on a stream that the editor keeps open.
    std::thread::Builder::new()
        .stack_size(limits::STACK_BYTES)
        .spawn(move || {
            while let Some(body) = next_body(&mut input)
                && to_server.send(understand(&body)).is_ok()
            {}
        })?;
    std::thread::scope(|scope| {
        let write_all = move || {
            from_server
                .into_iter()
                .try_for_each(|message| message.write(&mut output))
        };
        std::thread::Builder::new().spawn_scoped(scope, write_all)?;
        Ok(serve(Connection { sender, receiver }))
    })
}

/// `None` at the end of the stream. Lines that are no header are passed over, to find the next message.
fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    let length = loop {
        let mut line = Vec::new();
        input
            .take(HEADER_BYTES)
            .read_until(b'\n', &mut line)
            .ok()
            .filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match (line.rsplit_once("content-length:"), length) {
            (Some((_, digits)), _) => {
                length = digits
                    .trim()
                    .parse()
                    .ok()
                    .filter(|&it| it <= 2 * limits::FILE_BYTES)
            }
            (None, Some(length)) if line.trim().is_empty() => break length,
            _ => {}
        }
    };
    let mut body = Vec::new();
    input
        .take(length)
        .read_to_end(&mut body)
        .ok()
        .filter(|&count| count as u64 == length)?;
    Some(body)
}

fn understand(body: &[u8]) -> Message {
    serde_json::from_slice(body).unwrap_or_else(|error| {
        let (method, params) = (MALFORMED.to_owned(), error.to_string().into());
        let json: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
        match serde_json::from_value(json["id"].clone()) {
            Ok(id) => Request { id, method, params }.into(),
            Err(_) => Notification { method, params }.into(),
        }
    })
}
