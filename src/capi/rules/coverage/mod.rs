//! Rules that report what could not be checked, and why.

pub mod class_missing;
pub mod not_checked;
mod schema_missing;
mod templates_missing;

use super::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    class_missing::CHECK,
    templates_missing::CHECK,
    schema_missing::CHECK,
    not_checked::CHECK,
];
