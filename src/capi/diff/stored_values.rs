//! What an existing Cluster keeps when its class changes: its object names and its defaults.

use super::sides::Sides;
use super::state::kept_groups;
use crate::capi::model::{Variable, VariableValue};
use crate::capi::topology::{Builtins, Topology, Values};
use crate::value::Value;
use crate::yaml::Node;

/// The new values, with the old names of the groups whose naming template has changed. Returns
/// `None` if there is no such group.
pub fn with_old_names(topologies: Sides<Topology>) -> Option<Values> {
    let Sides { old, new } = topologies;

    let mut values = None;
    for group in kept_groups(topologies.map(|side| side.cluster)) {
        if naming_template(old, group.old) == naming_template(new, group.new) {
            continue;
        }
        let old_place = old.values.groups[group.old].place?;
        let builtin = Builtins::new(old.class, old.cluster).of_group(old_place, group.old);
        let values = values.get_or_insert_with(|| new.values.clone());
        values.groups[group.new].name = builtin.get("name").cloned();
    }
    values
}

fn naming_template(topology: Topology, group: usize) -> Option<Value> {
    let place = topology.values.groups[group].place?;
    let (node, _) = topology.class.places[place].naming.as_ref()?;
    Some(node.to_value())
}

/// `base` with the defaults that the stored Cluster was given by the old class. The Cluster gets
/// only those defaults of the new class that fill a gap. Returns `None` if that changes nothing.
pub fn with_old_defaults(topologies: Sides<Topology>, base: &Values) -> Option<Values> {
    let Sides { old, new } = topologies;
    let clusters = topologies.map(|side| side.cluster);

    let mut values = None;
    for (id, variable) in new.class.variables.iter_enumerated() {
        let Some(old_id) = old.class.variable_id(&variable.name) else {
            continue;
        };
        if old.class.variables[old_id].schema.keywords == variable.schema.keywords {
            continue;
        }

        if let Some(old_value) = &old.values.top_level[old_id]
            && is_written_alike(clusters.map(|cluster| &cluster.variables[..]), variable)
        {
            let stored = Some(with_defaults(old_value, variable));
            if stored != base.top_level[id] {
                values.get_or_insert_with(|| base.clone()).top_level[id] = stored;
            }
        }

        for group in kept_groups(clusters) {
            let overrides = Sides {
                old: &old.cluster.groups[group.old].overrides[..],
                new: &new.cluster.groups[group.new].overrides[..],
            };
            let Some(index) = overrides.map(|list| position_of(list, variable)).both() else {
                continue;
            };
            let old_value = &old.values.groups[group.old].overrides[index.old].value;
            let stored = with_defaults(old_value, variable);
            if is_written_alike(overrides, variable)
                && stored != base.groups[group.new].overrides[index.new].value
            {
                let values = values.get_or_insert_with(|| base.clone());
                values.groups[group.new].overrides[index.new].value = stored;
            }
        }
    }
    values
}

/// The index of a variable's entry in `variables` or `overrides`.
pub fn position_of(list: &[VariableValue], variable: &Variable) -> Option<usize> {
    list.iter().position(|entry| *entry.name == *variable.name)
}

/// Whether both manifests give a variable the same value, or both leave it out.
fn is_written_alike(lists: Sides<&[VariableValue]>, variable: &Variable) -> bool {
    let written = lists.map(|list| {
        let entry = &list[position_of(list, variable)?];
        Some(entry.value.map(Node::to_value))
    });
    !written.differ()
}

fn with_defaults(value: &Value, variable: &Variable) -> Value {
    let mut value = value.clone();
    variable.schema.apply_defaults(&mut value);
    value
}
