//! Sprig's map functions. `set`, `unset` and the merges change their first argument in place.

use crate::lang::gotemplate::runtime::{Call, Datum, Element, Map, Outcome};

functions! { FUNCTIONS:
    ["dict"](..Any) -> Map = dict;
    ["get"](Map, String) -> Any = |call| Ok(call.map(0).get(call.text(1)).unwrap_or(Datum::Str("")));
    ["hasKey"](Map, String) -> Bool = |call| Ok(Datum::Bool(call.map(0).get(call.text(1)).is_some()));
    ["set"](Map, String, Any) -> Map = |call| call.map(0).insert(call, call.text(1), call.any(2)).map(|()| call.any(0));
    ["unset"](Map, String) -> Map = |call| call.map(0).remove(call, call.text(1)).map(|()| call.any(0));
    ["pluck"](String, ..Map) -> List = pluck;
    // Go gives these two in a random order, of which key order is one.
    ["keys"](..Map) -> List = keys;
    ["values"](Map) -> List = |call| call.new_list(call.map(0).entries(call)?.into_iter().map(|(_, value)| value));
    ["pick"](Map, ..String) -> Map =
        |call| call.new_map(named_keys(call).filter_map(|key| Some((key, call.map(0).get(key)?))));
    ["omit"](Map, ..String) -> Map = omit;
    ["dig"](..Any) -> Any = dig;
    ["merge", "mustMerge"](Map, ..Map) -> Any = |call| merge_all(call, false);
    ["mergeOverwrite", "mustMergeOverwrite"](Map, ..Map) -> Any = |call| merge_all(call, true);
    ["deepCopy", "mustDeepCopy"](Any) -> Any = deep_copy;
}

fn dict<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let entry = |pair: &[Datum<'a>]| {
        Ok((
            call.stringify(pair[0])?,
            pair.get(1).copied().unwrap_or(Datum::Str("")),
        ))
    };
    call.new_map(
        call.arguments
            .chunks(2)
            .map(entry)
            .collect::<Outcome<Vec<_>>>()?,
    )
}

fn pluck<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge_bytes(call.text(0).len() * call.arguments.len())?;
    call.new_list(
        call.rest(1)
            .iter()
            .filter_map(|map| map.as_map()?.get(call.text(0))),
    )
}

fn keys<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let mut keys = Vec::new();
    for index in 0..call.arguments.len() {
        keys.extend(
            call.map(index)
                .entries(call)?
                .into_iter()
                .map(|(key, _)| Ok(Datum::Str(key))),
        );
    }
    call.try_list(Element::String, keys)
}

fn named_keys<'a>(call: &Call<'_, 'a>) -> impl Iterator<Item = &'a str> {
    call.rest(1).iter().filter_map(|key| key.as_str())
}

fn omit<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let rest = call.table(false, call.map(0).entries(call)?)?;
    named_keys(call).try_for_each(|key| rest.remove(call, key))?;
    Ok(Datum::Map(rest))
}

fn dig<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let Some((keys @ [_, ..], [fallback, root])) = call.arguments.split_last_chunk() else {
        return Err(call.fault("takes keys, a default and a map"));
    };
    if let Some(key) = keys.iter().find(|key| key.as_str().is_none()) {
        return Err(call.needs("a string as a key", *key));
    }
    let mut value = *root;
    for key in keys.iter().filter_map(|key| key.as_str()) {
        match value
            .as_map()
            .ok_or_else(|| call.needs("a map", value))?
            .get(key)
        {
            Some(inner) => value = inner,
            None => return Ok(*fallback),
        }
    }
    Ok(value)
}

fn deep_copy<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    match call.any(0) {
        Datum::Nil => Err(call.needs("a value", Datum::Nil)),
        value => value.deep_copy(call, 0),
    }
}

fn merge_all<'a>(call: &Call<'_, 'a>, overwrite: bool) -> Outcome<Datum<'a>> {
    let mut target = call.map(0);
    for source in (1..call.arguments.len()).map(|index| call.map(index)) {
        if matches!(target, Map::Nil) && !matches!(source, Map::Nil) {
            target = call.table(false, Vec::new())?;
        }
        merge(call, target, source, overwrite, 0)?;
    }
    Ok(Datum::Map(target))
}

/// Without `overwrite`, a value in the target gives way only when it is empty: `false` and `0` do.
fn merge<'a>(
    call: &Call<'_, 'a>,
    target: Map<'a>,
    source: Map<'a>,
    overwrite: bool,
    depth: usize,
) -> Outcome<()> {
    let depth = call.descend(depth)?;
    for (key, new) in source.entries(call)? {
        call.charge_bytes(key.len())?;
        let old = target.get(key).unwrap_or(Datum::Missing);
        let replaces = match (old, new) {
            (_, Datum::Nil) => overwrite,
            (Datum::Map(old @ Map::Built(_)), Datum::Map(new)) => {
                merge(call, old, new, overwrite, depth)?;
                old.is_empty()
            }
            _ => overwrite || !old.is_true(),
        };
        if replaces && target.holds_strings() && !source.holds_strings() {
            return Err(call.fault("cannot merge a map into a map of strings"));
        }
        if replaces {
            target.insert(call, key, new)?;
        }
    }
    Ok(())
}
