//! Reads JSON into a value, accepting what Go accepts.

use serde_json::Value as Json;

use crate::lang::gotemplate::call::{Call, CallResult};
use crate::lang::gotemplate::runtime::{ElementType, GoValue, RuntimeError, RuntimeResult};
use crate::lang::gotemplate::text;

/// The deepest nesting that serde_json reads. Go reads deeper.
const MAX_DEPTH: usize = 127;

/// The length of an escape such as `\ud83d`.
const UNICODE_ESCAPE_LENGTH: usize = 6;

/// Parses the first argument. Returns `None` if it is not JSON.
pub fn decode<'a>(call: &Call<'_, 'a>) -> RuntimeResult<Option<GoValue<'a>>> {
    // The parsed tree can take about eighty times the space of its text.
    call.charge(4 * call.text(0).len())?;

    let mut json = text::into_lossy(call.text(0).to_owned());
    replace_lone_surrogates(&mut json);

    match serde_json::from_str(&json) {
        Ok(parsed) => to_go_value(call, &parsed).map(Some),
        // Go might accept this text, so it must not be treated as malformed.
        Err(_) if is_too_deep(&json) => Err(RuntimeError::JsonTooDeep {
            function: call.name,
        }
        .into()),
        Err(_) => Ok(None),
    }
}

/// Returns whether more than [`MAX_DEPTH`] arrays and objects are open at any point.
fn is_too_deep(json: &str) -> bool {
    let mut depth = 0_usize;
    let mut in_string = false;

    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            // The character after a backslash cannot end the string.
            b'\\' => {
                bytes.next();
            }
            b'[' | b'{' if !in_string => depth += 1,
            b']' | b'}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_DEPTH {
            return true;
        }
    }
    false
}

/// Replaces each escape for half of a UTF-16 pair with U+FFFD, as Go does. serde_json rejects them.
fn replace_lone_surrogates(json: &mut String) {
    let mut position = 0;

    while let Some(rest) = json.as_bytes().get(position..)
        && let Some(offset) = memchr::memchr(b'\\', rest)
    {
        let start = position + offset;
        let end = start + UNICODE_ESCAPE_LENGTH;

        position = match (escaped_code_unit(json, start), escaped_code_unit(json, end)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => end + UNICODE_ESCAPE_LENGTH,
            (Some(0xD800..0xE000), _) => {
                json.replace_range(start..end, r"\ufffd");
                end
            }
            // The escaped character is skipped too, because it may be another backslash.
            _ => start + 2,
        };
    }
}

/// Returns the UTF-16 code unit of the `\u` escape at `start`, if there is one.
fn escaped_code_unit(json: &str, start: usize) -> Option<u16> {
    let escape = json.get(start..start + UNICODE_ESCAPE_LENGTH)?;
    u16::from_str_radix(escape.strip_prefix(r"\u")?, 16).ok()
}

fn to_go_value<'a>(call: &Call<'_, 'a>, json: &Json) -> CallResult<'a> {
    match json {
        Json::Null => Ok(GoValue::Nil),
        Json::Bool(flag) => Ok(GoValue::Bool(*flag)),
        Json::Number(number) => Ok(GoValue::Float(number.as_f64().unwrap_or(0.0))),
        Json::String(text) => call.new_string(text),
        Json::Array(items) => {
            let values = items.iter().map(|item| to_go_value(call, item));
            call.new_typed_list(ElementType::Any, values)
        }
        Json::Object(object) => {
            let mut entries = Vec::with_capacity(object.len());
            for (key, value) in object {
                entries.push((call.alloc_text(key)?, to_go_value(call, value)?));
            }
            call.new_map(entries)
        }
    }
}
