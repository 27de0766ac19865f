//! What the other inputs say of the objects that definitions name: their schemas, and shared ConfigMaps.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::model::{Definition, Reference, Resource, Target};
use super::tables;
use crate::input::{Document, Index, Lookup};
use crate::schema::Schema;
use crate::value::{Map, Value};
use crate::yaml::Node;

pub struct Catalogue<'a> {
    /// By `apiVersion` and kind.
    kinds: Lookup<(String, &'a str), Kind<'a>>,
    config_maps: Lookup<String, Document>,
    /// By the address of a definition's document, the reads of its instances in all definitions.
    reads: FxHashMap<usize, Vec<(&'a Definition<'a>, Reference<'a>)>>,
}

/// A kind that a CRD or another definition declares.
pub struct Kind<'a> {
    pub document: &'a Document,
    origin: Origin<'a>,
    schema: OnceLock<Arc<Schema>>,
}

enum Origin<'a> {
    Crd(&'a Node),
    Definition(&'a Definition<'a>),
}

impl<'a> Catalogue<'a> {
    pub fn new(index: &'a Index, definitions: &'a [Definition<'a>]) -> Catalogue<'a> {
        let mut kinds = Vec::new();
        let mut add = |group: &str, version: &str, kind: &'a str, document, origin| {
            let declared = Kind {
                document,
                origin,
                schema: OnceLock::new(),
            };
            kinds.push(((format!("{group}/{version}"), kind), document, declared));
        };
        for crd in index
            .documents
            .iter()
            .filter(|document| document.kind() == "CustomResourceDefinition")
        {
            let text = |keys: &[&str]| crd.root.str_at(keys).unwrap_or_default();
            for version in crd.root.items_at(&["spec", "versions"]) {
                if let Some((name, schema)) = version
                    .str_at(&["name"])
                    .zip(version.at(&["schema", "openAPIV3Schema"]))
                {
                    add(
                        text(&["spec", "group"]),
                        name,
                        text(&["spec", "names", "kind"]),
                        crd,
                        Origin::Crd(schema),
                    );
                }
            }
        }
        for definition in definitions {
            let text = |key| definition.declared(key).and_then(Node::as_str);
            if let Some((version, kind)) = text("apiVersion").zip(text("kind")) {
                add(
                    text("group").unwrap_or("kro.run"),
                    version,
                    kind,
                    definition.document,
                    Origin::Definition(definition),
                );
            }
        }
        let kinds = Lookup::new(kinds, |kind| kind.schema().keywords.clone());
        let mut catalogue = Catalogue {
            kinds,
            reads: FxHashMap::default(),
            config_maps: config_maps(index, definitions),
        };
        for reader in definitions {
            let declarer = |resource| {
                catalogue
                    .kind_of(resource, reader.document)
                    .map(|kind| address(kind.document))
            };
            let declarers: Vec<Option<usize>> = reader.resources.iter().map(declarer).collect();
            for reference in reader.references() {
                if let Target::Resource(index) = reference.target
                    && let Some(declarer) = declarers[index]
                {
                    catalogue
                        .reads
                        .entry(declarer)
                        .or_default()
                        .push((reader, reference));
                }
            }
        }
        catalogue
    }

    /// Editions that differ and are equally near leave the schema unknown, so that it gives no error.
    pub fn kind_of(&self, resource: &Resource<'a>, reader: &Document) -> Option<&Kind<'a>> {
        let key = (
            resource.literal(&["apiVersion"])?.to_owned(),
            resource.literal(&["kind"])?,
        );
        match self.kinds.find(&key, None, reader)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// The paths that definitions read of the instances of one, through `externalRef` or a resource of its kind.
    pub fn reads_of(&self, definition: &Definition) -> &[(&'a Definition<'a>, Reference<'a>)] {
        self.reads
            .get(&address(definition.document))
            .map_or(&[], Vec::as_slice)
    }

    /// The manifests that an external reference may stand for.
    pub fn manifests_of(&self, resource: &Resource, reader: &Document) -> Vec<&Document> {
        let Some(name) = config_map_name(resource) else {
            return Vec::new();
        };
        match resource.literal(&["metadata", "namespace"]) {
            Some(namespace) => self.config_maps.find(name, Some(namespace), reader),
            // Each instance reads the one in its own namespace.
            None => self.config_maps.all(name).collect(),
        }
    }
}

fn address(document: &Document) -> usize {
    std::ptr::from_ref(document).addr()
}

fn config_map_name<'a>(resource: &Resource<'a>) -> Option<&'a str> {
    let (kind, name) = resource.external_object()?;
    (kind == "ConfigMap" && resource.literal(&["apiVersion"]) == Some("v1")).then_some(name)
}

fn config_maps(index: &Index, definitions: &[Definition]) -> Lookup<String, Document> {
    let wanted: FxHashSet<_> = definitions
        .iter()
        .flat_map(|it| &it.resources)
        .filter_map(config_map_name)
        .collect();
    let mut found = Vec::new();
    if !wanted.is_empty() {
        // A ConfigMap that does not parse is not ours to report, and counts as missing.
        (found, _) = index.collect("ConfigMap", |it| {
            it.api_version() == "v1" && wanted.contains(it.name())
        });
    }
    let manifests = found
        .iter()
        .map(|manifest| (manifest.name().to_owned(), manifest, manifest.clone()));
    Lookup::new(manifests, |manifest| {
        Value::list([manifest.part("data"), manifest.part("binaryData")])
    })
}

impl Kind<'_> {
    pub fn schema(&self) -> &Arc<Schema> {
        self.schema.get_or_init(|| {
            Arc::new(match self.origin {
                Origin::Crd(schema) => object_schema(schema.to_value(), true),
                Origin::Definition(definition) => {
                    let parts = [
                        ("spec", definition.inputs.keywords.clone()),
                        ("status", status_schema(definition)),
                    ];
                    object_schema(object(parts), true)
                }
            })
        })
    }
}

/// What `schema` stands for in the definition's own expressions.
pub fn instance_schema(definition: &Definition) -> Schema {
    let mut keywords = object([("spec", definition.inputs.keywords.clone())]);
    if let Some(keywords) = keywords.as_map_mut() {
        keywords.insert(
            "required",
            Value::list(["apiVersion", "kind", "metadata", "spec"].map(Value::from)),
        );
    }
    object_schema(keywords, !definition.is_cluster_scoped())
}

/// kro adds `state` and `conditions` to the fields that the definition lists.
fn status_schema(definition: &Definition) -> Value {
    let listed = definition
        .declared("status")
        .map_or(&[][..], Node::entries)
        .iter()
        .map(|entry| entry.key.as_str());
    object(
        listed
            .chain(["state", "conditions"])
            .map(|name| (name, Map::new().into())),
    )
}

fn of_type(name: &str) -> Value {
    Value::map([("type", name.into())])
}

fn object<'a>(properties: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::map([
        ("type", "object".into()),
        ("properties", Value::map(properties)),
    ])
}

/// Adds the fields that every Kubernetes object has.
fn object_schema(mut keywords: Value, is_namespaced: bool) -> Schema {
    let mut properties = keywords
        .get("properties")
        .and_then(Value::as_map)
        .cloned()
        .unwrap_or_default();
    properties.insert("apiVersion", of_type("string"));
    properties.insert("kind", of_type("string"));
    properties.insert("metadata", metadata_schema(is_namespaced));
    if let Some(keywords) = keywords.as_map_mut() {
        keywords.insert("properties", properties.into());
    }
    Schema::from_value(&keywords, None)
}

/// Kubernetes' ObjectMeta. What is not listed as required can be absent from an instance.
fn metadata_schema(is_namespaced: bool) -> Value {
    let mut schema = tables::METADATA.keywords.clone();
    if !is_namespaced {
        schema.take_at(&["properties", "namespace"]);
    }
    // kro puts a finalizer on each instance before it reads it.
    let always =
        "name namespace uid resourceVersion generation creationTimestamp managedFields finalizers";
    schema.set_at(
        &["required"],
        Value::list(always.split(' ').map(Value::from)),
    );
    schema
}
