//! A fast parser for the plain ASCII YAML that nearly all Clusters are written in.
//!
//! It builds the same tree as the full parser, several times faster. It never reports an error.
//! Instead, every function here returns `None` to give up, and the caller uses the full parser.
//! That happens for invalid YAML, anchors on collections, tags, rare escapes, absent values,
//! duplicate keys, folded scalars, and brackets that span several lines.
//!
//! The steps from a token to an entry are inlined, because returning a node through memory stalls
//! the processor.

mod cursor;
mod scalars;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::cursor::{Cursor, leading_spaces};
use self::scalars::{Context, Token, read_literal, read_token};
use super::scalar::{self, MAX_IMPLICIT_KEY_BYTES};
use super::{Content, Entry, Node, Style};
use crate::text::Span;
use crate::value::has_duplicates;

// Both bounds are far below the real limits, which the full parser enforces and reports.
const MAX_DEPTH: usize = 64;
const MAX_ALIASED_BYTES: usize = 1 << 18;

/// Parses a text that is one simple document, or returns `None`.
pub fn parse(text: &str) -> Option<Node> {
    let mut parser = Parser {
        cursor: Cursor::at_first_content(text)?,
        depth: 0,
        entries: Vec::with_capacity(32),
        items: Vec::with_capacity(16),
        anchors: FxHashMap::default(),
        aliased_bytes: 0,
    };
    let root = parser.block_node(parser.cursor.indent?)?;

    let has_more_content = parser.cursor.indent.is_some();
    if has_more_content {
        return None;
    }
    Some(root)
}

/// A recursive descent parser for collections.
///
/// Methods that read a block node leave the cursor at the first content after that node.
struct Parser<'a> {
    cursor: Cursor<'a>,
    depth: usize,
    /// The entries of all open mappings. Sharing one stack lets each mapping be allocated once.
    entries: Vec<Entry>,
    /// The items of all open lists.
    items: Vec<Node>,
    anchors: FxHashMap<&'a str, Node>,
    aliased_bytes: usize,
}

impl<'a> Parser<'a> {
    /// Runs `read` one level of nesting deeper.
    fn nested(&mut self, read: impl FnOnce(&mut Self) -> Option<Node>) -> Option<Node> {
        if self.depth >= MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let node = read(self);
        self.depth -= 1;
        node
    }

    /// Reads the node that starts at the cursor, which is in `column`.
    fn block_node(&mut self, column: usize) -> Option<Node> {
        if self.cursor.is_at_indicator(b'-') {
            return self.nested(|parser| parser.block_list(column));
        }

        let node = if matches!(self.cursor.peek(), b'[' | b'{') {
            self.inline_node(Context::Block)?
        } else {
            let token = read_token(&mut self.cursor, Context::Block)?;
            if self.cursor.is_at_indicator(b':') {
                return self.nested(|parser| parser.block_map(column, token));
            }
            token.into_node()
        };
        self.cursor.finish_line()?;
        Some(node)
    }

    /// Reads a list whose dashes are in `column`. The cursor is at the first dash.
    fn block_list(&mut self, column: usize) -> Option<Node> {
        let first_item = self.items.len();
        let start = self.cursor.offset;

        while self.cursor.indent <= Some(column) {
            let dash = self.cursor.offset;
            self.cursor.offset += 1;
            self.cursor.skip_spaces();
            if self.cursor.is_at_line_end() {
                return None;
            }

            let item = if self.cursor.peek() == b'|' {
                read_literal(&mut self.cursor, column)?
            } else {
                self.block_node(column + self.cursor.offset - dash)?
            };
            let span = Span::new(start, item.span.end as usize);
            self.items.push(item);

            // A list may have the same indentation as its key, and then the next key ends it.
            let is_at_next_key =
                self.cursor.indent == Some(column) && !self.cursor.is_at_indicator(b'-');
            if self.cursor.indent < Some(column) || is_at_next_key {
                return Some(self.close_list(first_item, span, Style::Block));
            }
        }
        None
    }

    /// Reads a mapping whose keys are in `column`. The cursor is at the colon after the first key.
    fn block_map(&mut self, column: usize, mut key: Token<'a>) -> Option<Node> {
        let first_entry = self.entries.len();
        let first_key_span = key.span;

        loop {
            self.cursor.offset += 1;
            self.cursor.skip_spaces();

            // The value of an alias has the span of its anchor, but the mapping ends at the alias.
            let mut alias_span = None;
            let value = match self.cursor.peek() {
                b'\n' | b'\r' | b'#' => self.value_on_next_line(column)?,
                b'*' => {
                    let (value, span) = self.alias()?;
                    alias_span = Some(span);
                    value
                }
                b'&' => self.anchored_scalar(column)?,
                _ => self.value_on_same_line(column)?,
            };
            let span = first_key_span.to(alias_span.unwrap_or(value.span));
            self.add_entry(key, value)?;

            if self.cursor.indent < Some(column) {
                return self.close_map(first_entry, span, Style::Block);
            }
            key = read_token(&mut self.cursor, Context::Block)?;
            if self.cursor.indent != Some(column) || !self.cursor.is_at_indicator(b':') {
                return None;
            }
        }
    }

    /// Reads a value that starts on the line of its key, which is in `key_column`.
    #[inline(always)]
    fn value_on_same_line(&mut self, key_column: usize) -> Option<Node> {
        if self.cursor.peek() == b'|' {
            return read_literal(&mut self.cursor, key_column);
        }
        let value = self.inline_node(Context::Block)?;
        self.cursor.finish_line()?;
        Some(value)
    }

