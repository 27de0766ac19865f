//! Finds, among all the inputs, what the definitions refer to: the schemas of their resources'
//! kinds, and the manifests of shared ConfigMaps.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashSet;

use super::definition::{Definition, Reference, Target};
use super::resource::Resource;
use super::schemas;
use crate::input::{Document, Index, Lookup};
use crate::schema::Schema;
use crate::value::Value;
use crate::yaml::Node;

/// The objects among the inputs that definitions can refer to.
pub struct Catalog<'a> {
    /// The declared kinds, by `apiVersion` and kind.
    kinds: Lookup<(String, &'a str), DeclaredKind<'a>>,
    /// The ConfigMaps that some `externalRef` names, by name.
    config_maps: Lookup<String, Document>,
    /// For each definition, the reads of its instances in all definitions.
    instance_reads: Vec<Vec<InstanceRead<'a>>>,
}

/// One version of a kind that a CRD or a definition declares.
pub struct DeclaredKind<'a> {
    /// The CRD or the definition.
    pub document: &'a Document,
    origin: Origin<'a>,
    /// Compiled on first use, because most CRDs among the inputs are large and never needed.
    schema: OnceLock<Arc<Schema>>,
}

enum Origin<'a> {
    /// A CRD, with the `openAPIV3Schema` of the version.
    Crd(&'a Node),
    /// A definition, with its position among all definitions.
    Definition {
        definition: &'a Definition<'a>,
        position: usize,
    },
}

/// A read of one definition's instance by a definition that has the instance as a resource.
#[derive(Clone, Copy)]
pub struct InstanceRead<'a> {
    pub reader: &'a Definition<'a>,
    pub reference: Reference<'a>,
}

impl<'a> Catalog<'a> {
    pub fn new(index: &'a Index, definitions: &'a [Definition<'a>]) -> Catalog<'a> {
        let mut catalog = Catalog {
            kinds: declared_kinds(index, definitions),
            config_maps: config_maps(index, definitions),
            instance_reads: vec![Vec::new(); definitions.len()],
        };
        for reader in definitions {
            catalog.add_instance_reads(reader);
        }
        catalog
    }

    fn add_instance_reads(&mut self, reader: &'a Definition<'a>) {
        // For each resource, the position of the definition that declares its kind.
        let declarers: Vec<Option<usize>> = reader
            .resources
            .iter()
            .map(
                |resource| match self.kind_of(resource, reader.document)?.origin {
                    Origin::Definition { position, .. } => Some(position),
                    Origin::Crd(_) => None,
                },
            )
            .collect();

        for reference in reader.references() {
            if let Target::Resource(index) = reference.target
                && let Some(declarer) = declarers[index]
            {
                self.instance_reads[declarer].push(InstanceRead { reader, reference });
            }
        }
    }

    /// Returns the declaration of a resource's kind that is nearest to the definition `reader`.
    ///
    /// If several differ and are equally near, the kind is unknown, and so causes no error.
    pub fn kind_of(&self, resource: &Resource<'a>, reader: &Document) -> Option<&DeclaredKind<'a>> {
        let api_version = resource.literal(&["apiVersion"])?.to_owned();
        let kind = resource.literal(&["kind"])?;
        match self.kinds.find(&(api_version, kind), None, reader)[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    /// Returns the reads of the instances of the definition at `position`, whether through an
    /// `externalRef` or through a template of its kind.
    pub fn instance_reads(&self, position: usize) -> &[InstanceRead<'a>] {
        &self.instance_reads[position]
    }

    /// Returns the ConfigMap manifests that an external reference may stand for.
    pub fn manifests_of(&self, resource: &Resource, reader: &Document) -> Vec<&Document> {
        let Some(name) = config_map_name(resource) else {
            return Vec::new();
        };
        match resource.literal(&["metadata", "namespace"]) {
            Some(namespace) => self.config_maps.find(name, Some(namespace), reader),
            // Each instance reads the ConfigMap in its own namespace, which may be any.
            None => self.config_maps.all(name).collect(),
        }
    }
}

impl<'a> DeclaredKind<'a> {
    fn new(document: &'a Document, origin: Origin<'a>) -> DeclaredKind<'a> {
        DeclaredKind {
            document,
            origin,
            schema: OnceLock::new(),
        }
    }

    /// Returns the schema of a whole object of the kind.
    pub fn schema(&self) -> &Arc<Schema> {
        self.schema.get_or_init(|| {
            let schema = match self.origin {
                Origin::Crd(schema) => schemas::of_custom_resource(schema),
                Origin::Definition { definition, .. } => {
                    schemas::of_instance_as_resource(definition)
                }
            };
            Arc::new(schema)
        })
    }
}

fn declared_kinds<'a>(
    index: &'a Index,
    definitions: &'a [Definition<'a>],
) -> Lookup<(String, &'a str), DeclaredKind<'a>> {
    let mut kinds = Vec::new();

    for crd in &index.documents {
        if crd.kind() != "CustomResourceDefinition" {
            continue;
        }
        let group = crd.root.str_at(&["spec", "group"]).unwrap_or_default();
        let kind = crd
            .root
            .str_at(&["spec", "names", "kind"])
            .unwrap_or_default();
        for version in crd.root.items_at(&["spec", "versions"]) {
            if let Some(name) = version.str_at(&["name"])
                && let Some(schema) = version.at(&["schema", "openAPIV3Schema"])
            {
                let declared = DeclaredKind::new(crd, Origin::Crd(schema));
                kinds.push(((format!("{group}/{name}"), kind), crd, declared));
            }
        }
    }

    for (position, definition) in definitions.iter().enumerate() {
        if let Some(api_version) = definition.instance_api_version()
            && let Some(kind) = definition.instance_kind()
        {
            let origin = Origin::Definition {
                definition,
                position,
            };
            let declared = DeclaredKind::new(definition.document, origin);
            kinds.push(((api_version, kind), definition.document, declared));
        }
    }

    Lookup::new(kinds, |kind| kind.schema().keywords.clone())
}

/// Returns the name of the ConfigMap that a resource refers to, if it refers to one.
fn config_map_name<'a>(resource: &Resource<'a>) -> Option<&'a str> {
    let object = resource.external_object()?;
    let is_core = resource.literal(&["apiVersion"]) == Some("v1");
    (is_core && object.kind == "ConfigMap").then_some(object.name)
}

/// Loads the ConfigMaps that the definitions refer to. The index does not keep any in memory.
fn config_maps(index: &Index, definitions: &[Definition]) -> Lookup<String, Document> {
    let wanted: FxHashSet<&str> = definitions
        .iter()
        .flat_map(|definition| &definition.resources)
        .filter_map(config_map_name)
        .collect();

    let mut manifests = Vec::new();
    if !wanted.is_empty() {
        // A ConfigMap that does not parse is not ours to report, and counts as missing.
        (manifests, _) = index.collect("ConfigMap", |manifest| {
            manifest.api_version() == "v1" && wanted.contains(manifest.name())
        });
    }

    let entries = manifests
        .iter()
        .map(|manifest| (manifest.name().to_owned(), manifest, manifest.clone()));
    Lookup::new(entries, |manifest| {
        Value::list([manifest.part("data"), manifest.part("binaryData")])
    })
}
