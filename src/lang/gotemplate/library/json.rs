//! JSON as Go's `encoding/json` writes and reads it.

use serde_json::Value as Json;

use crate::lang::gotemplate::runtime::{Call, Datum, Element, Fault, List, Map, Outcome};
use crate::lang::gotemplate::{format, text};

functions! { FUNCTIONS:
    ["toJson"](Any) -> String = |call| Ok(encode(call, Style::Compact)?.unwrap_or(Datum::Str("")));
    ["toPrettyJson"](Any) -> String = |call| Ok(encode(call, Style::Pretty)?.unwrap_or(Datum::Str("")));
    ["mustToJson"](Any) -> String = |call| must_encode(call, Style::Compact);
    ["mustToPrettyJson"](Any) -> String = |call| must_encode(call, Style::Pretty);
    ["toRawJson", "mustToRawJson"](Any) -> String = |call| must_encode(call, Style::Raw);
    ["fromJson"](String) -> Any = |call| Ok(decode(call)?.unwrap_or(Datum::Nil));
    ["mustFromJson"](String) -> Any = |call| decode(call)?.ok_or_else(|| call.fault("gets text that is not JSON"));
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Compact,
    Pretty,
    /// Compact, with `<`, `>` and `&` left as they are.
    Raw,
}

fn must_encode<'a>(call: &Call<'_, 'a>, style: Style) -> Outcome<Datum<'a>> {
    encode(call, style)?.ok_or_else(|| call.fault("gets a value that JSON cannot hold"))
}

fn encode<'a>(call: &Call<'_, 'a>, style: Style) -> Outcome<Option<Datum<'a>>> {
    let mut encoder = Encoder {
        call,
        style,
        out: String::new(),
        encodable: true,
    };
    encoder.value(call.any(0), 0)?;
    let text = call.string(encoder.out)?;
    Ok(encoder.encodable.then_some(text))
}

struct Encoder<'e, 'a> {
    call: &'e Call<'e, 'a>,
    style: Style,
    out: String,
    encodable: bool,
}

impl Encoder<'_, '_> {
    fn value(&mut self, value: Datum, depth: usize) -> Outcome<()> {
        self.call.descend(depth)?;
        match value {
            Datum::Missing | Datum::Nil | Datum::List(List::Nil(_)) | Datum::Map(Map::Nil) => {
                self.out.push_str("null")
            }
            Datum::Bool(flag) => self.out.push_str(if flag { "true" } else { "false" }),
            Datum::Int(_) | Datum::Int64(_) | Datum::Uint8(_) | Datum::Uint64(_) => {
                self.out
                    .push_str(&value.as_integer().unwrap_or(0).to_string());
            }
            Datum::Float(number) if number.is_finite() => {
                self.call.charge(4)?;
                self.out.push_str(&format::json_number(number));
            }
            Datum::Float(_) | Datum::Complex(..) => self.encodable = false,
            Datum::Str(text) => self.string(text)?,
            Datum::Time(time) => match time.to_rfc3339() {
                Some(text) => self.string(&text)?,
                None => self.encodable = false,
            },
            Datum::Version(version) => self.string(&version.parsed.to_string())?,
            Datum::List(list) => {
                self.members(['[', ']'], list.iter().map(|item| (None, item)), depth)?
            }
            Datum::Map(map) => {
                let entries = map.entries(self.call)?.into_iter();
                self.members(
                    ['{', '}'],
                    entries.map(|(key, value)| (Some(key), value)),
                    depth,
                )?;
            }
            Datum::Certificate(certificate) => {
                let fields = [
                    (Some("Cert"), Datum::Str(certificate.cert)),
                    (Some("Key"), Datum::Str(certificate.key)),
                ];
                self.members(['{', '}'], fields.into_iter(), depth)?;
            }
        }
        self.call.allow_text(self.out.len())
    }

    fn members<'d>(
        &mut self,
        [open, close]: [char; 2],
        members: impl Iterator<Item = (Option<&'d str>, Datum<'d>)>,
        depth: usize,
    ) -> Outcome<()> {
        self.out.push(open);
        let mut any = false;
        for (key, value) in members {
            if std::mem::replace(&mut any, true) {
                self.out.push(',');
            }
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.string(key)?;
                self.out.push_str(if self.style == Style::Pretty {
                    ": "
                } else {
                    ":"
                });
            }
            self.value(value, depth + 1)?;
        }
        if any {
            self.new_line(depth);
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) {
        if self.style == Style::Pretty {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }

    fn string(&mut self, text: &str) -> Outcome<()> {
        self.call.charge_bytes(text.len())?;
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
                ..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                    self.call.allow_text(self.out.len())?;
                    self.out
                        .push_str(&format!("\\u{:04x}", u32::from(character)));
                }
                _ if text::stray_byte(character).is_some() => self.out.push_str("\\ufffd"),
                _ => self.out.push(character),
            }
        }
        self.out.push('"');
        Ok(())
    }
}

fn decode<'a>(call: &Call<'_, 'a>) -> Outcome<Option<Datum<'a>>> {
    // The parsed tree can take some eighty times the room of its text.
    call.charge(4 * call.text(0).len())?;
    match serde_json::from_str(&replace_lone_surrogates(text::finish(
        call.text(0).to_owned(),
    ))) {
        Ok(json) => adopt(call, &json).map(Some),
        Err(error) if error.to_string().starts_with("recursion limit") => Err(Fault::limit(
            format!("`{}` gets JSON that nests too deeply", call.name),
        )),
        Err(_) => Ok(None),
    }
}

/// Go reads half of a UTF-16 pair as U+FFFD, where serde_json refuses it.
fn replace_lone_surrogates(mut json: String) -> String {
    let unit = |json: &str, at: usize| {
        u16::from_str_radix(json.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok()
    };
    let mut at = 0;
    while let Some(offset) = json
        .as_bytes()
        .get(at..)
        .and_then(|rest| memchr::memchr(b'\\', rest))
    {
        at += offset;
        match (unit(&json, at), unit(&json, at + 6)) {
            (Some(0xD800..0xDC00), Some(0xDC00..0xE000)) => at += 6,
            (Some(0xD800..0xE000), _) => json.replace_range(at + 2..at + 6, "fffd"),
            _ => {}
        }
        at += 2;
    }
    json
}

fn adopt<'a>(call: &Call<'_, 'a>, json: &Json) -> Outcome<Datum<'a>> {
    match json {
        Json::Null => Ok(Datum::Nil),
        Json::Bool(flag) => Ok(Datum::Bool(*flag)),
        Json::Number(number) => Ok(Datum::Float(number.as_f64().unwrap_or(0.0))),
        Json::String(text) => call.string(text),
        Json::Array(items) => {
            call.try_list(Element::Any, items.iter().map(|item| adopt(call, item)))
        }
        Json::Object(map) => {
            let entries = map
                .iter()
                .map(|(key, value)| Ok((call.keep_text(key)?, adopt(call, value)?)));
            call.new_map(entries.collect::<Outcome<Vec<_>>>()?)
        }
    }
}
