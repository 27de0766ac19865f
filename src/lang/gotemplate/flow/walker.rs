//! The state of the analysis, and the methods that record its results.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::abstract_value::AbstractValue;
use super::host::Host;
use super::results::{Argument, Flow, OperandUse, Output, Piece, TypeRequirement};
use crate::lang::gotemplate::{Template, Type};
use crate::lang::{Condition, Guard, Read, Use};
use crate::text::Span;
use crate::value::{Path, Step, Text};

/// The work allowed for one template. `define`s that call each other can make the walk exponential.
const MAX_COST: usize = 400_000;

/// How many cheap steps, such as looking at one read or one byte, make up one unit of cost.
pub const CHEAP_STEPS_PER_COST: usize = 16;

/// A condition with more terms than this becomes unknown.
const MAX_CONDITION_SIZE: usize = 64;

/// The state of one walk through a template.
pub struct Walker<'a> {
    pub template: &'a Template,
    pub host: Host,
    /// The results so far.
    pub flow: Flow,
    /// The value of `.`.
    pub dot: AbstractValue,
    /// The variables that are in scope, innermost last.
    pub variables: Vec<Binding>,
    /// The names of the variables that cannot be tracked, such as those that a loop assigns to.
    pub untracked_variables: FxHashSet<Text>,
    /// The number of `range`s around the current node.
    pub loop_depth: usize,
    /// The conditions under which the current node runs, outermost first.
    pub guards: Vec<Guard>,
    /// The names of the `define`s that are being walked.
    pub call_stack: Vec<Text>,
    pub mutations: Mutations,
    /// The work done so far.
    pub cost: usize,
}

/// A template variable that is in scope.
pub struct Binding {
    pub name: Text,
    pub value: AbstractValue,
    /// The reads that computed the value. They are recorded again wherever the variable is used.
    pub deferred_reads: Vec<Read>,
    /// The number of guards around its declaration.
    pub guard_depth: usize,
    /// The number of loops around its declaration.
    pub loop_depth: usize,
}

/// What a template does with sprig's functions that modify a map in place, such as `set`.
#[derive(Default)]
pub struct Mutations {
    /// The maps in the data that are modified.
    pub modified: Vec<Path>,
    /// The parts of the data that went into a value that is not tracked.
    pub escaped: Vec<Path>,
    /// Whether a value that is not tracked is modified. It may be any of those in `escaped`.
    pub modifies_untracked: bool,
    /// The keys that have been written to any `dict`.
    pub dict_keys: FxHashSet<Step>,
}

impl<'a> Walker<'a> {
    pub fn new(template: &'a Template, host: Host) -> Walker<'a> {
        Walker {
            template,
            host,
            flow: Flow::default(),
            dot: AbstractValue::default(),
            variables: Vec::new(),
            untracked_variables: FxHashSet::default(),
            loop_depth: 0,
            guards: Vec::new(),
            call_stack: Vec::new(),
            mutations: Mutations::default(),
            cost: 0,
        }
    }

    /// Discards the results, and keeps only the cost and which variables cannot be tracked.
    pub fn restart(self) -> Walker<'a> {
        Walker {
            untracked_variables: self.untracked_variables,
            cost: self.cost,
            ..Walker::new(self.template, self.host)
        }
    }

    pub fn is_exhausted(&self) -> bool {
        self.cost > MAX_COST
    }

    /// Applies the mutations to the results. A mutation can affect a read that was recorded before
    /// it, so this has to wait until the end.
    pub fn finish(self) -> Flow {
        let mut flow = self.flow;
        let mut modified = self.mutations.modified;
        if self.mutations.modifies_untracked {
            modified.extend(self.mutations.escaped);
        }
        modified.sort();
        modified.dedup();

        for read in &mut flow.reads {
            let contains_read = |map: &Path| read.path.len() > map.len() && read.path.overlaps(map);
            read.is_unmodified &= !modified.iter().any(contains_read);
        }
        // Modified data may have other types than its schema says.
        if !modified.is_empty() {
            flow.type_requirements.clear();
        }
        flow
    }

