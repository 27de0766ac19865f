//! Sprig's functions for maps. `set`, `unset` and the merges change their first argument in place.

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{ElementType, FunctionError, GoValue, Map, RuntimeResult};

functions! { FUNCTIONS:
    ["dict"](..Any) -> Map = dict;
    ["get"](Map, String) -> Any = |call| Ok(look_up(call).unwrap_or(GoValue::Str("")));
    ["hasKey"](Map, String) -> Bool = |call| Ok(GoValue::Bool(look_up(call).is_some()));
    ["set"](Map, String, Any) -> Map = set;
    ["unset"](Map, String) -> Map = unset;
    ["pluck"](String, ..Map) -> List = pluck;
    // Go returns these two in a random order. Key order is one of the possible ones.
    ["keys"](..Map) -> List = keys;
    ["values"](Map) -> List = values;
    ["pick"](Map, ..String) -> Map = pick;
    ["omit"](Map, ..String) -> Map = omit;
    ["dig"](..Any) -> Any = dig;
    ["merge", "mustMerge"](Map, ..Map) -> Any = |call| merge_all(call, MergeMode::FillEmpty);
    ["mergeOverwrite", "mustMergeOverwrite"](Map, ..Map) -> Any =
        |call| merge_all(call, MergeMode::Overwrite);
    ["deepCopy", "mustDeepCopy"](Any) -> Any = deep_copy;
}

fn dict<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let mut entries = Vec::new();
    for pair in call.arguments.chunks(2) {
        let key = call.stringify(pair[0])?;
        // A final key with no value gets an empty string.
        let value = pair.get(1).copied().unwrap_or(GoValue::Str(""));
        entries.push((key, value));
    }
    call.new_map(entries)
}

fn look_up<'a>(call: &Call<'_, 'a>) -> Option<GoValue<'a>> {
    call.map(0).get(call.text(1))
}

fn set<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.map(0).insert(call, call.text(1), call.argument(2))?;
    Ok(call.argument(0))
}

fn unset<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.map(0).remove(call, call.text(1))?;
    Ok(call.argument(0))
}

/// Returns the maps among the arguments from `start` on.
fn maps_from<'a>(call: &Call<'_, 'a>, start: usize) -> impl Iterator<Item = Map<'a>> {
    call.arguments_from(start)
        .iter()
        .filter_map(|value| value.as_map())
}

/// Returns the keys that follow the map in the arguments.
fn key_arguments<'a>(call: &Call<'_, 'a>) -> impl Iterator<Item = &'a str> {
    call.arguments_from(1).iter().filter_map(|key| key.as_str())
}

/// Returns the value of one key from each map that has it.
fn pluck<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let key = call.text(0);
    call.charge_bytes(key.len() * call.arguments.len())?;
    call.new_list(maps_from(call, 1).filter_map(|map| map.get(key)))
}

fn keys<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let mut keys = Vec::new();
    for map in maps_from(call, 0) {
        for (key, _) in map.entries(call)? {
            keys.push(key);
        }
    }
    call.new_string_list(keys)
}

fn values<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let entries = call.map(0).entries(call)?;
    call.new_list(entries.into_iter().map(|(_, value)| value))
}

fn pick<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let mut entries = Vec::new();
    for key in key_arguments(call) {
        if let Some(value) = call.map(0).get(key) {
            entries.push((key, value));
        }
    }
    call.new_map(entries)
}

fn omit<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let copy = call.new_typed_map(ElementType::Any, call.map(0).entries(call)?)?;
    for key in key_arguments(call) {
        copy.remove(call, key)?;
    }
    Ok(GoValue::Map(copy))
}

/// Follows a path of keys, as in `dig "a" "b" "default" $map`.
fn dig<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let [keys @ .., default, root] = call.arguments else {
        return Err(call.error(FunctionError::TooFewDigArguments));
    };
    if keys.is_empty() {
        return Err(call.error(FunctionError::TooFewDigArguments));
    }

    // Sprig checks the types of all the keys before it uses any.
    if let Some(key) = keys.iter().find(|key| key.as_str().is_none()) {
        return Err(call.wrong_type("a string as a key", *key));
    }

    let mut value = *root;
    for key in keys.iter().filter_map(|key| key.as_str()) {
        let Some(map) = value.as_map() else {
            return Err(call.wrong_type("a map", value));
        };
        match map.get(key) {
            Some(inner) => value = inner,
            None => return Ok(*default),
        }
    }
    Ok(value)
}

fn deep_copy<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let value = call.argument(0);
    if value.is_nil() {
        return Err(call.wrong_type("a value", value));
    }
    value.deep_copy(call, 0)
}

/// What a merge does with a key that the target already has.
#[derive(Clone, Copy, PartialEq)]
enum MergeMode {
    /// The target's value is replaced only if it is empty, which includes `false` and `0`.
    FillEmpty,
    Overwrite,
}

fn merge_all<'a>(call: &Call<'_, 'a>, mode: MergeMode) -> CallResult<'a> {
    let mut target = call.map(0);

    for source in maps_from(call, 1) {
        // A nil target cannot take entries, so the result is a new map.
        if matches!(target, Map::Nil) && !matches!(source, Map::Nil) {
            target = call.new_typed_map(ElementType::Any, Vec::new())?;
        }
        merge(call, target, source, mode, 0)?;
    }
    Ok(GoValue::Map(target))
}

fn merge<'a>(
    call: &Call<'_, 'a>,
    target: Map<'a>,
    source: Map<'a>,
    mode: MergeMode,
    depth: usize,
) -> RuntimeResult<()> {
    let depth = call.descend(depth)?;

    for (key, new) in source.entries(call)? {
        call.charge_bytes(key.len())?;
        let old = target.get(key).unwrap_or(GoValue::Missing);

        let replaces = match (old, new) {
            (_, GoValue::Nil) => mode == MergeMode::Overwrite,
            (GoValue::Map(old @ Map::Built(_)), GoValue::Map(new)) => {
                merge(call, old, new, mode, depth)?;
                old.is_empty()
            }
            _ => mode == MergeMode::Overwrite || !old.is_true(),
        };
        if !replaces {
            continue;
        }

        if target.is_string_map() && !source.is_string_map() {
            return Err(call.error(FunctionError::MergeIntoStringMap));
        }
        target.insert(call, key, new)?;
    }
    Ok(())
}
