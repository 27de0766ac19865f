//! Go's `text/template` with the sprig functions: a parser that keeps positions, and an evaluator.

pub mod ast;
mod error;
mod eval;
pub mod flow;
mod format;
mod function;
mod library;
mod output;
mod runtime;
mod strconv;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod version;

pub use super::duration;
pub use ast::Template;
pub use error::{Error, ErrorKind};
pub use format::quote;
pub use function::{Function, Type};
pub use output::{Note, NoteKind, Output};
pub use syntax::{Options, parse};
