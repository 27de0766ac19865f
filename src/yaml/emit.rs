//! Writes values as YAML that Kubernetes reads back unchanged.
//!
//! serde_yaml chooses the style of each string that is more than a simple word. The layout is done
//! here, because a fleet has very many small maps, and because serde_yaml does not quote `no`, `on`
//! and `1_000`, which YAML 1.1 reads as booleans and a number.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::iter;

use rustc_hash::FxHashMap;

use super::scalar::{self, MAX_IMPLICIT_KEY_BYTES};
use crate::value::{Text, Value};

/// How many formatted strings each thread remembers.
const MAX_CACHED_STRINGS: usize = 256;

/// Formats a value as a YAML document in block style.
pub fn to_string(value: &Value) -> String {
    let mut text = String::new();
    write_block(&mut text, value, 0);
    text
}

/// Writes a value in block style, up to and including its last line break.
///
/// The caller has already written the first `indent` characters of the first line.
pub fn write_block(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Map(map) if !map.is_empty() => {
            for (position, (key, field)) in map.iter().enumerate() {
                if position > 0 {
                    write_indent(out, indent);
                }
                write_key(out, key, indent);
                write_after_key(out, field, indent);
            }
        }
        Value::List(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                if position > 0 {
                    write_indent(out, indent);
                }
                out.push_str("- ");
                if has_children(item) {
                    write_block(out, item, indent + 2);
                } else {
                    write_scalar(out, item, indent);
                }
            }
        }
        _ => write_scalar(out, value, indent),
    }
}

/// Writes the value that follows the colon of a key. `indent` is the indentation of the key.
pub fn write_after_key(out: &mut String, value: &Value, indent: usize) {
    if !has_children(value) {
        out.push(' ');
        write_scalar(out, value, indent);
        return;
    }

    // As in kubectl's output, the dashes of a list line up with its key.
    let child_indent = match value {
        Value::Map(_) => indent + 2,
        _ => indent,
    };
    out.push('\n');
    write_indent(out, child_indent);
    write_block(out, value, child_indent);
}

/// Formats a value on one line, for use inside hand-written YAML. Collections are written as JSON.
pub fn inline(value: &Value) -> String {
    if let Value::Str(text) = value
        && is_simple_word(text)
    {
        return text.to_string();
    }

    let mut escaped = String::new();
    for character in value.to_string().chars() {
        if needs_escape_in_yaml(character) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Formats a value on one line in YAML's flow style, such as `{name: a, ports: [80, 443]}`.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub fn flow(value: &Value) -> String {
    match value {
        Value::Map(map) => {
            let entries: Vec<String> = map
                .iter()
                .map(|(key, value)| format!("{}: {}", inline_string(key), flow(value)))
                .collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::List(items) => {
            let items: Vec<String> = items.iter().map(flow).collect();
            format!("[{}]", items.join(", "))
        }
        scalar => inline(scalar),
    }
}

fn inline_string(text: &Text) -> String {
    inline(&Value::Str(text.clone()))
}

/// Whether a character may appear unescaped in JSON but not in YAML, which otherwise reads JSON.
fn needs_escape_in_yaml(character: char) -> bool {
    character.is_control()
        || matches!(
            character,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}

fn has_children(value: &Value) -> bool {
    match value {
        Value::Map(map) => !map.is_empty(),
        Value::List(items) => !items.is_empty(),
        _ => false,
    }
}

/// Whether a string can be written without quotes in any context.
fn is_simple_word(text: &str) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte);
    text.as_bytes().first().is_some_and(u8::is_ascii_alphabetic)
        && text.bytes().all(is_allowed)
        && scalar::typed(text).is_none()
}

fn write_indent(out: &mut String, indent: usize) {
    out.extend(iter::repeat_n(' ', indent));
}

/// Writes a key and its colon.
fn write_key(out: &mut String, key: &Text, indent: usize) {
    let quoted;
    let key = if is_simple_word(key) {
        key.as_str()
    } else {
        quoted = inline_string(key);
        quoted.as_str()
    };

    if key.len() > MAX_IMPLICIT_KEY_BYTES {
        out.push_str("? ");
        out.push_str(key);
        out.push('\n');
        write_indent(out, indent);
    } else {
        out.push_str(key);
    }
    out.push(':');
}

/// Writes a scalar or an empty collection. `indent` is that of the key or the dash before it.
fn write_scalar(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Str(text) if is_simple_word(text) => out.push_str(text),
        Value::Str(text) => {
            for (position, line) in format_string_cached(text).split('\n').enumerate() {
                if position > 0 {
                    out.push('\n');
                    if !line.is_empty() {
                        write_indent(out, indent);
                    }
                }
                out.push_str(line);
            }
        }
        _ => {
            // Writing to a `String` cannot fail.
            let _ = write!(out, "{value}");
        }
    }
    out.push('\n');
}

/// Calls [`format_string`], and remembers recent results.
///
/// Setting up serde_yaml for one string costs far more than writing it, and `render` prints the
/// same commands and file contents for every Cluster of a fleet.
fn format_string_cached(text: &Text) -> Text {
    thread_local! {
        static CACHE: RefCell<FxHashMap<Text, Text>> = RefCell::default();
    }

    CACHE.with_borrow_mut(|cache| {
        if cache.len() == MAX_CACHED_STRINGS {
            cache.clear();
        }
        let formatted = cache
            .entry(text.clone())
            .or_insert_with(|| format_string(text));
        formatted.clone()
    })
}

/// Formats a string as it would be written after a key that is not indented.
fn format_string(text: &Text) -> Text {
    // A block scalar with trailing blank lines or Unicode line breaks cannot be indented again.
    let has_unicode_line_break = text.contains(['\u{85}', '\u{2028}', '\u{2029}']);
    if text.ends_with("\n\n") || text == "\n" || has_unicode_line_break {
        return inline_string(text).into();
    }

    // serde_yaml follows YAML 1.2, so it would not quote what only YAML 1.1 gives a meaning.
    let has_other_meaning = scalar::typed(text).is_some() || text == "<<" || text == "=";
    if has_other_meaning && !text.contains(['\n', '\'']) {
        return format!("'{text}'").into();
    }

    let mapping = BTreeMap::from([("k", text.as_str())]);
    let document = serde_yaml::to_string(&mapping).unwrap_or_default();
    let value = document
        .strip_prefix("k: ")
        .and_then(|rest| rest.strip_suffix('\n'));
    value.unwrap_or_default().into()
}
