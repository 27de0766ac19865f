//! Applies Go's and sprig's functions to terms.
//!
//! The functions that choose between their arguments, or that work on lists and maps, have a model
//! of their own. The result of any other function depends on all of its arguments.

use super::functions::{can_fail_on, may_return_collection, plain_name};
use super::interpreter::Interpreter;
use super::sources::{Confidence, Sources, Test};
use super::state::Contents;
use super::term::{Argument, Computed, Shape, Term};
use crate::lang::gotemplate::{Function, Type};
use crate::value::Value;

const COMPARISONS: [&str; 6] = ["eq", "ne", "lt", "le", "gt", "ge"];

impl Interpreter<'_> {
    /// Returns the result of a function, and records its effects.
    pub fn apply(&mut self, function: &'static Function, arguments: &[Argument]) -> Term {
        let values: Vec<Term> = arguments
            .iter()
            .map(|argument| argument.value.clone())
            .collect();
        for text in values.iter().filter_map(Term::as_text) {
            self.charge_text(text);
        }
        if !function.accepts_count(values.len()) {
            self.effects.fail(&Sources::default(), Confidence::Possible);
            return Term::computed(Type::Any, Sources::doubtful());
        }
        for (position, value) in values.iter().enumerate() {
            let expected = function.parameter(position).unwrap_or(Type::Any);
            self.require_kind(value, expected);
        }

        if let Some(result) = self.apply_logic(function.name, &values) {
            return result;
        }
        if let Some(result) = self.apply_to_map(function.name, arguments) {
            return result;
        }
        if let Some(result) = self.apply_mutation(function.name, arguments) {
            return result;
        }
        self.apply_to_values(function, &values)
    }

    fn apply_logic(&mut self, name: &str, values: &[Term]) -> Option<Term> {
        let result = match (name, values) {
            ("not" | "empty", [value]) => Term::boolean(&self.test(value).negated()),
            ("default", [fallback, value, ..]) => self.first_true(value, fallback.clone()),
            ("ternary", [then, otherwise, test]) => {
                Term::choose(&self.test(test), then.clone(), otherwise.clone())
            }
            ("coalesce", _) => {
                let mut result = Term::missing();
                for value in values.iter().rev() {
                    result = self.first_true(value, result);
                }
                result
            }
            ("all" | "any", _) => {
                let mut outcome = Test::Decided(name == "all");
                for value in values {
                    let test = self.test(value);
                    self.charge(outcome.sources().len());
                    outcome = match name {
                        "all" => outcome.and(&test),
                        _ => outcome.or(&test),
                    };
                }
                Term::boolean(&outcome)
            }
            ("fail", [message]) => {
                let sources = self.sources_of(message).weakened();
                self.effects.fail(&sources, Confidence::Certain);
                Term::literal("".into())
            }
            _ => return None,
        };
        Some(result)
    }

    fn first_true(&mut self, value: &Term, fallback: Term) -> Term {
        let test = self.test(value);
        self.limit_size(Term::choose(&test, value.assuming(true), fallback))
    }

    /// Applies a function that does not need to know where its arguments are written.
    pub fn apply_to_values(&mut self, function: &'static Function, values: &[Term]) -> Term {
        if let Some(position) = self.choice_worth_splitting(function, values) {
            return self.for_each_case(&values[position], &|this, case| {
                let mut values = values.to_vec();
                values[position] = case.clone();
                this.apply_to_values(function, &values)
            });
        }

        if let Some(result) = self.apply_to_list(function, values) {
            return result;
        }
        if let Some(result) = self.decide_from_outline(function, values) {
            return result;
        }
        let values = without_skipped_nils(function.name, values);
        if let Some(result) = self.apply_to_constants(function, &values) {
            return result;
        }
        self.apply_to_unknown(function, &values)
    }

    /// Finds the results that follow from little more than the truth or the type of an argument.
    fn decide_from_outline(
        &mut self,
        function: &'static Function,
        values: &[Term],
    ) -> Option<Term> {
        let is_zero = |value: &Term| value.as_constant() == Some(&Value::Int(0));
        match (function.name, values) {
            ("len", [collection]) => self.length(collection),
            ("repeat" | "trunc", [count, _]) if is_zero(count) => Some(Term::literal("".into())),
            ("mul", _) if values.iter().any(is_zero) => {
                self.apply_to_constants(function, &[Term::literal(Value::Int(0))])
            }
            ("replace", [old, _, text]) => {
                let is_found = text.as_text()?.contains(old.as_text()?.as_str());
                (!is_found).then(|| text.clone())
            }
            ("kindIs" | "kindOf" | "typeIs" | "typeOf", [names @ .., value]) => {
                let mut arguments = names.to_vec();
                arguments.push(self.value_of_same_type(value)?);
                self.apply_to_constants(function, &arguments)
            }
            (name, [left, right]) if COMPARISONS.contains(&name) => {
                let outcome = self.compare_with_empty(name, left, right)?;
                self.require_comparable(values);
                Some(Term::boolean(&Test::Decided(outcome)))
            }
            _ => None,
        }
    }

    fn length(&mut self, collection: &Term) -> Option<Term> {
        if collection.as_constant().is_some() {
            return None;
        }
        if let Some(items) = collection.as_fixed_list() {
            return Some(Term::literal(Value::Int(items.len().try_into().ok()?)));
        }
        if let Shape::Map(id) = collection.shape()
            && let Some(count) = self.state.contents(*id).fixed_len()
        {
            return Some(Term::literal(Value::Int(count.try_into().ok()?)));
        }
        if !matches!(collection.kind(), Type::List | Type::Map | Type::String) {
            self.may_fail_on(collection);
        }

        let test = self.test(collection);
        let mut sources = self.sources_of_outline(collection);
        sources.is_doubtful |= self.may_be_shaped_by_known_data(collection);
        Some(Term::new(Shape::Computed(Computed {
            kind: Type::Int,
            truth: match test {
                Test::Decided(truth) => Some(truth),
                Test::Open(_) => None,
            },
            sources,
        })))
    }

    /// Returns a constant with the type of a part of the data that is known to be present.
    fn value_of_same_type(&mut self, value: &Term) -> Option<Term> {
        if !matches!(value.shape(), Shape::Data(_)) || !self.test(value).is_true() {
            return None;
        }
        match value.kind() {
            Type::String => Some(Term::literal("".into())),
            Type::List => Some(Term::list(Vec::new())),
            Type::Map => Some(self.new_map(Contents::default())),
            _ => None,
        }
    }

    /// Compares a value that is known not to be empty with an empty constant, as in `ne .name ""`.
    fn compare_with_empty(&mut self, name: &str, left: &Term, right: &Term) -> Option<bool> {
        let is_empty = |value: &Term| value.as_constant().is_some_and(|value| !value.is_truthy());
        let is_left_empty = is_empty(left);
        let other = match (is_left_empty, is_empty(right)) {
            (true, false) => right,
            (false, true) => left,
            _ => return None,
        };
        if other.as_constant().is_some() || !self.test(other).is_true() {
            return None;
        }

        // The only unknown integer whose truth is known is a length, which is never negative.
        let is_ordered = matches!(other.kind(), Type::Int | Type::String);
        match name {
            "eq" => Some(false),
            "ne" => Some(true),
            "lt" | "le" if is_ordered => Some(is_left_empty),
            "gt" | "ge" if is_ordered => Some(!is_left_empty),
            _ => None,
        }
    }

    /// Go cannot compare values of different types, except with nil.
    fn require_comparable(&mut self, values: &[Term]) {
        let comparable_kind = |value: &Term| match value.kind() {
            Type::Int | Type::Int64 => Some(Type::Int),
            kind @ (Type::Bool | Type::Float | Type::String) => Some(kind),
            _ => None,
        };
        let present: Vec<&Term> = values.iter().filter(|value| !value.is_missing()).collect();
        let Some(first) = present.first() else {
            return;
        };

        let kind = comparable_kind(first);
        let are_alike = present.iter().all(|value| comparable_kind(value) == kind);
        if kind.is_none() || !are_alike {
            for value in present {
                self.may_fail_on(value);
            }
        }
    }

    /// Whether the known data may have decided which entries a collection has.
    fn may_be_shaped_by_known_data(&self, value: &Term) -> bool {
        self.has_seen_distinctive_data && matches!(value.shape(), Shape::List(_) | Shape::Map(_))
    }

    fn apply_to_unknown(&mut self, function: &Function, values: &[Term]) -> Term {
        if COMPARISONS.contains(&function.name) {
            self.require_comparable(values);
        }

        let mut sources = Sources::default();
        for (position, value) in values.iter().enumerate() {
            let of_argument = if may_return_collection(function) {
                self.escape(value)
            } else {
                self.sources_of(value)
            };
            if can_fail_on(function.name, position, value) {
                self.effects.fail(&of_argument, Confidence::Possible);
            }
            sources.add(&of_argument);
            sources.is_doubtful |= self.may_be_shaped_by_known_data(value);
        }

        let returns_one_part = matches!(
            plain_name(function.name).as_ref(),
            "first" | "last" | "slice" | "rest" | "initial"
        );
        if returns_one_part {
            sources = sources.of_one_part();
        }
        Term::computed(function.result, sources)
    }
}

/// Drops the missing values that `cat` and `join` skip, so that they do not count as printed.
fn without_skipped_nils(name: &str, values: &[Term]) -> Vec<Term> {
    let mut values = values.to_vec();
    match (name, &mut values[..]) {
        ("cat", _) => values.retain(|value| !value.is_missing()),
        ("join" | "toStrings", [.., list]) => {
            if let Some(items) = list.as_list() {
                let present = items.iter().filter(|item| !item.value.is_missing());
                *list = Term::list(present.cloned().collect());
            }
        }
        _ => {}
    }
    values
}
