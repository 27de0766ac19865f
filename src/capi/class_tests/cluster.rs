//! Makes the Cluster of a test, and finds its class.

use super::case::{Case, ClusterValues, Subject};
use super::failure::Failure;
use crate::capi::Classes;
use crate::capi::explore::cluster_skeleton;
use crate::capi::model::{Class, Cluster, Place};
use crate::capi::usage::AnalyzedClass;
use crate::input::Document;
use crate::value::Value;
use crate::yaml::Node;

/// Returns the Cluster that a test gives, or generates one from its values.
pub(super) fn of_case(case: &Case, classes: &Classes) -> Result<Document, Failure> {
    let given = match &case.subject {
        Subject::Cluster(document) => return Ok(document.clone()),
        Subject::Generated(given) => given,
    };

    // The class is looked up as for a Cluster that is in the test file and has no namespace.
    let any_with_name = first_with_name(given.class.as_deref(), classes)?;
    let mut reference = cluster_skeleton(any_with_name, &[]);
    reference.take_at(&["metadata", "namespace"]);
    let reference = in_test_file(case, &reference);
    let reference = Cluster::read(&reference).ok_or(Failure::NoTopology)?;
    let class = &only_class(&reference, classes)?.class;

    Ok(in_test_file(case, &generate(class, given)?))
}

/// Finds the class of a Cluster.
///
/// On a tie, `check` picks the class that fits best. A test must not: it would pass as long as any
/// of the classes behaves as expected.
pub(super) fn only_class<'a>(
    cluster: &Cluster,
    classes: &'a Classes,
) -> Result<&'a AnalyzedClass, Failure> {
    let name = cluster.class_name.to_owned();
    match classes.candidates(cluster).classes.as_slice() {
        [] => Err(Failure::ClassNotFound(name)),
        [only] => Ok(only),
        several => {
            let documents = several.iter().map(|analyzed| &analyzed.class.document);
            let candidates = documents.map(Document::location).collect();
            Err(Failure::ClassAmbiguous { name, candidates })
        }
    }
}

/// Returns a class with this name. Without a name, all classes must have the same one.
fn first_with_name<'a>(name: Option<&str>, classes: &'a Classes) -> Result<&'a Class, Failure> {
    let all = classes.all.iter().map(|analyzed| &analyzed.class);
    let mut matching = all.filter(|class| name.is_none_or(|name| class.name() == name));

    match matching.next() {
        Some(first) if matching.all(|other| other.name() == first.name()) => Ok(first),
        _ => Err(Failure::ClassNotNamed {
            known: classes.names.iter().cloned().collect(),
        }),
    }
}

fn in_test_file(case: &Case, cluster: &Value) -> Document {
    Document {
        source: case.source.clone(),
        root: Node::from_value(cluster, case.span),
        is_item: true,
    }
}

/// Generates a Cluster with one machine group for each worker class, named after that class.
fn generate(class: &Class, given: &ClusterValues) -> Result<Value, Failure> {
    check_place_names(class, &given.overrides)?;

    let mut cluster = cluster_skeleton(class, &[]);
    let mut topology = cluster.take_at(&["spec", "topology"]).unwrap_or_default();
    for place in places_with_machines(class) {
        add_group(&mut topology, place, given.overrides.get(&place.name));
    }
    if given.kubernetes_version.is_truthy() {
        topology.set_at(&["version"], given.kubernetes_version.clone());
    }
    if given.values.is_truthy() {
        topology.set_at(&["variables"], to_variable_list(&given.values));
    }

    cluster.set_at(&["spec", "topology"], topology);
    Ok(cluster)
}

fn places_with_machines(class: &Class) -> impl Iterator<Item = &Place> {
    // The first place is the infrastructure cluster.
    class.places.iter().skip(1)
}

fn check_place_names(class: &Class, overrides: &Value) -> Result<(), Failure> {
    let known: Vec<String> = places_with_machines(class)
        .map(|place| place.name.to_string())
        .collect();

    for name in overrides.as_map().into_iter().flat_map(|map| map.keys()) {
        let name = name.to_string();
        if !known.contains(&name) {
            return Err(Failure::UnknownPlace { name, known });
        }
    }
    Ok(())
}

fn add_group(topology: &mut Value, place: &Place, overrides: Option<&Value>) {
    let mut group = Value::map([("replicas", Value::Int(1))]);
    if let Some(overrides) = overrides {
        group.set_at(&["variables", "overrides"], to_variable_list(overrides));
    }
    if !place.kind.is_worker() {
        topology.set_at(&["controlPlane"], group);
        return;
    }

    group.set_at(&["name"], (*place.class).into());
    group.set_at(&["class"], (*place.class).into());

    let keys = ["workers", place.kind.list_field()];
    let earlier = topology.at(&keys).and_then(Value::as_list);
    let mut groups = earlier.unwrap_or_default().to_vec();
    groups.push(group);
    topology.set_at(&keys, Value::list(groups));
}

/// Turns `{a: 1}` into `[{name: a, value: 1}]`.
fn to_variable_list(values: &Value) -> Value {
    let mut entries = Vec::new();
    for (name, value) in values.as_map().into_iter().flat_map(|map| map.iter()) {
        let name = Value::Str(name.clone());
        entries.push(Value::map([("name", name), ("value", value.clone())]));
    }
    Value::list(entries)
}
