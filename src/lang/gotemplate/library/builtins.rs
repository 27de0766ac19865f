//! Go's own functions, but for comparisons and logic. Sprig replaces `slice`.

use super::url::{self, Part};
use crate::lang::gotemplate::runtime::{Call, Datum, Outcome};
use crate::lang::gotemplate::{NoteKind, format, text};

functions! { FUNCTIONS:
    ["print"](..Any) -> String = |call| call.string(format::print(call, call.arguments)?);
    ["println"](..Any) -> String = |call| call.string(format::print_spaced(call, call.arguments)? + "\n");
    ["printf"](String, ..Any) -> String = |call| call.string(format::printf(call, call.text(0), call.rest(1))?);
    ["len"](Any) -> Int = length;
    ["index"](Any, ..Any) -> Any = index;
    ["html"](..Any) -> String = |call| escape(call, html);
    ["js"](..Any) -> String = |call| escape(call, javascript);
    ["urlquery"](..Any) -> String = |call| call.string(url::escape(&printed(call)?, Part::Query));
    // No value that a template can get hold of is a function.
    ["call"](Any, ..Any) -> Any = |call| Err(call.needs("a function", call.any(0)));
}

functions! { REPLACED:
    ["slice"](String, ..Int) -> String = slice;
}

fn slice<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let text = call.text(0);
    let bound = |index: usize, usual| {
        call.rest(1)
            .get(index)
            .map_or(Ok(usual), |it| position(call, *it, text.len() + 1))
    };
    let part = text
        .get(bound(0, 0)?..bound(1, text.len())?)
        .filter(|_| call.rest(1).len() <= 2);
    call.string(part.ok_or_else(|| call.needs("a start and an end, in that order", call.any(0)))?)
}

fn length<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let length = match call.any(0) {
        Datum::Str(text) => text::to_bytes(text).len(),
        Datum::List(list) => list.len(),
        Datum::Map(map) => map.len(),
        other => return Err(call.needs("a string, a list or a map", other)),
    };
    Ok(Datum::Int(length as i64))
}

fn index<'a>(call: &Call<'_, 'a>) -> Outcome<Datum<'a>> {
    let unfit = |found| call.needs("a list, a map or a string", found);
    if call.any(0).is_nil() {
        return Err(unfit(call.any(0)));
    }
    call.rest(1)
        .iter()
        .try_fold(call.any(0), |holder, key| match holder {
            Datum::Map(map) => {
                let key = key
                    .as_str()
                    .ok_or_else(|| call.needs("a string as the key of a map", *key))?;
                Ok(map.get(key).unwrap_or(if map.holds_strings() {
                    Datum::Str("")
                } else {
                    Datum::Nil
                }))
            }
            Datum::List(list) => Ok(list
                .get(position(call, *key, list.len())?)
                .unwrap_or(Datum::Nil)),
            Datum::Str(text) => {
                call.charge_bytes(text.len())?;
                let bytes = text::to_bytes(text);
                Ok(Datum::Uint8(bytes[position(call, *key, bytes.len())?]))
            }
            _ => Err(unfit(holder)),
        })
}

fn position(call: &Call, key: Datum, length: usize) -> Outcome<usize> {
    let index = key
        .as_integer()
        .ok_or_else(|| call.needs("an int as a position", key))?;
    let position = usize::try_from(index)
        .ok()
        .filter(|position| *position < length);
    position.ok_or_else(|| {
        call.fault(format!(
            "finds no position {index} in a value of length {length}"
        ))
    })
}

/// The escapers print a missing value as an action does.
fn printed(call: &Call) -> Outcome<String> {
    let mut values = call.arguments.to_vec();
    for value in values.iter_mut().filter(|value| value.is_nil()) {
        call.note(NoteKind::NoValue);
        *value = Datum::Str("<no value>");
    }
    let text = format::print(call, &values)?;
    call.charge(text.len() / 2).map(|()| text)
}

fn escape<'a>(call: &Call<'_, 'a>, push: fn(&mut String, char)) -> Outcome<Datum<'a>> {
    let mut escaped = String::new();
    for character in printed(call)?.chars() {
        push(&mut escaped, character);
        call.allow_text(escaped.len())?;
    }
    call.string(escaped)
}

fn html(out: &mut String, character: char) {
    match character {
        '\0' => out.push(char::REPLACEMENT_CHARACTER),
        '"' => out.push_str("&#34;"),
        '\'' => out.push_str("&#39;"),
        '&' => out.push_str("&amp;"),
        '<' => out.push_str("&lt;"),
        '>' => out.push_str("&gt;"),
        _ => out.push(character),
    }
}

fn javascript(out: &mut String, character: char) {
    let is_plain = character == '\x7f'
        || text::stray_byte(character).is_some()
        || text::is_printable(character);
    match character {
        '\\' | '\'' | '"' => out.extend(['\\', character]),
        _ if is_plain && !"<>&=".contains(character) => out.push(character),
        _ => out.push_str(&format!("\\u{:04X}", u32::from(character))),
    }
}
