//! Applies the patch in one item of a GeneratePatches answer. It is a JSON patch (RFC 6902) or a
//! JSON merge patch (RFC 7386).
//!
//! Inline patches have only `add`, `replace` and `remove`. An extension may also use `copy`, `move`
//! and `test`, which are built here from those three.

use std::sync::Arc;

use data_encoding::BASE64;

use crate::capi::model::Action;
use crate::capi::topology::json_patch;
use crate::limits;
use crate::value::{Map, Pointer, Value};

/// A string counts as one more node for each time that it has this many bytes.
const BYTES_PER_NODE: usize = 64;

/// The reason why a patch does not apply. Each message continues the words "a patch that".
#[derive(Clone, Debug, thiserror::Error)]
pub enum PatchError {
    #[error("is not a base64 string")]
    NotBase64,
    #[error("is not valid JSON: {0}")]
    NotJson(Arc<serde_json::Error>),
    #[error("has a `patchType` other than `JSONPatch` and `JSONMergePatch`")]
    UnknownPatchType,
    #[error("is not a list of operations")]
    NotAList,
    #[error("has an operation without a valid `{field}`")]
    InvalidPointer { field: &'static str },
    #[error("has no `value` for `{path}`")]
    MissingValue { path: String },
    #[error("has the unknown operation `{op}`")]
    UnknownOperation { op: String },
    #[error("cannot {op} `{path}`, because the template lacks that path")]
    MissingPath { op: String, path: String },
    #[error("has a `test` operation that fails on `{path}`")]
    TestFailed { path: String },
    #[error("makes the template too large or too deeply nested")]
    TooLarge,
}

/// The number of nodes that an answer may still add. Without a limit, a few operations that copy a
/// value into itself would double it until memory runs out.
pub struct SizeBudget {
    nodes: usize,
}

impl Default for SizeBudget {
    fn default() -> SizeBudget {
        SizeBudget {
            nodes: limits::ALIAS_NODES,
        }
    }
}

impl SizeBudget {
    /// Accounts for a value that is inserted `depth` levels below the root.
    fn spend(&mut self, value: &Value, depth: usize) -> Result<(), PatchError> {
        if depth >= limits::DEPTH {
            return Err(PatchError::TooLarge);
        }
        let cost = 1 + value.as_str().unwrap_or_default().len() / BYTES_PER_NODE;
        self.nodes = self.nodes.checked_sub(cost).ok_or(PatchError::TooLarge)?;

        for item in value.as_list().unwrap_or_default() {
            self.spend(item, depth + 1)?;
        }
        if let Some(fields) = value.as_map() {
            for field in fields.values() {
                self.spend(field, depth + 1)?;
            }
        }
        Ok(())
    }
}

/// Applies the `patch` of `item` to `template`, as its `patchType` says.
pub fn apply(
    template: &mut Value,
    item: &Value,
    budget: &mut SizeBudget,
) -> Result<(), PatchError> {
    // `patch` is a `[]byte` in Go, which JSON carries as base64, or as null when it is empty.
    let patch = match item.get("patch") {
        None | Some(Value::Null) => Vec::new(),
        Some(encoded) => decode_base64(encoded).ok_or(PatchError::NotBase64)?,
    };

    match item.get("patchType").and_then(Value::as_str) {
        Some("JSONMergePatch") => {
            if !patch.is_empty() {
                merge(template, &parse(&patch)?);
            }
            Ok(())
        }
        Some("JSONPatch") => apply_operations(template, &parse(&patch)?, budget),
        _ => Err(PatchError::UnknownPatchType),
    }
}

fn decode_base64(encoded: &Value) -> Option<Vec<u8>> {
    // Go's decoder skips line breaks, and accepts padding only at the end.
    let text = encoded.as_str()?.replace(['\r', '\n'], "");
    if text.trim_end_matches('=').contains('=') {
        return None;
    }
    BASE64.decode(text.as_bytes()).ok()
}

fn parse(patch: &[u8]) -> Result<Value, PatchError> {
    serde_json::from_slice(patch).map_err(|error| PatchError::NotJson(Arc::new(error)))
}

/// Applies a JSON merge patch: objects merge, null removes a field, and all else replaces.
fn merge(target: &mut Value, patch: &Value) {
    let Some(changes) = patch.as_map() else {
        target.clone_from(patch);
        return;
    };

    let mut fields = target.as_map().cloned().unwrap_or_else(Map::new);
    for (key, change) in changes.iter() {
        if change.is_null() {
            fields.remove(key);
            continue;
        }
        let mut value = fields.get(key).cloned().unwrap_or_default();
        merge(&mut value, change);
        fields.insert(key.clone(), value);
    }
    *target = fields.into();
}

fn apply_operations(
    template: &mut Value,
    patch: &Value,
    budget: &mut SizeBudget,
) -> Result<(), PatchError> {
    // Go writes an empty list of operations as null.
    if patch.is_null() {
        return Ok(());
    }
    for operation in patch.as_list().ok_or(PatchError::NotAList)? {
        apply_operation(template, operation, budget)?;
    }
    Ok(())
}

fn apply_operation(
    template: &mut Value,
    operation: &Value,
    budget: &mut SizeBudget,
) -> Result<(), PatchError> {
    let op = operation.get("op").and_then(Value::as_str);
    let op = op.unwrap_or_default();
    let path = pointer_field(operation, "path")?;
    let missing = |path: &Pointer| PatchError::MissingPath {
        op: op.to_owned(),
        path: path.to_string(),
    };

    let (action, value) = match op {
        "add" => (Action::Add, value_field(operation, &path)?.clone()),
        "replace" => (Action::Replace, value_field(operation, &path)?.clone()),
        "remove" => (Action::Remove, Value::Null),
        "copy" | "move" => {
            let from = pointer_field(operation, "from")?;
            let Some(value) = json_patch::get(template, &from).cloned() else {
                return Err(missing(&from));
            };
            if op == "move" {
                json_patch::apply(template, Action::Remove, &from, Value::Null)
                    .map_err(|_| missing(&from))?;
            }
            (Action::Add, value)
        }
        "test" => return test(template, &path, value_field(operation, &path)?),
        _ => return Err(PatchError::UnknownOperation { op: op.to_owned() }),
    };

    budget.spend(&value, path.len())?;
    json_patch::apply(template, action, &path, value).map_err(|_| missing(&path))?;
    Ok(())
}

/// Runs a `test` operation. An absent field equals null.
fn test(template: &Value, path: &Pointer, expected: &Value) -> Result<(), PatchError> {
    let actual = json_patch::get(template, path).unwrap_or(&Value::Null);
    if actual != expected {
        return Err(PatchError::TestFailed {
            path: path.to_string(),
        });
    }
    Ok(())
}

fn pointer_field(operation: &Value, field: &'static str) -> Result<Pointer, PatchError> {
    match operation.get(field).and_then(Value::as_str) {
        Some(text) if text.is_empty() || text.starts_with('/') => Ok(Pointer::parse(text)),
        _ => Err(PatchError::InvalidPointer { field }),
    }
}

fn value_field<'a>(operation: &'a Value, path: &Pointer) -> Result<&'a Value, PatchError> {
    operation
        .get("value")
        .ok_or_else(|| PatchError::MissingValue {
            path: path.to_string(),
        })
}

