//! Finds what is sure to stop Jinja's parser. It is no parser itself, so it lets some faults through.

use crate::value::placeholder;

/// Keeps its state from text to text, because they all become one document.
#[derive(Default)]
pub struct Scanner {
    is_raw: bool,
}

impl Scanner {
    /// The start of the first action that cannot be parsed.
    pub fn fault<'a>(&mut self, mut text: &'a str) -> Option<&'a str> {
        if placeholder::is_sealed(text) {
            return None;
        }
        while let Some(start) = text.find('{') {
            let rest = &text[start..];
            text = &rest[1..];
            let close = match rest.as_bytes().get(1) {
                Some(b'%') => "%}",
                Some(b'{') if !self.is_raw => "}}",
                Some(b'#') if !self.is_raw => "#}",
                _ => continue,
            };
            let Some(length) = rest[2..].find(close) else {
                return (!self.is_raw).then(|| shortened(rest));
            };
            let (code, whole) = (
                rest[2..2 + length].trim_matches(['-', '+']).trim(),
                &rest[..length + 4],
            );
            if close == "%}" && matches!(code, "raw" | "endraw") {
                self.is_raw = code == "raw";
            } else if close == "}}" && !placeholder::occurs_in(code) && !may_be_expression(code) {
                return Some(shortened(whole));
            }
            text = &rest[whole.len()..];
        }
        None
    }
}

/// Go's actions start with a dot or a dollar, or put a space between a function and its arguments.
fn may_be_expression(code: &str) -> bool {
    let mut words = code.split_whitespace();
    let (Some(first), second) = (words.next(), words.next()) else {
        return false;
    };
    let is_name = first.chars().all(char::is_alphanumeric) && first != "not";
    let is_call = is_name && second.is_some_and(|word| word.starts_with(['$', '"']) || word == ".");
    !is_call && !first.starts_with(['.', '$', '/'])
}

fn shortened(text: &str) -> &str {
    let line = text.lines().next().unwrap_or(text);
    &line[..line.floor_char_boundary(40)]
}
