//! Rules that compare the scope of each variable with its reads and overrides.

mod override_drops_fields;
mod override_effect;
mod override_no_effect;
mod override_out_of_scope;
mod scope_too_wide;
mod use_out_of_scope;
mod variable_unused;

use super::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    scope_too_wide::CHECK,
    use_out_of_scope::CHECK,
    variable_unused::CHECK,
    override_out_of_scope::CHECK,
    override_no_effect::CHECK,
    override_drops_fields::CHECK,
];
