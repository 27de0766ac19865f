//! Splits the markers of a declaration into keys and values.

use super::error::{SpannedError, SyntaxError};
use crate::text::Span;

/// One `key=value` of a declaration. Its spans are within the text of the declaration.
pub struct Marker<'a> {
    pub key: &'a str,
    /// The value without its quotes.
    pub value: String,
    pub key_span: Span,
    pub span: Span,
}

/// Returns the markers in `text` from `start` on.
pub fn split(text: &str, start: usize) -> Result<Vec<Marker<'_>>, SpannedError> {
    let mut markers = Vec::new();
    let mut rest = &text[start..];

    loop {
        rest = rest.trim_start();
        let start = text.len() - rest.len();
        if rest.is_empty() {
            let error = if markers.is_empty() {
                SyntaxError::NoMarkers
            } else {
                SyntaxError::TrailingSpace
            };
            return Err(error.at(Span::new(0, start)));
        }

        let remainder = Span::new(start, text.len());
        let Some((key, after_key)) = rest.split_once('=') else {
            let text = rest.trim_end().to_owned();
            return Err(SyntaxError::NotKeyValue { text }.at(remainder));
        };
        let key = key.trim_end();

        let length = value_length(after_key).map_err(|error| error.at(remainder))?;
        let value = &after_key[..length];
        rest = &after_key[length..];
        if value.is_empty() && !rest.is_empty() && !rest.contains('=') {
            let key = key.to_owned();
            return Err(SyntaxError::SpaceBeforeValue { key }.at(remainder));
        }

        markers.push(Marker {
            key,
            value: unquote(value),
            key_span: Span::new(start, start + key.len()),
            span: Span::new(start, text.len() - rest.len()),
        });
        if rest.is_empty() {
            return Ok(markers);
        }
    }
}

/// Returns the length of the value at the start of `text`. A value ends at white space outside
/// quotes and brackets.
fn value_length(text: &str) -> Result<usize, SyntaxError> {
    let mut depth = 0usize;
    let mut is_quoted = false;
    let mut is_escaped = false;

    for (offset, character) in text.char_indices() {
        if is_escaped {
            is_escaped = false;
            continue;
        }
        match character {
            '\\' => is_escaped = is_quoted,
            '"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            '[' | '{' => depth += 1,
            ']' | '}' if depth == 0 => return Err(SyntaxError::UnopenedBracket),
            ']' | '}' => depth -= 1,
            _ if depth == 0 && character.is_whitespace() => return Ok(offset),
            _ => {}
        }
    }

    if is_quoted {
        Err(SyntaxError::UnclosedQuote)
    } else if depth > 0 {
        Err(SyntaxError::UnclosedBracket)
    } else {
        Ok(text.len())
    }
}

/// Removes the double quotes around a value. Within them, only `\\` and `\"` are escapes.
fn unquote(value: &str) -> String {
    let inner = value
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    let Some(inner) = inner else {
        return value.to_owned();
    };
    let parts: Vec<String> = inner
        .split(r"\\")
        .map(|part| part.replace("\\\"", "\""))
        .collect();
    parts.join("\\")
}
