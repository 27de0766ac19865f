//! Runs every rule over an analysis, and gives the findings as the user is to see them.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use super::affected::{AffectedClusters, CauseObserver, Observed};
use super::suppressions::UserSuppressions;
use super::{Analysis, input_rules};
use crate::capi::check::{self, CheckMode, Observer};
use crate::capi::reconcile::Options;
use crate::capi::topology::Patchers;
use crate::finding::{Coverage, Diagnostic, Secrets, Severity, Suppressions};
use crate::input::{Index, LoadError};

/// What to check. The default is all of the inputs.
#[derive(Clone, Copy, Default)]
pub struct Job<'a> {
    pub patchers: Option<&'a dyn Patchers>,
    pub mode: CheckMode,
    /// Other inputs, whose Clusters take the place of those of the analysis.
    pub clusters: Option<&'a Index>,
    /// Whether each template comes with a log of what was written to it.
    pub record_trace: bool,
}

#[derive(Default)]
pub struct Findings {
    /// After ignore comments and levels, in the order of files and lines.
    pub diagnostics: Vec<Diagnostic>,
    /// Those of them that are on each ClusterClass and its templates.
    pub of_classes: Vec<Vec<Diagnostic>>,
    /// What to tell the user about the baseline, such as the entries that hide nothing.
    pub baseline_remarks: Vec<String>,
    /// Why some inputs could not be read.
    pub unreadable: Vec<String>,
    /// What kept objects from being read, in both passes.
    pub load_errors: Vec<LoadError>,
    /// How many objects of each kind were checked, fully or partly.
    pub checked: Vec<(&'static str, usize)>,
    pub coverage: Coverage,
}

impl Analysis {
    pub fn findings(&self, job: Job) -> Findings {
        self.findings_with(job, &(), |()| ControlFlow::Continue(()))
    }

    /// Also shows each Cluster's desired state to `observer`, and gives `take` what comes of that, in order.
    pub fn findings_with<O: Observer>(
        &self,
        job: Job,
        observer: &O,
        mut take: impl FnMut(O::Output) -> ControlFlow<()>,
    ) -> Findings {
        let index = job.clusters.unwrap_or(&self.index);
        let suppressions = self.suppressions_with(job.clusters);
        let options = Options {
            patchers: job.patchers,
            use_cache: self.settings.use_cache,
            record_trace: job.record_trace,
            ..Options::new(&suppressions)
        };
        let observer = CauseObserver {
            inner: observer,
            is_enabled: self.settings.needs_fingerprints(),
        };
        let mut affected = AffectedClusters::default();
        let take = |observed: Observed<O::Output>| {
            affected.add(observed.causes);
            observed.output.map_or(ControlFlow::Continue(()), &mut take)
        };
        let mut checked =
            check::check((&self.classes, index), (options, job.mode), &observer, take);
        affected.attach_to(&mut checked.diagnostics);
        for own in &mut checked.findings_by_class {
            affected.attach_to(own);
        }

        let mut findings = Findings {
            diagnostics: checked.diagnostics,
            coverage: checked.coverage,
            of_classes: checked.findings_by_class,
            ..Findings::default()
        };
        findings.add_load_errors(
            index.load_errors.iter().cloned().chain(checked.load_errors),
            &suppressions,
        );
        if job.mode == CheckMode::Everything {
            findings.diagnostics.extend(
                self.others
                    .diagnostics
                    .iter()
                    .filter_map(|it| suppressions.apply(it.clone())),
            );
            findings.coverage.add(self.others.coverage);
            self.graphs()
                .for_each(|graph| findings.count_checked(graph.kind, 1));
            self.others
                .counts_without_graph
                .iter()
                .for_each(|(kind, count)| findings.count_checked(kind, *count));
        }
        findings.count_checked("Cluster", checked.clusters);
        // A comment in a class may hide a fault that only a full check meets.
        if job.mode == CheckMode::Everything || job.clusters.is_some() {
            findings
                .diagnostics
                .extend(suppressions.findings_on_comments(|file| {
                    job.clusters.is_none_or(|it| it.file(file).is_some())
                }));
        }
        findings.put_in_order();
        if let Some(baseline) = &self.settings.baseline {
            let filter = baseline.filter(&self.index, &self.settings.snapshot);
            let used = filter.apply(&mut findings.diagnostics);
            findings.baseline_remarks = filter.remarks(&used);
            for own in &mut findings.of_classes {
                filter.apply(own);
            }
        }
        // A later Cluster may have brought a secret that an earlier finding shows. Whether that was
        // masked must not depend on which thread came first.
        for finding in &mut findings.diagnostics {
            suppressions.secrets().mask_finding(finding);
        }
        findings
    }

