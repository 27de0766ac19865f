//! JSON Patch's `add`, `replace` and `remove`, as Go's evanphx/json-patch applies them.

use std::mem;

use crate::capi::model::Action;
use crate::value::{Map, Text, Value};

/// The error for a path that does not exist.
#[derive(Clone, Debug)]
pub struct PathError {
    /// The index of the first segment that cannot be followed.
    pub depth: usize,
    /// The value in which that segment was looked up.
    pub found: Value,
}

/// What a successful operation did.
#[derive(Default)]
pub struct Applied {
    /// The value that was replaced or removed.
    pub previous: Option<Value>,
    /// The index at which an item was inserted.
    pub position: Option<usize>,
    /// Whether a list became an item of a list whose other items are not lists.
    pub nests_list: bool,
}

impl Applied {
    fn replacing(previous: Option<Value>) -> Applied {
        Applied {
            previous,
            ..Applied::default()
        }
    }
}

/// Applies one operation to `root`. A `remove` ignores `value`.
pub fn apply(
    root: &mut Value,
    action: Action,
    path: &[Text],
    value: Value,
) -> Result<Applied, PathError> {
    let Some((last, parent_path)) = path.split_last() else {
        return Ok(Applied::replacing(Some(mem::replace(root, value))));
    };
    let Some(parent) = get_mut(root, parent_path) else {
        return Err(missing_parent(root, parent_path));
    };

    let applied = if let Some(map) = parent.as_map_mut() {
        apply_to_map(map, action, last, value)
    } else if let Some(items) = parent.as_list_mut() {
        apply_to_list(items, action, last, value)
    } else {
        None
    };
    applied.ok_or_else(|| PathError {
        depth: parent_path.len(),
        found: parent.clone(),
    })
}

/// The value at `path`.
pub fn get<'a>(root: &'a Value, path: &[Text]) -> Option<&'a Value> {
    path.iter()
        .try_fold(root, |value, segment| child(value, segment))
}

fn child<'a>(value: &'a Value, segment: &str) -> Option<&'a Value> {
    match value {
        Value::List(items) => items.get(list_index(segment, items.len())?),
        _ => value.get(segment),
    }
}

fn get_mut<'a>(root: &'a mut Value, path: &[Text]) -> Option<&'a mut Value> {
    let mut value = root;
    for segment in path {
        value = match value {
            Value::List(items) => {
                let index = list_index(segment, items.len())?;
                value.as_list_mut()?.get_mut(index)?
            }
            _ => value.as_map_mut()?.get_mut(segment)?,
        };
    }
    Some(value)
}

/// Finds how far `path` can be followed.
fn missing_parent(root: &Value, path: &[Text]) -> PathError {
    let mut found = root;
    let mut depth = 0;
    while let Some(next) = path.get(depth).and_then(|segment| child(found, segment)) {
        found = next;
        depth += 1;
    }
    PathError {
        depth,
        found: found.clone(),
    }
}

fn apply_to_map(map: &mut Map, action: Action, key: &Text, value: Value) -> Option<Applied> {
    let previous = match action {
        Action::Add => map.insert(key.clone(), value),
        Action::Replace => Some(mem::replace(map.get_mut(key)?, value)),
        Action::Remove => Some(map.remove(key)?),
    };
    Some(Applied::replacing(previous))
}

fn apply_to_list(
    items: &mut Vec<Value>,
    action: Action,
    segment: &str,
    value: Value,
) -> Option<Applied> {
    match action {
        Action::Add => {
            // An item can also be inserted after the last one.
            let position = match segment {
                "-" => items.len(),
                _ => list_index(segment, items.len() + 1)?,
            };
            let is_list = |value: &Value| value.as_list().is_some();
            let nests_list = is_list(&value) && !items.iter().any(is_list);
            items.insert(position, value);
            Some(Applied {
                previous: None,
                position: Some(position),
                nests_list,
            })
        }
        Action::Replace => {
            let index = list_index(segment, items.len())?;
            let previous = mem::replace(&mut items[index], value);
            Some(Applied::replacing(Some(previous)))
        }
        Action::Remove => {
            let index = list_index(segment, items.len())?;
            Some(Applied::replacing(Some(items.remove(index))))
        }
    }
}

/// The index below `length` that a segment names. A negative one counts from the end.
fn list_index(segment: &str, length: usize) -> Option<usize> {
    let number: isize = segment.parse().ok()?;
    let index = if number < 0 {
        length.checked_add_signed(number)?
    } else {
        number.unsigned_abs()
    };
    (index < length).then_some(index)
}

#[cfg(test)]
mod tests {
    use super::apply;
    use crate::capi::model::Action::{Add, Remove, Replace};
    use crate::value::{Pointer, Value};

    #[test]
    fn operations_agree_with_go() {
        // Each case expects either the patched object or the depth at which the path fails.
        let cases = [
            (Add, "/m/new", Ok(r#"{"l":[1,2],"m":{"a/b":null,"new":9}}"#)),
            (Add, "/l/0", Ok(r#"{"l":[9,1,2],"m":{"a/b":null}}"#)),
            (Add, "/l/-", Ok(r#"{"l":[1,2,9],"m":{"a/b":null}}"#)),
            (Add, "/l/-1", Ok(r#"{"l":[1,2,9],"m":{"a/b":null}}"#)),
            (Replace, "/m/a~1b", Ok(r#"{"l":[1,2],"m":{"a/b":9}}"#)),
            (Remove, "/l/-1", Ok(r#"{"l":[1],"m":{"a/b":null}}"#)),
            (Add, "/x/y", Err(0)),
            (Add, "/m/a~1b/c", Err(2)),
            (Add, "/l/3", Err(1)),
            (Add, "/l/key", Err(1)),
            (Replace, "/m/new", Err(1)),
            (Remove, "/m/new", Err(1)),
        ];

        for (action, path, expected) in cases {
            let mut root: Value = serde_json::from_str(r#"{"l":[1,2],"m":{"a/b":null}}"#).unwrap();
            let actual = match apply(&mut root, action, &Pointer::parse(path), Value::Int(9)) {
                Ok(_) => Ok(root.to_string()),
                Err(error) => Err(error.depth),
            };
            assert_eq!(actual, expected.map(str::to_owned), "{path}");
        }
    }
}
