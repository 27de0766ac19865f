//! Rules for configuration that Cluster API admits and reconciles, but that stops a node.

mod assignment_split;
mod class_flags;
mod file_template_invalid;
mod flag_unknown;
mod jinja_invalid;
mod node_label_refused;
mod pod_network_too_small;
mod warnings;

use crate::capi::rules::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    flag_unknown::CHECK,
    node_label_refused::CHECK,
    jinja_invalid::CHECK,
    file_template_invalid::CHECK,
    pod_network_too_small::CHECK,
    assignment_split::CHECK,
];
