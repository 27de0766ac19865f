//! A condition on the data of an expression, such as the test of an `if`, in a form that can be
//! analyzed without running the expression.

use std::fmt;
use std::sync::Arc;

use super::gotemplate::flow::Formula;
use crate::value::{Path, Value};

/// Tests on the data, combined with "not", "and" and "or".
#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Constant(bool),
    /// The value is present, and is not false, zero or empty.
    Truthy(Path),
    Present(Path),
    Equals(Path, Value),
    Not(Arc<Condition>),
    All(Arc<[Condition]>),
    Any(Arc<[Condition]>),
    /// A formula is true. It can be run once its inputs are known.
    Computed(Arc<Formula>),
    /// A test that none of the other variants can express.
    Opaque,
}

impl Condition {
    /// Combines conditions with "and", and simplifies constants away.
    pub fn all_of(parts: impl IntoIterator<Item = Condition>) -> Condition {
        Condition::combine(parts, true, Condition::All)
    }

    /// Combines conditions with "or", and simplifies constants away.
    pub fn any_of(parts: impl IntoIterator<Item = Condition>) -> Condition {
        Condition::combine(parts, false, Condition::Any)
    }

    /// `neutral` is the constant that has no effect on the result. The opposite one decides it.
    fn combine(
        parts: impl IntoIterator<Item = Condition>,
        neutral: bool,
        variant: fn(Arc<[Condition]>) -> Condition,
    ) -> Condition {
        let mut remaining = Vec::new();
        for part in parts {
            match part {
                Condition::Constant(value) if value == neutral => {}
                Condition::Constant(_) => return part,
                _ => remaining.push(part),
            }
        }

        match remaining.len() {
            0 => Condition::Constant(neutral),
            1 => remaining.remove(0),
            _ => variant(remaining.into()),
        }
    }

    /// Returns the condition that is `then` where `test` holds, and `otherwise` where it does not.
    pub fn if_else(test: Condition, then: Condition, otherwise: Condition) -> Condition {
        Condition::any_of([
            Condition::all_of([test.clone(), then]),
            Condition::all_of([test.negated(), otherwise]),
        ])
    }

    pub fn negated(self) -> Condition {
        match self {
            Condition::Constant(holds) => Condition::Constant(!holds),
            Condition::Not(inner) => Arc::unwrap_or_clone(inner),
            Condition::Opaque => Condition::Opaque,
            other => Condition::Not(Arc::new(other)),
        }
    }

    /// Whether `path` must be present when this condition holds.
    pub fn implies_present(&self, path: &Path) -> bool {
        match self {
            Condition::Truthy(tested)
            | Condition::Present(tested)
            | Condition::Equals(tested, _) => tested.starts_with(path),
            Condition::All(parts) => parts.iter().any(|part| part.implies_present(path)),
            Condition::Any(parts) => parts.iter().all(|part| part.implies_present(path)),
            // A condition that never holds ensures anything.
            Condition::Constant(holds) => !holds,
            Condition::Not(inner) => match &**inner {
                // "not (a or b)" is "not a and not b".
                Condition::Any(parts) => parts
                    .iter()
                    .any(|part| part.clone().negated().implies_present(path)),
                _ => false,
            },
            Condition::Computed(_) | Condition::Opaque => false,
        }
    }

    /// Returns the individual tests, without the "not", "and" and "or" that combine them.
    pub fn tests(&self) -> Vec<&Condition> {
        match self {
            Condition::Not(inner) => inner.tests(),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::tests).collect()
            }
            _ => vec![self],
        }
    }

    /// Evaluates the condition from the outcomes of its individual tests. `None` means unknown.
    pub fn decide(&self, outcome_of: &dyn Fn(&Condition) -> Option<bool>) -> Option<bool> {
        match self {
            Condition::Constant(holds) => Some(*holds),
            Condition::Not(inner) => inner.decide(outcome_of).map(|holds| !holds),
            Condition::All(parts) | Condition::Any(parts) => {
                // One true part decides an "or" and one false part decides an "and", even if other
                // parts are unknown.
                let decisive = matches!(self, Condition::Any(_));
                let mut result = Some(!decisive);
                for part in parts.iter() {
                    match part.decide(outcome_of) {
                        Some(outcome) if outcome == decisive => return Some(decisive),
                        Some(_) => {}
                        None => result = None,
                    }
                }
                result
            }
            test => outcome_of(test),
        }
    }

    /// Whether it is false for all data, like the `if false` that disables a part of a template.
    pub fn never_holds(&self) -> bool {
        self.decide(&|_test| None) == Some(false)
    }

    /// Returns the number of terms, which bounds the work of everything that walks the condition.
    pub fn size(&self) -> usize {
        match self {
            Condition::Not(inner) => 1 + inner.size(),
            Condition::All(parts) | Condition::Any(parts) => {
                1 + parts.iter().map(Condition::size).sum::<usize>()
            }
            _ => 1,
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Condition::Constant(holds) => write!(formatter, "{holds}"),
            Condition::Truthy(path) => write!(formatter, "{path}"),
            Condition::Present(path) => write!(formatter, "has({path})"),
            Condition::Equals(path, value) => write!(formatter, "{path} == {value}"),
            Condition::Not(inner) => write!(formatter, "not({inner})"),
            Condition::All(parts) => write!(formatter, "({})", join(parts, " and ")),
            Condition::Any(parts) => write!(formatter, "({})", join(parts, " or ")),
            Condition::Computed(formula) => formatter.write_str(formula.code()),
            Condition::Opaque => write!(formatter, "?"),
        }
    }
}

fn join(parts: &[Condition], separator: &str) -> String {
    let texts: Vec<String> = parts.iter().map(Condition::to_string).collect();
    texts.join(separator)
}
