//! Reads, writes and edits YAML, with a source span for every node.
//!
//! YAML is read as Kubernetes reads it: scalars have their YAML 1.1 types, aliases and merge keys
//! are expanded, and the last of two equal keys wins.
//!
//! [`parse()`] tries `fast_path` first and falls back to `full_parser`. If a `${VAR}` placeholder
//! breaks the syntax, `mask` hides the placeholders and parses the text again.

#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub mod edit;
pub mod emit;
mod error;
mod fast_path;
mod full_parser;
mod mask;
mod node;
mod offsets;
mod outline;
mod parse;
mod scalar;
#[cfg(test)]
mod tests;
mod tree_builder;

#[cfg(feature = "cli")]
pub use edit::Editor;
pub use error::SyntaxError;
pub use node::{Content, Entry, Node, ParsedDocument, Style};
pub use offsets::ScalarOffsets;
pub use outline::SpanIndex;
#[cfg(any(test, fuzzing))]
pub use parse::parsers_agree;
pub use parse::{
    parse, parse_as, parse_document, parse_document_as, parse_output, parse_output_as,
};
