//! Rules for what the API server and the webhooks of Cluster API reject.

mod definitions_conflict;
mod field_invalid;
mod field_unknown;
mod limit_exceeded;
mod name_invalid;
mod patch_invalid;
mod reference_invalid;
mod schema_invalid;
mod selector_no_match;
mod template_syntax;
mod topology_invalid;
mod value_invalid;
mod value_required;
mod value_undefined;
mod violation;
mod webhook_refuses;

use super::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    field_invalid::CHECK,
    field_unknown::CHECK,
    name_invalid::CHECK,
    reference_invalid::CHECK,
    limit_exceeded::CHECK,
    patch_invalid::CHECK,
    selector_no_match::CHECK,
    template_syntax::CHECK,
    schema_invalid::CHECK,
    topology_invalid::CHECK,
    value_undefined::CHECK,
    value_required::CHECK,
    value_invalid::CHECK,
    webhook_refuses::CHECK,
    definitions_conflict::CHECK,
];
