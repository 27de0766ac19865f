//! Builds the schemas of whole objects: of a definition's instances, and of kinds with a CRD.

use super::definition::Definition;
use super::tables;
use crate::schema::Schema;
use crate::value::{Map, Value};
use crate::yaml::Node;

/// The fields of `metadata` that every stored object has. `finalizers` is among them because kro
/// puts a finalizer on each instance before it reads the instance.
const REQUIRED_METADATA: [&str; 8] = [
    "name",
    "namespace",
    "uid",
    "resourceVersion",
    "generation",
    "creationTimestamp",
    "managedFields",
    "finalizers",
];

/// Returns the OpenAPI schema that the instances among the inputs are validated against.
pub fn for_validation(definition: &Definition) -> Value {
    // The API server admits an instance without a `spec`, but kro then lacks the required inputs.
    // An empty default makes validation report them.
    let mut spec = definition.inputs.keywords.clone();
    spec.set_at(&["default"], Map::new().into());
    object([("spec", spec)])
}

/// Returns what the name `schema` stands for in a definition's own expressions. It has no status.
pub fn of_own_instance(definition: &Definition) -> Schema {
    let mut keywords = object([("spec", definition.inputs.keywords.clone())]);
    let required = ["apiVersion", "kind", "metadata", "spec"].map(Value::from);
    keywords.set_at(&["required"], Value::list(required));

    let mut metadata = metadata();
    if definition.is_cluster_scoped() {
        metadata.take_at(&["properties", "namespace"]);
    }
    with_common_fields(keywords, metadata)
}

/// Returns the schema of an instance as a definition sees it when it is one of the resources.
pub fn of_instance_as_resource(definition: &Definition) -> Schema {
    let keywords = object([
        ("spec", definition.inputs.keywords.clone()),
        ("status", status(definition)),
    ]);
    with_common_fields(keywords, metadata())
}

/// Returns the schema of an object from the `openAPIV3Schema` of its CRD.
pub fn of_custom_resource(schema: &Node) -> Schema {
    with_common_fields(schema.to_value(), metadata())
}

/// Returns the schema of an instance's status, whose fields may have any type.
fn status(definition: &Definition) -> Value {
    let entries = definition.schema_entries("status");
    let declared = entries.iter().map(|entry| entry.key.as_str());
    // kro adds these two to the fields that the definition declares.
    let names = declared.chain(["state", "conditions"]);
    object(names.map(|name| (name, Map::new().into())))
}

/// Returns the schema of Kubernetes' ObjectMeta.
fn metadata() -> Value {
    let mut schema = tables::METADATA.keywords.clone();
    let required = REQUIRED_METADATA.map(Value::from);
    schema.set_at(&["required"], Value::list(required));
    schema
}

fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::map([
        ("type", "object".into()),
        ("properties", Value::map(properties)),
    ])
}

/// Adds the fields that every Kubernetes object has, and compiles the schema.
fn with_common_fields(mut keywords: Value, metadata: Value) -> Schema {
    let string = Value::map([("type", "string".into())]);
    let declared = keywords.get("properties").and_then(Value::as_map);

    let mut properties = declared.cloned().unwrap_or_default();
    properties.insert("apiVersion", string.clone());
    properties.insert("kind", string);
    properties.insert("metadata", metadata);

    if let Some(keywords) = keywords.as_map_mut() {
        keywords.insert("properties", properties.into());
    }
    Schema::from_value(&keywords, None)
}
