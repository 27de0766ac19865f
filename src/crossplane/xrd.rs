//! Generates the schemas of the CRDs that Crossplane makes from an XRD. It follows
//! `pkg/xcrd/crd.go` of crossplane-runtime.

use super::scope::{Role, XrScope};
use super::tables;
use crate::front_end::DeclaredApi;
use crate::input::Document;
use crate::schema::{self, Schema};
use crate::value::{Map, Value};
use crate::yaml::{Content, Node};

/// An XR's name is also the value of a label, and so has a label's limit.
const MAX_NAME_LENGTH: i64 = 63;

const VALIDATIONS: &str = "x-kubernetes-validations";

/// The keywords at the top of an XRD's schema that reach the CRD, besides `properties`.
pub const KEPT_AT_TOP: &[&str] = &["description", VALIDATIONS];
/// The keywords of `spec` that reach the CRD, besides `properties`.
pub const KEPT_IN_SPEC: &[&str] = &[
    "description",
    VALIDATIONS,
    "required",
    "oneOf",
    "x-kubernetes-preserve-unknown-fields",
];
/// The keywords of `status` that reach the CRD, besides `properties`.
pub const KEPT_IN_STATUS: &[&str] = &["description", VALIDATIONS, "required", "oneOf"];

/// A kind that an XRD offers: its XR, or its claim.
pub struct OfferedKind<'a> {
    pub name: Option<&'a str>,
    /// `None` for an XR whose scope is not known.
    pub role: Option<Role>,
}

pub fn offered_kinds(xrd: &Document) -> Vec<OfferedKind<'_>> {
    let mut kinds = vec![OfferedKind {
        name: xrd.root.str_at(&["spec", "names", "kind"]),
        role: XrScope::of(xrd).map(Role::Composite),
    }];
    if let Some(claim_names) = xrd.root.at(&["spec", "claimNames"]) {
        kinds.push(OfferedKind {
            name: claim_names.str_at(&["kind"]),
            role: Some(Role::Claim),
        });
    }
    kinds
}

/// Returns the `openAPIV3Schema` of one version of an XRD, as Crossplane reads it.
pub fn source_schema(version: &Node) -> Option<Node> {
    let source = version.at(&["schema", "openAPIV3Schema"])?;
    // Go's JSON decoder ignores the case of keys.
    source
        .is_map()
        .then(|| schema::normalize_keyword_case(source))
}

/// Returns the schema of the CRD. What comes from the XRD keeps its position, and what is generated
/// gets the position of the whole schema.
pub fn crd_schema(source: &Node, role: Role) -> Node {
    let generate = |value: Value| Node::from_value(&value, source.span);
    let string = Value::map([("type", "string".into())]);

    let mut properties = generate(Value::map([
        ("apiVersion", string.clone()),
        ("kind", string),
        ("metadata", metadata_schema(source)),
    ]));

    // A placeholder in place of all the properties stands for `spec` and `status` too.
    let placeholder = source.get("properties").filter(|node| node.is_unknown());
    let empty = generate(Map::new().into());
    let section = |key| {
        source
            .at(&["properties", key])
            .or(placeholder)
            .unwrap_or(&empty)
    };

    let machinery = tables::machinery(role);
    let spec = with_machinery(section("spec"), KEPT_IN_SPEC, &machinery.spec);
    let status = with_machinery(section("status"), KEPT_IN_STATUS, &machinery.status);
    properties.set("spec", spec);
    properties.set("status", status);

    let mut root = object_schema(source, KEPT_AT_TOP, properties);
    root.set("required", generate(Value::list(["spec".into()])));
    root
}

/// Returns the CRD's schema for `metadata`. All that an XRD can do there is to shorten the name.
fn metadata_schema(source: &Node) -> Value {
    let declared_limit = source
        .at(&["properties", "metadata", "properties", "name", "maxLength"])
        .and_then(Node::scalar)
        .and_then(Value::as_f64);
    let limit = declared_limit.map_or(MAX_NAME_LENGTH, |limit| MAX_NAME_LENGTH.min(limit as i64));

    let name = Value::map([("type", "string".into()), ("maxLength", Value::Int(limit))]);
    Value::map([
        ("type", "object".into()),
        ("properties", Value::map([("name", name)])),
    ])
}

/// Returns the CRD's schema for `spec` or `status`. Crossplane's fields replace the author's.
fn with_machinery(source: &Node, kept_keywords: &[&str], machinery: &Schema) -> Node {
    // A placeholder stays unknown, and any other non-schema stays for the checks to report.
    if !source.is_map() {
        return source.clone();
    }

    let mut properties = match source.get("properties") {
        Some(properties) => properties.clone(),
        None => Node::from_value(&Map::new().into(), source.span),
    };
    for (name, field) in &machinery.properties {
        properties.set(name, Node::from_value(&field.keywords, source.span));
    }
    object_schema(source, kept_keywords, properties)
}

fn object_schema(source: &Node, kept_keywords: &[&str], properties: Node) -> Node {
    let entries = source.entries().iter();
    let kept = entries.filter(|entry| kept_keywords.contains(&entry.key.as_str()));

    let mut object = Node::new(
        source.span,
        source.style,
        Content::Map(kept.cloned().collect()),
    );
    object.set("type", Node::from_value(&"object".into(), source.span));
    object.set("properties", properties);
    object
}

/// Returns the XR and the claim of each version that an XRD serves.
///
/// They get no schema if the XRD has an invalid one, because instances would only repeat its error.
pub fn apis(xrd: &Document, has_invalid_schema: bool) -> Vec<DeclaredApi> {
    let Some(group) = xrd.root.str_at(&["spec", "group"]) else {
        return Vec::new();
    };

    let mut apis = Vec::new();
    for version in xrd.root.items_at(&["spec", "versions"]) {
        let Some(version_name) = version.str_at(&["name"]) else {
            continue;
        };
        if version.get("served").and_then(Node::as_bool) == Some(false) {
            continue;
        }

        let source = if has_invalid_schema {
            None
        } else {
            source_schema(version)
        };
        for offered in offered_kinds(xrd) {
            let Some(kind) = offered.name else {
                continue;
            };
            let schema = match (&source, offered.role) {
                (Some(source), Some(role)) => Some(crd_schema(source, role).to_value()),
                _ => None,
            };
            apis.push(DeclaredApi::new(
                xrd,
                format!("{group}/{version_name}"),
                kind,
                schema,
            ));
        }
    }
    apis
}
