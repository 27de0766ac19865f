//! YAML as Kubernetes reads it: YAML 1.1 scalars, aliases, merge keys, and the last of two equal keys.

mod build;
mod edit;
pub mod emit;
mod mask;
mod node;
mod offsets;
mod outline;
mod scalar;
mod simple;
#[cfg(test)]
mod tests;

pub use edit::Editor;
pub use node::{Content, Entry, Node, Style};
pub use offsets::Offsets;
pub use outline::Outline;

use crate::text::Span;
use crate::value::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Parsed {
    pub root: Node,
    /// Keys written twice in one mapping: the one that loses, and the one that wins.
    pub duplicates: Vec<(Span, Span)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub span: Span,
    pub message: String,
}

/// Parses the first document of a text. Placeholders may stand where YAML would not take their braces.
pub fn parse(text: &str) -> Result<Parsed, SyntaxError> {
    mask::parse_with_placeholders(text)
}

/// Parses one document of a file, with the separator that may stand before it.
pub fn parse_document(text: &str) -> Result<Parsed, SyntaxError> {
    let Some((line, rest)) = text
        .strip_prefix("---")
        .and_then(|text| text.split_once('\n'))
    else {
        return parse(text);
    };
    // kubectl takes the separator's line away, so a comment may touch the dashes, and a byte order mark may follow.
    // Blanks of the same length keep every position.
    let body = rest.strip_prefix('\u{feff}').unwrap_or(rest);
    let is_bare = line.trim().is_empty() || line.trim_start().starts_with('#');
    if is_bare && (line.starts_with('#') || body.len() < rest.len()) {
        return parse(&format!(
            "{}\n{body}",
            " ".repeat(text.len() - body.len() - 1)
        ));
    }
    parse(text)
}

/// Whether the shortcut, if it takes the text, gives what the full parser gives.
#[cfg(any(test, fuzzing))]
pub fn parsers_agree(text: &str) -> bool {
    simple::parse(text).is_none_or(|root| {
        build::parse(text, &|_, _| None)
            == Ok(Parsed {
                root,
                duplicates: Vec::new(),
            })
    })
}

/// Parses text that a program wrote, where positions do not matter and go-yaml's strictness about tabs does.
pub fn parse_output(text: &str) -> Result<Value, SyntaxError> {
    let value = parse(text)?.root.to_value();
    if text.contains('\t') && !crate::value::placeholder::occurs_in(text) {
        let first = serde_yaml::Deserializer::from_str(text).next();
        if let Some(Err(error)) =
            first.map(<serde::de::IgnoredAny as serde::Deserialize>::deserialize)
        {
            let offset = error.location().map_or(0, |location| location.index());
            return Err(SyntaxError {
                span: Span::new(offset, offset),
                message: build::TAB_MESSAGE.to_owned(),
            });
        }
    }
    Ok(value)
}
