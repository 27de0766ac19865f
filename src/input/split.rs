//! Cuts a file into documents without parsing it, so that memory stays flat and a broken document hides no other.

use std::borrow::Cow;
use std::io::{self, Read};
use std::sync::Arc;

use super::file::File;
use super::reading::{decoded, too_large};
use crate::limits;
use crate::text::Source;

const BATCH_BYTES: usize = 128 << 10;
const SMALL_FILE_BYTES: usize = 8 << 10;

/// Whole documents that follow one another in a file.
pub struct Batch {
    bytes: Vec<u8>,
    first_line: u32,
}

/// The text of one document, with the `---` before it.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub first_line: u32,
    /// How many characters of that line come before it.
    pub indent: u32,
}

pub struct Batches<'a> {
    /// `None` once everything has been read.
    reader: Option<Box<dyn Read + Send + 'a>>,
    pending: Vec<u8>,
    line: u32,
    pub length: u64,
}

impl<'a> Batches<'a> {
    pub fn open(file: &'a File) -> io::Result<Batches<'a>> {
        // The buffer lets the look at the first bytes and the rest of a small file share one call to the system.
        let raw =
            io::BufReader::with_capacity(SMALL_FILE_BYTES, file.open()?.take(limits::FILE_BYTES));
        let (mut reader, mut pending) = (decoded(raw), Vec::with_capacity(SMALL_FILE_BYTES));
        if reader
            .by_ref()
            .take(BATCH_BYTES as u64)
            .read_to_end(&mut pending)?
            < BATCH_BYTES
        {
            return Ok(Batches {
                reader: None,
                length: pending.len() as u64,
                pending,
                line: 1,
            });
        }
        match file.length()? {
            length if length > limits::FILE_BYTES => Err(too_large()),
            length => Ok(Batches {
                reader: Some(Box::new(reader)),
                pending,
                line: 1,
                length,
            }),
        }
    }

    pub fn is_single(&self) -> bool {
        self.reader.is_none()
    }
}

impl Iterator for Batches<'_> {
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<io::Result<Batch>> {
        let mut searched = 0;
        let cut = loop {
            let Some(reader) = &mut self.reader else {
                break self.pending.len();
            };
            if let Some(cut) = last_boundary(&self.pending, searched) {
                break cut;
            }
            searched = self.pending.len().saturating_sub(4);
            self.pending.reserve(BATCH_BYTES);
            match reader
                .take(BATCH_BYTES as u64)
                .read_to_end(&mut self.pending)
            {
                Ok(0) => self.reader = None,
                Ok(_) => {}
                Err(error) => {
                    (self.reader, self.pending) = (None, Vec::new());
                    return Some(Err(error));
                }
            }
        };
        let rest = self.pending.split_off(cut);
        let batch = Batch {
            bytes: std::mem::replace(&mut self.pending, rest),
            first_line: self.line,
        };
        if !self.pending.is_empty() {
            self.line += line_breaks(&batch.bytes);
        }
        (cut > 0).then_some(Ok(batch))
    }
}

impl Batch {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        chunks(&self.bytes, self.first_line)
    }
}

/// The documents of a text that starts on `first_line`.
pub fn chunks(bytes: &[u8], mut first_line: u32) -> impl Iterator<Item = Chunk<'_>> {
    let boundaries = memchr::memmem::find_iter(bytes, b"\n---").map(|found| found + 1);
    let mut previous: &[u8] = &[];
    let mut start = 0;
    let ends = boundaries
        .filter(|&cut| is_marker(&bytes[cut..]))
        .chain([bytes.len()]);
    ends.flat_map(move |end| {
        first_line += line_breaks(previous);
        previous = &bytes[std::mem::replace(&mut start, end)..end];
        json_objects(Chunk {
            bytes: previous,
            first_line,
            indent: 0,
        })
    })
}

