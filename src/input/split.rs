//! Cuts a file into documents without parsing it.
//!
//! So memory use does not grow with the file, a broken document hides no other, and a document of
//! an unsupported kind is never parsed.

use std::io::{self, BufReader, Read};
use std::iter;
use std::sync::Arc;

use memchr::{memchr, memchr_iter, memmem, memrchr};
use serde::de::IgnoredAny;

use super::file::File;
use super::reading::{decoded, too_large};
use crate::limits;
use crate::text::Source;
use crate::yaml::{self, Node};

const BATCH_BYTES: usize = 128 << 10;
const SMALL_FILE_BYTES: usize = 8 << 10;
/// A document marker with the line break before it.
const SEPARATOR: &[u8] = b"\n---";
/// How many separators after a key are skipped in search of its value.
const MAX_GAPS_BEFORE_VALUE: usize = 8;

/// Some whole documents that follow one another in a file. It is one thread's unit of work.
pub struct Batch {
    bytes: Vec<u8>,
    first_line: u32,
}

/// The text of one document, including the `---` before it.
#[derive(Clone, Copy)]
pub struct Chunk<'a> {
    pub bytes: &'a [u8],
    pub first_line: u32,
    /// How many characters of the first line come before the document.
    pub indent: u32,
}

/// An iterator over the batches of a file.
pub struct Batches<'a> {
    /// This is `None` once the whole file has been read.
    reader: Option<Box<dyn Read + Send + 'a>>,
    /// The bytes that have been read and are not in a batch yet.
    pending: Vec<u8>,
    /// The line on which `pending` starts.
    line: u32,
    /// The length of the file.
    pub length: u64,
}

impl<'a> Batches<'a> {
    pub fn open(file: &'a File) -> io::Result<Batches<'a>> {
        // The decoder first looks for a byte order mark. With a buffer, that look and the rest of a
        // small file take one system call.
        let limited = file.open()?.take(limits::FILE_BYTES);
        let mut reader = decoded(BufReader::with_capacity(SMALL_FILE_BYTES, limited));
        let mut pending = Vec::with_capacity(SMALL_FILE_BYTES);
        if read_batch(&mut reader, &mut pending)? < BATCH_BYTES {
            return Ok(Batches {
                reader: None,
                length: pending.len() as u64,
                pending,
                line: 1,
            });
        }

        let length = file.length()?;
        if length > limits::FILE_BYTES {
            return Err(too_large());
        }
        Ok(Batches {
            reader: Some(Box::new(reader)),
            pending,
            line: 1,
            length,
        })
    }

    /// Whether the whole file fits in one batch.
    pub fn is_single(&self) -> bool {
        self.reader.is_none()
    }

    /// Reads until `pending` starts with some whole documents, and returns their length.
    fn read_whole_documents(&mut self) -> io::Result<usize> {
        let mut searched = 0;
        while let Some(reader) = &mut self.reader {
            if let Some(boundary) = last_boundary(&self.pending, searched) {
                return Ok(boundary);
            }
            // A separator can start in the bytes that were searched and end in the new ones.
            searched = self.pending.len().saturating_sub(SEPARATOR.len());

            self.pending.reserve(BATCH_BYTES);
            if read_batch(reader, &mut self.pending)? == 0 {
                self.reader = None;
            }
        }
        Ok(self.pending.len())
    }
}

impl Iterator for Batches<'_> {
    type Item = io::Result<Batch>;

    fn next(&mut self) -> Option<io::Result<Batch>> {
        let length = match self.read_whole_documents() {
            Ok(0) => return None,
            Ok(length) => length,
            Err(error) => {
                self.reader = None;
                self.pending = Vec::new();
                return Some(Err(error));
            }
        };

        let mut bytes = std::mem::take(&mut self.pending);
        self.pending = bytes.split_off(length);
        let first_line = self.line;
        // Counting lines is wasted on the last batch, which for most files is the only one.
        if !self.pending.is_empty() {
            self.line += count_line_breaks(&bytes);
        }
        Some(Ok(Batch { bytes, first_line }))
    }
}

/// Appends at most one batch's worth of bytes, and returns how many there were.
fn read_batch(reader: &mut impl Read, bytes: &mut Vec<u8>) -> io::Result<usize> {
    reader.take(BATCH_BYTES as u64).read_to_end(bytes)
}

impl Batch {
    pub fn size(&self) -> usize {
        self.bytes.len()
    }

    pub fn chunks(&self) -> impl Iterator<Item = Chunk<'_>> {
        chunks(&self.bytes, self.first_line)
    }
}

/// Returns the documents of a text that starts on `first_line`.
pub fn chunks(bytes: &[u8], mut first_line: u32) -> impl Iterator<Item = Chunk<'_>> {
    let ends = memmem::find_iter(bytes, SEPARATOR)
        .map(|line_break| line_break + 1)
        .filter(|&dashes| is_document_marker(&bytes[dashes..]))
        .chain([bytes.len()]);

    let mut start = 0;
    let mut previous: &[u8] = &[];
    ends.flat_map(move |end| {
        // The lines of a document are counted only if another document follows it.
        first_line += count_line_breaks(previous);
        let chunk = Chunk {
            bytes: &bytes[start..end],
            first_line,
            indent: 0,
        };
        previous = chunk.bytes;
        start = end;
        split_json_objects(chunk)
    })
}

