//! Applies patches to items.

use std::sync::Arc;

use lean_string::ToLeanString;

use super::copies::Copies;
use super::memory::Memory;
use super::recent::{Recent, Remembered};
use super::server::Server;
use super::wanted::Reads;
use super::{
    Builtins, Fault, Item, PatcherFault, Patchers, Problem, Rendering, Topology, doubt, json_patch,
};
use crate::capi::model::{Action, Class, OperationId, Patch, PlaceId, ValueSource};
use crate::text::Span;
use crate::value::{Pointer, Value};

/// Serves one class on one thread.
pub struct Engine<'a> {
    class: &'a Class,
    pub memory: Memory<'a>,
    pub server: Server<'a>,
    reads: Reads<'a>,
    copies: Copies<'a>,
    /// For each template, what the patches before any external one have made of it. Only items without a problem are
    /// kept, since a problem names its item.
    patched: Vec<Recent<Remembered<Item>>>,
    reuses: bool,
    logs: bool,
}

/// What one operation did.
#[derive(Clone)]
pub struct Write {
    pub operation: OperationId,
    /// With the position that an appended item got.
    pub pointer: Arc<Pointer>,
    pub previous: Option<Value>,
    /// `None` for a removal.
    pub value: Option<Value>,
}

impl<'a> Engine<'a> {
    pub fn new(class: &'a Class, reuses: bool) -> Engine<'a> {
        Engine {
            class,
            memory: Memory::new(&class.expressions, reuses),
            server: Server::new(class, reuses),
            reads: Reads::new(class, !reuses),
            copies: Copies::new(class),
            patched: class.templates.iter().map(|_| Recent::default()).collect(),
            reuses,
            logs: false,
        }
    }

    /// Makes the engine record each item's writes.
    pub fn logging(self) -> Engine<'a> {
        Engine { logs: true, ..self }
    }

    /// Runs every patch on the templates that are among the inputs.
    pub fn render(&mut self, topology: Topology, patchers: Option<&dyn Patchers>) -> Rendering {
        let mut rendering = self.render_before(topology, patchers, self.class.patches.len());
        let Rendering {
            items, problems, ..
        } = &mut rendering;
        for (number, patch) in self.class.patches.iter().enumerate() {
            if patch
                .external
                .as_ref()
                .is_some_and(|external| external.validate.is_some())
                && !problems.iter().any(|problem| problem.fault.is_fatal())
                && let Some(Err(fault)) =
                    patchers.map(|patchers| patchers.validate(topology, number, items))
            {
                problems.push(external_failure(number, fault));
            }
        }
        let minor = topology.cluster.minor_version();
        for (index, item) in items.iter_mut().enumerate() {
            self.server.admit(item, index, minor, problems);
        }
        rendering
    }

    /// Runs the patches that come before the one at `end`.
    pub fn render_before(
        &mut self,
        topology: Topology,
        patchers: Option<&dyn Patchers>,
        end: usize,
    ) -> Rendering {
        let mut items = self.items(topology);
        let (mut problems, mut skipped) = (Vec::<Problem>::new(), Vec::new());
        let mut first = 0;
        for patches in self.class.patches[..end.min(self.class.patches.len())]
            .chunk_by(|_, next| !next.generates())
        {
            let number = first;
            first += patches.len();
            if patches[0].generates() {
                let stopped = problems.iter().any(|problem| problem.fault.is_fatal());
                match patchers
                    .filter(|_| !stopped)
                    .map_or(Ok(false), |it| it.generate(topology, number, &mut items))
                {
                    Ok(true) => {
                        self.apply_inline(&patches[1..], false, &mut items, &mut problems);
                        continue;
                    }
                    Ok(false) => skipped.extend((!stopped).then_some(number)),
                    Err(fault) => problems.push(external_failure(number, fault)),
                }
                items.iter_mut().for_each(|item| item.unfinished = true);
            }
            let is_opening =
                number == 0 && !patches[0].generates() && end >= self.class.patches.len();
            self.apply_inline(
                patches,
                is_opening && self.reuses,
                &mut items,
                &mut problems,
            );
        }
        Rendering {
            items,
            problems,
            skipped,
        }
    }

    /// The unpatched templates that are among the inputs, in the order of a request.
    fn items(&self, topology: Topology) -> Vec<Item> {
        let (class, groups) = (self.class, &topology.values.groups);
        let builtins = Builtins::new(class, topology.cluster);
        let holders = groups
            .iter()
            .enumerate()
            .filter_map(|(group, values)| Some((values.place?, Some(group))));
        let mut items = Vec::with_capacity(2 * groups.len() + 1);
        let mut earlier: Option<(PlaceId, Value)> = None;
        for (place, group) in [(Class::INFRASTRUCTURE, None)].into_iter().chain(holders) {
            let mut templates = class.places[place]
                .templates
                .clone()
                .filter(|&it| class.templates[it].stored.is_some())
                .peekable();
            if templates.peek().is_none() {
                continue;
            }
            // The groups of one worker class see the same, unless something of their own is read.
            let wanted = self.reads.on(place);
            let is_common = group.is_some_and(|group| !wanted.tells_apart(&groups[group]));
            let data = match earlier
                .take()
                .filter(|(its_place, _)| is_common && *its_place == place)
            {
                Some((_, data)) => data,
                None => topology.data(&builtins, (place, group), wanted),
            };
            items.extend(templates.map(|template| self.copies.item(template, group, data.clone())));
            earlier = is_common.then_some((place, data));
        }
        items
    }

