//! The schema of a kind that is declared among the inputs. For an XR, that is what one version of
//! its XRD declares, and the *machinery*: the fields that Crossplane adds for its scope.

use std::sync::{Arc, OnceLock};

use super::kinds::GROUP;
use super::scope::{Role, XrScope};
use super::{tables, xrd};
use crate::input::Document;
use crate::schema::{Schema, SchemaType, StepResult};
use crate::value::Step;
use crate::yaml::Node;

/// One version of a kind that an XRD or a CRD declares.
pub struct DeclaredKind<'a> {
    /// A number that is unique within the catalog.
    pub id: usize,
    /// The XRD or the CRD.
    pub document: &'a Document,
    /// The `openAPIV3Schema` as the author wrote it.
    pub source_schema: Option<Node>,
    /// Compiled on first use, because most CRDs among the inputs are large and never needed.
    schema: OnceLock<Schema>,
}

/// A step of a path that a schema does not have.
#[derive(Clone, Copy)]
pub struct MissingStep<'a> {
    /// The position of the step in the path.
    pub position: usize,
    /// The schema that lacks the step.
    pub parent: &'a Schema,
}

impl<'a> DeclaredKind<'a> {
    /// Reads `version`, which is an entry of the document's `spec.versions`.
    pub fn new(id: usize, document: &'a Document, version: &Node) -> DeclaredKind<'a> {
        let source_schema = if document.group() == GROUP {
            xrd::source_schema(version)
        } else {
            version.at(&["schema", "openAPIV3Schema"]).cloned()
        };
        DeclaredKind {
            id,
            document,
            source_schema,
            schema: OnceLock::new(),
        }
    }

    /// Returns whether an XRD declares the kind, as opposed to a CRD.
    pub fn is_composite(&self) -> bool {
        self.document.group() == GROUP
    }

    pub fn scope(&self) -> Option<XrScope> {
        XrScope::of(self.document)
    }

    /// Returns whether the fields of the kind are known. Those of an XR depend on its scope.
    pub fn has_schema(&self) -> bool {
        self.source_schema.is_some() && (!self.is_composite() || self.scope().is_some())
    }

    /// Returns the schema of `spec` as the author wrote it.
    pub fn source_spec(&self) -> Option<&Node> {
        self.source_schema.as_ref()?.at(&["properties", "spec"])
    }

    /// Returns the schema of a whole object, machinery included.
    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| {
            let Some(source) = &self.source_schema else {
                return Schema::default();
            };
            match self.scope() {
                Some(scope) if self.is_composite() => composite_schema(source, scope),
                _ => Schema::from_node(source),
            }
        })
    }

    /// Returns the first step of a path that an object of the kind cannot have.
    pub fn missing_step(&self, path: &[Step]) -> Option<MissingStep<'_>> {
        let mut parent = self.schema();
        for (position, step) in path.iter().enumerate() {
            match parent.step(step) {
                StepResult::Found(child) => parent = child,
                StepResult::Missing => return Some(MissingStep { position, parent }),
                StepResult::Open => {
                    // In a field path, `[0]` is always an index, and never the key of an object.
                    let is_index_into_object = matches!(step, Step::Index(_))
                        && parent.kind == SchemaType::Object
                        && !parent.keeps_unknown_fields;
                    return is_index_into_object.then_some(MissingStep { position, parent });
                }
            }
        }
        None
    }

    /// Returns whether Crossplane owns this field of `spec`, even if the XRD declares it too.
    pub fn is_machinery(&self, name: &str) -> bool {
        self.machinery().has_field("spec", name)
    }

    /// Returns whether a path leads inside a field whose parts Kubernetes or Crossplane defines.
    /// Those parts vary between releases.
    pub fn is_inside_machinery(&self, path: &[Step]) -> bool {
        match path {
            [Step::Key(section), _, ..] if section == "metadata" => true,
            // `spec.crossplane` only groups the machinery, so its own fields are not yet inside.
            [Step::Key(section), Step::Key(name), _]
                if section == "spec" && name == "crossplane" =>
            {
                false
            }
            [Step::Key(section), Step::Key(name), _, ..] => {
                self.machinery().has_field(section, name)
            }
            _ => false,
        }
    }

    fn machinery(&self) -> &'static tables::Machinery {
        let scope = self.scope().unwrap_or(XrScope::Namespaced);
        tables::machinery(Role::Composite(scope))
    }
}

/// For a path that an XR lacks, returns advice if an XR of another scope would have it.
pub fn other_scope_help(path: &[Step]) -> Option<String> {
    let [Step::Key(section), Step::Key(name)] = path else {
        return None;
    };
    let modern = tables::machinery(Role::Composite(XrScope::Cluster));
    let legacy = tables::machinery(Role::Composite(XrScope::LegacyCluster));
    let spec_crossplane = modern.spec.property("crossplane")?;

    let help = match (section.as_str(), name.as_str()) {
        ("metadata", "namespace") => "only an XR with the scope `Namespaced` has a namespace",
        ("spec", "crossplane") => {
            "with the scope `LegacyCluster`, Crossplane's fields are directly under `spec`"
        }
        ("spec", name) if spec_crossplane.property(name).is_some() => {
            return Some(format!(
                "with this scope, the field is `spec.crossplane.{name}`"
            ));
        }
        _ if legacy.has_field(section, name) => {
            "only an XR with the scope `LegacyCluster` has this field"
        }
        _ => return None,
    };
    Some(help.to_owned())
}

/// Returns the schema of an XR as a Composition sees it.
fn composite_schema(source: &Node, scope: XrScope) -> Schema {
    let mut schema = Schema::from_node(&xrd::crd_schema(source, Role::Composite(scope)));

    // The CRD says almost nothing about `metadata`, but a Composition can read all of it.
    let mut metadata = Schema::clone(&tables::METADATA);
    if scope != XrScope::Namespaced {
        metadata.properties.retain(|name, _| name != "namespace");
    }
    schema
        .properties
        .insert("metadata".into(), Arc::new(metadata));
    schema
}
