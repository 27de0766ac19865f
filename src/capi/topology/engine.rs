//! Applies the patches of a class to the templates of a Cluster.

use std::cell::OnceCell;
use std::mem;
use std::sync::Arc;

use index_vec::IndexVec;
use lean_string::ToLeanString;

use super::builtin::Builtins;
use super::context::Topology;
use super::evaluator::Evaluator;
use super::input_cache::{Input, InputCache, inputs_at};
use super::inputs::{PlaceInputs, paths_read_on};
use super::item::{Item, Write};
use super::patchers::Patchers;
use super::problem::{PatcherError, Problem, ProblemKind};
use super::recent::RecentCache;
use super::server::Admission;
use super::{doubt, json_patch, nodes, patched_metadata, server};
use crate::capi::api::nodes::flag_lists;
use crate::capi::model::{Action, Class, OperationId, PlaceId, ValueSource};
use crate::finding::Secrets;
use crate::text::Span;
use crate::value::{Path, TextMode, Value};

/// The patched templates of one Cluster.
#[derive(Default)]
pub struct Rendering {
    pub items: Vec<Item>,
    /// The problems, in the order in which the controller would run into them.
    pub problems: Vec<Problem>,
    /// The indexes of the external patches that were skipped for lack of a patcher.
    pub skipped: Vec<usize>,
}

impl Rendering {
    /// Whether the controller would have stopped by now.
    pub fn has_failed(&self) -> bool {
        self.problems.iter().any(|problem| problem.kind.is_fatal())
    }

    fn add_patcher_error(&mut self, patch: usize, error: PatcherError) {
        self.problems.push(Problem {
            kind: ProblemKind::External(error),
            patch,
            operation: None,
            expression_span: None,
            item: 0,
            is_uncertain: false,
        });
    }
}

/// Renders the Clusters of one class. Each thread has its own, since it holds caches.
pub struct Engine<'a> {
    class: &'a Class,
    evaluator: Evaluator<'a>,
    /// What the patches read on each place. It is worked out when a Cluster first uses the place.
    inputs: IndexVec<PlaceId, OnceCell<PlaceInputs>>,
    /// One for each template. It is set up when a Cluster first uses the template.
    finished: Vec<Option<TemplateCache>>,
    /// The latest verdicts on each template, for [`Engine::admit`]. Exploration patches many equal
    /// templates, and not validating those again saves more than a tenth of a large class's time.
    admissions: Vec<RecentCache<Admission>>,
    use_cache: bool,
    logs_writes: bool,
}

/// The latest results for one template. Reusing them saves more than a tenth of a fleet's time.
struct TemplateCache {
    /// What the patches read on the template.
    paths: Vec<Path>,
    cache: InputCache<FinishedTemplate>,
}

/// A template after all patches and all checks.
#[derive(Clone)]
struct FinishedTemplate {
    item: Item,
    patch_problems: Vec<Problem>,
    admission_problems: Vec<Problem>,
}

impl<'a> Engine<'a> {
    /// `text_mode` is that of the Clusters.
    ///
    /// Without `use_cache`, every template is evaluated afresh and is given every value. The result
    /// is the same, which tests rely on.
    pub fn new(class: &'a Class, text_mode: TextMode, use_cache: bool) -> Engine<'a> {
        Engine {
            class,
            evaluator: Evaluator::new(&class.expressions, text_mode, use_cache),
            inputs: class.places.iter().map(|_| OnceCell::new()).collect(),
            finished: class.templates.iter().map(|_| None).collect(),
            admissions: class
                .templates
                .iter()
                .map(|_| RecentCache::default())
                .collect(),
            use_cache,
            logs_writes: false,
        }
    }

    /// Makes the engine fill [`Item::writes`] for every template.
    pub fn with_write_log(mut self) -> Engine<'a> {
        self.logs_writes = true;
        self
    }

