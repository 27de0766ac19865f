//! Kubernetes refuses a rule that may cost too much, on all the values that it may run on.

use std::sync::Arc;

use super::Position;
use crate::lang::cel::types::{self, Checked, Dialect, Environment};
use crate::lang::cel::{Bindings, Expr};
use crate::schema::cel_types::{REQUEST_BYTES, Typing, least_bytes};
use crate::schema::{Schema, Type};
use crate::text::{Span, wording};
use crate::value::{Path, Step};
use crate::yaml::Node;

pub const RULE_BUDGET: u64 = 10_000_000;
/// For all rules of one variable, or of one version of a CRD.
const TOTAL_BUDGET: u64 = 100_000_000;

impl Position {
    /// Within a list or a map that has this bound.
    pub(super) fn times(self, bound: Option<&Node>) -> Position {
        let (count, unbounded) = self.repeats;
        let most = bound.map(|node| node.scalar().and_then(|it| it.as_f64()).unwrap_or(0.0) as u64);
        Position {
            repeats: (
                count.saturating_mul(most.unwrap_or(1)),
                unbounded + u32::from(most.is_none()),
            ),
            ..self
        }
    }
}

/// A rule or a message expression, with what decides the types of `self` and `oldSelf`.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub expression: &'a Expr,
    pub schema: &'a Arc<Schema>,
    pub is_old_optional: bool,
}

impl Placed<'_> {
    pub fn checked(self, assumed_bound: Option<u64>) -> Checked {
        let own = Typing {
            dialect: Dialect::Schema,
            assumed_bound,
        }
        .of(self.schema);
        let variable = |name: &str| match name {
            "oldSelf" if self.is_old_optional => Some(types::Type::optional(own.clone())),
            "self" | "oldSelf" => Some(own.clone()),
            _ => None,
        };
        types::check(
            self.expression,
            &Environment {
                dialect: Dialect::Schema,
                variable: &variable,
            },
        )
    }
}

/// For all the values that an expression may run on. `cost` is that of one run.
pub(super) fn estimate(cost: u64, schema: &Schema, position: Position) -> u64 {
    // A placeholder may hide any type or bound.
    if schema.has_hidden_part {
        return 0;
    }
    let (count, unbounded) = position.repeats;
    cost.saturating_mul(if unbounded == 0 {
        count
    } else {
        REQUEST_BYTES / (least_bytes(schema) + 1)
    })
}

/// It stands on the costliest expression.
pub(super) fn total_fault(costs: &[(u64, Span)]) -> Option<(Span, String)> {
    let total: u64 = costs.iter().map(|(cost, _)| cost).sum();
    let (_, span) = costs
        .iter()
        .rev()
        .max_by_key(|(cost, _)| cost)
        .filter(|_| total > TOTAL_BUDGET)?;
    let factor = total as f64 / TOTAL_BUDGET as f64;
    let advice = "this one costs most, so lower the bounds of what it reads";
    Some((
        *span,
        format!(
            "all rules together may cost {factor:.1} times as much as Kubernetes allows; {advice}"
        ),
    ))
}

/// A predicate on an expression whose estimate is over the budget.
pub(super) fn fault(placed: Placed, estimate: u64, position: Position) -> Option<String> {
    let Placed {
        expression, schema, ..
    } = placed;
    let (count, unbounded) = position.repeats;
    if estimate <= RULE_BUDGET {
        return None;
    }
    let total_with = |bound: u64| {
        let repeats = count.saturating_mul(bound.saturating_pow(unbounded));
        placed.checked(Some(bound)).cost.saturating_mul(repeats)
    };
    let reads: Vec<Path> = Bindings::default()
        .reads(expression)
        .into_iter()
        .map(|read| read.path)
        .collect();
    let mut missing = Vec::from_iter(
        (unbounded > 0).then(|| "`maxItems` or `maxProperties` on what is around it".to_owned()),
    );
    missing_bounds(schema, Path::of_keys(["self"]), &reads, &mut missing);
    let advice = match [10_000, 1_000, 256, 100, 64, 16]
        .into_iter()
        .find(|&bound| !missing.is_empty() && total_with(bound) <= RULE_BUDGET)
    {
        Some(bound) => format!("it fits with {bound} for {}", wording::join(missing)),
        None if estimate > u64::MAX / 1000 => {
            "it assumes any length for what functions such as `string()` and `orValue()` give"
                .to_owned()
        }
        None => "lower the bounds of what it reads, or simplify it".to_owned(),
    };
    let factor = estimate as f64 / RULE_BUDGET as f64;
    let factor = if factor > 100.0 {
        "over 100".to_owned()
    } else {
        format!("{factor:.1}")
    };
    Some(format!(
        "may cost {factor} times as much as Kubernetes allows; {advice}"
    ))
}

fn missing_bounds(schema: &Schema, path: Path, reads: &[Path], found: &mut Vec<String>) {
    if !reads.iter().any(|read| read.overlaps(&path)) {
        return;
    }
    let keyword = match schema.kind {
        Type::String if schema.choices().is_empty() => Some("maxLength"),
        Type::Array => Some("maxItems"),
        _ => schema.additional.as_ref().map(|_| "maxProperties"),
    };
    found.extend(
        keyword
            .filter(|it| schema.keyword(it).is_none())
            .map(|keyword| format!("`{keyword}` on `{path}`")),
    );
    let fields = schema
        .properties
        .iter()
        .map(|(name, field)| (Step::Key(name.clone()), field));
    for (step, inner) in fields.chain(
        schema
            .items
            .iter()
            .chain(&schema.additional)
            .map(|inner| (Step::Any, inner)),
    ) {
        missing_bounds(inner, path.child(step), reads, found);
    }
}
