//! What several rules ask of a definition: the schemas behind its names, and the guards around its reads.

use std::cell::{Cell, OnceCell};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::finding::{Diagnostic, Rule};
use crate::graph::Graph;
use crate::kro::catalogue::{self, Catalogue, Kind};
use crate::kro::expression::{Field, Slot, unescaped};
use crate::kro::model::{Definition, Reference, Resource, Target};
use crate::kro::simple_schema::Fault;
use crate::kro::tables;
use crate::lang::cel::Bindings;
use crate::schema::{Schema, Type};
use crate::text::Location;
use crate::value::Path;

/// How many of the resources that one resource depends on are searched for guards.
const MAX_ANCESTORS: usize = 64;
/// How many names one definition may have compared in the search for misspellings.
const MAX_COMPARISONS: usize = 100_000;

pub(super) struct Context<'a> {
    pub definition: &'a Definition<'a>,
    pub catalogue: &'a Catalogue<'a>,
    pub graph: &'a Graph,
    /// Those of the definition's references that are in the graph, each once.
    pub reads: Vec<Reference<'a>>,
    /// The others. No value flows through them, as in `readyWhen`, but what they name must exist.
    pub mentions: Vec<Reference<'a>>,
    pub instance: Arc<Schema>,
    /// These have one entry for each resource.
    pub kinds: Vec<Option<&'a Kind<'a>>>,
    pub schemas: Vec<Arc<Schema>>,
    pub dependencies: Vec<Vec<(usize, Reference<'a>)>>,
    lists: Vec<Option<Schema>>,
    inherited: Vec<OnceCell<FxHashSet<Path>>>,
    comparisons: Cell<usize>,
}

