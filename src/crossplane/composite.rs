//! The shape of an XR: what one version of its XRD declares, and what Crossplane adds for its scope.

use std::sync::{Arc, OnceLock};

use super::tables;
use super::xrd::{self, Role, XrScope};
use crate::input::Document;
use crate::schema::{Lookup, Schema, Type};
use crate::value::Step;
use crate::yaml::Node;

/// One version of a kind that an XRD or a CRD declares.
pub struct Declared<'a> {
    pub document: &'a Document,
    /// Its `openAPIV3Schema`.
    pub written: Option<Node>,
    schema: OnceLock<Schema>,
}

impl<'a> Declared<'a> {
    pub fn new(document: &'a Document, version: &Node) -> Declared<'a> {
        let written = match document.group() {
            super::GROUP => xrd::written_schema(version),
            _ => version.at(&["schema", "openAPIV3Schema"]).cloned(),
        };
        Declared {
            document,
            written,
            schema: OnceLock::new(),
        }
    }

    pub fn is_composite(&self) -> bool {
        self.document.group() == super::GROUP
    }

    pub fn scope(&self) -> Option<XrScope> {
        XrScope::of(self.document)
    }

    /// The schema of `spec` as the author wrote it.
    pub fn written_spec(&self) -> Option<&Node> {
        self.written.as_ref()?.at(&["properties", "spec"])
    }

    pub fn schema(&self) -> &Schema {
        self.schema
            .get_or_init(|| match (&self.written, self.scope()) {
                (Some(written), Some(scope)) if self.is_composite() => {
                    composite_schema(written, scope)
                }
                (Some(written), _) => Schema::from_node(written),
                (None, _) => Schema::default(),
            })
    }

    /// The number of the first step that leads nowhere, and the schema that lacks it.
    pub fn missing_step(&self, steps: &[Step]) -> Option<(usize, &Schema)> {
        let mut schema = self.schema();
        for (number, step) in steps.iter().enumerate() {
            match (schema.step(step), step) {
                (Lookup::Found(next), _) => schema = next,
                (Lookup::Open, Step::Index(_)) if schema.kind == Type::Object && !schema.open => {
                    return Some((number, schema));
                }
                (Lookup::Open, _) => return None,
                (Lookup::Missing, _) => return Some((number, schema)),
            }
        }
        None
    }

    /// Whether Crossplane owns this field of `spec`, even if the XRD declares it.
    pub fn is_machinery(&self, name: &str) -> bool {
        adds(self.scope().unwrap_or(XrScope::Namespaced), "spec", name)
    }

    /// Whether a path leads inside a field whose parts Kubernetes or Crossplane defines. They vary with the release.
    pub fn is_inside_machinery(&self, steps: &[Step]) -> bool {
        let scope = self.scope().unwrap_or(XrScope::Namespaced);
        match steps {
            [Step::Key(part), _, ..] if part == "metadata" => true,
            [Step::Key(part), Step::Key(name), _] if part == "spec" && name == "crossplane" => {
                false
            }
            [Step::Key(part), Step::Key(name), _, ..] => adds(scope, part, name),
            _ => false,
        }
    }
}

/// Whether Crossplane adds this field to `spec` or to `status`.
fn adds(scope: XrScope, part: &str, name: &str) -> bool {
    let machinery = tables::machinery(Role::Composite(scope));
    match part {
        "spec" => machinery.spec.property(name).is_some(),
        "status" => machinery.status.property(name).is_some(),
        _ => false,
    }
}

/// Where a field that Crossplane adds is found, for a path that looks for it in the wrong scope.
pub fn scope_hint(steps: &[Step]) -> Option<String> {
    let [Step::Key(part), Step::Key(name)] = steps else {
        return None;
    };
    let nested = tables::machinery(Role::Composite(XrScope::Cluster))
        .spec
        .property("crossplane")?;
    Some(match (part.as_str(), name.as_str()) {
        ("metadata", "namespace") => {
            "only an XR with the scope `Namespaced` has a namespace".to_owned()
        }
        ("spec", "crossplane") => {
            "with the scope `LegacyCluster`, Crossplane's fields are directly under `spec`".into()
        }
        ("spec", name) if nested.property(name).is_some() => {
            format!("with this scope it is `spec.crossplane.{name}`")
        }
        _ if adds(XrScope::LegacyCluster, part, name) => {
            "only the scope `LegacyCluster` adds it".to_owned()
        }
        _ => return None,
    })
}

/// The CRD says next to nothing of `metadata`, but a Composition can read all of it.
fn composite_schema(written: &Node, scope: XrScope) -> Schema {
    let mut metadata = Schema::clone(&tables::METADATA);
    metadata
        .properties
        .retain(|name, _| name != "namespace" || scope == XrScope::Namespaced);
    let mut root = Schema::from_node(&xrd::crd_schema(written, Role::Composite(scope)));
    root.properties
        .insert("metadata".into(), Arc::new(metadata));
    root
}
