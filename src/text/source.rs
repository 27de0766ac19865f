//! The text of one document, and the way from a byte in it to a line and column of its file.

use std::cell::RefCell;
use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::{Address, LineIndex, Location, Rewrite, Span};

/// How much of a long line is kept on each side of a finding.
const WINDOW_BYTES: usize = 240;

/// Says which field of which object a span is in.
pub type Addresser = Box<dyn Fn(Span) -> Option<Address> + Send + Sync>;

/// Says where a span of a text that a program has written comes from.
pub type Tracer = Box<dyn Fn(&str, Span) -> Location + Send + Sync>;

pub struct Source {
    pub file: Arc<str>,
    /// The line of the file on which the text starts, from 1.
    pub first_line: u32,
    /// How many characters of that line come before the text.
    pub indent: u32,
    /// What spans point into: the document after substitution, without a byte order mark.
    pub text: String,
    rewrite: Option<Rewrite>,
    lines: OnceLock<LineIndex>,
    addresser: Option<Addresser>,
    origin: Option<Tracer>,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}:{}", self.file, self.first_line)
    }
}

/// A span together with its text, for positions that seldom need resolving.
#[derive(Clone, Debug)]
pub struct Spot {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Spot {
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
            addresser: None,
            origin: None,
        }
    }

    pub fn indented(self, indent: u32) -> Source {
        Source { indent, ..self }
    }

    pub fn addressed(self, addresser: Addresser) -> Source {
        Source {
            addresser: Some(addresser),
            ..self
        }
    }

    pub fn traced(self, origin: Tracer) -> Source {
        Source {
            origin: Some(origin),
            ..self
        }
    }

    /// Whether its file holds just this text, so that an edit of the text is one of the file.
    pub fn is_as_written(&self) -> bool {
        self.origin.is_none()
            && self
                .rewrite
                .as_ref()
                .is_none_or(|rewrite| rewrite.edits.is_empty())
    }

    pub fn rewritten(self, rewrite: Rewrite) -> Source {
        Source {
            rewrite: Some(rewrite),
            ..self
        }
    }

    pub fn spot(self: &Arc<Self>, span: Span) -> Spot {
        Spot {
            source: self.clone(),
            span,
        }
    }

    pub fn slice(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or_default()
    }

    pub fn locate(&self, span: Span) -> Location {
        let address = self
            .addresser
            .as_ref()
            .and_then(|address_of| address_of(span))
            .map(Arc::new);
        if let Some(origin) = &self.origin {
            return Location {
                address,
                ..origin(&self.text, span)
            };
        }
        let (text, span) = match &self.rewrite {
            Some(rewrite) => (rewrite.original.as_str(), rewrite.original_span(span)),
            None => (self.text.as_str(), span),
        };
        let lines = self.lines.get_or_init(|| LineIndex::new(text));
        let position = |offset: usize| {
            let (index, start) = lines.line_of(offset);
            let indent = if index == 0 { self.indent } else { 0 };
            (
                self.first_line + index,
                indent + lines.characters_between(text, start, offset) + 1,
                start,
            )
        };

        let start = text.floor_char_boundary(span.start as usize);
        let end = text.floor_char_boundary(span.end as usize).max(start);
        let end = if text[start..end].trim().is_empty() {
            end
        } else {
            start + text[start..end].trim_end().len()
        };
        let (line, column, line_start) = position(start);
        let (end_line, end_column, _) = position(end);

        let from = text
            .floor_char_boundary(start.saturating_sub(WINDOW_BYTES))
            .max(line_start);
        let window = &text[from..text.floor_char_boundary(start + 2 * WINDOW_BYTES)];
        let excerpt = interned(
            &window[..memchr::memchr2(b'\n', b'\r', window.as_bytes()).unwrap_or(window.len())],
        );
        let skipped = column - 1 - lines.characters_between(text, from, start);
        Location {
            file: self.file.clone(),
            line,
            column,
            end_line,
            end_column,
            excerpt,
            skipped,
            address,
            build: None,
        }
    }
}

/// A fleet repeats its lines, and a million small strings that outlive their documents would fragment the heap.
fn interned(line: &str) -> Arc<str> {
    const SLOTS: usize = 1024;
    thread_local! {
        static RECENT: RefCell<[Option<Arc<str>>; SLOTS]> = const { RefCell::new([const { None }; SLOTS]) };
    }
    RECENT.with_borrow_mut(|recent| {
        match &mut recent[FxBuildHasher.hash_one(line) as usize % SLOTS] {
            Some(known) if **known == *line => known.clone(),
            slot => slot.insert(line.into()).clone(),
        }
    })
}
