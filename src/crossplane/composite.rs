//! The shape of an XR: what one version of its XRD declares, and what Crossplane adds for its scope.

use std::sync::{Arc, OnceLock};

use crate::front_end::Api;
use crate::input::Document;
use crate::schema::{Lookup, Schema, Type};
use crate::value::Step;
use crate::yaml::Node;

const MACHINERY: [&str; 6] = [
    "compositionRef",
    "compositionSelector",
    "compositionRevisionRef",
    "compositionRevisionSelector",
    "compositionUpdatePolicy",
    "resourceRefs",
];
const LEGACY_SPEC: [&str; 4] =
    ["claimRef", "writeConnectionSecretToRef", "publishConnectionDetailsTo", "environmentConfigRefs"];
const LEGACY_STATUS: [&str; 2] = ["connectionDetails", "claimConditionTypes"];
const METADATA: [&str; 12] = [
    "name",
    "generateName",
    "uid",
    "resourceVersion",
    "generation",
    "selfLink",
    "creationTimestamp",
    "deletionTimestamp",
    "deletionGracePeriodSeconds",
    "finalizers",
    "ownerReferences",
    "managedFields",
];

/// Whether a text holds the name of a field that Crossplane may add to `spec` or `status`.
pub fn may_name_machinery(text: &str) -> bool {
    let others = ["crossplane", "conditions", "resourceRef", "compositeDeletePolicy"];
    [&MACHINERY[..], &LEGACY_SPEC, &LEGACY_STATUS, &others].concat().iter().any(|name| text.contains(name))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum XrScope {
    Namespaced,
    Cluster,
    LegacyCluster,
}

/// One version of a kind that an XRD or a CRD declares.
pub struct Declared<'a> {
    pub document: &'a Document,
    pub version: &'a Node,
    schema: OnceLock<Schema>,
}

impl<'a> Declared<'a> {
    pub fn new(document: &'a Document, version: &'a Node) -> Declared<'a> {
        Declared { document, version, schema: OnceLock::new() }
    }

    pub fn is_composite(&self) -> bool {
        self.document.group() == super::GROUP
    }

    pub fn scope(&self) -> Option<XrScope> {
        match self.document.root.str_at(&["spec", "scope"]) {
            Some("Namespaced") => Some(XrScope::Namespaced),
            Some("Cluster") => Some(XrScope::Cluster),
            Some("LegacyCluster") => Some(XrScope::LegacyCluster),
            None if self.is_composite() && self.document.api_version().ends_with("/v2") => Some(XrScope::Namespaced),
            None if self.is_composite() => Some(XrScope::LegacyCluster),
            _ => None,
        }
    }

    pub fn written(&self) -> Option<&'a Node> {
        self.version.at(&["schema", "openAPIV3Schema"])
    }

    /// The schema of `spec` as the author wrote it.
    pub fn written_spec(&self) -> Option<&'a Node> {
        self.written()?.at(&["properties", "spec"])
    }

    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| match (self.written(), self.scope()) {
            (Some(written), Some(scope)) if self.is_composite() => composite_schema(written, scope),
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
        match self.scope() {
            Some(XrScope::LegacyCluster) => MACHINERY.contains(&name) || LEGACY_SPEC.contains(&name),
            _ => name == "crossplane",
        }
    }
}

/// Where a field that Crossplane adds is found, for a path that looks for it in the wrong scope.
pub fn scope_hint(steps: &[Step]) -> Option<String> {
    let [Step::Key(part), Step::Key(name)] = steps else { return None };
    Some(match (part.as_str(), name.as_str()) {
        ("metadata", "namespace") => "only an XR with the scope `Namespaced` has a namespace".to_owned(),
        ("spec", "crossplane") => {
            "with the scope `LegacyCluster`, Crossplane's fields are directly under `spec`".into()
        }
        ("spec", name) if MACHINERY.contains(&name) => format!("with this scope it is `spec.crossplane.{name}`"),
        ("spec", name) if LEGACY_SPEC.contains(&name) => "only the scope `LegacyCluster` adds it".to_owned(),
        ("status", name) if LEGACY_STATUS.contains(&name) => "only the scope `LegacyCluster` adds it".to_owned(),
        _ => return None,
    })
}

fn composite_schema(written: &Node, scope: XrScope) -> Schema {
    let part = |name| written.at(&["properties", name]).map(Schema::from_node).unwrap_or_default();
    let (mut spec, mut status, mut metadata) = (part("spec"), part("status"), with(Schema::default(), &METADATA));
    status.open = false;
    let mut labels = with(Schema::default(), &[]);
    labels.additional = Some(Arc::new(of_type(Type::String)));
    ["labels", "annotations"].into_iter().for_each(|name| set(&mut metadata, name, labels.clone()));
    if scope == XrScope::Namespaced {
        set(&mut metadata, "namespace", of_type(Type::String));
    }
    if scope == XrScope::LegacyCluster {
        spec = with(with(spec, &MACHINERY), &LEGACY_SPEC);
        status = with(status, &LEGACY_STATUS);
    } else {
        set(&mut spec, "crossplane", with(Schema::default(), &MACHINERY));
    }
    let mut root = with(Schema::default(), &["apiVersion", "kind"]);
    set(&mut root, "metadata", metadata);
    set(&mut root, "spec", with(spec, &[]));
    set(&mut root, "status", with(status, &["conditions"]));
    root
}

fn of_type(kind: Type) -> Schema {
    let mut schema = Schema::default();
    schema.kind = kind;
    schema
}

/// An object with further fields of any shape.
fn with(mut object: Schema, names: &[&str]) -> Schema {
    object.kind = Type::Object;
    names.iter().for_each(|name| set(&mut object, name, Schema::default()));
    object
}

fn set(object: &mut Schema, name: &str, field: Schema) {
    object.properties.retain(|(known, _)| known != name);
    object.properties.push((name.into(), Arc::new(field)));
}

/// The XR and the claim of each version of an XRD.
pub fn apis(xrd: &Document) -> Vec<Api> {
    const ADDED: [&str; 13] = [
        "crossplane",
        MACHINERY[0],
        MACHINERY[1],
        MACHINERY[2],
        MACHINERY[3],
        MACHINERY[4],
        MACHINERY[5],
        LEGACY_SPEC[0],
        LEGACY_SPEC[1],
        LEGACY_SPEC[2],
        LEGACY_SPEC[3],
        "compositeDeletePolicy",
        "resourceRef",
    ];
    let text = |keys: &[&str]| xrd.root.str_at(keys);
    let mut apis = Vec::new();
    for version in xrd.root.items_at(&["spec", "versions"]) {
        let Some((group, name)) = text(&["spec", "group"]).zip(version.str_at(&["name"])) else { continue };
        let declared = Declared::new(xrd, version);
        let spec = declared.written().map(|_| {
            let mut spec = declared.written_spec().map(Schema::from_node).unwrap_or_default();
            spec.kind = Type::Object;
            spec.required.retain(|name| !ADDED.contains(&name.as_str()));
            Arc::new(spec)
        });
        for kind in ["names", "claimNames"].into_iter().filter_map(|key| text(&["spec", key, "kind"])) {
            apis.push(Api {
                document: xrd.clone(),
                api_version: format!("{group}/{name}"),
                kind: kind.to_owned(),
                spec: spec.clone(),
                machinery: &ADDED,
            });
        }
    }
    apis
}
