//! Parses the text of a template into its syntax tree.
//!
//! It rejects what Go rejects, and also nesting deeper than [`crate::limits::DEPTH`]. `parser` has
//! the state, to which `nodes` and `pipeline` each add the methods for one level of the tree.

mod error;
mod lexer;
mod nodes;
mod number;
mod options;
mod parser;
mod pipeline;
#[cfg(test)]
mod tests;

use super::ast::Template;
use super::error::Error;
pub use options::Options;
use parser::Parser;

/// Parses a template, and stops at the first error.
pub fn parse(text: &str, options: &Options) -> Result<Template, Error> {
    let mut parser = Parser::new(text, options)?;
    let root = parser.parse_root()?;

    Ok(Template {
        root,
        definitions: parser.definitions.into_values().collect(),
        mutates_maps: parser.mutates,
        text_mode: options.text_mode,
    })
}
