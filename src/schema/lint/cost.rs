//! Kubernetes' limits on the cost of CEL rules, and advice on how to stay within them.
//!
//! The cost of a rule is that of one run, times the number of values that it may run on.

use thiserror::Error;

use super::linter::Linter;
use super::position::Position;
use super::rule_scope::RuleScope;
use crate::lang::cel::{Bindings, Expr};
use crate::schema::cel_types::{MAX_REQUEST_BYTES, min_json_bytes};
use crate::schema::model::Schema;
use crate::schema::value_type::SchemaType;
use crate::text::wording;
use crate::value::{Path, Step};

/// The most that one expression may cost.
pub const RULE_BUDGET: u64 = 10_000_000;
/// The most that all the expressions of one variable, or of one version of a CRD, may cost.
const TOTAL_BUDGET: u64 = 100_000_000;

/// The size limits that the advice tries, the most generous first.
const SUGGESTED_LIMITS: [u64; 6] = [10_000, 1_000, 256, 100, 64, 16];
/// A cost above this can only come from a value whose size is not known at all.
const UNLIMITED_COST: u64 = u64::MAX / 1000;

/// An expression exceeds its budget. The message follows a name for the expression.
#[derive(Debug, Error)]
#[error("may cost {} times as much as Kubernetes allows; {advice}", excess(*.cost))]
pub(super) struct CostError {
    cost: u64,
    advice: Advice,
}

/// How to bring an expression within its budget.
#[derive(Debug, Error)]
enum Advice {
    #[error("a limit of {limit} is low enough for {}", wording::join(.missing.clone()))]
    AddLimits { limit: u64, missing: Vec<String> },
    #[error("Kubernetes assumes that `string()`, `orValue()` and the like return unlimited sizes")]
    AvoidUnsizedResults,
    #[error("lower the size limits of the fields that it reads, or simplify it")]
    Simplify,
}

fn excess(cost: u64) -> String {
    let factor = cost as f64 / RULE_BUDGET as f64;
    if factor > 100.0 {
        "over 100".to_owned()
    } else {
        format!("{factor:.1}")
    }
}

impl Linter {
    /// Checks the sum of all the costs. The problem is reported on the costliest expression.
    pub(super) fn check_total_cost(&mut self) {
        let total: u64 = self.costs.iter().map(|expression| expression.cost).sum();
        if total <= TOTAL_BUDGET {
            return;
        }

        // `max_by_key` returns the last of equal items, and the first is wanted.
        let last_to_first = self.costs.iter().rev();
        let Some(costliest) = last_to_first.max_by_key(|expression| expression.cost) else {
            return;
        };
        let factor = total as f64 / TOTAL_BUDGET as f64;
        let message = format!(
            "all rules together may cost {factor:.1} times as much as Kubernetes allows; \
             this rule costs the most, so lower the size limits of the fields that it reads"
        );
        self.reject(costliest.span, message);
    }
}

/// Returns the cost of an expression over all the values that it may run on, if that is allowed.
pub(super) fn check_cost(
    expression: &Expr,
    cost_per_run: u64,
    scope: RuleScope,
    position: Position,
) -> Result<u64, CostError> {
    // A placeholder may hide any type or limit.
    if scope.schema.contains.unknown_structure {
        return Ok(0);
    }

    let runs = if position.unlimited_parents == 0 {
        position.max_repeats
    } else {
        // Kubernetes assumes as many values as fit in a request, each with a comma.
        MAX_REQUEST_BYTES / (min_json_bytes(scope.schema) + 1)
    };
    let cost = cost_per_run.saturating_mul(runs);
    if cost <= RULE_BUDGET {
        return Ok(cost);
    }

    let advice = match suggest_limits(expression, scope, position) {
        Some(advice) => advice,
        None if cost > UNLIMITED_COST => Advice::AvoidUnsizedResults,
        None => Advice::Simplify,
    };
    Err(CostError { cost, advice })
}

/// Finds the largest value for all the missing size limits with which the expression is allowed.
fn suggest_limits(expression: &Expr, scope: RuleScope, position: Position) -> Option<Advice> {
    let mut missing = Vec::new();
    if position.unlimited_parents > 0 {
        missing.push("`maxItems` or `maxProperties` on the enclosing lists and maps".to_owned());
    }
    let reads = Bindings::default().reads(expression);
    let read_paths: Vec<Path> = reads.into_iter().map(|read| read.path).collect();
    let root = Path::from_keys(["self"]);
    find_missing_limits(scope.schema, &root, &read_paths, &mut missing);
    if missing.is_empty() {
        return None;
    }

    for limit in SUGGESTED_LIMITS {
        let assumed_repeats = limit.saturating_pow(position.unlimited_parents);
        let runs = position.max_repeats.saturating_mul(assumed_repeats);
        let cost_per_run = scope.type_check(expression, Some(limit)).cost;
        if cost_per_run.saturating_mul(runs) <= RULE_BUDGET {
            return Some(Advice::AddLimits { limit, missing });
        }
    }
    None
}

/// Describes each size limit that is missing on the parts of `schema` that are read.
fn find_missing_limits(schema: &Schema, path: &Path, reads: &[Path], missing: &mut Vec<String>) {
    if !reads.iter().any(|read| read.overlaps(path)) {
        return;
    }

    let keyword = match schema.kind {
        // An enum limits the length of a string too.
        SchemaType::String if schema.enum_values().is_empty() => Some("maxLength"),
        SchemaType::Array => Some("maxItems"),
        _ if schema.additional_properties.is_some() => Some("maxProperties"),
        _ => None,
    };
    if let Some(keyword) = keyword
        && schema.keyword(keyword).is_none()
    {
        missing.push(format!("`{keyword}` on `{path}`"));
    }

    for (name, property) in &schema.properties {
        let property_path = path.child(Step::Key(name.clone()));
        find_missing_limits(property, &property_path, reads, missing);
    }
    for element in schema.items.iter().chain(&schema.additional_properties) {
        find_missing_limits(element, &path.child(Step::Any), reads, missing);
    }
}
