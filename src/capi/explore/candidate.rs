//! The compact form of a generated Cluster.

use std::collections::BTreeMap;
use std::hash::Hash;

use crate::capi::model::VariableId;
use crate::value::{Path, Value};

/// A generated Cluster, given by how it differs from the minimal Cluster of its class.
///
/// The minimal Cluster sets only the required variables that have no default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Candidate {
    /// The values of variables as the Cluster writes them, before defaulting.
    pub values: BTreeMap<VariableId, Value>,
    /// A part of `builtin` that this Cluster lacks, although the minimal Cluster has it.
    pub omitted_builtin: Option<Path>,
    /// The parts of `builtin` that this Cluster gives other values, such as its version.
    pub builtin_settings: BTreeMap<Path, Value>,
}

impl Candidate {
    pub fn is_minimal(&self) -> bool {
        self.values.is_empty() && !self.changes_builtin()
    }

    pub fn changes_builtin(&self) -> bool {
        self.omitted_builtin.is_some() || !self.builtin_settings.is_empty()
    }
}
