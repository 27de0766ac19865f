//! Tracks values through the variables of a template.
//!
//! `$x := .zone` counts as a read of `zone` only where `$x` is used.

use std::rc::Rc;

use super::abstract_value::AbstractValue;
use super::formula::Formula;
use super::walker::{Binding, Walker};
use crate::lang::gotemplate::ast::{Operand, Pipeline, Term};
use crate::lang::{Condition, Guard, Read, Use};
use crate::value::{Text, TextMode};

/// If more reads than this compute a variable, they count where the variable is set.
const MAX_DEFERRED_READS: usize = 32;

/// How the names start of the functions that modify a map, or that can fail on arguments of the
/// right types.
const IMPURE_FUNCTION_PREFIXES: [&str; 12] = [
    "must", "fail", "semver", "regex", "set", "unset", "merge", "div", "mod", "slice", "index",
    "decrypt",
];

impl Walker<'_> {
    /// Postpones the reads of a pipeline that only sets variables, and returns them.
    pub(super) fn defer_reads(&mut self, pipeline: &Pipeline, value: &AbstractValue) -> Vec<Read> {
        if value.reads.len() > MAX_DEFERRED_READS || !is_pure(pipeline) {
            return Vec::new();
        }

        let reads = &mut self.flow.reads[value.reads.clone()];
        // The copies are recorded where the variable is used, so they do not get the mark.
        let copies = reads.to_vec();
        for read in reads {
            read.is_deferred = true;
        }
        copies
    }

    /// Gives the value of a pipeline to the variables in front of it.
    pub(super) fn set_variables(
        &mut self,
        pipeline: &Pipeline,
        value: &AbstractValue,
        deferred_reads: &[Read],
    ) {
        for variable in &pipeline.variables {
            self.record_read(value, Use::Assigned);
            self.set_variable(
                pipeline,
                &variable.name,
                value.clone(),
                deferred_reads.to_vec(),
            );
        }
    }

    /// Sets one of the variables of `pipeline`, with `=` or `:=` as it is written there.
    pub(super) fn set_variable(
        &mut self,
        pipeline: &Pipeline,
        name: &Text,
        value: AbstractValue,
        deferred_reads: Vec<Read>,
    ) {
        if pipeline.is_assignment {
            self.assign(name, value, deferred_reads);
        } else {
            self.declare(name, value, deferred_reads);
        }
    }

    /// Handles `$name := value`.
    pub(super) fn declare(
        &mut self,
        name: &Text,
        mut value: AbstractValue,
        mut deferred_reads: Vec<Read>,
    ) {
        if self.untracked_variables.contains(name) {
            self.flow.reads.append(&mut deferred_reads);
            self.stop_tracking(&value);
            value = AbstractValue::untracked();
        }

        self.variables.push(Binding {
            name: name.clone(),
            value,
            deferred_reads,
            guard_depth: self.guards.len(),
            loop_depth: self.loop_depth,
        });
    }

    /// Handles `$name = value`.
    fn assign(&mut self, name: &Text, mut value: AbstractValue, mut deferred_reads: Vec<Read>) {
        if self.untracked_variables.contains(name) {
            self.flow.reads.append(&mut deferred_reads);
            self.stop_tracking(&value);
            return;
        }
        let Some(position) = self
            .variables
            .iter()
            .rposition(|binding| binding.name == *name)
        else {
            return;
        };
        let old = &self.variables[position];

        // A loop can carry the value back to a node that has already been walked. The analysis
        // starts again in that case, without tracking this variable.
        if old.loop_depth != self.loop_depth || old.deferred_reads.len() > MAX_DEFERRED_READS {
            self.untracked_variables.insert(name.clone());
            return;
        }

        // Inside a branch, the assignment may not happen, and the old value then stays.
        let branch_guards = self.guards.get(old.guard_depth..).unwrap_or_default();
        if !branch_guards.is_empty() {
            value = choose(branch_guards, value, &old.value, self.template.text_mode);
            deferred_reads.extend_from_slice(&old.deferred_reads);
        }

        let value = self.limit_size(value);
        let binding = &mut self.variables[position];
        binding.value = value;
        binding.deferred_reads = deferred_reads;
    }

    /// Returns the value of a variable, and records the reads that were deferred to its uses.
    pub(super) fn read_variable(&mut self, name: &Text) -> AbstractValue {
        let Some(binding) = self.variables.iter().rfind(|binding| binding.name == *name) else {
            return AbstractValue::default();
        };

        // The reads already have the guards around the declaration.
        let further_guards = self.guards.get(binding.guard_depth..).unwrap_or_default();
        for deferred in &binding.deferred_reads {
            let mut read = deferred.clone();
            read.guards.extend_from_slice(further_guards);
            self.cost += 1 + read.guards.len();
            self.flow.reads.push(read);
        }
        binding.value.clone()
    }
}

/// Returns a value that is `new` where all of the `guards` hold, and `old` elsewhere.
fn choose(
    guards: &[Guard],
    mut new: AbstractValue,
    old: &AbstractValue,
    text_mode: TextMode,
) -> AbstractValue {
    let is_new = Condition::all_of(guards.iter().map(|guard| guard.condition.clone()));
    let is_old = Guard {
        condition: is_new.clone().negated(),
        span: guards.last().map(|guard| guard.span).unwrap_or_default(),
    };

    let arguments = [
        new.partial_formula(),
        old.partial_formula(),
        Formula::of_condition(&is_new, text_mode),
    ];
    let formula = Formula::call("ternary", arguments);
    let truth = Condition::if_else(is_new, new.condition(), old.condition());
    let kind = if new.kind == old.kind { new.kind } else { None };
    let span = new.span;

    for guard in guards {
        new = new.with_guard(guard);
    }
    AbstractValue {
        truth: Some(truth),
        formula: formula.map(Rc::new),
        kind,
        span,
        ..AbstractValue::one_of([new, old.clone().with_guard(&is_old)])
    }
}

/// Whether a pipeline does nothing but compute its value: it modifies no map, and it cannot fail on
/// values of the right types.
fn is_pure(pipeline: &Pipeline) -> bool {
    pipeline.commands.iter().all(|command| {
        is_pure_operand(&command.head) && command.arguments.iter().all(is_pure_operand)
    })
}

fn is_pure_operand(operand: &Operand) -> bool {
    match &operand.term {
        Term::Function(function) => !IMPURE_FUNCTION_PREFIXES
            .iter()
            .any(|prefix| function.name.starts_with(prefix)),
        Term::Pipeline(inner) => inner.variables.is_empty() && is_pure(inner),
        Term::ExtraFunction(_) => false,
        _ => true,
    }
}
