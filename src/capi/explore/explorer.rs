//! Renders a candidate on one group of each worker class, and keeps count of the work.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::slice;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::candidate::Candidate;
use super::generator::Generator;
use super::overwrites;
use super::scenarios::{Focus, Scenario};
use super::skeleton::{skeleton, worker_places};
use super::slices::{Slice, Slicer};
use crate::capi::model::{Class, Cluster, OperationId, Patch, PlaceId, builtins};
use crate::capi::topology::{Builtins, Engine, Item, Problem, ProblemKind};
use crate::finding::Secrets;
use crate::input::Document;
use crate::lang::gotemplate::ErrorKind;
use crate::value::{Map, Path, Step, Value};

/// How many operations one explorer may apply. The budget is a count and not a time, so that the
/// result is the same on any machine.
const BUDGET: usize = 250_000;

/// How many small steps, such as copying a value, count as one operation.
const STEPS_PER_OPERATION: usize = 16;

/// The work that is counted for a template that runs until it exceeds a limit.
const COST_OF_EXCEEDING_LIMIT: usize = BUDGET / 16;

/// A problem that came up while a candidate was rendered.
pub struct Observation {
    pub problem: Problem,
    pub template: usize,
    /// The variables and builtins that the patches saw.
    pub data: Value,
}

/// The parts of a candidate that decide its builtins.
#[derive(PartialEq, Eq, Hash)]
struct BuiltinChanges {
    omitted: Option<Path>,
    settings: BTreeMap<Path, Value>,
}

/// Renders candidates for one class, and records which parts of the class have run.
pub struct Explorer<'a> {
    class: &'a Class,
    generator: &'a Generator<'a>,
    slicer: Slicer<'a>,
    engine: Engine<'a>,
    /// The templates to render. Each stands for all that are patched in the same way.
    templates: Vec<usize>,
    /// The value of `builtin` on each place. Building it takes a whole Cluster, and nearly all
    /// candidates share it.
    builtins: FxHashMap<BuiltinChanges, IndexVec<PlaceId, Value>>,
    first_external_patch: Option<usize>,
    /// The data with which a template has exceeded a limit.
    data_over_limit: FxHashSet<Value>,
    /// For each operation, whether it has ever changed a template.
    applied: IndexVec<OperationId, bool>,
    /// For each patch, whether it has ever been enabled.
    enabled: Vec<bool>,
    /// The work done so far, in operations.
    work: usize,
}