    /// Makes the engine add to `secrets` whatever a template computes from one of them.
    pub fn with_secrets(mut self, secrets: &'a Secrets) -> Engine<'a> {
        self.evaluator.secrets = Some(secrets);
        self
    }

    /// Whether an expression has ever given a value.
    pub fn has_evaluated(&self, expression: usize) -> bool {
        self.evaluator.has_succeeded(expression)
    }

    /// Applies every patch to the templates that are in the inputs, and validates the result.
    pub fn render(&mut self, topology: Topology, patchers: Option<&dyn Patchers>) -> Rendering {
        let patches = &self.class.patches;
        let calls_patcher =
            patchers.is_some() && patches.iter().any(|patch| patch.external.is_some());
        if self.use_cache && !calls_patcher {
            return self.render_by_template(topology);
        }
        let mut rendering = self.render_before(topology, patchers, patches.len());

        // The ValidateTopology hooks run after all patches.
        for (index, patch) in self.class.patches.iter().enumerate() {
            if let Some(patchers) = patchers
                && let Some(external) = &patch.external
                && external.validate.is_some()
                && !rendering.has_failed()
                && let Err(error) = patchers.validate(topology, index, &rendering.items)
            {
                rendering.add_patcher_error(index, error);
            }
        }

        let kubernetes_minor = topology.cluster.minor_version();
        for (index, item) in rendering.items.iter_mut().enumerate() {
            self.admit(item, index, kubernetes_minor, &mut rendering.problems);
        }
        rendering
    }

    /// Applies the patches that come before the one at index `end`.
    pub fn render_before(
        &mut self,
        topology: Topology,
        patchers: Option<&dyn Patchers>,
        end: usize,
    ) -> Rendering {
        let mut rendering = Rendering {
            items: self.unpatched_items(topology),
            ..Rendering::default()
        };

        for (index, patch) in self.class.patches.iter().enumerate().take(end) {
            if patch.calls_generate_patches()
                && apply_external(topology, patchers, index, &mut rendering)
            {
                continue;
            }
            for (item_index, item) in rendering.items.iter_mut().enumerate() {
                let operations = &patch.operations_by_template[item.template];
                self.apply_patch(operations, item, item_index, &mut rendering.problems);
            }
        }
        rendering
    }

    /// Renders a Cluster for which no patcher runs. An inline patch looks at one template at a
    /// time, so the templates can be finished one after another, and reused.
    fn render_by_template(&mut self, topology: Topology) -> Rendering {
        let kubernetes_minor = topology.cluster.minor_version();
        let mut items = self.unpatched_items(topology);
        let mut problems = Vec::new();
        let mut admission_problems = Vec::new();

        for (index, item) in items.iter_mut().enumerate() {
            let finished = self.finish_or_reuse(item, kubernetes_minor);
            *item = Item {
                group: item.group,
                data: mem::take(&mut item.data),
                ..finished.item
            };
            let on_this_item = |problem| Problem {
                item: index,
                ..problem
            };
            problems.extend(finished.patch_problems.into_iter().map(on_this_item));
            admission_problems.extend(finished.admission_problems.into_iter().map(on_this_item));
        }

        // The controller goes patch by patch. The sort is stable, so the items stay in order.
        problems.sort_by_key(|problem| problem.patch);
        let skipped = self.external_patches_before_failure(&problems);
        problems.extend(admission_problems);
        Rendering {
            items,
            problems,
            skipped,
        }
    }

    /// The external patches that the controller would call before one of these problems stops it.
    fn external_patches_before_failure(&self, problems: &[Problem]) -> Vec<usize> {
        let failure = problems.iter().find(|problem| problem.kind.is_fatal());
        let mut reached = Vec::new();
        for (index, patch) in self.class.patches.iter().enumerate() {
            let is_reached = failure.is_none_or(|failure| index <= failure.patch);
            if is_reached && patch.calls_generate_patches() {
                reached.push(index);
            }
        }
        reached
    }

    fn finish_or_reuse(&mut self, item: &Item, kubernetes_minor: Option<u64>) -> FinishedTemplate {
        let class = self.class;
        let template = item.template;
        // A template that got the metadata of its Cluster depends on more than what patches read.
        if patched_metadata::is_patchable(class, template) {
            return self.finish(item.clone(), kubernetes_minor);
        }

        let earlier = self.finished[template].get_or_insert_with(|| TemplateCache {
            paths: paths_read_on(class, template..template + 1),
            cache: InputCache::default(),
        });
        let mut inputs = inputs_at(&earlier.paths, &item.data);

        // Which flags exist depends on the version.
        let version = kubernetes_minor.map_or(Value::Null, |minor| Value::Int(minor as i64));
        if !flag_lists(&class.templates[template].kind).is_empty() {
            inputs.push(Input::of(&version));
        }
        if let Some(finished) = earlier.cache.find(&inputs) {
            return finished.clone();
        }

        let finished = self.finish(item.clone(), kubernetes_minor);
        if let Some(earlier) = &mut self.finished[template] {
            earlier.cache.add(&inputs, finished.clone());
        }
        finished
    }

    /// Applies all inline patches to an item, and admits it.
    fn finish(&mut self, mut item: Item, kubernetes_minor: Option<u64>) -> FinishedTemplate {
        let mut problems = Vec::new();
        for patch in &self.class.patches {
            item.missed_external_patch |= patch.calls_generate_patches();
            let operations = &patch.operations_by_template[item.template];
            self.apply_patch(operations, &mut item, 0, &mut problems);
        }

        let patch_problem_count = problems.len();
        // The inputs are new, so the template seldom equals an earlier one. Searching is skipped.
        let no_verdicts = &mut RecentCache::default();
        server::admit(self.class, &mut item, 0, no_verdicts, &mut problems);
        nodes::check(self.class, &item, 0, kubernetes_minor, &mut problems);
        FinishedTemplate {
            item,
            admission_problems: problems.split_off(patch_problem_count),
            patch_problems: problems,
        }
    }

    /// Prunes, defaults and validates a patched item as the API server would, if its CRD is known.
    /// Then checks it for settings that stop a node.
    pub fn admit(
        &mut self,
        item: &mut Item,
        item_index: usize,
        kubernetes_minor: Option<u64>,
        problems: &mut Vec<Problem>,
    ) {
        let recent = &mut self.admissions[item.template];
        if !self.use_cache {
            *recent = RecentCache::default();
        }
        server::admit(self.class, item, item_index, recent, problems);
        nodes::check(self.class, item, item_index, kubernetes_minor, problems);
    }

    /// An item for each template that is in the inputs, in the order of a GeneratePatches request.
    fn unpatched_items(&self, topology: Topology) -> Vec<Item> {
        let class = self.class;
        let text_mode = topology.cluster.text_mode();
        let builtins = Builtins::new(class, topology.cluster);

        let mut items = Vec::with_capacity(2 * topology.values.groups.len() + 1);
        for holder in topology.holders() {
            let templates = class.places[holder.place]
                .templates
                .clone()
                .filter(|&template| class.templates[template].stored.is_some());
            if templates.clone().next().is_none() {
                continue;
            }

            let data = self
                .inputs_of(holder.place)
                .data(topology, &builtins, holder);
            for template in templates {
                let mut item = Item::new(class, template, holder.group, data.clone(), text_mode);
                if patched_metadata::is_patchable(class, template)
                    && let Some(object) = &mut item.object
                {
                    let template = &class.templates[template];
                    let metadata = builtins.object_metadata(template, holder.group);
                    patched_metadata::put(class, template, &metadata, object);
                }
                items.push(item);
            }
        }
        items
    }

    fn inputs_of(&self, place: PlaceId) -> &PlaceInputs {
        self.inputs[place].get_or_init(|| {
            if self.use_cache {
                PlaceInputs::read_on(self.class, place)
            } else {
                PlaceInputs::everything(self.class)
            }
        })
    }

    /// Applies operations of one inline patch to an item, if the patch is enabled for that item.
    /// Returns whether it is.
    pub fn apply_patch(
        &mut self,
        operations: &[OperationId],
        item: &mut Item,
        item_index: usize,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let class = self.class;
        let Some(&first) = operations.first() else {
            return false;
        };
        let patch = class.operations[first].patch;
        let mut reporter = Reporter {
            class,
            patch,
            item_index,
            operation: None,
            problems,
        };

        // Cluster API evaluates `enabledIf` for each template, with that template's overrides.
        if let Some(enabled_if) = class.patches[patch].enabled_if {
            match self.evaluate(enabled_if, item, &mut reporter) {
                Some(Value::Bool(true)) => {}
                Some(_) => return false,
                None => {
                    item.failed.extend(operations);
                    return false;
                }
            }
        }

        for &operation in operations {
            reporter.operation = Some(operation);
            self.apply_operation(operation, item, &mut reporter);
        }
        true
    }

    fn apply_operation(
        &mut self,
        operation_id: OperationId,
        item: &mut Item,
        reporter: &mut Reporter,
    ) {
        let operation = &self.class.operations[operation_id];
        let value = match &operation.value {
            _ if operation.action == Some(Action::Remove) => Some(Value::Null),
            ValueSource::Constant(value) => Some(value.clone()),
            ValueSource::Expression(expression) => self.evaluate(*expression, item, reporter),
            ValueSource::None => None,
        };

        if let Some(value) = value
            && let Some(action) = operation.action
            && operation.path.starts_with("/spec")
        {
            if let Some(fault) = self.write(operation_id, action, value, item) {
                reporter.report(item, None, fault);
            }
        } else {
            item.failed.push(operation_id);
        }
    }

    /// The value of an expression for an item, or `None` if it fails.
    fn evaluate(
        &mut self,
        expression: usize,
        item: &Item,
        reporter: &mut Reporter,
    ) -> Option<Value> {
        let evaluation = self.evaluator.evaluate(expression, &item.data);
        for (span, fault) in evaluation.problems {
            reporter.report(item, Some((expression, span)), fault);
        }
        evaluation.value
    }

    /// Carries out an operation with its value, and returns what went wrong, if anything.
    fn write(
        &self,
        operation: OperationId,
        action: Action,
        value: Value,
        item: &mut Item,
    ) -> Option<ProblemKind> {
        let pointer = &self.class.operations[operation].pointer;
        let object = item.object.as_mut()?;
        // `/specs` passes the webhook, but the controller keeps only what is under `spec`.
        if pointer.first().is_none_or(|segment| segment != "spec") {
            return None;
        }

        let applied = match json_patch::apply(object, action, pointer, value.clone()) {
            Ok(applied) => applied,
            Err(error) => {
                item.failed.push(operation);
                return Some(ProblemKind::Path(error));
            }
        };

        let discards_metadata = action == Action::Add
            && applied.previous.as_ref().is_some_and(|previous| {
                patched_metadata::is_discarded(self.class, item.template, pointer, previous, &value)
            });

        // The log is needed to blame a violation of the CRD, or a flag, on an operation.
        let template = &self.class.templates[item.template];
        let has_crd = template.crd().is_some();
        if self.logs_writes || has_crd || !flag_lists(&template.kind).is_empty() {
            let mut pointer = pointer.clone();
            if let Some(position) = applied.position
                && let Some(last_segment) = pointer.0.last_mut()
            {
                *last_segment = position.to_lean_string();
            }
            Arc::make_mut(&mut item.writes).push(Write {
                operation,
                pointer,
                previous: applied.previous,
                value: (action != Action::Remove).then_some(value),
            });
        }

        if discards_metadata {
            return Some(ProblemKind::Overwrites { earlier: None });
        }
        // A CRD knows whether a list of lists is allowed. Without one it is probably a mistake.
        (applied.nests_list && !has_crd).then_some(ProblemKind::NestedList)
    }
}

/// Runs the external patch with this index, and returns whether its patcher's response was applied.
fn apply_external(
    topology: Topology,
    patchers: Option<&dyn Patchers>,
    patch: usize,
    rendering: &mut Rendering,
) -> bool {
    // After a failure, the controller would not call the extension at all.
    if !rendering.has_failed() {
        match patchers.map(|patchers| patchers.generate(topology, patch, &mut rendering.items)) {
            Some(Ok(true)) => return true,
            Some(Ok(false)) | None => rendering.skipped.push(patch),
            Some(Err(error)) => rendering.add_patcher_error(patch, error),
        }
    }

    for item in &mut rendering.items {
        item.missed_external_patch = true;
    }
    false
}

/// Records the problems of one patch on one item.
struct Reporter<'a> {
    class: &'a Class,
    patch: usize,
    item_index: usize,
    /// The operation that is being applied. `None` while the `enabledIf` is evaluated.
    operation: Option<OperationId>,
    problems: &'a mut Vec<Problem>,
}

impl Reporter<'_> {
    fn report(&mut self, item: &Item, within: Option<(usize, Span)>, fault: ProblemKind) {
        let mut problem = Problem {
            kind: fault,
            patch: self.patch,
            operation: self.operation,
            expression_span: within,
            item: self.item_index,
            is_uncertain: false,
        };
        problem.is_uncertain = doubt::is_doubtful(self.class, item, &problem);
        self.problems.push(problem);
    }
}
