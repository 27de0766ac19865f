//! Applies the user's ignore comments and rule levels to findings, each as it is made.

use super::Levels;
use super::ignore::Ignores;
use crate::finding::{Diagnostic, Secrets, Suppressions};
use crate::input::Comment;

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
            secrets,
            levels,
        }
    }

    /// The comments in some files that are broken, or that have hidden nothing so far.
    pub(super) fn findings_on_comments(&self, is_judged: impl Fn(&str) -> bool) -> Vec<Diagnostic> {
        let faults = self
            .ignores
            .faults
            .iter()
            .filter_map(|fault| self.apply(fault.clone()))
            .collect::<Vec<_>>();
        let unused = self
            .ignores
            .unused(self.levels)
            .filter_map(|finding| self.levels.apply(finding));
        faults
            .into_iter()
            .chain(unused)
            .filter(|finding| is_judged(finding.file()))
            .collect()
    }
}

impl Suppressions for UserSuppressions<'_> {
    fn apply(&self, finding: Diagnostic) -> Option<Diagnostic> {
        let mut finding = self.levels.apply(self.ignores.apply(finding)?)?;
        self.secrets.mask_finding(&mut finding);
        Some(finding)
    }

    fn secrets(&self) -> &Secrets {
        self.secrets
    }
}
