//! What is known of a value without running the template.

use std::rc::Rc;

use super::{Argument, Formula, Input};
use crate::lang::gotemplate::Type;
use crate::lang::{Condition, Guard};
use crate::text::Span;
use crate::value::{Path, Step, Text, Value};

#[derive(Clone, Debug, Default)]
pub struct Known {
    /// The parts of the data that the value may be.
    pub origins: Vec<Origin>,
    /// Whether it is its one origin and can be nothing else.
    pub exact: bool,
    pub constant: Option<Value>,
    pub kind: Option<Type>,
    /// When it is true, if a test produced it.
    pub truth: Option<Condition>,
    /// The operands that an `and` or an `or` can give when it is true.
    pub winners: Vec<Argument>,
    /// The entries of a `dict`, which is how templates pass several values to a `define`.
    pub members: Rc<[(Text, Known)]>,
    /// How many `dict`s deep the members go.
    pub nesting: usize,
    /// Whether it may be a value that is not followed, and so have any key.
    pub is_open: bool,
    /// The operand that gave the value.
    pub span: Span,
    /// How it is worked out, unless it is a constant or its one origin.
    pub formula: Option<Rc<Formula>>,
    /// The reads that were recorded while its operand was worked out.
    pub reads: std::ops::Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub path: Path,
    pub step_spans: Vec<Span>,
    /// Whether a fallback stands in when it is absent.
    pub defaulted: bool,
    /// What must hold for this origin to be the one chosen.
    pub guards: Vec<Guard>,
}

impl Known {
    pub fn root() -> Known {
        Known {
            origins: vec![Origin::default()],
            exact: true,
            ..Known::default()
        }
    }

    pub fn unfollowed() -> Known {
        Known {
            is_open: true,
            ..Known::default()
        }
    }

    pub fn constant(value: Value) -> Known {
        Known {
            constant: Some(value),
            ..Known::default()
        }
    }

    pub fn typed(kind: Type) -> Known {
        Known {
            kind: Some(kind).filter(|kind| *kind != Type::Any),
            ..Known::default()
        }
    }

    pub fn boolean(truth: Condition) -> Known {
        Known {
            truth: Some(truth),
            ..Known::typed(Type::Bool)
        }
    }

    pub fn path(&self) -> Option<&Path> {
        self.origins
            .first()
            .filter(|_| self.exact)
            .map(|origin| &origin.path)
    }

    pub fn subject(&self) -> Argument {
        match (self.path(), &self.constant, self.kind) {
            (Some(path), ..) => Argument::Data(path.clone()),
            (_, Some(value), _) => Argument::Constant(value.clone()),
            (.., Some(kind)) => Argument::Typed(kind),
            _ => Argument::Unknown,
        }
    }

    pub fn when_true(&self) -> Vec<Argument> {
        if self.winners.is_empty() {
            vec![self.subject()]
        } else {
            self.winners.clone()
        }
    }

    pub fn condition(&self) -> Condition {
        match (&self.truth, self.path(), &self.constant) {
            (Some(truth), ..) => truth.clone(),
            (_, Some(path), _) if !path.is_empty() => Condition::Truthy(path.clone()),
            (.., Some(value)) => Condition::Constant(value.is_truthy()),
            _ => self
                .whole_formula(false)
                .map_or(Condition::Opaque, |formula| {
                    Condition::Computed(formula.into())
                }),
        }
    }

    /// The data that it may be is not among the inputs yet, since a further step may narrow that.
    pub fn formula(&self) -> Option<Formula> {
        match (&self.formula, &self.constant) {
            (Some(formula), _) => Some((**formula).clone()),
            (_, Some(value)) => Formula::constant(value),
            _ => Formula::of_path(self.path()?),
        }
    }

    pub fn whole_formula(&self, is_whole: bool) -> Option<Formula> {
        Some(
            self.formula()?
                .reading(self.origins.iter().map(|origin| Input {
                    path: origin.path.clone(),
                    is_whole,
                })),
        )
    }

    /// The step that this value takes when it is used as a key.
    pub fn as_step(&self) -> Step {
        match &self.constant {
            Some(Value::Str(key)) if !crate::value::placeholder::occurs_in(key) => {
                Step::Key(key.clone())
            }
            Some(Value::Int(index)) => usize::try_from(*index).map_or(Step::Any, Step::Index),
            _ => Step::Any,
        }
    }

    pub fn step(&self, step: &Step, span: Span) -> Known {
        let mut origins = self.origins.clone();
        for origin in &mut origins {
            origin.path.0.push(step.clone());
            origin.step_spans.push(span);
        }
        let formula = self
            .formula
            .as_ref()
            .and_then(|formula| formula.field(step))
            .map(Rc::new);
        let own = Known {
            origins,
            exact: self.exact,
            is_open: self.is_open,
            span: self.span,
            formula,
            ..Known::default()
        };
        let chosen = self
            .members
            .iter()
            .filter(|(key, _)| step.key().is_none_or(|wanted| key == wanted));
        let mut choices: Vec<Known> = chosen.map(|(_, member)| member.clone()).collect();
        match choices.len() {
            0 => own,
            1 if own.origins.is_empty() && self.kind == Some(Type::Map) && step.key().is_some() => {
                choices.remove(0)
            }
            _ => Known {
                formula: own.formula.clone(),
                ..Known::one_of(choices.into_iter().chain([own]))
            },
        }
    }

    /// A value that is one of several.
    pub fn one_of(choices: impl IntoIterator<Item = Known>) -> Known {
        let (mut merged, mut members) = (Known::default(), Vec::new());
        for choice in choices {
            merged.origins.extend(choice.origins);
            merged.is_open |= choice.is_open;
            merged.nesting = merged.nesting.max(choice.nesting);
            members.extend(choice.members.iter().cloned());
        }
        Known {
            members: members.into(),
            ..merged
        }
    }

    pub fn defaulted(mut self) -> Known {
        self.origins
            .iter_mut()
            .for_each(|origin| origin.defaulted = true);
        self
    }

    pub fn guarded(mut self, guard: &Guard) -> Known {
        self.origins
            .iter_mut()
            .for_each(|origin| origin.guards.push(guard.clone()));
        self
    }

    /// Whether following it further could cost more than it is worth.
    pub fn is_unwieldy(&self) -> bool {
        self.origins.len() + self.members.len() > 64
            || self.nesting > 3
            || self
                .origins
                .iter()
                .any(|origin| origin.path.len() > 64 || origin.guards.len() > 16)
    }
}
