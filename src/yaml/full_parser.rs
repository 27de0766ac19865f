//! Parses any YAML with `granit-parser`, and passes its events to the [`TreeBuilder`].

use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError, StructureStyle, Tag};

use super::error::{SyntaxError, SyntaxErrorKind};
use super::tree_builder::{Children, TreeBuilder};
use super::{Content, Node, ParsedDocument, Style, scalar};
use crate::limits;
use crate::text::Span;
use crate::value::Value;

/// A function that returns the real text of a scalar if part of it was hidden from the parser.
pub type Unmask<'a> = &'a dyn Fn(&str, Span) -> Option<String>;

/// Parses the first document of a text.
pub fn parse(text: &str) -> Result<ParsedDocument, SyntaxError> {
    parse_masked(text, &|_, _| None)
}

/// Parses the first document of a text, and passes every scalar through `unmask`.
pub fn parse_masked(text: &str, unmask: Unmask) -> Result<ParsedDocument, SyntaxError> {
    let options = granit_parser::options! {
        block_scalar_eof_without_line_feed: true,
        block_scalar_indent_at_least_one: true,
        bom_inside_document_as_content: true,
        emit_comments: false,
        flow_nesting_limit: limits::DEPTH + 1,
        block_nesting_limit: limits::DEPTH + 1,
    };

    let mut builder = TreeBuilder::default();
    for event in Parser::new_from_str_with_options(text, options) {
        let (event, position) = event.map_err(|error| syntax_error(text, &error))?;
        let span = match position.byte_range() {
            Some(range) => Span::new(range.start, range.end),
            None => Span::default(),
        };

        match event {
            Event::Scalar {
                value,
                style,
                anchor_id,
                tag,
                ..
            } => {
                let unmasked = unmask(&value, span);
                let value = unmasked.as_deref().unwrap_or(&value);
                builder.add_scalar(scalar_node(value, style, tag.as_deref(), span), anchor_id)?;
            }
            Event::SequenceStart {
                style, anchor_id, ..
            } => {
                let items = Children::Items(Vec::new());
                builder.open(items, collection_style(style), anchor_id, span)?;
            }
            Event::MappingStart {
                style, anchor_id, ..
            } => {
                let entries = Children::Entries(Vec::new());
                builder.open(entries, collection_style(style), anchor_id, span)?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.close(span)?,
            Event::Alias { anchor_id, .. } => builder.add_alias(anchor_id, span)?,
            Event::DocumentEnd { .. } => break,
            _ => {}
        }
    }
    Ok(builder.finish())
}

fn collection_style(style: StructureStyle) -> Style {
    match style {
        StructureStyle::Flow => Style::Flow,
        _ => Style::Block,
    }
}

fn scalar_node(text: &str, style: ScalarStyle, tag: Option<&Tag>, span: Span) -> Node {
    let style = match style {
        ScalarStyle::Plain { .. } => Style::Plain,
        ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
        ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
        _ => Style::Block,
    };

    let is_absent = style == Style::Plain && span.start == span.end;
    let value = match tag {
        None if style == Style::Plain => scalar::resolve_plain(text),
        Some(tag) if matches!(tag.core_suffix(), Some("int" | "float" | "bool" | "null")) => {
            scalar::resolve_plain(text)
        }
        // The parser reports an absent value as `~`, but after a tag it is an empty string.
        Some(_) if is_absent => Value::from(""),
        _ => Value::from(text),
    };
    Node::new(span, style, Content::Scalar(value))
}

fn syntax_error(text: &str, error: &ScanError) -> SyntaxError {
    let offset = text.floor_char_boundary(error.marker().byte_offset().unwrap_or(0));
    if is_about_a_tab(error)
        && let Some(tab) = find_indenting_tab(text, offset)
    {
        return SyntaxErrorKind::TabInIndentation.at(Span::new(tab, tab + 1));
    }

    let span = Span::new(offset, text.ceil_char_boundary(offset + 1));
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => SyntaxErrorKind::TooDeep.at(span),
        _ => SyntaxError {
            span,
            message: error.info(),
        },
    }
}

fn is_about_a_tab(error: &ScanError) -> bool {
    matches!(
        error.kind(),
        ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabAtBlockScalarStart
            | ErrorKind::TabInIndentation
            | ErrorKind::TabInPlainScalar
    )
}

/// Finds a tab in the indentation of the line that contains `offset`, or of the line after it.
fn find_indenting_tab(text: &str, offset: usize) -> Option<usize> {
    let line_start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
    if let Some(tab) = tab_after_spaces(text, line_start) {
        return Some(tab);
    }

    // The parser may report the error at the scalar that ends on the line above the tab.
    let next_line_start = offset + text[offset..].find('\n')? + 1;
    tab_after_spaces(text, next_line_start)
}

fn tab_after_spaces(text: &str, line_start: usize) -> Option<usize> {
    let after_spaces = text[line_start..].trim_start_matches(' ');
    if after_spaces.starts_with('\t') {
        Some(text.len() - after_spaces.len())
    } else {
        None
    }
}
