//! Compares each Cluster of the new side with its old version, while the new side is checked.
//!
//! The old Cluster is reconciled on the same thread, so neither state is kept for long.

use std::sync::{Arc, Mutex, PoisonError};

use super::cluster::{ClusterComparer, Comparison};
use super::group::Group;
use super::old_clusters::{Match, OldClusters, Similarity, qualified_name};
use super::sides::{DiffSide, Sides, tolerance};
use super::state::Reconciled;
use super::{cluster_update, groups};
use crate::capi::check::{Observer, check_cluster_without_topology};
use crate::capi::model::{ClassId, Cluster};
use crate::capi::reconcile::DesiredState;
use crate::finding::Diagnostic;
use crate::finding::fingerprint::new_findings;
use crate::input::Document;

/// The observer that `diff` passes to the check of the new side.
pub struct Comparer<'a> {
    pub(super) sides: Sides<DiffSide<'a>>,
    pub(super) old_clusters: &'a OldClusters,
    /// One for each thread.
    workers: Vec<Mutex<ClusterComparer<'a>>>,
}

/// The result for one Cluster of the new side.
pub struct Outcome {
    pub(super) qualified_name: String,
    pub(super) name: String,
    pub(super) file: Arc<str>,
    pub(super) class: Option<ClassId>,
    pub(super) claim: Option<Claim>,
    /// What counts if there is no claim, or if another Cluster has a better one.
    pub(super) as_added: Comparison,
}

/// The old Cluster that a new one seems to replace, and the comparison with it.
pub struct Claim {
    pub old: Match,
    pub comparison: Comparison,
}

impl<'a> Comparer<'a> {
    pub fn new(sides: Sides<DiffSide<'a>>, old_clusters: &'a OldClusters) -> Comparer<'a> {
        let mut workers = Vec::new();
        workers.resize_with(rayon::current_num_threads(), || {
            Mutex::new(ClusterComparer::new(sides))
        });
        Comparer {
            sides,
            old_clusters,
            workers,
        }
    }

    /// Finds the old version of a Cluster, and passes it to `compare`.
    fn claim(
        &self,
        document: &Document,
        compare: impl FnOnce(&Document) -> Comparison,
    ) -> Option<Claim> {
        let old = self.old_clusters.find(self.sides, document)?;
        let unparsed = &self.old_clusters.all[old.index].document;
        let comparison = compare(&unparsed.document_beside(document)?);
        Some(Claim { old, comparison })
    }

    fn compare(&self, old_document: &Document, new: Reconciled) -> Comparison {
        let Some(old_cluster) = Cluster::read(old_document) else {
            let mut comparison = Comparison::of_added(new.state, &new.state.findings);
            let error = cluster_update::topology_added(new.cluster);
            comparison.problems.extend(error);
            comparison.omit("the old Cluster has no topology");
            comparison.may_hide_change = true;
            return comparison;
        };
        old_cluster.reuse_validation_of(new.cluster);

        let thread = rayon::current_thread_index().unwrap_or(0);
        let worker = &self.workers[thread % self.workers.len()];
        let mut worker = worker.lock().unwrap_or_else(PoisonError::into_inner);

        let old_state = worker.reconcilers.old.reconcile(&old_cluster);
        let old = Reconciled {
            cluster: &old_cluster,
            state: &old_state,
        };
        worker.compare(Sides { old, new })
    }

    /// `findings` are those on the new Cluster, which has no topology.
    fn compare_without_topology(
        &self,
        documents: Sides<&Document>,
        findings: &[Diagnostic],
    ) -> Comparison {
        let old = &self.sides.old;
        let old_findings =
            check_cluster_without_topology(documents.old, old.classes.release, old.options);
        let tolerance = tolerance(documents.map(|document| [document.api_version()]));
        let mut comparison =
            Comparison::of_findings(new_findings(&old_findings, findings, tolerance));
        let error = cluster_update::topology_removed(documents);
        comparison.problems.extend(error);

        if documents.map(|document| document.part("spec")).differ() {
            comparison.omit("the new Cluster has no topology");
            comparison.may_hide_change = true;
        }
        comparison
    }
}

impl Observer for Comparer<'_> {
    type Output = Outcome;

    /// The warnings that are new are in the outcome. The others would fill the memory in a fleet.
    fn keeps(&self, finding: &Diagnostic) -> bool {
        finding.is_error()
    }

    fn observe_without_topology(&self, new: &Document, findings: &[Diagnostic]) -> Option<Outcome> {
        let claim = self.claim(new, |old| {
            self.compare_without_topology(Sides { old, new }, findings)
        });
        Some(Outcome::new(new, claim, Comparison::of_findings(findings)))
    }

    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Outcome> {
        let new = Reconciled { cluster, state };
        let claim = self.claim(cluster.document, |old| self.compare(old, new));

        // A Cluster seldom loses its claim. To save memory in a fleet, it keeps only its errors.
        let findings = state.findings.iter();
        let findings = findings.filter(|finding| claim.is_none() || finding.is_error());
        let mut as_added = Comparison::of_added(state, findings);

        let similarity = claim.as_ref().map(|claim| claim.old.similarity);
        if !similarity.is_some_and(Similarity::is_highest) {
            let groups = Group::all_rendered(cluster, new.class(), &state.rendering);
            as_added.machines = groups::added(groups::total_size(&groups));
        }

        Some(Outcome {
            class: state.class.map(|analyzed| analyzed.id),
            ..Outcome::new(cluster.document, claim, as_added)
        })
    }
}

impl Outcome {
    fn new(document: &Document, claim: Option<Claim>, as_added: Comparison) -> Outcome {
        Outcome {
            qualified_name: qualified_name(document),
            name: document.name().to_owned(),
            file: document.source.file.clone(),
            class: None,
            claim,
            as_added,
        }
    }
}
