//! A shortcut for the plain ASCII YAML that nearly all Clusters are written in.
//!
//! It gives the same tree as the full parser, several times faster. On anything else it gives up, and it never
//! reports an error: anchors on collections, tags, rare escapes, absent values, repeated keys, folded scalars, brackets
//! over several lines.
//!
//! The steps from a token to an entry are inlined, since handing a node back through memory stalls the processor.

use std::borrow::Cow;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Content, Entry, Node, Style, scalar};
use crate::text::Span;
use crate::value::{Value, has_repeats};

const DEEPEST: usize = 64;
/// Far within the limit, which the full parser enforces.
const MAX_ALIASED_BYTES: usize = 1 << 18;
/// YAML refuses a longer key that has no `?`.
const LONGEST_KEY: usize = 1000;

/// The bytes that need a closer look in a plain scalar, outside brackets and inside them.
const STOPS: [[bool; 256]; 2] = [stops(b":#"), stops(b":#,[]{}")];

const fn stops(punctuation: &[u8]) -> [bool; 256] {
    let (mut table, mut index) = ([false; 256], 0);
    while index < table.len() {
        table[index] = !is_printable(index as u8);
        index += 1;
    }
    index = 0;
    while index < punctuation.len() {
        table[punctuation[index] as usize] = true;
        index += 1;
    }
    table
}

const fn is_printable(byte: u8) -> bool {
    matches!(byte, b' '..=b'~')
}

fn spaces(text: &str) -> usize {
    text.bytes().take_while(|&byte| byte == b' ').count()
}

pub fn parse(text: &str) -> Option<Node> {
    let mut reader = Reader {
        text,
        entries: Vec::with_capacity(32),
        items: Vec::with_capacity(16),
        ..Reader::default()
    };
    if text.starts_with("---") {
        reader.at = 3;
        reader.end_line()?;
    } else {
        reader.start_line()?;
    }
    let root = reader.block(reader.indent?)?;
    reader.indent.is_none().then_some(root)
}

#[derive(Default)]
struct Reader<'a> {
    text: &'a str,
    at: usize,
    /// Of the line that `at` is on. `None` at the end of the text.
    indent: Option<usize>,
    depth: usize,
    /// The members of all open collections, so that each is allocated once and at its full size.
    entries: Vec<Entry>,
    items: Vec<Node>,
    anchors: FxHashMap<&'a str, Node>,
    aliased_bytes: usize,
}

/// A scalar before it is known to be a key or a value.
struct Token<'a> {
    text: Cow<'a, str>,
    span: Span,
    style: Style,
}

impl Token<'_> {
    #[inline(always)]
    fn into_node(self) -> Node {
        let value = if self.style == Style::Plain {
            scalar::plain(&self.text)
        } else {
            Value::from(&*self.text)
        };
        Node::new(self.span, self.style, Content::Scalar(value))
    }
}

