//! Finds out whether an override of a variable that its place reads changes the place's templates.
//!
//! Nearly every override does, and a fleet has many. So the search stops at the first operation
//! that writes another value and that nothing can overwrite. Only if there is none are the
//! templates rendered again without the override.

use std::collections::BTreeSet;

use crate::capi::model::{Action, Class, ExpressionKind, Operation, OperationId};
use crate::capi::rules::cluster_context::{ClusterContext, Override};
use crate::capi::topology::{
    Builtins, Engine, Holder, Item, PlaceInputs, Rendering, Topology, json_patch,
};
use crate::capi::usage::LocatedRead;
use crate::lang::Use;
use crate::value::{Map, Path, Step, TextMode, Value};
use crate::yaml;

/// Why an override changes nothing, although its place reads the variable.
pub enum NoEffect {
    /// It differs from the top-level value only in these fields, which the place does not read.
    UnreadFields(Vec<Path>),
    /// The `enabledIf` at this index among the expressions disables the patch that reads it.
    Disabled(usize),
    /// The expression at this index gives the same result without it.
    SameResult(usize),
    /// This operation overwrites what was computed from it.
    Overwritten(OperationId),
}

/// Returns `None` if the override has an effect, or may have one. `data` is the result of
/// [`template_data`] for its group.
pub fn why_no_effect(
    context: &ClusterContext,
    group_override: &Override,
    data: &Value,
) -> Option<NoEffect> {
    let class = context.class;
    let name = &class.variables[group_override.variable].name.text;
    let top_level = context.values.top_level[group_override.variable].as_ref();

    if let Some(top_level) = top_level
        && let Some(fields) = unread_fields(context, group_override, top_level)
    {
        return Some(NoEffect::UnreadFields(fields));
    }
    // `false` where the Cluster sets nothing only spells out what is so anyway.
    if !group_override.value.is_truthy() && !top_level.is_some_and(Value::is_truthy) {
        return None;
    }

    let mut without_override = data.clone();
    match top_level {
        Some(value) => without_override.set_at(&[name], value.clone()),
        None => Path::from_keys([name.as_str()]).remove_from(&mut without_override),
    }

    let comparison = Comparison {
        class,
        text_mode: context.cluster.text_mode(),
        templates: class.places[group_override.place]
            .templates
            .clone()
            .collect(),
        with_override: data.clone(),
        without_override,
        consulted: BTreeSet::new(),
        overwritten_templates: BTreeSet::new(),
    };
    let reads = context.usage.variables[group_override.variable].reads_on(group_override.place);
    comparison.run(&reads.collect::<Vec<_>>())
}

/// Returns the fields in which an object differs from the top-level one, if none of them is read.
fn unread_fields(
    context: &ClusterContext,
    group_override: &Override,
    top_level: &Value,
) -> Option<Vec<Path>> {
    group_override.value.as_map()?;
    let mut differences = Vec::new();
    let mut path = Path::from_keys([group_override.written.name]);
    let text_mode = context.cluster.text_mode();
    collect_differences(
        top_level,
        group_override.value,
        text_mode,
        &mut path,
        &mut differences,
    );

    let Override {
        variable, place, ..
    } = *group_override;
    let is_read = |field: &Path| context.usage.reads_field(variable, field, place);
    (!differences.is_empty() && !differences.iter().any(is_read)).then_some(differences)
}

/// Collects the paths below `path` at which two values differ.
fn collect_differences(
    left: &Value,
    right: &Value,
    text_mode: TextMode,
    path: &mut Path,
    differences: &mut Vec<Path>,
) {
    if text_mode.values_always_equal(left, right) {
        return;
    }
    // An empty object differs from any other as a whole, because a test treats it as false.
    let are_objects = [left, right]
        .iter()
        .all(|value| value.as_map().is_some_and(|map| !map.is_empty()));
    if !are_objects {
        differences.push(path.clone());
        return;
    }

    let maps = left.as_map().into_iter().chain(right.as_map());
    for key in maps.flat_map(Map::keys).collect::<BTreeSet<_>>() {
        path.0.push(Step::Key(key.clone()));
        match (left.get(key), right.get(key)) {
            (Some(left), Some(right)) => {
                collect_differences(left, right, text_mode, path, differences)
            }
            _ => differences.push(path.clone()),
        }
        path.0.pop();
    }
}

