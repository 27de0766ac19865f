//! Checks all Clusters and classes of the inputs.
//!
//! Clusters are streamed through one reconciler for each thread. The problems that they run into
//! are then merged with the findings of the rules and of the exploration for each class.

use std::ops::ControlFlow;

use rayon::iter::{IndexedParallelIterator, IntoParallelRefIterator, ParallelIterator};
use rustc_hash::FxHashMap;

use crate::capi::api::Release;
use crate::capi::model::{API_GROUP, ClassId, Cluster, ValidatedObject};
use crate::capi::reconcile::{DesiredState, Options, Reconciler, RenderFailures};
use crate::capi::rules::coverage::not_checked;
use crate::capi::usage::AnalyzedClass;
use crate::capi::{Classes, explore, rules};
use crate::finding::{Coverage, Diagnostic, Extent};
use crate::input::{Document, Index, LoadError};

/// What a command does with each Cluster besides checking it.
pub trait Observer: Sync {
    type Output: Send;

    /// Whether the command is interested in a Cluster. If not, the Cluster is not even checked.
    fn wants(&self, _cluster: &Cluster) -> bool {
        true
    }

    /// Whether the command still needs a finding on a Cluster once it has observed that Cluster.
    fn keeps(&self, _finding: &Diagnostic) -> bool {
        true
    }

    /// Sees a Cluster that has no topology, with the findings on it.
    fn observe_without_topology(
        &self,
        _document: &Document,
        _findings: &[Diagnostic],
    ) -> Option<Self::Output> {
        None
    }

    /// Sees a reconciled Cluster. This may be called on any thread.
    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Self::Output>;
}

/// The observer of a command that only checks.
impl Observer for () {
    type Output = ();

    fn observe(&self, _: &Cluster, _: &DesiredState) -> Option<()> {
        None
    }
}

/// Which objects are checked.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum CheckMode {
    #[default]
    Everything,
    /// The Clusters, and only those problems of their classes that affect them.
    Clusters,
    /// The classes, as if there were no Clusters.
    Classes,
}

/// The result of a check.
#[derive(Default)]
pub struct CheckResult {
    /// All findings, after ignore comments and rule levels.
    pub diagnostics: Vec<Diagnostic>,
    pub load_errors: Vec<LoadError>,
    /// For each class, the findings in `diagnostics` that are on it and its templates.
    pub findings_by_class: Vec<Vec<Diagnostic>>,
    /// The number of Clusters that were checked.
    pub clusters: usize,
    pub coverage: Coverage,
}

/// A check of the Clusters in `index` against `classes`.
pub struct FleetCheck<'a> {
    pub classes: &'a Classes,
    pub index: &'a Index,
    pub options: Options<'a>,
    pub mode: CheckMode,
}

/// The state that one thread keeps while it checks Clusters.
struct Worker<'a> {
    reconciler: Reconciler<'a>,
    failures: FxHashMap<ClassId, RenderFailures>,
    clusters: usize,
    coverage: Coverage,
}

/// What a worker hands back for one Cluster.
struct ClusterResult<T> {
    output: Option<T>,
    findings: Vec<Diagnostic>,
}

impl<'a> FleetCheck<'a> {
    /// Passes the observer's output for each Cluster to `on_output`, in the order of the files.
    pub fn run<O: Observer>(
        &self,
        observer: &O,
        on_output: impl FnMut(O::Output) -> ControlFlow<()>,
    ) -> CheckResult {
        let mut result = CheckResult::default();
        let mut failures = Vec::new();
        failures.resize_with(self.classes.all.len(), RenderFailures::default);

        if self.mode != CheckMode::Classes {
            for worker in self.stream_clusters(observer, on_output, &mut result) {
                result.clusters += worker.clusters;
                result.coverage.add(worker.coverage);
                for (class, of_worker) in worker.failures {
                    failures[class.index()].merge(of_worker);
                }
            }
        }

        self.check_classes(failures, &mut result);
        if self.mode == CheckMode::Everything {
            result
                .diagnostics
                .extend(check_unreferenced_templates(self.classes, self.options));
        }
        result
    }

    /// Checks the Clusters on all threads, and returns the state of each thread.
    fn stream_clusters<O: Observer>(
        &self,
        observer: &O,
        mut on_output: impl FnMut(O::Output) -> ControlFlow<()>,
        result: &mut CheckResult,
    ) -> Vec<Worker<'a>> {
        let new_worker = || Worker {
            reconciler: Reconciler::new(self.classes, self.options),
            failures: FxHashMap::default(),
            clusters: 0,
            coverage: Coverage::default(),
        };
        let visit = |worker: &mut Worker, document: Document| {
            self.check_cluster(worker, &document, observer)
        };

