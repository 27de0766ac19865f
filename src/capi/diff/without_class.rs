//! Compares a machine group by its entry in the Cluster alone, when its class is not in the inputs.

use super::fields::{Field, differences};
use super::group::Group;
use super::object_change::Edit;
use super::result::Effect;
use super::sides::Sides;
use super::state::version_of;
use crate::capi::model::{Cluster, VariableValue};
use crate::value::{Map, Value};

/// At most one edit. The paths of its fields are those of the settings in the topology.
pub fn edits(clusters: Sides<&Cluster>, group: Sides<&Group>) -> Vec<Edit> {
    let settings = Sides {
        old: settings_of(clusters.old, group.old),
        new: settings_of(clusters.new, group.new),
    };
    let fields = differences(&settings.old, &settings.new);

    match fields.iter().map(effect_of).min() {
        Some(effect) if group.new.has_machines => vec![group.new.edit(effect, fields)],
        Some(_) => vec![group.new.edit(Effect::InPlace, fields)],
        None => Vec::new(),
    }
}

/// Everything in a Cluster that reaches one group, except its number of replicas.
fn settings_of(cluster: &Cluster, group: &Group) -> Value {
    let mut settings = group.in_cluster.clone();
    settings.take_at(&["replicas"]);

    let version = version_of(cluster).map(|version| format!("v{version}"));
    settings.set_at(&["version"], version.unwrap_or_default().into());
    settings.set_at(&["classRef", "name"], cluster.class_name.into());
    let namespace = cluster.class_namespace.unwrap_or("default");
    settings.set_at(&["classRef", "namespace"], namespace.into());

    // An override comes later, and so replaces the top-level value.
    let mut values = Map::new();
    for VariableValue { name, value, .. } in
        cluster.variables.iter().chain(&group.written.overrides)
    {
        values.insert(*name, value.map(|node| node.to_value()).unwrap_or_default());
    }
    settings.set_at(&["variables"], values.into());
    settings
}

fn effect_of(field: &Field) -> Effect {
    let segments: Vec<&str> = field.path.split('/').skip(1).collect();
    match segments[..] {
        ["version"] => Effect::Rolls,
        ["rollout", "after"] if field.new.is_some() => Effect::Rolls,
        ["rollout"] if field.new.as_ref().is_some_and(has_rollout_time) => Effect::Rolls,
        ["failureDomain"] if field.old.is_some() && field.new.is_some() => Effect::Rolls,
        // The class may have the same failure domain, and only it knows what a variable does.
        [
            "failureDomain" | "failureDomains" | "variables" | "class" | "classRef",
            ..,
        ] => Effect::MayRoll,
        _ => Effect::InPlace,
    }
}

fn has_rollout_time(rollout: &Value) -> bool {
    rollout.get("after").is_some()
}
