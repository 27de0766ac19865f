//! Renders a candidate on one group of each worker class.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::{Candidate, Candidates};
use super::scenarios::Aim;
use super::slices::{Slice, Slices};
use super::{overwrites, witness};
use crate::capi::model::{Class, Cluster, OperationId, Patch, PlaceId, builtins};
use crate::capi::topology::{Builtins, Engine, Fault, Item, Problem};
use crate::input::Document;
use crate::lang::gotemplate::ErrorKind;

use crate::value::{Map, Path, Value};

type BuiltinChanges = (Option<Path>, BTreeMap<Path, Value>);

pub struct Stage<'a> {
    class: &'a Class,
    candidates: &'a Candidates<'a>,
    slices: Slices<'a>,
    pub engine: Engine<'a>,
    /// The templates that differ from all before them.
    templates: Vec<usize>,
    /// `builtin` on each place, by what the Cluster changes of it.
    builtins: FxHashMap<BuiltinChanges, IndexVec<PlaceId, Value>>,
    first_external: Option<usize>,
    /// The data with which a template has passed a limit.
    exhausting: FxHashSet<Value>,
    /// For each operation, whether it has ever changed a template.
    pub applied: IndexVec<OperationId, bool>,
    /// For each patch, whether it has ever been switched on.
    pub was_on: Vec<bool>,
    /// Operations applied so far.
    pub work: usize,
}

impl<'a> Stage<'a> {
    pub fn new(class: &'a Class, candidates: &'a Candidates) -> Stage<'a> {
        Stage {
            class,
            candidates,
            slices: Slices::new(class),
            engine: Engine::new(class, true).logging(),
            templates: distinct_templates(class),
            builtins: FxHashMap::default(),
            first_external: class.patches.iter().position(Patch::generates),
            applied: index_vec![false; class.operations.len()],
            was_on: vec![false; class.patches.len()],
            work: 0,
            exhausting: FxHashSet::default(),
        }
    }

    pub fn slice_for(&self, candidate: &Candidate, aim: Aim) -> Slice {
        match aim {
            Aim::Changes if !candidate.changes_builtin() && !self.has_crd() => {
                self.slices.of_variables(candidate.values.keys().copied())
            }
            Aim::Expression(expression) => self
                .slices
                .of_expression(&self.class.expressions[expression]),
            _ => self.slices.everything(),
        }
    }

    /// The operations that can show a problem again.
    pub fn slice_around(&self, problem: &Problem) -> Slice {
        match (&problem.fault, problem.within) {
            (_, Some((expression, _))) => self
                .slices
                .of_expression(&self.class.expressions[expression]),
            (Fault::Crd(_), _) => self.slices.everything(),
            _ => self.slices.around(problem.operation.into_iter()),
        }
    }

    /// A CRD judges the whole object, which a part of the operations would leave unfinished.
    fn has_crd(&self) -> bool {
        self.class
            .templates
            .iter()
            .any(|template| template.crd().is_some())
    }

    /// The problems that are not in doubt, each with its template and the data that gave it.
    pub fn run(
        &mut self,
        candidate: &Candidate,
        slice: &Slice,
        only: Option<usize>,
    ) -> Vec<(Problem, usize, Value)> {
        let class = self.class;
        let visible = slice
            .variables
            .iter()
            .filter(|&&variable| class.variables[variable].inline.is_some());
        let values = visible.filter_map(|&it| {
            Some((
                class.variables[it].name.text.clone(),
                self.candidates.effective(candidate, it)?,
            ))
        });
        let values: Map = values.collect();
        let builtins = self
            .builtins
            .entry((candidate.omitted.clone(), candidate.settings.clone()))
            .or_insert_with(|| builtins_by_place(class, candidate));
        let patch_of = |operation: OperationId| class.operations[operation].patch;
        let mut found = Vec::new();
        for &template in self
            .templates
            .iter()
            .filter(|&&template| only.is_none_or(|only| only == template))
        {
            let lands = |&it: &OperationId| {
                class.patches[patch_of(it)].operations_by_template[template]
                    .binary_search(&it)
                    .is_ok()
            };
            let operations: Vec<OperationId> =
                slice.operations.iter().copied().filter(lands).collect();
            let expressions = operations
                .iter()
                .filter_map(|&it| class.operations[it].expression());
            let reads: usize = expressions
                .map(|it| class.expressions[it].reads.len())
                .sum();
            self.work += operations.len() + (slice.operations.len() + values.len() + reads) / 16;
            if operations.is_empty() {
                continue;
            }
            let mut data = values.clone();
            data.insert(
                builtins::NAME,
                builtins
                    .get(class.templates[template].place)
                    .cloned()
                    .unwrap_or_default(),
            );
            let mut item = Item::new(class, template, None, data.into());
            item.object = item.object.filter(|_| slice.applies);
            let mut problems = Vec::new();
            for of_patch in operations.chunk_by(|&a, &b| patch_of(a) == patch_of(b)) {
                item.unfinished = self
                    .first_external
                    .is_some_and(|external| external < patch_of(of_patch[0]));
                self.was_on[patch_of(of_patch[0])] |=
                    self.engine.apply(of_patch, &mut item, 0, &mut problems);
            }
            // A template that passes a limit takes as long as very many operations.
            let is_limit = |it: &Problem| matches!(&it.fault, Fault::Template(error) if error.kind == ErrorKind::Limit);
            if problems.iter().any(is_limit) && self.exhausting.insert(item.data.clone()) {
                self.work += super::BUDGET / 16;
            }
            item.writes
                .iter()
                .for_each(|write| self.applied[write.operation] = true);
            problems.extend(overwrites::find(class, &item));
            if slice.operations.len() == class.operations.len() {
                item.unfinished = self.first_external.is_some();
                self.engine.server.admit(&mut item, 0, None, &mut problems);
            }
            found.extend(
                problems
                    .into_iter()
                    .filter(|problem| !problem.doubtful)
                    .map(|it| (it, template, item.data.clone())),
            );
        }
        found
    }
}