        // Findings arrive in their final order, so sorting them later needs almost no memory.
        let diagnostics = &mut result.diagnostics;
        let collect = |mut cluster: ClusterResult<O::Output>| {
            // Each reallocation leaves a copy behind, so the list grows fourfold, and seldom.
            if diagnostics.capacity() - diagnostics.len() < cluster.findings.len() {
                diagnostics.reserve(cluster.findings.len() + 3 * diagnostics.len());
            }
            diagnostics.append(&mut cluster.findings);

            match cluster.output {
                Some(output) => on_output(output),
                None => ControlFlow::Continue(()),
            }
        };

        let (workers, load_errors) = self.index.stream("Cluster", new_worker, visit, collect);
        result.load_errors = load_errors;
        workers
    }

    fn check_cluster<O: Observer>(
        &self,
        worker: &mut Worker,
        document: &Document,
        observer: &O,
    ) -> Option<ClusterResult<O::Output>> {
        if document.group() != API_GROUP {
            return None;
        }
        let Some(cluster) = Cluster::read(document) else {
            // A Cluster without a topology is still checked, since `topology` may be misspelt.
            let findings = if self.mode == CheckMode::Everything {
                check_cluster_without_topology(document, self.classes.release, self.options)
            } else {
                Vec::new()
            };
            let output = observer.observe_without_topology(document, &findings);
            return Some(ClusterResult { output, findings });
        };
        if !observer.wants(&cluster) {
            return None;
        }

        let state = worker.reconciler.reconcile(&cluster);
        let output = observer.observe(&cluster, &state);

        if let Some(analyzed) = state.class {
            let failures = worker.failures.entry(analyzed.id).or_default();
            failures.record(&state, &cluster);
        }
        worker.clusters += 1;
        worker.coverage.count(state.extent);

        let mut findings = state.findings;
        findings.retain(|finding| observer.keeps(finding));
        findings.sort_by(Diagnostic::order);
        Some(ClusterResult { output, findings })
    }

    /// `failures` has the problems of each class's Clusters, in the order of the classes.
    fn check_classes(&self, failures: Vec<RenderFailures>, result: &mut CheckResult) {
        let findings_by_class: Vec<Vec<Diagnostic>> = self
            .classes
            .all
            .par_iter()
            .zip(failures)
            .map(|(analyzed, failures)| match self.mode {
                CheckMode::Everything | CheckMode::Classes => {
                    check_class(analyzed, failures, self.options)
                }
                CheckMode::Clusters => failures.into_affecting_findings(analyzed),
            })
            .collect();

        for findings in findings_by_class {
            if self.mode == CheckMode::Everything {
                // A gap that only some Clusters have counts against them, not against the class.
                let of_class_alone = findings
                    .iter()
                    .filter(|finding| finding.detail.affected == 0);
                result.coverage.count(Extent::of(of_class_alone));
            }
            let findings = self.options.apply_suppressions(findings);
            result.diagnostics.extend_from_slice(&findings);
            result.findings_by_class.push(findings);
        }
    }
}

/// The findings on a Cluster that has no topology.
pub fn check_cluster_without_topology(
    document: &Document,
    release: Option<Release>,
    options: Options,
) -> Vec<Diagnostic> {
    check_manifest(&ValidatedObject::of_cluster(document, release), options)
}

/// The findings on the templates that no class refers to.
pub fn check_unreferenced_templates(classes: &Classes, options: Options) -> Vec<Diagnostic> {
    classes
        .unreferenced_templates
        .iter()
        .flat_map(|template| check_manifest(template, options))
        .collect()
}

fn check_manifest(written: &ValidatedObject, options: Options) -> Vec<Diagnostic> {
    let mut findings = Vec::new();
    rules::check_written(written, &mut findings);
    options.apply_suppressions(findings)
}

/// All findings on a class: from the rules, the exploration and the failures of its Clusters.
fn check_class(
    analyzed: &AnalyzedClass,
    failures: RenderFailures,
    options: Options,
) -> Vec<Diagnostic> {
    let class = &analyzed.class;
    let (mut findings, exploration) = rayon::join(
        || rules::class_findings(analyzed).to_vec(),
        || explore::explore(class, options.suppressions.secrets()),
    );

    if exploration.cut_short {
        findings.push(not_checked::exploration_cut_short(class));
    }
    for patch in class.patches_without_patcher(|name| options.has_patcher(name)) {
        findings.push(not_checked::without_patcher(class, patch));
    }

    let versions = failures.versions.clone();
    failures.report(analyzed, &exploration.discoveries, &mut findings);
    rules::check_fleet(class, &versions, &mut findings);

    for &patch in &exploration.never_enabled {
        let note = not_checked::never_enabled(class, &class.patches[patch], &findings);
        findings.extend(note);
    }
    findings
}
