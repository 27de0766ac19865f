//! Reuses the result of a computation while the values that it reads are the same. Most Clusters of
//! a fleet share most of their values.

use std::iter;

use super::recent::RecentCache;
use crate::value::{Path, Step, Value};

/// The latest results of one computation, each with the values that it was computed from.
pub struct InputCache<T> {
    entries: RecentCache<Entry<T>>,
}

struct Entry<T> {
    inputs: Vec<Input<Value>>,
    result: T,
}

/// What following a path into the data leads to.
pub struct Input<V> {
    /// How many steps were taken. A missing field and a missing parent give different results.
    depth: usize,
    /// The value at which the path stopped, or `None` if the next key was missing.
    pub value: Option<V>,
}

impl<'a> Input<&'a Value> {
    /// An input that does not come from the data.
    pub fn of(value: &'a Value) -> Input<&'a Value> {
        Input {
            depth: 0,
            value: Some(value),
        }
    }

    fn is_object(&self) -> bool {
        matches!(self.value, Some(Value::Map(_)))
    }
}

impl<T> Default for InputCache<T> {
    fn default() -> Self {
        InputCache {
            entries: RecentCache::default(),
        }
    }
}

impl<T> InputCache<T> {
    pub fn find(&mut self, inputs: &[Input<&Value>]) -> Option<&T> {
        // A large object is often equal and slow to compare, so small differences are sought first.
        let has_same_inputs = |entry: &Entry<T>| {
            let pairs = || iter::zip(&entry.inputs, inputs);
            let is_same = |(old, new): (&Input<Value>, &Input<&Value>)| {
                old.depth == new.depth && old.value.as_ref() == new.value
            };
            pairs().filter(|(_, new)| !new.is_object()).all(is_same)
                && pairs().filter(|(_, new)| new.is_object()).all(is_same)
        };
        Some(&self.entries.find(has_same_inputs)?.result)
    }

    pub fn add(&mut self, inputs: &[Input<&Value>], result: T) {
        let mut owned = Vec::with_capacity(inputs.len());
        for input in inputs {
            owned.push(Input {
                depth: input.depth,
                value: input.value.cloned(),
            });
        }
        self.entries.add(Entry {
            inputs: owned,
            result,
        });
    }
}

/// What the data has at each of the paths that a computation reads.
pub fn inputs_at<'a>(paths: &[Path], data: &'a Value) -> Vec<Input<&'a Value>> {
    paths.iter().map(|path| follow(path, data)).collect()
}

/// Follows the keys of a path as far as they lead. A step into a list stops at the whole list.
fn follow<'a>(path: &Path, data: &'a Value) -> Input<&'a Value> {
    let mut value = data;
    for (depth, step) in path.iter().enumerate() {
        let (Step::Key(key), Value::Map(map)) = (step, value) else {
            return Input {
                depth,
                value: Some(value),
            };
        };
        let Some(child) = map.get(key) else {
            return Input { depth, value: None };
        };
        value = child;
    }
    Input {
        depth: path.len(),
        value: Some(value),
    }
}
