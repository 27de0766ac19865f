//! What could not be checked, and why.

pub mod class_missing;
pub mod not_checked;
mod templates_missing;

use super::Check;

/// In the order of the reference.
pub static CHECKS: &[Check] = &[
    class_missing::CHECK,
    templates_missing::CHECK,
    not_checked::CHECK,
];
