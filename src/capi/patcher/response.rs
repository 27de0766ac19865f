//! Applies a GeneratePatches answer: JSON patches (RFC 6902) and JSON merge patches (RFC 7386).

use data_encoding::BASE64;
use rustc_hash::FxHashMap;

use super::protocol::{Failure, list_in, quoted};
use super::request::HookRequest;
use crate::capi::model::Action;
use crate::capi::topology::json_patch;
use crate::limits;
use crate::value::{Map, Pointer, Text, Value};

/// The template of each item after the answer. As in the controller, only changes under `spec` are kept.
pub fn patched(hook_request: &HookRequest, answer: &Value) -> Result<Vec<Value>, Failure> {
    patch_all(
        hook_request
            .items
            .iter()
            .map(|item| (&*item.uid, &item.object)),
        answer,
    )
}

/// The same for templates by their `uid`.
pub fn patch_all<'a>(
    items: impl Iterator<Item = (&'a str, &'a Value)>,
    answer: &Value,
) -> Result<Vec<Value>, Failure> {
    let (positions, mut objects): (FxHashMap<&str, usize>, Vec<Value>) = items
        .zip(0..)
        .map(|((uid, object), position)| ((uid, position), object.clone()))
        .unzip();
    let mut budget = limits::ALIAS_NODES;
    for entry in list_in(answer, "items")? {
        let uid = entry.get("uid").and_then(Value::as_str).unwrap_or_default();
        let unknown = || {
            Failure::Broken(format!(
                "patches the item `{}`, which is not in the request",
                quoted(uid)
            ))
        };
        let object = &mut objects[*positions.get(uid).ok_or_else(unknown)?];
        let changed = apply(object.clone(), entry, &mut budget).map_err(|cause| {
            Failure::Unfit(format!("gives `{uid}` a patch that {}", quoted(&cause)))
        })?;
        if let Some((map, spec)) = object.as_map_mut().zip(changed.get("spec")) {
            map.insert("spec", spec.clone());
        }
    }
    Ok(objects)
}

fn apply(mut object: Value, entry: &Value, budget: &mut usize) -> Result<Value, String> {
    let encoded = entry
        .get("patch")
        .filter(|patch| !patch.is_null())
        .map_or(Some(""), Value::as_str);
    let bytes = encoded
        .and_then(from_base64)
        .ok_or("is not a string in base64")?;
    let parsed =
        || serde_json::from_slice::<Value>(&bytes).map_err(|error| format!("is not JSON: {error}"));
    match entry.get("patchType").and_then(Value::as_str) {
        Some("JSONMergePatch") if bytes.is_empty() => {}
        Some("JSONMergePatch") => merge(&mut object, &parsed()?),
        Some("JSONPatch") => match parsed()? {
            Value::Null => {}
            Value::List(operations) => operations
                .iter()
                .try_for_each(|it| operate(&mut object, it, budget))?,
            _ => return Err("is not a list of operations".to_owned()),
        },
        _ => {
            return Err("has a `patchType` other than `JSONPatch` and `JSONMergePatch`".to_owned());
        }
    }
    Ok(object)
}

/// Go passes over line breaks, and takes padding only at the end.
fn from_base64(text: &str) -> Option<Vec<u8>> {
    let text = text.replace(['\r', '\n'], "");
    if text.trim_end_matches('=').contains('=') {
        return None;
    }
    BASE64.decode(text.as_bytes()).ok()
}

fn merge(target: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_map() else {
        return target.clone_from(patch);
    };
    let mut map = target.as_map().cloned().unwrap_or_else(Map::new);
    for (key, change) in changes.iter() {
        if change.is_null() {
            map.remove(key);
            continue;
        }
        let mut value = map.get(key).cloned().unwrap_or_default();
        merge(&mut value, change);
        map.insert(key.clone(), value);
    }
    *target = map.into();
}

