//! The last few results of one piece of work, each with the values that the work has read.

use crate::value::{Path, Step, Value};

const REMEMBERED: usize = 8;

/// The newest first.
pub struct Recent<T>(Vec<Remembered<T>>);

struct Remembered<T> {
    /// For each path that is read, how far it led into the data and the value that it stopped at.
    inputs: Vec<(usize, Option<Value>)>,
    result: T,
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Recent(Vec::new())
    }
}

impl<T> Recent<T> {
    pub fn newest(&self) -> Option<&T> {
        self.0.first().map(|remembered| &remembered.result)
    }

    /// The result for data that is the same at all `paths`, which then is the newest.
    pub fn recall(&mut self, paths: &[Path], data: &Value) -> Option<&T> {
        // The input in which one result differs is the likeliest to differ in the next too, so it is compared first.
        let (mut telling, mut found) = (None, None);
        for (position, Remembered { inputs, .. }) in self.0.iter().enumerate() {
            let differs = |index: usize, current| (inputs[index].0, inputs[index].1.as_ref()) != current;
            if telling.is_some_and(|(index, current)| differs(index, current)) {
                continue;
            }
            telling = paths
                .iter()
                .map(|path| follow(path, data))
                .enumerate()
                .find(|&(index, current)| differs(index, current));
            if telling.is_none() {
                found = Some(position);
                break;
            }
        }
        self.0[..=found?].rotate_right(1);
        self.newest()
    }

    pub fn remember(&mut self, paths: &[Path], data: &Value, result: T) {
        let inputs = paths.iter().map(|path| follow(path, data)).map(|(depth, value)| (depth, value.cloned()));
        self.0.truncate(REMEMBERED - 1);
        self.0.insert(0, Remembered { inputs: inputs.collect(), result });
    }
}

fn follow<'a>(path: &Path, data: &'a Value) -> (usize, Option<&'a Value>) {
    let mut value = data;
    for (depth, step) in path.iter().enumerate() {
        match (step, value) {
            (Step::Key(key), Value::Map(map)) => match map.get(key) {
                Some(next) => value = next,
                None => return (depth, None),
            },
            _ => return (depth, Some(value)),
        }
    }
    (path.len(), Some(value))
}
