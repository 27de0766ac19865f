//! Evaluates a syntax tree within a budget. Operators and functions are in `library`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::ast::{Conditional, Element, Expr, ExprKind, Macro, MacroKind, Operator};
use super::budget::Budget;
use super::library::{self, lists, operators};
use super::names;
use super::outcome::{EvalError, Failure, Outcome, Unsupported};
use super::value::{CelValue, MapKey};
use crate::value::Text;

/// The steps that allocating a map costs. The smallest takes as much memory as a dozen values.
const MAP_STEPS: usize = 12;

/// Computes the value of an expression. Of two variables with one name, the later one counts.
pub fn evaluate(
    expression: &Expr,
    variables: &[(Text, CelValue)],
    budget: &mut Budget,
) -> Result<CelValue, EvalError> {
    let mut evaluator = Evaluator {
        globals: variables,
        locals: Vec::new(),
        budget,
    };
    evaluator.evaluate(expression)
}

/// The state of `&&`, `||`, `all` or `exists`.
///
/// In CEL, one operand that decides the result outweighs errors in the others, wherever it comes.
struct ShortCircuit {
    /// The value of an operand that decides the result: true for `||`, and false for `&&`.
    deciding_value: bool,
    /// The error to return if no operand decides.
    error: Option<EvalError>,
}

impl ShortCircuit {
    fn on(deciding_value: bool) -> ShortCircuit {
        ShortCircuit {
            deciding_value,
            error: None,
        }
    }

    /// Takes in the next operand, and returns whether it decides the result.
    fn is_decided_by(&mut self, operand: Outcome<bool>) -> Outcome<bool> {
        match operand {
            Ok(value) => return Ok(value == self.deciding_value),
            Err(EvalError::TooCostly) => return Err(EvalError::TooCostly),
            // An operand that we cannot evaluate might have decided, so it hides a failure.
            Err(EvalError::Failed(_)) if self.error.is_some() => {}
            Err(error) => self.error = Some(error),
        }
        Ok(false)
    }

    /// The result when no operand has decided it.
    fn undecided_result(self) -> Outcome {
        match self.error {
            Some(error) => Err(error),
            None => Ok(CelValue::Bool(!self.deciding_value)),
        }
    }
}

/// The values of a macro's variables in one iteration. A macro with one variable uses the first.
type Iteration = [CelValue; 2];

/// What one iteration of a macro contributes to the result.
struct Collected<'a> {
    /// The value of the first variable: an item, an index or a key.
    input: &'a CelValue,
    output: CelValue,
}

struct Evaluator<'a> {
    /// The variables that the caller gave.
    globals: &'a [(Text, CelValue)],
    /// The variables of the enclosing macros, the innermost last.
    locals: Vec<(Text, CelValue)>,
    budget: &'a mut Budget,
}

