//! The entries of a front end's list of rules.

use crate::finding::Rule;

/// A rule together with the code that checks it. Each rule's file exports one as `CHECK`.
///
/// `Hook` is the front end's own type for that code, because each passes its rules another model.
pub struct Check<Hook> {
    pub rule: &'static Rule,
    pub hook: Hook,
}

impl<Hook> Check<Hook> {
    pub const fn new(rule: &'static Rule, hook: Hook) -> Check<Hook> {
        Check { rule, hook }
    }
}

/// Returns the rule of each check.
pub fn rules_of<Hook>(checks: &[Check<Hook>]) -> Vec<&'static Rule> {
    checks.iter().map(|check| check.rule).collect()
}
