//! Turns bytes into text, within the limit on the size of a file.

use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::error::{Error, Result};
use crate::limits;

pub fn cannot_read(name: &str, error: &io::Error) -> String {
    format!("cannot read {name}: {error}")
}

pub fn too_large() -> io::Error {
    let mebibytes = limits::FILE_BYTES >> 20;
    io::Error::other(format!("it is larger than the limit of {mebibytes} MiB"))
}

/// Reads all bytes, or fails as soon as they exceed the limit.
pub fn read_limited(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(limits::FILE_BYTES + 1)
        .read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limits::FILE_BYTES {
        return Err(too_large());
    }
    Ok(bytes)
}

/// Reads all text, or fails as soon as it exceeds the limit.
pub fn read_decoded(reader: impl Read) -> io::Result<String> {
    let mut reader = reader.take(limits::FILE_BYTES + 1);
    let mut text = String::new();
    let outcome = decoded(&mut reader).read_to_string(&mut text);
    if reader.limit() == 0 {
        return Err(too_large());
    }
    outcome?;
    Ok(text)
}

/// Reads a file that an option names, such as a certificate. Files of the repository are read
/// through a [`Snapshot`](super::Snapshot) instead.
pub fn read_text(path: &Path) -> Result<String> {
    std::fs::File::open(path)
        .and_then(read_decoded)
        .map_err(|error| Error::input(cannot_read(&path.to_string_lossy(), &error)))
}

/// Gives UTF-8 without a byte order mark, from UTF-8 or from UTF-16 with a mark. Invalid UTF-8
/// passes unchanged, so that the finding about it can name its line.
pub fn decoded(reader: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(reader)
}

pub fn decode(bytes: Vec<u8>) -> io::Result<String> {
    read_decoded(&bytes[..])
}
