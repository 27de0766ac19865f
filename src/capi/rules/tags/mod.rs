//! Rules for the tags that declare the scopes of variables.

pub mod scope_invalid;
mod scope_missing;

use super::check::Check;

/// The rules of this group, in the order in which the documentation lists them.
pub static CHECKS: &[Check] = &[scope_invalid::CHECK, scope_missing::CHECK];