    /// Goes item by item, which keeps each in the processor's cache, where the controller goes patch by patch.
    fn apply_inline(
        &mut self,
        patches: &[Patch],
        reuses: bool,
        items: &mut [Item],
        problems: &mut Vec<Problem>,
    ) {
        let first = problems.len();
        for (index, item) in items.iter_mut().enumerate() {
            let (template, known) = (item.template, problems.len());
            let inputs = self.reads.of_template(template);
            if reuses && let Some(earlier) = self.patched[template].recall(inputs, &item.data) {
                item.object.clone_from(&earlier.object);
                item.writes.clone_from(&earlier.writes);
                item.failed.clone_from(&earlier.failed);
                continue;
            }
            for patch in patches {
                self.apply(
                    &patch.operations_by_template[template],
                    item,
                    index,
                    problems,
                );
            }
            if reuses && problems.len() == known {
                let inputs = self.reads.of_template(template);
                self.patched[template].remember(
                    inputs,
                    &item.data,
                    Item {
                        data: Value::Null,
                        ..item.clone()
                    },
                );
            }
        }
        problems[first..].sort_by_key(|problem| problem.patch);
    }

    /// Applies operations of one patch to the item at `index`, if the patch is enabled for it, and says whether it is.
    pub fn apply(
        &mut self,
        operations: &[OperationId],
        item: &mut Item,
        index: usize,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let class = self.class;
        let Some(patch) = operations
            .first()
            .map(|&first| class.operations[first].patch)
        else {
            return false;
        };
        let mut report = |item: &Item,
                          operation: Option<OperationId>,
                          within: Option<(usize, Span)>,
                          fault: &Fault| {
            let problem = Problem {
                fault: fault.clone(),
                patch,
                operation,
                within,
                item: index,
                doubtful: false,
            };
            problems.push(Problem {
                doubtful: doubt::is_doubtful(class, item, &problem),
                ..problem
            });
        };
        if let Some(expression) = class.patches[patch].enabled_if {
            let evaluation = self.memory.evaluate(expression, &item.data);
            evaluation
                .faults
                .iter()
                .for_each(|(span, fault)| report(item, None, Some((expression, *span)), fault));
            if evaluation.value.is_none() {
                item.failed.extend(operations);
            }
            if evaluation.value != Some(Value::Bool(true)) {
                return false;
            }
        }
        for &number in operations {
            let operation = &class.operations[number];
            let value = match operation.value {
                _ if operation.action == Some(Action::Remove) => Some(Value::Null),
                ValueSource::Constant(ref value) => Some(self.copies.constant(number, value)),
                ValueSource::None => None,
                ValueSource::Expression(expression) => {
                    self.memory.copy(expression, &item.data).or_else(|| {
                        let evaluation = self.memory.evaluate(expression, &item.data);
                        evaluation.faults.iter().for_each(|(span, fault)| {
                            report(item, Some(number), Some((expression, *span)), fault)
                        });
                        evaluation.value.clone()
                    })
                }
            };
            match operation
                .action
                .zip(value)
                .filter(|_| operation.path.starts_with("/spec"))
            {
                Some((action, value)) => {
                    if let Some(fault) = self.write(number, action, value, item) {
                        report(item, Some(number), None, &fault);
                    }
                }
                None => item.failed.push(number),
            }
        }
        true
    }

    fn write(
        &self,
        operation: OperationId,
        action: Action,
        value: Value,
        item: &mut Item,
    ) -> Option<Fault> {
        let pointer = self.copies.pointer(operation);
        let has_crd = self.class.templates[item.template].crd().is_some();
        let logged = (self.logs || has_crd).then(|| value.clone());
        // `/specs` passes the webhook, but the controller keeps only what is under `spec`.
        let object = item
            .object
            .as_mut()
            .filter(|_| pointer.first().is_some_and(|first| first == "spec"))?;
        match json_patch::apply(object, action, pointer, value) {
            Ok(applied) => {
                if let Some(value) = logged {
                    let mut pointer = pointer.clone();
                    if let Some(position) = applied.position
                        && let Some(last) = Arc::make_mut(&mut pointer).0.last_mut()
                    {
                        *last = position.to_lean_string();
                    }
                    let value = (action != Action::Remove).then_some(value);
                    Arc::make_mut(&mut item.writes).push(Write {
                        operation,
                        pointer,
                        previous: applied.previous,
                        value,
                    });
                }
                (applied.nests_list && !has_crd).then_some(Fault::NestedList)
            }
            Err(error) => {
                item.failed.push(operation);
                Some(Fault::Path(error))
            }
        }
    }
}

fn external_failure(patch: usize, fault: PatcherFault) -> Problem {
    Problem {
        fault: Fault::External(fault),
        patch,
        operation: None,
        within: None,
        item: 0,
        doubtful: false,
    }
}
