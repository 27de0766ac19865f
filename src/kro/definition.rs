//! The model of one ResourceGraphDefinition: its inputs, its resources and every expression in it.
//! It is built from the definition alone.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{Expression, Field, Section};
use super::fields;
use super::resource::Resource;
use super::simple_schema::{self, SchemaError};
use crate::input::Document;
use crate::lang::cel::CelRead;
use crate::schema::Schema;
use crate::text::{Location, Span};
use crate::yaml::{Entry, Node};

pub const KIND: &str = "ResourceGraphDefinition";
/// kro's API group. It is also the default group of the kinds that definitions declare.
pub const GROUP: &str = "kro.run";

/// A parsed ResourceGraphDefinition.
pub struct Definition<'a> {
    pub document: &'a Document,
    /// The OpenAPI schema of an instance's `spec`.
    pub inputs: Arc<Schema>,
    /// The errors in the declarations of the inputs and the custom types.
    pub input_errors: Vec<SchemaError<'a>>,
    pub resources: Vec<Resource<'a>>,
    /// Every value that holds an expression, or must hold one.
    pub fields: Vec<Field<'a>>,
    /// The index of the first resource with each id.
    resources_by_id: FxHashMap<&'a str, usize>,
    /// The names of the `forEach` variables of all resources.
    variable_names: FxHashSet<&'a str>,
}

/// What the first name of a read stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// The instance, under the name `schema`.
    Instance,
    /// The resource with this index.
    Resource(usize),
    /// One item of the resource with this index, under the name `each`.
    Item(usize),
    /// A `forEach` variable, or `runtime`.
    Local,
    /// A name that exists, but is not visible in this field.
    OutOfScope,
    Undefined,
}

/// A read in an expression, together with where it is and what it refers to.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub field: &'a Field<'a>,
    pub expression: &'a Expression<'a>,
    pub read: &'a CelRead,
    pub target: Target,
}

impl<'a> Definition<'a> {
    pub fn new(document: &'a Document) -> Definition<'a> {
        let schema_field = |key| document.root.at(&["spec", "schema", key]);
        let schema_entries = |key| schema_field(key).map(Node::entries).unwrap_or_default();
        let (inputs, input_errors) =
            simple_schema::to_open_api(schema_field("spec"), schema_entries("types"));

        let entries = document.root.items_at(&["spec", "resources"]);
        let mut resources: Vec<Resource> = entries.iter().map(Resource::new).collect();
        let fields = fields::collect(&mut resources, schema_entries("status"));

        let mut resources_by_id = FxHashMap::default();
        let mut variable_names = FxHashSet::default();
        for (index, resource) in resources.iter().enumerate() {
            resources_by_id.entry(resource.id).or_insert(index);
            for &variable in &resource.variables {
                variable_names.insert(variable.key.as_str());
            }
        }

        Definition {
            document,
            inputs: Arc::new(Schema::from_value(&inputs, None)),
            input_errors,
            resources,
            fields,
            resources_by_id,
            variable_names,
        }
    }

    /// Returns the value of a key of `spec.schema`.
    pub fn schema_field(&self, key: &str) -> Option<&'a Node> {
        self.document.root.at(&["spec", "schema", key])
    }

