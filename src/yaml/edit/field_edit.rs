//! What an edit does to the data of a document, whatever the layout of its text.

use crate::value::{Map, Path, Step, Text, Value};

/// A change to one field. Paths start at the top of the document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldEdit {
    /// Sets a value, and adds the mappings that are missing on the way to it.
    Set(Path, Value),
    /// Removes a field or a list item, and every field that this leaves empty.
    Remove(Path),
    /// Moves a field, with its comments, to a path that is still free.
    Move(Path, Path),
    /// Turns a mapping into a list of `name` and `value`, sorted by name.
    ListEntries(Path),
    /// Sets a key in a string that holds a YAML mapping itself, as some annotations do.
    SetInString { path: Path, key: Text, value: Value },
}

impl FieldEdit {
    /// The field that is edited.
    pub fn path(&self) -> &Path {
        match self {
            FieldEdit::Set(path, _)
            | FieldEdit::Remove(path)
            | FieldEdit::Move(path, _)
            | FieldEdit::ListEntries(path)
            | FieldEdit::SetInString { path, .. } => path,
        }
    }

    /// The same edit for a document that has the edited object at `prefix`, such as a `List`.
    pub fn below(mut self, prefix: &Path) -> FieldEdit {
        let prepend = |path: &mut Path| *path = Path([&prefix[..], &path[..]].concat());
        match &mut self {
            FieldEdit::Move(from, to) => {
                prepend(from);
                prepend(to);
            }
            FieldEdit::Set(path, _)
            | FieldEdit::Remove(path)
            | FieldEdit::ListEntries(path)
            | FieldEdit::SetInString { path, .. } => prepend(path),
        }
        self
    }

    /// Applies the edit to plain data. The edited text has to parse to the same result.
    pub(super) fn apply_to(&self, data: &mut Value) -> Option<()> {
        match self {
            FieldEdit::Set(path, value) => set(data, path, value.clone()),
            FieldEdit::Remove(path) => {
                take(data, path)?;
                remove_empty_parents(data, path);
                Some(())
            }
            FieldEdit::Move(from, to) => {
                let value = take(data, from)?;
                set(data, to, value)?;
                remove_empty_parents(data, from);
                Some(())
            }
            FieldEdit::ListEntries(path) => {
                let mapping = path.lookup_mut(data)?;
                let items = mapping.as_map()?.iter().map(|(name, value)| {
                    Value::map([("name", Value::Str(name.clone())), ("value", value.clone())])
                });
                *mapping = Value::list(items);
                Some(())
            }
            // The editor turns these into one `Set` for each string.
            FieldEdit::SetInString { .. } => None,
        }
    }
}

fn set(data: &mut Value, path: &[Step], value: Value) -> Option<()> {
    let mut current = data;
    for step in path {
        current = match step {
            Step::Index(index) => current.as_list_mut()?.get_mut(*index)?,
            Step::Key(key) => {
                if current.is_null() {
                    *current = Map::new().into();
                }
                let map = current.as_map_mut()?;
                if !map.contains(key) {
                    map.insert(key.clone(), Value::Null);
                }
                map.get_mut(key)?
            }
            Step::Any => return None,
        };
    }
    *current = value;
    Some(())
}

fn take(data: &mut Value, path: &Path) -> Option<Value> {
    let (last, parents) = path.split_last()?;
    let parent = path.prefix(parents.len()).lookup_mut(data)?;
    match last {
        Step::Key(key) => parent.as_map_mut()?.remove(key),
        Step::Index(index) => {
            let items = parent.as_list_mut()?;
            items.get(*index)?;
            Some(items.remove(*index))
        }
        Step::Any => None,
    }
}

/// A list item stays even when it is empty, because other paths count on its position.
fn remove_empty_parents(data: &mut Value, removed: &Path) {
    for length in (1..removed.len()).rev() {
        let parent = removed.prefix(length);
        let is_field = matches!(parent.last(), Some(Step::Key(_)));
        let is_empty = parent.lookup(data).is_some_and(|value| !value.is_truthy());
        if !is_field || !is_empty {
            return;
        }
        parent.remove_from(data);
    }
}
