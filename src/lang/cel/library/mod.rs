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
use super::outcome::{EvalError, Outcome};
use super::signatures;
use super::value::CelValue;

/// The `call` of one module. It returns `None` if it has no such function for those operands.
type Library = fn(&str, &[CelValue], &mut Budget) -> Outcome<Option<CelValue>>;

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
pub(super) fn call(name: &str, operands: &[CelValue], budget: &mut Budget) -> Outcome {
    // The length of a list is known without a pass over it, so it is not paid for.
    if let ("size", [CelValue::List(items) | CelValue::Set(items)]) = (name, operands) {
        return Ok(CelValue::Int(items.len() as i64));
    }

    let scan_cost: usize = operands.iter().map(CelValue::scan_cost).sum();
    budget.spend(2 + scan_cost)?;
    for library in LIBRARIES {
        if let Some(result) = library(name, operands, budget)? {
            return Ok(result);
        }
    }

    if signatures::is_function(name) {
        Err(EvalError::mismatch(&format!("`{name}`")))
    } else {
        Err(EvalError::unknown_name(name))
    }
}
