//! What each marker takes, and the keyword that it becomes.

use std::sync::Arc;

use super::words::{self, Marker};
use super::{Built, Fault, FaultKind};
use crate::lang::{cel, regexp};
use crate::schema::{self, Schema, Validator, ViolationKind};
use crate::text::Span;
use crate::value::{Map, Value};
use crate::yaml::Node;

pub const KEYS: [&str; 16] = [
    "default",
    "description",
    "enum",
    "immutable",
    "listMapKey",
    "listType",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "pattern",
    "required",
    "uniqueItems",
    "validation",
];

/// A larger type is not searched, which keeps a thousand uses of it from being slow.
pub(super) const MAX_FIELDS: usize = 200;

const LIST_TYPE: &str = "x-kubernetes-list-type";
const LIST_KEYS: &str = "x-kubernetes-list-map-keys";
const RULES: &str = "x-kubernetes-validations";

/// Applies the markers that stand in `text` from `start` on, up to the first fault.
pub(super) fn apply<'a>(
    built: &mut Built,
    node: &'a Node,
    text: &str,
    start: usize,
) -> Result<(), Fault<'a>> {
    let fault = |span: Span, kind, message| Fault {
        node,
        part: Some(span),
        kind,
        message,
    };
    let markers =
        words::split(text, start).map_err(|(span, why)| fault(span, FaultKind::Syntax, why))?;
    let last_default = markers.iter().rposition(|marker| marker.key == "default");
    for (position, marker) in markers.iter().enumerate() {
        let key = marker.key;
        if key.is_empty() || key.contains(|c: char| c.is_whitespace() || c == '|') {
            let stray = key.split_whitespace().next().unwrap_or("=");
            return Err(fault(
                marker.span,
                FaultKind::Syntax,
                format!("`{stray:.60}` is not of the form `key=value`"),
            ));
        }
        if !KEYS.contains(&key) {
            let message = format!("there is no marker `{key:.60}`");
            return Err(fault(
                marker.key_span,
                FaultKind::UnknownMarker(key.into()),
                message,
            ));
        }
        // On a type that is not known, only the form of the markers can be judged.
        let is_replaced = key == "default" && Some(position) != last_default;
        if built.keywords.contains("type") && !is_replaced {
            apply_one(built, marker)
                .map_err(|why| fault(marker.span, FaultKind::Marker, format!("`{key}` {why}")))?;
        }
    }
    let last = |key: &str| {
        markers
            .iter()
            .rfind(|marker| marker.key == key && built.keywords.contains("type"))
    };
    if let Some(marker) =
        last("listMapKey").filter(|_| built.keywords.get(LIST_TYPE) != Some(&"map".into()))
    {
        return Err(fault(
            marker.span,
            FaultKind::Marker,
            "`listMapKey` needs `listType=map`".to_owned(),
        ));
    }
    if let Some(marker) = last("listType").or(last("uniqueItems"))
        && let Some(why) = schema::list_fault(&built.keywords)
    {
        return Err(fault(marker.span, FaultKind::Marker, why));
    }
    if built.size > MAX_FIELDS || last("validation").or(last("default")).is_none() {
        return Ok(());
    }
    let schema = Arc::new(Schema::from_value(&built.keywords.clone().into(), None));
    for marker in markers.iter().filter(|marker| marker.key == "validation") {
        if let Some(why) = cel::parse(&marker.value)
            .ok()
            .and_then(|rule| schema::rule_fault(&rule, &schema))
        {
            return Err(fault(
                marker.span,
                FaultKind::Marker,
                format!("the rule {why}"),
            ));
        }
    }
    match last("default").and_then(|marker| Some((marker.span, misfit(schema)?))) {
        Some((span, message)) => Err(fault(span, FaultKind::Default, message)),
        None => Ok(()),
    }
}

/// Whether a list has items with a rule on `oldSelf`, and nothing to tell which old item is which.
pub(super) fn loses_old_values(keywords: &Map) -> bool {
    let reads_old = |rule: &Value| {
        let tree = rule
            .get("rule")
            .and_then(Value::as_str)
            .and_then(|text| cel::parse(text).ok());
        tree.is_some_and(|tree| cel::Bindings::mentions("oldSelf", &tree))
    };
    let has_transition = |schema: &Value| {
        schema
            .get(RULES)
            .and_then(Value::as_list)
            .is_some_and(|it| it.iter().any(reads_old))
    };
    keywords.get(LIST_TYPE) != Some(&"map".into())
        && keywords
            .get("items")
            .is_some_and(|it| it.any(&has_transition))
}

