//! What a guard says of the data.

use std::sync::Arc;

use super::gotemplate::flow::Formula;
use crate::value::{Path, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Constant(bool),
    /// Present, and neither false, zero nor empty.
    Truthy(Path),
    Present(Path),
    Equals(Path, Value),
    Not(Arc<Condition>),
    All(Arc<[Condition]>),
    Any(Arc<[Condition]>),
    /// The truth of a formula, which can be run once its inputs are known.
    Computed(Arc<Formula>),
    /// Something that cannot be put in these terms.
    Opaque,
}

impl Condition {
    pub fn negated(self) -> Condition {
        match self {
            Condition::Constant(holds) => Condition::Constant(!holds),
            Condition::Not(inner) => Arc::unwrap_or_clone(inner),
            Condition::Opaque => Condition::Opaque,
            other => Condition::Not(Arc::new(other)),
        }
    }

    /// Whether `path` must be present when this condition holds.
    pub fn ensures(&self, path: &Path) -> bool {
        match self {
            Condition::Truthy(tested)
            | Condition::Present(tested)
            | Condition::Equals(tested, _) => tested.starts_with(path),
            Condition::All(parts) => parts.iter().any(|part| part.ensures(path)),
            Condition::Any(parts) => parts.iter().all(|part| part.ensures(path)),
            Condition::Constant(holds) => !holds,
            Condition::Not(inner) => match &**inner {
                Condition::Any(parts) => parts
                    .iter()
                    .any(|part| part.clone().negated().ensures(path)),
                _ => false,
            },
            Condition::Computed(_) | Condition::Opaque => false,
        }
    }

    /// Its single tests.
    pub fn tests(&self) -> Vec<&Condition> {
        match self {
            Condition::Not(inner) => inner.tests(),
            Condition::All(parts) | Condition::Any(parts) => {
                parts.iter().flat_map(Condition::tests).collect()
            }
            _ => vec![self],
        }
    }

    /// Whether it holds, as far as `known` can tell for its single tests.
    pub fn decide(&self, known: &dyn Fn(&Condition) -> Option<bool>) -> Option<bool> {
        match self {
            Condition::Constant(holds) => Some(*holds),
            Condition::Not(inner) => inner.decide(known).map(|holds| !holds),
            Condition::All(parts) | Condition::Any(parts) => {
                let decisive = matches!(self, Condition::Any(_));
                let verdicts: Vec<Option<bool>> =
                    parts.iter().map(|part| part.decide(known)).collect();
                if verdicts.contains(&Some(decisive)) {
                    Some(decisive)
                } else {
                    (!verdicts.contains(&None)).then_some(!decisive)
                }
            }
            _ => known(self),
        }
    }

    /// As with `if false`, which is how a part of a template is switched off.
    pub fn never_holds(&self) -> bool {
        self.decide(&|_| None) == Some(false)
    }

    /// The number of terms, which bounds the work of everything that walks the condition.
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

impl std::fmt::Display for Condition {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let joined = |parts: &[Condition], word| {
            parts
                .iter()
                .map(Condition::to_string)
                .collect::<Vec<_>>()
                .join(word)
        };
        match self {
            Condition::Constant(holds) => write!(formatter, "{holds}"),
            Condition::Truthy(path) => write!(formatter, "{path}"),
            Condition::Present(path) => write!(formatter, "has({path})"),
            Condition::Equals(path, value) => write!(formatter, "{path} == {value}"),
            Condition::Not(inner) => write!(formatter, "not({inner})"),
            Condition::All(parts) => write!(formatter, "({})", joined(parts, " and ")),
            Condition::Any(parts) => write!(formatter, "({})", joined(parts, " or ")),
            Condition::Computed(formula) => formatter.write_str(formula.code()),
            Condition::Opaque => write!(formatter, "?"),
        }
    }
}
