//! Reads plain, quoted and literal scalars for the fast path.

use std::borrow::Cow;

use super::cursor::{Cursor, is_printable, leading_spaces};
use crate::text::Span;
use crate::value::Value;
use crate::yaml::{Content, Node, Style, scalar};

/// Where a scalar is written. This decides which bytes end a plain scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    /// Outside all brackets and braces.
    Block,
    /// Inside brackets or braces.
    Flow,
}

/// A scalar that is not yet known to be a key or a value.
pub struct Token<'a> {
    pub text: Cow<'a, str>,
    pub span: Span,
    pub style: Style,
}

impl Token<'_> {
    #[inline(always)]
    pub fn into_node(self) -> Node {
        let value = if self.style == Style::Plain {
            scalar::resolve_plain(&self.text)
        } else {
            Value::from(&*self.text)
        };
        Node::new(self.span, self.style, Content::Scalar(value))
    }
}

/// A lookup table that says for each byte whether it may end a plain scalar.
type StopBytes = [bool; 256];

const BLOCK_STOP_BYTES: StopBytes = stop_bytes(b":#");
const FLOW_STOP_BYTES: StopBytes = stop_bytes(b":#,[]{}");

/// Builds a table of `punctuation` and all unprintable bytes. A `const fn` cannot use `for`.
const fn stop_bytes(punctuation: &[u8]) -> StopBytes {
    let mut table = [false; 256];

    let mut byte = 0;
    while byte < table.len() {
        table[byte] = !is_printable(byte as u8);
        byte += 1;
    }

    let mut index = 0;
    while index < punctuation.len() {
        table[punctuation[index] as usize] = true;
        index += 1;
    }
    table
}

/// Reads a plain or quoted scalar that ends on the current line.
#[inline(always)]
pub fn read_token<'a>(cursor: &mut Cursor<'a>, context: Context) -> Option<Token<'a>> {
    match cursor.peek() {
        quote @ (b'\'' | b'"') => read_quoted(cursor, quote),
        _ if is_at_plain_scalar(cursor) => read_plain(cursor, context),
        _ => None,
    }
}

#[inline(always)]
fn is_at_plain_scalar(cursor: &Cursor) -> bool {
    match cursor.peek() {
        b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' => true,
        b'/' | b'.' | b'_' | b'$' | b'(' | b'+' | b'~' | b'^' => true,
        // A dash starts a negative number or a flag, unless it starts a list item.
        b'-' => cursor.peek_next().is_ascii_alphanumeric() || cursor.peek_next() == b'-',
        _ => false,
    }
}

#[inline(always)]
fn read_plain<'a>(cursor: &mut Cursor<'a>, context: Context) -> Option<Token<'a>> {
    let start = cursor.offset;
    let stop_bytes = match context {
        Context::Block => &BLOCK_STOP_BYTES,
        Context::Flow => &FLOW_STOP_BYTES,
    };

    loop {
        cursor.skip_while(|byte| !stop_bytes[usize::from(byte)]);

        // In `http://host:80/a#b`, neither `:` nor `#` is YAML syntax.
        let is_part_of_scalar = match cursor.peek() {
            b':' if context == Context::Block => !cursor.is_blank_at(cursor.offset + 1),
            b':' => cursor.peek_next().is_ascii_alphanumeric() || cursor.peek_next() == b'/',
            b'#' => cursor.byte_at(cursor.offset - 1) != b' ',
            _ => false,
        };
        if !is_part_of_scalar {
            break;
        }
        cursor.offset += 1;
    }

    let text = cursor.text_since(start)?.trim_ascii_end();
    cursor.offset = start + text.len();
    Some(Token {
        text: text.into(),
        span: Span::new(start, cursor.offset),
        style: Style::Plain,
    })
}

fn read_quoted<'a>(cursor: &mut Cursor<'a>, quote: u8) -> Option<Token<'a>> {
    let start = cursor.offset;
    let style = if quote == b'"' {
        Style::DoubleQuoted
    } else {
        Style::SingleQuoted
    };
    let starts_escape = |byte: u8| byte == b'\\' && style == Style::DoubleQuoted;
    cursor.offset += 1;

    // Appending to an empty `Cow` borrows, so a string without escapes is not copied here.
    let mut text = Cow::Borrowed("");
    loop {
        let piece_start = cursor.offset;
        cursor.skip_while(|byte| byte != quote && !starts_escape(byte) && is_printable(byte));
        text += cursor.text_since(piece_start)?;

        text += match (cursor.peek(), cursor.peek_next()) {
            (b'\\', b'"') => "\"",
            (b'\\', b'\\') => "\\",
            (b'\\', b'n') => "\n",
            (b'\'', b'\'') => "'",
            _ => break,
        };
        cursor.offset += 2;
    }

    if cursor.peek() != quote {
        return None;
    }
    cursor.offset += 1;
    Some(Token {
        text,
        span: Span::new(start, cursor.offset),
        style,
    })
}

/// Reads a `|` or `|-` scalar whose key or dash is in `parent_column`, and moves to the content
/// after it.
pub fn read_literal(cursor: &mut Cursor, parent_column: usize) -> Option<Node> {
    cursor.offset += 1;
    let strips_line_break = cursor.peek() == b'-';
    if strips_line_break {
        cursor.offset += 1;
    }
    let body = cursor.text.get(cursor.offset..)?.strip_prefix('\n')?;
    cursor.offset += 1;

    // The first line sets the indentation of the whole scalar, so it must have content.
    let indent = leading_spaces(body);
    let start = cursor.offset + indent;
    if indent <= parent_column || cursor.is_blank_at(start) {
        return None;
    }

    let mut value = String::new();
    for line in body.split_inclusive('\n') {
        let (margin, content) = line.split_at(leading_spaces(line).min(indent));
        if margin.len() < indent && content != "\n" {
            break;
        }
        if !content.strip_suffix('\n')?.bytes().all(is_printable) {
            return None;
        }
        value.push_str(content);
        cursor.offset += line.len();
    }

    // `|` keeps one final line break, and `|-` keeps none.
    value.truncate(value.trim_end_matches('\n').len());
    if !strips_line_break {
        value.push('\n');
    }

    // The scalar must end at content or a comment: the full parser has its own rules for the span
    // when blank lines follow.
    let end = cursor.offset + leading_spaces(cursor.text.get(cursor.offset..)?);
    if cursor.offset < cursor.text.len() && cursor.is_blank_at(end) {
        return None;
    }
    cursor.skip_to_content()?;

    let content = Content::Scalar(value.into());
    Some(Node::new(Span::new(start, end), Style::Block, content))
}
