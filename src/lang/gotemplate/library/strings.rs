//! Sprig's functions that search, cut and join strings. Positions count bytes, not characters.
//!
//! The string to work on is always the last argument, so that it can be piped in.

use rustc_hash::FxHashSet;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{ElementType, FunctionError, GoValue, List, RuntimeResult};
use crate::lang::gotemplate::{format, text};

functions! { FUNCTIONS:
    ["hello"]() -> String = |_| Ok(GoValue::Str("Hello!"));
    ["toString"](Any) -> String = |call| call.stringify(call.argument(0)).map(GoValue::Str);
    ["toStrings"](Any) -> List = to_strings;
    ["trim"](String) -> String = |call| Ok(GoValue::Str(call.text(0).trim()));
    ["trimAll", "trimall"](String, String) -> String = trim_all;
    ["trimPrefix"](String, String) -> String =
        |call| strip(call, |text, prefix| text.strip_prefix(prefix));
    ["trimSuffix"](String, String) -> String =
        |call| strip(call, |text, suffix| text.strip_suffix(suffix));
    ["contains"](String, String) -> Bool = |call| search(call, |text, part| text.contains(part));
    ["hasPrefix"](String, String) -> Bool =
        |call| search(call, |text, prefix| text.starts_with(prefix));
    ["hasSuffix"](String, String) -> Bool =
        |call| search(call, |text, suffix| text.ends_with(suffix));
    ["trunc"](Int, String) -> String = truncate;
    ["substr"](Int, Int, String) -> String = substring;
    ["repeat"](Int, String) -> String = repeat;
    ["replace"](String, String, String) -> String = replace;
    ["plural"](String, String, Int) -> String = plural;
    ["quote"](..Any) -> String = |call| join_arguments(call, format::quote);
    ["squote"](..Any) -> String = |call| join_arguments(call, |word| format!("'{word}'"));
    ["cat"](..Any) -> String = |call| join_arguments(call, str::to_owned);
    ["join"](String, Any) -> String = join;
    ["sortAlpha"](Any) -> List = sort;
    ["splitList"](String, String) -> List =
        |call| call.new_string_list(split(call, call.text(1), NO_LIMIT)?);
    ["split"](String, String) -> StringMap = |call| split_to_map(call, call.text(1), NO_LIMIT);
    ["splitn"](String, Int, String) -> StringMap =
        |call| split_to_map(call, call.text(2), call.int(1));
}

/// Go reads a negative number of parts as "all of them".
const NO_LIMIT: i64 = -1;

/// A text and a string to find in it, in a form in which Rust's search agrees with Go's.
///
/// Go compares bytes, so an invalid byte can match a part of a valid character. If the needle has
/// such a byte, both strings are stored with one character for each byte.
struct Search<'a> {
    text: &'a str,
    needle: &'a str,
}

impl<'a> Search<'a> {
    /// Prepares to search `text` for the first argument.
    fn new(call: &Call<'_, 'a>, text: &'a str) -> RuntimeResult<Search<'a>> {
        let needle = call.text(0);
        if !text::has_invalid_bytes(needle) {
            return Ok(Search { text, needle });
        }

        Ok(Search {
            text: call.alloc_verbatim(&text::split_into_bytes(text))?,
            needle: call.alloc_verbatim(&text::split_into_bytes(needle))?,
        })
    }
}

/// Turns a part of a [`Search`]'s text back into an ordinary string.
fn rejoin_bytes<'a>(call: &Call<'_, 'a>, part: &'a str) -> RuntimeResult<&'a str> {
    if text::has_invalid_bytes(part) {
        return call.alloc_text(part);
    }
    Ok(part)
}

fn search<'a>(call: &Call<'_, 'a>, is_found: fn(&str, &str) -> bool) -> CallResult<'a> {
    let Search { text, needle } = Search::new(call, call.text(1))?;
    Ok(GoValue::Bool(is_found(text, needle)))
}

fn strip<'a>(call: &Call<'_, 'a>, remove: fn(&'a str, &str) -> Option<&'a str>) -> CallResult<'a> {
    let Search { text, needle } = Search::new(call, call.text(1))?;
    let stripped = remove(text, needle).unwrap_or(text);
    rejoin_bytes(call, stripped).map(GoValue::Str)
}

/// Removes any of the characters in the first argument from both ends of the second.
fn trim_all<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = call.text(1);
    call.charge((call.text(0).len() + text.len()) / 4)?;

    let unwanted: FxHashSet<char> = text::runes(call.text(0)).collect();
    let trimmed = text.trim_matches(|character| unwanted.contains(&text::rune(character)));
    Ok(GoValue::Str(trimmed))
}

/// Keeps a number of bytes from the start, or from the end if the number is negative.
fn truncate<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let count = call.int(0);
    let bytes = text::to_bytes(call.text(1));
    let length = bytes.len().min(count.unsigned_abs() as usize);

    if count < 0 {
        call.new_string_from_bytes(&bytes[bytes.len() - length..])
    } else {
        call.new_string_from_bytes(&bytes[..length])
    }
}

fn substring<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let start = call.int(0);
    let end = call.int(1);
    let bytes = text::to_bytes(call.text(2));
    let length = bytes.len();

    // A negative start means the beginning, and an end out of range means the end of the text.
    // Sprig applies only the first of these that fits, so the two together fail.
    let part = match (usize::try_from(start), usize::try_from(end)) {
        (Ok(start), Ok(end)) => bytes.get(start..end.min(length)),
        (Ok(start), Err(_)) => bytes.get(start..),
        (Err(_), Ok(end)) => bytes.get(..end),
        (Err(_), Err(_)) => None,
    };

    match part {
        Some(part) => call.new_string_from_bytes(part),
        None => Err(call.error(FunctionError::SubstringOutOfRange { start, end, length })),
    }
}

