//! Compares all classes of the two sides, and the templates that no class refers to.

use std::collections::BTreeSet;

use super::class_pairs::pairs;
use super::result::Notice;
use super::sides::{DiffSide, Sides, tolerance};
use super::unread::Unread;
use super::{class_api, class_settings, sample_clusters};
use crate::capi::check::check_unreferenced_templates;
use crate::capi::model::{Class, ClassId};
use crate::capi::rules;
use crate::capi::usage::AnalyzedClass;
use crate::finding::fingerprint::{Tolerance, new_findings};
use crate::finding::{Diagnostic, Severity};

/// What `check` finds on the classes.
#[derive(Clone, Copy)]
pub struct ClassFindings<'a> {
    /// The findings on each class, in the order of the classes.
    pub by_class: Sides<&'a [Vec<Diagnostic>]>,
    /// Whether the user has set the level of the rule with an id.
    pub has_level: &'a dyn Fn(&str) -> bool,
}

/// The inputs of the comparison.
pub struct ClassComparer<'a> {
    pub sides: Sides<DiffSide<'a>>,
    pub unread: &'a Unread<'a>,
    pub findings: ClassFindings<'a>,
    /// The new classes that have a Cluster. The others are tried with generated Clusters.
    pub used: &'a BTreeSet<ClassId>,
}

impl ClassComparer<'_> {
    /// The notices in the order of the classes' names, with the breaking ones of each class first.
    pub fn compare_all(&self) -> Vec<Notice> {
        let mut notices = Vec::new();
        for pair in pairs(self.sides) {
            let (analyzed, of_class) = match pair {
                (Some(old), Some(new)) => (new, self.changed(Sides { old, new })),
                (Some(old), None) => (old, self.removed(old)),
                (None, Some(new)) => (new, self.added(new)),
                (None, None) => continue,
            };
            for mut notice in of_class {
                notice.class = Some(analyzed.class.name().to_owned());
                notices.push(notice);
            }
        }
        notices.sort_by_cached_key(|notice| (notice.class.clone(), !notice.breaking));

        notices.extend(self.new_errors_in_unreferenced_templates());
        notices
    }

    fn changed(&self, analyzed: Sides<&AnalyzedClass>) -> Vec<Notice> {
        let classes = analyzed.map(|side| &side.class);
        let mut notices = class_api::compare(analyzed);
        notices.extend(class_settings::compare(classes));

        let old_errors = errors_of(self.findings.by_class.old, analyzed.old);
        let tolerance = tolerance(classes.map(api_versions));
        let new_errors = self.new_errors(&old_errors, analyzed.new, tolerance);

        // A template that only one side has cannot be compared, and may differ.
        let may_have_changed = !notices.is_empty() || classes.map(missing_templates).differ();
        if old_errors.iter().any(rules::is_admission_error) {
            // The old class was never stored, so no Cluster can depend on it.
            for notice in &mut notices {
                notice.breaking = false;
            }
        } else if may_have_changed && !self.used.contains(&analyzed.new.id) {
            let samples = sample_clusters::compare(self.sides, analyzed);
            notices.extend(samples.notices);
            // A new error already says why every Cluster fails.
            if let Some(mut failure) = samples.total_failure
                && new_errors.is_empty()
            {
                failure.breaking |= self.has_finding_at_default_level(analyzed.new);
                notices.push(failure);
            }
        }

        notices.extend(new_errors);
        notices
    }

    /// Whether `check` warns about a class, for a rule that the user has not ignored or lowered.
    fn has_finding_at_default_level(&self, new: &AnalyzedClass) -> bool {
        let mut findings = self.findings.by_class.new[new.id.index()].iter();
        findings.any(|finding| {
            finding.severity() != Severity::Note && !(self.findings.has_level)(finding.rule())
        })
    }

    fn removed(&self, old: &AnalyzedClass) -> Vec<Notice> {
        let document = &old.class.document;
        if self.unread.may_hide_new(&document.source.file).is_some() {
            return Vec::new();
        }
        let errors = errors_of(self.findings.by_class.old, old);
        let was_stored = !errors.iter().any(rules::is_admission_error);
        vec![Notice::harmless(document.location(), "the class is removed").breaking_if(was_stored)]
    }

    fn added(&self, new: &AnalyzedClass) -> Vec<Notice> {
        let document = &new.class.document;
        if self.unread.may_hide_old(&document.source.file).is_some() {
            return Vec::new();
        }
        let mut notices = vec![Notice::harmless(document.location(), "the class is added")];
        notices.extend(self.new_errors(&[], new, Tolerance::default()));
        notices
    }

    fn new_errors(
        &self,
        old_errors: &[Diagnostic],
        new: &AnalyzedClass,
        tolerance: Tolerance,
    ) -> Vec<Notice> {
        let errors = errors_of(self.findings.by_class.new, new);
        new_findings(old_errors, &errors, tolerance)
            .into_iter()
            // An error that affects a Cluster is reported with that Cluster.
            .filter(|error| error.detail.affected == 0)
            .map(Notice::of)
            .collect()
    }

    fn new_errors_in_unreferenced_templates(&self) -> Vec<Notice> {
        let findings = self
            .sides
            .map(|side| check_unreferenced_templates(side.classes, side.options));
        let api_versions = self.sides.map(|side| {
            let templates = side.classes.unreferenced_templates.iter();
            templates.map(|template| template.document.api_version())
        });
        new_findings(&findings.old, &findings.new, tolerance(api_versions))
            .into_iter()
            .filter(|finding| finding.is_error())
            .map(Notice::of)
            .collect()
    }
}

fn errors_of(findings: &[Vec<Diagnostic>], analyzed: &AnalyzedClass) -> Vec<Diagnostic> {
    let findings = findings[analyzed.id.index()].iter();
    let errors = findings.filter(|finding| finding.is_error());
    errors.cloned().collect()
}

/// The number of references to templates that are not among the inputs.
fn missing_templates(class: &Class) -> usize {
    let templates = class.templates.iter();
    templates
        .filter(|template| template.stored.is_none())
        .count()
}

/// The API versions of a class and of the templates that it refers to.
fn api_versions(class: &Class) -> impl Iterator<Item = &str> {
    let templates = class.templates.iter();
    let of_templates = templates.map(|template| &*template.api_version);
    of_templates.chain([class.document.api_version()])
}
