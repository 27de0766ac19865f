//! Finds the `${...}` in a string, by kro's rules: braces nest, and only double quotes hide them.

use crate::lang::cel::SyntaxError;
use crate::text::Span;

/// Each opening that never closes costs a pass over the rest of the text.
const MAX_UNCLOSED: usize = 64;

/// The spans of the expressions, without their delimiters.
pub fn expressions(text: &str) -> Result<Vec<Span>, SyntaxError> {
    let (mut found, mut offset, mut unclosed) = (Vec::new(), 0, 0);
    while let Some(opening) = text[offset..]
        .find("${")
        .filter(|_| unclosed < MAX_UNCLOSED)
    {
        offset += opening + 2;
        match closing(text.as_bytes(), offset)? {
            Some(end) => {
                found.push(Span::new(offset, end));
                offset = end + 1;
            }
            None => unclosed += 1,
        }
    }
    Ok(found)
}

fn closing(text: &[u8], start: usize) -> Result<Option<usize>, SyntaxError> {
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    for (offset, byte) in text.iter().enumerate().skip(start) {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = quoted,
            b'"' => quoted = !quoted,
            _ if quoted => {}
            b'{' => depth += 1,
            b'}' if depth == 0 => return Ok(Some(offset)),
            b'}' => depth -= 1,
            b'$' if text[offset..].starts_with(b"${") && text[offset - 1] != b'"' => {
                let message = "`${` opens another expression inside it".to_owned();
                return Err(SyntaxError {
                    span: Span::new(offset, offset + 2),
                    message,
                    too_large: false,
                });
            }
            _ => {}
        }
    }
    Ok(None)
}
