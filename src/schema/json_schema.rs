//! A variable's schema as JSON Schema, draft 7, for editors. It accepts whatever the webhook accepts, so a keyword
//! that would mean more there is left out.

use serde_json::{Map as Keywords, Value as Json, json};

use super::constraints::{BOUNDS, COUNTS, JUNCTORS};
use super::{Schema, Type};
use crate::value::{Value, placeholder};

/// The formats that JSON Schema and Kubernetes agree on.
const FORMATS: [&str; 3] = ["date", "date-time", "ipv6"];

/// How a schema takes `${NAME}` in a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Placeholders {
    Text,
    /// It is an unknown value of any type.
    Accepted,
}

impl Placeholders {
    pub fn around(self, schema: Json) -> Json {
        match self {
            Placeholders::Text => schema,
            Placeholders::Accepted => string_or(r"\$\{", schema),
        }
    }
}

/// Accepts a string that matches a pattern, and holds all else to `schema`, with its errors. Editors do not look under
/// `else` for values to offer, so those are repeated as examples.
pub fn string_or(pattern: &str, schema: Json) -> Json {
    let listed = ["enum", "examples"]
        .into_iter()
        .filter_map(|name| schema.get(name)?.as_array())
        .flatten();
    let mut offered: Vec<Json> = listed
        .chain(schema.get("default"))
        .filter(|it| !it.is_null())
        .cloned()
        .collect();
    if schema["type"] == "boolean" || schema["type"][0] == "boolean" {
        offered = vec![true.into(), false.into()];
    }
    let mut either = json!({"if": {"type": "string", "pattern": pattern}, "else": schema});
    if !offered.is_empty() {
        either["examples"] = offered.into();
    }
    either
}

impl Schema {
    /// The schema of a value as it is written, before defaulting.
    pub fn to_json_schema(&self, placeholders: Placeholders) -> Json {
        placeholders.around(Json::Object(self.converted(false, placeholders)))
    }

    /// `open` says that a list around the value keeps the unknown fields of its items.
    fn converted(&self, open: bool, placeholders: Placeholders) -> Keywords<String, Json> {
        let open = open || self.open;
        let mut keywords = restrictions(&self.keywords);
        let holds_values = !matches!(
            self.kind,
            Type::String | Type::Integer | Type::Number | Type::Boolean
        );
        let may_change =
            holds_values && (self.has_nested_default || placeholders == Placeholders::Accepted);
        let whole_value = ["enum", "minProperties"].into_iter().filter(|_| may_change);
        for name in whole_value.chain(JUNCTORS.into_iter().filter(|_| may_change)) {
            keywords.remove(name);
        }
        let mut keep = |name: &str, value: Json| keywords.insert(name.to_owned(), value);
        match self.kind {
            _ if self.is_int_or_string() => keep("type", json!(["integer", "string"])),
            Type::Unknown => None,
            kind => keep("type", kind.name().into()),
        };
        self.description()
            .map(|text| keep("description", text.into()));
        self.default
            .as_ref()
            .map(|default| keep("default", default.to_json()));
        self.keyword("example")
            .map(|example| keep("examples", json!([example])));

        let part = |schema: &Schema, open| {
            let mut keywords = schema.converted(open, placeholders);
            if schema.default.is_some() {
                admit_null(&mut keywords);
            }
            placeholders.around(Json::Object(keywords))
        };
        self.items
            .as_ref()
            .map(|items| keep("items", part(items, open)));
        if !self.properties.is_empty() {
            keep(
                "properties",
                self.properties
                    .iter()
                    .map(|(name, it)| (name.as_str(), part(it, false)))
                    .collect(),
            );
        }
        match &self.additional {
            Some(values) => keep("additionalProperties", part(values, false)),
            None if open
                || self.kind != Type::Object
                || self.property_names().any(placeholder::occurs_in) =>
            {
                None
            }
            None => keep("additionalProperties", false.into()),
        };
        let is_needed = |name: &&str| {
            self.property(name)
                .is_none_or(|property| property.default.is_none())
        };
        let required = names(self.keyword("required"))
            .filter(is_needed)
            .collect::<Vec<_>>();
        (!required.is_empty()).then(|| keep("required", required.into()));
        keywords
    }
}

/// A null takes the default.
fn admit_null(keywords: &mut Keywords<String, Json>) {
    for (name, choice) in [("type", json!("null")), ("enum", Json::Null)] {
        match keywords.get_mut(name) {
            Some(Json::Array(choices)) if choices.contains(&choice) => {}
            Some(Json::Array(choices)) => choices.push(choice),
            Some(only) => *only = json!([only.take(), choice]),
            None => {}
        }
    }
}

fn names(list: Option<&Value>) -> impl Iterator<Item = &str> {
    let all = list
        .and_then(Value::as_list)
        .unwrap_or_default()
        .iter()
        .filter_map(Value::as_str);
    all.filter(|name| !placeholder::occurs_in(name))
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
}

/// The keywords that restrict one value.
fn restrictions(schema: &Value) -> Keywords<String, Json> {
    let entries = schema.as_map().into_iter().flat_map(|map| map.iter());
    entries
        .filter_map(|(name, value)| restriction(schema, name, value))
        .collect()
}

