//! What each function does with its arguments: select from them, test them, or use them whole.

use std::rc::Rc;

use super::known::Known;
use super::walk::Walker;
use super::{Argument, Formula, Input, Need};
use crate::lang::gotemplate::ast::Operand;
use crate::lang::gotemplate::{Function, Type};
use crate::lang::{Condition, Guard, Use};
use crate::value::{Step, Value};

/// Beyond this many operands, what an `or` gives is unknown.
const MAX_WINNERS: usize = 16;

impl Walker<'_> {
    pub(super) fn call(
        &mut self,
        function: &'static Function,
        operands: &[Operand],
        piped: Option<Known>,
    ) -> Known {
        let first_read = piped
            .as_ref()
            .map_or(self.flow.reads.len(), |piped| piped.reads.start);
        let (formulas, value): (Vec<_>, _) = if matches!(function.name, "and" | "or") {
            let arguments = self.short_circuit_arguments(function.name == "and", operands, piped);
            (
                arguments.iter().map(Known::formula).collect(),
                short_circuit(function.name == "and", arguments),
            )
        } else {
            let arguments: Vec<Known> = operands
                .iter()
                .map(|operand| self.operand(operand))
                .chain(piped)
                .collect();
            (
                arguments.iter().map(Known::formula).collect(),
                self.apply(function, arguments),
            )
        };
        if function.result == Type::Bool {
            self.excuse(first_read..self.flow.reads.len());
        }
        // A map that the template changes later is not what its formula says.
        let may_change = self.template.mutates && matches!(function.result, Type::Map | Type::List);
        let formula = Formula::call(function.name, formulas)
            .filter(|_| !may_change)
            .map(|formula| {
                let reads = self.flow.reads[first_read..]
                    .iter()
                    .filter(|read| read.usage != Use::Bound);
                formula.reading(reads.map(|read| Input {
                    path: read.path.clone(),
                    is_whole: read.usage != Use::Tested,
                }))
            });
        self.spent += formula.as_ref().map_or(0, |it| {
            (it.code().len() + self.flow.reads.len() - first_read) / 16
        });
        // A comparison that has no simpler form can still be run.
        let truth = value
            .truth
            .filter(|truth| formula.is_none() || !truth.tests().contains(&&Condition::Opaque));
        Known {
            truth,
            formula: formula.map(Rc::new),
            ..value
        }
    }

    fn apply(&mut self, function: &'static Function, arguments: Vec<Known>) -> Known {
        for (position, argument) in arguments.iter().enumerate() {
            if let Some(expected) = function.parameter(position) {
                self.demand(
                    argument,
                    Need::Parameter {
                        function: function.name,
                        expected,
                    },
                );
            }
        }
        match (function.name, &arguments[..]) {
            ("index", [collection, keys @ ..]) => self.select(collection, keys),
            // These give an empty string, a fallback or nothing for a key that is absent.
            ("get", [map, key]) => Known {
                exact: false,
                ..self.select(map, std::slice::from_ref(key))
            },
            ("dig", [keys @ .., fallback, map]) if !keys.is_empty() => {
                let found = self.select(map, keys);
                self.first_of(vec![found, fallback.clone()])
            }
            ("pluck", [key, maps @ ..]) => {
                for map in maps {
                    let found = self.select(map, std::slice::from_ref(key));
                    self.consume(
                        &Known {
                            span: map.span.to(key.span),
                            ..found
                        },
                        Use::Defaulted,
                    );
                }
                Known::typed(Type::List)
            }
            ("hasKey", [map, key]) => {
                let found = self.select(map, std::slice::from_ref(key));
                self.consume(&found, Use::Tested);
                Known::boolean(
                    found
                        .path()
                        .cloned()
                        .map_or(Condition::Opaque, Condition::Present),
                )
            }
            ("first" | "last" | "mustFirst" | "mustLast", [list]) => {
                self.consume(list, Use::Ranged);
                self.descend(list, &Step::Any, list.span)
            }
            ("default", [fallback, value]) => self.first_of(vec![value.clone(), fallback.clone()]),
            ("coalesce", _) => self.first_of(arguments).defaulted(),
            ("ternary", [yes, no, test]) => {
                self.consume(test, Use::Tested);
                [yes, no]
                    .into_iter()
                    .for_each(|choice| self.consume(choice, Use::Bound));
                let guard = |condition| Guard {
                    condition,
                    span: test.span,
                };
                let (holds, fails) = (guard(test.condition()), guard(test.condition().negated()));
                let truth = either([
                    both([test.condition(), yes.condition()]),
                    both([fails.condition.clone(), no.condition()]),
                ]);
                Known {
                    truth: Some(truth),
                    ..Known::one_of([yes.clone().guarded(&holds), no.clone().guarded(&fails)])
                }
            }
            ("not" | "empty", [value]) => {
                self.consume(value, Use::Tested);
                Known::boolean(value.condition().negated())
            }
            ("len" | "keys", [value]) => {
                self.consume(value, Use::Ranged);
                if function.name == "len" {
                    self.demand(value, Need::Length);
                }
                Known {
                    truth: Some(value.condition()),
                    ..Known::typed(function.result)
                }
            }
            ("eq" | "ne" | "lt" | "le" | "gt" | "ge", [left, others @ ..]) => {
                self.compare(function.name, left, others)
            }
            ("dict", _) => self.dict(&arguments),
            (name, _) => {
                if matches!(
                    name,
                    "set"
                        | "unset"
                        | "merge"
                        | "mergeOverwrite"
                        | "mustMerge"
                        | "mustMergeOverwrite"
                ) {
                    self.note_write(name, &arguments);
                }
                let may_have_keys = matches!(function.result, Type::Any | Type::List | Type::Map);
                if may_have_keys && !name.ends_with("eepCopy") {
                    arguments.iter().for_each(|argument| self.escape(argument));
                }
                let tests = matches!(
                    name,
                    "kindIs" | "kindOf" | "typeIs" | "typeIsLike" | "typeOf" | "all" | "any"
                );
                arguments.iter().for_each(|it| {
                    self.consume(it, if tests { Use::Defaulted } else { Use::Output })
                });
                Known {
                    is_open: may_have_keys && !arguments.is_empty(),
                    ..Known::typed(function.result)
                }
            }
        }
    }

    fn note_write(&mut self, function: &str, arguments: &[Known]) {
        let Some(map) = arguments.first() else { return };
        self.writes_blindly |= map.origins.is_empty() && map.nesting == 0;
        let key = arguments
            .get(1)
            .filter(|_| function.ends_with("set"))
            .map_or(Step::Any, Known::as_step);
        self.added.extend((map.nesting > 0).then(|| key.clone()));
        for origin in &map.origins {
            self.changed.push(origin.path.clone());
            self.flow.written.push(origin.path.child(key.clone()));
        }
    }

    pub(super) fn select(&mut self, collection: &Known, keys: &[Known]) -> Known {
        let mut value = collection.clone();
        for key in keys {
            self.consume(key, Use::Output);
            let step = key.as_step();
            if step == Step::Any {
                self.consume(&value, Use::Bound);
            }
            value = self.descend(&value, &step, key.span);
        }
        value
    }

    /// The first of the choices that is not empty, or else the last.
    fn first_of(&mut self, mut choices: Vec<Known>) -> Known {
        let truth = either(choices.iter().map(Known::condition));
        let Some(mut last) = choices.pop() else {
            return Known::default();
        };
        self.consume(&last, Use::Bound);
        for choice in &choices {
            self.consume(choice, Use::Tested);
            last = last.guarded(&Guard {
                condition: choice.condition().negated(),
                span: choice.span,
            });
        }
        Known {
            truth: Some(truth),
            ..Known::one_of(choices.into_iter().map(Known::defaulted).chain([last]))
        }
    }

    /// `and` and `or` evaluate an argument only while those before it leave the result open.
    fn short_circuit_arguments(
        &mut self,
        is_and: bool,
        operands: &[Operand],
        piped: Option<Known>,
    ) -> Vec<Known> {
        let outer_guards = self.guards.len();
        let mut values = Vec::new();
        for operand in operands {
            let value = self.operand(operand);
            self.consume(&value, Use::Tested);
            let condition = if is_and {
                value.condition()
            } else {
                value.condition().negated()
            };
            self.guards.push(Guard {
                condition,
                span: value.span,
            });
            values.push(value);
        }
        self.guards.truncate(outer_guards);
        values.extend(piped.inspect(|piped| self.consume(piped, Use::Tested)));
        values
    }

    fn compare(&mut self, function: &'static str, left: &Known, others: &[Known]) -> Known {
        self.consume(left, Use::Tested);
        for other in others {
            self.consume(other, Use::Tested);
            self.demand(
                left,
                Need::Comparison {
                    function,
                    other: other.subject(),
                    other_span: other.span,
                },
            );
        }
        let equality = |other: &Known| match (
            left.path().or(other.path()),
            other.constant.as_ref().or(left.constant.as_ref()),
        ) {
            (Some(path), Some(value)) => Condition::Equals(path.clone(), value.clone()),
            _ => Condition::Opaque,
        };
        let against_zero = matches!(others, [other] if other.constant == Some(Value::Int(0)))
            && left.truth.is_some()
            && left.kind == Some(Type::Int);
        Known::boolean(match function {
            "gt" | "ne" if against_zero => left.condition(),
            "eq" if against_zero => left.condition().negated(),
            "eq" => either(others.iter().map(equality)),
            "ne" => either(others.iter().map(equality)).negated(),
            _ => Condition::Opaque,
        })
    }

    fn dict(&mut self, arguments: &[Known]) -> Known {
        let (mut members, mut has_other_keys) = (Vec::<(_, Known)>::new(), false);
        for pair in arguments.chunks(2) {
            match (pair[0].as_step(), pair.get(1)) {
                (Step::Key(key), Some(value)) => {
                    self.consume(value, Use::Bound);
                    // If a later `set` may replace the entry, only where it can come from is kept.
                    let member = if self.template.mutates {
                        Known::one_of([value.clone()])
                    } else {
                        value.clone()
                    };
                    members.retain(|(known, _)| *known != key);
                    members.push((
                        key,
                        Known {
                            span: value.span,
                            ..member
                        },
                    ));
                }
                _ => {
                    has_other_keys = true;
                    pair.iter().for_each(|part| self.consume(part, Use::Output));
                }
            }
        }
        // A computed key may have replaced any entry.
        for (_, member) in members.iter_mut().filter(|_| has_other_keys) {
            *member = Known {
                span: member.span,
                ..Known::one_of([member.clone()])
            };
        }
        let nesting = 1 + members
            .iter()
            .map(|(_, member)| member.nesting)
            .max()
            .unwrap_or(0);
        Known {
            members: members.into(),
            nesting,
            is_open: has_other_keys,
            ..Known::typed(Type::Map)
        }
    }
}

