//! Finds the `${...}` in a string, by kro's rules: braces nest, and only double quotes hide them.

use crate::lang::cel::{SyntaxError, SyntaxProblem};
use crate::text::Span;

/// How many unclosed `${` are skipped. Each costs a pass over the rest of the text.
const MAX_UNCLOSED: usize = 64;

/// Returns the spans of the expressions, without their delimiters.
pub fn expressions(text: &str) -> Result<Vec<Span>, SyntaxError> {
    let mut spans = Vec::new();
    let mut offset = 0;
    let mut unclosed = 0;

    while unclosed < MAX_UNCLOSED
        && let Some(opening) = text[offset..].find("${")
    {
        offset += opening + "${".len();
        match closing_brace(text.as_bytes(), offset)? {
            Some(end) => {
                spans.push(Span::new(offset, end));
                offset = end + 1;
            }
            // kro treats an opening that never closes as plain text.
            None => unclosed += 1,
        }
    }
    Ok(spans)
}

/// Returns the offset of the `}` that ends the expression whose text begins at `start`.
fn closing_brace(text: &[u8], start: usize) -> Result<Option<usize>, SyntaxError> {
    let mut depth = 0usize;
    let mut is_quoted = false;
    let mut is_escaped = false;

    for (offset, byte) in text.iter().enumerate().skip(start) {
        if is_escaped {
            is_escaped = false;
            continue;
        }
        match byte {
            b'\\' => is_escaped = is_quoted,
            b'"' => is_quoted = !is_quoted,
            _ if is_quoted => {}
            b'{' => depth += 1,
            b'}' if depth == 0 => return Ok(Some(offset)),
            b'}' => depth -= 1,
            b'$' if text[offset..].starts_with(b"${") && text[offset - 1] != b'"' => {
                let span = Span::new(offset, offset + "${".len());
                return Err(SyntaxProblem::NestedExpression.at(span));
            }
            _ => {}
        }
    }
    Ok(None)
}
