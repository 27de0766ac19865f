//! What the rules are given: a definition with the schemas behind its names, and the guards around
//! its reads.

use std::cell::{Cell, OnceCell};
use std::ptr;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::finding::{Diagnostic, Rule};
use crate::front_end;
use crate::graph::Graph;
use crate::kro::catalog::Catalog;
use crate::kro::definition::{Definition, Reference, Target};
use crate::kro::dependencies::Dependencies;
use crate::kro::expression::{Field, Section, unescape_path};
use crate::kro::resource_type::ResourceType;
use crate::kro::schemas;
use crate::lang::cel::Bindings;
use crate::schema::{Schema, SchemaType};
use crate::value::Path;

/// How many of a resource's direct and indirect dependencies are searched for guards.
pub const MAX_SEARCHED_DEPENDENCIES: usize = 63;
/// How many names may be compared in one definition to find misspellings.
const MAX_COMPARISONS: usize = 100_000;

/// A rule of kro, with the function that adds its findings for one definition.
pub type Check = front_end::Check<fn(&Context, &mut Vec<Diagnostic>)>;

/// A definition together with what the other inputs and its usage graph say about it.
pub struct Context<'a> {
    pub definition: &'a Definition<'a>,
    pub catalog: &'a Catalog<'a>,
    pub graph: &'a Graph,
    /// The references that are in the graph, each once.
    pub reads: Vec<Reference<'a>>,
    /// The other references. No value flows through them, as in `readyWhen`, but what they name
    /// must exist.
    pub mentions: Vec<Reference<'a>>,
    /// The schema of the instance, which expressions call `schema`.
    pub instance: Arc<Schema>,
    /// The type of each resource, by its index.
    pub resource_types: Vec<ResourceType<'a>>,
    pub dependencies: Dependencies<'a>,
    /// For each resource, the paths that the conditions of its dependencies prove to be present.
    inherited_guards: Vec<OnceCell<FxHashSet<Path>>>,
    /// How many names [`Context::candidates`] has returned so far.
    comparisons: Cell<usize>,
}

/// A step of a read that names a field which does not exist.
pub struct MissingField<'a> {
    /// The position of the step in the read's path.
    pub step: usize,
    pub name: &'a str,
    /// The schema that lacks the field.
    parent: &'a Schema,
}

impl<'a> Context<'a> {
    pub fn new(
        definition: &'a Definition<'a>,
        catalog: &'a Catalog<'a>,
        graph: &'a Graph,
    ) -> Context<'a> {
        let mut resource_types = Vec::new();
        for resource in &definition.resources {
            resource_types.push(ResourceType::new(resource, catalog, definition.document));
        }

        let numbers_in_graph = graph.expressions();
        let mut reads = Vec::new();
        let mut mentions = Vec::new();
        for (number, reference) in definition.references().enumerate() {
            if numbers_in_graph.contains(&number) {
                reads.push(reference);
            } else {
                mentions.push(reference);
            }
        }

        let resource_count = definition.resources.len();
        Context {
            definition,
            catalog,
            graph,
            instance: Arc::new(schemas::of_own_instance(definition)),
            resource_types,
            dependencies: Dependencies::new(resource_count, &reads),
            reads,
            mentions,
            inherited_guards: vec![OnceCell::new(); resource_count],
            comparisons: Cell::new(0),
        }
    }

    /// Returns the names to compare with a misspelt one, or none once the limit is reached.
    pub fn candidates<'b>(&self, names: impl IntoIterator<Item = &'b str>) -> Vec<&'b str> {
        if self.comparisons.get() >= MAX_COMPARISONS {
            return Vec::new();
        }
        let names = Vec::from_iter(names);
        self.comparisons.set(self.comparisons.get() + names.len());
        names
    }

    fn schema_of(&self, target: Target) -> Option<&Schema> {
        match target {
            Target::Instance => Some(&self.instance),
            Target::Resource(index) => {
                let resource = &self.resource_types[index];
                Some(resource.list_schema.as_ref().unwrap_or(&resource.schema))
            }
            Target::Item(index) => Some(&self.resource_types[index].schema),
            Target::Local | Target::OutOfScope | Target::Undefined => None,
        }
    }

    /// Returns the first step of a read that its target's schema does not have.
    pub fn missing_field(&self, reference: Reference<'a>) -> Option<MissingField<'_>> {
        let path = &reference.read.path;
        let schema = self.schema_of(reference.target)?;
        let (steps_after_root, parent) = schema.resolve(path.get(1..)?).err()?;

        // A step that comes from a variable is reported where the variable is defined.
        let step = steps_after_root + 1;
        if !reference.is_written(step) {
            return None;
        }
        let name = path[step].key()?;
        Some(MissingField { step, name, parent })
    }

    /// Returns the finding for a missing field.
    pub fn report_missing(
        &self,
        rule: &Rule,
        reference: Reference,
        missing: &MissingField,
    ) -> Diagnostic {
        let MissingField { step, name, parent } = *missing;
        let owner = reference.read.path.prefix(step);
        let location = self.definition.locate_step(reference, step);
        let is_certain = match reference.target {
            Target::Resource(index) | Target::Item(index) => {
                self.resource_types[index].surely_lacks(&owner[1..], parent, name)
            }
            _ => true,
        };
        let report = |message: String| rule.error_if(is_certain, location, message);

        match parent.kind {
            SchemaType::Object => report(format!("`{owner}` has no field `{name}`"))
                .with_nearest(name, self.candidates(parent.property_names())),
            SchemaType::Array => report(format!("`{owner}` is a list, and has no field `{name}`"))
                .with_help("read one item with `[0]`, or all items with `map`"),
            kind => report(format!(
                "`{owner}` is {}, and has no field `{name}`",
                kind.noun()
            )),
        }
    }

    /// Returns whether the value at this step of a read is only needed when it is present.
    pub fn is_guarded(&self, reference: Reference, step: usize) -> bool {
        if reference.is_guarded(step) {
            return true;
        }
        let Some(owner) = reference.field.owner else {
            return false;
        };
        let path = reference.read.path.prefix(step + 1);

        // The resource's own conditions and filters guard the fields that come after them.
        for field in self.definition.fields_of(owner) {
            if ptr::eq(field, reference.field) || field.section.is_body() {
                break;
            }
            if proven_paths(field)
                .iter()
                .any(|proven| proven.starts_with(&path))
            {
                return true;
            }
        }

        let inherited = self.inherited_guards[owner].get_or_init(|| self.find_inherited(owner));
        inherited.contains(&path)
    }

    /// Returns the paths that the conditions of a resource's dependencies prove to be present. kro
    /// drops a resource along with those that it reads, so their conditions guard it too.
    fn find_inherited(&self, resource: usize) -> FxHashSet<Path> {
        let dependencies = self.dependencies.transitive(resource);
        let conditions = dependencies
            .take(MAX_SEARCHED_DEPENDENCIES)
            .flat_map(|dependency| self.definition.conditions_of(dependency));

        let mut present = FxHashSet::default();
        for path in conditions.flat_map(proven_paths) {
            for length in 1..=path.len() {
                present.insert(path.prefix(length));
            }
        }
        present
    }
}

/// Returns the paths that an `includeWhen`, or a filter in `forEach`, proves to be present.
fn proven_paths(field: &Field) -> Vec<Path> {
    let scope = Bindings::default();
    let present = field.trees().flat_map(|tree| match field.section {
        Section::IncludeWhen => scope.present_if(tree, true),
        Section::ForEach => scope.present_in_items(tree),
        _ => Vec::new(),
    });
    present.map(|path| unescape_path(&path)).collect()
}