fn short_circuit(is_and: bool, values: Vec<Known>) -> Known {
    let conditions = values.iter().map(Known::condition);
    let truth = if is_and {
        both(conditions)
    } else {
        either(conditions)
    };
    let all_boolean = values.iter().all(|value| value.kind == Some(Type::Bool));
    let losers = if is_and {
        values.len().saturating_sub(1)
    } else {
        0
    };
    let mut winners: Vec<Argument> = values[losers..]
        .iter()
        .flat_map(Known::when_true)
        .take(MAX_WINNERS + 1)
        .collect();
    if winners.len() > MAX_WINNERS {
        winners.clear();
    }
    let choices = Known::one_of(values.into_iter().map(Known::defaulted));
    Known {
        winners,
        truth: Some(truth),
        kind: all_boolean.then_some(Type::Bool),
        ..choices
    }
}

pub(super) fn both(parts: impl IntoIterator<Item = Condition>) -> Condition {
    joined(parts, true, Condition::All)
}

pub(super) fn either(parts: impl IntoIterator<Item = Condition>) -> Condition {
    joined(parts, false, Condition::Any)
}

fn joined(
    parts: impl IntoIterator<Item = Condition>,
    neutral: bool,
    join: fn(std::sync::Arc<[Condition]>) -> Condition,
) -> Condition {
    let mut parts: Vec<Condition> = parts
        .into_iter()
        .filter(|part| *part != Condition::Constant(neutral))
        .collect();
    match parts.len() {
        _ if parts.contains(&Condition::Constant(!neutral)) => Condition::Constant(!neutral),
        0 => Condition::Constant(neutral),
        1 => parts.remove(0),
        _ => join(parts.into()),
    }
}
