//! The entry points for parsing YAML, which choose between the parsers.

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::error::{SyntaxError, SyntaxErrorKind};
use super::{ParsedDocument, fast_path, full_parser, mask};
use crate::text::Span;
use crate::value::placeholder::{self, Placeholder};
use crate::value::{TextMode, Value};

/// Parses the first document of a text that may have placeholders.
///
/// They are accepted even where their braces are not valid YAML, as in `[${CIDR}]`.
pub fn parse(text: &str) -> Result<ParsedDocument, SyntaxError> {
    parse_as(text, TextMode::Placeholders)
}

/// Like [`parse`], for a text in which `${NAME}` may be plain text. Each node records `text_mode`.
pub fn parse_as(text: &str, text_mode: TextMode) -> Result<ParsedDocument, SyntaxError> {
    let as_written = match fast_path::parse(text) {
        Some(root) => Ok(ParsedDocument {
            root,
            duplicate_keys: Vec::new(),
        }),
        None => full_parser::parse(text),
    };
    if text_mode == TextMode::Literal {
        let mut parsed = as_written?;
        parsed.root.set_text_mode(text_mode);
        return Ok(parsed);
    }

    let placeholders: Vec<Placeholder> = placeholder::find(text).collect();
    let needs_masks = as_written.is_err() || placeholders.iter().any(looks_like_yaml_syntax);
    if placeholders.is_empty() || !needs_masks || !mask::can_mask(text) {
        return as_written;
    }

    match mask::parse(text, &placeholders) {
        Err(_) if as_written.is_ok() => as_written,
        result => result,
    }
}

/// Whether a placeholder such as `${A:=b: c}` would be misread as a key or a comment.
fn looks_like_yaml_syntax(placeholder: &Placeholder) -> bool {
    placeholder.operation.contains(": ") || placeholder.operation.contains(" #")
}

/// Parses one document of a file, which may start with the `---` line that precedes it.
pub fn parse_document(text: &str) -> Result<ParsedDocument, SyntaxError> {
    parse_document_as(text, TextMode::Placeholders)
}

/// Like [`parse_document`], with a `text_mode` as in [`parse_as`].
pub fn parse_document_as(text: &str, text_mode: TextMode) -> Result<ParsedDocument, SyntaxError> {
    let Some(after_dashes) = text.strip_prefix("---") else {
        return parse_as(text, text_mode);
    };
    let Some((rest_of_line, after_line)) = after_dashes.split_once('\n') else {
        return parse_as(text, text_mode);
    };

    // kubectl removes the separator line before parsing. So it accepts two things that YAML does
    // not: a comment that touches the dashes, and a byte order mark on the next line.
    let body = after_line.strip_prefix('\u{feff}').unwrap_or(after_line);
    let has_byte_order_mark = body.len() < after_line.len();
    let is_only_separator =
        rest_of_line.trim().is_empty() || rest_of_line.trim_start().starts_with('#');
    if is_only_separator && (rest_of_line.starts_with('#') || has_byte_order_mark) {
        // A blank line of the same length keeps every span valid.
        let blank_line = " ".repeat(text.len() - body.len() - 1);
        return parse_as(&format!("{blank_line}\n{body}"), text_mode);
    }
    parse_as(text, text_mode)
}

/// Parses the output of a program, such as a rendered template, into a value without positions.
pub fn parse_output(text: &str) -> Result<Value, SyntaxError> {
    let parsed = parse_output_as(text, TextMode::Placeholders)?;
    Ok(parsed.root.to_value())
}

/// Parses the output of a program into a tree.
///
/// Tabs are rejected wherever go-yaml rejects them, because that library would read this text.
pub fn parse_output_as(text: &str, text_mode: TextMode) -> Result<ParsedDocument, SyntaxError> {
    let parsed = parse_as(text, text_mode)?;
    if text.contains('\t') && !text_mode.has_placeholder(text) {
        check_tabs(text)?;
    }
    Ok(parsed)
}

/// Parses a text again with serde_yaml, which is as strict about tabs as go-yaml is.
fn check_tabs(text: &str) -> Result<(), SyntaxError> {
    let Some(first_document) = serde_yaml::Deserializer::from_str(text).next() else {
        return Ok(());
    };
    if let Err(error) = IgnoredAny::deserialize(first_document) {
        let offset = error.location().map_or(0, |location| location.index());
        return Err(SyntaxErrorKind::TabInIndentation.at(Span::new(offset, offset)));
    }
    Ok(())
}

/// Whether the fast path either declines a text or builds the same tree as the full parser.
#[cfg(any(test, fuzzing))]
pub fn parsers_agree(text: &str) -> bool {
    let Some(root) = fast_path::parse(text) else {
        return true;
    };
    full_parser::parse(text)
        .is_ok_and(|parsed| parsed.root == root && parsed.duplicate_keys.is_empty())
}