/// kubectl prints and reads JSON objects with nothing between them. Any other text stays whole.
fn split_json_objects(whole: Chunk<'_>) -> impl Iterator<Item = Chunk<'_>> {
    let mut rest = Some(whole);
    iter::from_fn(move || {
        let chunk = rest.take()?;
        let Some(offset) = start_of_second_json_object(chunk.bytes) else {
            return Some(chunk);
        };
        rest = Some(chunk.starting_at(offset));
        Some(Chunk {
            bytes: &chunk.bytes[..offset],
            ..chunk
        })
    })
}

fn start_of_second_json_object(bytes: &[u8]) -> Option<usize> {
    if !bytes.trim_ascii_start().starts_with(b"{") {
        return None;
    }
    let mut values = serde_json::Deserializer::from_slice(bytes).into_iter::<IgnoredAny>();
    values.next()?.ok()?;

    let rest = bytes[values.byte_offset()..].trim_ascii_start();
    rest.starts_with(b"{").then_some(bytes.len() - rest.len())
}

fn count_line_breaks(bytes: &[u8]) -> u32 {
    memchr_iter(b'\n', bytes).count() as u32
}

/// Whether the three dashes at the start of some bytes are a word of their own.
fn is_document_marker(from_dashes: &[u8]) -> bool {
    let after_dashes = from_dashes.get(3);
    after_dashes.is_none_or(|byte| byte.is_ascii_whitespace() || *byte == b'#')
}

/// The start of the last document that begins after the offset `from`.
fn last_boundary(bytes: &[u8], from: usize) -> Option<usize> {
    // Dashes at the very end may turn out to be the start of a longer word.
    memmem::rfind_iter(&bytes[from..], SEPARATOR)
        .map(|line_break| from + line_break + 1)
        .find(|&dashes| dashes + 3 < bytes.len() && is_document_marker(&bytes[dashes..]))
}

impl<'a> Chunk<'a> {
    /// The part of this chunk from an offset on.
    fn starting_at(&self, offset: usize) -> Chunk<'a> {
        let (before, bytes) = self.bytes.split_at(offset);
        let width = |line: &[u8]| String::from_utf8_lossy(line).chars().count() as u32;
        let indent = match memrchr(b'\n', before) {
            Some(line_break) => width(&before[line_break + 1..]),
            None => self.indent + width(before),
        };
        Chunk {
            bytes,
            first_line: self.first_line + count_line_breaks(before),
            indent,
        }
    }

    /// Copies the text, together with its position in `file`.
    pub fn source(&self, file: &Arc<str>) -> Source {
        // The lossy conversion is many times slower on valid text.
        let text = match str::from_utf8(self.bytes) {
            Ok(text) => text.to_owned(),
            Err(_) => String::from_utf8_lossy(self.bytes).into_owned(),
        };
        Source::new(file.clone(), self.first_line, text).with_indent(self.indent)
    }

    /// Parses the text as it is written, for a look that reports no errors.
    pub fn parse(&self) -> Option<Node> {
        Some(
            yaml::parse_document(str::from_utf8(self.bytes).ok()?)
                .ok()?
                .root,
        )
    }

    /// Returns the kind of the document, if it is one object and [`Chunk::sniff`] can tell.
    pub fn sniff_single_kind(&self) -> Option<&str> {
        self.sniff("kind").filter(|kind| !kind.ends_with("List"))
    }

    /// Whether the text contains a word anywhere, even in a comment.
    pub fn mentions(&self, word: &str) -> bool {
        memmem::find(self.bytes, word.as_bytes()).is_some()
    }

    /// Returns the value of a top-level key without parsing the document.
    ///
    /// This works if the key starts a line and its value is one word, as in nearly all manifests.
    pub fn sniff(&self, key: &str) -> Option<&str> {
        let mut starts = memmem::find_iter(self.bytes, key.as_bytes())
            .filter(|&start| start == 0 || self.bytes[start - 1] == b'\n');
        let start = starts.next()?;
        // If the key is repeated, the parser has to run and report that.
        if starts.next().is_some() {
            return None;
        }

        let rest = self.bytes[start + key.len()..].strip_prefix(b": ")?;
        let line_end = memchr(b'\n', rest).unwrap_or(rest.len());
        let line = str::from_utf8(&rest[..line_end]).ok()?;
        let first_word = line.split_ascii_whitespace().next()?;
        let word = first_word.trim_matches(['"', '\'']);

        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"./-".contains(&byte);
        word.bytes().all(is_plain).then_some(word)
    }

    /// Returns the word after each mention of a key, at any depth. The document need not parse.
    pub fn words_after(&self, key: &'static str) -> impl Iterator<Item = &str> {
        let is_separator = |byte: &u8| !byte.is_ascii() || b"\"' \t:,}\r\n".contains(byte);
        memmem::find_iter(self.bytes, key).filter_map(move |start| {
            // An anchor, which starts with `&`, can come between a key and its value.
            let word = self.bytes[start + key.len()..]
                .split(is_separator)
                .take(MAX_GAPS_BEFORE_VALUE)
                .find(|word| !word.is_empty() && !word.starts_with(b"&"))?;
            str::from_utf8(word).ok()
        })
    }
}
