//! The Common Expression Language (CEL), as Kubernetes embeds it.
//!
//! A linter needs three things that CEL engines do not offer together: the span of every name,
//! values that are unknown, and a limit on the work done. A function that the evaluator does not
//! implement ends in [`EvalError::Unsupported`].
//!
//! [`parse`] turns text into an [`Expr`], which has three consumers:
//!
//! - [`evaluate`] computes its value, with the functions and operators of [`library`].
//! - [`types::check`] infers its type and estimates its cost, without any values.
//! - [`Bindings::reads`] lists the paths that it reads.

mod ast;
mod bindings;
mod budget;
mod evaluator;
mod lexer;
pub mod library;
mod names;
mod outcome;
mod parser;
mod quantity;
mod reads;
mod signatures;
mod syntax_error;
#[cfg(test)]
mod tests;
pub mod types;
mod value;

pub use ast::{Expr, ExprKind, Operator};
pub use bindings::{Bindings, CelRead};
pub use budget::Budget;
pub use evaluator::evaluate;
pub use names::{CONDITION_FIELDS, is_reserved, unescape};
pub use outcome::EvalError;
pub use parser::parse;
pub use syntax_error::{SyntaxError, SyntaxProblem};
pub use value::{CelValue, MapKey};