/// kubectl prints and reads JSON objects in a row, with nothing between them. Any other text stays whole.
fn json_objects(whole: Chunk<'_>) -> impl Iterator<Item = Chunk<'_>> {
    std::iter::successors(Some(split_first_object(whole)), |(_, rest)| {
        rest.map(split_first_object)
    })
    .map(|(first, _)| first)
}

fn split_first_object(chunk: Chunk<'_>) -> (Chunk<'_>, Option<Chunk<'_>>) {
    let starts_object = |bytes: &[u8]| bytes.trim_ascii_start().starts_with(b"{");
    if !starts_object(chunk.bytes) {
        return (chunk, None);
    }
    let mut values =
        serde_json::Deserializer::from_slice(chunk.bytes).into_iter::<serde::de::IgnoredAny>();
    if values.next().is_none_or(|value| value.is_err())
        || !starts_object(&chunk.bytes[values.byte_offset()..])
    {
        return (chunk, None);
    }
    let rest = chunk.bytes[values.byte_offset()..].trim_ascii_start();
    let first = &chunk.bytes[..chunk.bytes.len() - rest.len()];
    let width = |line: &[u8]| String::from_utf8_lossy(line).chars().count() as u32;
    let indent = match memchr::memrchr(b'\n', first) {
        Some(last_break) => width(&first[last_break + 1..]),
        None => chunk.indent + width(first),
    };
    let rest = Chunk {
        bytes: rest,
        first_line: chunk.first_line + line_breaks(first),
        indent,
    };
    (
        Chunk {
            bytes: first,
            ..chunk
        },
        Some(rest),
    )
}

fn line_breaks(bytes: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', bytes).count() as u32
}

fn is_marker(from_dashes: &[u8]) -> bool {
    from_dashes
        .get(3)
        .is_none_or(|byte| byte.is_ascii_whitespace() || *byte == b'#')
}

fn last_boundary(bytes: &[u8], from: usize) -> Option<usize> {
    let mut cuts =
        memchr::memmem::rfind_iter(&bytes[from..], b"\n---").map(|found| from + found + 1);
    cuts.find(|&cut| cut + 3 < bytes.len() && is_marker(&bytes[cut..]))
}

impl Chunk<'_> {
    pub fn source(&self, file: &Arc<str>) -> Source {
        // The lossy conversion is many times slower on valid text.
        let text = str::from_utf8(self.bytes)
            .map_or_else(|_| String::from_utf8_lossy(self.bytes), Cow::Borrowed);
        Source::new(file.clone(), self.first_line, text.into_owned()).with_indent(self.indent)
    }

    pub fn mentions(&self, word: &str) -> bool {
        memchr::memmem::find(self.bytes, word.as_bytes()).is_some()
    }

    /// The value of a top-level key, when it is one word on a line of its own as nearly all manifests have it.
    pub fn sniff(&self, key: &str) -> Option<&str> {
        let starts_line = |&start: &usize| start == 0 || self.bytes[start - 1] == b'\n';
        let mut starts = memchr::memmem::find_iter(self.bytes, key.as_bytes()).filter(starts_line);
        // Of two such keys the later wins, and the parser has a finding to make.
        let (Some(start), None) = (starts.next(), starts.next()) else {
            return None;
        };
        let rest = self.bytes[start + key.len()..].strip_prefix(b": ")?;
        let line =
            std::str::from_utf8(&rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())]).ok()?;
        let word = line
            .split_ascii_whitespace()
            .next()?
            .trim_matches(['"', '\'']);
        word.bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"./-".contains(&byte))
            .then_some(word)
    }

    /// The word after each mention of a key, at any depth and past an anchor. The document need not parse.
    pub fn words_after(&self, key: &'static str) -> impl Iterator<Item = &str> {
        memchr::memmem::find_iter(self.bytes, key).filter_map(move |start| {
            let rest = &self.bytes[start + key.len()..];
            let mut words = rest
                .split(|byte| !byte.is_ascii() || b"\"' \t:,}\r\n".contains(byte))
                .take(8);
            let word = words.find(|word| !word.is_empty() && !word.starts_with(b"&"))?;
            std::str::from_utf8(word).ok()
        })
    }
}
