//! Rules for configuration that Cluster API admits and reconciles, but that stops a node.

mod flag_unknown;
mod jinja_invalid;
mod node_label_refused;
mod warnings;

use crate::capi::rules::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[
    flag_unknown::CHECK,
    node_label_refused::CHECK,
    jinja_invalid::CHECK,
];
