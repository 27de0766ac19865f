//! Paths into structured values.

use std::fmt;

use super::{Text, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// Every item of a list or value of a map, or one chosen by a computed key.
    Any,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(pub Vec<Step>);

impl Step {
    pub fn key(&self) -> Option<&str> {
        if let Step::Key(key) = self {
            Some(key)
        } else {
            None
        }
    }

    pub fn may_equal(&self, other: &Step) -> bool {
        self == other || *self == Step::Any || *other == Step::Any
    }
}

impl Path {
    pub fn of_keys<'a>(keys: impl IntoIterator<Item = &'a str>) -> Path {
        Path(keys.into_iter().map(|key| Step::Key(key.into())).collect())
    }

    pub fn child(&self, step: Step) -> Path {
        Path(self.0.iter().cloned().chain([step]).collect())
    }

    pub fn prefix(&self, length: usize) -> Path {
        Path(self.0.iter().take(length).cloned().collect())
    }

    /// The first key: the name of the variable.
    pub fn root(&self) -> Option<&str> {
        self.0.first()?.key()
    }

    pub fn starts_with(&self, prefix: &Path) -> bool {
        self.0.starts_with(&prefix.0)
    }

    /// Whether one path can lead through the other.
    pub fn overlaps(&self, other: &Path) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a.may_equal(b))
    }

    /// The value at this path. At [`Step::Any`] it is the whole collection.
    pub fn lookup<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.0
            .iter()
            .take_while(|step| **step != Step::Any)
            .try_fold(root, |value, step| match step {
                Step::Key(key) => value.get(key),
                Step::Index(index) if value.as_map().is_some() => value.get(&index.to_string()),
                Step::Index(index) => value.as_list()?.get(*index),
                Step::Any => None,
            })
    }
}

impl Path {
    pub fn lookup_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.iter().try_fold(root, |value, step| match step {
            Step::Key(key) => value.as_map_mut()?.get_mut(key),
            Step::Index(index) => value.as_list_mut()?.get_mut(*index),
            Step::Any => None,
        })
    }

    /// Takes away the key that the path ends in, if it is there.
    pub fn remove_from(&self, root: &mut Value) {
        let Some((Step::Key(last), parents)) = self.0.split_last() else {
            return;
        };
        let parent = Path(parents.to_vec()).lookup_mut(root);
        if let Some(map) = parent.and_then(Value::as_map_mut) {
            map.remove(last);
        }
    }
}

impl std::ops::Deref for Path {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

/// `a.b[0].c`, with `[*]` for any item and brackets around a key that holds punctuation.
impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) if position == 0 => write!(formatter, "{key}"),
                Step::Key(key) if key.is_empty() || key.contains(['.', '[', ']', ' ']) => {
                    write!(formatter, "[{key}]")
                }
                Step::Key(key) => write!(formatter, ".{key}"),
                Step::Index(index) => write!(formatter, "[{index}]"),
                Step::Any => write!(formatter, "[*]"),
            }?;
        }
        Ok(())
    }
}
