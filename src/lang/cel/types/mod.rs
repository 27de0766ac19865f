//! The type checker, which also estimates the cost of a rule as Kubernetes does.
//!
//! Whatever varscope does not know has the type `dyn`, which fits everything. So an error is
//! reported only where Kubernetes or kro is sure to find it too.
//!
//! `check` walks the expression and records the type of each node in `annotations`. `literals`
//! and `cost` then read those types.

mod annotations;
mod call_cost;
mod cel_type;
mod check;
mod cost;
mod error;
mod estimate;
mod literals;
mod overloads;

pub use super::signatures::Dialect;
pub use cel_type::{Fields, Shape, Type};
pub use check::{Environment, TypeCheck, check};
pub use overloads::type_of_sum;