impl<'a> Reader<'a> {
    /// The end of the text reads as a line break.
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(b'\n')
    }

    fn is_blank(&self, at: usize) -> bool {
        matches!(self.byte(at), b' ' | b'\n' | b'\r')
    }

    fn is_at(&self, indicator: u8) -> bool {
        self.byte(self.at) == indicator && self.is_blank(self.at + 1)
    }

    fn skip_while(&mut self, test: impl Fn(u8) -> bool) {
        self.at += self
            .text
            .as_bytes()
            .get(self.at..)
            .unwrap_or_default()
            .iter()
            .take_while(|it| test(**it))
            .count();
    }

    /// Skips spaces, and says whether only a comment is left on the line.
    fn is_line_done(&mut self) -> bool {
        self.skip_while(|byte| byte == b' ');
        matches!(self.byte(self.at), b'\n' | b'\r' | b'#')
    }

    fn skip_line_break(&mut self) -> Option<()> {
        if self.byte(self.at) == b'#' {
            self.skip_while(is_printable);
        }
        self.at += match self.text.as_bytes().get(self.at..)? {
            [] => 0,
            [b'\n', ..] => 1,
            [b'\r', b'\n', ..] => 2,
            _ => return None,
        };
        Some(())
    }

    fn end_line(&mut self) -> Option<()> {
        (self.is_blank(self.at) && self.is_line_done()).then_some(())?;
        self.skip_line_break()?;
        self.start_line()
    }

    /// Moves from the start of a line to the next content.
    fn start_line(&mut self) -> Option<()> {
        while self.at < self.text.len() {
            let start = self.at;
            if !self.is_line_done() {
                self.indent = Some(self.at - start);
                let is_marker = self.at == start
                    && matches!(self.text.get(start..start + 3), Some("---" | "..."));
                return (!is_marker).then_some(());
            }
            self.skip_line_break()?;
        }
        self.indent = None;
        Some(())
    }

    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        self.depth += 1;
        let node = (self.depth <= DEEPEST).then(|| read(self))?;
        self.depth -= 1;
        node
    }

    /// Reads the node that starts in `column`, and moves to the content after it.
    fn block(&mut self, column: usize) -> Option<Node> {
        if self.is_at(b'-') {
            return self.nested(|reader| reader.block_list(column));
        }
        let node = match self.byte(self.at) {
            b'[' | b'{' => self.inline(false)?,
            _ => {
                let token = self.token(false)?;
                if self.is_at(b':') {
                    return self.nested(|reader| reader.block_map(column, token));
                }
                token.into_node()
            }
        };
        self.end_line().map(|()| node)
    }

    fn block_list(&mut self, column: usize) -> Option<Node> {
        let (first, start) = (self.items.len(), self.at);
        while self.indent <= Some(column) {
            let dash = self.at;
            self.at += 1;
            (!self.is_line_done()).then_some(())?;
            let item = if self.byte(self.at) == b'|' {
                self.literal(column)?
            } else {
                self.block(column + self.at - dash)?
            };
            let end = item.span.end as usize;
            self.items.push(item);
            if self.indent < Some(column) || (self.indent == Some(column) && !self.is_at(b'-')) {
                return Some(Node::new(
                    Span::new(start, end),
                    Style::Block,
                    Content::List(self.items.drain(first..).collect()),
                ));
            }
        }
        None
    }

    fn block_map(&mut self, column: usize, mut key: Token<'a>) -> Option<Node> {
        let (first, start) = (self.entries.len(), key.span);
        loop {
            self.at += 1;
            let mut alias = None;
            let value = if self.is_line_done() {
                self.skip_line_break()?;
                self.start_line()?;
                let inner = self
                    .indent
                    .filter(|&inner| inner > column || (inner == column && self.is_at(b'-')))?;
                let first_item = self.at + 1 + spaces(self.text.get(self.at + 1..)?);
                let mut value = self.block(inner)?;
                // The full parser starts a list that is not indented at its first item.
                if inner == column {
                    value.span.start = first_item as u32;
                }
                value
            } else if self.byte(self.at) == b'*' {
                let (from, name) = (self.at, self.anchor_name()?);
                let value = self.anchors.get(name)?.clone();
                alias = Some(Span::new(from, self.at));
                self.aliased_bytes += value.span.range().len();
                self.end_line()
                    .filter(|()| self.aliased_bytes <= MAX_ALIASED_BYTES)
                    .map(|()| value)?
            } else if self.byte(self.at) == b'&' {
                let name = self.anchor_name().filter(|_| !self.is_line_done())?;
                let value = Node {
                    shared: true,
                    ..self
                        .rest_of_line(column)
                        .filter(|it| it.scalar().is_some())?
                };
                self.anchors.insert(name, value.clone());
                value
            } else {
                self.rest_of_line(column)?
            };
            let span = start.to(alias.unwrap_or(value.span));
            self.add_entry(key, value)?;
            if self.indent < Some(column) {
                return self.close_map(first, span, Style::Block);
            }
            key = self
                .token(false)
                .filter(|_| self.indent == Some(column) && self.is_at(b':'))?;
        }
    }

    /// Reads a value that starts on its key's line, and moves to the content after it.
    #[inline(always)]
    fn rest_of_line(&mut self, column: usize) -> Option<Node> {
        if self.byte(self.at) == b'|' {
            return self.literal(column);
        }
        let value = self.inline(false)?;
        self.end_line().map(|()| value)
    }

    fn anchor_name(&mut self) -> Option<&'a str> {
        self.at += 1;
        let start = self.at;
        self.skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');
        self.text
            .get(start..self.at)
            .filter(|name| !name.is_empty() && self.is_blank(self.at))
    }

    #[inline(always)]
    fn add_entry(&mut self, key: Token, value: Node) -> Option<()> {
        let is_typed = key.style == Style::Plain && scalar::typed(&key.text).is_some();
        if is_typed || key.text == "<<" || key.span.range().len() > LONGEST_KEY {
            return None;
        }
        self.entries.push(Entry {
            key: (*key.text).into(),
            key_span: key.span,
            value,
        });
        Some(())
    }

    #[inline(always)]
    fn close_map(&mut self, first: usize, span: Span, style: Style) -> Option<Node> {
        let entries: Arc<[Entry]> = self.entries.drain(first..).collect();
        (!has_repeats(&entries, |entry| &entry.key))
            .then(|| Node::new(span, style, Content::Map(entries)))
    }

    /// Reads a `|` or `|-` scalar that belongs to a collection in `column`, and moves to the content after it.
    fn literal(&mut self, column: usize) -> Option<Node> {
        let strips = self.byte(self.at + 1) == b'-';
        self.at += 1 + usize::from(strips);
        let body = self.text.get(self.at..)?.strip_prefix('\n')?;
        let indent = spaces(body);
        self.at += 1;
        (indent > column && !self.is_blank(self.at + indent)).then_some(())?;
        let (start, mut value) = (self.at + indent, String::new());
        for line in body.split_inclusive('\n') {
            let (margin, rest) = line.split_at(spaces(line).min(indent));
            if margin.len() < indent && rest != "\n" {
                break;
            }
            rest.strip_suffix('\n')?
                .bytes()
                .all(is_printable)
                .then(|| value.push_str(rest))?;
            self.at += line.len();
        }
        value.truncate(value.trim_end_matches('\n').len() + usize::from(!strips));
        let span = Span::new(start, self.at + spaces(self.text.get(self.at..)?));
        // What ends the scalar is content or a comment, since the full parser is particular about blank lines here.
        (self.at == self.text.len() || !self.is_blank(span.end as usize)).then_some(())?;
        self.start_line()
            .map(|()| Node::new(span, Style::Block, Content::Scalar(value.into())))
    }

    /// Reads a scalar or a collection in brackets, within one line.
    #[inline(always)]
    fn inline(&mut self, in_brackets: bool) -> Option<Node> {
        match self.byte(self.at) {
            b'[' => self.nested(|reader| reader.flow(b']')),
            b'{' => self.nested(|reader| reader.flow(b'}')),
            _ => self.token(in_brackets).map(Token::into_node),
        }
    }

    fn flow(&mut self, closer: u8) -> Option<Node> {
        let (first_entry, first_item, start) = (self.entries.len(), self.items.len(), self.at);
        self.at += 1;
        self.skip_while(|byte| byte == b' ');
        while self.byte(self.at) != closer {
            if closer == b']' {
                let item = self.inline(true)?;
                self.items.push(item);
            } else {
                let key = self.token(true).filter(|_| self.is_at(b':'))?;
                self.at += 1;
                self.skip_while(|byte| byte == b' ');
                let value = self.inline(true)?;
                self.add_entry(key, value)?;
            }
            self.skip_while(|byte| byte == b' ');
            if self.byte(self.at) != closer {
                (self.byte(self.at) == b',').then(|| self.at += 1)?;
                self.skip_while(|byte| byte == b' ');
            }
        }
        self.at += 1;
        let span = Span::new(start, self.at);
        match closer {
            b']' => Some(Node::new(
                span,
                Style::Flow,
                Content::List(self.items.drain(first_item..).collect()),
            )),
            _ => self.close_map(first_entry, span, Style::Flow),
        }
    }

    #[inline(always)]
    fn token(&mut self, in_brackets: bool) -> Option<Token<'a>> {
        let start = self.at;
        match self.byte(start) {
            quote @ (b'\'' | b'"') => return self.quoted(quote),
            b'-' if self.byte(start + 1).is_ascii_alphanumeric()
                || self.byte(start + 1) == b'-' => {}
            b'a'..=b'z'
            | b'A'..=b'Z'
            | b'0'..=b'9'
            | b'/'
            | b'.'
            | b'_'
            | b'$'
            | b'('
            | b'+'
            | b'~'
            | b'^' => {}
            _ => return None,
        }
        let stops = &STOPS[usize::from(in_brackets)];
        loop {
            self.skip_while(|byte| !stops[usize::from(byte)]);
            match self.byte(self.at) {
                b':' if !self.is_blank(self.at + 1) && !in_brackets => self.at += 1,
                b':' if self.byte(self.at + 1).is_ascii_alphanumeric()
                    || self.byte(self.at + 1) == b'/' =>
                {
                    self.at += 1
                }
                b'#' if self.byte(self.at - 1) != b' ' => self.at += 1,
                _ => break,
            }
        }
        let text = self.text.get(start..self.at)?.trim_ascii_end();
        self.at = start + text.len();
        Some(Token {
            text: text.into(),
            span: Span::new(start, self.at),
            style: Style::Plain,
        })
    }

    fn quoted(&mut self, quote: u8) -> Option<Token<'a>> {
        let start = self.at;
        self.at += 1;
        let style = if quote == b'"' {
            Style::DoubleQuoted
        } else {
            Style::SingleQuoted
        };
        let mut text = Cow::Borrowed("");
        loop {
            let from = self.at;
            self.skip_while(|byte| {
                byte != quote && (byte != b'\\' || quote != b'"') && is_printable(byte)
            });
            text += self.text.get(from..self.at)?;
            text += match (self.byte(self.at), self.byte(self.at + 1)) {
                (b'\\', b'"') => "\"",
                (b'\\', b'\\') => "\\",
                (b'\\', b'n') => "\n",
                (b'\'', b'\'') => "'",
                (last, _) => {
                    self.at += 1;
                    return (last == quote).then(|| Token {
                        text,
                        span: Span::new(start, self.at),
                        style,
                    });
                }
            };
            self.at += 2;
        }
    }
}
