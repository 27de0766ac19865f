//! Works out which variables of a class are read on which places.
//!
//! This runs once for each class, after `model` has read it. `class_graph` builds the usage graph,
//! using `reachability` to decide on which places each read matters.
//! `summary` then derives from the graph the answers that the rules need for every Cluster.

mod class_graph;
mod inference;
mod place_data;
mod reachability;
mod summary;
#[cfg(test)]
mod tests;

use std::sync::OnceLock;

#[cfg(feature = "cli")]
pub use inference::infer_scope;
#[cfg(feature = "cli")]
pub use summary::is_sent_to_validator;
pub use summary::{LocatedRead, Usage, VariableUsage};

use super::model::{Class, ClassId};
use crate::finding::Diagnostic;

/// A class, with everything that is computed once for all of its Clusters.
pub struct AnalyzedClass {
    pub id: ClassId,
    pub class: Class,
    pub usage: Usage,
    /// The findings of the rules that look only at the class. They are computed on first use.
    pub findings: OnceLock<Vec<Diagnostic>>,
}

impl AnalyzedClass {
    pub fn new(id: ClassId, class: Class) -> AnalyzedClass {
        AnalyzedClass {
            id,
            usage: Usage::of(&class),
            class,
            findings: OnceLock::new(),
        }
    }
}
