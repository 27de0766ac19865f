//! One Cluster on one side of a change, and the machine groups that both sides have.

use std::cell::LazyCell;

use rustc_hash::FxHashMap;

use super::sides::Sides;
use crate::capi::model::{Class, Cluster, MachineGroup};
use crate::capi::reconcile::{DesiredState, Verdict};
use crate::capi::topology::{Rendering, Topology};

/// A Cluster, with what a management cluster makes of it.
#[derive(Clone, Copy)]
pub struct Reconciled<'a> {
    pub cluster: &'a Cluster<'a>,
    pub state: &'a DesiredState<'a>,
}

/// A Cluster whose class is known, with its patched templates.
#[derive(Clone, Copy)]
pub struct Rendered<'a> {
    pub topology: Topology<'a>,
    pub rendering: &'a Rendering,
}

impl<'a> Reconciled<'a> {
    pub fn class(self) -> Option<&'a Class> {
        Some(&self.state.class?.class)
    }

    /// Returns `None` if the Cluster's class is not in the inputs.
    pub fn rendered(self) -> Option<Rendered<'a>> {
        Some(Rendered {
            topology: self.state.topology(self.cluster)?,
            rendering: &self.state.rendering,
        })
    }

    /// Whether the API server accepts both the Cluster and its class.
    pub fn is_stored(self) -> bool {
        self.state.verdict != Verdict::Rejected && self.state.class_admission_errors().is_empty()
    }
}

/// The Kubernetes version without its `v`, which the webhook adds if it is missing.
pub fn version_of<'a>(cluster: &Cluster<'a>) -> Option<&'a str> {
    let version = cluster.topology.str_at(&["version"])?;
    Some(version.trim_start_matches('v'))
}

/// The indexes of each machine group that both Clusters have, in the order of the new one.
pub fn kept_groups<'a>(
    clusters: Sides<&'a Cluster<'a>>,
) -> impl Iterator<Item = Sides<usize>> + use<'a> {
    let key = |group: &'a MachineGroup| (group.kind, group.name);
    let old_groups = &clusters.old.groups;
    // Most groups keep their index, so this map is seldom needed.
    let old_indexes =
        LazyCell::new(move || FxHashMap::from_iter(old_groups.iter().map(key).zip(0..)));

    let new_groups = clusters.new.groups.iter().enumerate();
    new_groups.filter_map(move |(new, group)| {
        if old_groups.get(new).map(key) == Some(key(group)) {
            return Some(Sides { old: new, new });
        }
        let old = *old_indexes.get(&key(group))?;
        Some(Sides { old, new })
    })
}
