//! Predicts what a management cluster does with a Cluster: which class it finds, whether it admits
//! the Cluster, and what the patches make of each template. Every command gets this from here.
//!
//! [`Reconciler`] joins `rules` (admission) and `topology` (rendering), and gives a
//! [`DesiredState`] for each Cluster. A problem in a patch is usually a mistake in the class, so
//! [`RenderFailures`] collects those across all Clusters and reports each once.

mod failures;
mod options;
mod prediction;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod reconciler;
mod root_cause;
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
mod state;

pub use failures::RenderFailures;
pub use options::Options;
pub use reconciler::Reconciler;
pub use state::{DesiredState, Verdict};