    /// Returns the entries of a mapping under `spec.schema`, such as `spec`, `status` or `types`.
    pub fn schema_entries(&self, key: &str) -> &'a [Entry] {
        self.schema_field(key)
            .map(Node::entries)
            .unwrap_or_default()
    }

    /// Returns the `apiVersion` of the definition's instances, with its group.
    pub fn instance_api_version(&self) -> Option<String> {
        let version = self.schema_field("apiVersion")?.as_str()?;
        let group = self.schema_field("group").and_then(Node::as_str);
        Some(format!("{}/{version}", group.unwrap_or(GROUP)))
    }

    pub fn instance_kind(&self) -> Option<&'a str> {
        self.schema_field("kind")?.as_str()
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.schema_field("scope").and_then(Node::as_str) == Some("Cluster")
    }

    /// Returns the index of the first resource with this id.
    pub fn resource_named(&self, id: &str) -> Option<usize> {
        self.resources_by_id.get(id).copied()
    }

    /// Returns the resource that a field is part of.
    pub fn owner_of(&self, field: &Field) -> Option<&Resource<'a>> {
        field.owner.map(|index| &self.resources[index])
    }

    pub fn fields_of(&self, resource: usize) -> &[Field<'a>] {
        &self.fields[self.resources[resource].fields.clone()]
    }

    /// Returns the entries of a resource's `includeWhen`.
    pub fn conditions_of(&self, resource: usize) -> impl Iterator<Item = &Field<'a>> {
        let fields = self.fields_of(resource).iter();
        fields.take_while(|field| field.section == Section::IncludeWhen)
    }

    /// Returns every read, with `forEach` variables replaced by the paths that they stand for.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.fields
            .iter()
            .flat_map(|field| self.references_in(field))
    }

    /// Returns the reads of one field.
    pub fn references_in<'b>(
        &'b self,
        field: &'b Field<'a>,
    ) -> impl Iterator<Item = Reference<'b>> {
        field.expressions.iter().flat_map(move |expression| {
            expression.reads.iter().map(move |read| Reference {
                field,
                expression,
                read,
                target: self.resolve(field, read),
            })
        })
    }

    /// Decides what the first name of a read stands for, by kro's rules of visibility.
    fn resolve(&self, field: &Field, read: &CelRead) -> Target {
        let name = read.path.first_key().unwrap_or_default();

        // A first step that is not written in the expression has replaced a `forEach` variable, and
        // so is not itself a variable.
        let is_written = read.steps.first().is_some_and(|root| root.is_explicit);
        let owner = self.owner_of(field);
        if field.section == Section::Template
            && is_written
            && owner.is_some_and(|owner| owner.variable(name).is_some())
        {
            return Target::Local;
        }

        let resource = self.resource_named(name);
        if field.section == Section::ReadyWhen {
            // `readyWhen` sees only its own resource, or only the item `each` under `forEach`.
            if let (Some(index), Some(owner)) = (field.owner, owner) {
                if owner.has_for_each() && name == "each" {
                    return Target::Item(index);
                }
                if !owner.has_for_each() && name == owner.id {
                    return Target::Resource(index);
                }
            }
            if name == "schema" || resource.is_some() {
                return Target::OutOfScope;
            }
        }

        match (name, resource) {
            ("schema", _) => Target::Instance,
            (_, Some(index)) => Target::Resource(index),
            ("runtime", _) if field.section == Section::Condition => Target::Local,
            ("each" | "runtime", _) => Target::OutOfScope,
            _ if self.variable_names.contains(name) => Target::OutOfScope,
            _ => Target::Undefined,
        }
    }

    pub fn locate(&self, node: &Node) -> Location {
        self.document.locate(node.span)
    }

    pub fn locate_key(&self, entry: &Entry) -> Location {
        self.document.locate(entry.key_span)
    }

    pub fn locate_read(&self, reference: Reference) -> Location {
        self.locate_within(reference.field, reference.expression, reference.read.span)
    }

    /// Returns the location of one step of a read's path.
    pub fn locate_step(&self, reference: Reference, step: usize) -> Location {
        let access = reference.read.steps.get(step);
        let span = access.map_or(reference.read.span, |access| access.span);
        self.locate_within(reference.field, reference.expression, span)
    }

    /// Returns the location of a span within an expression.
    pub fn locate_within(&self, field: &Field, expression: &Expression, span: Span) -> Location {
        let span = field.span_of(&self.document.source, expression, span);
        self.document.locate(span)
    }

    pub fn locate_error(&self, error: &SchemaError) -> Location {
        match error.span {
            Some(span) => self.document.source.locate_within(error.node, span),
            None => self.locate(error.node),
        }
    }
}

impl<'a> Reference<'a> {
    /// Returns the first name of the read.
    pub fn name(&self) -> &'a str {
        self.read.path.first_key().unwrap_or_default()
    }

    /// Returns whether a step is written in the expression, and does not come from a variable.
    pub fn is_written(&self, step: usize) -> bool {
        let access = self.read.steps.get(step);
        access.is_some_and(|access| access.is_explicit)
    }

    /// Returns whether the expression itself handles the absence of the value at this step.
    pub fn is_guarded(&self, step: usize) -> bool {
        let access = self.read.steps.get(step);
        if access.is_none_or(|access| access.tolerates_absence || !access.is_explicit) {
            return true;
        }
        let path = self.read.path.prefix(step + 1);
        let mut tested = self.read.known_present.iter();
        tested.any(|present| present.starts_with(&path))
    }
}
