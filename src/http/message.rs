//! Reads and writes HTTP/1.1 messages. A byte slice is a reader too, so none of this needs a socket.

use std::io::{self, BufRead, Read, Write};

use crate::limits;

const HEAD_BYTES: u64 = 32 << 10;
const MOST_HEADERS: usize = 100;
/// These describe one connection, so they are never passed on.
const HOP_HEADERS: [&str; 11] = [
    "connection",
    "content-length",
    "expect",
    "host",
    "keep-alive",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];

/// Names are in lower case.
pub type Headers = Vec<(String, Vec<u8>)>;

#[derive(Debug, Default)]
pub struct Request {
    pub method: String,
    /// The path and the query.
    pub target: String,
    pub headers: Headers,
    pub body: Vec<u8>,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
}

/// Whether a connection may carry another message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Afterwards {
    KeepOpen,
    Close,
}

/// All parsing starts here. It fails with `InvalidData` on a malformed message, and with `FileTooLarge` on a body over
/// the limit. `on_expect` runs when the sender waits to be told to send its body.
pub fn read<M: Message, R: BufRead>(
    reader: &mut R,
    on_expect: impl FnOnce(&mut R) -> io::Result<()>,
) -> io::Result<(M, Afterwards)> {
    let (message, head) = loop {
        if let Some(started) = M::start(&read_head(reader)?)? {
            break started;
        }
    };
    if head.has("expect", "100-continue") {
        on_expect(reader)?;
    }
    let (body, afterwards) = (read_body(reader, head.framing)?, head.afterwards());
    Ok((message.finish(head.end_to_end(), body), afterwards))
}

pub trait Message: Sized {
    /// `None` for a head that only announces another.
    fn start(text: &[u8]) -> io::Result<Option<(Self, Head)>>;
    fn finish(self, headers: Headers, body: Vec<u8>) -> Self;
}

impl Message for Request {
    fn start(text: &[u8]) -> io::Result<Option<(Request, Head)>> {
        let mut slots = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut parsed = httparse::Request::new(&mut slots);
        require_complete(parsed.parse(text))?;
        let (method, target) = (parsed.method.unwrap_or_default().into(), parsed.path.unwrap_or_default().into());
        let head = Head::of(parsed.headers, parsed.version, Framing::Length(0))?;
        Ok(Some((Request { method, target, ..Request::default() }, head)))
    }

    fn finish(self, headers: Headers, body: Vec<u8>) -> Request {
        Request { headers, body, ..self }
    }
}

impl Message for Response {
    fn start(text: &[u8]) -> io::Result<Option<(Response, Head)>> {
        let mut slots = [httparse::EMPTY_HEADER; MOST_HEADERS];
        let mut parsed = httparse::Response::new(&mut slots);
        require_complete(parsed.parse(text))?;
        let (mut head, status) =
            (Head::of(parsed.headers, parsed.version, Framing::UntilClosed)?, parsed.code.unwrap_or_default());
        if matches!(status, 204 | 304) {
            head.framing = Framing::Length(0);
        }
        Ok((status >= 200).then(|| (Response { status, headers: Vec::new(), body: Vec::new() }, head)))
    }

    fn finish(self, headers: Headers, body: Vec<u8>) -> Response {
        Response { headers, body, ..self }
    }
}

impl Request {
    pub fn post_json(target: String, body: Vec<u8>) -> Request {
        Request { method: "POST".to_owned(), target, headers: content_type("application/json"), body }
    }

    pub fn write(&self, out: &mut impl Write, host: &str, prefix: &str) -> io::Result<()> {
        let start = format!("{} {prefix}{} HTTP/1.1\r\nhost: {host}\r\n", self.method, self.target);
        write_message(out, start, &self.headers, &self.body)
    }
}

impl Response {
    pub fn new(status: u16, media_type: &str, body: impl Into<Vec<u8>>) -> Response {
        Response { status, headers: content_type(media_type), body: body.into() }
    }

    pub fn text(status: u16, line: impl std::fmt::Display) -> Response {
        Response::new(status, "text/plain; charset=utf-8", format!("{line}\n"))
    }

