//! What is known about a value without running the template.

use std::ops::Range;
use std::rc::Rc;

use super::formula::{Formula, FormulaInput};
use super::results::Argument;
use crate::lang::gotemplate::Type;
use crate::lang::{Condition, Guard, Use};
use crate::text::Span;
use crate::value::{Path, Step, Text, Value};

// A value that exceeds one of these limits is not tracked any further.
const MAX_ORIGINS_AND_ENTRIES: usize = 64;
const MAX_DICT_DEPTH: usize = 3;
const MAX_PATH_LENGTH: usize = 64;
const MAX_GUARDS_PER_ORIGIN: usize = 16;

/// Everything that the analysis knows about the value of an operand.
///
/// The default is a value that does not come from the data, and about which nothing else is known.
#[derive(Clone, Debug, Default)]
pub struct AbstractValue {
    /// The parts of the data that the value may be.
    pub origins: Vec<Origin>,
    /// Whether the value is always its one origin.
    pub is_exact: bool,
    /// The value itself, if it is a literal.
    pub constant: Option<Value>,
    /// Whether that literal has a placeholder, so that the running template sees other text.
    pub has_placeholder: bool,
    pub kind: Option<Type>,
    /// The condition under which the value is true, if a test produced it.
    pub truth: Option<Condition>,
    /// For the result of an `and` or an `or`, the operands that it can be when it is true.
    pub true_operands: Vec<Argument>,
    /// The entries of a `dict`, which is how templates pass several values to a `define`.
    pub entries: Rc<[(Text, AbstractValue)]>,
    /// How deeply `dict`s are nested in the value. It is 0 if the value cannot be a `dict`.
    pub dict_depth: usize,
    /// Whether it may be a value that is not tracked, and so may have any key.
    pub may_have_any_key: bool,
    /// The operand that produced the value.
    pub span: Span,
    /// How the value is computed, unless it is a literal or its one origin.
    pub formula: Option<Rc<Formula>>,
    /// The reads that were recorded while its operand was evaluated, as indices into `Flow::reads`.
    pub reads: Range<usize>,
}

/// A part of the data that a value may be.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub path: Path,
    /// Where each step of the path is written.
    pub step_spans: Vec<Span>,
    /// Whether another value is used when this one is absent.
    pub has_fallback: bool,
    /// Whether it was put in a `dict` under a key that the template also writes to.
    pub may_be_replaced: bool,
    /// The conditions under which the value is this origin.
    pub guards: Vec<Guard>,
}

impl AbstractValue {
    /// The data that the template is run on.
    pub fn root() -> AbstractValue {
        AbstractValue {
            origins: vec![Origin::default()],
            is_exact: true,
            ..AbstractValue::default()
        }
    }

    /// A value that is not tracked. Whatever went into it has already been recorded as read.
    pub fn untracked() -> AbstractValue {
        AbstractValue {
            may_have_any_key: true,
            ..AbstractValue::default()
        }
    }

    pub fn constant(value: Value) -> AbstractValue {
        AbstractValue {
            constant: Some(value),
            ..AbstractValue::default()
        }
    }

    /// A value of which only the type is known.
    pub fn typed(kind: Type) -> AbstractValue {
        AbstractValue {
            kind: if kind == Type::Any { None } else { Some(kind) },
            ..AbstractValue::default()
        }
    }

    /// A boolean that is true when `truth` holds.
    pub fn boolean(truth: Condition) -> AbstractValue {
        AbstractValue::typed(Type::Bool).with_truth(truth)
    }

    /// A value that is one of several. Only where it may come from is kept.
    pub fn one_of(choices: impl IntoIterator<Item = AbstractValue>) -> AbstractValue {
        let mut merged = AbstractValue::default();
        let mut entries = Vec::new();
        for choice in choices {
            merged.origins.extend(choice.origins);
            merged.may_have_any_key |= choice.may_have_any_key;
            merged.dict_depth = merged.dict_depth.max(choice.dict_depth);
            entries.extend(choice.entries.iter().cloned());
        }
        merged.entries = entries.into();
        merged
    }

    /// Returns a copy that keeps only its span and where it may come from, for a value that may
    /// have been replaced by another.
    pub fn weakened(&self) -> AbstractValue {
        AbstractValue::one_of([self.clone()]).with_span(self.span)
    }

    pub fn with_span(mut self, span: Span) -> AbstractValue {
        self.span = span;
        self
    }

    pub fn with_truth(mut self, truth: Condition) -> AbstractValue {
        self.truth = Some(truth);
        self
    }

    /// Records that another value is used when this one is absent.
    pub fn with_fallback(mut self) -> AbstractValue {
        for origin in &mut self.origins {
            origin.has_fallback = true;
        }
        self
    }

