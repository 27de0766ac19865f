//! What each function of Go and sprig does with its arguments.
//!
//! Some functions select from their arguments, test them or choose between them, and have a model
//! of their own here. Any other function is assumed to use its arguments completely.

use std::rc::Rc;
use std::slice;

use super::abstract_value::AbstractValue;
use super::formula::{Formula, FormulaInput};
use super::results::{Argument, OperandUse};
use super::walker::{CHEAP_STEPS_PER_COST, Walker};
use crate::lang::gotemplate::ast::Operand;
use crate::lang::gotemplate::{Function, Type};
use crate::lang::{Condition, Guard, Use};
use crate::value::{Step, Text, Value};

/// If an `or` can return more operands than this, its result counts as unknown.
const MAX_TRUE_OPERANDS: usize = 16;

/// The two functions that stop evaluating their arguments once the result is decided.
#[derive(Clone, Copy)]
enum ShortCircuit {
    And,
    Or,
}

impl ShortCircuit {
    fn of(function: &Function) -> Option<ShortCircuit> {
        match function.name {
            "and" => Some(ShortCircuit::And),
            "or" => Some(ShortCircuit::Or),
            _ => None,
        }
    }

    /// Returns the condition under which evaluation continues after an argument.
    fn continues_after(self, argument: &AbstractValue) -> Condition {
        match self {
            ShortCircuit::And => argument.condition(),
            ShortCircuit::Or => argument.condition().negated(),
        }
    }

    /// Returns the result, which in Go is one of the arguments and not always a boolean.
    fn result(self, arguments: Vec<AbstractValue>) -> AbstractValue {
        let conditions = arguments.iter().map(AbstractValue::condition);
        let truth = match self {
            ShortCircuit::And => Condition::all_of(conditions),
            ShortCircuit::Or => Condition::any_of(conditions),
        };

        // A true `and` returns its last argument, and a true `or` returns any.
        let first_candidate = match self {
            ShortCircuit::And => arguments.len().saturating_sub(1),
            ShortCircuit::Or => 0,
        };
        let mut true_operands: Vec<Argument> = arguments[first_candidate..]
            .iter()
            .flat_map(AbstractValue::when_true)
            .take(MAX_TRUE_OPERANDS + 1)
            .collect();
        if true_operands.len() > MAX_TRUE_OPERANDS {
            true_operands.clear();
        }

        let is_boolean = arguments
            .iter()
            .all(|argument| argument.kind == Some(Type::Bool));
        AbstractValue {
            true_operands,
            truth: Some(truth),
            kind: is_boolean.then_some(Type::Bool),
            ..AbstractValue::one_of(arguments.into_iter().map(AbstractValue::with_fallback))
        }
    }
}