    pub fn write(&self, out: &mut impl Write, afterwards: Afterwards) -> io::Result<()> {
        let reason = if self.status == 200 { "OK" } else { "" };
        let closing = if afterwards == Afterwards::Close { "connection: close\r\n" } else { "" };
        write_message(out, format!("HTTP/1.1 {} {reason}\r\n{closing}", self.status), &self.headers, &self.body)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    Length(u64),
    Chunked,
    UntilClosed,
}

pub struct Head {
    headers: Headers,
    framing: Framing,
    is_http_1_0: bool,
}

impl Head {
    /// Refuses a length that two programs could read differently, since that is how requests are smuggled.
    fn of(parsed: &[httparse::Header], version: Option<u8>, unstated: Framing) -> io::Result<Head> {
        let headers: Headers = parsed.iter().map(|it| (it.name.to_ascii_lowercase(), it.value.to_vec())).collect();
        let mut framing = None;
        for (name, value) in &headers {
            let own = match &**name {
                "content-length" => {
                    let digits = str::from_utf8(value).ok().filter(|it| it.bytes().all(|byte| byte.is_ascii_digit()));
                    let length = digits.and_then(|digits| digits.parse().ok());
                    Framing::Length(within_limit(length.ok_or_else(|| malformed("the length is not a number"))?)?)
                }
                "transfer-encoding" if value.eq_ignore_ascii_case(b"chunked") => Framing::Chunked,
                "transfer-encoding" => return Err(malformed("the transfer encoding is not `chunked`")),
                _ => continue,
            };
            if framing.replace(own).is_some() {
                return Err(malformed("the length is given twice"));
            }
        }
        Ok(Head { headers, framing: framing.unwrap_or(unstated), is_http_1_0: version == Some(0) })
    }

    fn has(&self, name: &str, word: &str) -> bool {
        let values = self.headers.iter().filter(|(own, _)| own == name);
        let mut words = values.flat_map(|(_, value)| value.split(|&byte| byte == b','));
        words.any(|own| own.trim_ascii().eq_ignore_ascii_case(word.as_bytes()))
    }

    fn afterwards(&self) -> Afterwards {
        let is_last = self.is_http_1_0 || self.framing == Framing::UntilClosed || self.has("connection", "close");
        if is_last { Afterwards::Close } else { Afterwards::KeepOpen }
    }

    fn end_to_end(mut self) -> Headers {
        self.headers.retain(|(name, _)| !HOP_HEADERS.contains(&&**name));
        self.headers
    }
}

fn content_type(media_type: &str) -> Headers {
    vec![("content-type".to_owned(), media_type.into())]
}

fn malformed(cause: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("malformed HTTP: {cause}"))
}

fn within_limit(length: u64) -> io::Result<u64> {
    let message = || format!("the body is over the limit of {} MiB", limits::MESSAGE_BYTES >> 20);
    if length > limits::MESSAGE_BYTES {
        Err(io::Error::new(io::ErrorKind::FileTooLarge, message()))
    } else {
        Ok(length)
    }
}

fn require_complete(parsed: httparse::Result<usize>) -> io::Result<()> {
    if parsed.map_err(malformed)?.is_complete() { Ok(()) } else { Err(malformed("the head is empty")) }
}

/// Appends one line to `text`, which may not grow past the limit for a head.
fn read_line<'a>(reader: &mut impl BufRead, text: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    let start = text.len();
    reader.take(HEAD_BYTES.saturating_sub(start as u64)).read_until(b'\n', text)?;
    match &text[start..] {
        line if line.ends_with(b"\n") => Ok(line),
        _ if text.len() as u64 >= HEAD_BYTES => Err(malformed("the head is too long")),
        _ => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// The lines up to an empty one.
fn read_head(reader: &mut impl BufRead) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    while !matches!(read_line(reader, &mut text)?, b"\r\n" | b"\n") {}
    Ok(text)
}

fn read_body(reader: &mut impl BufRead, framing: Framing) -> io::Result<Vec<u8>> {
    let mut body = Vec::new();
    match framing {
        Framing::Length(length) => append(reader, length, &mut body)?,
        Framing::Chunked => loop {
            let Ok(httparse::Status::Complete((_, length))) =
                httparse::parse_chunk_size(read_line(reader, &mut Vec::new())?)
            else {
                return Err(malformed("a chunk has no size"));
            };
            if length == 0 {
                read_head(reader)?;
                break;
            }
            within_limit(length.saturating_add(body.len() as u64))?;
            append(reader, length, &mut body)?;
            if read_line(reader, &mut Vec::new())? != b"\r\n" {
                return Err(malformed("a chunk is longer than its size"));
            }
        },
        Framing::UntilClosed => {
            // Many servers end such a body without closing TLS first.
            match reader.take(limits::MESSAGE_BYTES + 1).read_to_end(&mut body) {
                Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => return Err(error),
                _ => within_limit(body.len() as u64)?,
            };
        }
    }
    Ok(body)
}

