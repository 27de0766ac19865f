//! The Common Expression Language, as Kubernetes embeds it.
//!
//! A linter needs three things that CEL engines do not offer together: the span of every name, values that are
//! unknown, and a bound on the work done. A function that the evaluator does not know ends in
//! [`Stop::Unsupported`].

mod ast;
mod eval;
mod lexer;
pub mod library;
mod names;
mod operators;
mod parser;
mod reads;
#[cfg(test)]
mod tests;
pub mod types;
mod value;

pub use ast::{Expr, Kind, Operator};
pub use eval::{Budget, Stop, evaluate};
pub use names::{CONDITION_FIELDS, is_reserved, unescape};
pub use parser::{SyntaxError, parse};
pub use reads::{Bindings, CelRead};
pub use value::{Key, Val};