/// None for a keyword that is malformed, unknown, or not the same in JSON Schema.
fn restriction(schema: &Value, name: &str, value: &Value) -> Option<(String, Json)> {
    if placeholder::occurs_within(value) {
        return None;
    }
    if let Some((_, exclusive)) = BOUNDS.iter().find(|(bound, _)| *bound == name) {
        let name = if schema.get(exclusive) == Some(&Value::Bool(true)) {
            exclusive
        } else {
            name
        };
        return value.as_f64().map(|_| (name.to_owned(), value.to_json()));
    }
    let converted = match (name, value) {
        (_, Value::Int(0..)) if COUNTS.contains(&name) => value.to_json(),
        ("uniqueItems", Value::Bool(_)) => value.to_json(),
        ("enum", Value::List(choices)) if !choices.is_empty() => value.to_json(),
        ("format", Value::Str(format)) if FORMATS.contains(&format.as_str()) => value.to_json(),
        ("pattern", Value::Str(pattern)) => ecma_pattern(pattern)?.into(),
        ("not", _) => exact(value)?,
        (_, Value::List(parts)) if JUNCTORS.contains(&name) && !parts.is_empty() => {
            parts.iter().map(exact).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some((name.to_owned(), converted))
}

/// A schema within a junctor, if all of it carries over. Under `not` or `oneOf` a looser one refuses more.
fn exact(schema: &Value) -> Option<Json> {
    let mut keywords = Keywords::new();
    for (name, value) in schema.as_map()?.iter() {
        let converted = match (name.as_str(), value) {
            ("exclusiveMinimum" | "exclusiveMaximum", _) => continue,
            ("type", Value::Str(kind)) if Type::named(kind) != Type::Unknown => value.to_json(),
            ("required", _) => names(Some(value)).collect(),
            ("items", _) => exact(value)?,
            ("properties", Value::Map(map)) => map
                .iter()
                .map(|(key, it)| Some((key.as_str(), exact(it)?)))
                .collect::<Option<_>>()?,
            _ => {
                keywords.extend([restriction(schema, name, value)?]);
                continue;
            }
        };
        keywords.insert(name.to_string(), converted);
    }
    Some(Json::Object(keywords))
}

/// A Go pattern for JavaScript in its strict Unicode mode, unless it uses what only Go has.
fn ecma_pattern(pattern: &str) -> Option<String> {
    let has_flags = pattern
        .match_indices("(?")
        .any(|(at, _)| !pattern[at..].starts_with("(?:"));
    if has_flags || ["[:", "[]", "[^]"].iter().any(|it| pattern.contains(it)) {
        return None;
    }
    // Go takes a stray brace or bracket, and a dash beside a set, as a letter. JavaScript refuses them.
    let (mut result, mut in_class, mut in_count) = (String::new(), false, false);
    let mut letters = pattern.chars();
    while let Some(letter) = letters.next() {
        let rest = letters.as_str();
        let is_set = |text: &str| ["\\d", "\\D", "\\w", "\\W", "\\s", "\\S"].contains(&text);
        let is_beside_set = || {
            [rest.get(..2), result.get(result.len().saturating_sub(2)..)]
                .into_iter()
                .flatten()
                .any(is_set)
        };
        match letter {
            '\\' => match letters.next()? {
                next if "dDwWsSbBtnrfv^$\\.*+?()[]{}|/".contains(next)
                    || (next == '-' && in_class) =>
                {
                    result.extend(['\\', next]);
                }
                next if next.is_ascii_punctuation() => result.push(next),
                _ => return None,
            },
            '-' if in_class && is_beside_set() => result.push_str("\\-"),
            '[' if in_class => result.push_str("\\["),
            ']' if !in_class => result.push_str("\\]"),
            '{' if !in_class && !starts_count(rest) => result.push_str("\\{"),
            '}' if !in_class && !in_count => result.push_str("\\}"),
            _ => {
                in_class = (in_class || letter == '[') && letter != ']';
                in_count = !in_class && (in_count || letter == '{') && letter != '}';
                result.push(letter);
            }
        }
    }
    Some(result)
}

/// Whether the text after a brace is `n}`, `n,}` or `n,m}`.
fn starts_count(rest: &str) -> bool {
    let Some((inside, _)) = rest.split_once('}') else {
        return false;
    };
    let (least, most) = inside.split_once(',').unwrap_or((inside, ""));
    !least.is_empty()
        && least
            .bytes()
            .chain(most.bytes())
            .all(|byte| byte.is_ascii_digit())
}

#[cfg(test)]
mod tests {
    use super::ecma_pattern;

    #[test]
    fn a_pattern_is_one_that_javascript_compiles_or_is_left_out() {
        let same = r"^(?:[a-z0-9\-]{1,63}\.)+\d{2,}$";
        assert_eq!(ecma_pattern(same).as_deref(), Some(same));
        assert_eq!(
            ecma_pattern(r"a\-b\_c{x}][\w-[.]").as_deref(),
            Some(r"a-b_c\{x\}\][\w\-\[.]")
        );
        for only_go in ["(?i)a", "[[:alpha:]]", r"\Aa\z", r"\pL", r"\Q.\E", "[]a]"] {
            assert_eq!(ecma_pattern(only_go), None, "{only_go}");
        }
    }
}