fn repeat<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.new_string(checked_repeat(call, call.text(1), call.int(0))?)
}

/// Repeats text, after checking that the count is not negative and the result not too large.
pub fn checked_repeat(call: &Call, text: &str, count: i64) -> RuntimeResult<String> {
    let Ok(count) = usize::try_from(count) else {
        return Err(call.error(FunctionError::NegativeCount { count }));
    };

    call.check_text_size(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn replace<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let Search { text, needle } = Search::new(call, call.text(2))?;
    call.new_string(checked_replace(call, text, needle, call.text(1))?)
}

/// Replaces every `old` with `new`, after checking that the result is not too large.
pub fn checked_replace(call: &Call, text: &str, old: &str, new: &str) -> RuntimeResult<String> {
    let count = text.matches(old).count();
    call.charge(count)?;

    let kept_bytes = text.len() - count * old.len();
    call.check_text_size(kept_bytes.saturating_add(count.saturating_mul(new.len())))?;
    Ok(text.replace(old, new))
}

fn plural<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let count = call.int(2);
    if count == 1 {
        Ok(call.argument(0))
    } else {
        Ok(call.argument(1))
    }
}

/// Passes each argument that is not nil through `decorate`, and joins the results with spaces.
fn join_arguments<'a>(call: &Call<'_, 'a>, decorate: fn(&str) -> String) -> CallResult<'a> {
    let values = call.arguments.iter().filter(|value| !value.is_nil());

    let mut text = String::new();
    for (index, value) in values.enumerate() {
        if index > 0 {
            text.push(' ');
        }
        text.push_str(&decorate(call.stringify(*value)?));
        call.check_text_size(text.len())?;
    }
    call.new_string(text)
}

/// Converts the items of a list, or else the value itself, to strings. Nil is left out.
fn stringify_items<'a>(call: &Call<'_, 'a>, value: GoValue<'a>) -> RuntimeResult<Vec<&'a str>> {
    match value {
        GoValue::Missing | GoValue::Nil => Ok(Vec::new()),
        GoValue::List(list) => {
            call.charge(list.len())?;
            let items = list.iter().filter(|item| !item.is_nil());
            items.map(|item| call.stringify(item)).collect()
        }
        _ => Ok(vec![call.stringify(value)?]),
    }
}

fn to_strings<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    match call.argument(0) {
        same @ GoValue::List(list) if list.element_type() == ElementType::String => Ok(same),
        other => call.new_string_list(stringify_items(call, other)?),
    }
}

fn join<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let separator = call.text(0);
    let items = stringify_items(call, call.argument(1))?;

    let item_bytes: usize = items.iter().map(|item| item.len()).sum();
    let separator_bytes = separator
        .len()
        .saturating_mul(items.len().saturating_sub(1));
    call.check_text_size(item_bytes.saturating_add(separator_bytes))?;

    call.new_string(items.join(separator))
}

fn sort<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let value = call.argument(0);
    let GoValue::List(list) = value else {
        return call.new_string_list([call.stringify(value)?]);
    };

    let mut items = stringify_items(call, value)?;
    call.charge(items.len() * items.len().max(1).ilog2() as usize / 2)?;
    items.sort_unstable();

    // Sprig sorts a `[]string` in place, which every other reference to that list can see.
    match list {
        List::Built(ElementType::String, cells) => {
            for (cell, item) in cells.iter().zip(items) {
                cell.set(GoValue::Str(item));
            }
            Ok(value)
        }
        List::Nil(ElementType::String) => Ok(value),
        _ => call.new_string_list(items),
    }
}

/// Splits `text` at the first argument into at most `limit` parts, as Go's `strings.SplitN` does.
fn split<'a>(call: &Call<'_, 'a>, text: &'a str, limit: i64) -> RuntimeResult<Vec<&'a str>> {
    let Search { text, needle } = Search::new(call, text)?;
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);

    let mut parts = Vec::new();
    let mut add_part = |part: &'a str| -> RuntimeResult<()> {
        call.charge(4)?;
        parts.push(rejoin_bytes(call, part)?);
        Ok(())
    };

    if needle.is_empty() {
        // An empty separator splits between characters, with no empty parts at the ends.
        for (index, (start, character)) in text.char_indices().take(limit).enumerate() {
            let is_last = index + 1 == limit;
            let end = if is_last {
                text.len()
            } else {
                start + character.len_utf8()
            };
            add_part(&text[start..end])?;
        }
    } else {
        for part in text.splitn(limit, needle) {
            add_part(part)?;
        }
    }
    Ok(parts)
}

/// Splits `text` into a map with the keys `_0`, `_1` and so on.
fn split_to_map<'a>(call: &Call<'_, 'a>, text: &'a str, limit: i64) -> CallResult<'a> {
    let parts = split(call, text, limit)?;
    call.charge(8 * parts.len())?;

    let mut entries = Vec::with_capacity(parts.len());
    for (index, part) in parts.into_iter().enumerate() {
        let key = call.alloc_text(&format!("_{index}"))?;
        entries.push((key, GoValue::Str(part)));
    }
    call.new_typed_map(ElementType::String, entries)
        .map(GoValue::Map)
}
