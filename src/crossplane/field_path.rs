//! Field paths such as `spec.rules[0].host` and `metadata.labels[example.org/team]`.

use crate::text::Span;
use crate::value::{Path, Step};

#[derive(Debug, Default)]
pub struct FieldPath {
    /// `[*]` is the key `*`, because it expands in only some places.
    pub path: Path,
    pub step_spans: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Malformed {
    pub offset: usize,
    pub reason: &'static str,
}

pub fn parse(text: &str) -> Result<FieldPath, Malformed> {
    let (mut parsed, mut offset) = (FieldPath::default(), 0);
    let refuse = |offset, reason| Err(Malformed { offset, reason });
    while let Some(&byte) = text.as_bytes().get(offset) {
        let (step, end) = match byte {
            b']' => return refuse(offset, "this `]` closes nothing"),
            b'.' => match text.as_bytes().get(offset + 1) {
                _ if offset == 0 => return refuse(offset, "it starts with a dot"),
                None => return refuse(offset, "it ends with a dot"),
                Some(b'.') => return refuse(offset, "it has two dots in a row"),
                Some(b'[') => return refuse(offset, "it has a dot before `[`"),
                Some(_) => {
                    offset += 1;
                    continue;
                }
            },
            b'[' => match text[offset + 1..]
                .find(['[', ']'])
                .map(|length| offset + 1 + length)
            {
                None => return refuse(offset, "this `[` is never closed"),
                Some(end) if text[end..].starts_with('[') => {
                    return refuse(end, "its brackets are nested");
                }
                Some(end) if end == offset + 1 => return refuse(offset, "its brackets are empty"),
                Some(end) => (bracketed(&text[offset + 1..end]), end + 1),
            },
            _ => {
                let end = text[offset..]
                    .find(['.', '[', ']'])
                    .map_or(text.len(), |length| offset + length);
                (Step::Key(text[offset..end].into()), end)
            }
        };
        parsed.path.0.push(step);
        parsed.step_spans.push(Span::new(offset, end));
        offset = end;
    }
    Ok(parsed)
}

fn bracketed(text: &str) -> Step {
    match text.parse::<u32>() {
        Ok(index) if !text.starts_with('+') => Step::Index(index as usize),
        _ => Step::Key(text.trim_matches(['\'', '"']).into()),
    }
}

impl FieldPath {
    pub fn with_wildcards(mut self) -> FieldPath {
        self.path
            .0
            .iter_mut()
            .filter(|step| step.key() == Some("*"))
            .for_each(|step| *step = Step::Any);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
    fn a_malformed_path_is_refused_at_its_fault() {
        for (text, offset) in [
            (".a", 0),
            ("a.", 1),
            ("a..b", 1),
            ("a.[0]", 1),
            ("a[]", 1),
            ("a[b[0]]", 3),
            ("a[b", 1),
            ("a]", 1),
        ] {
            assert_eq!(parse(text).unwrap_err().offset, offset, "{text}");
        }
    }
}
