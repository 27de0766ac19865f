//! Finds why the update of a Cluster is rejected, although the new Cluster is valid by itself.

use super::class_api::kind_changes;
use super::group::has_annotation;
use super::object_update::certain;
use super::result::Notice;
use super::sides::Sides;
use super::state::{Reconciled, kept_groups};
use super::stored_values::position_of;
use super::upgrade;
use crate::capi::model::{Cluster, Variable};
use crate::capi::topology::Topology;
use crate::input::Document;
use crate::value::{TextMode, Value};

const SKIP_CLASS_CHECK: &str = "unsafe.topology.cluster.x-k8s.io/disable-update-class-name-check";

/// The error for a new Cluster that has no topology, if the old one had.
pub fn topology_removed(documents: Sides<&Document>) -> Option<Notice> {
    Cluster::read(documents.old)?;
    let message = "`spec.topology` cannot be removed from an existing Cluster";
    Some(Notice::breaking(documents.new.location(), message))
}

/// The error for a Cluster whose old version had no topology.
pub fn topology_added(cluster: &Cluster) -> Option<Notice> {
    if has_annotation(cluster.document, SKIP_CLASS_CHECK) {
        return None;
    }
    Some(Notice::breaking(
        cluster.document.locate(cluster.class_span),
        format!(
            "`spec.topology` cannot be added to an existing Cluster without the annotation \
             `{SKIP_CLASS_CHECK}`"
        ),
    ))
}

/// The errors for a Cluster that has a topology on both sides.
pub fn errors(reconciled: Sides<Reconciled>) -> Vec<Notice> {
    let clusters = reconciled.map(|side| side.cluster);
    let topologies = reconciled.map(|side| side.state.topology(side.cluster));

    let mut notices = Vec::from_iter(upgrade::error(clusters, reconciled.new.class()));
    if let Some(topologies) = topologies.both() {
        check_rebase(topologies, &mut notices);
        check_top_level_values(topologies, &mut notices);
        check_overrides(topologies, &mut notices);
    }
    notices
}

/// A Cluster can move only to a class whose templates have the same kinds.
fn check_rebase(topologies: Sides<Topology>, notices: &mut Vec<Notice>) {
    let references = topologies.map(|side| (side.cluster.class_name, side.cluster.class_namespace));
    if !references.differ() {
        return;
    }

    let cluster = topologies.new.cluster;
    for change in kind_changes(topologies.map(|side| side.class)) {
        let message = format!(
            "the Cluster cannot move to class `{}`, because {}",
            cluster.class_name, change.message
        );
        let location = cluster.document.locate(cluster.class_span);
        notices.push(Notice::breaking(location, message));
    }
}

fn check_top_level_values(topologies: Sides<Topology>, notices: &mut Vec<Notice>) {
    let Sides { old, new } = topologies;
    let document = new.cluster.document;

    for (id, variable) in new.class.variables.iter_enumerated() {
        // Only a CEL rule can look at the old value.
        if !variable.schema.has_rules() {
            continue;
        }
        let Some(old_id) = old.class.variable_id(&variable.name) else {
            continue;
        };
        let values = Sides {
            old: old.values.top_level[old_id].as_ref(),
            new: new.values.top_level[id].as_ref(),
        };
        let Some(values) = values.both() else {
            continue;
        };

        // A Cluster that never sets the variable keeps the default that it was given.
        let entries = topologies.map(|side| position_of(&side.cluster.variables, variable));
        if entries.old.is_none() && entries.new.is_none() {
            continue;
        }
        for message in transition_errors(variable, values) {
            let location = match entries.new {
                Some(index) => document.locate(new.cluster.variables[index].name_span),
                None => document.location(),
            };
            notices.push(Notice::breaking(location, message));
        }
    }
}

/// An override is compared with the old override of the same group, and with nothing else.
fn check_overrides(topologies: Sides<Topology>, notices: &mut Vec<Notice>) {
    let Sides { old, new } = topologies;

    for group in kept_groups(topologies.map(|side| side.cluster)) {
        let entries = &new.cluster.groups[group.new].overrides;
        for (entry, defaulted) in entries.iter().zip(&new.values.groups[group.new].overrides) {
            let Some(id) = defaulted.variable else {
                continue;
            };
            let variable = &new.class.variables[id];
            let Some(index) = position_of(&old.cluster.groups[group.old].overrides, variable)
            else {
                continue;
            };

            let values = Sides {
                old: &old.values.groups[group.old].overrides[index].value,
                new: &defaulted.value,
            };
            for message in transition_errors(variable, values) {
                let location = new.cluster.document.locate(entry.name_span);
                notices.push(Notice::breaking(location, message));
            }
        }
    }
}

/// A message for each rule on `oldSelf` that the new value violates.
fn transition_errors(variable: &Variable, values: Sides<&Value>) -> Vec<String> {
    let violations =
        variable
            .validator
            .validate_update(values.old, values.new, TextMode::Placeholders);
    certain(violations)
        .map(|violation| format!("the new value of `{}` {}", variable.name, violation.message))
        .collect()
}
