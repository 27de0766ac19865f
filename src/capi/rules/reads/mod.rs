//! Rules for the variables and builtins that patches read.

mod builtin_out_of_scope;
mod builtin_undefined;
mod comparison_impossible;
mod enabled_if_always_true;
mod enabled_if_ignored;
mod enabled_if_never_true;
mod field_undefined;
mod patch_overwrites;
mod type_mismatch;
mod value_absent;
mod variable_undefined;

use super::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    variable_undefined::CHECK,
    field_undefined::CHECK,
    builtin_undefined::CHECK,
    builtin_out_of_scope::CHECK,
    type_mismatch::CHECK,
    comparison_impossible::CHECK,
    enabled_if_never_true::CHECK,
    enabled_if_always_true::CHECK,
    enabled_if_ignored::CHECK,
    value_absent::CHECK,
    patch_overwrites::CHECK,
];
