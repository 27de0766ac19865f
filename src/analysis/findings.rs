//! Runs every rule over an analysis, and returns the findings as the user will see them.

use std::collections::{BTreeSet, HashSet};
use std::ops::ControlFlow;

use super::affected::{AffectedClusters, CauseObserver, Observed};
use super::suppressions::UserSuppressions;
use super::{Analysis, input_rules};
use crate::capi::check::{CheckMode, CheckResult, FleetCheck, Observer};
use crate::capi::reconcile::Options;
use crate::capi::topology::Patchers;
use crate::finding::{Coverage, Diagnostic, Severity, Suppressions};
use crate::input::{Index, LoadError};
use crate::text::wording;

/// What to check. The default is all of the inputs.
#[derive(Clone, Copy, Default)]
pub struct Job<'a> {
    pub patchers: Option<&'a dyn Patchers>,
    pub mode: CheckMode,
    /// Other inputs, whose Clusters are checked instead of those of the analysis.
    pub clusters: Option<&'a Index>,
    /// Whether each rendered template comes with a log of what was written to it.
    pub record_trace: bool,
}

/// The result of a check.
#[derive(Default)]
pub struct Findings {
    /// The findings that remain after ignore comments and levels, in the order of files and lines.
    pub diagnostics: Vec<Diagnostic>,
    /// For each ClusterClass, the findings on the class and its templates.
    pub of_classes: Vec<Vec<Diagnostic>>,
    /// What to tell the user about the baseline, such as the entries that hide nothing.
    pub baseline_remarks: Vec<String>,
    /// A sentence for each input that could not be read.
    pub unreadable: Vec<String>,
    /// What kept objects from being read, in the first or the second pass.
    pub load_errors: Vec<LoadError>,
    /// How many objects of each kind were checked, fully or partly.
    pub checked: Vec<(&'static str, usize)>,
    pub coverage: Coverage,
}

impl Analysis {
    pub fn findings(&self, job: Job) -> Findings {
        self.findings_with(job, &(), |()| ControlFlow::Continue(()))
    }

    /// Like [`Analysis::findings`], but also shows the desired state of each Cluster to `observer`.
    /// `take` gets the observer's outputs in the order of the files.
    pub fn findings_with<O: Observer>(
        &self,
        job: Job,
        observer: &O,
        take: impl FnMut(O::Output) -> ControlFlow<()>,
    ) -> Findings {
        let index = job.clusters.unwrap_or(&self.index);
        let suppressions = self.suppressions_with(job.clusters);
        let checked = self.check_cluster_api(job, &suppressions, observer, take);

        let mut findings = Findings {
            diagnostics: checked.diagnostics,
            coverage: checked.coverage,
            of_classes: checked.findings_by_class,
            ..Findings::default()
        };
        let mut load_errors = index.load_errors.clone();
        load_errors.extend(checked.load_errors);
        findings.add_load_errors(load_errors, &suppressions);
        if job.mode == CheckMode::Everything {
            self.add_definitions(&mut findings, &suppressions);
        }
        findings.count_checked("Cluster", checked.clusters);

        // A comment in a class may hide a problem that only a full check finds.
        if job.mode == CheckMode::Everything || job.clusters.is_some() {
            let mut on_comments = suppressions.findings_on_comments();
            if job.mode != CheckMode::Everything
                && let Some(clusters) = job.clusters
            {
                on_comments.retain(|finding| clusters.file(finding.file()).is_some());
            }
            findings.diagnostics.extend(on_comments);
        }

        findings.remove_consequences();
        findings.put_in_order();
        self.apply_baseline(&mut findings);
        // A later Cluster may have brought a secret that an earlier finding shows. Whether that was
        // masked must not depend on which thread came first.
        for finding in &mut findings.diagnostics {
            suppressions.secrets().mask_finding(finding);
        }
        findings
    }

    fn check_cluster_api<O: Observer>(
        &self,
        job: Job,
        suppressions: &UserSuppressions,
        observer: &O,
        mut take: impl FnMut(O::Output) -> ControlFlow<()>,
    ) -> CheckResult {
        let check = FleetCheck {
            classes: &self.classes,
            index: job.clusters.unwrap_or(&self.index),
            options: Options {
                patchers: job.patchers,
                use_cache: self.settings.use_cache,
                record_trace: job.record_trace,
                ..Options::new(suppressions)
            },
            mode: job.mode,
        };
        let observer = CauseObserver {
            inner: observer,
            is_enabled: self.settings.needs_fingerprints(),
        };

        let mut affected = AffectedClusters::default();
        let mut checked = check.run(&observer, |observed: Observed<O::Output>| {
            affected.add(observed.causes);
            observed.output.map_or(ControlFlow::Continue(()), &mut take)
        });
        affected.attach_to(&mut checked.diagnostics);
        for of_class in &mut checked.findings_by_class {
            affected.attach_to(of_class);
        }
        checked
    }