impl Evaluator<'_> {
    fn evaluate(&mut self, expression: &Expr) -> Outcome {
        self.budget.spend(1)?;
        let value = match &expression.kind {
            ExprKind::Literal(value) => value.clone(),
            ExprKind::Name(name) => self.resolve_name(name)?,
            ExprKind::Field {
                operand,
                name,
                optional,
                ..
            } => {
                let operand = self.evaluate(operand)?;
                select(operand, *optional, name, |map| get_field(map, name))?
            }
            ExprKind::Index {
                operand,
                index,
                optional,
            } => {
                let operand = self.evaluate(operand)?;
                let index = self.evaluate(index)?;
                self.budget.spend(index.scan_cost())?;
                let name = match &index {
                    CelValue::Str(name) => name.as_str(),
                    _ => "an item",
                };
                select(operand, *optional, name, |list| get_item(list, &index))?
            }
            ExprKind::Has(tested) => self.has(tested)?,
            ExprKind::Call {
                target,
                name,
                arguments,
            } => self.call(target.as_deref(), name, arguments)?,
            ExprKind::Macro(call) => self.run_macro(call)?,
            ExprKind::List(items) => self.list_literal(items)?,
            ExprKind::Map(entries) => self.map_literal(entries)?,
            ExprKind::Message(_) => return Err(Unsupported::Message.into()),
            ExprKind::Not(operand) => CelValue::Bool(!self.condition(operand)?),
            ExprKind::Negate(operand) => operators::negate(&self.evaluate(operand)?)?,
            ExprKind::Binary(operator, left, right) => self.binary(*operator, left, right)?,
            ExprKind::Conditional(conditional) => {
                let Conditional {
                    condition,
                    then,
                    otherwise,
                } = &**conditional;
                if self.condition(condition)? {
                    self.evaluate(then)?
                } else {
                    self.evaluate(otherwise)?
                }
            }
        };
        value.known()
    }

    fn variable(&self, name: &str) -> Option<&CelValue> {
        let mut variables = self.globals.iter().chain(&self.locals);
        let (_, value) = variables.rfind(|(declared, _)| declared == name)?;
        Some(value)
    }

    /// Evaluates an identifier, which names a variable or else a type.
    fn resolve_name(&self, name: &str) -> Outcome {
        if let Some(value) = self.variable(name) {
            return Ok(value.clone());
        }
        match names::type_named(name) {
            Some(type_name) => Ok(CelValue::Type(type_name)),
            None => Err(EvalError::unknown_name(name)),
        }
    }

    /// Evaluates an expression that must be a boolean.
    fn condition(&mut self, expression: &Expr) -> Outcome<bool> {
        match self.evaluate(expression)? {
            CelValue::Bool(value) => Ok(value),
            _ => Err(EvalError::mismatch("a condition")),
        }
    }

    fn has(&mut self, tested: &Expr) -> Outcome {
        let ExprKind::Field { operand, name, .. } = &tested.kind else {
            return Err(EvalError::mismatch("`has`"));
        };
        let field = match self.evaluate(operand)? {
            CelValue::Optional(None) => None,
            CelValue::Optional(Some(container)) => get_field(&container, name)?,
            container => get_field(&container, name)?,
        };
        Ok(CelValue::Bool(field.is_some()))
    }

    /// Evaluates an element of a literal. Returns `None` for one that `?` leaves out.
    fn element(&mut self, element: &Element) -> Outcome<Option<CelValue>> {
        let value = self.evaluate(&element.value)?;
        if !element.optional {
            return Ok(Some(value));
        }
        match value {
            CelValue::Optional(inner) => Ok(inner.as_deref().cloned()),
            _ => Err(EvalError::mismatch("`?`")),
        }
    }

    fn list_literal(&mut self, elements: &[Element]) -> Outcome {
        let mut items = Vec::new();
        for element in elements {
            if let Some(item) = self.element(element)? {
                items.push(item);
            }
        }
        Ok(CelValue::List(items.into()))
    }

    fn map_literal(&mut self, entries: &[(Expr, Element)]) -> Outcome {
        self.budget.spend(MAP_STEPS)?;
        let mut map = BTreeMap::new();
        for (key, element) in entries {
            let key = self.evaluate(key)?;
            self.budget.spend(key.scan_cost())?;
            if let Some(value) = self.element(element)? {
                map.insert(key.to_key()?, value);
            }
        }
        Ok(CelValue::Map(Arc::new(map)))
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> Outcome {
        if matches!(operator, Operator::And | Operator::Or) {
            let mut logic = ShortCircuit::on(operator == Operator::Or);
            if logic.is_decided_by(self.condition(left))?
                || logic.is_decided_by(self.condition(right))?
            {
                return Ok(CelValue::Bool(logic.deciding_value));
            }
            return logic.undecided_result();
        }

        // In `x in []`, Kubernetes does not evaluate `x`, so an error there does not count.
        let is_empty_list = matches!(&right.kind, ExprKind::List(items) if items.is_empty());
        if operator == Operator::In && is_empty_list {
            return Ok(CelValue::Bool(false));
        }

        let left = self.evaluate(left)?;
        let right = self.evaluate(right)?;
        operators::apply(operator, &left, &right, self.budget)
    }

    fn call(&mut self, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Outcome {
        // These two evaluate their argument only if they need it, so they are not in the library.
        if let (Some(target), "or" | "orValue", [fallback]) = (target, name, arguments) {
            return match self.evaluate(target)? {
                CelValue::Optional(None) => self.evaluate(fallback),
                CelValue::Optional(Some(value)) if name == "orValue" => Ok((*value).clone()),
                present @ CelValue::Optional(_) => Ok(present),
                _ => Err(EvalError::mismatch("an optional")),
            };
        }

        // In `sets.contains(a, b)`, the target is part of the name, unless it is a variable.
        if let Some(prefix) = target.and_then(Expr::as_name)
            && names::is_library(prefix)
            && self.variable(prefix).is_none()
        {
            let operands = self.evaluate_all(arguments.iter())?;
            return library::call(&format!("{prefix}.{name}"), &operands, self.budget);
        }

        let operands = self.evaluate_all(target.into_iter().chain(arguments))?;
        library::call(name, &operands, self.budget)
    }

    fn evaluate_all<'e>(
        &mut self,
        operands: impl Iterator<Item = &'e Expr>,
    ) -> Outcome<Vec<CelValue>> {
        operands.map(|operand| self.evaluate(operand)).collect()
    }

    /// Runs `action` with the variables of a macro set to `values`.
    fn with_variables<T>(
        &mut self,
        call: &Macro,
        values: &[CelValue],
        action: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer_count = self.locals.len();
        for (name, value) in call.variables.iter().zip(values) {
            self.locals.push((name.clone(), value.clone()));
        }
        let result = action(self);
        self.locals.truncate(outer_count);
        result
    }

    /// Evaluates a part of a macro's body with the variables set to `values`.
    fn evaluate_in(&mut self, call: &Macro, values: &[CelValue], body: &Expr) -> Outcome {
        self.with_variables(call, values, |evaluator| evaluator.evaluate(body))
    }

    /// The same as [`Self::evaluate_in`], for a part that must be a boolean.
    fn condition_in(&mut self, call: &Macro, values: &[CelValue], body: &Expr) -> Outcome<bool> {
        self.with_variables(call, values, |evaluator| evaluator.condition(body))
    }

    fn run_macro(&mut self, call: &Macro) -> Outcome {
        let source = self.evaluate(&call.source)?;
        let Some(body) = call.body.last() else {
            return Err(EvalError::mismatch("a macro"));
        };

        if call.kind == MacroKind::Bind {
            return self.evaluate_in(call, &[source], body);
        }
        if call.kind.takes_optional()
            && let CelValue::Optional(inner) = &source
        {
            let Some(value) = inner.as_deref() else {
                return Ok(CelValue::Optional(None));
            };
            let result = self.evaluate_in(call, std::slice::from_ref(value), body)?;
            if call.kind == MacroKind::OptMap {
                return Ok(CelValue::optional(Some(result)));
            }
            return Ok(result);
        }

        let iterations = iterations(call, &source)?;
        self.budget.spend(iterations.len())?;
        if matches!(call.kind, MacroKind::All | MacroKind::Exists) {
            let mut logic = ShortCircuit::on(call.kind == MacroKind::Exists);
            for values in &iterations {
                if logic.is_decided_by(self.condition_in(call, values, body))? {
                    return Ok(CelValue::Bool(logic.deciding_value));
                }
            }
            return logic.undecided_result();
        }

        let collected = self.collect(call, &iterations)?;
        self.combine(call, collected)
    }

    /// Runs the body of a macro for each iteration, and keeps those that pass its filter.
    fn collect<'i>(
        &mut self,
        call: &Macro,
        iterations: &'i [Iteration],
    ) -> Outcome<Vec<Collected<'i>>> {
        let (filter, transform) = match &call.body[..] {
            [filter] if call.kind.takes_predicate() => (Some(filter), None),
            [filter, transform] => (Some(filter), Some(transform)),
            body => (None, body.last()),
        };

        let mut collected = Vec::new();
        for values in iterations {
            if let Some(filter) = filter
                && !self.condition_in(call, values, filter)?
            {
                continue;
            }
            let [input, _] = values;
            let output = match transform {
                Some(transform) => self.evaluate_in(call, values, transform)?,
                None => input.clone(),
            };
            collected.push(Collected { input, output });
        }
        Ok(collected)
    }

    /// Builds the result of a macro from what its iterations gave.
    fn combine(&mut self, call: &Macro, collected: Vec<Collected>) -> Outcome {
        match call.kind {
            MacroKind::ExistsOne => Ok(CelValue::Bool(collected.len() == 1)),
            MacroKind::Filter | MacroKind::Map => {
                let items = collected.into_iter().map(|item| item.output);
                Ok(CelValue::List(items.collect()))
            }
            MacroKind::SortBy => {
                let keyed = collected.iter().map(|item| (&item.output, item.input));
                lists::sort_by_key(keyed, self.budget)
            }
            MacroKind::TransformMap => {
                let key_steps: usize = collected.iter().map(|entry| entry.input.scan_cost()).sum();
                self.budget.spend(MAP_STEPS * collected.len() + key_steps)?;
                let mut map = BTreeMap::new();
                for entry in collected {
                    map.insert(entry.input.to_key()?, entry.output);
                }
                Ok(CelValue::Map(Arc::new(map)))
            }
            MacroKind::TransformMapEntry => self.merge_maps(collected),
            // `optMap` and `optFlatMap` get here when their source is a list or a map.
            _ => Err(Unsupported::Macro {
                name: call.name.to_string(),
            }
            .into()),
        }
    }

    /// Joins the maps that the body of `transformMapEntry` gave.
    fn merge_maps(&mut self, collected: Vec<Collected>) -> Outcome {
        let mut merged = BTreeMap::new();
        for Collected { output, .. } in collected {
            let CelValue::Map(entries) = output else {
                return Err(EvalError::mismatch("`transformMapEntry`"));
            };
            for (key, value) in entries.iter() {
                self.budget.spend(MAP_STEPS + key.to_val().scan_cost())?;
                if merged.insert(key.clone(), value.clone()).is_some() {
                    return Err(Failure::DuplicateKey.into());
                }
            }
        }
        Ok(CelValue::Map(Arc::new(merged)))
    }
}

