//! Go's own functions, except for those in `compare` and `logic`.

use super::url::{self, Component};
use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::output::NoteKind;
use crate::lang::gotemplate::runtime::{FunctionError, GoValue, RuntimeResult};
use crate::lang::gotemplate::{format, text};

functions! { FUNCTIONS:
    ["print"](..Any) -> String = |call| call.new_string(format::print(call, call.arguments)?);
    ["println"](..Any) -> String = println;
    ["printf"](String, ..Any) -> String = printf;
    ["len"](Any) -> Int = length;
    ["index"](Any, ..Any) -> Any = index;
    ["html"](..Any) -> String = |call| escape(call, push_html);
    ["js"](..Any) -> String = |call| escape(call, push_javascript);
    ["urlquery"](..Any) -> String = escape_query;
    // No value that a template can obtain is a function, so `call` always fails.
    ["call"](Any, ..Any) -> Any = |call| Err(call.wrong_type("a function", call.argument(0)));
}

functions! { REPLACED_BY_SPRIG:
    ["slice"](String, ..Int) -> String = slice;
}

const INDEXABLE: &str = "a list, a map or a string";

fn println<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.new_string(format::print_spaced(call, call.arguments)? + "\n")
}

fn printf<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.new_string(format::printf(call, call.text(0), call.arguments_from(1))?)
}

fn slice<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let text = call.text(0);
    let bounds = call.arguments_from(1);

    // A bound may be the length itself, which an index may not.
    let start = match bounds.first() {
        Some(bound) => check_index(call, *bound, text.len() + 1)?,
        None => 0,
    };
    let end = match bounds.get(1) {
        Some(bound) => check_index(call, *bound, text.len() + 1)?,
        None => text.len(),
    };

    match text.get(start..end) {
        Some(part) if bounds.len() <= 2 => call.new_string(part),
        _ => Err(call.wrong_type("a start and an end, in that order", call.argument(0))),
    }
}

fn length<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let length = match call.argument(0) {
        GoValue::Str(text) => text::to_bytes(text).len(),
        GoValue::List(list) => list.len(),
        GoValue::Map(map) => map.len(),
        other => return Err(call.wrong_type("a string, a list or a map", other)),
    };
    Ok(GoValue::Int(length as i64))
}

fn index<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    let mut value = call.argument(0);

    // Go rejects nil even when there are no keys.
    if value.is_nil() {
        return Err(call.wrong_type(INDEXABLE, value));
    }

    for key in call.arguments_from(1) {
        value = index_once(call, value, *key)?;
    }
    Ok(value)
}

fn index_once<'a>(call: &Call, container: GoValue<'a>, key: GoValue) -> CallResult<'a> {
    match container {
        GoValue::Map(map) => {
            let Some(key) = key.as_str() else {
                return Err(call.wrong_type("a string as the key of a map", key));
            };

            // A key that does not exist gives the zero value of the map's element type.
            let zero = if map.is_string_map() {
                GoValue::Str("")
            } else {
                GoValue::Nil
            };
            Ok(map.get(key).unwrap_or(zero))
        }
        GoValue::List(list) => {
            let index = check_index(call, key, list.len())?;
            Ok(list.get(index).unwrap_or(GoValue::Nil))
        }
        GoValue::Str(text) => {
            call.charge_bytes(text.len())?;
            let bytes = text::to_bytes(text);
            let index = check_index(call, key, bytes.len())?;
            Ok(GoValue::Uint8(bytes[index]))
        }
        _ => Err(call.wrong_type(INDEXABLE, container)),
    }
}

/// Returns `key` as an index, or fails unless it is an integer from 0 to just below `length`.
fn check_index(call: &Call, key: GoValue, length: usize) -> RuntimeResult<usize> {
    let Some(index) = key.as_integer() else {
        return Err(call.wrong_type("an int as an index", key));
    };

    match usize::try_from(index) {
        Ok(index) if index < length => Ok(index),
        _ => Err(call.error(FunctionError::IndexOutOfRange { index, length })),
    }
}

/// Prints the arguments of an escaping function. Like an action, these print nil as `<no value>`.
fn text_to_escape(call: &Call) -> RuntimeResult<String> {
    let mut values = call.arguments.to_vec();
    for value in &mut values {
        if value.is_nil() {
            call.note(NoteKind::NoValue);
            *value = GoValue::Str("<no value>");
        }
    }

    let text = format::print(call, &values)?;
    call.charge(text.len() / 2)?;
    Ok(text)
}

fn escape_query<'a>(call: &Call<'_, 'a>) -> CallResult<'a> {
    call.new_string(url::escape(&text_to_escape(call)?, Component::Query))
}

fn escape<'a>(call: &Call<'_, 'a>, push_escaped: fn(&mut String, char)) -> CallResult<'a> {
    let mut escaped = String::new();
    for character in text_to_escape(call)?.chars() {
        push_escaped(&mut escaped, character);
        call.check_text_size(escaped.len())?;
    }
    call.new_string(escaped)
}

fn push_html(out: &mut String, character: char) {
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

fn push_javascript(out: &mut String, character: char) {
    // Go leaves DEL and invalid bytes alone, although they are not printable.
    let is_plain = character == '\x7f'
        || text::invalid_byte(character).is_some()
        || text::is_printable(character);

    match character {
        '\\' | '\'' | '"' => out.extend(['\\', character]),
        _ if is_plain && !"<>&=".contains(character) => out.push(character),
        _ => out.push_str(&format!("\\u{:04X}", u32::from(character))),
    }
}
