//! Finds text that another tool replaces before an object is applied, so its value is unknown.
//!
//! This is mainly clusterctl's `${VAR}` placeholders. A string that SOPS has encrypted, or that
//! consists of one Helm action, is unknown as a whole.
//!
//! These functions look only at the text. Whether a document can have placeholders at all is its
//! [`TextMode`](super::TextMode).

use std::iter;

use memchr::memchr;

use super::Value;
use crate::limits;
use crate::text::Span;

/// One placeholder, such as `${NAME}` or `${NAME:=default}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placeholder<'a> {
    pub span: Span,
    pub name: &'a str,
    /// The text after the name, such as `:=default`.
    pub operation: &'a str,
}

/// The operation of `${#NAME}`, which stands for the length of the value.
pub const LENGTH_OPERATION: &str = "length";

/// Bounds the search for a closing brace, which would be quadratic on a line full of `${`.
const MAX_PLACEHOLDER_BYTES: usize = 4096;

/// The operators that clusterctl treats as introducing a default value.
const DEFAULT_OPERATORS: [&str; 5] = [":=", ":-", "=", ":?", ":+"];

/// The built-in objects that a Helm template has and other Go templates lack.
const HELM_OBJECTS: [&str; 5] = [
    ".Values.",
    ".Release.",
    ".Chart.",
    ".Capabilities.",
    ".Files.",
];

/// Whether SOPS or Helm replaces the whole text before the object is applied.
pub fn is_sops_or_helm_value(text: &str) -> bool {
    is_sops_encrypted(text) || is_one_helm_action(text)
}

fn is_sops_encrypted(text: &str) -> bool {
    text.starts_with("ENC[AES256_GCM,") && text.ends_with(']')
}

fn is_one_helm_action(text: &str) -> bool {
    let Some(rest) = text.strip_prefix("{{") else {
        return false;
    };
    let Some(action) = rest.trim_end().strip_suffix("}}") else {
        return false;
    };
    !action.contains("}}") && is_helm_code(action)
}

/// Whether the code of a Go template action uses one of Helm's built-in objects.
pub fn is_helm_code(action: &str) -> bool {
    for (offset, _) in action.match_indices('.') {
        let (before, operand) = action.split_at(offset);

        // In `.chart.Values.x`, `.Values` is an ordinary field and not Helm's object.
        let starts_operand = before.is_empty() || before.ends_with([' ', '(', '$', '-']);
        if starts_operand
            && HELM_OBJECTS
                .iter()
                .any(|object| operand.starts_with(object))
        {
            return true;
        }
    }
    false
}

/// Whether a text is exactly one placeholder, or is replaced as a whole by SOPS or Helm.
pub fn is_entirely_unknown(text: &str) -> bool {
    let text = text.trim();
    if is_sops_or_helm_value(text) {
        return true;
    }
    parse_at(text, 0).is_some_and(|placeholder| placeholder.span.end as usize == text.len())
}

/// Returns the placeholders of a text, in order. `$${X}` is an escape and not a placeholder.
pub fn find(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut offset = 0;
    iter::from_fn(move || {
        let placeholder = find_next(text, offset)?;
        offset = placeholder.span.end as usize;
        Some(placeholder)
    })
}

fn find_next(text: &str, mut offset: usize) -> Option<Placeholder<'_>> {
    loop {
        let dollar = offset + memchr(b'$', text.as_bytes().get(offset..)?)?;
        if let Some(placeholder) = parse_at(text, dollar) {
            return Some(placeholder);
        }
        let is_escape = text[dollar..].starts_with("$$");
        offset = if is_escape { dollar + 2 } else { dollar + 1 };
    }
}

/// Parses the placeholder that starts at the offset `start`, if there is one.
pub fn parse_at(text: &str, start: usize) -> Option<Placeholder<'_>> {
    let search_end = text.floor_char_boundary(start + MAX_PLACEHOLDER_BYTES);
    let body = text[start..search_end].strip_prefix("${")?;
    if let Some(after_hash) = body.strip_prefix('#') {
        return length_placeholder(after_hash, start);
    }

    // clusterctl accepts spaces around a name, but only if no operation follows.
    let trimmed_body = body.trim_start_matches(' ');
    let has_leading_space = trimmed_body.len() < body.len();
    let name_end = trimmed_body.find(|character| !is_name_character(character))?;
    let (name, after_name) = trimmed_body.split_at(name_end);
    let is_bare = after_name.trim_start_matches(' ').starts_with('}');
    let has_operation =
        !has_leading_space && after_name.starts_with([':', '=', '#', '%', '/', '^', ',']);
    if name.is_empty() || !(is_bare || has_operation) {
        return None;
    }

    let closing_brace = find_closing_brace(after_name)?;
    let after_name_start = search_end - after_name.len();
    let operation = if is_bare {
        ""
    } else {
        &after_name[..closing_brace]
    };
    Some(Placeholder {
        span: Span::new(start, after_name_start + closing_brace + 1),
        name,
        operation,
    })
}

