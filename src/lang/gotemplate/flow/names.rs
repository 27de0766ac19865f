//! Follows values through a template's variables. Giving a value a name is no read; using the name is.

use std::rc::Rc;

use super::Formula;
use super::calls::{both, either};
use super::known::Known;
use super::walk::Walker;
use crate::lang::gotemplate::ast::{Pipeline, Term};
use crate::lang::{Guard, Read, Use};
use crate::value::Text;

/// Beyond this many, the reads that go into a name count where it is given.
const MAX_DEFERRED: usize = 32;

pub struct Binding {
    name: Text,
    value: Known,
    /// The reads that went into the value, which happen again wherever the name is used.
    deferred: Vec<Read>,
    /// How many guards and loops stood around its declaration.
    guards: usize,
    loops: usize,
}

impl Walker<'_> {
    /// Gives the value of a pipeline to its variables. `stands_alone` says that nothing else is made of it.
    pub(super) fn name(&mut self, pipeline: &Pipeline, value: &Known, stands_alone: bool) {
        let mut deferred = Vec::new();
        if stands_alone && value.reads.len() <= MAX_DEFERRED && only_computes(pipeline) {
            deferred = self.flow.reads[value.reads.clone()].to_vec();
            self.flow.reads[value.reads.clone()]
                .iter_mut()
                .for_each(|read| read.is_only_named = true);
        }
        for variable in &pipeline.variables {
            self.consume(value, Use::Bound);
            self.store(
                &variable.name,
                value.clone(),
                deferred.clone(),
                pipeline.assigns,
            );
        }
    }

    pub(super) fn store(&mut self, name: &Text, value: Known, deferred: Vec<Read>, assigns: bool) {
        if self.forgotten.contains(name) {
            self.forget(&value, &deferred);
            if !assigns {
                self.bind(name.clone(), Known::unfollowed());
            }
        } else if assigns {
            self.assign(name, value, deferred);
        } else {
            self.bind(name.clone(), value);
            self.variables
                .last_mut()
                .into_iter()
                .for_each(|binding| binding.deferred = deferred.clone());
        }
    }

    pub(super) fn bind(&mut self, name: Text, mut value: Known) {
        if self.forgotten.contains(&name) {
            self.forget(&std::mem::replace(&mut value, Known::unfollowed()), &[]);
        }
        self.variables.push(Binding {
            name,
            value,
            deferred: Vec::new(),
            guards: self.guards.len(),
            loops: self.loops,
        });
    }

    /// From here on the variable is the new value where the guards since its declaration hold, and else the old one.
    fn assign(&mut self, name: &Text, value: Known, mut deferred: Vec<Read>) {
        let Some(position) = self
            .variables
            .iter()
            .rposition(|binding| binding.name == *name)
        else {
            return;
        };
        let old = &self.variables[position];
        // A loop can carry a value backwards, so the walk starts again without following this variable.
        if old.loops != self.loops || old.deferred.len() > MAX_DEFERRED {
            self.forgotten.insert(name.clone());
            return;
        }
        let guards = self.guards.get(old.guards..).unwrap_or_default();
        let merged = match guards.last() {
            None => value,
            Some(last) => {
                let holds = both(guards.iter().map(|guard| guard.condition.clone()));
                let fails = Guard {
                    condition: holds.clone().negated(),
                    span: last.span,
                };
                let truth = either([
                    both([holds.clone(), value.condition()]),
                    both([fails.condition.clone(), old.value.condition()]),
                ]);
                let formula = Formula::call(
                    "ternary",
                    [
                        value.formula(),
                        old.value.formula(),
                        Formula::of_condition(&holds),
                    ],
                );
                deferred.extend(old.deferred.iter().cloned());
                let (kind, span) = (
                    value.kind.filter(|_| value.kind == old.value.kind),
                    value.span,
                );
                let choices = [
                    guards.iter().fold(value, Known::guarded),
                    old.value.clone().guarded(&fails),
                ];
                Known {
                    truth: Some(truth),
                    formula: formula.map(Rc::new),
                    kind,
                    span,
                    ..Known::one_of(choices)
                }
            }
        };
        let value = self.tamed(merged);
        (
            self.variables[position].value,
            self.variables[position].deferred,
        ) = (value, deferred);
    }

    /// A value that is not followed any further counts as read whole here.
    pub(super) fn forget(&mut self, value: &Known, deferred: &[Read]) {
        self.flow.reads.extend(deferred.iter().cloned());
        self.escape(value);
        self.consume(value, Use::Defaulted);
    }

    pub(super) fn look_up(&mut self, name: &Text) -> Known {
        let Some(binding) = self.variables.iter().rfind(|binding| binding.name == *name) else {
            return Known::default();
        };
        for read in &binding.deferred {
            let mut read = read.clone();
            read.guards
                .extend(self.guards.iter().skip(binding.guards).cloned());
            self.spent += 1 + read.guards.len();
            self.flow.reads.push(read);
        }
        binding.value.clone()
    }
}

/// Whether nothing comes of a pipeline but its value: it changes no map, and does not fail on a value of the right type.
fn only_computes(pipeline: &Pipeline) -> bool {
    const STARTS: [&str; 12] = [
        "must", "fail", "semver", "regex", "set", "unset", "merge", "div", "mod", "slice", "index",
        "decrypt",
    ];
    let mut operands = pipeline
        .commands
        .iter()
        .flat_map(|command| command.arguments.iter().chain([&command.head]));
    operands.all(|operand| match &operand.term {
        Term::Function(function) => !STARTS.iter().any(|start| function.name.starts_with(start)),
        Term::Pipeline(inner) => inner.variables.is_empty() && only_computes(inner),
        Term::ExtraFunction(_) => false,
        _ => true,
    })
}