fn operate(object: &mut Value, operation: &Value, budget: &mut usize) -> Result<(), String> {
    let pointer = |key: &str| {
        let text = operation
            .get(key)
            .and_then(Value::as_str)
            .filter(|it| it.is_empty() || it.starts_with('/'));
        text.map(Pointer::parse)
            .ok_or_else(|| format!("has an operation without a valid `{key}`"))
    };
    let (name, path) = (
        operation
            .get("op")
            .and_then(Value::as_str)
            .unwrap_or_default(),
        pointer("path")?,
    );
    let given = || {
        operation
            .get("value")
            .cloned()
            .ok_or_else(|| format!("has no `value` for `{path}`"))
    };
    let absent =
        |path: &Pointer| format!("cannot {name} `{path}`, because the template lacks that path");
    let (action, value) = match name {
        "add" => (Action::Add, given()?),
        "replace" => (Action::Replace, given()?),
        "remove" => (Action::Remove, Value::Null),
        "test" if json_patch::get(object, &path).unwrap_or(&Value::Null) == &given()? => {
            return Ok(());
        }
        "test" => return Err(format!("fails its test of `{path}`")),
        "copy" | "move" => {
            let from = pointer("from")?;
            let value = json_patch::get(object, &from)
                .cloned()
                .ok_or_else(|| absent(&from))?;
            if name == "move" {
                json_patch::apply(object, Action::Remove, &from, Value::Null)
                    .map_err(|_| absent(&from))?;
            }
            (Action::Add, value)
        }
        _ => return Err(format!("has the unknown operation `{name}`")),
    };
    if !fits(&value, &path, budget) {
        return Err("makes the template too large or too deep".to_owned());
    }
    json_patch::apply(object, action, &path, value)
        .map(drop)
        .map_err(|_| absent(&path))
}

/// A few copies of a value into itself would otherwise double it past any memory.
fn fits(value: &Value, path: &[Text], budget: &mut usize) -> bool {
    fn spend(value: &Value, depth: usize, budget: &mut usize) -> bool {
        let cost = 1 + value.as_str().map_or(0, |text| text.len() / 64);
        let Some(left) = budget.checked_sub(cost).filter(|_| depth < limits::DEPTH) else {
            return false;
        };
        *budget = left;
        let inner = value
            .as_list()
            .unwrap_or_default()
            .iter()
            .chain(value.as_map().into_iter().flat_map(Map::values));
        inner
            .into_iter()
            .all(|inner| spend(inner, depth + 1, budget))
    }
    spend(value, path.len(), budget)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(kind: &str, patch: &str) -> Result<String, String> {
        let entry = Value::map([
            ("patchType", kind.into()),
            ("patch", BASE64.encode(patch.as_bytes()).into()),
        ]);
        let object = serde_json::from_str(r#"{"a":{"b":1},"l":[1,2]}"#).unwrap();
        apply(object, &entry, &mut limits::ALIAS_NODES.clone()).map(|object| object.to_string())
    }

    #[test]
    fn all_six_operations_apply() {
        for (operation, expected) in [
            (
                r#""op":"add","path":"/l/-","value":null"#,
                Some(r#"{"a":{"b":1},"l":[1,2,null]}"#),
            ),
            (
                r#""op":"replace","path":"/a/b","value":2"#,
                Some(r#"{"a":{"b":2},"l":[1,2]}"#),
            ),
            (
                r#""op":"remove","path":"/l/0""#,
                Some(r#"{"a":{"b":1},"l":[2]}"#),
            ),
            (
                r#""op":"copy","from":"/a","path":"/l/1""#,
                Some(r#"{"a":{"b":1},"l":[1,{"b":1},2]}"#),
            ),
            (
                r#""op":"move","from":"/a/b","path":"/c""#,
                Some(r#"{"a":{},"c":1,"l":[1,2]}"#),
            ),
            (
                r#""op":"test","path":"/a/b","value":1.0"#,
                Some(r#"{"a":{"b":1},"l":[1,2]}"#),
            ),
            (r#""op":"test","path":"/a/b","value":2"#, None),
            (r#""op":"move","from":"/a","path":"/a/b/c""#, None),
            (r#""op":"add","path":"a","value":1"#, None),
            (r#""op":"add","path":"/c""#, None),
            (r#""op":"swap","path":"/a""#, None),
        ] {
            assert_eq!(
                applied("JSONPatch", &format!("[{{{operation}}}]"))
                    .ok()
                    .as_deref(),
                expected,
                "{operation}"
            );
        }
    }

    #[test]
    fn a_merge_patch_merges_objects_replaces_lists_and_removes_nulls() {
        let merged = applied(
            "JSONMergePatch",
            r#"{"a":{"b":null,"c":{"d":null,"e":1}},"l":[3]}"#,
        );
        assert_eq!(merged.unwrap(), r#"{"a":{"c":{"e":1}},"l":[3]}"#);
    }

    #[test]
    fn copies_cannot_multiply_without_end() {
        let doubling = [r#"{"op":"copy","from":"/l","path":"/l/-"}"#; 64].join(",");
        assert!(
            applied("JSONPatch", &format!("[{doubling}]"))
                .unwrap_err()
                .contains("too large")
        );
    }
}
