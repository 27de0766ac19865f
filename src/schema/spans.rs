//! Where in the YAML a problem with a schema or a value is reported.

use crate::text::Span;
use crate::yaml::Node;

/// The first key of a mapping, which is enough to point at it. Any other node is taken whole.
pub(super) fn first_key_span(node: &Node) -> Span {
    match node.entries().first() {
        Some(entry) => entry.key_span,
        None => node.span,
    }
}

/// A key of a mapping, or the whole node if it does not have that key.
pub(super) fn key_span(node: &Node, key: &str) -> Span {
    node.entry(key).map_or(node.span, |entry| entry.key_span)
}