fn apply_one(built: &mut Built, marker: &Marker) -> Result<(), String> {
    let (key, text) = (marker.key, marker.value.as_str());
    let keywords = &mut built.keywords;
    let kind = keywords
        .get("type")
        .and_then(Value::as_str)
        .unwrap_or_default()
        .to_owned();
    let value = match (key, kind.as_str()) {
        ("required", _) => return boolean(text).map(|required| built.required |= required),
        ("description", _) => text.into(),
        // It goes into the CRD as it is written.
        ("default", "boolean") if !["true", "false", ""].contains(&text) => {
            return Err(format!("must be `true` or `false`, but is `{text:.60}`"));
        }
        ("default", "string") => serde_json::from_str(&format!("\"{text}\"")).map_err(
            |_| "goes between quotes in JSON as it is, so its own quotes and backslashes need one more escape",
        )?,
        ("default", "integer" | "number") => {
            typed(text, &kind).and_then(|number| typed(text, "JSON").map(|_| number))?
        }
        ("default", kind) => typed(text, kind)?,
        ("minimum" | "maximum", _) => typed(text, "number")?,
        ("minLength" | "maxLength", "string") | ("minItems" | "maxItems", "array") => typed(text, "integer")?,
        ("enum", "string" | "integer") => {
            let choice =
                |text: &str| if text.is_empty() { Err("has an empty value".into()) } else { typed(text, &kind) };
            Value::list(text.split(',').map(str::trim).map(choice).collect::<Result<Vec<_>, _>>()?)
        }
        ("pattern" | "validation", _) if text.trim().is_empty() => return Err("is empty".to_owned()),
        ("pattern", "string") => match regexp::fault(text) {
            Some(why) => return Err(format!("is not a valid regular expression: {why}")),
            None => text.into(),
        },
        ("validation", _) => match cel::parse(text) {
            Err(error) if !error.too_large => return Err(format!("does not parse: {}", error.message)),
            _ => return append(keywords, RULES, Value::map([("rule", text.into())])),
        },
        ("immutable", _) | ("uniqueItems", "array") if !boolean(text)? => return Ok(()),
        ("immutable", _) => return append(keywords, RULES, Value::map([("rule", "self == oldSelf".into())])),
        ("uniqueItems", "array") => return set_list_type(keywords, "set"),
        ("listType", "array") => return set_list_type(keywords, text),
        ("listMapKey", "array") => return append(keywords, LIST_KEYS, text.into()),
        ("enum", _) => return Err("applies only to strings and integers".to_owned()),
        ("minLength" | "maxLength" | "pattern", _) => return Err("applies only to strings".to_owned()),
        _ => return Err("applies only to lists".to_owned()),
    };
    keywords.insert(key, value);
    Ok(())
}

fn append(keywords: &mut Map, keyword: &str, item: Value) -> Result<(), String> {
    let mut list = keywords.remove(keyword).unwrap_or_else(|| Value::list([]));
    if keyword == LIST_KEYS && list.as_list().is_some_and(|keys| keys.contains(&item)) {
        return Err(format!("repeats {}", item.brief()));
    }
    list.as_list_mut()
        .into_iter()
        .for_each(|items| items.push(item.clone()));
    keywords.insert(keyword, list);
    Ok(())
}

fn set_list_type(keywords: &mut Map, name: &str) -> Result<(), String> {
    if !matches!(name, "atomic" | "set" | "map") {
        return Err(format!(
            "must be `atomic`, `set` or `map`, but is `{name:.60}`"
        ));
    }
    match keywords.insert(LIST_TYPE, name.into()) {
        Some(Value::Str(earlier)) if earlier != name => {
            Err(format!("contradicts the list type `{earlier}`"))
        }
        _ => Ok(()),
    }
}

fn boolean(text: &str) -> Result<bool, String> {
    match text {
        "1" | "t" | "T" | "true" | "TRUE" | "True" => Ok(true),
        "0" | "f" | "F" | "false" | "FALSE" | "False" => Ok(false),
        _ => Err(format!("must be `true` or `false`, but is `{text:.60}`")),
    }
}

fn typed(text: &str, kind: &str) -> Result<Value, String> {
    let (value, wanted) = match kind {
        "string" => return Ok(text.into()),
        "boolean" => return boolean(text).map(Value::Bool),
        "integer" => (text.parse().ok().map(Value::Int), "an integer"),
        "number" => (text.parse().ok().map(Value::number), "a number"),
        // kro drops an empty default when it writes the CRD.
        _ if text.is_empty() => return Ok(Value::Null),
        _ => (serde_json::from_str(text).ok(), "JSON"),
    };
    value.ok_or_else(|| format!("must be {wanted}, but is `{text:.60}`"))
}

/// How the default breaks the field's own schema.
fn misfit(schema: Arc<Schema>) -> Option<String> {
    let default = schema.default.clone()?;
    let violation = Validator::new(schema)
        .validate(&default)
        .into_iter()
        .find(|it| it.kind != ViolationKind::NotChecked)?;
    Some(violation.sentence("the default"))
}
