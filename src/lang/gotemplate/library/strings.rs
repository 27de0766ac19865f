//! Searching, cutting and joining strings. Positions count bytes.

use rustc_hash::FxHashSet;

use crate::lang::gotemplate::runtime::{Call, Datum, Element, List, Outcome};
use crate::lang::gotemplate::{format, text};

functions! { FUNCTIONS:
    ["hello"]() -> String = |_| Ok(Datum::Str("Hello!"));
    ["toString"](Any) -> String = |call| call.stringify(call.any(0)).map(Datum::Str);
    ["toStrings"](Any) -> List = to_strings;
    ["trim"](String) -> String = |call| Ok(Datum::Str(call.text(0).trim()));
    ["trimAll", "trimall"](String, String) -> String = trim_all;
    ["trimPrefix"](String, String) -> String = |call| strip(call, |text, prefix| text.strip_prefix(prefix));
    ["trimSuffix"](String, String) -> String = |call| strip(call, |text, suffix| text.strip_suffix(suffix));
    ["contains"](String, String) -> Bool = |call| test(call, |text, part| text.contains(part));
    ["hasPrefix"](String, String) -> Bool = |call| test(call, |text, prefix| text.starts_with(prefix));
    ["hasSuffix"](String, String) -> Bool = |call| test(call, |text, suffix| text.ends_with(suffix));
    ["trunc"](Int, String) -> String = truncate;
    ["substr"](Int, Int, String) -> String = substring;
    ["repeat"](Int, String) -> String = |call| call.string(repeat(call, call.text(1), call.int(0))?);
    ["replace"](String, String, String) -> String = |call| {
        let (text, old) = searchable(call, call.text(2))?;
        call.string(replace(call, text, old, call.text(1))?)
    };
    ["plural"](String, String, Int) -> String = |call| Ok(call.any(usize::from(call.int(2) != 1)));
    ["quote"](..Any) -> String = |call| words(call, format::quote);
    ["squote"](..Any) -> String = |call| words(call, |word| format!("'{word}'"));
    ["cat"](..Any) -> String = |call| words(call, str::to_owned);
    ["join"](String, Any) -> String = join;
    ["sortAlpha"](Any) -> List = sort;
    ["splitList"](String, String) -> List = |call| call.string_list(split(call, call.text(1), -1)?);
    ["split"](String, String) -> StringMap = |call| numbered(call, split(call, call.text(1), -1)?);
    ["splitn"](String, Int, String) -> StringMap = |call| numbered(call, split(call, call.text(2), call.int(1))?);
}

/// The text and the first argument, in a form where searching for the one in the other compares bytes.
fn searchable<'a>(call: &Call<'_, 'a>, text: &'a str) -> Outcome<(&'a str, &'a str)> {
    if !text::has_stray_bytes(call.text(0)) {
        return Ok((text, call.text(0)));
    }
    Ok((
        call.keep_verbatim(&text::scatter(text))?,
        call.keep_verbatim(&text::scatter(call.text(0)))?,
    ))
}

/// Undoes [`searchable`] for a part of its text.
fn mend<'a>(call: &Call<'_, 'a>, part: &'a str) -> Outcome<&'a str> {
    if text::has_stray_bytes(part) {
        call.keep_text(part)
    } else {
        Ok(part)
    }
}

fn test<'a>(call: &Call<'_, 'a>, holds: fn(&str, &str) -> bool) -> Outcome<Datum<'a>> {
    searchable(call, call.text(1)).map(|(text, sought)| Datum::Bool(holds(text, sought)))
}

fn strip<'a>(
    call: &Call<'_, 'a>,
    remove: fn(&'a str, &str) -> Option<&'a str>,
) -> Outcome<Datum<'a>> {
    let (text, unwanted) = searchable(call, call.text(1))?;
    mend(call, remove(text, unwanted).unwrap_or(text)).map(Datum::Str)
}

fn trim_all<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    call.charge((call.text(0).len() + call.text(1).len()) / 4)?;
    let unwanted: FxHashSet<char> = text::runes(call.text(0)).collect();
    Ok(Datum::Str(call.text(1).trim_matches(|character| {
        unwanted.contains(&text::rune(character))
    })))
}

fn truncate<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let bytes = text::to_bytes(call.text(1));
    let kept = bytes.len().min(call.int(0).unsigned_abs() as usize);
    call.string_of_bytes(if call.int(0) < 0 {
        &bytes[bytes.len() - kept..]
    } else {
        &bytes[..kept]
    })
}