impl Walker<'_> {
    /// Evaluates a call of one of Go's or sprig's functions.
    pub(super) fn call(
        &mut self,
        function: &'static Function,
        operands: &[Operand],
        piped: Option<AbstractValue>,
    ) -> AbstractValue {
        let first_read = self.first_read_of_command(piped.as_ref());
        let short_circuit = ShortCircuit::of(function);

        let arguments = match short_circuit {
            Some(operator) => self.evaluate_short_circuit_arguments(operator, operands, piped),
            None => self.evaluate_arguments(operands, piped),
        };
        let formula = self.formula_of_call(function, &arguments);
        let mut result = match short_circuit {
            Some(operator) => operator.result(arguments),
            None => self.apply(function, arguments),
        };

        // A function that returns a boolean is a test, and `compact` tests each item.
        if function.result == Type::Bool || matches!(function.name, "compact" | "mustCompact") {
            self.allow_absent(first_read..self.flow.reads.len());
        }

        result.formula = formula.map(|formula| Rc::new(self.add_inputs(formula, first_read)));
        // A test that has no simpler form can still be decided by running the formula.
        if result.formula.is_some()
            && let Some(truth) = &result.truth
            && truth.tests().contains(&&Condition::Opaque)
        {
            result.truth = None;
        }
        result
    }

    fn formula_of_call(&self, function: &Function, arguments: &[AbstractValue]) -> Option<Formula> {
        // A collection that the template modifies later would differ from its formula.
        if self.template.mutates_maps && matches!(function.result, Type::Map | Type::List) {
            return None;
        }
        Formula::call(
            function.name,
            arguments.iter().map(AbstractValue::partial_formula),
        )
    }

    /// Makes the reads from `first_read` on the inputs of a formula.
    fn add_inputs(&mut self, formula: Formula, first_read: usize) -> Formula {
        let reads = &self.flow.reads[first_read..];
        self.cost += (formula.code().len() + reads.len()) / CHEAP_STEPS_PER_COST;

        let used = reads.iter().filter(|read| read.usage != Use::Assigned);
        formula.with_inputs(used.map(|read| FormulaInput {
            path: read.path.clone(),
            is_whole: read.usage != Use::Tested,
        }))
    }

    /// Evaluates each argument under the guard that those before it leave the result open.
    fn evaluate_short_circuit_arguments(
        &mut self,
        operator: ShortCircuit,
        operands: &[Operand],
        piped: Option<AbstractValue>,
    ) -> Vec<AbstractValue> {
        let outer_guards = self.guards.len();
        let mut arguments = Vec::new();
        for operand in operands {
            let argument = self.evaluate_operand(operand);
            self.record_read(&argument, Use::Tested);
            self.guards.push(Guard {
                condition: operator.continues_after(&argument),
                span: argument.span,
            });
            arguments.push(argument);
        }
        self.guards.truncate(outer_guards);

        // A piped value is evaluated before the call, so nothing guards it.
        if let Some(argument) = piped {
            self.record_read(&argument, Use::Tested);
            arguments.push(argument);
        }
        arguments
    }

    /// Records what a function reads from its arguments, and returns its result.
    fn apply(
        &mut self,
        function: &'static Function,
        arguments: Vec<AbstractValue>,
    ) -> AbstractValue {
        self.record_parameter_types(function, &arguments);

        match (function.name, &arguments[..]) {
            ("index", [collection, keys @ ..]) => self.select(collection, keys),
            ("get", [map, key]) => AbstractValue {
                // For a key that is absent, the result is an empty string.
                is_exact: false,
                ..self.select(map, slice::from_ref(key))
            },
            ("dig", [keys @ .., fallback, map]) if !keys.is_empty() => {
                let found = self.select(map, keys);
                self.first_non_empty(vec![found, fallback.clone()])
            }
            ("pluck", [key, maps @ ..]) => self.pluck(key, maps),
            ("hasKey", [map, key]) => self.has_key(map, key),
            ("first" | "last" | "mustFirst" | "mustLast", [list]) => {
                self.record_read(list, Use::Ranged);
                self.access(list, &Step::Any, list.span)
            }
            ("default", [fallback, value]) => {
                self.first_non_empty(vec![value.clone(), fallback.clone()])
            }
            ("coalesce", _) => self.first_non_empty(arguments).with_fallback(),
            ("ternary", [if_true, if_false, test]) => self.ternary(if_true, if_false, test),
            ("not" | "empty", [value]) => {
                self.record_read(value, Use::Tested);
                AbstractValue::boolean(value.condition().negated())
            }
            ("len" | "keys", [collection]) => {
                self.record_read(collection, Use::Ranged);
                if function.name == "len" {
                    self.require_type(collection, OperandUse::Length);
                }
                // The result is zero or empty exactly when the collection is empty.
                AbstractValue::typed(function.result).with_truth(collection.condition())
            }
            ("eq" | "ne" | "lt" | "le" | "gt" | "ge", [left, others @ ..]) => {
                self.compare(function.name, left, others)
            }
            ("dict", _) => self.dict(&arguments),
            _ => self.apply_other(function, &arguments),
        }
    }

    fn record_parameter_types(&mut self, function: &'static Function, arguments: &[AbstractValue]) {
        for (position, argument) in arguments.iter().enumerate() {
            if let Some(expected) = function.parameter(position) {
                let function = function.name;
                self.require_type(argument, OperandUse::Parameter { function, expected });
            }
        }
    }

    /// Handles a function that has no model of its own, and so uses its arguments completely.
    fn apply_other(&mut self, function: &Function, arguments: &[AbstractValue]) -> AbstractValue {
        match function.name {
            "set" | "unset" => {
                let key = arguments.get(1).map_or(Step::Any, AbstractValue::as_step);
                self.record_mutation(arguments, key);
            }
            "merge" | "mergeOverwrite" | "mustMerge" | "mustMergeOverwrite" => {
                self.record_mutation(arguments, Step::Any);
            }
            _ => {}
        }

        // Go's maps are references, so a collection that is returned may share them.
        let may_return_collection = matches!(function.result, Type::Any | Type::List | Type::Map);
        if may_return_collection && !matches!(function.name, "deepCopy" | "mustDeepCopy") {
            for argument in arguments {
                self.record_escape(argument);
            }
        }

        let usage = match function.name {
            // These inspect a value, and work as well if it is absent.
            "kindIs" | "kindOf" | "typeIs" | "typeIsLike" | "typeOf" | "all" | "any" => {
                Use::Defaulted
            }
            _ => Use::Output,
        };
        self.record_reads(arguments, usage);

        AbstractValue {
            may_have_any_key: may_return_collection && !arguments.is_empty(),
            ..AbstractValue::typed(function.result)
        }
    }

    /// Records that a function writes `key` of the map that is its first argument.
    fn record_mutation(&mut self, arguments: &[AbstractValue], key: Step) {
        let Some(map) = arguments.first() else {
            return;
        };

        for origin in &map.origins {
            self.mutations.modified.push(origin.path.clone());
        }
        // A merge also modifies the maps inside its target.
        if key == Step::Any {
            for (_key, entry) in map.entries.iter() {
                self.record_mutation(slice::from_ref(entry), Step::Any);
            }
        }
        if map.dict_depth > 0 {
            self.mutations.dict_keys.insert(key);
        } else if map.origins.is_empty() && map.constant.is_none() {
            self.mutations.modifies_untracked = true;
        }
    }

    /// Looks up `keys` one after the other, as `index` does.
    pub(super) fn select(
        &mut self,
        collection: &AbstractValue,
        keys: &[AbstractValue],
    ) -> AbstractValue {
        let mut value = collection.clone();
        for key in keys {
            self.record_read(key, Use::Output);
            let step = key.as_step();
            if step == Step::Any {
                self.record_read(&value, Use::Assigned);
            }
            value = self.access(&value, &step, key.span);
        }
        value
    }

    /// `pluck` lists the value of one key in each map, and skips the maps that lack the key.
    fn pluck(&mut self, key: &AbstractValue, maps: &[AbstractValue]) -> AbstractValue {
        for map in maps {
            let found = self.select(map, slice::from_ref(key));
            self.record_read(&found.with_span(map.span.to(key.span)), Use::Defaulted);
        }
        AbstractValue::typed(Type::List)
    }

    fn has_key(&mut self, map: &AbstractValue, key: &AbstractValue) -> AbstractValue {
        let found = self.select(map, slice::from_ref(key));
        self.record_read(&found, Use::Tested);
        AbstractValue::boolean(match found.exact_path() {
            Some(path) => Condition::Present(path.clone()),
            None => Condition::Opaque,
        })
    }

    /// Returns the first of the choices that is not empty, or else the last.
    fn first_non_empty(&mut self, mut choices: Vec<AbstractValue>) -> AbstractValue {
        let truth = Condition::any_of(choices.iter().map(AbstractValue::condition));
        let Some(mut fallback) = choices.pop() else {
            return AbstractValue::default();
        };

        self.record_read(&fallback, Use::Assigned);
        for choice in &choices {
            self.record_read(choice, Use::Tested);
            fallback = fallback.with_guard(&Guard {
                condition: choice.condition().negated(),
                span: choice.span,
            });
        }

        let preferred = choices.into_iter().map(AbstractValue::with_fallback);
        AbstractValue::one_of(preferred.chain([fallback])).with_truth(truth)
    }

    fn ternary(
        &mut self,
        if_true: &AbstractValue,
        if_false: &AbstractValue,
        test: &AbstractValue,
    ) -> AbstractValue {
        self.record_read(test, Use::Tested);
        // Both branches are evaluated, but only the chosen one is used.
        self.record_read(if_true, Use::Assigned);
        self.record_read(if_false, Use::Assigned);

        let holds = Guard {
            condition: test.condition(),
            span: test.span,
        };
        let fails = Guard {
            condition: test.condition().negated(),
            span: test.span,
        };
        let choices = [
            if_true.clone().with_guard(&holds),
            if_false.clone().with_guard(&fails),
        ];
        let truth = Condition::if_else(holds.condition, if_true.condition(), if_false.condition());
        AbstractValue::one_of(choices).with_truth(truth)
    }

    /// Handles a comparison. Go's `eq` accepts several `others`, and is true if any is equal.
    fn compare(
        &mut self,
        function: &'static str,
        left: &AbstractValue,
        others: &[AbstractValue],
    ) -> AbstractValue {
        self.record_read(left, Use::Tested);
        for other in others {
            self.record_read(other, Use::Tested);
            let need = OperandUse::Comparison {
                function,
                other: other.as_argument(),
                other_span: other.span,
            };
            self.require_type(left, need);
        }

        // `gt (len .a) 0` is a common way to test that `.a` is not empty.
        let is_length = left.kind == Some(Type::Int) && left.truth.is_some();
        let is_against_zero = matches!(others, [other] if other.constant == Some(Value::Int(0)));
        let tests_emptiness = is_length && is_against_zero;
        let equals_any = || Condition::any_of(others.iter().map(|other| equality(left, other)));

        AbstractValue::boolean(match function {
            "gt" | "ne" if tests_emptiness => left.condition(),
            "eq" if tests_emptiness => left.condition().negated(),
            "eq" => equals_any(),
            "ne" => equals_any().negated(),
            _ => Condition::Opaque,
        })
    }

    /// Builds a `dict` from alternating keys and values.
    fn dict(&mut self, arguments: &[AbstractValue]) -> AbstractValue {
        let mut entries: Vec<(Text, AbstractValue)> = Vec::new();
        let mut has_unknown_key = false;
        for pair in arguments.chunks(2) {
            if let [key, value] = pair
                && let Step::Key(key) = key.as_step()
            {
                self.record_read(value, Use::Assigned);
                // A repeated key replaces the earlier entry.
                entries.retain(|(earlier, _)| *earlier != key);
                entries.push((key, value.clone()));
            } else {
                has_unknown_key = true;
                self.record_reads(pair, Use::Output);
            }
        }

        // An unknown key or a later `set` may replace any entry.
        if has_unknown_key || self.template.mutates_maps {
            for (_key, value) in &mut entries {
                *value = value.weakened();
            }
        }

        let inner_depth = entries.iter().map(|(_, value)| value.dict_depth).max();
        AbstractValue {
            entries: entries.into(),
            dict_depth: inner_depth.unwrap_or(0) + 1,
            may_have_any_key: has_unknown_key,
            ..AbstractValue::typed(Type::Map)
        }
    }
}

/// Returns the condition that two values are equal. It is known only for a path and a literal.
fn equality(left: &AbstractValue, right: &AbstractValue) -> Condition {
    if let Some(path) = left.exact_path().or(right.exact_path())
        && let Some(literal) = right.constant.as_ref().or(left.constant.as_ref())
    {
        return Condition::Equals(path.clone(), literal.clone());
    }
    Condition::Opaque
}
