//! Records which Clusters run into each finding on a class, because its fingerprint names them.

use std::cell::LazyCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::capi::check::Observer;
use crate::capi::model::Cluster;
use crate::capi::reconcile::DesiredState;
use crate::finding::{Cause, Diagnostic};
use crate::input::{Document, object_id};
use crate::text::ObjectId;

/// Wraps the observer of a command, and also notes the causes that each Cluster meets.
pub struct CauseObserver<'a, O> {
    pub inner: &'a O,
    /// A run that needs no fingerprints does not pay for them.
    pub is_enabled: bool,
}

/// What was seen of one Cluster.
pub struct Observed<T> {
    /// What the command's own observer made of it.
    pub output: Option<T>,
    pub causes: Vec<(Cause, Arc<ObjectId>)>,
}

impl<O: Observer> Observer for CauseObserver<'_, O> {
    type Output = Observed<O::Output>;

    fn wants(&self, cluster: &Cluster) -> bool {
        self.inner.wants(cluster)
    }

    fn keeps(&self, finding: &Diagnostic) -> bool {
        self.inner.keeps(finding)
    }

    fn observe_without_topology(
        &self,
        document: &Document,
        findings: &[Diagnostic],
    ) -> Option<Self::Output> {
        Some(Observed {
            output: Some(self.inner.observe_without_topology(document, findings)?),
            causes: Vec::new(),
        })
    }

    fn observe(&self, cluster: &Cluster, state: &DesiredState) -> Option<Self::Output> {
        let mut causes = Vec::new();
        if self.is_enabled {
            let id = LazyCell::new(|| Arc::new(object_id(&cluster.document.root)));
            for (_, cause) in state.causes() {
                causes.push((cause, Arc::clone(&id)));
            }
        }
        Some(Observed {
            output: self.inner.observe(cluster, state),
            causes,
        })
    }
}

/// The Clusters that meet each cause.
#[derive(Default)]
pub struct AffectedClusters(FxHashMap<Cause, Vec<Arc<ObjectId>>>);

impl AffectedClusters {
    pub fn add(&mut self, causes: Vec<(Cause, Arc<ObjectId>)>) {
        for (cause, cluster) in causes {
            self.0.entry(cause).or_default().push(cluster);
        }
    }

    /// Gives each finding the Clusters that meet one of its causes.
    pub fn attach_to(&self, findings: &mut [Diagnostic]) {
        for finding in findings {
            let by_cause = finding
                .detail
                .causes
                .iter()
                .filter_map(|cause| self.0.get(cause));
            let mut clusters: Vec<&ObjectId> = by_cause.flatten().map(Arc::as_ref).collect();
            if !clusters.is_empty() {
                clusters.sort_unstable();
                clusters.dedup();
                finding.detail_mut().clusters = clusters.into_iter().cloned().collect();
            }
        }
    }
}
