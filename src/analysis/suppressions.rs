//! Applies the user's ignore comments and rule levels to each finding as it is made, and masks the
//! secrets in it.

use super::ignore::Ignores;
use super::levels::Levels;
use crate::finding::{Diagnostic, Secrets, Suppressions};
use crate::input::Comment;

/// The suppressions that come from the inputs and the settings of a run.
pub struct UserSuppressions<'a> {
    ignores: Ignores<'a>,
    levels: &'a Levels,
    secrets: &'a Secrets,
}

impl<'a> UserSuppressions<'a> {
    pub(super) fn new(
        comments: impl Iterator<Item = &'a Comment>,
        levels: &'a Levels,
        secrets: &'a Secrets,
    ) -> UserSuppressions<'a> {
        UserSuppressions {
            ignores: Ignores::new(comments),
            levels,
            secrets,
        }
    }

    /// Returns the findings on the comments that are invalid, or that have hidden nothing so far.
    pub(super) fn findings_on_comments(&self) -> Vec<Diagnostic> {
        // A comment can hide the finding on an invalid one, and then counts as used.
        let mut findings = Vec::new();
        for finding in &self.ignores.invalid {
            findings.extend(self.apply(finding.clone()));
        }
        for finding in self.ignores.unused(self.levels) {
            findings.extend(self.levels.apply(finding));
        }
        findings
    }
}

impl Suppressions for UserSuppressions<'_> {
    fn apply(&self, finding: Diagnostic) -> Option<Diagnostic> {
        let finding = self.ignores.apply(finding)?;
        let mut finding = self.levels.apply(finding)?;
        self.secrets.mask_finding(&mut finding);
        Some(finding)
    }

    fn secrets(&self) -> &Secrets {
        self.secrets
    }
}
