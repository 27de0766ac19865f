//! One definition: its inputs, its resources and every expression in it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::expression::{self, Expression, Field, Slot};
use super::simple_schema::{self, Fault};
use crate::input::Document;
use crate::lang::cel::CelRead;
use crate::schema::Schema;
use crate::text::{Location, Span};
use crate::value::Value;
use crate::yaml::{Entry, Node};

pub struct Definition<'a> {
    pub document: &'a Document,
    /// The OpenAPI schema of an instance's `spec`.
    pub inputs: Arc<Schema>,
    pub input_faults: Vec<Fault<'a>>,
    pub resources: Vec<Resource<'a>>,
    /// Every value that holds an expression, or must hold one.
    pub fields: Vec<Field<'a>>,
    /// The first resource with each id.
    ids: FxHashMap<&'a str, usize>,
    variables: FxHashSet<&'a str>,
}

pub struct Resource<'a> {
    pub node: &'a Node,
    pub id: &'a str,
    /// The template, or the external reference.
    pub body: Option<&'a Node>,
    pub is_external: bool,
    /// Whether its id stands for a list of objects.
    pub is_list: bool,
    /// The pairs under `forEach`.
    pub variables: Vec<&'a Entry>,
    /// Where its own are among the definition's fields.
    pub fields: std::ops::Range<usize>,
}

/// What the first name of a read stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    Instance,
    Resource(usize),
    /// One item of this resource, under the name `each`.
    Item(usize),
    /// A `forEach` variable, or `runtime`.
    Other,
    /// A name that exists, but not in this field.
    Hidden,
    Undefined,
}

/// A read, with all that surrounds it.
#[derive(Clone, Copy)]
pub struct Reference<'a> {
    pub field: &'a Field<'a>,
    pub expression: &'a Expression<'a>,
    pub read: &'a CelRead,
    pub target: Target,
}

impl<'a> Resource<'a> {
    fn new(node: &'a Node) -> Resource<'a> {
        let is_external = node.get("template").is_none() && node.get("externalRef").is_some();
        let variables: Vec<_> = node
            .items_at(&["forEach"])
            .iter()
            .flat_map(Node::entries)
            .collect();
        Resource {
            node,
            id: node.str_at(&["id"]).unwrap_or_default(),
            body: node.get("template").or(node.get("externalRef")),
            is_external,
            is_list: !variables.is_empty()
                || node.at(&["externalRef", "metadata", "selector"]).is_some(),
            variables,
            fields: 0..0,
        }
    }

    pub fn id_node(&self) -> &'a Node {
        self.node.get("id").unwrap_or(self.node)
    }

    /// A string of the body, unless an expression makes it.
    pub fn literal(&self, keys: &[&str]) -> Option<&'a str> {
        self.body?
            .str_at(keys)
            .filter(|text| !text.is_empty() && !text.contains("${"))
    }

    /// The kind and name of the one existing object that it stands for, where they are written out.
    pub fn external_object(&self) -> Option<(&'a str, &'a str)> {
        self.literal(&["kind"])
            .zip(self.literal(&["metadata", "name"]))
            .filter(|_| self.is_external && !self.is_list)
    }

    fn has_variable(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.key == name)
    }
}

impl<'a> Definition<'a> {
    pub fn new(document: &'a Document) -> Definition<'a> {
        let mut resources: Vec<_> = document
            .root
            .items_at(&["spec", "resources"])
            .iter()
            .map(Resource::new)
            .collect();
        let schema = |key| document.root.at(&["spec", "schema", key]);
        let (inputs, input_faults) =
            simple_schema::convert(schema("spec"), schema("types").map_or(&[], Node::entries));
        Definition {
            document,
            inputs: Arc::new(Schema::from_value(&inputs, None)),
            input_faults,
            fields: expression::collect(&mut resources, schema("status")),
            ids: resources
                .iter()
                .enumerate()
                .rev()
                .map(|(index, resource)| (resource.id, index))
                .collect(),
            variables: resources
                .iter()
                .flat_map(|it| &it.variables)
                .map(|variable| variable.key.as_str())
                .collect(),
            resources,
        }
    }

    /// A key of `spec.schema`.
    pub fn declared(&self, key: &str) -> Option<&'a Node> {
        self.document.root.at(&["spec", "schema", key])
    }

