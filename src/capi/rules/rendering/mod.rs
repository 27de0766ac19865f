//! Rules for what goes wrong when patches are applied to templates.

mod append_nests_list;
mod controller_fails;
mod crd_violation;
mod number_exponent;
mod object_rejected;
mod output_garbled;
mod output_key_repeated;
mod output_not_yaml;
mod patcher_fails;
mod path_missing;
mod rollout_endless;
mod template_fails;
mod value_not_rendered;
mod write_discarded;

use super::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    value_not_rendered::CHECK,
    template_fails::CHECK,
    output_not_yaml::CHECK,
    output_garbled::CHECK,
    output_key_repeated::CHECK,
    number_exponent::CHECK,
    path_missing::CHECK,
    append_nests_list::CHECK,
    crd_violation::CHECK,
    write_discarded::CHECK,
    controller_fails::CHECK,
    object_rejected::CHECK,
    rollout_endless::CHECK,
    patcher_fails::CHECK,
];
