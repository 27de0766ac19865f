//! YAML that Kubernetes reads back unchanged.
//!
//! serde_yaml chooses the style of each string that is more than a word. The layout is ours, because a fleet has very
//! many small maps, and because serde_yaml leaves `no`, `on` and `1_000` unquoted, which YAML 1.1 reads as other types.

use std::cell::RefCell;
use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::scalar;
use crate::value::{Text, Value};

pub fn to_string(value: &Value) -> String {
    let mut text = String::new();
    write_block(&mut text, value, 0);
    text
}

/// Writes from the current position, which is at `indent`, to the end of the value's last line.
pub fn write_block(out: &mut String, value: &Value, indent: usize) {
    let start_line = |out: &mut String, position: usize| {
        out.extend(std::iter::repeat_n(
            ' ',
            if position > 0 { indent } else { 0 },
        ))
    };
    match value {
        Value::Map(map) if !map.is_empty() => {
            for (position, (key, field)) in map.iter().enumerate() {
                start_line(out, position);
                write_key(out, key, indent);
                write_after_key(out, field, indent);
            }
        }
        Value::List(items) if !items.is_empty() => {
            for (position, item) in items.iter().enumerate() {
                start_line(out, position);
                out.push_str("- ");
                if is_collection(item) {
                    write_block(out, item, indent + 2)
                } else {
                    write_scalar(out, item, indent)
                }
            }
        }
        _ => write_scalar(out, value, indent),
    }
}

/// Writes what follows the colon of a key that stands at `indent`.
pub fn write_after_key(out: &mut String, value: &Value, indent: usize) {
    if !is_collection(value) {
        out.push(' ');
        return write_scalar(out, value, indent);
    }
    let inner = if value.as_map().is_some() {
        indent + 2
    } else {
        indent
    };
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', inner));
    write_block(out, value, inner);
}

fn is_collection(value: &Value) -> bool {
    matches!(value, Value::Map(_) | Value::List(_)) && value.is_truthy()
}

fn write_key(out: &mut String, key: &Text, indent: usize) {
    /// YAML takes no longer key without a `?` before it.
    const LONGEST: usize = 1000;
    let written = if is_word(key) {
        None
    } else {
        Some(inline(&Value::Str(key.clone())))
    };
    let _ = match written.as_deref().unwrap_or(key) {
        long if long.len() > LONGEST => write!(out, "? {long}\n{:indent$}:", ""),
        short => write!(out, "{short}:"),
    };
}

/// `indent` is that of the key or the dash before it.
fn write_scalar(out: &mut String, value: &Value, indent: usize) {
    match value {
        Value::Str(text) if is_word(text) => out.push_str(text),
        Value::Str(text) => {
            for (position, line) in styled(text).split('\n').enumerate() {
                if position > 0 {
                    out.push('\n');
                    out.extend(std::iter::repeat_n(
                        ' ',
                        if line.is_empty() { 0 } else { indent },
                    ));
                }
                out.push_str(line);
            }
        }
        _ => _ = write!(out, "{value}"),
    }
    out.push('\n');
}

/// A string as it stands after a key at the left margin.
fn styled(text: &Text) -> Text {
    const MAX_KEPT: usize = 256;
    thread_local! {
        static RECENT: RefCell<FxHashMap<Text, Text>> = RefCell::default();
    }
    let style = || -> Text {
        // A block cannot move to another indentation with these.
        if text.ends_with("\n\n")
            || text == "\n"
            || text.contains(['\u{85}', '\u{2028}', '\u{2029}'])
        {
            return inline(&Value::Str(text.clone())).into();
        }
        if !text.contains(['\n', '\''])
            && (scalar::typed(text).is_some() || text == "<<" || text == "=")
        {
            return format!("'{text}'").into();
        }
        let entry =
            serde_yaml::to_string(&std::collections::BTreeMap::from([("k", text.as_str())]))
                .unwrap_or_default();
        entry
            .strip_prefix("k: ")
            .and_then(|rest| rest.strip_suffix('\n'))
            .unwrap_or_default()
            .into()
    };
    RECENT.with_borrow_mut(|recent| {
        if recent.len() == MAX_KEPT {
            recent.clear();
        }
        recent.entry(text.clone()).or_insert_with(style).clone()
    })
}

/// A value on one line, for use inside hand-written YAML.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Str(text) if is_word(text) => text.to_string(),
        // YAML reads JSON, apart from these characters.
        _ => value
            .to_string()
            .chars()
            .fold(String::new(), |mut text, c| {
                match c.is_control()
                    || matches!(
                        c,
                        '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
                    ) {
                    true => text.push_str(&format!("\\u{:04x}", c as u32)),
                    false => text.push(c),
                }
                text
            }),
    }
}

/// The same with YAML's own brackets and spaces.
pub fn flow(value: &Value) -> String {
    let entry = |(key, value): (&Text, &Value)| {
        format!("{}: {}", inline(&Value::Str(key.clone())), flow(value))
    };
    match value {
        Value::Map(map) => format!(
            "{{{}}}",
            map.iter().map(entry).collect::<Vec<_>>().join(", ")
        ),
        Value::List(items) => format!(
            "[{}]",
            items.iter().map(flow).collect::<Vec<_>>().join(", ")
        ),
        scalar => inline(scalar),
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c))
        && scalar::typed(text).is_none()
}
