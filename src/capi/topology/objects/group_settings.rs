//! The settings of a machine group, which a Cluster can override in its topology.

use crate::value::Value;

/// The timeouts under `deletion` that a group passes on to its Machines.
pub const DELETION_TIMEOUTS: [&str; 3] = [
    "nodeDrainTimeoutSeconds",
    "nodeVolumeDetachTimeoutSeconds",
    "nodeDeletionTimeoutSeconds",
];

/// What a Cluster and its class say about one machine group, with the field names of v1beta2.
#[derive(Clone, Copy)]
pub struct GroupSettings<'a> {
    pub in_cluster: &'a Value,
    pub in_class: &'a Value,
}

impl<'a> GroupSettings<'a> {
    /// The Cluster's value for a setting, or else the class's. An empty value counts as not set,
    /// but the number 0 does not.
    pub fn get(&self, keys: &[&str]) -> Option<Value> {
        let is_set = |value: &&Value| value.is_truthy() || value.as_f64().is_some();
        let in_cluster = self.in_cluster.at(keys).filter(is_set);
        let in_class = self.in_class.at(keys).filter(is_set);
        in_cluster.or(in_class).cloned()
    }

    /// The name of a worker group in the Cluster's topology.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn name(&self) -> Option<&'a str> {
        self.in_cluster.get("name")?.as_str()
    }
}
