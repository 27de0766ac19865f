//! The functions on lists, and the `sets` library, which treats lists as sets.

use super::operators::{append_distinct, arithmetic, compare, contains, contains_all, equal};
use crate::lang::cel::ast::Operator;
use crate::lang::cel::budget::Budget;
use crate::lang::cel::outcome::{EvalError, Failure, Outcome};
use crate::lang::cel::value::CelValue;

pub(super) fn call(
    name: &str,
    operands: &[CelValue],
    budget: &mut Budget,
) -> Outcome<Option<CelValue>> {
    if let ("lists.range", [CelValue::Int(end)]) = (name, operands) {
        budget.spend(usize::try_from(*end).unwrap_or(0))?;
        return Ok(Some(CelValue::List((0..*end).map(CelValue::Int).collect())));
    }

    let [CelValue::List(items) | CelValue::Set(items), arguments @ ..] = operands else {
        return Ok(None);
    };
    let result = match (name, arguments) {
        ("isSorted", []) => CelValue::Bool(is_sorted(items, budget)?),
        ("sum", []) => sum(items, budget)?,
        ("min" | "max", []) => min_or_max(name, items, budget)?,
        ("indexOf", [wanted]) => index_of(items.iter().enumerate(), wanted, budget)?,
        ("lastIndexOf", [wanted]) => index_of(items.iter().enumerate().rev(), wanted, budget)?,
        ("first", []) => CelValue::optional(items.first().cloned()),
        ("last", []) => CelValue::optional(items.last().cloned()),
        ("reverse", []) => CelValue::List(items.iter().rev().cloned().collect()),
        ("sort", []) => sort_by_key(items.iter().map(|item| (item, item)), budget)?,
        ("slice", [CelValue::Int(start), CelValue::Int(end)]) => match slice(items, *start, *end) {
            Some(part) => CelValue::List(part.into()),
            None => return Err(Failure::IndexOutOfRange { container: "list" }.into()),
        },
        ("flatten", []) => CelValue::List(flatten(items, 1, budget)?.into()),
        ("flatten", [CelValue::Int(depth @ 0..)]) => {
            CelValue::List(flatten(items, *depth, budget)?.into())
        }
        ("distinct", []) => CelValue::List(append_distinct(Vec::new(), items, budget)?.into()),
        ("join", []) => join(items, "", budget)?,
        ("join", [CelValue::Str(separator)]) => join(items, separator, budget)?,
        ("sets.contains", [CelValue::List(others) | CelValue::Set(others)]) => {
            CelValue::Bool(contains_all(items, others, budget)?)
        }
        ("sets.equivalent", [CelValue::List(others) | CelValue::Set(others)]) => CelValue::Bool(
            contains_all(items, others, budget)? && contains_all(others, items, budget)?,
        ),
        ("sets.intersects", [CelValue::List(others) | CelValue::Set(others)]) => {
            CelValue::Bool(contains_any(items, others, budget)?)
        }
        _ => return Ok(None),
    };
    Ok(Some(result))
}

/// Takes pairs of a key and an item, and returns the items in the order of their keys.
///
/// This is a stable insertion sort. Keys may fail to compare, which rules out the standard sort.
pub fn sort_by_key<'a>(
    keyed_items: impl Iterator<Item = (&'a CelValue, &'a CelValue)>,
    budget: &mut Budget,
) -> Outcome {
    let mut sorted: Vec<(&CelValue, &CelValue)> = Vec::new();
    for (key, item) in keyed_items {
        // An insertion moves the items after it.
        budget.spend(1 + sorted.len() / 16)?;

        let mut error = None;
        let position = sorted.partition_point(|(other, _)| match compare(other, key, budget) {
            Ok(ordering) => ordering.is_le(),
            Err(stop) => {
                error = Some(stop);
                false
            }
        });
        if let Some(stop) = error {
            return Err(stop);
        }
        sorted.insert(position, (key, item));
    }

    let items = sorted.into_iter().map(|(_, item)| item.clone());
    Ok(CelValue::List(items.collect()))
}

fn is_sorted(items: &[CelValue], budget: &mut Budget) -> Outcome<bool> {
    for (item, next) in items.iter().zip(items.iter().skip(1)) {
        if compare(item, next, budget)?.is_gt() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn sum(items: &[CelValue], budget: &mut Budget) -> Outcome {
    // The type of an empty list is not known here. The operators accept this zero for any type.
    let Some((first, rest)) = items.split_first() else {
        return Ok(CelValue::Int(0));
    };
    let mut total = first.clone();
    for item in rest {
        total = arithmetic(Operator::Add, &total, item, budget)?;
    }
    Ok(total)
}

fn min_or_max(function: &str, items: &[CelValue], budget: &mut Budget) -> Outcome {
    let Some(mut best) = items.first() else {
        let function = function.to_owned();
        return Err(Failure::EmptyList { function }.into());
    };
    for item in items {
        let ordering = compare(item, best, budget)?;
        let is_better = if function == "min" {
            ordering.is_lt()
        } else {
            ordering.is_ge()
        };
        if is_better {
            best = item;
        }
    }
    Ok(best.clone())
}

/// Returns the index of the first of the numbered items that equals `wanted`, or else -1.
fn index_of<'a>(
    numbered_items: impl Iterator<Item = (usize, &'a CelValue)>,
    wanted: &CelValue,
    budget: &mut Budget,
) -> Outcome {
    for (index, item) in numbered_items {
        if equal(item, wanted, budget)? {
            return Ok(CelValue::Int(index as i64));
        }
    }
    Ok(CelValue::Int(-1))
}

fn slice(items: &[CelValue], start: i64, end: i64) -> Option<&[CelValue]> {
    let start = usize::try_from(start).ok()?;
    let end = usize::try_from(end).ok()?;
    items.get(start..end)
}

/// Replaces nested lists with their items, down to `depth` levels.
fn flatten(items: &[CelValue], depth: i64, budget: &mut Budget) -> Outcome<Vec<CelValue>> {
    budget.spend(1 + items.len())?;
    let mut flat = Vec::new();
    for item in items {
        match item.items() {
            Some(inner) if depth > 0 => flat.extend(flatten(inner, depth - 1, budget)?),
            _ => flat.push(item.clone().known()?),
        }
    }
    Ok(flat)
}

fn join(items: &[CelValue], separator: &str, budget: &mut Budget) -> Outcome {
    let mut parts = Vec::new();
    for item in items {
        let text = match item {
            CelValue::Str(text) => text,
            CelValue::Unknown => return Err(EvalError::Unknown),
            _ => return Err(EvalError::mismatch("`join`")),
        };
        budget.spend((text.len() + separator.len()) / 4)?;
        parts.push(text.as_str());
    }
    Ok(CelValue::text(parts.join(separator)))
}

fn contains_any(items: &[CelValue], wanted: &[CelValue], budget: &mut Budget) -> Outcome<bool> {
    for value in wanted {
        if contains(items, value, budget)? {
            return Ok(true);
        }
    }
    Ok(false)
}
