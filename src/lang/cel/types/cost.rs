//! The most that an expression may cost, as Kubernetes estimates it.
//!
//! The oddities of its model are kept, because they decide whether a class is admitted. The costs
//! of functions are in `call_cost.rs`.

use super::annotations::Annotations;
use super::call_cost::{self, Operand};
use super::cel_type::{Shape, Type};
use super::estimate::{EntrySizes, Estimate, Origin, Size, total};
use crate::lang::cel::ast::{Conditional, Element, Expr, ExprKind, Macro, MacroKind, Operator};
use crate::lang::cel::value::CelValue;
use crate::value::Text;

const NEW_LIST_COST: u64 = 10;
const NEW_MAP_COST: u64 = 30;

/// The types whose values have the size 1.
const SCALAR_TYPES: [&str; 6] = ["bool", "int", "uint", "double", "duration", "timestamp"];

/// Estimates one run of a checked expression. `self_type` has the size limits of the schema.
pub(super) fn estimate(expression: &Expr, annotations: &Annotations, self_type: &Type) -> u64 {
    let mut estimator = Estimator {
        annotations,
        self_type,
        locals: Vec::new(),
    };
    estimator.estimate(expression).cost
}

struct Estimator<'a> {
    annotations: &'a Annotations,
    self_type: &'a Type,
    /// The variables of the enclosing macros, the innermost last.
    locals: Vec<(Text, Estimate)>,
}

/// The estimates for the parts of a macro.
struct MacroParts {
    source: Estimate,
    source_type: Type,
    first_variable: Estimate,
    /// The cost of one evaluation of all the arguments after the variables.
    body_cost: u64,
    /// The size of the value of the last argument.
    body_size: Size,
}

/// What a macro costs besides its source and body. cel-go expands a macro to a loop that keeps its
/// result in a variable, and counts the steps that maintain that variable.
struct LoopOverhead {
    setup: u64,
    per_iteration: u64,
    finish: u64,
}

