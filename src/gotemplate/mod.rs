//! Go's `text/template` with the sprig functions: a parser that keeps positions, and an evaluator.

pub mod ast;
mod error;
pub mod flow;
mod function;
mod library;
mod strconv;
mod syntax;
mod text;

pub use ast::Template;
pub use error::{Error, ErrorKind};
pub use function::{Function, Type};
pub use syntax::{Options, parse};