/// Lists the iterations of a macro over a list or a map.
fn iterations(call: &Macro, source: &CelValue) -> Outcome<Vec<Iteration>> {
    match source {
        CelValue::List(items) | CelValue::Set(items) if call.variables.len() == 1 => Ok(items
            .iter()
            .map(|item| [item.clone(), CelValue::Null])
            .collect()),
        CelValue::List(items) | CelValue::Set(items) => Ok((0..)
            .zip(items.iter())
            .map(|(index, item)| [CelValue::Int(index), item.clone()])
            .collect()),
        CelValue::Map(map) => Ok(map
            .iter()
            .map(|(key, value)| [key.to_val(), value.clone()])
            .collect()),
        _ => Err(EvalError::mismatch(&format!("`{}`", call.name))),
    }
}

/// Takes one step into a value with `find`. `name` is what the error calls a missing result.
///
/// After one optional step, as in `a.?b.c`, all the steps that follow are optional.
fn select(
    operand: CelValue,
    optional: bool,
    name: &str,
    find: impl Fn(&CelValue) -> Outcome<Option<CelValue>>,
) -> Outcome {
    match operand {
        CelValue::Optional(None) => Ok(operand),
        CelValue::Optional(Some(inner)) => Ok(CelValue::optional(find(&inner)?)),
        _ if optional => Ok(CelValue::optional(find(&operand)?)),
        _ => find(&operand)?.ok_or_else(|| {
            let key = format!("{name:.80}");
            Failure::NoSuchKey { key }.into()
        }),
    }
}

fn get_field(container: &CelValue, name: &Text) -> Outcome<Option<CelValue>> {
    let map = match container {
        CelValue::Map(map) => map,
        CelValue::Unknown => return Err(EvalError::Unknown),
        _ => return Err(EvalError::mismatch("a field")),
    };
    if let Some(value) = map.get(&MapKey::Str(name.clone())) {
        return Ok(Some(value.clone()));
    }
    let property = Text::from(names::unescape(name));
    Ok(map.get(&MapKey::Str(property)).cloned())
}

fn get_item(container: &CelValue, index: &CelValue) -> Outcome<Option<CelValue>> {
    match (container, index) {
        (CelValue::Map(map), key) => Ok(map.get(&key.to_key()?).cloned()),
        (CelValue::List(items) | CelValue::Set(items), CelValue::Int(index)) => {
            match usize::try_from(*index) {
                Ok(index) => Ok(items.get(index).cloned()),
                Err(_) => Ok(None),
            }
        }
        (CelValue::Unknown, _) => Err(EvalError::Unknown),
        _ => Err(EvalError::mismatch("an index")),
    }
}
