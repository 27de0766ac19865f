//! `add`, `replace` and `remove` as Go's evanphx/json-patch applies them.

use crate::capi::model::Action;
use crate::value::{Text, Value};

/// The segment at `depth` cannot be taken.
#[derive(Clone, Debug)]
pub struct PathError {
    pub depth: usize,
    /// What stands where that segment was sought.
    pub found: Value,
}

#[derive(Default)]
pub struct Applied {
    pub previous: Option<Value>,
    /// The position that an item was inserted at.
    pub position: Option<usize>,
    /// Whether a list became an item of a list whose other items are not lists.
    pub nests_list: bool,
}

pub fn apply(
    root: &mut Value,
    action: Action,
    path: &[Text],
    value: Value,
) -> Result<Applied, PathError> {
    let Some((last, parents)) = path.split_last() else {
        return Ok(Applied {
            previous: Some(std::mem::replace(root, value)),
            ..Applied::default()
        });
    };
    let Some(parent) = parents
        .iter()
        .try_fold(&mut *root, |value, segment| child_mut(value, segment))
    else {
        let depth = (0..parents.len())
            .take_while(|&depth| get(root, &path[..=depth]).is_some())
            .count();
        return Err(PathError {
            depth,
            found: get(root, &path[..depth]).cloned().unwrap_or_default(),
        });
    };
    let applied = match parent {
        Value::Map(_) => parent
            .as_map_mut()
            .and_then(|map| apply_to_map(map, action, last, value)),
        _ => parent
            .as_list_mut()
            .and_then(|items| apply_to_list(items, action, last, value)),
    };
    applied.ok_or_else(|| PathError {
        depth: parents.len(),
        found: parent.clone(),
    })
}

fn apply_to_map(
    map: &mut crate::value::Map,
    action: Action,
    key: &Text,
    value: Value,
) -> Option<Applied> {
    let previous = match action {
        Action::Add => map.insert(key.clone(), value),
        Action::Replace => Some(std::mem::replace(map.get_mut(key)?, value)),
        Action::Remove => Some(map.remove(key)?),
    };
    Some(Applied {
        previous,
        ..Applied::default()
    })
}

fn apply_to_list(
    items: &mut Vec<Value>,
    action: Action,
    segment: &str,
    value: Value,
) -> Option<Applied> {
    if action == Action::Add {
        let position = if segment == "-" {
            items.len()
        } else {
            position(segment, items.len() + 1)?
        };
        let nests_list =
            value.as_list().is_some() && items.iter().all(|item| item.as_list().is_none());
        items.insert(position, value);
        return Some(Applied {
            previous: None,
            position: Some(position),
            nests_list,
        });
    }
    let position = position(segment, items.len())?;
    let previous = if action == Action::Remove {
        items.remove(position)
    } else {
        std::mem::replace(&mut items[position], value)
    };
    Some(Applied {
        previous: Some(previous),
        ..Applied::default()
    })
}

/// Go counts a negative index from the end.
fn position(segment: &str, length: usize) -> Option<usize> {
    let index: i64 = segment.parse().ok()?;
    usize::try_from(if index < 0 {
        index + length as i64
    } else {
        index
    })
    .ok()
    .filter(|&index| index < length)
}

pub fn get<'a>(root: &'a Value, path: &[Text]) -> Option<&'a Value> {
    path.iter().try_fold(root, |value, segment| match value {
        Value::List(items) => items.get(position(segment, items.len())?),
        _ => value.get(segment),
    })
}

fn child_mut<'a>(value: &'a mut Value, segment: &str) -> Option<&'a mut Value> {
    match value {
        Value::List(items) => {
            let index = position(segment, items.len())?;
            value.as_list_mut()?.get_mut(index)
        }
        _ => value.as_map_mut()?.get_mut(segment),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Pointer;

    #[test]
    fn operations_agree_with_go() {
        use Action::*;
        for (action, path, expected) in [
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
        ] {
            let mut root: Value = serde_json::from_str(r#"{"l":[1,2],"m":{"a/b":null}}"#).unwrap();
            let outcome = apply(&mut root, action, &Pointer::parse(path), Value::Int(9));
            assert_eq!(
                outcome.map(|_| root.to_string()).map_err(|it| it.depth),
                expected.map(str::to_owned),
                "{path}"
            );
        }
    }
}
