//! The text of one document, and the conversion of its spans to lines and columns of its file.

use std::cell::RefCell;
use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use memchr::memchr2;
use rustc_hash::FxBuildHasher;

use super::{Address, LineIndex, Location, Span, SubstitutionMap};

/// How many bytes of a long line an excerpt keeps before the start of a span.
const EXCERPT_BYTES_BEFORE: usize = 240;
/// How many bytes of a long line an excerpt keeps from the start of a span.
const EXCERPT_BYTES_AFTER: usize = 480;

/// A function that finds the object and the field that contain a span.
pub type AddressResolver = Box<dyn Fn(Span) -> Option<Address> + Send + Sync>;

/// A function that maps a span of generated text, such as kustomize's output, to its source file.
pub type OriginResolver = Box<dyn Fn(&str, Span) -> Location + Send + Sync>;

/// The text of one document, together with its position in a file.
pub struct Source {
    pub file: Arc<str>,
    /// The line of the file on which the text starts, counted from 1.
    pub first_line: u32,
    /// How many characters of the first line come before the text.
    pub indent: u32,
    /// The text that spans point into: the document after substitution, without a byte order mark.
    pub text: String,
    rewrite: Option<SubstitutionMap>,
    /// Built on first use, because most documents have no findings.
    lines: OnceLock<LineIndex>,
    address_resolver: Option<AddressResolver>,
    origin_resolver: Option<OriginResolver>,
}

/// A span together with its source. It is cheaper to keep than a [`Location`].
#[derive(Clone, Debug)]
pub struct SourceSpan {
    pub source: Arc<Source>,
    pub span: Span,
}

/// A line and a column of a file, both counted from 1.
struct Position {
    line: u32,
    column: u32,
    /// The offset in the text at which the line starts.
    line_start: usize,
}

impl SourceSpan {
    pub fn location(&self) -> Location {
        self.source.locate(self.span)
    }
}

impl Source {
    pub fn new(file: Arc<str>, first_line: u32, text: String) -> Source {
        Source {
            file,
            first_line,
            indent: 0,
            text,
            rewrite: None,
            lines: OnceLock::new(),
            address_resolver: None,
            origin_resolver: None,
        }
    }

    /// Records that the text starts after `indent` characters of its first line.
    pub fn with_indent(self, indent: u32) -> Source {
        Source { indent, ..self }
    }

    /// Makes every location from this source carry an [`Address`].
    pub fn with_address_resolver(self, resolver: AddressResolver) -> Source {
        Source {
            address_resolver: Some(resolver),
            ..self
        }
    }

    /// Marks the text as generated, so that locations point to the files it was generated from.
    pub fn with_origin_resolver(self, resolver: OriginResolver) -> Source {
        Source {
            origin_resolver: Some(resolver),
            ..self
        }
    }

    /// Records the substitution that produced the text, so that locations point to the original.
    pub fn with_substitution_map(self, rewrite: SubstitutionMap) -> Source {
        Source {
            rewrite: Some(rewrite),
            ..self
        }
    }

    /// Whether the file contains exactly this text, so that edits to the text apply to the file.
    pub fn matches_file(&self) -> bool {
        let is_substituted = self
            .rewrite
            .as_ref()
            .is_some_and(|rewrite| !rewrite.replacements.is_empty());
        self.origin_resolver.is_none() && !is_substituted
    }

    pub fn source_span(self: &Arc<Self>, span: Span) -> SourceSpan {
        SourceSpan {
            source: self.clone(),
            span,
        }
    }

    /// Returns the text of a span, or an empty string if the span is out of range.
    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    /// Converts a span of the text to a location in the file that the user wrote.
    pub fn locate(&self, span: Span) -> Location {
        let mut location = if let Some(resolve_origin) = &self.origin_resolver {
            resolve_origin(&self.text, span)
        } else if let Some(rewrite) = &self.rewrite {
            self.locate_in_file(&rewrite.original, rewrite.original_span(span))
        } else {
            self.locate_in_file(&self.text, span)
        };

        location.address = match &self.address_resolver {
            Some(resolve_address) => resolve_address(span).map(Arc::new),
            None => None,
        };
        location
    }

    /// Locates a span of `text`, which is the document as its file contains it.
    fn locate_in_file(&self, text: &str, span: Span) -> Location {
        let lines = self.lines.get_or_init(|| LineIndex::new(text));
        let range = trimmed_range(text, span);
        let start = self.position(text, lines, range.start);
        let end = self.position(text, lines, range.end);

        // A whole JSON file can be one line, so the excerpt is a window around the span's start.
        let window_start = text
            .floor_char_boundary(range.start.saturating_sub(EXCERPT_BYTES_BEFORE))
            .max(start.line_start);
        let window_end = text.floor_char_boundary(range.start + EXCERPT_BYTES_AFTER);
        let window = &text[window_start..window_end];
        let line_end = memchr2(b'\n', b'\r', window.as_bytes()).unwrap_or(window.len());
        let characters_before_span = lines.characters_between(text, window_start, range.start);

        Location {
            file: self.file.clone(),
            line: start.line,
            column: start.column,
            end_line: end.line,
            end_column: end.column,
            excerpt: intern(&window[..line_end]),
            characters_before_excerpt: start.column - 1 - characters_before_span,
            address: None,
            build: None,
        }
    }

    fn position(&self, text: &str, lines: &LineIndex, offset: usize) -> Position {
        let (line_index, line_start) = lines.line_of(offset);
        let indent = if line_index == 0 { self.indent } else { 0 };
        Position {
            line: self.first_line + line_index,
            column: indent + lines.characters_between(text, line_start, offset) + 1,
            line_start,
        }
    }
}

impl fmt::Debug for Source {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}", self.file, self.first_line)
    }
}

/// Returns the bytes of a span without its trailing white space, unless it contains nothing else.
fn trimmed_range(text: &str, span: Span) -> Range<usize> {
    let start = text.floor_char_boundary(span.start as usize);
    let end = text.floor_char_boundary(span.end as usize).max(start);

    let trimmed = text[start..end].trim_end();
    if trimmed.is_empty() {
        start..end
    } else {
        start..start + trimmed.len()
    }
}

/// Returns a shared copy of a line, reusing a recent copy of the same text if there is one.
///
/// The Clusters of a fleet repeat the same lines. Without sharing, a million findings would keep a
/// million small strings alive after their documents are dropped, and fragment the heap.
fn intern(line: &str) -> Arc<str> {
    const SLOTS: usize = 1024;
    thread_local! {
        static RECENT_LINES: RefCell<[Option<Arc<str>>; SLOTS]> =
            const { RefCell::new([const { None }; SLOTS]) };
    }

    RECENT_LINES.with_borrow_mut(|recent_lines| {
        let slot = &mut recent_lines[FxBuildHasher.hash_one(line) as usize % SLOTS];
        if let Some(shared) = slot
            && **shared == *line
        {
            return shared.clone();
        }
        slot.insert(line.into()).clone()
    })
}