fn substring<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let bytes = text::to_bytes(call.text(2));
    let (start, end, length) = (call.int(0), call.int(1), bytes.len());
    let kept = match (usize::try_from(start), usize::try_from(end)) {
        (Err(_), end) => end.ok().and_then(|end| bytes.get(..end)),
        (Ok(start), end) => bytes.get(start..end.unwrap_or(length).min(length)),
    };
    call.string_of_bytes(
        kept.ok_or_else(|| call.fault(format!("cannot take {start} to {end} of {length} bytes")))?,
    )
}

pub fn repeat(call: &Call, text: &str, count: i64) -> Outcome<String> {
    let count = usize::try_from(count)
        .map_err(|_| call.fault(format!("cannot take the negative count {count}")))?;
    call.allow_text(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

pub fn replace(call: &Call, text: &str, old: &str, new: &str) -> Outcome<String> {
    let count = text.matches(old).count();
    call.charge(count)?;
    call.allow_text(
        (text.len() - count * old.len()).saturating_add(count.saturating_mul(new.len())),
    )?;
    Ok(text.replace(old, new))
}

/// The arguments that are not nil, each dressed, with spaces between.
fn words<'a>(call: &Call<'_, 'a>, dress: fn(&str) -> String) -> Outcome<Datum<'a>> {
    let mut text = String::new();
    for (index, value) in call
        .arguments
        .iter()
        .filter(|value| !value.is_nil())
        .enumerate()
    {
        text.extend([
            if index > 0 { " " } else { "" },
            &dress(call.stringify(*value)?),
        ]);
        call.allow_text(text.len())?;
    }
    call.string(text)
}

/// The items of a list, or the value itself, as strings. Nil is left out.
fn strings<'a>(call: &Call<'_, 'a>, value: Datum<'a>) -> Outcome<Vec<&'a str>> {
    match value {
        Datum::List(list) => {
            call.charge(list.len())?;
            list.iter()
                .filter(|item| !item.is_nil())
                .map(|item| call.stringify(item))
                .collect()
        }
        _ if value.is_nil() => Ok(Vec::new()),
        _ => Ok(vec![call.stringify(value)?]),
    }
}

fn to_strings<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    match call.any(0) {
        Datum::List(list) if list.element() == Element::String => Ok(call.any(0)),
        other => call.string_list(strings(call, other)?),
    }
}

fn join<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let (separator, items) = (call.text(0), strings(call, call.any(1))?);
    call.allow_text(
        items
            .iter()
            .map(|item| item.len() + separator.len())
            .sum::<usize>()
            .saturating_sub(separator.len()),
    )?;
    call.string(items.join(separator))
}

fn sort<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let Datum::List(list) = call.any(0) else {
        return call.string_list([call.stringify(call.any(0))?]);
    };
    let mut items = strings(call, call.any(0))?;
    call.charge(items.len() * items.len().max(1).ilog2() as usize / 2)?;
    items.sort_unstable();
    match list {
        List::Built(Element::String, cells) => cells
            .iter()
            .zip(items)
            .for_each(|(cell, item)| cell.set(Datum::Str(item))),
        List::Nil(Element::String) => {}
        _ => return call.string_list(items),
    }
    Ok(call.any(0))
}

/// Cuts at the first argument into at most `most` parts, or all of them if that is negative.
fn split<'a>(call: &Call<'_, 'a>, text: &'a str, most: i64) -> Outcome<Vec<&'a str>> {
    let ((text, separator), most) = (
        searchable(call, text)?,
        usize::try_from(most).unwrap_or(usize::MAX),
    );
    let keep = |part| call.charge(4).and_then(|()| mend(call, part));
    if !separator.is_empty() {
        return text.splitn(most, separator).map(keep).collect();
    }
    let characters = text.char_indices().take(most).enumerate();
    let end = |index, start, first: char| {
        if index + 1 == most {
            text.len()
        } else {
            start + first.len_utf8()
        }
    };
    characters
        .map(|(index, (start, first))| keep(&text[start..end(index, start, first)]))
        .collect()
}

fn numbered<'a>(call: &Call<'_, 'a>, parts: Vec<&'a str>) -> Outcome<Datum<'a>> {
    call.charge(8 * parts.len())?;
    let entry = |(index, part)| Ok((call.keep_text(&format!("_{index}"))?, Datum::Str(part)));
    call.table(
        true,
        parts
            .into_iter()
            .enumerate()
            .map(entry)
            .collect::<Outcome<_>>()?,
    )
    .map(Datum::Map)
}
