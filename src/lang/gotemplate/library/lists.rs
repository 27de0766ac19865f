//! Sprig's list functions. Each `must` form fails just when the plain one does.

use std::iter::once;
use std::ops::Range;

use super::compare::deep_equal;
use crate::lang::gotemplate::runtime::{Call, Datum, Element, List, Outcome};

functions! { FUNCTIONS:
    ["list", "tuple"](..Any) -> List = |call| call.new_list(call.arguments.iter().copied());
    ["append", "mustAppend", "push", "mustPush"](List, Any) -> List =
        |call| call.new_list(call.list(0).iter().chain(once(call.any(1))));
    ["prepend", "mustPrepend"](List, Any) -> List = |call| call.new_list(once(call.any(1)).chain(call.list(0).iter()));
    ["first", "mustFirst"](List) -> Any = |call| Ok(call.list(0).get(0).unwrap_or(Datum::Nil));
    ["last", "mustLast"](List) -> Any = |call| Ok(call.list(0).iter().next_back().unwrap_or(Datum::Nil));
    ["rest", "mustRest"](List) -> List = |call| all_but_one(call, 1);
    ["initial", "mustInitial"](List) -> List = |call| all_but_one(call, 0);
    ["reverse", "mustReverse"](List) -> List = |call| call.new_list(call.list(0).iter().rev());
    ["compact", "mustCompact"](List) -> List = |call| select(call, |item, _| Ok(item.is_true()));
    ["uniq", "mustUniq"](List) -> List =
        |call| select(call, |item, kept| Ok(!holds(call, kept.iter().copied(), item)?));
    ["without", "mustWithout"](List, ..Any) -> List =
        |call| select(call, |item, _| Ok(!holds(call, call.rest(1).iter().copied(), item)?));
    ["has", "mustHas"](Any, Any) -> Bool = has;
    ["slice", "mustSlice"](List, ..Any) -> List = slice;
    ["concat"](..List) -> List = concat;
    ["chunk", "mustChunk"](Int, List) -> List = chunk;
}

fn copy<'a>(call: &Call<'_, 'a>, list: List<'a>, range: Range<usize>) -> Outcome<Datum<'a>> {
    call.new_list(range.map_while(|index| list.get(index)))
}

fn all_but_one<'a>(call: &Call<'_, 'a>, start: usize) -> Outcome<Datum<'a>> {
    let list = call.list(0);
    if list.is_empty() {
        Ok(Datum::List(List::Nil(Element::Any)))
    } else {
        copy(call, list, start..start + list.len() - 1)
    }
}

/// The items that `wanted` accepts, given those kept so far.
fn select<'a>(
    call: &Call<'_, 'a>,
    wanted: impl Fn(Datum<'a>, &[Datum<'a>]) -> Outcome<bool>,
) -> Outcome<Datum<'a>> {
    call.charge(call.list(0).len())?;
    let mut kept = Vec::new();
    for item in call.list(0).iter() {
        if wanted(item, &kept)? {
            kept.push(item);
        }
    }
    call.new_list(kept)
}

fn holds<'a>(
    call: &Call,
    items: impl Iterator<Item = Datum<'a>>,
    sought: Datum<'a>,
) -> Outcome<bool> {
    for item in items {
        if deep_equal(call, item, sought, 0)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    match call.any(1) {
        Datum::Nil => Ok(Datum::Bool(false)),
        Datum::List(list) => holds(call, list.iter(), call.any(0)).map(Datum::Bool),
        other => Err(call.needs("a list", other)),
    }
}

fn slice<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let list = call.list(0);
    if list.is_empty() {
        return Ok(Datum::Nil);
    }
    let (start, end) = (
        call.int(1),
        if call.arguments.len() > 2 {
            call.int(2)
        } else {
            list.len() as i64
        },
    );
    let bounds = usize::try_from(start).ok().zip(usize::try_from(end).ok());
    let part = bounds.and_then(|(start, end)| list.slice(start..end));
    part.map(Datum::List).ok_or_else(|| {
        call.fault(format!(
            "cannot take {start} to {end} of a list of length {}",
            list.len()
        ))
    })
}

fn concat<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let joined =
        call.new_list((0..call.arguments.len()).flat_map(|index| call.list(index).iter()))?;
    Ok(if joined.is_true() {
        joined
    } else {
        Datum::List(List::Nil(Element::Any))
    })
}

fn chunk<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let (size, list) = (call.int(0), call.list(1));
    let Ok(step @ 1..) = usize::try_from(size) else {
        // Sprig's count of chunks comes to 0 for some negative sizes. Only a single item gets through otherwise.
        return match ((list.len() as f64 - 1.0) / size as f64).floor() + 1.0 {
            0.0 => call.try_list(Element::List, []),
            1.0 if list.len() == 1 && size < -1 => {
                call.try_list(Element::List, [copy(call, list, 0..1)])
            }
            _ => Err(call.fault(format!("cannot make chunks of size {size}"))),
        };
    };
    call.try_list(
        Element::List,
        (0..list.len())
            .step_by(step)
            .map(|start| copy(call, list, start..start + step)),
    )
}