/// Returns the data that the inline patches get for the templates of the override's group.
pub fn template_data(
    context: &ClusterContext,
    rendering: &Rendering,
    group_override: &Override,
) -> Option<Value> {
    let ClusterContext {
        class,
        cluster,
        values,
        ..
    } = *context;
    let group = cluster.groups.element_offset(group_override.group)?;

    // The items are in the order of their groups.
    let first_item = rendering
        .items
        .partition_point(|item| item.group < Some(group));
    if let Some(item) = rendering.items.get(first_item)
        && item.group == Some(group)
    {
        return Some(item.data.clone());
    }

    // None of the group's templates is among the inputs, so nothing was rendered for it.
    let topology = Topology {
        class,
        cluster,
        values,
    };
    let holder = Holder {
        place: group_override.place,
        group: Some(group),
    };
    let builtins = Builtins::new(class, cluster);
    Some(PlaceInputs::everything(class).data(topology, &builtins, holder))
}

/// Compares what the patches do on one machine group with and without an override.
struct Comparison<'a> {
    class: &'a Class,
    /// The mode of the Cluster.
    text_mode: TextMode,
    /// The templates of the group's place.
    templates: Vec<usize>,
    with_override: Value,
    without_override: Value,
    /// The expressions that the conclusion relies on.
    consulted: BTreeSet<usize>,
    /// The templates on which the override changes a write that may be overwritten.
    overwritten_templates: BTreeSet<usize>,
}