impl<'a> Context<'a> {
    pub fn new(
        definition: &'a Definition<'a>,
        catalogue: &'a Catalogue<'a>,
        graph: &'a Graph,
    ) -> Context<'a> {
        let resources = &definition.resources;
        let kinds: Vec<_> = resources
            .iter()
            .map(|resource| catalogue.kind_of(resource, definition.document))
            .collect();
        let schema = |(resource, kind): (&Resource, &Option<&Kind>)| {
            kind.map_or_else(|| tables::without_crd(resource), Kind::schema)
                .clone()
        };
        let schemas: Vec<Arc<Schema>> = resources.iter().zip(&kinds).map(schema).collect();
        let list = |(resource, item): (&Resource, &Arc<Schema>)| {
            resource
                .is_list
                .then(|| Schema::list_of(Some(item.clone())))
        };
        let (live, mut reads, mut mentions) = (graph.expressions(), Vec::new(), Vec::new());
        for (number, reference) in definition.references().enumerate() {
            if live.contains(&number) {
                &mut reads
            } else {
                &mut mentions
            }
            .push(reference);
        }
        Context {
            definition,
            catalogue,
            graph,
            instance: catalogue::instance_schema(definition).into(),
            lists: resources.iter().zip(&schemas).map(list).collect(),
            schemas,
            kinds,
            dependencies: dependencies(resources.len(), &reads),
            reads,
            mentions,
            inherited: vec![OnceCell::new(); resources.len()],
            comparisons: Cell::new(0),
        }
    }

    /// The names to search for one that is misspelt, or none once that has been done too often.
    pub fn candidates<'b>(&self, names: impl IntoIterator<Item = &'b str>) -> Vec<&'b str> {
        let names = if self.comparisons.get() < MAX_COMPARISONS {
            Vec::from_iter(names)
        } else {
            Vec::new()
        };
        self.comparisons.set(self.comparisons.get() + names.len());
        names
    }

    pub fn schema_of(&self, target: Target) -> Option<&Schema> {
        match target {
            Target::Instance => Some(&self.instance),
            Target::Resource(index) => self.lists[index].as_ref().or(Some(&self.schemas[index])),
            Target::Item(index) => Some(&self.schemas[index]),
            _ => None,
        }
    }

    /// The step of a read that leads nowhere, and the finding for it.
    pub fn missing_field(
        &self,
        rule: &Rule,
        reference: Reference,
        is_certain: impl Fn() -> bool,
    ) -> Option<(usize, Diagnostic)> {
        let path = &reference.read.path;
        let (number, parent) = self
            .schema_of(reference.target)?
            .resolve(path.get(1..)?)
            .err()?;
        let step = Some(number + 1).filter(|step| reference.is_written(*step))?;
        let (owner, name) = (path.prefix(step), path[step].key()?);
        let error = |message: String| {
            rule.error_if(
                is_certain(),
                self.definition.locate_step(reference, step),
                message,
            )
        };
        let finding = match parent.kind {
            Type::Object => error(format!("`{owner}` has no field `{name}`"))
                .with_nearest(name, self.candidates(parent.property_names())),
            Type::Array => error(format!("`{owner}` is a list, and has no field `{name}`"))
                .with_help("take one item with `[0]`, or all of them with `map`"),
            kind => error(format!(
                "`{owner}` is {}, and has no field `{name}`",
                kind.noun()
            )),
        };
        Some((step, finding))
    }

    /// Whether the value at this step of the read is only needed when it is there.
    pub fn is_guarded(&self, reference: Reference, step: usize) -> bool {
        if reference.is_guarded(step) {
            return true;
        }
        let Some(owner) = reference.field.owner else {
            return false;
        };
        let path = reference.read.path.prefix(step + 1);
        let own = self
            .definition
            .fields_of(owner)
            .iter()
            .take_while(|field| !std::ptr::eq(*field, reference.field));
        let earlier =
            own.take_while(|field| field.slot != Slot::Template && field.slot != Slot::ExternalRef);
        earlier
            .flat_map(ensured)
            .any(|present| present.starts_with(&path))
            || self.inherited[owner]
                .get_or_init(|| self.inherited_guards(owner))
                .contains(&path)
    }

    /// A resource is dropped along with those that it reads, so their conditions guard it too.
    fn inherited_guards(&self, resource: usize) -> FxHashSet<Path> {
        let (mut ancestors, mut searched) = (vec![resource], 0);
        while let Some(&reader) = ancestors.get(searched) {
            searched += 1;
            for (read, _) in &self.dependencies[reader] {
                if ancestors.len() < MAX_ANCESTORS && !ancestors.contains(read) {
                    ancestors.push(*read);
                }
            }
        }
        let fields = |&ancestor: &usize| {
            self.definition
                .fields_of(ancestor)
                .iter()
                .take_while(|it| it.slot == Slot::IncludeWhen)
        };
        let present = ancestors[1..].iter().flat_map(fields).flat_map(ensured);
        present
            .flat_map(|path| (1..=path.len()).map(move |length| path.prefix(length)))
            .collect()
    }

    pub fn locate_fault(&self, fault: &Fault) -> Location {
        match fault.part {
            Some(part) => self
                .definition
                .document
                .source
                .locate_within(fault.node, part),
            None => self.definition.locate(fault.node),
        }
    }
}

/// For each resource, those that must exist before it, each with the first read of it.
fn dependencies<'a>(resources: usize, reads: &[Reference<'a>]) -> Vec<Vec<(usize, Reference<'a>)>> {
    let (mut all, mut seen) = (vec![Vec::new(); resources], FxHashSet::default());
    for &read in reads.iter().filter(|read| read.is_written(0)) {
        if let (Some(reader), Target::Resource(other)) = (read.field.owner, read.target)
            && seen.insert((reader, other))
        {
            all[reader].push((other, read));
        }
    }
    all
}

/// The paths that a condition, or a filter in `forEach`, has found to be there.
fn ensured(field: &Field) -> Vec<Path> {
    let scope = Bindings::default();
    let present = field.trees().flat_map(|tree| match field.slot {
        Slot::IncludeWhen => scope.present_if(tree, true),
        Slot::ForEach => scope.present_in_items(tree),
        _ => Vec::new(),
    });
    present.map(|path| unescaped(&path)).collect()
}