    pub fn custom_types(&self) -> &'a [Entry] {
        self.declared("types").map_or(&[], Node::entries)
    }

    pub fn is_cluster_scoped(&self) -> bool {
        self.declared("scope").and_then(Node::scalar) == Some(&Value::from("Cluster"))
    }

    pub fn resource_named(&self, id: &str) -> Option<usize> {
        self.ids.get(id).copied()
    }

    pub fn fields_of(&self, resource: usize) -> &[Field<'a>] {
        &self.fields[self.resources[resource].fields.clone()]
    }

    pub fn resolve(&self, field: &Field, read: &CelRead) -> Target {
        let name = read.path.root().unwrap_or_default();
        let owner = field.owner.map(|index| &self.resources[index]);
        let is_collection = owner.is_some_and(|owner| !owner.variables.is_empty());
        let is_variable = owner.is_some_and(|owner| owner.has_variable(name));
        // A root that is not written here came through a `forEach` variable.
        let is_written = read.steps.first().is_some_and(|root| root.written);
        match (name, self.resource_named(name), field.slot) {
            (_, _, Slot::Template) if is_variable && is_written => Target::Other,
            ("each", _, Slot::ReadyWhen) if is_collection => {
                field.owner.map_or(Target::Other, Target::Item)
            }
            (_, Some(index), Slot::ReadyWhen)
                if !is_collection && owner.is_some_and(|owner| owner.id == name) =>
            {
                Target::Resource(field.owner.unwrap_or(index))
            }
            ("schema", _, Slot::ReadyWhen) | (_, Some(_), Slot::ReadyWhen) => Target::Hidden,
            ("schema", ..) => Target::Instance,
            (_, Some(index), _) => Target::Resource(index),
            ("runtime", _, Slot::Condition) => Target::Other,
            ("each" | "runtime", ..) => Target::Hidden,
            _ if self.variables.contains(name) => Target::Hidden,
            _ => Target::Undefined,
        }
    }

    /// Every read, with `forEach` variables replaced by the paths that they stand for.
    pub fn references(&self) -> impl Iterator<Item = Reference<'_>> {
        self.references_in(&self.fields)
    }

    pub fn references_in<'b>(
        &'b self,
        fields: &'b [Field<'a>],
    ) -> impl Iterator<Item = Reference<'b>> {
        fields.iter().flat_map(move |field| {
            let reads = field
                .expressions
                .iter()
                .flat_map(|it| it.reads.iter().map(move |read| (it, read)));
            reads.map(move |(expression, read)| Reference {
                field,
                expression,
                read,
                target: self.resolve(field, read),
            })
        })
    }

    pub fn locate(&self, node: &Node) -> Location {
        self.document.locate(node.span)
    }

    pub fn locate_read(&self, reference: Reference) -> Location {
        self.locate_within(reference.field, reference.expression, reference.read.span)
    }

    pub fn locate_step(&self, reference: Reference, step: usize) -> Location {
        let span = reference
            .read
            .steps
            .get(step)
            .map_or(reference.read.span, |access| access.span);
        self.locate_within(reference.field, reference.expression, span)
    }

    pub fn locate_within(&self, field: &Field, expression: &Expression, span: Span) -> Location {
        self.document
            .locate(field.span_of(&self.document.source, expression, span))
    }
}

impl Reference<'_> {
    pub fn is_written(&self, step: usize) -> bool {
        self.read
            .steps
            .get(step)
            .is_some_and(|access| access.written)
    }

    /// Whether the expression itself copes with the absence of the value at this step.
    pub fn is_guarded(&self, step: usize) -> bool {
        let path = self.read.path.prefix(step + 1);
        self.read
            .steps
            .get(step)
            .is_none_or(|access| access.tolerant || !access.written)
            || self
                .read
                .present
                .iter()
                .any(|present| present.starts_with(&path))
    }
}
