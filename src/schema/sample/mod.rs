//! Generates values that are valid for a schema, the same on every run.
//!
//! [`minimal`] and [`full`] satisfy the keywords. [`repaired`] then adjusts such a value until the
//! CEL rules hold too.

mod generate;
mod pattern;
mod repair;
mod scalars;

pub use generate::{full, minimal};
pub use repair::{MAX_TRIES, satisfy_rules};
