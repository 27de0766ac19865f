//! Go's `text/template` with the sprig functions, as Cluster API and Crossplane run it.
//!
//! [`parse`] turns text into a [`Template`], whose nodes keep their positions. From there,
//! [`Template::execute`] renders it with some data, and [`flow`] finds what it reads without any.
//!
//! | Module | Job |
//! |---|---|
//! | `syntax`, `ast` | The lexer and the parser, and the tree that they build |
//! | `eval` | Runs the tree |
//! | `library` | The functions that a template can call |
//! | `function`, `call` | The signature of a function, and the arguments of one call |
//! | `runtime` | Values, and the memory and the budget of one execution |
//! | `format`, `strconv`, `text`, `time` | Go's `fmt`, `strconv`, strings and `time` |
//! | `pattern`, `version` | Compiled regular expressions, and sprig's versions |
//!
//! The output matches Go's byte for byte, quirks included. `scripts/differential` compares the two.

pub mod ast;
mod call;
mod error;
mod eval;
pub mod flow;
mod format;
mod function;
mod library;
mod output;
mod pattern;
mod runtime;
mod strconv;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
mod time;
mod version;

pub use ast::Template;
pub use error::{Error, ErrorKind};
pub use format::quote;
pub use function::{Function, Type};
pub use output::{Note, NoteKind, Output};
pub use syntax::{Options, parse};
