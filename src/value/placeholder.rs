//! clusterctl's `${VAR}` placeholders, each of which stands for an unknown value. So does a whole string that SOPS has
//! encrypted, or that is one Helm action.

use std::cell::Cell;

use super::Value;
use crate::limits;
use crate::text::Span;

/// One `${NAME<operation>}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placeholder<'a> {
    pub span: Span,
    pub name: &'a str,
    /// What follows the name, such as `:=default`.
    pub operation: &'a str,
}

/// The operation of `${#NAME}`.
pub const LENGTH: &str = "length";

thread_local! {
    static IS_LIVE: Cell<bool> = const { Cell::new(false) };
}

/// From now on nothing is a placeholder to this thread. It is for threads that serve only objects from an API server,
/// where `${HOME}` is just text.
pub fn take_all_text_literally() {
    IS_LIVE.set(true);
}

/// Whether another tool replaces the whole text before the object is applied.
pub fn is_sealed(text: &str) -> bool {
    let is_encrypted = || text.starts_with("ENC[AES256_GCM,") && text.ends_with(']');
    let is_action = || {
        let action = text
            .strip_prefix("{{")
            .and_then(|rest| rest.trim_end().strip_suffix("}}"));
        action.is_some_and(|action| !action.contains("}}") && is_helm_code(action))
    };
    (is_encrypted() || is_action()) && !IS_LIVE.get()
}

/// Whether a text is one placeholder and nothing else, or is sealed.
pub fn is_whole(text: &str) -> bool {
    let text = text.trim();
    is_sealed(text)
        || starting_at(text, 0).is_some_and(|found| found.span.end as usize == text.len())
}

/// Whether the code of a Go template action uses what only Helm has.
pub fn is_helm_code(action: &str) -> bool {
    const OBJECTS: [&str; 5] = [
        ".Values.",
        ".Release.",
        ".Chart.",
        ".Capabilities.",
        ".Files.",
    ];
    let starts_operand =
        |start: usize| start == 0 || action[..start].ends_with([' ', '(', '$', '-']);
    let mut operands = action
        .match_indices('.')
        .map(|(start, _)| start)
        .filter(|&start| starts_operand(start));
    operands.any(|start| {
        OBJECTS
            .iter()
            .any(|object| action[start..].starts_with(object))
    })
}

/// The placeholders of a text. `$${X}` is an escape, and so holds none.
pub fn find(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let start = offset + memchr::memchr(b'$', text.as_bytes().get(offset..)?)?;
            if let Some(placeholder) = starting_at(text, start) {
                offset = placeholder.span.end as usize;
                return Some(placeholder);
            }
            offset = start
                + if text[start..].starts_with("$$") {
                    2
                } else {
                    1
                };
        }
    })
}

pub fn starting_at(text: &str, start: usize) -> Option<Placeholder<'_>> {
    /// Keeps the search for a closing brace from making a hostile line quadratic.
    const LONGEST: usize = 4096;
    let body = text[start..text.floor_char_boundary(start + LONGEST)].strip_prefix("${")?;
    if let Some((name, _)) = body.strip_prefix('#').and_then(|rest| rest.split_once('}')) {
        let is_name =
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        let span = Span::new(start, start + name.len() + 4);
        return (is_name && !IS_LIVE.get()).then_some(Placeholder {
            span,
            name,
            operation: LENGTH,
        });
    }
    // clusterctl accepts spaces around a bare name.
    let named = body.trim_start_matches(' ');
    let (name, rest) =
        named.split_at(named.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    let bare = rest.trim_start_matches(' ').starts_with('}');
    let operated =
        named.len() == body.len() && rest.starts_with([':', '=', '#', '%', '/', '^', ',']);
    if name.is_empty() || !(bare || operated) || IS_LIVE.get() {
        return None;
    }
    let mut depth = 0;
    for (index, byte) in rest.bytes().enumerate() {
        match byte {
            b'{' if rest[..index].ends_with('$') && depth < limits::DEPTH => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b'}' => {
                let end = start + 2 + (body.len() - rest.len()) + index + 1;
                let operation = if bare { "" } else { &rest[..index] };
                return Some(Placeholder {
                    span: Span::new(start, end),
                    name,
                    operation,
                });
            }
            b'\n' | b'\r' => break,
            _ => {}
        }
    }
    None
}

pub fn default_of(operation: &str) -> Option<&str> {
    [":=", ":-", "=", ":?", ":+"]
        .iter()
        .find_map(|operator| operation.strip_prefix(operator))
}

pub fn occurs_in(text: &str) -> bool {
    // Most texts are a few bytes long, where a plain scan is the fastest.
    (text.bytes().fold(false, |seen, byte| seen | (byte == b'$')) && find(text).next().is_some())
        || is_sealed(text)
}

/// Whether a value is, or holds, a string with a placeholder.
pub fn occurs_within(value: &Value) -> bool {
    value.any(&|value| value.as_str().is_some_and(occurs_in))
}

/// The text with each `${X:=default}` written as `${X}`, since both stand for the same value.
pub fn canonical(text: &str) -> String {
    let mut result = String::new();
    let mut copied = 0;
    for placeholder in find(text) {
        if placeholder.operation.is_empty() || default_of(placeholder.operation).is_some() {
            result.extend([
                &text[copied..placeholder.span.start as usize],
                "${",
                placeholder.name,
                "}",
            ]);
            copied = placeholder.span.end as usize;
        }
    }
    result + &text[copied..]
}

/// Whether two texts are the same whatever their placeholders become.
pub fn same(a: &str, b: &str) -> bool {
    a == b || (occurs_in(a) && canonical(a) == canonical(b))
}

/// Like [`same`], for whole values.
pub fn same_value(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Str(a), Value::Str(b)) => same(a, b),
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| same_value(a, b))
        }
        (Value::Map(a), Value::Map(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same_value(a, b))
        }
        _ => a == b,
    }
}

/// Whether some values for the placeholders could make two texts the same.
pub fn may_equal(a: &str, b: &str) -> bool {
    fn fixed_ends(text: &str) -> Option<(&str, &str)> {
        if is_sealed(text) {
            return Some(("", ""));
        }
        let (first, last) = (find(text).next()?, find(text).last()?);
        Some((
            &text[..first.span.start as usize],
            &text[last.span.end as usize..],
        ))
    }
    match (fixed_ends(a), fixed_ends(b)) {
        (None, None) => a == b,
        (Some((start, end)), None) => b.starts_with(start) && b.ends_with(end),
        (None, Some((start, end))) => a.starts_with(start) && a.ends_with(end),
        (Some(a), Some(b)) => {
            (a.0.starts_with(b.0) || b.0.starts_with(a.0))
                && (a.1.ends_with(b.1) || b.1.ends_with(a.1))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_other_languages_hold_no_placeholder() {
        let names: Vec<_> = find("${A} $${B} $C ${d.e} ${F:-${G}} ${ H } ${I")
            .map(|found| found.name)
            .collect();
        assert_eq!(names, ["A", "F", "H"]);
    }

    #[test]
    fn a_default_does_not_change_which_value_is_meant() {
        assert!(same("${A:=x}-md", "${A}-md"));
        assert!(!same("${A}-md", "${B}-md"));
        assert!(may_equal("${A}-md", "blue-md"));
        assert!(!may_equal("${A}-md", "${B}-cp"));
    }
}