    /// Records a read of everything that `value` may be.
    pub fn record_read(&mut self, value: &AbstractValue, usage: Use) {
        self.cost += 1 + value.origins.len() * (1 + self.guards.len());
        if self.is_exhausted() {
            return;
        }
        if usage == Use::Tested {
            self.allow_absent(value.reads.clone());
        }

        for origin in &value.origins {
            // The root is always present, so testing or assigning it reads nothing.
            if origin.path.is_empty() && matches!(usage, Use::Tested | Use::Assigned) {
                continue;
            }
            let usage = match usage {
                Use::Output if origin.has_fallback => Use::Defaulted,
                other => other,
            };
            self.flow.reads.push(Read {
                path: origin.path.clone(),
                step_spans: origin.step_spans.clone(),
                span: value.span,
                usage,
                guards: self.guards.iter().chain(&origin.guards).cloned().collect(),
                is_unmodified: !origin.may_be_replaced,
                is_deferred: false,
            });
        }

        if usage.is_whole() {
            for (_key, entry) in value.entries.iter() {
                self.record_read(entry, usage);
            }
        }
    }

    /// Records the same kind of read for each of several values.
    pub fn record_reads(&mut self, values: &[AbstractValue], usage: Use) {
        for value in values {
            self.record_read(value, usage);
        }
    }

    /// Marks recorded reads as tolerating an absent value. This applies to everything that goes
    /// into a test, whichever functions it passes through on the way.
    pub fn allow_absent(&mut self, reads: Range<usize>) {
        self.cost += reads.len() / CHEAP_STEPS_PER_COST;
        for read in &mut self.flow.reads[reads] {
            if read.usage == Use::Output {
                read.usage = Use::Defaulted;
            }
        }
    }

    /// Records that the template can print `piece` at this point.
    pub fn record_output(&mut self, piece: Piece) {
        let guards = self.guards.clone();
        self.flow.outputs.push(Output { piece, guards });
    }

    /// Records that the template fails unless `value` has a type that suits `need`.
    pub fn require_type(&mut self, value: &AbstractValue, need: OperandUse) {
        if let OperandUse::Parameter { expected, .. } = need
            && expected == Type::Any
        {
            return;
        }
        let subject = value.as_argument();
        if subject == Argument::Unknown {
            return;
        }

        self.cost += self.guards.len();
        self.flow.type_requirements.push(TypeRequirement {
            span: value.span,
            operand: subject,
            usage: need,
            guards: self.guards.clone(),
        });
    }

    /// Records that the maps in `value` may live on inside a value that is not tracked, through
    /// which the template could modify them.
    pub fn record_escape(&mut self, value: &AbstractValue) {
        if !self.template.mutates_maps {
            return;
        }
        for origin in &value.origins {
            self.mutations.escaped.push(origin.path.clone());
        }
        for (_key, entry) in value.entries.iter() {
            self.record_escape(entry);
        }
    }

    /// Gives up on a value. It counts as read completely here, so that no later read is missed.
    pub fn stop_tracking(&mut self, value: &AbstractValue) {
        self.record_escape(value);
        self.record_read(value, Use::Defaulted);
    }

    /// Returns `value`, or a less precise one if it has grown too large to track.
    pub fn limit_size(&mut self, mut value: AbstractValue) -> AbstractValue {
        if let Some(truth) = &mut value.truth
            && truth.size() > MAX_CONDITION_SIZE
        {
            *truth = Condition::Opaque;
        }
        if !value.is_too_large() {
            return value;
        }

        self.stop_tracking(&value);
        AbstractValue {
            span: value.span,
            reads: value.reads,
            ..AbstractValue::untracked()
        }
    }

    /// Returns a field or an item of `value`. `span` is where the step is written.
    pub fn access(&mut self, value: &AbstractValue, step: &Step, span: Span) -> AbstractValue {
        self.cost += value.origins.len() + value.entries.len();

        let written_keys = &self.mutations.dict_keys;
        let may_have_been_set = value.dict_depth > 0
            && (written_keys.contains(step) || written_keys.contains(&Step::Any));
        let is_dict_entry = value.entries.iter().any(|(key, _)| step.key() == Some(key));
        if value.may_have_any_key || may_have_been_set || is_dict_entry {
            self.flow.local_accesses.push(span);
        }

        let mut child = value.child(step, span);
        if may_have_been_set {
            // The origins that come from entries are before those of the value itself.
            let from_entries = child.origins.len().saturating_sub(value.origins.len());
            for origin in &mut child.origins[..from_entries] {
                origin.may_be_replaced = true;
            }
        }
        self.limit_size(child)
    }

    /// Returns the index of the first read of a command. If a value is piped into the command, the
    /// reads of that value belong to it too.
    pub fn first_read_of_command(&self, piped: Option<&AbstractValue>) -> usize {
        match piped {
            Some(value) => value.reads.start,
            None => self.flow.reads.len(),
        }
    }
}