/// Parses the rest of a `${#NAME}` that starts at the offset `start`.
fn length_placeholder(after_hash: &str, start: usize) -> Option<Placeholder<'_>> {
    let (name, _) = after_hash.split_once('}')?;
    if name.is_empty() || !name.chars().all(is_name_character) {
        return None;
    }
    Some(Placeholder {
        span: Span::new(start, start + "${#}".len() + name.len()),
        name,
        operation: LENGTH_OPERATION,
    })
}

fn is_name_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Finds the `}` on this line that closes a placeholder, skipping the placeholders nested in it.
fn find_closing_brace(text: &str) -> Option<usize> {
    let mut depth = 0;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'{' if text[..offset].ends_with('$') && depth < limits::DEPTH => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b'}' => return Some(offset),
            b'\n' | b'\r' => return None,
            _ => {}
        }
    }
    None
}

/// Returns the default value in an operation such as `:=default`.
pub fn default_value(operation: &str) -> Option<&str> {
    DEFAULT_OPERATORS
        .iter()
        .find_map(|operator| operation.strip_prefix(operator))
}

/// Whether any part of a text is unknown.
pub fn occurs_in(text: &str) -> bool {
    // Most texts are a few bytes long, and for those a scan without branches is fastest.
    let mut has_dollar = false;
    for byte in text.bytes() {
        has_dollar |= byte == b'$';
    }
    (has_dollar && find_next(text, 0).is_some()) || is_sops_or_helm_value(text)
}

/// Whether a value is, or contains, a string with an unknown part.
pub fn occurs_within(value: &Value) -> bool {
    value.any(&|value| value.as_str().is_some_and(occurs_in))
}

/// Rewrites each `${X:=default}` in a text to `${X}`, because both stand for the same value.
pub fn without_defaults(text: &str) -> String {
    let mut result = String::new();
    let mut copied_to = 0;
    for placeholder in find(text) {
        // Any other operation, such as `${X^^}`, changes the value and has to stay.
        if placeholder.operation.is_empty() || default_value(placeholder.operation).is_some() {
            result.push_str(&text[copied_to..placeholder.span.start as usize]);
            result.push_str("${");
            result.push_str(placeholder.name);
            result.push('}');
            copied_to = placeholder.span.end as usize;
        }
    }
    result.push_str(&text[copied_to..]);
    result
}

/// Whether two texts are equal whatever values their placeholders get.
pub fn always_equal(left: &str, right: &str) -> bool {
    left == right || (occurs_in(left) && without_defaults(left) == without_defaults(right))
}

/// Whether two values are equal whatever values their placeholders get.
pub fn values_always_equal(left: &Value, right: &Value) -> bool {
    let is_same_pair = |(left, right): (&Value, &Value)| values_always_equal(left, right);
    match (left, right) {
        (Value::Str(left), Value::Str(right)) => always_equal(left, right),
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right.iter()).all(is_same_pair)
        }
        (Value::Map(left), Value::Map(right)) => {
            left.keys().eq(right.keys()) && left.values().zip(right.values()).all(is_same_pair)
        }
        _ => left == right,
    }
}

/// Whether some values for the placeholders could make two texts equal.
pub fn may_equal(left: &str, right: &str) -> bool {
    match (Pattern::from_text(left), Pattern::from_text(right)) {
        (None, None) => left == right,
        (Some(pattern), None) => pattern.matches(right),
        (None, Some(pattern)) => pattern.matches(left),
        (Some(left), Some(right)) => left.overlaps(&right),
    }
}

/// The known text before the first placeholder and after the last. The middle can be anything.
#[derive(Default)]
struct Pattern<'a> {
    prefix: &'a str,
    suffix: &'a str,
}

impl Pattern<'_> {
    /// Returns `None` if the whole text is known.
    fn from_text(text: &str) -> Option<Pattern<'_>> {
        if is_sops_or_helm_value(text) {
            return Some(Pattern::default());
        }
        let mut placeholders = find(text);
        let first = placeholders.next()?;
        let last = placeholders.last().unwrap_or(first);
        Some(Pattern {
            prefix: &text[..first.span.start as usize],
            suffix: &text[last.span.end as usize..],
        })
    }

    fn matches(&self, text: &str) -> bool {
        text.starts_with(self.prefix) && text.ends_with(self.suffix)
    }

    /// Whether some text matches both patterns.
    fn overlaps(&self, other: &Pattern) -> bool {
        let prefixes_agree =
            self.prefix.starts_with(other.prefix) || other.prefix.starts_with(self.prefix);
        let suffixes_agree =
            self.suffix.ends_with(other.suffix) || other.suffix.ends_with(self.suffix);
        prefixes_agree && suffixes_agree
    }
}

#[cfg(test)]
mod tests {
    use super::{always_equal, find, may_equal};

    #[test]
    fn escapes_and_other_languages_are_not_placeholders() {
        let names: Vec<_> = find("${A} $${B} $C ${d.e} ${F:-${G}} ${ H } ${I")
            .map(|placeholder| placeholder.name)
            .collect();
        assert_eq!(names, ["A", "F", "H"]);
    }

    #[test]
    fn a_default_does_not_change_which_value_is_meant() {
        assert!(always_equal("${A:=x}-md", "${A}-md"));
        assert!(!always_equal("${A}-md", "${B}-md"));
        assert!(may_equal("${A}-md", "blue-md"));
        assert!(!may_equal("${A}-md", "${B}-cp"));
    }
}
