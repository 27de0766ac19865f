//! Streams the Clusters through the reconciler, and joins what they meet with what the rules say of their classes.

use std::ops::ControlFlow;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::model::{ClassId, Cluster, GROUP, Written};
use super::reconcile::{DesiredState, Options, Reconciler, RenderFailures};
use super::rules::coverage::not_checked;
use super::usage::AnalyzedClass;
use super::{Classes, explore, rules};
use crate::finding::{Coverage, Diagnostic, Extent};
use crate::input::{Document, Index, LoadError};

/// What a command does with each Cluster beside checking it.
pub trait Observer: Sync {
    type Output: Send;

    /// A Cluster that is not wanted is not even checked.
    fn wants(&self, _cluster: &Cluster) -> bool {
        true
    }

    /// For a Cluster without a topology, with the findings on it.
    fn observe_classless(
        &self,
        _document: &Document,
        _findings: &[Diagnostic],
    ) -> Option<Self::Output> {
        None
    }

    /// Runs on any thread.
    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Self::Output>;
}

/// For a command that only checks.
impl Observer for () {
    type Output = ();

    fn observe(&self, _: &Cluster, _: &DesiredState) -> Option<()> {
        None
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Everything,
    /// The Clusters, and of their classes only the faults that they meet.
    Clusters,
    /// The classes, as if there were no Cluster.
    Classes,
}

#[derive(Default)]
pub struct Checked {
    /// After ignore comments and levels.
    pub diagnostics: Vec<Diagnostic>,
    pub load_errors: Vec<LoadError>,
    /// Those of the diagnostics that are on each class and its templates.
    pub of_classes: Vec<Vec<Diagnostic>>,
    pub clusters: usize,
    pub coverage: Coverage,
}

/// What one thread keeps while Clusters stream by.
struct Worker<'a> {
    reconciler: Reconciler<'a>,
    failures: FxHashMap<ClassId, RenderFailures>,
    clusters: usize,
    coverage: Coverage,
}

/// `take` gets what the observer makes of each Cluster of `index`, in the order of their files.
pub fn check<O: Observer>(
    (classes, index): (&Classes, &Index),
    (options, reach): (Options, Reach),
    observer: &O,
    mut take: impl FnMut(O::Output) -> ControlFlow<()>,
) -> Checked {
    let new_worker = || Worker {
        reconciler: Reconciler::new(classes, options),
        failures: FxHashMap::default(),
        clusters: 0,
        coverage: Coverage::default(),
    };
    let visit = |worker: &mut Worker, document: Document| {
        if document.group() != GROUP {
            return None;
        }
        let Some(cluster) = Cluster::read(&document) else {
            // A misspelt `topology` leaves a Cluster without a class.
            let found = if reach == Reach::Everything {
                classless(&document, options)
            } else {
                Vec::new()
            };
            return Some((observer.observe_classless(&document, &found), found));
        };
        if !observer.wants(&cluster) {
            return None;
        }
        let mut state = worker.reconciler.reconcile(&cluster);
        let output = observer.observe(&cluster, &state);
        if let Some(analyzed) = state.class.filter(|_| !state.rendering.problems.is_empty()) {
            worker
                .failures
                .entry(analyzed.id)
                .or_default()
                .record(&state, &cluster);
        }
        worker.clusters += 1;
        worker.coverage.count(state.extent);
        state.findings.sort_by(Diagnostic::order);
        Some((output, state.findings))
    };
    // The findings come in their final order, so that sorting them needs next to no memory.
    let mut diagnostics = Vec::new();
    let gather = |(output, mut found): (Option<O::Output>, Vec<Diagnostic>)| {
        // Each time that the list grows it leaves a copy behind, so it grows seldom.
        if diagnostics.capacity() - diagnostics.len() < found.len() {
            diagnostics.reserve(found.len() + 3 * diagnostics.len());
        }
        diagnostics.append(&mut found);
        output.map_or(ControlFlow::Continue(()), &mut take)
    };
    let (workers, load_errors) = match reach {
        Reach::Classes => Default::default(),
        _ => index.stream("Cluster", new_worker, visit, gather),
    };

    let mut all = Checked {
        diagnostics,
        load_errors,
        ..Checked::default()
    };
    let mut failures: Vec<RenderFailures> = classes
        .all
        .iter()
        .map(|_| RenderFailures::default())
        .collect();
    for worker in workers {
        all.clusters += worker.clusters;
        all.coverage.add(worker.coverage);
        worker
            .failures
            .into_iter()
            .for_each(|(class, own)| failures[class.index()].merge(own));
    }
    let of_class = |(analyzed, failures): (&AnalyzedClass, RenderFailures)| match reach {
        Reach::Everything | Reach::Classes => check_class(analyzed, failures, options),
        Reach::Clusters => failures.met_only(analyzed),
    };
    for found in classes
        .all
        .par_iter()
        .zip(failures)
        .map(of_class)
        .collect::<Vec<_>>()
    {
        if reach == Reach::Everything {
            // What only a Cluster could not work out is that Cluster's gap.
            all.coverage.count(Extent::of(
                found.iter().filter(|finding| finding.detail.affected == 0),
            ));
        }
        let sifted: Vec<Diagnostic> = found
            .into_iter()
            .filter_map(|finding| options.sieve.sift(finding))
            .collect();
        all.diagnostics.extend(sifted.iter().cloned());
        all.of_classes.push(sifted);
    }
    if reach == Reach::Everything {
        all.diagnostics.extend(of_other_templates(classes, options));
    }
    all
}

/// The findings on a Cluster without a topology.
pub fn classless(document: &Document, options: Options) -> Vec<Diagnostic> {
    as_written(&Written::of_cluster(document), options)
}

pub fn of_other_templates(classes: &Classes, options: Options) -> Vec<Diagnostic> {
    classes
        .other_templates
        .iter()
        .flat_map(|template| as_written(template, options))
        .collect()
}

fn as_written(written: &Written, options: Options) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    rules::check_written(written, &mut found);
    found
        .into_iter()
        .filter_map(|finding| options.sieve.sift(finding))
        .collect()
}

fn check_class(
    analyzed: &AnalyzedClass,
    failures: RenderFailures,
    options: Options,
) -> Vec<Diagnostic> {
    let class = &analyzed.class;
    let (mut found, exploration) = rayon::join(
        || rules::class_findings(analyzed).to_vec(),
        || explore::explore(class),
    );
    if exploration.cut_short {
        found.push(not_checked::exploration_cut_short(class));
    }
    for patch in class.unserved_patches(|name| {
        options
            .patchers
            .is_some_and(|patchers| patchers.serves(name))
    }) {
        found.push(not_checked::without_patcher(class, patch));
    }
    failures.report(analyzed, &exploration.discoveries, &mut found);
    for &patch in &exploration.unreached {
        found.extend(not_checked::never_switched_on(
            class,
            &class.patches[patch],
            &found,
        ));
    }
    found
}