/// Memory grows with what arrives, not with what is announced.
fn append(reader: &mut impl BufRead, length: u64, body: &mut Vec<u8>) -> io::Result<()> {
    body.reserve(length.min(64 << 10) as usize);
    let is_whole = reader.take(length).read_to_end(body)? as u64 == length;
    if is_whole { Ok(()) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn write_message(out: &mut impl Write, start: String, headers: &Headers, body: &[u8]) -> io::Result<()> {
    let mut bytes = start.into_bytes();
    for (name, value) in headers {
        bytes.extend([name.as_bytes(), b": ", value, b"\r\n"].concat());
    }
    bytes.extend(format!("content-length: {}\r\n\r\n", body.len()).as_bytes());
    // The usual message leaves in one write, and a large one is not copied.
    let (first, rest) = body.split_at(body.len().min(48 << 10));
    bytes.extend_from_slice(first);
    out.write_all(&bytes)?;
    out.write_all(rest)?;
    out.flush()
}

#[cfg(test)]
mod tests {
    use super::*;
    use io::ErrorKind::{FileTooLarge, InvalidData, UnexpectedEof};

    fn parse(text: &str) -> io::Result<(Request, Afterwards)> {
        read(&mut text.as_bytes(), |_| Ok(()))
    }

    #[test]
    fn a_body_is_framed_by_a_length_or_by_chunks() {
        let long_header = format!("x: {}\r\n\r\n", "a".repeat(40_000));
        for (rest, expected) in [
            ("\r\n", Ok("")),
            ("Content-Length: 2\r\n\r\nabcd", Ok("ab")),
            ("Transfer-Encoding: Chunked\r\n\r\n2;x=y\r\nab\r\n1\r\nc\r\n0\r\nT: 1\r\n\r\n", Ok("abc")),
            ("Content-Length: 5\r\n\r\nab", Err(UnexpectedEof)),
            ("Content-Length: +2\r\n\r\nab", Err(InvalidData)),
            ("Content-Length: 2\r\nContent-Length: 2\r\n\r\nab", Err(InvalidData)),
            ("Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", Err(InvalidData)),
            ("Transfer-Encoding: gzip\r\n\r\n", Err(InvalidData)),
            ("Transfer-Encoding: chunked\r\n\r\n1\r\nab\r\n0\r\n\r\n", Err(InvalidData)),
            ("Content-Length: 20971521\r\n\r\n", Err(FileTooLarge)),
            ("Transfer-Encoding: chunked\r\n\r\n1\r\na\r\nffffffffffffffff\r\n", Err(FileTooLarge)),
            (&long_header, Err(InvalidData)),
        ] {
            let body = parse(&format!("POST /a HTTP/1.1\r\n{rest}")).map(|(request, _)| request.body);
            assert_eq!(body.map_err(|error| error.kind()), expected.map(Vec::from), "{rest}");
        }
    }

    #[test]
    fn only_end_to_end_headers_are_passed_on() {
        let text = "POST /a?b=1 HTTP/1.1\r\nHost: x\r\nAccept: y\r\nConnection: close\r\nContent-Length: 1\r\n\r\nz";
        let ((request, afterwards), mut written) = (parse(text).unwrap(), Vec::new());
        request.write(&mut written, "next", "/base").unwrap();
        assert_eq!(written, b"POST /base/a?b=1 HTTP/1.1\r\nhost: next\r\naccept: y\r\ncontent-length: 1\r\n\r\nz");
        assert_eq!(afterwards, Afterwards::Close);
    }

    #[test]
    fn a_response_may_follow_an_interim_one_and_end_with_its_connection() {
        let mut bytes = &b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\n\r\nrest"[..];
        let (response, afterwards) = read::<Response, _>(&mut bytes, |_| Ok(())).unwrap();
        assert_eq!((response.status, &response.body[..], afterwards), (200, &b"rest"[..], Afterwards::Close));
    }
}