#[cfg(test)]
mod tests {
    use data_encoding::BASE64;

    use super::{PatchError, SizeBudget, apply};
    use crate::value::Value;

    const TEMPLATE: &str = r#"{"a":{"b":1},"l":[1,2]}"#;

    fn patched(patch_type: &str, patch: &str) -> Result<String, PatchError> {
        let item = Value::map([
            ("patchType", patch_type.into()),
            ("patch", BASE64.encode(patch.as_bytes()).into()),
        ]);
        let mut template: Value = serde_json::from_str(TEMPLATE).unwrap();
        apply(&mut template, &item, &mut SizeBudget::default())?;
        Ok(template.to_string())
    }

    #[test]
    fn all_six_operations_apply() {
        for (patch, expected) in [
            (
                r#"[{"op":"add","path":"/l/-","value":null}]"#,
                r#"{"a":{"b":1},"l":[1,2,null]}"#,
            ),
            (
                r#"[{"op":"replace","path":"/a/b","value":2}]"#,
                r#"{"a":{"b":2},"l":[1,2]}"#,
            ),
            (
                r#"[{"op":"remove","path":"/l/0"}]"#,
                r#"{"a":{"b":1},"l":[2]}"#,
            ),
            (
                r#"[{"op":"copy","from":"/a","path":"/l/1"}]"#,
                r#"{"a":{"b":1},"l":[1,{"b":1},2]}"#,
            ),
            (
                r#"[{"op":"move","from":"/a/b","path":"/c"}]"#,
                r#"{"a":{},"c":1,"l":[1,2]}"#,
            ),
            (r#"[{"op":"test","path":"/a/b","value":1.0}]"#, TEMPLATE),
        ] {
            assert_eq!(patched("JSONPatch", patch).unwrap(), expected, "{patch}");
        }
    }

    #[test]
    fn invalid_operations_fail() {
        for patch in [
            r#"[{"op":"test","path":"/a/b","value":2}]"#,
            r#"[{"op":"move","from":"/a","path":"/a/b/c"}]"#,
            r#"[{"op":"add","path":"a","value":1}]"#,
            r#"[{"op":"add","path":"/c"}]"#,
            r#"[{"op":"swap","path":"/a"}]"#,
        ] {
            assert!(patched("JSONPatch", patch).is_err(), "{patch}");
        }
    }

    #[test]
    fn a_merge_patch_merges_objects_replaces_lists_and_removes_nulls() {
        let patch = r#"{"a":{"b":null,"c":{"d":null,"e":1}},"l":[3]}"#;
        let merged = patched("JSONMergePatch", patch).unwrap();
        assert_eq!(merged, r#"{"a":{"c":{"e":1}},"l":[3]}"#);
    }

    #[test]
    fn copies_cannot_multiply_without_end() {
        let doublings = [r#"{"op":"copy","from":"/l","path":"/l/-"}"#; 64].join(",");
        let result = patched("JSONPatch", &format!("[{doublings}]"));
        assert!(matches!(result, Err(PatchError::TooLarge)));
    }
}
