//! Lists, and lists taken as sets.

use crate::lang::cel::eval::Outcome;
use crate::lang::cel::operators::{arithmetic, compare, contains, equal, every};
use crate::lang::cel::{Budget, Operator, Stop, Val};

pub(super) fn call(name: &str, operands: &[Val], budget: &mut Budget) -> Outcome<Option<Val>> {
    if let ("lists.range", [Val::Int(end)]) = (name, operands) {
        budget.spend(usize::try_from(*end).unwrap_or(0))?;
        return Ok(Some(Val::List((0..*end).map(Val::Int).collect())));
    }
    let [Val::List(items) | Val::Set(items), rest @ ..] = operands else {
        return Ok(None);
    };
    Ok(Some(match (name, rest) {
        ("isSorted", []) => Val::Bool(every(
            items
                .windows(2)
                .map(|pair| Ok(compare(&pair[0], &pair[1], budget)?.is_le())),
        )?),
        ("sum", []) => match items.split_first() {
            Some((first, rest)) => rest.iter().try_fold(first.clone(), |sum, item| {
                arithmetic(Operator::Add, &sum, item, budget)
            })?,
            None => Val::Int(0),
        },
        ("min" | "max", []) => {
            let mut best = items
                .first()
                .ok_or_else(|| Stop::Failed(format!("it takes `{name}` of an empty list")))?;
            for item in items.iter() {
                if compare(item, best, budget)?.is_lt() == (name == "min") {
                    best = item;
                }
            }
            best.clone()
        }
        ("indexOf", [wanted]) => position(items.iter().enumerate(), wanted, budget)?,
        ("lastIndexOf", [wanted]) => position(items.iter().enumerate().rev(), wanted, budget)?,
        ("first", []) => Val::optional(items.first().cloned()),
        ("last", []) => Val::optional(items.last().cloned()),
        ("reverse", []) => Val::List(items.iter().rev().cloned().collect()),
        ("sort", []) => sorted(items.iter().map(|item| (item, item)), budget)?,
        ("slice", [Val::Int(start), Val::Int(end)]) => {
            let part = usize::try_from(*start)
                .ok()
                .zip(usize::try_from(*end).ok())
                .and_then(|(start, end)| items.get(start..end));
            Val::List(
                part.ok_or_else(|| Stop::failed("a position lies outside its list"))?
                    .into(),
            )
        }
        ("flatten", []) => Val::List(flattened(items, 1, budget)?.into()),
        ("flatten", [Val::Int(depth @ 0..)]) => Val::List(flattened(items, *depth, budget)?.into()),
        ("optional.unwrap" | "unwrapOpt", []) => Val::List(
            items
                .iter()
                .filter_map(|item| {
                    if let Val::Optional(value) = item {
                        value.as_deref().cloned()
                    } else {
                        Some(Val::Unknown)
                    }
                })
                .collect(),
        ),
        ("distinct", []) => {
            let mut kept = Vec::new();
            for item in items.iter() {
                if !contains(&kept, item, budget)? {
                    kept.push(item.clone());
                }
            }
            Val::List(kept.into())
        }
        ("join", []) => join(items, "", budget)?,
        ("join", [Val::Str(separator)]) => join(items, separator, budget)?,
        ("sets.contains", [Val::List(others) | Val::Set(others)]) => {
            Val::Bool(covers(items, others, budget)?)
        }
        ("sets.equivalent", [Val::List(others) | Val::Set(others)]) => {
            Val::Bool(covers(items, others, budget)? && covers(others, items, budget)?)
        }
        ("sets.intersects", [Val::List(others) | Val::Set(others)]) => Val::Bool(!every(
            others
                .iter()
                .map(|other| Ok(!contains(items, other, budget)?)),
        )?),
        _ => return Ok(None),
    }))
}

/// The items in the order of their keys. Keys may fail to compare, which rules out the standard library's sort.
pub fn sorted<'a>(keyed: impl Iterator<Item = (&'a Val, &'a Val)>, budget: &mut Budget) -> Outcome {
    let mut done: Vec<(&Val, &Val)> = Vec::new();
    for (key, item) in keyed {
        budget.spend(1 + done.len() / 16)?;
        let mut stop = None;
        let position = done.partition_point(|(other, _)| {
            compare(other, key, budget)
                .map_err(|cause| stop = Some(cause))
                .is_ok_and(|it| it.is_le())
        });
        stop.map_or(Ok(()), Err)?;
        done.insert(position, (key, item));
    }
    Ok(Val::List(
        done.into_iter().map(|(_, item)| item.clone()).collect(),
    ))
}

fn flattened(items: &[Val], depth: i64, budget: &mut Budget) -> Outcome<Vec<Val>> {
    budget.spend(1 + items.len())?;
    let mut flat = Vec::new();
    for item in items {
        match item.items().filter(|_| depth > 0) {
            Some(inner) => flat.extend(flattened(inner, depth - 1, budget)?),
            None => flat.push(item.clone().known()?),
        }
    }
    Ok(flat)
}

fn covers(items: &[Val], others: &[Val], budget: &mut Budget) -> Outcome<bool> {
    every(others.iter().map(|other| contains(items, other, budget)))
}

fn position<'a>(
    items: impl Iterator<Item = (usize, &'a Val)>,
    wanted: &Val,
    budget: &mut Budget,
) -> Outcome {
    for (index, item) in items {
        if equal(item, wanted, budget)? {
            return Ok(Val::Int(index as i64));
        }
    }
    Ok(Val::Int(-1))
}

fn join(items: &[Val], separator: &str, budget: &mut Budget) -> Outcome {
    let parts = items.iter().map(|item| match item {
        Val::Str(text) => budget
            .spend((text.len() + separator.len()) / 4)
            .map(|()| text.as_str()),
        Val::Unknown => Err(Stop::Unknown),
        _ => Err(Stop::mismatch("`join`")),
    });
    Ok(Val::text(
        parts.collect::<Outcome<Vec<_>>>()?.join(separator),
    ))
}