impl Estimator<'_> {
    /// Estimates an expression, with the size that the schema or the type gives to its value.
    fn estimate(&mut self, expression: &Expr) -> Estimate {
        let mut estimate = self.estimate_by_kind(expression);
        let implied_size = implied_size(&estimate.origin, &self.annotations.type_of(expression));
        // Only for a variable does the schema take precedence over the computed size.
        estimate.size = if expression.as_name().is_some() {
            implied_size.or(estimate.size)
        } else {
            estimate.size.or(implied_size)
        };
        estimate
    }

    fn estimate_by_kind(&mut self, expression: &Expr) -> Estimate {
        match &expression.kind {
            ExprKind::Literal(value) => Estimate::default().with_size(literal_size(value)),
            ExprKind::Name(name) => self.variable(name),
            ExprKind::Field {
                operand,
                optional: true,
                ..
            }
            | ExprKind::Not(operand) => Estimate::costing(self.estimate(operand).cost).plus_cost(1),
            ExprKind::Field { operand, name, .. } => self.field(operand, name),
            ExprKind::Index {
                operand,
                index,
                optional,
            } => {
                let container = self.estimate(operand);
                let cost = total([container.cost, self.estimate(index).cost, 1]);
                let container_type = self.annotations.type_of(operand);
                if *optional || matches!(container_type.shape, Shape::Optional(_)) {
                    return Estimate::costing(cost);
                }
                self.element_of(&container).plus_cost(cost)
            }
            // The presence test itself is free.
            ExprKind::Has(tested) => self.operands_only(tested),
            ExprKind::Message(_) | ExprKind::Binary(Operator::And | Operator::Or, ..) => {
                self.operands_only(expression)
            }
            ExprKind::List(items) => self.list_literal(items),
            ExprKind::Map(entries) => self.map_literal(entries),
            ExprKind::Conditional(conditional) => self.conditional(conditional),
            ExprKind::Call { .. } | ExprKind::Negate(_) | ExprKind::Binary(..) => {
                self.call(expression)
            }
            ExprKind::Macro(call) => self.macro_call(call),
        }
    }

    /// Estimates an expression that costs no more than its children do.
    fn operands_only(&mut self, expression: &Expr) -> Estimate {
        let children = expression.children().into_iter();
        Estimate::costing(total(children.map(|child| self.estimate(child).cost)))
    }

    fn variable(&self, name: &Text) -> Estimate {
        match self.locals.iter().rfind(|(local, _)| local == name) {
            Some((_, local)) => Estimate {
                cost: 1,
                ..local.clone()
            },
            // Any other name is sized as `self` is.
            None => Estimate::costing(1).with_origin(Origin::Declared(self.self_type.clone())),
        }
    }

    /// Returns the origin of a part of `container`. `step` finds the part's type in the schema.
    fn origin_within(
        &self,
        container: &Estimate,
        step: impl FnOnce(&Type) -> Option<Type>,
    ) -> Origin {
        match &container.origin {
            // In Kubernetes' model, a step from a computed value leads to `self`.
            Origin::Computed => Origin::Declared(self.self_type.clone()),
            Origin::Declared(declared) => {
                step(declared).map_or(Origin::Undeclared, Origin::Declared)
            }
            Origin::Undeclared => Origin::Undeclared,
        }
    }

    /// Describes an item of a list or a value of a map, at no cost.
    fn element_of(&self, container: &Estimate) -> Estimate {
        Estimate {
            size: container.entries.map(|entries| entries.value),
            origin: self.origin_within(container, |declared| declared.element().cloned()),
            ..Estimate::default()
        }
    }

    /// Describes an index of a list or a key of a map, at no cost.
    fn key_of(&self, container: &Estimate) -> Estimate {
        Estimate {
            size: container.entries.map(|entries| entries.key),
            origin: self.origin_within(container, |declared| declared.key().cloned()),
            ..Estimate::default()
        }
    }

    fn field(&mut self, operand: &Expr, name: &str) -> Estimate {
        let container = self.estimate(operand);
        // Selecting from `dyn` or from an optional is free.
        let selection_cost = match self.annotations.type_of(operand).shape {
            Shape::Map { .. } | Shape::Object(_) => 1,
            _ => 0,
        };
        let origin = self.origin_within(&container, |declared| match &declared.shape {
            Shape::Object(fields) => fields.field(name),
            _ => None,
        });
        Estimate::costing(total([container.cost, selection_cost])).with_origin(origin)
    }

    /// Returns what the elements of a literal cost together, and the size that any one may have.
    fn elements<'e>(&mut self, elements: impl Iterator<Item = &'e Expr>) -> (u64, Size) {
        let estimates: Vec<Estimate> = elements.map(|element| self.estimate(element)).collect();
        let cost = total(estimates.iter().map(|estimate| estimate.cost));
        let sizes = estimates.iter().map(Estimate::size_or_unknown);
        (cost, sizes.reduce(Size::union).unwrap_or_default())
    }

    fn list_literal(&mut self, items: &[Element]) -> Estimate {
        let (cost, item_size) = self.elements(items.iter().map(|item| &item.value));
        Estimate::costing(total([cost, NEW_LIST_COST]))
            .with_size(Size::exactly(items.len() as u64))
            .with_entries(Some(EntrySizes::of_list(item_size)))
    }

    fn map_literal(&mut self, entries: &[(Expr, Element)]) -> Estimate {
        let (key_cost, key) = self.elements(entries.iter().map(|(key, _)| key));
        let (value_cost, value) = self.elements(entries.iter().map(|(_, element)| &element.value));
        Estimate::costing(total([key_cost, value_cost, NEW_MAP_COST]))
            .with_size(Size::exactly(entries.len() as u64))
            .with_entries(Some(EntrySizes { key, value }))
    }

    fn conditional(&mut self, conditional: &Conditional) -> Estimate {
        let condition = self.estimate(&conditional.condition);
        let then = self.estimate(&conditional.then);
        let otherwise = self.estimate(&conditional.otherwise);
        Estimate::costing(total([condition.cost, then.cost.max(otherwise.cost)]))
            .with_size(then.size_or_unknown().union(otherwise.size_or_unknown()))
            .with_entries(then.union_of_entries(&otherwise))
    }

    /// Estimates a function call or an operator.
    fn call(&mut self, call: &Expr) -> Estimate {
        let overloads = self.annotations.overloads_of(call);

        // The prefix of a library function is written where a receiver would be, and is no operand.
        let children = call.children();
        let operand_count = overloads.first().map_or(0, |first| first.operands.len());
        let prefix_count = children.len().saturating_sub(operand_count);

        let mut operands = Vec::new();
        for child in children.into_iter().skip(prefix_count) {
            let literal = match child.kind {
                ExprKind::Literal(CelValue::Int(number)) => Some(number),
                _ => None,
            };
            operands.push(Operand {
                estimate: self.estimate(child),
                checked_type: self.annotations.type_of(child),
                literal,
            });
        }

        let operand_cost = total(operands.iter().map(|operand| operand.estimate.cost));
        overloads
            .iter()
            .map(|overload| call_cost::estimate(overload.cost_formula, &operands))
            .reduce(worst_of)
            .unwrap_or_default()
            .plus_cost(operand_cost)
    }

    fn macro_call(&mut self, call: &Macro) -> Estimate {
        let parts = self.macro_parts(call);
        let Some(overhead) = loop_overhead(call.kind) else {
            // The optional is evaluated twice: to test it, and for its value.
            let source_cost = parts.source.cost.saturating_mul(2);
            let wrapping_cost = u64::from(call.kind == MacroKind::OptMap);
            let overhead = NEW_LIST_COST + 2 + wrapping_cost;
            return Estimate::costing(total([source_cost, parts.body_cost, overhead]));
        };

        // `sortBy` first binds its list to a variable, and the schema decides a variable's size.
        let iterations = match parts.source.origin.declared_size() {
            Some(declared) if call.kind == MacroKind::SortBy => declared,
            _ => parts.source.size_or_unknown(),
        };
        let iteration_cost = total([parts.body_cost, overhead.per_iteration]);
        let cost = total([
            parts.source.cost,
            overhead.setup,
            iterations.max.saturating_mul(iteration_cost),
            overhead.finish,
        ]);

        let collection = Estimate::costing(cost).with_size(iterations);
        let list_of = |item: Size| Some(EntrySizes::of_list(Size::up_to(item.max)));
        match call.kind {
            MacroKind::Filter => collection.with_entries(list_of(filtered_item_size(&parts))),
            MacroKind::Map => collection.with_entries(list_of(parts.body_size)),
            MacroKind::TransformMap | MacroKind::TransformMapEntry => collection,
            MacroKind::SortBy => {
                let key = call.body.last().map(|key| self.annotations.type_of(key));
                call_cost::sorting(iterations, &key.unwrap_or_default()).plus_cost(cost)
            }
            _ => Estimate::costing(cost),
        }
    }

    /// Estimates the source of a macro, and then its body with the variables in scope.
    fn macro_parts(&mut self, call: &Macro) -> MacroParts {
        let source = self.estimate(&call.source);
        let source_type = self.annotations.type_of(&call.source);
        let variables = if call.kind.takes_optional() {
            vec![Estimate::default()]
        } else if call.variables.len() == 1 && source_type.item().is_some() {
            vec![self.element_of(&source)]
        } else {
            vec![self.key_of(&source), self.element_of(&source)]
        };
        let first_variable = variables.first().cloned().unwrap_or_default();

        let outer_count = self.locals.len();
        let names = call.variables.iter().cloned();
        self.locals.extend(names.zip(variables));
        let body: Vec<Estimate> = call.body.iter().map(|part| self.estimate(part)).collect();
        self.locals.truncate(outer_count);

        let body_size = body.last().map(Estimate::size_or_unknown);
        MacroParts {
            source,
            source_type,
            first_variable,
            body_cost: total(body.iter().map(|part| part.cost)),
            body_size: body_size.unwrap_or_default(),
        }
    }
}

