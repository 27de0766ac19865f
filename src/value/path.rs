//! Paths into values, such as `network.subnets[0].cidr`.

use std::fmt;
use std::ops::Deref;

use super::{Text, Value};

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// Every item of a list or value of a map, or one that a computed key selects.
    Any,
}

/// The steps from the root of a value to a part of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Step {
    pub fn key(&self) -> Option<&str> {
        match self {
            Step::Key(key) => Some(key),
            Step::Index(_) | Step::Any => None,
        }
    }

    /// Whether both steps can select the same child.
    pub fn may_equal(&self, other: &Step) -> bool {
        self == other || *self == Step::Any || *other == Step::Any
    }
}

impl Path {
    pub fn from_keys<'a>(keys: impl IntoIterator<Item = &'a str>) -> Path {
        Path(keys.into_iter().map(|key| Step::Key(key.into())).collect())
    }

    /// Returns this path with one more step.
    pub fn child(&self, step: Step) -> Path {
        Path(self.iter().cloned().chain([step]).collect())
    }

    /// Returns the first `length` steps.
    pub fn prefix(&self, length: usize) -> Path {
        Path(self.iter().take(length).cloned().collect())
    }

    /// Returns the first key. In a path that a patch reads, this is the name of the variable.
    pub fn first_key(&self) -> Option<&str> {
        self.first()?.key()
    }

    pub fn starts_with(&self, prefix: &Path) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// Whether one of the two paths can be a prefix of the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.iter()
            .zip(other.iter())
            .all(|(step, other_step)| step.may_equal(other_step))
    }

    /// Returns the value at this path. [`Step::Any`] stops the walk at the whole collection.
    pub fn lookup<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        let mut value = root;
        for step in self.iter() {
            value = match (step, value) {
                (Step::Key(key), _) => value.get(key)?,
                // A path does not know the type that it indexes, and a map's key can be a number.
                (Step::Index(index), Value::Map(map)) => map.get(&index.to_string())?,
                (Step::Index(index), _) => value.as_list()?.get(*index)?,
                (Step::Any, _) => break,
            };
        }
        Some(value)
    }

    /// Returns the value at this path for writing. A path with [`Step::Any`] finds nothing.
    #[cfg_attr(not(feature = "cli"), allow(dead_code))]
    pub fn lookup_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        lookup_mut(self, root)
    }

    /// Removes the key that this path ends in, if it exists.
    pub fn remove_from(&self, root: &mut Value) {
        let Some((Step::Key(key), steps_to_parent)) = self.split_last() else {
            return;
        };
        if let Some(parent) = lookup_mut(steps_to_parent, root).and_then(Value::as_map_mut) {
            parent.remove(key);
        }
    }
}

fn lookup_mut<'a>(steps: &[Step], root: &'a mut Value) -> Option<&'a mut Value> {
    let mut value = root;
    for step in steps {
        value = match step {
            Step::Key(key) => value.as_map_mut()?.get_mut(key)?,
            Step::Index(index) => value.as_list_mut()?.get_mut(*index)?,
            Step::Any => return None,
        };
    }
    Some(value)
}

impl Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

/// Writes `a.b[0].c`, with `[*]` for any item and brackets around a key that contains punctuation.
impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.iter().enumerate() {
            match step {
                Step::Key(key) if position == 0 => write!(formatter, "{key}")?,
                Step::Key(key) if needs_brackets(key) => write!(formatter, "[{key}]")?,
                Step::Key(key) => write!(formatter, ".{key}")?,
                Step::Index(index) => write!(formatter, "[{index}]")?,
                Step::Any => write!(formatter, "[*]")?,
            }
        }
        Ok(())
    }
}

fn needs_brackets(key: &str) -> bool {
    key.is_empty() || key.contains(['.', '[', ']', ' '])
}