impl<'a> Explorer<'a> {
    pub fn new(generator: &'a Generator<'a>, secrets: &'a Secrets) -> Explorer<'a> {
        let class = generator.class;
        Explorer {
            class,
            generator,
            slicer: Slicer::new(class),
            engine: Engine::new(class, class.text_mode(), true)
                .with_write_log()
                .with_secrets(secrets),
            templates: distinct_templates(class),
            builtins: FxHashMap::default(),
            first_external_patch: class.patches.iter().position(Patch::calls_generate_patches),
            data_over_limit: FxHashSet::default(),
            applied: index_vec![false; class.operations.len()],
            enabled: vec![false; class.patches.len()],
            work: 0,
        }
    }

    pub fn has_budget(&self) -> bool {
        self.work <= BUDGET
    }

    /// Counts work against the budget.
    pub fn spend(&mut self, operations: usize) {
        self.work += operations;
    }

    pub fn was_enabled(&self, patch: usize) -> bool {
        self.enabled[patch]
    }

    pub fn has_applied(&self, operation: OperationId) -> bool {
        self.applied[operation]
    }

    /// Whether an expression has ever given a value.
    pub fn has_evaluated(&self, expression: usize) -> bool {
        self.engine.has_evaluated(expression)
    }

    /// The operations to run for a scenario.
    pub fn slice_for(&self, scenario: &Scenario) -> Slice {
        let candidate = &scenario.candidate;
        // A CRD validates the whole object, which only all operations together complete.
        let has_crd = || {
            self.class
                .templates
                .iter()
                .any(|template| template.crd().is_some())
        };

        match scenario.focus {
            Focus::ChangedValues if !candidate.changes_builtin() && !has_crd() => {
                self.slicer.of_variables(candidate.values.keys().copied())
            }
            Focus::Expression(expression) => self.slicer.of_expression(expression),
            _ => self.slicer.everything(),
        }
    }

    /// The operations to run in order to reproduce a problem.
    pub fn slice_around(&self, problem: &Problem) -> Slice {
        match (&problem.kind, problem.expression_span) {
            (_, Some((expression, _))) => self.slicer.of_expression(expression),
            (ProblemKind::Crd(_), None) => self.slicer.everything(),
            (_, None) => self.slicer.around(problem.operation.into_iter()),
        }
    }

    /// Runs a slice with a candidate's values, and returns the problems that are certain.
    pub fn render(
        &mut self,
        candidate: &Candidate,
        slice: &Slice,
        only_template: Option<usize>,
    ) -> Vec<Observation> {
        let class = self.class;
        let mut variables = Map::new();
        for &variable_id in &slice.variables {
            // Inline patches do not see the variables that only an extension defines.
            let variable = &class.variables[variable_id];
            if variable.inline.is_some()
                && let Some(value) = self.generator.effective_value(candidate, variable_id)
            {
                variables.insert(variable.name.text.clone(), value);
            }
        }

        let mut observations = Vec::new();
        for position in 0..self.templates.len() {
            let template = self.templates[position];
            if only_template.is_some_and(|only| only != template) {
                continue;
            }
            let operations = slice.operations_on(class, template);
            let steps = slice.operations.len() + variables.len() + count_reads(class, &operations);
            self.spend(operations.len() + steps / STEPS_PER_OPERATION);
            if operations.is_empty() {
                continue;
            }

            let mut data = variables.clone();
            data.insert(
                builtins::NAME,
                self.builtin(candidate, class.templates[template].place),
            );
            let mut item = Item::new(class, template, None, data.into(), class.text_mode());
            for problem in self.patch_item(&mut item, &operations, slice) {
                if !problem.is_uncertain {
                    observations.push(Observation {
                        problem,
                        template,
                        data: item.data.clone(),
                    });
                }
            }
        }
        observations
    }

    fn builtin(&mut self, candidate: &Candidate, place: PlaceId) -> Value {
        let changes = BuiltinChanges {
            omitted: candidate.omitted_builtin.clone(),
            settings: candidate.builtin_settings.clone(),
        };
        let by_place = self
            .builtins
            .entry(changes)
            .or_insert_with(|| builtins_by_place(self.class, candidate).unwrap_or_default());
        by_place.get(place).cloned().unwrap_or_default()
    }

    /// Applies the operations of a slice that select the item's template.
    fn patch_item(
        &mut self,
        item: &mut Item,
        operations: &[OperationId],
        slice: &Slice,
    ) -> Vec<Problem> {
        let class = self.class;
        if slice.evaluates_only {
            item.object = None;
        }

        let mut problems = Vec::new();
        let patch_of = |operation: OperationId| class.operations[operation].patch;
        for of_patch in operations.chunk_by(|&left, &right| patch_of(left) == patch_of(right)) {
            let patch = patch_of(of_patch[0]);
            // External patches never run here, so whatever follows one is uncertain.
            item.missed_external_patch = self
                .first_external_patch
                .is_some_and(|external| external < patch);
            self.enabled[patch] |= self.engine.apply_patch(of_patch, item, 0, &mut problems);
        }

        // The cost is counted once for each set of values, since the engine caches the result.
        if problems.iter().any(exceeds_limit) && self.data_over_limit.insert(item.data.clone()) {
            self.spend(COST_OF_EXCEEDING_LIMIT);
        }
        for write in item.writes.iter() {
            self.applied[write.operation] = true;
        }
        problems.extend(overwrites::find(class, item));
        problems.extend(overwrites::find_changed_shapes(class, item));

        let is_whole_class = slice.operations.len() == class.operations.len();
        if is_whole_class {
            item.missed_external_patch = self.first_external_patch.is_some();
            self.engine.admit(item, 0, None, &mut problems);
        }
        Item::drop_problems_after_failure(class, slice::from_ref(item), &mut problems);
        problems
    }
}

fn exceeds_limit(problem: &Problem) -> bool {
    matches!(&problem.kind, ProblemKind::Template(error) if error.kind == ErrorKind::Limit)
}

fn count_reads(class: &Class, operations: &[OperationId]) -> usize {
    operations
        .iter()
        .filter_map(|&operation| class.operations[operation].expression())
        .map(|expression| class.expressions[expression].reads.len())
        .sum()
}

/// The templates that differ from all before them in their content or their patches.
///
/// Worker classes often share both, and then one of them can stand for all.
fn distinct_templates(class: &Class) -> Vec<usize> {
    let mut inputs = class
        .expressions
        .iter()
        .flat_map(|expression| &expression.inputs);
    if inputs.any(tells_worker_classes_apart) {
        return (0..class.templates.len()).collect();
    }

    let mut seen = FxHashSet::default();
    let mut distinct = Vec::new();
    for (index, template) in class.templates.iter().enumerate() {
        let place_kind = class.places[template.place].kind;
        let kind = (&template.api_version.text, &template.kind.text);
        let spec = template
            .stored
            .as_ref()
            .map(|stored| stored.object.get("spec"));
        let operations: Vec<_> = class
            .patches
            .iter()
            .map(|patch| &patch.operations_by_template[index])
            .collect();
        if seen.insert((place_kind, kind, spec, operations)) {
            distinct.push(index);
        }
    }
    distinct
}

/// Whether the value at `path` includes a builtin that differs between worker classes.
fn tells_worker_classes_apart(path: &Path) -> bool {
    if path.first_key().is_some_and(|name| name != builtins::NAME) {
        return false;
    }
    let field = path.get(2).and_then(Step::key);
    path.len() < 2
        || (builtins::required_place_kind(path).is_some()
            && matches!(field, None | Some("class" | "metadata")))
}

fn builtins_by_place(class: &Class, candidate: &Candidate) -> Option<IndexVec<PlaceId, Value>> {
    let document = Document::generated(
        "",
        &skeleton(class, &worker_places(class), candidate),
        class.text_mode(),
    )?;
    let cluster = Cluster::read(&document)?;
    let builtins = Builtins::new(class, &cluster);

    let everything = [Path::default()];
    let by_place = class.places.indices().map(|place| {
        // The skeleton has one group for each place after the infrastructure cluster, in order.
        let group = place.index().checked_sub(1);
        builtins.for_place(place, group, &everything)
    });
    Some(by_place.collect())
}
