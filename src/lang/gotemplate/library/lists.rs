//! Sprig's functions for lists.
//!
//! Where a `must` form returns an error, the plain form panics, and Go turns the panic into an
//! error. So the two forms are the same here.

use std::iter::once;
use std::ops::Range;

use super::compare::deep_equal;
use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{ElementType, FunctionError, GoValue, List, RuntimeResult};

functions! { FUNCTIONS:
    ["list", "tuple"](..Any) -> List = |call| call.new_list(call.arguments.iter().copied());
    ["append", "mustAppend", "push", "mustPush"](List, Any) -> List = append;
    ["prepend", "mustPrepend"](List, Any) -> List = prepend;
    ["first", "mustFirst"](List) -> Any = |call| Ok(call.list(0).get(0).unwrap_or(GoValue::Nil));
    ["last", "mustLast"](List) -> Any = last;
    ["rest", "mustRest"](List) -> List = |call| all_but_one(call, 1);
    ["initial", "mustInitial"](List) -> List = |call| all_but_one(call, 0);
    ["reverse", "mustReverse"](List) -> List = |call| call.new_list(call.list(0).iter().rev());
    ["compact", "mustCompact"](List) -> List = compact;
    ["uniq", "mustUniq"](List) -> List = unique;
    ["without", "mustWithout"](List, ..Any) -> List = without;
    ["has", "mustHas"](Any, Any) -> Bool = has;
    ["slice", "mustSlice"](List, ..Any) -> List = slice;
    ["concat"](..List) -> List = concat;
    ["chunk", "mustChunk"](Int, List) -> List = chunk;
}

fn append<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.new_list(call.list(0).iter().chain(once(call.argument(1))))
}

fn prepend<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.new_list(once(call.argument(1)).chain(call.list(0).iter()))
}

fn last<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    Ok(call.list(0).iter().next_back().unwrap_or(GoValue::Nil))
}

/// Copies the items in `range` to a new list. The range may reach past the end.
fn copy_range<'a>(call: &Call<'_, 'a>, list: List<'a>, range: Range<usize>) -> CallResult<'a> {
    call.new_list(range.map_while(|index| list.get(index)))
}

/// Drops the first item if `start` is 1, and the last if it is 0.
fn all_but_one<'a>(call: &Call<'_, 'a>, start: usize) -> CallResult<'a> {
    let list = call.list(0);
    if list.is_empty() {
        return Ok(GoValue::List(List::Nil(ElementType::Any)));
    }
    copy_range(call, list, start..start + list.len() - 1)
}

fn compact<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let list = call.list(0);
    call.charge(list.len())?;
    call.new_list(list.iter().filter(|item| item.is_true()))
}

fn unique<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let list = call.list(0);
    call.charge(list.len())?;

    let mut kept = Vec::new();
    for item in list.iter() {
        if !contains(call, kept.iter().copied(), item)? {
            kept.push(item);
        }
    }
    call.new_list(kept)
}

fn without<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let list = call.list(0);
    let unwanted = call.arguments_from(1);
    call.charge(list.len())?;

    let mut kept = Vec::new();
    for item in list.iter() {
        if !contains(call, unwanted.iter().copied(), item)? {
            kept.push(item);
        }
    }
    call.new_list(kept)
}

/// Searches by deep equality, under which the int 1 and the float64 1 differ.
fn contains<'a>(
    call: &Call,
    items: impl Iterator<Item = GoValue<'a>>,
    wanted: GoValue<'a>,
) -> RuntimeResult<bool> {
    for item in items {
        if deep_equal(call, item, wanted, 0)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    match call.argument(1) {
        // Unlike the other functions here, `has` accepts a missing list.
        GoValue::Nil => Ok(GoValue::Bool(false)),
        GoValue::List(list) => contains(call, list.iter(), call.argument(0)).map(GoValue::Bool),
        other => Err(call.wrong_type("a list", other)),
    }
}

fn slice<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let list = call.list(0);
    let length = list.len();
    if length == 0 {
        return Ok(GoValue::Nil);
    }

    let start = call.int(1);
    let end = match call.arguments.get(2) {
        Some(end) => end.to_int(),
        None => length as i64,
    };

    if let Ok(start) = usize::try_from(start)
        && let Ok(end) = usize::try_from(end)
        && let Some(part) = list.slice(start..end)
    {
        return Ok(GoValue::List(part));
    }
    Err(call.error(FunctionError::SliceOutOfRange { start, end, length }))
}

fn concat<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let lists = (0..call.arguments.len()).map(|index| call.list(index));

    // Sprig appends to a nil slice, which stays nil if there is nothing to append.
    if lists.clone().all(List::is_empty) {
        return Ok(GoValue::List(List::Nil(ElementType::Any)));
    }
    call.new_list(lists.flat_map(List::iter))
}

fn chunk<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let size = call.int(0);
    let list = call.list(1);

    if let Ok(step @ 1..) = usize::try_from(size) {
        let starts = (0..list.len()).step_by(step);
        let chunks = starts.map(|start| copy_range(call, list, start..start + step));
        return call.new_typed_list(ElementType::List, chunks);
    }

    // Sprig does not check the size, and its arithmetic happens to work for some negative ones:
    // those that give no chunks at all, or one chunk for a single item.
    let chunk_count = ((list.len() as f64 - 1.0) / size as f64).floor() + 1.0;
    if chunk_count == 0.0 {
        return call.new_typed_list(ElementType::List, []);
    }
    if list.len() == 1 && size < -1 {
        return call.new_typed_list(ElementType::List, [copy_range(call, list, 0..1)]);
    }
    Err(call.error(FunctionError::InvalidChunkSize { size }))
}