    /// Reads a value that starts below its key, which is in `key_column`.
    #[inline(always)]
    fn value_on_next_line(&mut self, key_column: usize) -> Option<Node> {
        self.cursor.skip_comment_and_line_break()?;
        self.cursor.skip_to_content()?;

        let column = self.cursor.indent?;
        if column > key_column {
            return self.block_node(column);
        }
        if column < key_column || !self.cursor.is_at_indicator(b'-') {
            return None;
        }

        // For a list that is not indented, the full parser starts the span at the first item.
        let after_dash = self.cursor.offset + 1;
        let first_item = after_dash + leading_spaces(self.cursor.text.get(after_dash..)?);
        let mut list = self.block_node(column)?;
        list.span.start = first_item as u32;
        Some(list)
    }

    /// Reads `*name`, and returns the anchor's value and the span of the alias itself.
    fn alias(&mut self) -> Option<(Node, Span)> {
        let start = self.cursor.offset;
        let name = self.anchor_name()?;
        let span = Span::new(start, self.cursor.offset);
        let value = self.anchors.get(name)?.clone();

        self.aliased_bytes += value.span.range().len();
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            return None;
        }
        self.cursor.finish_line()?;
        Some((value, span))
    }

    /// Reads `&name` and the scalar that follows it on the same line.
    fn anchored_scalar(&mut self, key_column: usize) -> Option<Node> {
        let name = self.anchor_name()?;
        self.cursor.skip_spaces();
        if self.cursor.is_at_line_end() {
            return None;
        }

        let mut value = self.value_on_same_line(key_column)?;
        if value.is_list() || value.is_map() {
            return None;
        }
        value.is_shared = true;
        self.anchors.insert(name, value.clone());
        Some(value)
    }

    /// Skips the `&` or `*` at the cursor, and reads the name after it.
    fn anchor_name(&mut self) -> Option<&'a str> {
        self.cursor.offset += 1;
        let start = self.cursor.offset;
        self.cursor
            .skip_while(|byte| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_');

        let name = self.cursor.text_since(start)?;
        if name.is_empty() || !self.cursor.is_blank_at(self.cursor.offset) {
            return None;
        }
        Some(name)
    }

    /// Reads a scalar or a collection in brackets that ends on the current line.
    #[inline(always)]
    fn inline_node(&mut self, context: Context) -> Option<Node> {
        match self.cursor.peek() {
            b'[' => self.nested(Parser::flow_list),
            b'{' => self.nested(Parser::flow_map),
            _ => read_token(&mut self.cursor, context).map(Token::into_node),
        }
    }

    /// Reads `[a, b]`.
    fn flow_list(&mut self) -> Option<Node> {
        let first_item = self.items.len();
        let start = self.cursor.offset;
        self.cursor.offset += 1;
        self.cursor.skip_spaces();

        while self.cursor.peek() != b']' {
            let item = self.inline_node(Context::Flow)?;
            self.items.push(item);
            self.skip_flow_separator(b']')?;
        }

        self.cursor.offset += 1;
        let span = Span::new(start, self.cursor.offset);
        Some(self.close_list(first_item, span, Style::Flow))
    }

    /// Reads `{a: 1, b: 2}`.
    fn flow_map(&mut self) -> Option<Node> {
        let first_entry = self.entries.len();
        let start = self.cursor.offset;
        self.cursor.offset += 1;
        self.cursor.skip_spaces();

        while self.cursor.peek() != b'}' {
            let key = read_token(&mut self.cursor, Context::Flow)?;
            if !self.cursor.is_at_indicator(b':') {
                return None;
            }
            self.cursor.offset += 1;
            self.cursor.skip_spaces();

            let value = self.inline_node(Context::Flow)?;
            self.add_entry(key, value)?;
            self.skip_flow_separator(b'}')?;
        }

        self.cursor.offset += 1;
        let span = Span::new(start, self.cursor.offset);
        self.close_map(first_entry, span, Style::Flow)
    }

    /// Moves past the comma after a child of a flow collection, or up to the closing bracket.
    fn skip_flow_separator(&mut self, closing_bracket: u8) -> Option<()> {
        self.cursor.skip_spaces();
        if self.cursor.peek() == b',' {
            self.cursor.offset += 1;
            self.cursor.skip_spaces();
        } else if self.cursor.peek() != closing_bracket {
            return None;
        }
        Some(())
    }

    #[inline(always)]
    fn add_entry(&mut self, key: Token, value: Node) -> Option<()> {
        // The full parser converts keys such as `on` or `80` to strings, and expands `<<`.
        let is_typed = key.style == Style::Plain && scalar::typed(&key.text).is_some();
        if is_typed || key.text == "<<" || key.span.range().len() > MAX_IMPLICIT_KEY_BYTES {
            return None;
        }
        self.entries.push(Entry {
            key: (*key.text).into(),
            key_span: key.span,
            value,
        });
        Some(())
    }

    /// Makes a list of the items from `first_item` to the top of the stack.
    #[inline(always)]
    fn close_list(&mut self, first_item: usize, span: Span, style: Style) -> Node {
        let items = self.items.drain(first_item..).collect();
        Node::new(span, style, Content::List(items))
    }

    /// Makes a mapping of the entries from `first_entry` to the top of the stack.
    #[inline(always)]
    fn close_map(&mut self, first_entry: usize, span: Span, style: Style) -> Option<Node> {
        let entries: Arc<[Entry]> = self.entries.drain(first_entry..).collect();
        if has_duplicates(&entries, |entry| &entry.key) {
            return None;
        }
        Some(Node::new(span, style, Content::Map(entries)))
    }
}