    /// Records that this value is chosen only when `guard` holds.
    pub fn with_guard(mut self, guard: &Guard) -> AbstractValue {
        for origin in &mut self.origins {
            origin.guards.push(guard.clone());
        }
        self
    }

    /// Returns its path, if the value is always the same part of the data.
    pub fn exact_path(&self) -> Option<&Path> {
        if !self.is_exact {
            return None;
        }
        self.origins.first().map(|origin| &origin.path)
    }

    /// Returns what is known about its type.
    pub fn as_argument(&self) -> Argument {
        if let Some(path) = self.exact_path() {
            Argument::Data(path.clone())
        } else if let Some(value) = &self.constant {
            Argument::Constant(value.clone())
        } else if let Some(kind) = self.kind {
            Argument::Typed(kind)
        } else {
            Argument::Unknown
        }
    }

    /// Returns everything that the value can be when it is true.
    pub fn when_true(&self) -> Vec<Argument> {
        if self.true_operands.is_empty() {
            vec![self.as_argument()]
        } else {
            self.true_operands.clone()
        }
    }

    /// Returns the condition under which an `if` treats the value as true.
    pub fn condition(&self) -> Condition {
        if let Some(truth) = &self.truth {
            truth.clone()
        } else if let Some(path) = self.exact_path()
            && !path.is_empty()
        {
            Condition::Truthy(path.clone())
        } else if let Some(value) = &self.constant {
            Condition::Constant(value.is_truthy())
        } else if let Some(formula) = self.formula_for(Use::Tested) {
            Condition::Computed(formula.into())
        } else {
            Condition::Opaque
        }
    }

    /// Returns how the value is computed. Its origins are not among the formula's inputs yet,
    /// because a later field access may narrow them.
    pub fn partial_formula(&self) -> Option<Formula> {
        if let Some(formula) = &self.formula {
            Some(Formula::clone(formula))
        } else if self.has_placeholder {
            None
        } else if let Some(value) = &self.constant {
            Formula::constant(value)
        } else {
            Formula::of_path(self.exact_path()?)
        }
    }

    /// Returns how the value is computed, with all the inputs that matter when it is used this way.
    pub fn formula_for(&self, usage: Use) -> Option<Formula> {
        let inputs = self.origins.iter().map(|origin| FormulaInput {
            path: origin.path.clone(),
            is_whole: usage.is_whole(),
        });
        Some(self.partial_formula()?.with_inputs(inputs))
    }

    /// Returns the step that the value selects when it is used as a key or an index.
    pub fn as_step(&self) -> Step {
        match &self.constant {
            Some(Value::Str(key)) if !self.has_placeholder => Step::Key(key.clone()),
            Some(Value::Int(index)) => usize::try_from(*index).map_or(Step::Any, Step::Index),
            _ => Step::Any,
        }
    }

    /// Returns a field or an item of the value. `span` is where the step is written.
    pub fn child(&self, step: &Step, span: Span) -> AbstractValue {
        let from_data = self.child_of_origins(step, span);
        let mut choices: Vec<AbstractValue> = self
            .entries
            .iter()
            .filter(|(key, _)| step.key().is_none_or(|wanted| key == wanted))
            .map(|(_, entry)| entry.clone())
            .collect();
        if choices.is_empty() {
            return from_data;
        }

        // A fixed key of a plain `dict` gives that entry, with all that is known about it.
        let is_plain_dict = self.origins.is_empty() && self.kind == Some(Type::Map);
        if is_plain_dict && step.key().is_some() && choices.len() == 1 {
            return choices.remove(0);
        }

        let formula = from_data.formula.clone();
        choices.push(from_data);
        AbstractValue {
            formula,
            ..AbstractValue::one_of(choices)
        }
    }

    fn child_of_origins(&self, step: &Step, span: Span) -> AbstractValue {
        let mut origins = self.origins.clone();
        for origin in &mut origins {
            origin.path.0.push(step.clone());
            origin.step_spans.push(span);
        }
        let formula = self
            .formula
            .as_ref()
            .and_then(|formula| formula.field(step));

        AbstractValue {
            origins,
            is_exact: self.is_exact,
            may_have_any_key: self.may_have_any_key,
            span: self.span,
            formula: formula.map(Rc::new),
            ..AbstractValue::default()
        }
    }

    /// Whether tracking the value any further could cost more than it is worth.
    pub fn is_too_large(&self) -> bool {
        let is_too_large = |origin: &Origin| {
            origin.path.len() > MAX_PATH_LENGTH || origin.guards.len() > MAX_GUARDS_PER_ORIGIN
        };
        self.origins.len() + self.entries.len() > MAX_ORIGINS_AND_ENTRIES
            || self.dict_depth > MAX_DICT_DEPTH
            || self.origins.iter().any(is_too_large)
    }
}
