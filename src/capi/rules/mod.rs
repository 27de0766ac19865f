//! The rules for Cluster API, one in each file with its explanation. Rules never print, and never parse again.

mod prelude;

mod append_nests_list;
mod builtin_out_of_scope;
mod builtin_undefined;
pub mod class_missing;
mod comparison_impossible;
mod crd_violation;
mod enabled_if_ignored;
mod enabled_if_never_true;
pub mod field_invalid;
mod field_undefined;
mod field_unknown;
mod limit_exceeded;
mod name_invalid;
pub mod not_checked;
mod number_exponent;
mod output_garbled;
mod output_not_yaml;
mod override_drops_fields;
mod override_no_effect;
mod override_out_of_scope;
mod patch_invalid;
mod patch_overwrites;
mod patcher_fails;
mod path_missing;
mod reference_invalid;
mod schema_invalid;
pub mod scope_invalid;
mod scope_missing;
mod scope_too_wide;
mod selector_no_match;
pub mod template_fails;
mod template_syntax;
mod templates_missing;
mod topology_invalid;
mod type_mismatch;
mod use_out_of_scope;
mod value_absent;
mod value_invalid;
mod value_not_rendered;
mod value_required;
mod value_undefined;
mod variable_undefined;
mod variable_unused;

pub use prelude::{Check, Sighting, Subject};

/// In the order of the reference.
pub static CHECKS: &[Check] = &[
    field_invalid::CHECK,
    field_unknown::CHECK,
    name_invalid::CHECK,
    reference_invalid::CHECK,
    limit_exceeded::CHECK,
    patch_invalid::CHECK,
    selector_no_match::CHECK,
    template_syntax::CHECK,
    templates_missing::CHECK,
    schema_invalid::CHECK,
    not_checked::CHECK,
    scope_invalid::CHECK,
    scope_missing::CHECK,
    scope_too_wide::CHECK,
    use_out_of_scope::CHECK,
    variable_unused::CHECK,
    variable_undefined::CHECK,
    field_undefined::CHECK,
    builtin_undefined::CHECK,
    builtin_out_of_scope::CHECK,
    type_mismatch::CHECK,
    comparison_impossible::CHECK,
    enabled_if_never_true::CHECK,
    enabled_if_ignored::CHECK,
    value_not_rendered::CHECK,
    value_absent::CHECK,
    template_fails::CHECK,
    output_not_yaml::CHECK,
    output_garbled::CHECK,
    number_exponent::CHECK,
    path_missing::CHECK,
    append_nests_list::CHECK,
    patch_overwrites::CHECK,
    crd_violation::CHECK,
    patcher_fails::CHECK,
    class_missing::CHECK,
    topology_invalid::CHECK,
    value_undefined::CHECK,
    value_required::CHECK,
    value_invalid::CHECK,
    override_out_of_scope::CHECK,
    override_no_effect::CHECK,
    override_drops_fields::CHECK,
];
