//! What the rules are given: a Composition together with what the other inputs say about it.

use std::collections::BTreeSet;

use super::catalog::{Catalog, UnknownKind};
use super::declared_kind::DeclaredKind;
use super::environment::{Environment, Resolution};
use super::graph;
use super::model::{Composition, Origin, Patch, ResourceKind, StepRead};
use super::resource_schema::ResourceSchema;
use super::scope::XrScope;
use super::transforms::{self, Carried, Trace};
use crate::graph::Graph;
use crate::schema::SchemaType;

/// A Composition with its XRD, its environment and its usage graph.
pub struct AnalyzedComposition<'a> {
    pub composition: Composition<'a>,
    pub catalog: &'a Catalog<'a>,
    /// The version of the XRD that `compositeTypeRef` names, or the reason why it is not known.
    pub xrd_lookup: Result<&'a DeclaredKind<'a>, UnknownKind<'a>>,
    /// The schema of each of the Composition's resources, by its index.
    pub resource_schemas: Vec<ResourceSchema<'a>>,
    pub graph: Graph,
    environment: Environment<'a>,
    /// The indexes of the reads that are in the graph.
    reads_in_graph: BTreeSet<usize>,
}

impl<'a> AnalyzedComposition<'a> {
    pub fn new(composition: Composition<'a>, catalog: &'a Catalog<'a>) -> AnalyzedComposition<'a> {
        let xrd_lookup = find_xrd(&composition, catalog);
        let environment = Environment::new(&composition, catalog);
        let graph = graph::build(
            &composition,
            xrd_lookup.as_ref().ok().copied(),
            &environment,
        );

        let mut resource_schemas = Vec::new();
        for resource in &composition.resources {
            let kind = resource.kind.as_ref();
            resource_schemas.push(ResourceSchema::find(kind, catalog, composition.document));
        }

        AnalyzedComposition {
            resource_schemas,
            composition,
            catalog,
            xrd_lookup,
            environment,
            reads_in_graph: graph.expressions(),
            graph,
        }
    }

    pub fn xrd(&self) -> Option<&'a DeclaredKind<'a>> {
        self.xrd_lookup.as_ref().ok().copied()
    }

    /// Returns the scope of the XR, if it is known.
    pub fn scope(&self) -> Option<XrScope> {
        self.xrd()?.scope()
    }

    /// Returns whether a composed resource's kind is known to have no namespace.
    pub fn is_cluster_scoped(&self, kind: &ResourceKind) -> bool {
        let document = self.composition.document;
        self.catalog
            .is_cluster_scoped(&kind.api_version, &kind.name, document)
    }

    /// Returns the read with this index, if a value flows through it.
    pub fn read_in_graph(&self, index: usize) -> Option<&StepRead> {
        if !self.reads_in_graph.contains(&index) {
            return None;
        }
        self.composition.reads.get(index)
    }

    /// Returns the reads of one object that are in the graph, in the order in which they run.
    pub fn reads_of(&self, origin: Origin) -> impl Iterator<Item = &StepRead> {
        self.reads_in_graph
            .iter()
            .filter_map(|&index| self.composition.reads.get(index))
            .filter(move |read| read.origin == origin)
    }

    /// Follows the value of a patch from its source through its transforms.
    pub fn trace<'s>(&'s self, patch: &Patch<'s>) -> Trace<'s> {
        transforms::trace(patch.node, self.source_value(patch).unwrap_or_default())
    }

    fn source_value(&self, patch: &Patch) -> Option<Carried<'_>> {
        if patch.is_combine {
            return Some(Carried::of_type(SchemaType::String));
        }
        let object = match patch.origin {
            None => &self.resource_schemas[patch.resource?].schema,
            Some(Origin::Composite) => self.xrd()?.schema(),
            Some(Origin::Environment | Origin::Fetched(_)) => return None,
        };
        let field = object.resolve(&patch.sources.first()?.path).ok()??;
        Some(Carried::of_field(field))
    }

    /// Decides what a read of the environment finds at the time when it runs.
    pub fn resolve_in_environment(&self, read: &StepRead) -> Resolution<'a> {
        self.environment.resolve(&self.composition, read)
    }
}

fn find_xrd<'a>(
    composition: &Composition<'a>,
    catalog: &'a Catalog<'a>,
) -> Result<&'a DeclaredKind<'a>, UnknownKind<'a>> {
    let Some((api_version, kind)) = composition.composite_type() else {
        return Err(UnknownKind::NotDeclared);
    };
    let declared = catalog.find(api_version, kind, composition.document)?;
    if !declared.is_composite() {
        return Err(UnknownKind::NotDeclared);
    }
    Ok(declared)
}