impl Comparison<'_> {
    fn run(mut self, reads: &[&LocatedRead]) -> Option<NoEffect> {
        let mut reason = None;
        for reads in reads.chunk_by(|left, right| left.expression == right.expression) {
            let found = self.check_expression(reads)?;
            // An overwritten write is the least obvious reason, and so the one to tell.
            if reason.is_none() || matches!(found, NoEffect::Overwritten(_)) {
                reason = Some(found);
            }
        }

        let is_known = |&index: &usize| !self.depends_on_placeholder(index);
        let is_unchanged = |&template: &usize| self.renders_alike(template);
        if !self.consulted.iter().all(is_known) {
            return None;
        }
        if !self.overwritten_templates.iter().all(is_unchanged) {
            return None;
        }
        reason
    }

    /// Checks the expression that has these reads of the variable.
    fn check_expression(&mut self, reads: &[&LocatedRead]) -> Option<NoEffect> {
        let class = self.class;
        let index = reads.first()?.expression;
        let expression = class.expressions.get(index)?;
        let patch = &class.patches[expression.patch];
        self.consulted.insert(index);

        let mut switches_patch = false;
        if let Some(enabled_if) = patch.enabled_if {
            self.consulted.insert(enabled_if);
            let is_enabled = self.is_true(enabled_if, &self.with_override)?;
            switches_patch = is_enabled != self.is_true(enabled_if, &self.without_override)?;
            if !is_enabled && !switches_patch {
                return Some(NoEffect::Disabled(enabled_if));
            }
        }
        if !switches_patch && (expression.is_enabled_if() || !self.changes_value(index, reads)) {
            return Some(NoEffect::SameResult(index));
        }

        let mut overwriter = None;
        for template in self.templates.clone() {
            for &operation in &patch.operations_by_template[template] {
                if expression.operation.is_none_or(|own| own == operation) {
                    overwriter = Some(self.find_overwriter(operation, template)?);
                    self.overwritten_templates.insert(template);
                }
            }
        }
        overwriter.map(NoEffect::Overwritten)
    }

    /// Evaluates an `enabledIf`. Returns `None` if it fails.
    fn is_true(&self, enabled_if: usize, data: &Value) -> Option<bool> {
        let text = self.output(enabled_if, data)?;
        Some(text == "true" || self.parse(&text)? == Value::Bool(true))
    }

    fn parse(&self, output: &str) -> Option<Value> {
        let parsed = yaml::parse_output_as(output, self.text_mode).ok()?;
        Some(parsed.root.to_value())
    }

    fn output(&self, index: usize, data: &Value) -> Option<String> {
        let expression = &self.class.expressions[index];
        let ExpressionKind::Template(template) = &expression.kind else {
            return None;
        };
        Some(expression.execute(template, data).ok()?.text)
    }

    /// Whether the override may change the value of a `valueFrom`.
    fn changes_value(&self, index: usize, reads: &[&LocatedRead]) -> bool {
        // A template that always looks at a changed value uses the override, even if the result
        // happens to be the same, as it is for a value that equals the template's own fallback.
        for LocatedRead { read, .. } in reads {
            let with_override = read.path.lookup(&self.with_override);
            let is_test_of_object = matches!(with_override, Some(Value::Map(_)))
                && matches!(read.usage, Use::Tested | Use::Assigned);
            if read.guards.is_empty()
                && !read.only_sets_variable()
                && !is_test_of_object
                && with_override != read.path.lookup(&self.without_override)
            {
                return true;
            }
        }

        if matches!(
            self.class.expressions[index].kind,
            ExpressionKind::Variable(_)
        ) {
            return false;
        }
        let with_override = self.output(index, &self.with_override);
        with_override.is_none() || with_override != self.output(index, &self.without_override)
    }

    /// Returns a later operation on a template that may replace or remove what one has written.
    fn find_overwriter(&mut self, earlier: OperationId, template: usize) -> Option<OperationId> {
        let class = self.class;
        let written = &class.operations[earlier];

        for patch in &class.patches[written.patch..] {
            // An extension can copy the value to where nothing overwrites it.
            if patch.calls_generate_patches() {
                return None;
            }
            let overwrites = |id: &&OperationId| {
                let later = &class.operations[**id];
                let inserts = later.action == Some(Action::Add) && later.pointer.is_insertion();
                **id > earlier && !inserts && self.may_hide_change(written, later)
            };
            let operations = &patch.operations_by_template[template];
            let Some(&overwriter) = operations.iter().find(overwrites) else {
                continue;
            };

            let Some(enabled_if) = patch.enabled_if else {
                return Some(overwriter);
            };
            if self.is_true(enabled_if, &self.with_override)? {
                self.consulted.insert(enabled_if);
                return Some(overwriter);
            }
        }
        None
    }

    /// Whether the path of `later` includes a part of `earlier`'s value that the override changes.
    fn may_hide_change(&self, earlier: &Operation, later: &Operation) -> bool {
        if !later.pointer.overlaps(&earlier.pointer) {
            return false;
        }
        if later.pointer.len() <= earlier.pointer.len() {
            return true;
        }

        // Most often, the later operation only adds another key to a map.
        let Some(index) = earlier.expression() else {
            return false;
        };
        let path_inside = &later.pointer[earlier.pointer.len()..];
        let expression = &self.class.expressions[index];
        // Running a template is slow, and one that does not name the key seldom writes it.
        let is_template = matches!(expression.kind, ExpressionKind::Template(_));
        if is_template && !expression.text().contains(path_inside[0].as_str()) {
            return false;
        }

        let part_of_value = |data: &Value| {
            let value = match &expression.kind {
                ExpressionKind::Variable(path) => path.lookup(data)?.clone(),
                _ => self.parse(&self.output(index, data)?)?,
            };
            json_patch::get(&value, path_inside).cloned()
        };
        part_of_value(&self.with_override) != part_of_value(&self.without_override)
    }

    fn depends_on_placeholder(&self, index: usize) -> bool {
        let expression = &self.class.expressions[index];
        let mut inputs = expression.inputs.iter().flat_map(|path| {
            [&self.with_override, &self.without_override].map(|data| path.lookup(data))
        });
        let is_unknown = |value| self.text_mode.contains_placeholder(value);
        self.text_mode.has_placeholder(expression.text())
            || inputs.any(|input| input.is_some_and(is_unknown))
    }

    fn renders_alike(&self, template: usize) -> bool {
        let with_override = self.render(template, &self.with_override);
        with_override.is_some() && with_override == self.render(template, &self.without_override)
    }

    /// Applies the inline patches to a template. Returns `None` if it is missing, or if one fails.
    fn render(&self, template: usize, data: &Value) -> Option<Value> {
        let mut engine = Engine::new(self.class, self.text_mode, false);
        let mut item = Item::new(self.class, template, None, data.clone(), self.text_mode);
        let mut problems = Vec::new();
        for patch in &self.class.patches {
            let operations = &patch.operations_by_template[template];
            engine.apply_patch(operations, &mut item, 0, &mut problems);
        }

        if problems.iter().any(|problem| problem.kind.is_fatal()) {
            return None;
        }
        item.object
    }
}