/// Worker classes often share a template and its patches. Unless a patch looks at the class, one stands for all.
fn distinct_templates(class: &Class) -> Vec<usize> {
    let inputs = class
        .expressions
        .iter()
        .flat_map(|expression| &expression.inputs);
    let tells_apart = inputs
        .filter(|input| input.root().is_none_or(|name| name == builtins::NAME))
        .any(|input| {
            let field = input.get(2).and_then(|step| step.key());
            input.len() < 2
                || (builtins::home(input).is_some()
                    && matches!(field, None | Some("class" | "metadata")))
        });
    let mut seen = FxHashSet::default();
    let distinct = class
        .templates
        .iter()
        .enumerate()
        .filter(|&(index, template)| {
            let operations: Vec<&Vec<OperationId>> = class
                .patches
                .iter()
                .map(|patch| &patch.operations_by_template[index])
                .collect();
            let spec = template
                .stored
                .as_ref()
                .map(|stored| stored.object.get("spec"));
            tells_apart
                || seen.insert((
                    class.places[template.place].kind,
                    &template.kind.text,
                    spec,
                    operations,
                ))
        });
    distinct.map(|(index, _)| index).collect()
}

fn builtins_by_place(class: &Class, candidate: &Candidate) -> IndexVec<PlaceId, Value> {
    let workers: Vec<PlaceId> = class
        .places
        .indices()
        .filter(|&it| class.places[it].kind.is_worker())
        .collect();
    let Some(document) = Document::made_up("", &witness::skeleton(class, &workers, candidate))
    else {
        return IndexVec::new();
    };
    let Some(cluster) = Cluster::read(&document) else {
        return IndexVec::new();
    };
    let builtins = Builtins::new(class, &cluster);
    // The skeleton has one group for each place after the infrastructure cluster, in the same order.
    class
        .places
        .indices()
        .map(|place| builtins.merged(place, place.index().checked_sub(1), &[Path::default()]))
        .collect()
}