    /// The secret values that have been met in the inputs so far.
    pub fn secrets(&self) -> &Secrets {
        &self.index.secrets
    }

    pub fn suppressions(&self) -> UserSuppressions<'_> {
        self.suppressions_with(None)
    }

    /// With the comments of other inputs too.
    pub fn suppressions_with<'a>(&'a self, more: Option<&'a Index>) -> UserSuppressions<'a> {
        // The secrets of other inputs stay with those, since a class in a webhook outlives them.
        let mut secrets = self.secrets();
        if let Some(more) = more {
            more.secrets.extend(secrets);
            secrets = &more.secrets;
        }
        UserSuppressions::new(
            self.index
                .comments
                .iter()
                .chain(more.into_iter().flat_map(|it| &it.comments)),
            &self.settings.levels,
            secrets,
        )
    }

    /// Only the findings on objects that could not be loaded, for a command that runs no rule.
    pub fn load_findings(&self, more: Vec<LoadError>) -> Findings {
        let all = self.index.load_errors.iter().cloned().chain(more);
        let mut findings = Findings::default();
        findings.add_load_errors(
            all.filter(|it| !matches!(it, LoadError::DuplicateKey { .. })),
            &self.suppressions(),
        );
        findings.put_in_order();
        findings
    }
}

impl Findings {
    pub fn count(&self, severity: Severity) -> usize {
        self.diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity() == severity)
            .count()
    }

    fn count_checked(&mut self, kind: &'static str, more: usize) {
        match self.checked.iter_mut().find(|(known, _)| *known == kind) {
            Some((_, count)) => *count += more,
            None if more > 0 => self.checked.push((kind, more)),
            None => {}
        }
    }

    fn add_load_errors(
        &mut self,
        load_errors: impl Iterator<Item = LoadError>,
        suppressions: &UserSuppressions,
    ) {
        for load_error in load_errors {
            self.coverage.none += load_error.lost_objects();
            self.unreadable.extend(input_rules::cannot_run(&load_error));
            let finding = input_rules::finding(load_error.clone());
            self.diagnostics
                .extend(finding.and_then(|finding| suppressions.apply(finding)));
            self.load_errors.push(load_error);
        }
    }

    /// One fault in many builds is one finding, which names them.
    fn join_builds(&mut self) {
        if self
            .diagnostics
            .iter()
            .all(|finding| finding.location.build.is_none())
        {
            return;
        }
        // Two builds can have different faults on one line, such as two wrong values.
        let is_same = |left: &Diagnostic, right: &Diagnostic| left.order(right).is_eq();
        let mut joined = Vec::new();
        for group in self.diagnostics.chunk_by(is_same) {
            let builds: BTreeSet<_> = group
                .iter()
                .filter_map(|finding| finding.location.build.as_ref())
                .collect();
            let mut finding = group[0].clone();
            if finding.location.build.take().is_some() {
                let detail = finding.detail_mut();
                detail.message +=
                    &format!(" (as built from {})", crate::text::wording::list(&builds));
                detail.replacement = None;
                detail.fix = None;
            }
            if !builds.is_empty() {
                finding.detail_mut().in_builds = group.to_vec();
            }
            joined.push(finding);
        }
        self.diagnostics = joined;
    }

    pub fn put_in_order(&mut self) {
        // A fleet's findings are in order already, which the stable sort profits from.
        self.diagnostics.sort_by(Diagnostic::order);
        self.join_builds();
        self.diagnostics.dedup_by(|a, b| a.order(b).is_eq());
        self.unreadable.sort();
        self.unreadable.dedup();
    }
}
