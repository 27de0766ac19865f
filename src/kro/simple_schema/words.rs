//! Splits markers into keys and values.

use crate::text::Span;

pub(super) struct Marker<'a> {
    pub key: &'a str,
    pub value: String,
    pub key_span: Span,
    pub span: Span,
}

type Malformed = (Span, String);

/// The markers that stand in `text` from `start` on.
pub(super) fn split(text: &str, start: usize) -> Result<Vec<Marker<'_>>, Malformed> {
    let mut markers = Vec::new();
    let mut rest = &text[start..];
    loop {
        let start = text.len() - rest.trim_start().len();
        let remainder = Span::new(start, text.len());
        let Some((key, after)) = text[start..].split_once('=') else {
            return Err(match &text[start..] {
                "" if markers.is_empty() => {
                    (Span::new(0, start), "no marker follows the `|`".to_owned())
                }
                "" => (
                    Span::new(0, start),
                    "white space follows the last marker".to_owned(),
                ),
                words => (
                    remainder,
                    format!("`{:.60}` is not of the form `key=value`", words.trim_end()),
                ),
            });
        };
        let length = value_length(after).map_err(|why| (remainder, why.to_owned()))?;
        rest = &after[length..];
        let (key, span) = (key.trim_end(), Span::new(start, text.len() - rest.len()));
        if length == 0 && !rest.is_empty() && !rest.contains('=') {
            return Err((remainder, format!("white space follows `{key}=`")));
        }
        markers.push(Marker {
            key,
            value: unquoted(&after[..length]),
            key_span: Span::new(start, start + key.len()),
            span,
        });
        if rest.is_empty() {
            return Ok(markers);
        }
    }
}

/// A value ends at white space outside quotes and brackets.
fn value_length(text: &str) -> Result<usize, &'static str> {
    let (mut depth, mut quoted, mut escaped) = (0usize, false, false);
    for (offset, letter) in text.char_indices() {
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = quoted,
            '"' => quoted = !quoted,
            _ if quoted => {}
            '[' | '{' => depth += 1,
            ']' | '}' => {
                depth = depth
                    .checked_sub(1)
                    .ok_or("a bracket in this marker closes nothing")?
            }
            _ if depth == 0 && letter.is_whitespace() => return Ok(offset),
            _ => {}
        }
    }
    match (quoted, depth) {
        (true, _) => Err("a quote in this marker is not closed"),
        (_, 1..) => Err("a bracket in this marker is not closed"),
        _ => Ok(text.len()),
    }
}

fn unquoted(value: &str) -> String {
    match value
        .strip_prefix('"')
        .and_then(|inner| inner.strip_suffix('"'))
    {
        Some(inner) => inner
            .split(r"\\")
            .map(|part| part.replace("\\\"", "\""))
            .collect::<Vec<_>>()
            .join("\\"),
        None => value.to_owned(),
    }
}
