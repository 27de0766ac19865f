//! Turns the caller's text and objects into inputs for an analysis.

use serde_json::Value as Json;

use crate::input::Input;
use crate::value::Value;

/// Wraps a text. `file` is the name that findings carry.
pub fn text_input(file: &str, text: &str) -> Input {
    Input::Text {
        name: file.into(),
        text: text.into(),
    }
}

/// Wraps an object from an API server. Findings carry `Kind/name` as their file, and count lines in
/// the indented JSON.
pub fn object_input(object: &Json) -> Input {
    text_input(&object_name(object), &format!("{object:#}"))
}

/// Returns `Kind/name`, which stands in for the file name of an object from an API server.
pub fn object_name(object: &Json) -> String {
    let kind = object["kind"].as_str().unwrap_or_default();
    let name = object["metadata"]["name"].as_str().unwrap_or_default();
    format!("{kind}/{name}")
}

/// Copies a Cluster's identity and topology. Its `managedFields` and `status` can be much larger.
pub fn trimmed_cluster(cluster: &Json) -> Value {
    with_topology(cluster, Value::from(&cluster["spec"]["topology"]))
}

/// Copies a Cluster's identity, and the fields of its topology that name its class.
pub fn class_reference_of(cluster: &Json) -> Value {
    let topology = &cluster["spec"]["topology"];
    if topology.is_null() {
        return with_topology(cluster, Value::Null);
    }
    let reference = pick(topology, &["classRef", "class", "classNamespace"]);
    with_topology(cluster, reference)
}

fn with_topology(cluster: &Json, topology: Value) -> Value {
    let metadata = pick(&cluster["metadata"], &["name", "namespace"]);
    Value::map([
        ("apiVersion", Value::from(&cluster["apiVersion"])),
        ("kind", Value::from(&cluster["kind"])),
        ("metadata", metadata),
        ("spec", Value::map([("topology", topology)])),
    ])
}

/// Copies those of the fields that an object has.
fn pick(object: &Json, keys: &[&str]) -> Value {
    let field = |&key| Some((key, Value::from(object.get(key)?)));
    Value::map::<&str>(keys.iter().filter_map(field))
}
