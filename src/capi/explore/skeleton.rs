//! Builds the manifest of a generated Cluster, apart from its variables.

use super::builtin_settings;
use super::candidate::Candidate;
use super::values::EXAMPLE;
use crate::capi::model::{Class, PlaceId, PlaceKind, builtins};
use crate::value::{Map, Path, Step, Value};

/// The places of all worker classes.
pub fn worker_places(class: &Class) -> Vec<PlaceId> {
    class
        .places
        .indices()
        .filter(|&place| class.places[place].kind.is_worker())
        .collect()
}

/// A Cluster of the class with no variables and one group on each of `workers`. It sets every
/// field that a builtin comes from.
pub fn cluster_skeleton(class: &Class, workers: &[PlaceId]) -> Value {
    skeleton(class, workers, &Candidate::default())
}

/// Like [`cluster_skeleton`], with the changes that a candidate makes to `builtin`.
pub fn skeleton(class: &Class, workers: &[PlaceId], candidate: &Candidate) -> Value {
    let mut cluster = Value::map([
        ("apiVersion", class.document.api_version().into()),
        ("kind", "Cluster".into()),
    ]);
    cluster.set_at(&["metadata", "name"], EXAMPLE.into());
    if let Some(namespace) = class.document.namespace() {
        cluster.set_at(&["metadata", "namespace"], namespace.into());
    }

    let cidr_blocks = |block: &str| Value::map([("cidrBlocks", Value::list([block.into()]))]);
    let network = [
        ("pods", cidr_blocks("192.168.0.0/16")),
        ("services", cidr_blocks("10.96.0.0/12")),
        ("serviceDomain", "cluster.local".into()),
    ];
    for (key, value) in network {
        if !is_omitted(candidate, &["cluster", "network", key]) {
            cluster.set_at(&["spec", "clusterNetwork", key], value);
        }
    }

    cluster.set_at(&["spec", "topology"], topology(class, workers, candidate));
    apply_settings(&mut cluster, "cluster", candidate);
    cluster
}

fn topology(class: &Class, workers: &[PlaceId], candidate: &Candidate) -> Value {
    let mut topology = Value::from(Map::new());
    if class.document.api_version().ends_with("v1beta1") {
        topology.set_at(&["class"], class.name().into());
    } else {
        topology.set_at(&["classRef", "name"], class.name().into());
    }

    let control_plane = complete_group(Map::new().into(), PlaceKind::ControlPlane, candidate);
    if control_plane.is_truthy() {
        topology.set_at(&["controlPlane"], control_plane);
    }
    if let Some(version) = builtin_settings::default_value(class, &builtin_settings::version_path())
    {
        topology.set_at(&["version"], version);
    }

    for kind in PlaceKind::WORKERS {
        let mut groups = Vec::new();
        for &place_id in workers {
            let place = &class.places[place_id];
            if place.kind == kind {
                // Worker classes follow the control plane, so their numbers start at 1.
                let number = place_id.index() - Class::CONTROL_PLANE.index();
                let group = Value::map([
                    ("class", (*place.class).into()),
                    ("name", format!("workers-{number}").into()),
                ]);
                groups.push(complete_group(group, kind, candidate));
            }
        }
        if !groups.is_empty() {
            topology.set_at(&["workers", kind.list_field()], Value::list(groups));
        }
    }
    topology
}

/// Adds the replicas and the candidate's settings to a machine group.
fn complete_group(mut group: Value, kind: PlaceKind, candidate: &Candidate) -> Value {
    if !is_omitted(candidate, &[kind.name(), "replicas"]) {
        group.set_at(&["replicas"], Value::Int(1));
    }
    apply_settings(&mut group, kind.name(), candidate);
    group
}

/// Whether a candidate lacks the builtin at `keys`, which start below `builtin`.
fn is_omitted(candidate: &Candidate, keys: &[&str]) -> bool {
    let Some(omitted) = &candidate.omitted_builtin else {
        return false;
    };
    Path::from_keys([&[builtins::NAME], keys].concat()).starts_with(omitted)
}

/// Writes the candidate's settings under `builtin.<section>` into the Cluster or the machine group
/// that this section describes.
fn apply_settings(target: &mut Value, section: &str, candidate: &Candidate) {
    for (path, value) in &candidate.builtin_settings {
        let keys: Vec<&str> = path.iter().filter_map(Step::key).collect();
        let Some(keys) = keys.strip_prefix(&[builtins::NAME, section]) else {
            continue;
        };

        let field: &[&str] = match keys {
            ["topology", "version"] => &["spec", "topology", "version"],
            ["topologyName"] => &["name"],
            ["name"] => &["metadata", "name"],
            ["namespace"] => &["metadata", "namespace"],
            _ => keys,
        };
        target.set_at(field, value.clone());
    }
}