/// Returns `None` for a macro that does not iterate.
fn loop_overhead(kind: MacroKind) -> Option<LoopOverhead> {
    let (setup, per_iteration, finish) = match kind {
        MacroKind::All => (0, 3, 1),
        MacroKind::Exists => (0, 4, 1),
        MacroKind::ExistsOne => (0, 2, 2),
        MacroKind::Filter => (NEW_LIST_COST, NEW_LIST_COST + 3, 1),
        MacroKind::Map => (NEW_LIST_COST, NEW_LIST_COST + 2, 1),
        MacroKind::SortBy => (2 * NEW_LIST_COST, NEW_LIST_COST + 2, 3),
        MacroKind::TransformMap => (NEW_MAP_COST, 3, 1),
        MacroKind::TransformMapEntry => (NEW_MAP_COST, 2, 1),
        MacroKind::Bind | MacroKind::OptMap | MacroKind::OptFlatMap => return None,
    };
    Some(LoopOverhead {
        setup,
        per_iteration,
        finish,
    })
}

/// The size of an item in the result of `filter`, which keeps list items or map keys.
fn filtered_item_size(parts: &MacroParts) -> Size {
    let item_type = parts.source_type.item().or(parts.source_type.key());
    let item_type = item_type.cloned().unwrap_or_default();
    let item = &parts.first_variable;
    implied_size(&item.origin, &item_type).unwrap_or(item.size_or_unknown())
}

/// Combines the estimates for two overloads that both match a call.
fn worst_of(first: Estimate, second: Estimate) -> Estimate {
    let size = match (first.size, second.size) {
        (Some(first), Some(second)) => Some(first.union(second)),
        (first, second) => first.or(second),
    };
    Estimate {
        cost: first.cost.max(second.cost),
        size,
        entries: first.entries.or(second.entries),
        origin: Origin::Computed,
    }
}

/// The size that the schema gives to a value, or else the size 1 if it is a scalar.
fn implied_size(origin: &Origin, value_type: &Type) -> Option<Size> {
    match origin.declared_size() {
        None if is_scalar(value_type) => Some(Size::exactly(1)),
        declared => declared,
    }
}

fn is_scalar(value_type: &Type) -> bool {
    match &value_type.shape {
        Shape::Optional(inner) => is_scalar(inner),
        Shape::Simple(name) => SCALAR_TYPES.contains(name),
        _ => false,
    }
}

fn literal_size(value: &CelValue) -> Size {
    let size = match value {
        CelValue::Str(text) => text.chars().count(),
        CelValue::Bytes(bytes) => bytes.len(),
        _ => 1,
    };
    Size::exactly(size as u64)
}
