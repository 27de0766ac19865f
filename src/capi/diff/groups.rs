//! Decides what happens to each machine group of a Cluster as a whole, and counts its machines.
//!
//! The edits of a group's objects say what would roll. This module adds what the Cluster alone
//! decides: groups that come and go, their sizes, and what holds back or releases a rollout.

use rustc_hash::{FxHashMap, FxHashSet};

use super::group::Group;
use super::object_change::Edit;
use super::replicas::{Resize, Size};
use super::result::{Effect, MachineCounts};
use super::sides::Sides;
use super::state::{Reconciled, kept_groups, version_of};
use super::without_class;
use crate::capi::model::Cluster;

/// The edits of one Cluster, and the machines that they affect.
#[derive(Default)]
pub struct GroupEdits {
    pub edits: Vec<Edit>,
    pub machines: MachineCounts,
}

/// `object_edits` is `None` if the objects could not be built, for lack of a class.
pub fn compare(reconciled: Sides<Reconciled>, object_edits: Option<Vec<Edit>>) -> GroupEdits {
    let clusters = reconciled.map(|side| side.cluster);
    let groups = reconciled
        .map(|side| Group::all_rendered(side.cluster, side.class(), &side.state.rendering));
    let is_upgrade = clusters.map(version_of).differ();
    let has_class = object_edits.is_some();

    let mut edits_by_group: FxHashMap<String, Vec<Edit>> = FxHashMap::default();
    for edit in object_edits.unwrap_or_default() {
        let edits = edits_by_group.entry(edit.group.clone()).or_default();
        edits.push(edit);
    }
    let mut result = GroupEdits {
        // These are the edits of the infrastructure cluster.
        edits: edits_by_group.remove("").unwrap_or_default(),
        ..GroupEdits::default()
    };

    let mut kept: Sides<FxHashSet<usize>> = Sides::default();
    for index in kept_groups(clusters) {
        kept.old.insert(index.old);
        kept.new.insert(index.new);
        let group = Sides {
            old: &groups.old[index.old],
            new: &groups.new[index.new],
        };

        let mut edits = if has_class {
            let target = group.new.written.target();
            edits_by_group.remove(&target).unwrap_or_default()
        } else {
            without_class::edits(clusters, group)
        };
        if is_upgrade && group.new.is_deferred {
            edits = vec![group.new.edit(Effect::Deferred, Vec::new())];
        } else if group.new.has_machines {
            apply_holds(group, &mut edits);
        }
        result.add_kept(group, edits);
    }

    // A group that one side seems to lack may be in a part that this side does not show.
    for (index, group) in groups.new.iter().enumerate() {
        if !kept.new.contains(&index) && !hides_workers(clusters.old) {
            result.add_created(group);
        }
    }
    for (index, group) in groups.old.iter().enumerate() {
        if !kept.old.contains(&index) && !hides_workers(clusters.new) {
            result.add_deleted(group);
        }
    }
    result
}

/// The number of machines in all groups of a Cluster.
pub fn total_size(groups: &[Group]) -> Size {
    let mut total = Size::exactly(0);
    for group in groups.iter().filter(|group| group.has_machines) {
        let size = group.replicas().size();
        total.min = total.min.saturating_add(size.min);
        total.max = total.max.saturating_add(size.max);
    }
    total
}

impl GroupEdits {
    fn add_created(&mut self, group: &Group) {
        self.edits.push(group.edit(Effect::Creates, Vec::new()));
        self.machines.add(added(group.replicas().size()));
    }

    fn add_deleted(&mut self, group: &Group) {
        self.edits.push(group.edit(Effect::Deletes, Vec::new()));
        self.machines.add(removed(group.replicas().size()));
    }

    fn add_kept(&mut self, group: Sides<&Group>, mut edits: Vec<Edit>) {
        let replicas = group.map(Group::replicas);
        let resize = Resize::of(replicas);

        if group.new.has_machines {
            let sizes = match &resize {
                Some(resize) => resize.sizes,
                None => replicas.map(|_| replicas.old.size()),
            };
            self.machines.add(replaced(&edits, sizes));
            if resize.is_some() {
                self.machines.add(resized(sizes));
            }
        }

        if let Some(resize) = resize {
            let effect = if group.new.has_machines {
                resize.effect()
            } else {
                Effect::InPlace
            };
            edits.push(group.new.edit(effect, vec![resize.field]));
        }
        self.edits.append(&mut edits);
    }
}

/// Adjusts the edits of a group for a pause, the strategy `OnDelete` and a deferred upgrade.
fn apply_holds(group: Sides<&Group>, edits: &mut Vec<Edit>) {
    let is_paused = group.map(|side| side.is_paused);
    let is_on_delete = group.map(Group::replaces_on_delete);
    let is_deferred = group.map(|side| side.is_deferred);

    // The machines are then out of date, but it takes another step to replace them.
    if is_paused.new || is_on_delete.new {
        for edit in edits.iter_mut() {
            if edit.effect == Effect::Rolls {
                edit.effect = Effect::MayRoll;
            }
        }
    }

    // Whatever changed while the group was held back rolls once the hold is lifted.
    let is_lifted = |hold: Sides<bool>| hold.old && !hold.new;
    if is_lifted(is_paused) || is_lifted(is_on_delete) || is_lifted(is_deferred) {
        match edits.iter_mut().find(|edit| edit.target == edit.group) {
            Some(own) => own.effect = own.effect.min(Effect::MayRoll),
            None => edits.push(group.new.edit(Effect::MayRoll, Vec::new())),
        }
    }
}

/// Whether a placeholder stands for the workers of a Cluster, or for a part of them.
fn hides_workers(cluster: &Cluster) -> bool {
    let Some(workers) = cluster.topology.get("workers") else {
        return false;
    };
    let mut placeholders = cluster.opaque_placeholders.iter();
    placeholders.any(|span| workers.span.contains(*span))
}

pub fn added(size: Size) -> MachineCounts {
    MachineCounts {
        added: size.min,
        is_lower_bound: !size.is_exact(),
        ..MachineCounts::default()
    }
}

pub fn removed(size: Size) -> MachineCounts {
    MachineCounts {
        removed: size.min,
        is_lower_bound: !size.is_exact(),
        ..MachineCounts::default()
    }
}

fn resized(sizes: Sides<Size>) -> MachineCounts {
    MachineCounts {
        added: sizes.new.min.saturating_sub(sizes.old.max),
        removed: sizes.old.min.saturating_sub(sizes.new.max),
        is_lower_bound: !sizes.old.is_exact() || !sizes.new.is_exact(),
        ..MachineCounts::default()
    }
}

/// A rollout replaces the machines that are neither added nor removed.
fn replaced(edits: &[Edit], sizes: Sides<Size>) -> MachineCounts {
    let has_effect = |effect| edits.iter().any(|edit| edit.effect == effect);
    let count = sizes.old.min.min(sizes.new.min);

    let mut machines = MachineCounts::default();
    if has_effect(Effect::Rolls) {
        machines.replaced = count;
    } else if has_effect(Effect::MayRoll) {
        machines.may_be_replaced = count;
    } else {
        return machines;
    }
    machines.is_lower_bound = !sizes.old.is_exact() || !sizes.new.is_exact();
    machines
}
