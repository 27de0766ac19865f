//! The functions of CEL and of Kubernetes. A receiver is the first operand.

mod conversions;
mod formats;
mod lists;
pub mod network;
pub mod printing;
mod quantity;
pub(super) mod semver;
mod strings;
pub mod time;

use super::eval::Outcome;
use super::{Budget, Stop, Val, types};
pub(super) use lists::sorted;
pub use quantity::Quantity;

/// None when the library has no function of that name for those operands.
type Library = fn(&str, &[Val], &mut Budget) -> Outcome<Option<Val>>;

const LIBRARIES: [Library; 9] = [
    conversions::call,
    formats::call,
    printing::call,
    strings::call,
    lists::call,
    network::call,
    quantity::call,
    semver::call,
    time::call,
];

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome {
    if let ("size", [Val::List(items) | Val::Set(items)]) = (name, operands) {
        return Ok(Val::Int(items.len() as i64));
    }
    budget.spend(2 + operands.iter().map(Val::weight).sum::<usize>())?;
    for library in LIBRARIES {
        if let Some(result) = library(name, operands, budget)? {
            return Ok(result);
        }
    }
    if types::is_function(name) {
        return Err(Stop::mismatch(&format!("`{name}`")));
    }
    Err(Stop::Unsupported(format!("`{name}` is not known")))
}

fn not_a(what: &str, text: &str) -> Stop {
    Stop::Failed(format!("\"{text:.60}\" is not {what}"))
}