    /// Adds the findings of kro and Crossplane, and counts the definitions of all systems.
    fn add_definitions(&self, findings: &mut Findings, suppressions: &UserSuppressions) {
        for finding in &self.others.diagnostics {
            let remaining = suppressions.apply(finding.clone());
            findings.diagnostics.extend(remaining);
        }
        findings.coverage.add(self.others.coverage);

        for graph in self.graphs() {
            findings.count_checked(graph.kind, 1);
        }
        for (kind, count) in &self.others.counts_without_graph {
            findings.count_checked(kind, *count);
        }
    }

    fn apply_baseline(&self, findings: &mut Findings) {
        let Some(baseline) = &self.settings.baseline else {
            return;
        };
        let filter = baseline.filter(&self.index, &self.settings.snapshot);
        let used = filter.apply(&mut findings.diagnostics);
        findings.baseline_remarks = filter.remarks(&used);
        for of_class in &mut findings.of_classes {
            filter.apply(of_class);
        }
    }

    /// Returns only the findings on what could not be loaded, for a command that runs no rule.
    pub fn load_findings(&self, more: Vec<LoadError>) -> Findings {
        let mut load_errors = self.index.load_errors.clone();
        load_errors.extend(more);
        load_errors.retain(LoadError::hides_input);

        let mut findings = Findings::default();
        findings.add_load_errors(load_errors, &self.suppressions());
        findings.put_in_order();
        findings
    }
}

impl Findings {
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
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

    fn add_load_errors(&mut self, load_errors: Vec<LoadError>, suppressions: &UserSuppressions) {
        for load_error in &load_errors {
            self.coverage.none += load_error.lost_objects();
            self.unreadable.extend(input_rules::cannot_run(load_error));
        }
        for finding in input_rules::findings(&load_errors) {
            self.diagnostics.extend(suppressions.apply(finding));
        }
        self.load_errors.extend(load_errors);
    }

    /// Removes the warnings about the text that Helm has left in place of an unescaped action.
    fn remove_consequences(&mut self) {
        let mut unescaped = HashSet::new();
        for load_error in &self.load_errors {
            if let LoadError::UnescapedRead { location, .. } = load_error {
                unescaped.insert((&location.file, location.line));
            }
        }
        if unescaped.is_empty() {
            return;
        }

        self.diagnostics.retain(|finding| {
            let location = &finding.location;
            let is_on_action = unescaped.contains(&(&location.file, location.line));
            !is_on_action || location.build.is_none() || finding.is_error()
        });
    }

    /// Sorts the findings, and removes those that are repeated.
    pub fn put_in_order(&mut self) {
        // A fleet's findings are in order already, which makes the stable sort fast.
        self.diagnostics.sort_by(Diagnostic::order);

        // Two builds can have different problems on one line, so the messages are compared too.
        let is_same = |left: &Diagnostic, right: &Diagnostic| left.order(right).is_eq();
        let is_built = |finding: &Diagnostic| finding.location.build.is_some();
        if self.diagnostics.iter().any(is_built) {
            let groups = self.diagnostics.chunk_by(is_same);
            self.diagnostics = groups.map(join_builds).collect();
        }
        self.diagnostics
            .dedup_by(|left, right| is_same(left, right));

        self.unreadable.sort();
        self.unreadable.dedup();
    }
}

/// Makes one finding, which names the builds, of the same problem in one or more builds.
fn join_builds(group: &[Diagnostic]) -> Diagnostic {
    let mut finding = group[0].clone();
    let builds: BTreeSet<&str> = group
        .iter()
        .filter_map(|finding| finding.location.build.as_deref())
        .collect();
    if builds.is_empty() {
        return finding;
    }

    finding.detail_mut().in_builds = group.to_vec();
    if finding.location.build.take().is_some() {
        let detail = finding.detail_mut();
        detail.message += &format!(" (as built from {})", wording::list(&builds));
        // A fix was made for the text of the output, which no file has.
        detail.replacement = None;
        detail.fix = None;
    }
    finding
}
