//! Parses Crossplane's field paths, such as `spec.rules[0].host` and
//! `metadata.labels[example.org/team]`.

use thiserror::Error;

use crate::text::Span;
use crate::value::{Path, Step};

/// A parsed field path.
#[derive(Debug, Default)]
pub struct FieldPath {
    /// `[*]` is parsed as the key `*`, because it is a wildcard in only some places.
    pub path: Path,
    /// The position of each step in the text.
    pub step_spans: Vec<Span>,
}

/// A syntax error in a field path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[error("{kind}")]
pub struct PathError {
    /// The position of the character that is wrong.
    pub offset: usize,
    pub kind: PathErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
pub enum PathErrorKind {
    #[error("it starts with a dot")]
    LeadingDot,
    #[error("it ends with a dot")]
    TrailingDot,
    #[error("it has two dots in a row")]
    DoubleDot,
    #[error("it has a dot before `[`")]
    DotBeforeBracket,
    #[error("this `]` has no matching `[`")]
    UnopenedBracket,
    #[error("this `[` is never closed")]
    UnclosedBracket,
    #[error("its brackets are nested")]
    NestedBrackets,
    #[error("its brackets are empty")]
    EmptyBrackets,
}

impl PathErrorKind {
    fn at(self, offset: usize) -> PathError {
        PathError { offset, kind: self }
    }
}

pub fn parse(text: &str) -> Result<FieldPath, PathError> {
    let mut parsed = FieldPath::default();
    let mut offset = 0;

    while let Some(byte) = text.as_bytes().get(offset) {
        let (step, end) = match byte {
            b'.' => {
                check_dot(text, offset)?;
                offset += 1;
                continue;
            }
            b']' => return Err(PathErrorKind::UnopenedBracket.at(offset)),
            b'[' => {
                let closing = closing_bracket(text, offset)?;
                (bracketed_step(&text[offset + 1..closing]), closing + 1)
            }
            _ => {
                let rest = &text[offset..];
                let length = rest.find(['.', '[', ']']).unwrap_or(rest.len());
                (Step::Key(rest[..length].into()), offset + length)
            }
        };
        parsed.path.0.push(step);
        parsed.step_spans.push(Span::new(offset, end));
        offset = end;
    }
    Ok(parsed)
}

/// Checks that the dot at `offset` stands between a step and a name.
fn check_dot(text: &str, offset: usize) -> Result<(), PathError> {
    if offset == 0 {
        return Err(PathErrorKind::LeadingDot.at(offset));
    }
    match text.as_bytes().get(offset + 1) {
        None => Err(PathErrorKind::TrailingDot.at(offset)),
        Some(b'.') => Err(PathErrorKind::DoubleDot.at(offset)),
        Some(b'[') => Err(PathErrorKind::DotBeforeBracket.at(offset)),
        Some(_) => Ok(()),
    }
}

/// Returns the offset of the `]` for the `[` at `opening`.
fn closing_bracket(text: &str, opening: usize) -> Result<usize, PathError> {
    let Some(length) = text[opening + 1..].find(['[', ']']) else {
        return Err(PathErrorKind::UnclosedBracket.at(opening));
    };
    let bracket = opening + 1 + length;
    if text[bracket..].starts_with('[') {
        return Err(PathErrorKind::NestedBrackets.at(bracket));
    }
    if length == 0 {
        return Err(PathErrorKind::EmptyBrackets.at(opening));
    }
    Ok(bracket)
}

/// Parses the text between brackets. It is an index if it is an unsigned 32-bit number.
fn bracketed_step(text: &str) -> Step {
    match text.parse::<u32>() {
        // Unlike Go, Rust accepts a plus sign in an unsigned number.
        Ok(index) if !text.starts_with('+') => Step::Index(index as usize),
        _ => Step::Key(text.trim_matches(['\'', '"']).into()),
    }
}

impl FieldPath {
    /// Turns each key `*` into a step that stands for every key or item.
    pub fn expand_wildcards(&mut self) {
        for step in &mut self.path.0 {
            if step.key() == Some("*") {
                *step = Step::Any;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{PathErrorKind, parse};
    use crate::value::Step;

    #[test]
    fn brackets_hold_an_index_or_a_key() {
        let key = |text: &str| Step::Key(text.into());
        for (text, last) in [
            ("a[0]", Step::Index(0)),
            ("a.0", key("0")),
            ("a['0']", key("0")),
            ("a[4294967296]", key("4294967296")),
            ("a[\"x.y/é\"]", key("x.y/é")),
            ("[a]b", key("b")),
        ] {
            assert_eq!(parse(text).unwrap().path.0, [key("a"), last], "{text}");
        }
    }

    #[test]
    fn an_error_points_to_the_character_that_is_wrong() {
        for (text, expected) in [
            (".a", PathErrorKind::LeadingDot.at(0)),
            ("a.", PathErrorKind::TrailingDot.at(1)),
            ("a..b", PathErrorKind::DoubleDot.at(1)),
            ("a.[0]", PathErrorKind::DotBeforeBracket.at(1)),
            ("a[]", PathErrorKind::EmptyBrackets.at(1)),
            ("a[b[0]]", PathErrorKind::NestedBrackets.at(3)),
            ("a[b", PathErrorKind::UnclosedBracket.at(1)),
            ("a]", PathErrorKind::UnopenedBracket.at(1)),
        ] {
            assert_eq!(parse(text).unwrap_err(), expected, "{text}");
        }
    }
}
