//! The operators and functions of CEL, and those that Kubernetes adds to it.
//!
//! Each module of functions has a `call`, which takes the name of a function and its operands. The
//! receiver of a method is the first operand.

mod conversions;
pub(super) mod format_string;
mod formats;
pub(super) mod lists;
pub mod network;
pub(super) mod operators;
mod optionals;
mod printing;
mod quantities;
pub(super) mod semver;
mod strings;
pub mod time;
pub mod url;

use super::budget::Budget;
use super::eval::{Outcome, Stop, not_a};
use super::signatures;
use super::value::Val;

/// The `call` of one module. It returns `None` if it has no such function for those operands.
type Library = fn(&str, &[Val], &mut Budget) -> Outcome<Option<Val>>;

const LIBRARIES: [Library; 11] = [
    conversions::call,
    optionals::call,
    formats::call,
    printing::call,
    strings::call,
    lists::call,
    url::call,
    network::call,
    quantities::call,
    semver::call,
    time::call,
];

/// Calls a function by its name.
pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome {
    // The length of a list is known without a pass over it, so it is not paid for.
    if let ("size", [Val::List(items) | Val::Set(items)]) = (name, operands) {
        return Ok(Val::Int(items.len() as i64));
    }

    let scan_cost: usize = operands.iter().map(Val::scan_cost).sum();
    budget.spend(2 + scan_cost)?;
    for library in LIBRARIES {
        if let Some(result) = library(name, operands, budget)? {
            return Ok(result);
        }
    }

    if signatures::is_function(name) {
        Err(Stop::mismatch(&format!("`{name}`")))
    } else {
        Err(Stop::unknown_name(name))
    }
}
