//! Applies the user's ignore comments and rule levels to each finding as it is made, and masks the
//! secrets in it.

use rustc_hash::FxHashMap;

use super::ignore::Ignores;
use super::levels::Levels;
use crate::finding::{Diagnostic, Secrets, Severity, Suppressions};
use crate::input::{Comment, Index};
use crate::text::Location;

/// The suppressions that come from the inputs and the settings of a run.
pub struct UserSuppressions<'a> {
    ignores: Ignores<'a>,
    levels: &'a Levels,
    secrets: &'a Secrets,
    /// The builds whose settings are partly unknown, each with the file of its known settings.
    partly_known_builds: FxHashMap<&'a str, &'a str>,
}

impl<'a> UserSuppressions<'a> {
    pub(super) fn new(
        comments: impl Iterator<Item = &'a Comment>,
        levels: &'a Levels,
        secrets: &'a Secrets,
        index: &'a Index,
    ) -> UserSuppressions<'a> {
        let mut partly_known_builds = FxHashMap::default();
        for build in &index.builds {
            if let Some(file) = &build.partial_settings_file {
                partly_known_builds.insert(&*build.name, &**file);
            }
        }
        UserSuppressions {
            ignores: Ignores::new(comments),
            levels,
            secrets,
            partly_known_builds,
        }
    }

    /// Whether an unknown setting of a build may make a finding go away.
    fn may_depend_on_unknown(&self, finding: &Diagnostic) -> bool {
        let is_in_doubt = |location: &Location| {
            let build = location.build.as_deref();
            let known_file = build.and_then(|name| self.partly_known_builds.get(name));
            known_file.is_some_and(|known_file| **known_file != *location.file)
        };
        // A finding on a class has the Cluster that runs into it as a label.
        let mut labels = finding.labels().iter();
        is_in_doubt(&finding.location) || labels.any(|label| is_in_doubt(&label.location))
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
        let mut finding = self.ignores.apply(finding)?;
        if finding.is_error() && self.may_depend_on_unknown(&finding) {
            finding.detail_mut().severity = Severity::Warning;
        }
        let mut finding = self.levels.apply(finding)?;
        self.secrets.mask_finding(&mut finding);
        Some(finding)
    }

    fn secrets(&self) -> &Secrets {
        self.secrets
    }
}
