//! Writes a value as JSON, with the same bytes as Go.

use std::iter::repeat_n;

use crate::lang::gotemplate::runtime::{GoValue, List, Map, Runtime, RuntimeResult};
use crate::lang::gotemplate::{format, text};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Compact,
    /// One member on each line, indented by two spaces.
    Pretty,
    /// Compact, with `<`, `>` and `&` left unescaped.
    Raw,
}

/// Returns the JSON as a string value, or `None` if some part of `value` has no JSON form.
pub fn encode<'a>(
    runtime: &Runtime<'a>,
    value: GoValue,
    style: Style,
) -> RuntimeResult<Option<GoValue<'a>>> {
    let mut encoder = Encoder {
        runtime,
        style,
        out: String::new(),
        is_encodable: true,
    };
    encoder.write_value(value, 0)?;

    let json = runtime.new_string(encoder.out)?;
    Ok(encoder.is_encodable.then_some(json))
}

struct Encoder<'r, 'a> {
    runtime: &'r Runtime<'a>,
    style: Style,
    out: String,
    /// This turns false at a value such as NaN.
    is_encodable: bool,
}

impl Encoder<'_, '_> {
    fn write_value(&mut self, value: GoValue, depth: usize) -> RuntimeResult<()> {
        self.runtime.descend(depth)?;

        match value {
            GoValue::Missing
            | GoValue::Nil
            | GoValue::List(List::Nil(_))
            | GoValue::Map(Map::Nil) => {
                self.out.push_str("null");
            }
            GoValue::Bool(flag) => self.out.push_str(if flag { "true" } else { "false" }),
            GoValue::Int(number) | GoValue::Int64(number) => self.out.push_str(&number.to_string()),
            GoValue::Uint8(number) => self.out.push_str(&number.to_string()),
            GoValue::Uint64(number) => self.out.push_str(&number.to_string()),
            GoValue::Float(number) if number.is_finite() => {
                self.runtime.charge(4)?;
                self.out.push_str(&format::json_number(number));
            }
            GoValue::Float(_) | GoValue::Complex(..) => self.is_encodable = false,
            GoValue::Str(text) => self.write_string(text)?,
            GoValue::Time(time) => match time.to_rfc3339() {
                Some(text) => self.write_string(&text)?,
                None => self.is_encodable = false,
            },
            GoValue::Version(version) => self.write_string(&version.parsed.to_string())?,
            GoValue::List(list) => self.write_array(list, depth)?,
            GoValue::Map(map) => self.write_object(&map.entries(self.runtime)?, depth)?,
            GoValue::Certificate(certificate) => self.write_object(&certificate.fields(), depth)?,
        }
        self.runtime.check_text_size(self.out.len())
    }

    fn write_array(&mut self, list: List, depth: usize) -> RuntimeResult<()> {
        self.out.push('[');

        for (index, item) in list.iter().enumerate() {
            self.start_member(index, depth + 1);
            self.write_value(item, depth + 1)?;
        }

        if !list.is_empty() {
            self.start_line(depth);
        }
        self.out.push(']');
        Ok(())
    }

    fn write_object(&mut self, entries: &[(&str, GoValue)], depth: usize) -> RuntimeResult<()> {
        self.out.push('{');

        for (index, (key, value)) in entries.iter().enumerate() {
            self.start_member(index, depth + 1);
            self.write_string(key)?;
            self.out.push(':');
            if self.style == Style::Pretty {
                self.out.push(' ');
            }
            self.write_value(*value, depth + 1)?;
        }

        if !entries.is_empty() {
            self.start_line(depth);
        }
        self.out.push('}');
        Ok(())
    }

    fn start_member(&mut self, index: usize, depth: usize) {
        if index > 0 {
            self.out.push(',');
        }
        self.start_line(depth);
    }

    fn start_line(&mut self, depth: usize) {
        if self.style == Style::Pretty {
            self.out.push('\n');
            self.out.extend(repeat_n("  ", depth));
        }
    }

    fn write_string(&mut self, text: &str) -> RuntimeResult<()> {
        self.runtime.charge_bytes(text.len())?;
        self.out.push('"');

        for character in text.chars() {
            match character {
                '"' | '\\' => self.out.extend(['\\', character]),
                '\x08' => self.out.push_str("\\b"),
                '\x0c' => self.out.push_str("\\f"),
                '\n' => self.out.push_str("\\n"),
                '\r' => self.out.push_str("\\r"),
                '\t' => self.out.push_str("\\t"),
                '<' | '>' | '&' if self.style == Style::Raw => self.out.push(character),
                // Besides control characters, Go escapes what is unsafe in HTML and JavaScript.
                ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                    self.runtime.check_text_size(self.out.len())?;
                    self.out
                        .push_str(&format!("\\u{:04x}", u32::from(character)));
                }
                _ if text::invalid_byte(character).is_some() => self.out.push_str("\\ufffd"),
                _ => self.out.push(character),
            }
        }

        self.out.push('"');
        Ok(())
    }
}
