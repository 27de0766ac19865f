//! The CRDs that Crossplane makes from an XRD. It follows `pkg/xcrd/crd.go` of crossplane-runtime.

use super::tables;
use crate::front_end::Api;
use crate::input::Document;
use crate::schema::{self, Schema};
use crate::value::{Map, Value};
use crate::yaml::{Content, Entry, Node};

/// An XR's name is also the value of a label.
const LONGEST_NAME: i64 = 63;

const RULES: &str = "x-kubernetes-validations";
/// Of the top of the schema, of `spec` and of `status`, only these keywords reach the CRD, besides `properties`.
pub const KEPT_AT_TOP: &[&str] = &["description", RULES];
pub const KEPT_IN_SPEC: &[&str] = &[
    "description",
    RULES,
    "required",
    "oneOf",
    "x-kubernetes-preserve-unknown-fields",
];
pub const KEPT_IN_STATUS: &[&str] = &["description", RULES, "required", "oneOf"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XrScope {
    Namespaced,
    Cluster,
    LegacyCluster,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Composite(XrScope),
    Claim,
}

impl XrScope {
    /// Of an XRD or a CRD. `None` when a placeholder or a fault hides it.
    pub fn of(definition: &Document) -> Option<XrScope> {
        match definition.root.str_at(&["spec", "scope"]) {
            Some("Namespaced") => Some(XrScope::Namespaced),
            Some("Cluster") => Some(XrScope::Cluster),
            Some("LegacyCluster") => Some(XrScope::LegacyCluster),
            None if definition.group() != super::GROUP => None,
            None if definition.api_version().ends_with("/v2") => Some(XrScope::Namespaced),
            None => Some(XrScope::LegacyCluster),
            Some(_) => None,
        }
    }
}

/// The kinds that an XRD offers, each with the key of its names.
pub fn roles(xrd: &Document) -> impl Iterator<Item = (Option<Role>, &'static str)> {
    let claim = xrd
        .root
        .at(&["spec", "claimNames"])
        .map(|_| (Some(Role::Claim), "claimNames"));
    [(XrScope::of(xrd).map(Role::Composite), "names")]
        .into_iter()
        .chain(claim)
}

/// The `openAPIV3Schema` of one version, as Crossplane reads it.
pub fn written_schema(version: &Node) -> Option<Node> {
    version
        .at(&["schema", "openAPIV3Schema"])
        .filter(|it| it.is_map())
        .map(schema::with_proper_case)
}

/// The schema of the CRD. What comes from the XRD keeps its position.
pub fn crd_schema(written: &Node, role: Role) -> Node {
    let made = |value: &Value| Node::of_value(value, written.span);
    let text = || Value::map([("type", "string".into())]);
    let own_limit = written
        .at(&["properties", "metadata", "properties", "name", "maxLength"])
        .and_then(Node::scalar);
    let limit = own_limit
        .and_then(Value::as_f64)
        .map_or(LONGEST_NAME, |limit| LONGEST_NAME.min(limit as i64));
    let name = Value::map([("type", "string".into()), ("maxLength", Value::Int(limit))]);
    let metadata = Value::map([
        ("type", "object".into()),
        ("properties", Value::map([("name", name)])),
    ]);

    let mut properties = made(&Value::map([
        ("apiVersion", text()),
        ("kind", text()),
        ("metadata", metadata),
    ]));
    let machinery = tables::machinery(role);
    for (key, kept, added) in [
        ("spec", KEPT_IN_SPEC, &machinery.spec),
        ("status", KEPT_IN_STATUS, &machinery.status),
    ] {
        let hidden = written.get("properties").filter(|all| all.is_unknown());
        let part = written
            .at(&["properties", key])
            .or(hidden)
            .cloned()
            .unwrap_or_else(|| made(&Map::new().into()));
        properties.set(key, with_machinery(&part, kept, added));
    }
    let mut root = object(written, KEPT_AT_TOP, properties);
    root.set("required", made(&Value::list(["spec".into()])));
    root
}

fn with_machinery(written: &Node, kept: &[&str], added: &Schema) -> Node {
    let empty = Node::of_value(&Map::new().into(), written.span);
    let mut properties = written.get("properties").unwrap_or(&empty).clone();
    for (name, field) in &added.properties {
        properties.set(name, Node::of_value(&field.keywords, written.span));
    }
    // What is no schema stays as it is: a placeholder is unknown, and anything else is a fault.
    if written.is_map() {
        object(written, kept, properties)
    } else {
        written.clone()
    }
}

fn object(written: &Node, kept: &[&str], properties: Node) -> Node {
    let is_kept = |entry: &&Entry| kept.contains(&entry.key.as_str());
    let entries = written.entries().iter().filter(is_kept).cloned().collect();
    let mut object = Node::new(written.span, written.style, Content::Map(entries));
    object.set("type", Node::of_value(&"object".into(), written.span));
    object.set("properties", properties);
    object
}

/// The XR and the claim of each version that an XRD serves. Against a broken schema, they would only repeat its fault.
pub fn apis(xrd: &Document, is_sound: bool) -> Vec<Api> {
    let mut apis = Vec::new();
    for version in xrd.root.items_at(&["spec", "versions"]) {
        let Some((group, name)) = xrd
            .root
            .str_at(&["spec", "group"])
            .zip(version.str_at(&["name"]))
        else {
            continue;
        };
        if version.get("served").and_then(Node::as_bool) == Some(false) {
            continue;
        }
        let written = written_schema(version).filter(|_| is_sound);
        for (role, names) in roles(xrd) {
            let Some(kind) = xrd.root.str_at(&["spec", names, "kind"]) else {
                continue;
            };
            let schema = written
                .as_ref()
                .zip(role)
                .map(|(written, role)| crd_schema(written, role).to_value());
            apis.push(Api::new(xrd, format!("{group}/{name}"), kind, schema));
        }
    }
    apis
}
